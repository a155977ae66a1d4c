"""Fit the shipped networks, and score tables with networks that were fitted without their family."""

import json
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import click
from threadpoolctl import threadpool_limits

from benchmarks import folders, held_out
from benchmarks.training.cases import store
from benchmarks.training.descent import Examples
from benchmarks.training.stages import first_examples, fit_networks, write_networks
from benchmarks.training.tables import Recipe, recipes
from mfdmatch import scoring
from mfdmatch._native import use_threads

_SHIPPED = Path(scoring.__file__).with_name("networks.json")
# Global, so that forked workers have them without a copy.
_recipes: list[Recipe] = []
_cases: list[tuple[str, Path, Examples]] = []


def _prepare(at: int, work: Path) -> tuple[str, Path, Examples] | None:
    with use_threads(1):
        path = store(_recipes[at], work / "cases")
        return path and (_recipes[at].family, path, first_examples(path))


def _fit(fold: int | None, folds: int, root: Path, work: Path, seed: int) -> list[dict]:
    fold_of = held_out.fold_of_families(root, folds)
    cases = {path: examples for family, path, examples in _cases if fold is None or fold_of.get(family) != fold}
    with use_threads(1):
        write_networks(fit_networks(cases, seed), _SHIPPED if fold is None else held_out.fold_file(work, fold, folds))
    return [] if fold is None else held_out.score_fold(root, work, fold, folds)


@click.command()
@click.argument("root", type=folders.EXISTING_FOLDER)
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--folds", type=click.IntRange(2), default=held_out.FOLDS, help="Into how many groups the families are dealt."
)
@click.option("--fold", "chosen", type=int, multiple=True, help="Fit and score only these.  [default: all]")
@click.option("--ship", is_flag=True, help="Also fit on every table, and replace the shipped networks.")
@click.option("--seed", default=0, type=click.IntRange(0))
def main(root: Path, work: Path, folds: int, chosen: tuple[int, ...], ship: bool, seed: int) -> None:
    """Fit on the datasets in ROOT. WORK keeps the prepared tables; empty it after a change to how they are compared."""
    (work / "cases").mkdir(parents=True, exist_ok=True)
    _recipes.extend(recipes(root))
    with threadpool_limits(1):
        with ProcessPoolExecutor(mp_context=get_context("fork")) as workers:
            _cases.extend(
                filter(None, workers.map(_prepare, range(len(_recipes)), [work] * len(_recipes), chunksize=6))
            )
        click.echo(f"prepared {len(_cases):,} tables", err=True)
        with ProcessPoolExecutor(mp_context=get_context("fork")) as workers:
            fits = [
                workers.submit(_fit, fold, folds, root, work, seed)
                for fold in [*[None] * ship, *(chosen or range(folds))]
            ]
            runs = [run for fit in fits for run in fit.result()]
    (work / "runs.json").write_text(json.dumps(runs))
    held_out.report(runs)


if __name__ == "__main__":
    main()
