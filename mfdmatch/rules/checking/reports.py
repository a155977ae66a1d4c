"""Draft rules for a table in which several sources report on the same things."""

from collections.abc import Iterator

import numpy as np

from mfdmatch._native import Array
from mfdmatch.columns.records import MOMENT, Records
from mfdmatch.columns.times import HAS_CLOCK, HAS_YEAR
from mfdmatch.pipeline.job import Job, Labels, prepare
from mfdmatch.rules.checking.bursts import Bursts
from mfdmatch.rules.checking.drafts import DEPENDENCIES, GUARANTEES, IGNORED, Draft, percent
from mfdmatch.rules.checking.keys import find_keys
from mfdmatch.rules.checking.partitions import Partitions, parsed_codes
from mfdmatch.rules.checking.sources import Source, Tally, is_well_filled
from mfdmatch.rules.checking.spelling import names
from mfdmatch.rules.parse import parse_rules

_SAMPLE = 30_000  # records in which keys are sought
_ONE_DAY = 24 * 3600


def _from_other_sources(job: Job, source: Source, tally: Tally) -> str:
    shares = percent(tally.shared / tally.pairs), percent(source.by_chance)
    return f"{shares[0]} share their {job.plan.names[source.column]}, against {shares[1]} of any two rows."


def _is_of_one_day(records: Records, column: int) -> bool:
    """Whether only the clock tells a column's values apart, while their dates are spelled in several ways."""
    codes = parsed_codes(records, column)[:_SAMPLE]
    parts, seconds = records.parts[codes[codes >= 0]], records.number[codes[codes >= 0]]
    full = seconds[~parts & (HAS_CLOCK | HAS_YEAR) == 0]
    return 0 < len(full) < len(seconds) and bool(np.ptp(np.quantile(full, [0.05, 0.95])) < _ONE_DAY)


def by_keys(job: Job, head: list[str], source: Source, steady: list[int], clusters: Array) -> Iterator[Draft]:
    """`steady` has the columns that the rows of one thing never differ in, and `clusters` each record's cluster."""
    plan, sample = job.plan, job.row_of_record[:_SAMPLE]
    base = [at for at in steady if is_well_filled(job.records.codes[:_SAMPLE, at])]
    usable = [at for at in range(plan.evidence) if at != source.column and at not in base]
    if clocks := [at for at in usable if job.records.engines[at] == MOMENT and _is_of_one_day(job.records, at)]:
        rule = f"column {names(plan.names[at] for at in clocks)}: time"
        yield Draft(IGNORED, rule, "These are of one day, and as clocks they are equal however the date is written.")
        read_again = prepare(job.rows, parse_rules("\n".join([*head, rule])), Labels.none())
        job = read_again if read_again.plan.names == plan.names else job
    partitions, sampled = Partitions(job.records, job.record_of_row[sample]), source.values[:_SAMPLE]
    for key in find_keys(partitions, source._replace(values=sampled), tuple(base), usable, clusters[:_SAMPLE]):
        reason = f"Of the pairs that are equal in these, {_from_other_sources(job, source, key.tally)}"
        yield Draft(GUARANTEES, f"match when {names(plan.names[at] for at in key.columns)}", reason)


def by_bursts(job: Job, bursts: Bursts) -> list[Draft]:
    time = names([job.plan.names[bursts.column]])
    reason = f"Rows come in bursts. Of the pairs in one, {_from_other_sources(job, bursts.source, bursts.tally)}"
    return [
        Draft(GUARANTEES, f"require {time} within {bursts.tolerance}", reason),
        Draft(
            DEPENDENCIES, f"-> {time} within {bursts.tolerance}", "The times of one burst are estimates of one moment."
        ),
        Draft(DEPENDENCIES, f"weight {time}: 10", "The time alone tells which burst a row is in."),
    ]
