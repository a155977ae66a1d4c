"""The verdict in plain words: how far to trust a result, what to run next, and any other reading of the table."""

import shlex
from collections.abc import Iterator

from mfdmatch.columns import meaning as m
from mfdmatch.pipeline.job import Job
from mfdmatch.pipeline.model import Model
from mfdmatch.scoring.verdict import Verdict

_RECURRING = (m.FULL_NAME, m.EMAIL, m.ORGANISATION, m.IDENTIFIER, m.LABEL)  # the likeliest first
_LEAST_VALUES = 10
NEXT_STEP = "Answer about 30 questions"


def _share(share: float) -> str:
    return (
        "under 1%" if share < 0.01 else f"about {share:.0%}" if share < 0.1 else f"about {round(share * 20) / 20:.0%}"
    )


def _why_doubtful(job: Job, model: Model) -> str:
    bearings = set(m.bearings(job.plan.meanings))
    if not bearings & {m.NAMES_IT, m.ITS_OWN}:
        return "no column is known to name or identify a row"
    if job.plan.evidence == 1:
        return "its one column has many values that are alike, and nothing else tells them apart"
    if model.match_rates[1] > 0.5:
        return "its rows form large groups with no clear edges"
    return "many pairs agree in some columns and clearly differ in others"


def _next_step(job: Job) -> str:
    tables = job.rows.tables
    if any(table.frame is not None for table in tables):
        return f"{NEXT_STEP}: give `link` a `judge`, or run `mfdmatch review` on the table's file."
    return f"{NEXT_STEP}: mfdmatch review {shlex.join(table.name for table in tables)}"


def _second_readings(job: Job, model: Model, verdict: Verdict) -> Iterator[tuple[int, str]]:
    """The columns whose values recur in far more rows than the clusters have."""
    cluster_size = 1 + 2 * verdict.merged / max(model.frequencies.records, 1)
    for name, meaning, column in zip(job.plan.names, job.plan.meanings, model.frequencies.counts, strict=False):
        values, recurring = len(column.counts), int(column.counts.sum())
        most_recur = recurring > max(model.frequencies.records / 2, 2 * cluster_size * values)
        if meaning in _RECURRING and values >= _LEAST_VALUES and most_recur:
            yield _RECURRING.index(meaning), name


def verdict_lines(job: Job, model: Model, verdict: Verdict) -> Iterator[tuple[str, str]]:
    one_reading = job.records.two_files or job.rules.of("on")
    for _, name in [] if one_reading else sorted(_second_readings(job, model, verdict))[:1]:
        yield "also", f"{name} recurs in rows that are kept apart. For a cluster for each, add --on {shlex.quote(name)}"
    if verdict.merged:
        wrong, missed = _share(verdict.wrong), _share(verdict.missed)
        said = f"expect {wrong} of the merges to be wrong, and {missed} of the duplicates to be missed."
    else:
        said = f"nothing was merged, {'but many pairs' if verdict.doubtful else 'and few pairs or none'} came close."
    if verdict.doubtful:
        said = f"doubtful: {said} It is unlike the tables that go well: {_why_doubtful(job, model)}. {_next_step(job)}"
    yield "verdict", said
