"""The simulation study's tables and plots, beside the figures that Shah, Parashos and Kumar report."""

from pathlib import Path
from typing import Any

import click
import pandas as pd

from benchmarks import markdown
from mfdmatch import terminal
from mfdmatch.ml.simulation import SWEEPS, simulate
from mfdmatch.ml.simulation_result import SimulationResult

PAPER_DROPS = {3000: (2.3, 4.3), 10000: (0.3, 0.7)}  # training rows: the one-hot forest's median and worst drop
ALL_MODEL_SWEEPS = ["rows", "entities"]  # as in the paper, the others run on the forest alone


def print_headline(result: SimulationResult) -> None:
    markdown.header("training rows", "runs", "median drop", "paper", "worst drop", "paper")
    for point in result.summary.itertuples():
        median, worst = PAPER_DROPS[point.value]
        markdown.row(f"{point.value:,}", point.runs, f"{point.median_drop:.1f}", median, f"{point.max_drop:.1f}", worst)
    click.echo()


def print_drops(summary: pd.DataFrame, by: list[str], across: str) -> None:
    """Median drops: a row for each group of `by`, a column for each `across`, and the sweep's values in each cell."""
    values = summary.groupby("sweep", sort=False)["value"].agg(lambda own: " / ".join(f"{v:g}" for v in own.unique()))
    summary = summary.assign(
        sweep=summary["sweep"] + " " + summary["sweep"].map(values),
        learner=summary["model"] + ", " + summary["encoding"],
    )
    cells = summary.groupby([*by, across], sort=False)["median_drop"].agg(
        lambda drops: " / ".join(f"{drop:z.1f}" for drop in drops)
    )
    markdown.header(", ".join(by), *summary[across].unique())
    for names, row in cells.groupby(by, sort=False):
        markdown.row(", ".join(names), *row)
    click.echo()


@click.command()
@click.option("--datasets", default=10, show_default=True, help="Clean tables at each point; the paper has 100.")
@click.option("--copies", default=2, show_default=True, help="Dirty copies of each; the paper has 10.")
@click.option("--headline-datasets", default=50, show_default=True, help="Clean tables for the paper's two figures.")
@click.option("--images", type=click.Path(exists=True, file_okay=False, path_type=Path), help="Folder for the plots.")
@click.option("--threads", type=int)
def main(datasets: int, headline_datasets: int, images: Path | None, **options: Any) -> None:
    """Run every sweep in both scenarios, and print the median drops."""
    terminal.show_progress()
    print_headline(
        simulate(models="hicap-rf", encodings="one-hot", values=PAPER_DROPS, datasets=headline_datasets, **options)
    )
    models = simulate(scenarios="all", sweeps=ALL_MODEL_SWEEPS, datasets=datasets, **options)
    print_drops(models.summary, ["scenario", "learner"], "sweep")
    others = [sweep for sweep in SWEEPS if sweep not in ALL_MODEL_SWEEPS]
    forest = simulate(scenarios="all", sweeps=others, models="hicap-rf", datasets=datasets, **options)
    print_drops(forest.summary, ["scenario", "sweep"], "encoding")
    if images:
        models.plot(images / "simulation-models.png")
        forest.plot(images / "simulation-forest.png")


if __name__ == "__main__":
    main()
