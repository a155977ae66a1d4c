"""What `impact` returns."""

from dataclasses import dataclass
from functools import cached_property
from textwrap import fill
from typing import TYPE_CHECKING

import pandas as pd

from mfdmatch.categories import DuplicateStatistics
from mfdmatch.inputs import FilePath
from mfdmatch.ml.output import require_matplotlib, save_figure, save_frame, text_table
from mfdmatch.ml.verdict import effect, margin, verdict
from mfdmatch.terminal import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LINE = 100
_DETAILS = {"precision": "precision", "recall": "recall", "f1": "F1", "gap": "overfit gap", "relevancy": "relevancy"}


@dataclass(frozen=True)
class ColumnStatistics:
    """The paper's Table IV. `duplicates` describes the whole column; the last five are means over folds."""

    duplicates: DuplicateStatistics
    features: int  # |A|
    classes: int  # |Y|
    rows_per_category_raw: float  # |rC|, in training rows
    rows_per_category_deduped: float
    percent_unseen_raw: float  # test rows that go to "Others"
    percent_unseen_deduped: float
    percent_entities_unseen: float  # P: entities with a duplicate that goes to "Others"

    def as_dict(self) -> dict[str, float]:
        names = ("rows", "categories", "entities", "percent_with_duplicates", "median_duplicates")
        names_of_shares = ("median_occurrence", "percent_reduction")
        column = {name: getattr(self.duplicates, name) for name in names + names_of_shares}
        return column | {name: value for name, value in vars(self).items() if name != "duplicates"}


@dataclass(frozen=True, repr=False, eq=False)
class ImpactResult:
    """`folds` has one row for each model, encoding and fold. Scores are in %, and their differences in points."""

    column: str
    target: str
    folds: pd.DataFrame
    statistics: ColumnStatistics
    notes: list[str]
    sampled: bool
    own_map: bool

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row for each model and encoding: the means over folds, and the spread of the lift."""
        folds = self.folds.drop(columns="fold").assign(f1_lift=self.folds["f1_deduped"] - self.folds["f1_raw"])
        groups = folds.groupby(["model", "encoding"], sort=False)
        spread = groups["lift"].agg(
            lift="mean", lift_sd="std", lift_min="min", lift_max="max", lift_margin=margin, effect=effect
        )
        means = groups.mean().drop(columns="lift")
        return pd.concat([spread, means, groups["f1_lift"].agg(f1_effect=effect)], axis=1).reset_index()

    @property
    def verdict(self) -> str:
        column = self.statistics.duplicates
        merges = column.entities < column.categories or bool(self.folds["lift"].any())
        return verdict(self.summary, merges, self.sampled)

    def to_csv(self, path: FilePath) -> None:
        """Write the summary, with the column's statistics on each row."""
        save_frame(self.summary.assign(**self.statistics.as_dict()), path)

    def plot(self, path: FilePath | None = None) -> "Figure":
        """Accuracy before and after, and each fold's lift; saved as PNG, SVG or PDF if a path is given."""
        require_matplotlib()
        from mfdmatch.ml.plots import lift_bars

        return save_figure(lift_bars(self.summary, self.folds, self.column, self.target), path)

    def __repr__(self) -> str:
        lifts = [["Accuracy, %", "raw", "deduplicated", "lift", "sd", "worst fold", "best fold", "effect"]]
        details = [["Raw, and change", *_DETAILS.values()]]
        for _, row in self.summary.iterrows():
            learner = f"{row['model']}, {row['encoding']}"
            accuracies = (f"{row[name]:.1f}" for name in ("accuracy_raw", "accuracy_deduped"))
            extremes = (f"{row[name]:+z.1f}" for name in ("lift_min", "lift_max"))
            lifts.append(
                [learner, *accuracies, f"{row['lift']:+z.1f}", f"{row['lift_sd']:.1f}", *extremes, row["effect"]]
            )
            pairs = ((row[f"{name}_raw"], row[f"{name}_deduped"]) for name in _DETAILS)
            details.append([learner, *(f"{raw:z.1f} {deduped - raw:+z5.1f}" for raw, deduped in pairs)])
        parts = [
            self._heading(),
            self._duplication(),
            text_table(lifts),
            text_table(details),
            fill(self.verdict, _LINE),
        ]
        return printable("\n\n".join(parts))

    def _heading(self) -> str:
        facts = self.statistics
        whose = "your map" if self.own_map else "a map fitted on each fold's training rows"
        folds = self.folds["fold"].max()
        return "\n".join(
            [
                f"Column: {self.column}",
                f"Target: {self.target} ({facts.classes} classes)",
                f"{facts.duplicates.rows:,} rows, {facts.features:,} features, {folds} folds, {whose}.",
                *(fill(note, _LINE) for note in self.notes),
            ]
        )

    def _duplication(self) -> str:
        facts, column = self.statistics, self.statistics.duplicates
        rows = [
            ["Values |C|, entities |E|", f"{column.categories:,} -> {column.entities:,}"],
            ["Fewer values, 1 - |E|/|C|", f"{column.percent_reduction:.1f}%"],
            ["Entities with duplicates, |ED|/|E|", f"{column.percent_with_duplicates:.1f}%"],
            ["Median duplicates of such an entity, |Dk|", f"{column.median_duplicates:g}"],
            ["Median share of its entity that a duplicate has, occ", f"{column.median_occurrence:.1f}%"],
            [
                "Training rows a value, |rC|",
                f"{facts.rows_per_category_raw:.1f} -> {facts.rows_per_category_deduped:.1f}",
            ],
            ["Test rows that go to Others", f"{facts.percent_unseen_raw:.1f}% -> {facts.percent_unseen_deduped:.1f}%"],
            ["Entities with a duplicate that goes to Others, P", f"{facts.percent_entities_unseen:.1f}%"],
        ]
        return text_table(rows)
