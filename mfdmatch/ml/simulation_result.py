"""What `simulate` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from mfdmatch.inputs import FilePath
from mfdmatch.ml.output import require_matplotlib, save_figure, save_frame, text_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False)
class SimulationResult:
    """`runs` has one row for each dirty copy and learner. Accuracies are in %, drops and gaps in points."""

    runs: pd.DataFrame
    sweep_labels: Mapping[str, str]

    @property
    def summary(self) -> pd.DataFrame:
        """One row for each learner at each point of each sweep."""
        runs = self.runs.assign(gap_rise=self.runs["dirty_gap"] - self.runs["clean_gap"])
        groups = runs.groupby(["scenario", "sweep", "value", "model", "encoding"], sort=False)
        return groups.agg(
            runs=("drop", "size"),
            clean_accuracy=("clean_accuracy", "mean"),
            dirty_accuracy=("dirty_accuracy", "mean"),
            median_drop=("drop", "median"),
            max_drop=("drop", "max"),
            clean_gap=("clean_gap", "mean"),
            gap_rise=("gap_rise", "mean"),
        ).reset_index()

    def to_csv(self, path: FilePath) -> None:
        """Write every run."""
        save_frame(self.runs, path)

    def plot(self, path: FilePath | None = None) -> "Figure":
        """Box plots of the drop, a panel for each sweep; saved as PNG, SVG or PDF if a path is given."""
        require_matplotlib()
        from mfdmatch.ml.plots import drop_boxes

        return save_figure(drop_boxes(self.runs, self.sweep_labels), path)

    def __repr__(self) -> str:
        parts = []
        for (scenario, sweep), points in self.summary.groupby(["scenario", "sweep"], sort=False):
            rows = [["model, encoding", *(f"{value:g}" for value in points["value"].unique()), "clean accuracy"]]
            for learner, own in points.groupby(["model", "encoding"], sort=False):
                drops = [f"{point.median_drop:z.1f} ({point.max_drop:z.1f})" for point in own.itertuples()]
                extremes = dict.fromkeys(f"{accuracy:.1f}" for accuracy in own["clean_accuracy"].iloc[[0, -1]])
                rows.append([", ".join(learner), *drops, " to ".join(extremes)])
            parts.append(f"{scenario}, sweep {sweep}: {self.sweep_labels[sweep]}\n{text_table(rows)}")
        runs = self.summary["runs"].iloc[0]
        return "\n\n".join([f"Points of test accuracy lost to duplicates: median (worst) of {runs:,} runs", *parts])
