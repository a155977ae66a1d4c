"""The figures. They are drawn without pyplot, so they need no display and leave no global state."""

from collections.abc import Mapping
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from mfdmatch.terminal import printable

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#F0E442")
_GREY = "#666666"


def _tidy(axes: Axes, grid: str) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="x" if grid == "x" else "y", color="#e5e5e5")
    axes.set_axisbelow(True)


def drop_boxes(runs: pd.DataFrame, sweep_labels: Mapping[str, str]) -> Figure:
    runs = runs.assign(learner=runs["model"] + ", " + runs["encoding"])
    colours = dict(zip(runs["learner"].unique(), _COLOURS, strict=False))
    panels = runs.groupby(["scenario", "sweep"], sort=False)
    most_across, panel_width = (2, 5.5) if len(colours) > 3 else (4, 2.9)
    across = min(len(panels), most_across)
    down = -(-len(panels) // across)
    figure = Figure(figsize=(max(7.5, across * panel_width), 1 + 2.4 * down), layout="constrained")
    width = 0.8 / len(colours)
    for place, ((scenario, sweep), panel) in enumerate(panels, 1):
        axes = figure.add_subplot(down, across, place)
        values = panel["value"].unique()
        for order, (learner, own) in enumerate(panel.groupby("learner", sort=False)):
            axes.boxplot(
                [own["drop"][own["value"] == value] for value in values],
                positions=np.arange(len(values)) - 0.4 + width * (order + 0.5),
                widths=width * 0.85,
                patch_artist=True,
                manage_ticks=False,
                boxprops={"facecolor": colours[learner], "linewidth": 0.6},
                medianprops={"color": "black"},
                flierprops={"markersize": 2},
            )
        axes.axhline(0, color=_GREY, linewidth=0.8)
        axes.set_xticks(range(len(values)), [f"{value:g}" for value in values])
        axes.set_xlabel(sweep_labels[sweep], fontsize=8)
        axes.set_title(f"{scenario}: {sweep}", loc="left", fontsize=11)
        _tidy(axes, "y")
    figure.supylabel("points of test accuracy lost", fontsize=10)
    keys = [Patch(color=colour, label=learner) for learner, colour in colours.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=4, frameon=False, fontsize=9)
    return figure


def lift_bars(summary: pd.DataFrame, folds: pd.DataFrame, column: str, target: str) -> Figure:
    figure = Figure(figsize=(9.5, 1.7 + 0.38 * len(summary)), layout="constrained")
    accuracy, lift = figure.subplots(1, 2, sharey=True)
    places = np.arange(len(summary))
    accuracy.hlines(places, summary["accuracy_raw"], summary["accuracy_deduped"], color="#bbbbbb")
    accuracy.plot(summary["accuracy_raw"], places, "o", color=_GREY, markerfacecolor="white", label="raw")
    accuracy.plot(summary["accuracy_deduped"], places, "o", color=_COLOURS[0], markersize=5, label="deduplicated")
    accuracy.set_yticks(places, summary["model"] + ", " + summary["encoding"])
    accuracy.set_xlabel("test accuracy, %")
    accuracy.invert_yaxis()

    lift.barh(places, summary["lift"], height=0.6, color=_COLOURS[5], label="mean lift")
    fold_places = folds.groupby(["model", "encoding"], sort=False).ngroup()
    lift.plot(folds["lift"], fold_places, "k.", markersize=4, label="one fold")
    lift.axvline(0, color=_GREY, linewidth=0.8)
    lift.use_sticky_edges = False
    lift.set_xlabel("lift in accuracy, points")
    for axes in (accuracy, lift):
        _tidy(axes, "x")
    column, target = (printable(name)[:100] for name in (column, target))
    figure.suptitle(fill(f"Deduplicating “{column}” to predict “{target}”", 110), parse_math=False, fontsize=10)
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    return figure
