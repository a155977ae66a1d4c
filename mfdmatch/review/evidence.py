"""What each column and each limit says about some pairs of records, in words."""

import math
import re
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array
from mfdmatch.columns.meaning import ORGANISATION, PERSON_NAMES
from mfdmatch.columns.normalise import fold_character
from mfdmatch.columns.records import TEXT
from mfdmatch.comparing.comparisons import WHOLE_ROW
from mfdmatch.comparing.vector import (
    A_GAP,
    ABBREVIATED,
    ACRONYM,
    EQUAL,
    GENERATIONS_DIFFER,
    LEVEL,
    LONE_GENERATION,
    MARKS,
    MISSING,
    NICKNAME,
    ONE_EDIT,
    ONLY_LIGHT,
    REORDERED,
    SIMILARITY,
    TERMS,
    TWO_EDITS,
)
from mfdmatch.pipeline.job import Job
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.results.fields import cells_of, shown_columns
from mfdmatch.rules.limits import ABSOLUTE, EDITS, RELATIVE, Limit, gaps_of
from mfdmatch.rules.statements import SECONDS
from mfdmatch.scoring.scorer import Scorer
from mfdmatch.scoring.weights import evidence_by_comparison

_LEVELS = {MISSING: "missing", EQUAL: "equal", ONE_EDIT: "1 edit", TWO_EDITS: "2 edits"}
_SAME_BUT = {NICKNAME: "a nickname", ABBREVIATED: "cut short", ACRONYM: "an acronym"}
_MOST_WORDS = 3


class Evidence(NamedTuple):
    field: int | None  # the position in the schema; None for the whole row
    found: str  # such as "equal", "1 edit" or "12 min apart"
    log_odds: float | None  # what it adds; only `auto` has weights
    name: str = ""  # for an entry that is about no one column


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


def _as_written(words: list[str], cell: str) -> str:
    """Folded words, as the cell spells them if it does."""
    spelled = {"".join(map(fold_character, word)): word for word in re.findall(r"\w+", cell)}
    return " ".join(spelled.get(word, word) for word in words[:_MOST_WORDS]) + " ..." * (len(words) > _MOST_WORDS)


def _of_terms(meaning: str, found: Array, left: str, right: str) -> str:
    """What the term matcher found. `left` and `right` are the words left over."""
    if found[MARKS] in (LONE_GENERATION, GENERATIONS_DIFFER):
        return f"generations differ: {left or 'none'}, {right or 'none'}"
    if left and right:
        what = "numbers" if (left + right).isdigit() else f"{meaning}s" if meaning in PERSON_NAMES else "words"
        return f"{what} differ: {left}, {right}"
    if left or right:
        return f"only one has: {left or right}"
    if found[TERMS] == ONLY_LIGHT:
        return "only the legal form differs" if meaning == ORGANISATION else "only a minor word differs"
    return _SAME_BUT.get(found[MARKS], "same words, reordered" if found[TERMS] == REORDERED else "")


def evidence_of_pairs(outcome: Outcome, pairs: Array) -> list[list[Evidence]]:
    """Pairs are rows of (lower record, higher record)."""
    job, model = outcome.job, outcome.model
    comparer = outcome.corpus.comparer(model.swaps if model else [])
    columns = comparer.how.columns.tolist()
    if not columns or not len(pairs):
        return [[] for _ in pairs]
    facets, compared = comparer.facets(pairs), comparer.compare(pairs)
    gaps = gaps_of(job.records, [Limit(max(column, 0), ABSOLUTE, 0, 0) for column in columns], pairs)
    added = evidence_by_comparison(model.scorer.weights, compared) if model else None
    cells = {shown.field: cells_of(job, shown) for shown in shown_columns(job)}

    def said(pair: int, at: int, column: int) -> Evidence:
        found, findings = _found(job, column, facets[pair, at], gaps[pair, at]), compared.findings[pair, at]
        weight = None if added is None else float(added[pair, at])
        if column == WHOLE_ROW:
            return Evidence(None, found, weight, "all words")
        field = job.plan.fields[column][0]
        if 0 < findings[TERMS] < A_GAP:
            written = [
                cells[field][int(row)].as_py() if field in cells else "" for row in job.row_of_record[pairs[pair]]
            ]
            sides = [_as_written(*side) for side in zip(comparer.left_over(pairs[pair], at), written, strict=True)]
            in_order = sides[:: 1 if np.less_equal(*job.row_of_record[pairs[pair]]) else -1]
            found = _of_terms(job.plan.meanings[column], findings, *in_order) or found
        return Evidence(field, found, weight)

    evidence = [[said(pair, at, column) for at, column in enumerate(columns)] for pair in range(len(pairs))]
    if model:
        scorers = [Scorer(model.scorer.weights), model.scorer._replace(correction=None), model.scorer]
        steps = np.diff([scorer.log_odds(compared) for scorer in scorers], axis=0).T.tolist()
        for own, (together, taught) in zip(evidence, steps, strict=True):
            own += [Evidence(None, "by what they mean", together, "columns together")] * bool(model.scorer.interactions)
            own += [Evidence(None, "on pairs like this", taught, "your answers")] * bool(model.scorer.correction)
    return evidence
