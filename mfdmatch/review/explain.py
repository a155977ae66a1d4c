"""Two rows side by side: each column's evidence, each rule's gap and limit, and why they are together or apart."""

import math
import textwrap
import unicodedata
from collections.abc import Iterator

import numpy as np

from mfdmatch._native import Array
from mfdmatch.columns.edits import new_scratch
from mfdmatch.columns.records import TEXT
from mfdmatch.pipeline.job import Job
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.results.fields import cells_of, shown_columns
from mfdmatch.review.evidence import evidence_of_pairs, spell_amount
from mfdmatch.review.reasons import Reasons
from mfdmatch.review.waterfall import Step, Waterfall, by_field, waterfall
from mfdmatch.rules.limits import ABSOLUTE, BROKEN, DISTINCT, KEPT, SIMILAR, UNKNOWN, Limit, Limits, gaps_of, judge
from mfdmatch.rules.statements import Statement
from mfdmatch.terminal import counted, printable

_CELL_WIDTH, _CELL_LINES = 34, 6
_UNUSED = {"ignored": "ignored", "empty": "nearly empty", "constant": "constant", "surplus": "left out"}


class Explanation(str):
    """The text that `mfdmatch explain` prints, with its conclusion as attributes."""

    together: bool
    score: float | None  # None for a pair that had no say in the clusters
    reason: str

    def __repr__(self) -> str:
        return str(self)


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(letter) else 1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text
    )


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    lines = []
    for row in rows:
        flat = [
            printable(cell[: _CELL_WIDTH * _CELL_LINES + 1]).replace("\n", "\\n").replace("\t", "\\t") for cell in row
        ]
        parts = [textwrap.wrap(cell, _CELL_WIDTH, max_lines=_CELL_LINES, placeholder=" ...") for cell in flat]
        lines += [[part[at] if at < len(part) else "" for part in parts] for at in range(max(map(len, parts)))]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        yield "  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True)).rstrip()


def _derived_value(job: Job, field: int, record: int) -> str:
    column = job.plan.fields.index((field,))
    if (value := job.records.codes[record, column]) < 0:
        return ""
    if job.records.engines[column] == TEXT:
        return job.records.text.text(value).replace("!", " ")
    number, kind = float(job.records.number[value]), job.schema[field].kind
    if math.isnan(number) or kind == "place":
        return ""
    if kind in ("number", "duration"):
        return spell_amount(job, Limit(column, ABSOLUTE, 0, 0), number)
    day, clock = str(np.datetime64(int(number), "s")).split("T")
    return {"date": day, "time": clock}.get(kind, f"{day} {clock}")


def _heading(job: Job, row: int) -> str:
    side = ("left ", "right ")[row >= job.rows.sizes[0]] if job.records.two_files else ""
    return f"{side}row {job.rows.ids[row].as_py()}"


def _signed(log_odds: float | None) -> str:
    return "" if log_odds is None else f"{log_odds:+.1f}"


def _column_rows(outcome: Outcome, reasons: Reasons, fall: Waterfall) -> Iterator[list[str]]:
    job, columns = outcome.job, shown_columns(outcome.job)
    own, further = by_field(fall.steps, [column.field for column in columns])

    def judged(step: Step) -> list[str]:
        return [step.found, _signed(step.log_odds or None)]

    def unused(field: int | None) -> list[str]:
        return ["not in the model" if field is None else _UNUSED.get(job.schema[field].role, "in one file"), ""]

    yield ["column", *(_heading(job, row) for row in reasons.rows), "found", "evidence" if outcome.model else ""]
    if outcome.model:
        yield ["(any pair)", "", "", "", _signed(fall.start)]
    for column, step in zip(columns, own, strict=True):
        cells = cells_of(job, column)
        said = judged(step) if step else unused(column.field)
        yield [column.title, *(cells[row].as_py() or "" for row in reasons.rows), *said]
    for at, field in enumerate(job.schema):
        if not field.sources and (at,) in job.plan.fields:
            (step,), further = by_field(further, [at])
            values = [_derived_value(job, at, record) for record in reasons.records]
            yield [f"({field.name})", *values, *(judged(step) if step else unused(at))]
    for step in further:
        yield [f"({step.name})", "", "", *judged(step)]
    if outcome.model:
        yield ["(context)", "", "", reasons.context_words, _signed(fall.context)]
        yield ["(total log odds)", "", "", f"score {fall.score:.3f}", _signed(fall.total)]


def _seen(job: Job, rule: Statement, limit: Limit, gap: float) -> str:
    name = job.plan.names[limit.column]
    if math.isnan(gap):
        return f"{name}: a value is missing or cannot be measured"
    if limit.mode == DISTINCT:
        return f"{name}: {'equal' if gap else 'different'}"
    if limit.mode == SIMILAR:
        return f"{name}: similar {1 - gap:.2f}, at least {1 - limit.high:g} needed"
    if rule.tolerance is None:
        return f"{name}: {'different' if gap else 'equal'}"
    gap = gap if rule.tolerance.one_sided else abs(gap)
    seen, low, high = (
        spell_amount(job, limit, each, rule.tolerance.unit.text) for each in (gap, limit.low, limit.high)
    )
    return f"{name}: gap {seen}, limit {f'{low} to ' * rule.tolerance.one_sided}{high}"


def _rule_lines(outcome: Outcome, pair: Array) -> Iterator[str]:
    job, plan = outcome.job, outcome.job.plan
    limited = [(dependency.rule, dependency.limit) for dependency in plan.dependencies] + plan.guarantees
    findings: list[tuple[Statement, str, str]] = []
    if limits := [limit for _, limit in limited]:
        comparer = outcome.corpus.comparer(outcome.model.swaps if outcome.model else [])
        gaps, verdicts = (
            gaps_of(job.records, limits, pair)[0],
            judge(job.records, Limits.of(limits), pair, new_scratch())[0],
        )
        applied = comparer.dependency_verdicts(pair, comparer.facets(pair))[0]
        for at, (rule, limit) in enumerate(limited):
            verdict, seen = verdicts[at], _seen(job, rule, limit, gaps[at])
            if at < len(applied) and verdict != applied[at]:
                verdict, seen = UNKNOWN, f"{seen}; the left side is not alike"
            findings.append((rule, {KEPT: "holds", BROKEN: "broken"}.get(verdict, "no say"), seen))
    for rule, column in plan.matches:
        a, b = job.records.codes[pair[0], column]
        seen = "a value is missing" if min(a, b) < 0 else "equal" if a == b else "different"
        findings.append((rule, "holds" if seen == "equal" else "no say", f"{plan.names[column]}: {seen}"))
    for match in plan.near_matches:
        verdict = "holds" if match.joins(job.records, pair)[0] else "no say"
        for limit, gap in zip(match.limits, gaps_of(job.records, match.limits, pair)[0], strict=True):
            findings.append((match.rule, verdict, _seen(job, match.rule, limit, gap)))
    last = None
    for rule, verdict, seen in sorted(findings, key=lambda finding: finding[0].line.number):
        yield from [rule.source] * (rule is not last)
        yield f"    {verdict:8}{seen}"
        last = rule


def explain(outcome: Outcome, cluster_ids: Array, reasons: Reasons) -> Explanation:
    ids, reason = cluster_ids[list(reasons.rows)], reasons.sentence()
    places = [f"cluster {id} ({counted(int((cluster_ids == id).sum()), 'row')})" for id in ids]
    first, second = map(outcome.job.rows.describe, reasons.rows)
    where = (
        f"Rows {first} and {second} are in {places[0]}."
        if reasons.together
        else f"Row {first} is in {places[0]}, and row {second} in {places[1]}."
    )
    fall = waterfall(outcome, evidence_of_pairs(outcome, reasons.pair)[0], reasons.shown_score)
    blocks = [
        [textwrap.fill(printable(line), 118) for line in (where, reason, fall.in_words(reasons.context_words)) if line],
        list(_aligned(list(_column_rows(outcome, reasons, fall)))),
        [printable(line) for line in _rule_lines(outcome, reasons.pair)],
    ]
    explanation = Explanation("\n\n".join("\n".join(lines) for lines in blocks if lines))
    explanation.together, explanation.score, explanation.reason = reasons.together, reasons.score, reason
    return explanation
