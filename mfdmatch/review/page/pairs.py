"""Pairs of rows as the page shows them: the reason, and the steps to the score."""

import numpy as np

from mfdmatch._native import Array
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.review.evidence import evidence_of_pairs
from mfdmatch.review.page.sheet import Json, Sheet
from mfdmatch.review.reasons import Reasons
from mfdmatch.review.unmatched import Nearest
from mfdmatch.review.vicinity import Vicinity
from mfdmatch.review.waterfall import by_field, waterfall
from mfdmatch.terminal import printable


def pair_views(outcome: Outcome, sheet: Sheet, pairs: Array) -> list[Json]:
    near, fields, views = Vicinity(outcome, pairs.ravel()), [column.field for column in sheet.columns], []
    records = np.sort(outcome.job.record_of_row[pairs], axis=1).astype(np.int32)
    for (a, b), evidence in zip(pairs.tolist(), evidence_of_pairs(outcome, records), strict=True):
        reasons = Reasons(outcome, (a, b), near)
        fall = waterfall(outcome, evidence, reasons.shown_score)
        own, further = by_field(fall.steps, fields)
        views.append(
            {
                "rows": [a, b],
                "reason": printable(sheet.without_folders(reasons.sentence())),
                "inWords": printable(fall.in_words(reasons.context_words)),
                "score": round(fall.score, 3),
                "start": fall.start,
                "columns": [step and (step.found, step.log_odds) for step in own],
                "further": [(step.name, step.found, step.log_odds) for step in further],
                "context": fall.context,
                "contextWords": reasons.context_words,
                "total": fall.total,
            }
        )
    return views


def unmatched_views(nearest: Nearest) -> list[list[float]]:
    return [
        [*rows, score] for rows, score in zip(nearest.mentioned.tolist(), nearest.scores.round(3).tolist(), strict=True)
    ]
