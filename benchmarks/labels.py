"""F1 after labelling the pairs that the report offers, with the truth answering."""

from pathlib import Path

import click
import numpy as np

import mfdmatch
from benchmarks import folders, markdown
from mfdmatch._native import Array
from mfdmatch.evaluation.metrics import pairwise
from mfdmatch.result import Result
from mfdmatch.review.doubts import least_certain

WEAKEST = 4


def answers(result: Result, entity: Array, count: int) -> list[tuple[str, str, str]]:
    job = result.outcome.job
    rows = np.sort(job.row_of_record[least_certain(result.outcome, count).pairs], axis=1).tolist()
    ids = job.rows.ids
    return [(ids[a].as_py(), ids[b].as_py(), "same" if entity[a] == entity[b] else "different") for a, b in rows]


@click.command()
@click.argument("data_folder", type=folders.EXISTING_FOLDER)
@click.argument("names", nargs=-1)
@click.option("--labels", "count", default=50, show_default=True, help="How many pairs to label.")
@click.option("--rounds", default=5, show_default=True, help="Reports over which the last column spreads them.")
def main(data_folder: Path, names: tuple[str, ...], count: int, rounds: int) -> None:
    """Label the datasets NAMES in DATA_FOLDER, or else the four on which `link` does worst with no rules."""
    found = {folder: folder.load() for folder in folders.find(data_folder, names)}

    def f1(folder: folders.Folder, result: Result) -> float:
        return pairwise(result.cluster_ids, found[folder].entity, found[folder].side).f1

    def labelled(folder: folders.Folder, reports: int) -> float:
        labels: list[tuple[str, str, str]] = []
        result = mfdmatch.link(*folder.files)
        for share in np.array_split(np.arange(count), reports):
            labels += answers(result, found[folder].entity, len(share))
            result = mfdmatch.link(*folder.files, labels=labels)
        return f1(folder, result)

    unaided = {folder: f1(folder, mfdmatch.link(*folder.files)) for folder in found}
    markdown.header("dataset", "rows", "F1, no labels", f"{count} labels from one report", f"from {rounds} reports")
    for folder in sorted(found, key=unaided.__getitem__)[: len(names) or WEAKEST]:
        scores = unaided[folder], labelled(folder, 1), labelled(folder, rounds)
        markdown.row(folder.name, f"{len(found[folder].entity):,}", *(f"{score:.3f}" for score in scores))


if __name__ == "__main__":
    main()
