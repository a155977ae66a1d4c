"""How much of the F1 that a large table loses is candidates missed, and how much is pairs that are truly unclear."""

from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import click
import numpy as np
import pandas as pd

import mfdmatch
from benchmarks import growth, markdown
from mfdmatch.blocking.pairs import pair_keys, pairs_of
from mfdmatch.columns.distinct import sorted_unique
from mfdmatch.evaluation.metrics import pairwise
from mfdmatch.pipeline import apply
from mfdmatch.pipeline.candidates import find_candidates
from mfdmatch.pipeline.options import Options
from mfdmatch.pipeline.timing import Stages


def true_keys(entity: np.ndarray) -> np.ndarray:
    records = pd.DataFrame({"entity": entity, "record": np.arange(len(entity), dtype=np.int32)})
    both = records.merge(records, on="entity").query("record_x < record_y")
    return np.sort(pair_keys(both["record_x"].to_numpy(), both["record_y"].to_numpy()))


@click.command()
@click.argument("shape", type=click.Choice(["people", "skewed"]))
@click.argument("sizes", nargs=-1, required=True, type=click.IntRange(10))
@click.option("--cache", type=click.Path(file_okay=False, path_type=Path), help="Keep the generated files here.")
def main(shape: str, sizes: tuple[int, ...], cache: Path | None) -> None:
    """Link generated people as usual, and again with every true pair among the candidates."""
    markdown.header("shape", "rows", "true pairs among the candidates", "precision", "recall", "F1", "F1 with them all")
    for rows in sizes:
        with TemporaryDirectory() as scratch:
            folder = growth.generated(shape, rows, cache or Path(scratch))
            outcome, entity = mfdmatch.link(*folder.files).outcome, folder.truth().to_numpy()
        job, found = outcome.job, pair_keys(*find_candidates(outcome.corpus, outcome.blockers).T)
        true = true_keys(entity[job.row_of_record])
        offered = sorted_unique(np.concatenate([found, true]))
        with patch.object(apply, "find_candidates", return_value=pairs_of(offered)):
            helped = apply.apply(outcome.corpus, outcome.model, Options(), Stages())
        usual, best = (pairwise(own.clustering.cluster_of[job.record_of_row], entity) for own in (outcome, helped))
        figures = 1 - (len(offered) - len(found)) / len(true), usual.precision, usual.recall, usual.f1, best.f1
        markdown.row(shape, f"{rows:,}", *(f"{figure:.4f}" for figure in figures))


if __name__ == "__main__":
    main()
