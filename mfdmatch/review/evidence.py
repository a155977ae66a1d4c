"""What each column and each limit says about some pairs of records, in words."""

import math
from typing import NamedTuple

from mfdmatch._native import Array
from mfdmatch.columns.records import TEXT
from mfdmatch.comparing.compare import WHOLE_ROW
from mfdmatch.comparing.measures import EQUAL, LEVEL, MISSING, ONE_EDIT, SIMILARITY, TWO_EDITS, new_workspace
from mfdmatch.pipeline.job import Job
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.rules.limits import ABSOLUTE, EDITS, RELATIVE, Limit, gaps_of
from mfdmatch.rules.statements import SECONDS
from mfdmatch.scoring.weights import evidence_by_comparison

_LEVELS = {MISSING: "missing", EQUAL: "equal", ONE_EDIT: "1 edit", TWO_EDITS: "2 edits"}


class Evidence(NamedTuple):
    field: int | None  # the position in the schema; None for the words of the whole row
    found: str  # such as "equal", "1 edit" or "12 min apart"
    log_odds: float | None  # what it adds; only `auto` has weights


def spell_amount(job: Job, limit: Limit, amount: float, unit: str = "") -> str:
    """A gap or a bound, in the given unit of time or else in one that suits it."""
    kind = job.schema[job.plan.fields[limit.column][0]].kind
    if limit.mode == RELATIVE:
        return f"{amount * 100:.4g}%"
    if limit.mode == EDITS:
        return f"{amount:g} edit{'' if amount == 1 else 's'}"
    if kind in ("number", "place"):
        return f"{amount:.10g}" if kind == "number" else f"{amount:,.3f}".rstrip("0").rstrip(".") + " km"
    if unit not in SECONDS:
        fitting = [name for name, size in SECONDS.items() if abs(amount) >= 2 * size or abs(amount) == size]
        unit = "days" if kind == "date" else fitting[-1] if fitting else "s"
    number = f"{amount / SECONDS[unit]:,.2f}".rstrip("0").rstrip(".")
    return f"{number} {'day' if (number, unit) == ('1', 'days') else unit}"


def _found(job: Job, column: int, facets: Array, gap: float) -> str:
    level = int(facets[LEVEL])
    if column == WHOLE_ROW or job.records.engines[column] == TEXT or level in (MISSING, EQUAL):
        return _LEVELS.get(level) or (f"{share:.0%} alike" if (share := facets[SIMILARITY] / 255) >= 0.05 else "unlike")
    if math.isnan(gap):
        return _LEVELS.get(level, "not comparable")
    apart = f"{spell_amount(job, Limit(column, ABSOLUTE, 0, 0), abs(gap))} apart"
    return f"{apart}, {_LEVELS[level]}" if level in _LEVELS else apart


def evidence_of_pairs(outcome: Outcome, pairs: Array) -> list[list[Evidence]]:
    """Pairs are rows of (lower record, higher record)."""
    job, model = outcome.job, outcome.model
    comparer = outcome.corpus.comparer(model.swaps if model else [])
    columns = comparer.how.columns.tolist()
    if not columns or not len(pairs):
        return [[] for _ in pairs]
    facets = comparer.facets(pairs, comparer.how, new_workspace())
    gaps = gaps_of(job.records, [Limit(max(column, 0), ABSOLUTE, 0, 0) for column in columns], pairs)
    added = evidence_by_comparison(model.weights, comparer.compare(pairs)) if model else None
    return [
        [
            Evidence(
                None if column == WHOLE_ROW else job.plan.fields[column][0],
                _found(job, column, facets[pair, at], gaps[pair, at]),
                None if added is None else float(added[pair, at]),
            )
            for at, column in enumerate(columns)
        ]
        for pair in range(len(pairs))
    ]
