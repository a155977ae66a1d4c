"""An evaluation, and how it reads."""

from dataclasses import asdict, dataclass, field, fields, is_dataclass
from typing import Any

import pandas as pd

from mfdmatch.evaluation.metrics import Calibration, PairQuality, Quality
from mfdmatch.evaluation.sweep import Sweep
from mfdmatch.terminal import printable

MISTAKE_COLUMNS = ["mistake", "mistake_kind", "mistake_pairs", "mistake_rows", "mistake_parts"]
_HEADINGS = {
    "merged": "Wrongly merged: {rows:,} rows of {parts:,} entities in one cluster (false pairs: {pairs:,})",
    "split": "Wrongly split: {rows:,} rows of one entity in {parts:,} clusters (missed pairs: {pairs:,})",
}
_SWEEP_TITLES = {"rows": "rows that score lower stand alone", "pairs": "the pairs that reach it, not clustered"}
_CELL_WIDTH = 48
_COLUMNS_SHOWN = 14


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation:
    rows: int
    rows_without_truth: int
    clusters: int
    entities: int
    truth_form: str
    id_source: str
    across_files: bool
    pairwise: PairQuality
    bcubed: Quality
    sweep: Sweep | None
    calibration: Calibration | None
    mistakes: pd.DataFrame = field(compare=False)

    @property
    def precision(self) -> float:
        return self.pairwise.precision

    @property
    def recall(self) -> float:
        return self.pairwise.recall

    @property
    def f1(self) -> float:
        return self.pairwise.f1

    def to_dict(self) -> dict[str, Any]:
        """Everything, as plain values that JSON can hold."""
        values = {part.name: getattr(self, part.name) for part in fields(self)}
        values["mistakes"] = self.mistakes.to_dict("records")
        return {name: asdict(value) if is_dataclass(value) else value for name, value in values.items()}  # type: ignore[arg-type]

    def __repr__(self) -> str:
        return (
            f"Evaluation(rows={self.rows}, precision={self.precision:.4f}, recall={self.recall:.4f}, f1={self.f1:.4f})"
        )

    def __str__(self) -> str:
        sections = [self._overview(), self._quality()]
        if self.sweep:
            sections.append(_sweep(self.sweep))
        if self.calibration:
            sections.append(_calibration(self.calibration, self.sweep.over if self.sweep else "rows"))
        sections += [_mistake(rows) for _, rows in self.mistakes.groupby("mistake")]
        return printable("\n\n".join(sections))

    def _overview(self) -> str:
        lines = [
            f"{self.rows:,} rows in {self.clusters:,} clusters; the truth has {self.entities:,} entities.",
            f"The truth was read as {self.truth_form}, with ids from {self.id_source}.",
        ]
        if self.rows_without_truth:
            lines.append(f"Rows that the truth does not cover are left out: {self.rows_without_truth:,}.")
        if self.across_files:
            lines.append("Only pairs across the two files count.")
        return "\n".join(lines)

    def _quality(self) -> str:
        pairs = self.pairwise
        rows = [["", "precision", "recall", "F1"], ["pairwise", *_shares(pairs)], ["B-cubed", *_shares(self.bcubed)]]
        false, missed = pairs.found_pairs - pairs.correct_pairs, pairs.true_pairs - pairs.correct_pairs
        return f"{_aligned(rows)}\nPairs: {pairs.correct_pairs:,} right, {false:,} false, {missed:,} missed."


def _shares(quality: Quality) -> list[str]:
    return [f"{share:.4f}" for share in (quality.precision, quality.recall, quality.f1)]


def _sweep(sweep: Sweep) -> str:
    rows = [[f"{step.threshold:g}", *_shares(step)] for step in sweep.steps]
    rows.append([f"{sweep.best.threshold:.6g} (best)", *_shares(sweep.best)])
    return f"By threshold ({_SWEEP_TITLES[sweep.over]})\n" + _aligned(
        [["threshold", "precision", "recall", "F1"], *rows]
    )


def _calibration(calibration: Calibration, unit: str) -> str:
    rows = [
        [f"{band.low:.1f} to {band.high:.1f}", f"{band.count:,}", f"{band.mean_score:.3f}", f"{band.share_right:.3f}"]
        for band in calibration.bands
    ]
    table = _aligned([["match_score", unit, "mean", "share right"], *rows])
    return f"Calibration (error {calibration.error:.4f})\n{table}"


def _mistake(rows: pd.DataFrame) -> str:
    _, kind, pairs, size, parts = rows[MISTAKE_COLUMNS].iloc[0]
    filled = [name for name in rows.columns[len(MISTAKE_COLUMNS) :] if (rows[name] != "").any()]
    shown = [filled[:_COLUMNS_SHOWN], *rows[filled[:_COLUMNS_SHOWN]].to_numpy().tolist()]
    lines = [
        _HEADINGS[kind].format(rows=size, parts=parts, pairs=pairs),
        _aligned([[_cut(c) for c in r] for r in shown]),
    ]
    left_out = {"rows": size - len(rows), "columns": len(filled) - _COLUMNS_SHOWN}
    lines += [f"  ... more {what}: {count:,}" for what, count in left_out.items() if count > 0]
    return "\n".join(lines)


def _cut(cell: str) -> str:
    cell = printable(" ".join(cell.split()))
    return cell if len(cell) <= _CELL_WIDTH else cell[: _CELL_WIDTH - 3] + "..."


def _aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(("  " + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows)
