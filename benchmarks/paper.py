"""The MFD paper's experiments: WFED and WFB, with and without MFDs, against WHIRL and SERF."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks import folders, markdown
from benchmarks.blockers import corpus_of
from datasets.layout import Dataset
from mfdmatch.evaluation.metrics import pairwise
from mfdmatch.paper.run import THRESHOLDS, decide, score_pairs
from mfdmatch.pipeline.candidates import Blockers, find_candidates
from mfdmatch.pipeline.corpus import Corpus


@dataclass(frozen=True)
class Setup:
    columns: str  # the rules of every run, so that only the MFDs differ
    mfds: str  # with {0} for the tolerance
    tolerance: int
    tolerances: tuple[int, ...]
    unit: str


PAPERS_MFD = "DEP_CTY, DEST_CTY -> DUR within {0}"
SETUPS = {
    "flights": Setup(
        "ignore SRC\ncolumn DEP_TM, ARR_TM: time",
        PAPERS_MFD + "\nFLIGHT -> DEP_TM, ARR_TM within {0} min",
        15,
        (0, 5, 15, 30, 45, 60, 120, 240),
        "minutes",
    ),
    "restaurants": Setup("", "name -> addr, phone within {0} edits", 2, (0, 1, 2, 4, 8), "edits"),
    "stocks": Setup("ignore Year", "Name -> LastSale, MarketCap within {0}%", 60, (0, 10, 20, 40, 60, 80, 100), "%"),
}
PAPERS_GAINS = {"wfed": ("+24.6%", "+33%"), "wfb": ("+25.2%", "+36%")}
GRID = np.arange(4, 39) / 40
NONE, ALL, PAPERS = "none", "all", "the paper's"
_COLOURS = {"wfed": "#0072B2", "wfb": "#E69F00", "whirl": "#009E73", "serf": "#CC79A7"}
_MEASURES = {"precision": "precision", "recall": "recall", "f1": "F1"}


def sweep(corpus: Corpus, data: Dataset, thresholds: dict[str, np.ndarray], **labels: object) -> Iterator[dict]:
    """Each method's quality at each of its thresholds. Pairs are scored once."""
    pairs = find_candidates(corpus, Blockers(kmeans=True))
    for method, grid in thresholds.items():
        scored = score_pairs(corpus, method, pairs)
        for threshold in grid.tolist():
            clusters = decide(corpus, method, scored, threshold, "n:m").cluster_of[corpus.job.record_of_row]
            quality = pairwise(clusters, data.entity, data.side)
            yield (
                labels | {"method": method, "threshold": threshold} | {key: getattr(quality, key) for key in _MEASURES}
            )


def best(runs: pd.DataFrame, *by: str) -> pd.DataFrame:
    """The run with the highest F1 of each group."""
    return runs.loc[runs.groupby(list(by), sort=False)["f1"].idxmax()]


def experiment(folder: folders.Folder) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Runs over the threshold, and runs over the tolerance."""
    setup, data = SETUPS[folder.name], folder.load()

    def runs(mfds: str, tolerance: int, thresholds: dict[str, np.ndarray], name: str) -> pd.DataFrame:
        corpus = corpus_of(folder, f"{setup.columns}\n{mfds.format(tolerance)}")
        return pd.DataFrame(sweep(corpus, data, thresholds, dataset=folder.name, mfds=name, tolerance=tolerance))

    plain = runs("", 0, dict.fromkeys(THRESHOLDS, GRID), NONE)
    variants = {ALL: setup.mfds} | ({PAPERS: PAPERS_MFD} if PAPERS_MFD in setup.mfds else {})
    refined = [runs(mfds, setup.tolerance, dict.fromkeys(PAPERS_GAINS, GRID), name) for name, mfds in variants.items()]
    # An MFD only raises scores, so the best threshold is a little above the one without it.
    plain_best = best(plain, "method").set_index("method")["threshold"]
    near = {method: GRID[np.abs(GRID - plain_best[method] - 0.1) < 0.16] for method in PAPERS_GAINS}
    tolerances = [runs(setup.mfds, tolerance, near, ALL) for tolerance in setup.tolerances]
    return pd.concat([plain, *refined], ignore_index=True), pd.concat(tolerances, ignore_index=True)


def label(method: str, mfds: str) -> str:
    return method.upper() + {NONE: "", ALL: " + MFDs", PAPERS: " + the paper's MFD"}[mfds]


def print_tables(runs: pd.DataFrame) -> None:
    bests, at_default = best(runs, "dataset", "mfds", "method"), runs["threshold"] == runs["method"].map(THRESHOLDS)
    views = [view.set_index(["dataset", "method", "mfds"]) for view in (bests, runs[at_default])]
    markdown.header("dataset", "method", "best threshold", *_MEASURES.values(), "F1 at the default")
    for (dataset, method, mfds), run in views[0].iterrows():
        shares = [*run[list(_MEASURES)], views[1]["f1"][dataset, method, mfds]]
        markdown.row(dataset, label(method, mfds), f"{run['threshold']:g}", *(f"{share:.3f}" for share in shares))
    click.echo()
    markdown.header("dataset", "method", "precision, best", "recall, best", "precision, default", "recall, default")
    for method, gains in PAPERS_GAINS.items():
        markdown.row("flights, as the paper reports", label(method, ALL), *gains, "", "")
    for dataset, method, mfds in views[0].index:
        if mfds != NONE:
            changes = [
                view[measure][dataset, method, mfds] / view[measure][dataset, method, NONE] - 1
                for view in views
                for measure in ("precision", "recall")
            ]
            markdown.row(dataset, label(method, mfds), *(f"{change:+.1%}" for change in changes))


def panels(runs: pd.DataFrame, measures: list[str]) -> tuple[Figure, list[tuple[Axes, str, pd.DataFrame]]]:
    """A figure with a row for each measure and a column for each dataset."""
    datasets = runs.groupby("dataset", sort=False)
    figure = Figure(figsize=(max(7, 3.4 * len(datasets)), 0.8 + 2.4 * len(measures)), layout="constrained")
    grid = figure.subplots(len(measures), len(datasets), sharex="col", sharey=True, squeeze=False)
    cells = []
    for across, (dataset, own) in enumerate(datasets):
        grid[0, across].set_title(dataset)
        for down, measure in enumerate(measures):
            axes = grid[down, across]
            axes.set(ylabel="" if across else _MEASURES[measure], axisbelow=True)
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(axis="y", color="#e5e5e5")
            cells.append((axes, measure, own))
    return figure, cells


def save(figure: Figure, title: str, path: Path) -> None:
    handles, names = figure.axes[0].get_legend_handles_labels()
    figure.suptitle(title)
    figure.legend(handles, names, loc="outside lower center", ncols=len(names), frameon=False)
    figure.savefig(path, dpi=100)


def plot_best(runs: pd.DataFrame, path: Path) -> None:
    figure, cells = panels(best(runs, "dataset", "method", "mfds"), ["precision", "recall"])
    for axes, measure, own in cells:
        for place, run in enumerate(
            own.sort_values("method", key=lambda m: m.map(list(_COLOURS).index), kind="stable").itertuples()
        ):
            look = {"color": _COLOURS[run.method], "hatch": "//" * (run.mfds == ALL), "edgecolor": "white"}
            bars = axes.bar(place, getattr(run, measure), label=label(run.method, run.mfds), **look)
            axes.bar_label(bars, fmt="%.2f", fontsize=8)
        axes.set(xticks=[], ylim=(0, 1.08))
    save(figure, "Each method at its best threshold", path)


def plot_thresholds(runs: pd.DataFrame, path: Path) -> None:
    figure, cells = panels(runs, list(_MEASURES))
    for axes, measure, own in cells:
        for (method, mfds), line in own.groupby(["method", "mfds"], sort=False):
            style = "--" if mfds == ALL else "-"
            axes.plot(line["threshold"], line[measure], style, color=_COLOURS[method], label=label(method, mfds))
        axes.set_xlabel("threshold" * (measure == "f1"))
    save(figure, "Quality over the threshold", path)


def plot_tolerances(runs: pd.DataFrame, plain: pd.DataFrame, path: Path) -> None:
    figure, cells = panels(best(runs, "dataset", "method", "tolerance"), list(_MEASURES))
    without = best(plain, "dataset", "method").set_index(["dataset", "method"])
    for axes, measure, own in cells:
        for (dataset, method), line in own.groupby(["dataset", "method"], sort=False):
            colour, steps = _COLOURS[method], line["tolerance"].astype(str)
            axes.axhline(without[measure][dataset, method], color=colour, linewidth=1, label=label(method, NONE))
            axes.plot(steps, line[measure], "o--", color=colour, markersize=4, label=label(method, ALL))
            axes.set_xlabel(f"tolerance ({SETUPS[dataset].unit})" * (measure == "f1"))
    save(figure, "Quality over the tolerance, each point at its best threshold", path)


@click.command()
@click.argument("data_folder", type=folders.EXISTING_FOLDER)
@click.argument("names", nargs=-1, type=click.Choice(list(SETUPS)))
@click.option("--plots", type=click.Path(file_okay=False, path_type=Path), help="A folder to write the plots to.")
def main(data_folder: Path, names: tuple[str, ...], plots: Path | None) -> None:
    """Run the paper's three datasets in DATA_FOLDER, or only NAMES. Print quality, then the gain from MFDs."""
    found = folders.find(data_folder, names or SETUPS)
    if plots:
        plots.mkdir(parents=True, exist_ok=True)
    runs, tolerances = (pd.concat(parts, ignore_index=True) for parts in zip(*map(experiment, found), strict=True))
    print_tables(runs)
    if plots:
        shown = runs[runs["mfds"] != PAPERS]
        plot_best(shown, plots / "paper-best.png")
        plot_thresholds(shown, plots / "paper-thresholds.png")
        plot_tolerances(tolerances, runs[runs["mfds"] == NONE], plots / "paper-tolerances.png")


if __name__ == "__main__":
    main()
