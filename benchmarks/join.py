"""`join` against `link` on the datasets of two files: F1 of the first file's rows, each with one partner."""

from pathlib import Path

import click
import numpy as np
import pandas as pd

import mfdmatch
from benchmarks.folders import EXISTING_FOLDER, Folder, find


def _f1(partners: pd.Series, truth: pd.Series, rights: pd.Series) -> float:
    """`partners` has each left id's right id, or nothing."""
    made = partners.dropna()
    right = (truth[made.index].to_numpy() == truth[made].to_numpy()).sum()
    return 2 * right / max(len(made) + truth[partners.index].isin(truth[rights]).sum(), 1)


def _answers(folder: Folder, count: int) -> list[tuple[str, str, str]]:
    """What the truth says to the questions that `link` asks."""
    truth, labels = folder.truth(), []

    def judge(left: dict, right: dict) -> bool:
        is_same = bool(truth[left["id"]] == truth[right["id"]])
        labels.append((left["id"], right["id"], "same" if is_same else "different"))
        return is_same

    mfdmatch.link(*folder.files, judge=judge, questions=count)
    return labels


def measure(folder: Folder, answers: int) -> tuple[float, float]:
    labels = _answers(folder, answers) if answers else None
    linked, truth = mfdmatch.link(*folder.files, labels=labels).to_pandas(), folder.truth()
    left, right = (rows for _, rows in linked.groupby("source_file", sort=False))
    best = right.sort_values("match_score", ascending=False).drop_duplicates("cluster_id").set_index("cluster_id")["id"]
    by_link = left.set_index("id")["cluster_id"].map(best)
    by_join = mfdmatch.join(*folder.files, labels=labels).to_pandas().set_index("id")["match_id"]
    return _f1(by_link, truth, right["id"]), _f1(by_join, truth, right["id"])


@click.command(help=__doc__)
@click.argument("data", type=EXISTING_FOLDER)
@click.argument("names", nargs=-1)
@click.option("--answers", default=0, help="Give both this many true answers to `link`'s questions, as labels.")
def main(data: Path, names: tuple[str, ...], answers: int) -> None:
    figures = []
    click.echo("| dataset | link | join |\n|---|---:|---:|")
    for folder in find(data, names):
        if len(folder.files) == 2:
            figures.append(measure(folder, answers))
            click.echo("| {} | {:.3f} | {:.3f} |".format(folder.name, *figures[-1]))
    click.echo("| mean | {:.3f} | {:.3f} |".format(*np.mean(figures, axis=0)))


if __name__ == "__main__":
    main()
