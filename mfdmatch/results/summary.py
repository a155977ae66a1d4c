"""What a job found and what each rule did, in a few lines."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from mfdmatch._native import Array
from mfdmatch.clustering.graph import are_together
from mfdmatch.columns.meaning import OTHER
from mfdmatch.pipeline.candidates import Blockers
from mfdmatch.pipeline.components import IDENTICAL, LABELS, SCORES
from mfdmatch.pipeline.job import Job
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.results.advice import verdict_lines
from mfdmatch.rules.bind import Field
from mfdmatch.rules.limits import KEPT, UNKNOWN
from mfdmatch.rules.statements import as_written
from mfdmatch.terminal import counted, printable

Line = tuple[str, str]  # a label and its text

_CHECKED_PAIRS = 4000
_WHY_UNUSED = {
    "ignored": "ignored",
    "empty": "nearly empty",
    "constant": "constant",
    "surplus": "left out as the least telling",
}


def _short(text: str) -> str:
    return repr(text if len(text) <= 30 else text[:27] + "...")


def _files_with(field: Field) -> str:
    return "one file" if (count := sum(map(bool, field.sources))) == 1 else f"{count} files"


def _column_lines(job: Job) -> Iterator[Line]:
    by_kind, by_role = defaultdict(list), defaultdict(list)
    for field in job.schema:
        names = " = ".join(dict.fromkeys(filter(None, field.sources))) or field.name
        if field.role == "evidence":
            by_kind[field.kind].append(names if field.in_every_file else f"{names} (in {_files_with(field)})")
        elif field.role != "id":
            by_role[_WHY_UNUSED[field.role]].append(names)
    yield "id", ", ".join(dict.fromkeys(name or "row number" for name in job.rows.id_columns))
    yield "columns", "; ".join(f"{kind}: {', '.join(names)}" for kind, names in (by_kind | by_role).items())
    by_meaning = defaultdict(list)
    for field in job.schema:
        if field.role == "evidence" and field.meaning != OTHER:
            by_meaning[field.meaning].append(field.name)
    yield "meaning", "; ".join(f"{meaning}: {', '.join(names)}" for meaning, names in by_meaning.items())
    for name, (count, examples) in job.unparsed.items():
        yield "unparsed", f"{name}: {counted(count, 'cell')}, such as {', '.join(map(_short, examples))}"
    for field in job.schema:
        for ways in {reading.undecided for reading in field.readings if reading.undecided and field.role == "evidence"}:
            taken = "month first" if "day" in ways else "decimal point"
            rule = f"column {as_written(field.name)}: {field.kind} {taken}"
            yield (
                "unsettled",
                f"{field.name} could be {ways}; read as {taken}. Declare it: `{rule}`",
            )


def _dependency_effects(outcome: Outcome) -> dict[str, str]:
    """How often each MFD holds among the pairs that it applies to, from a sample of the pairs."""
    job, clustering = outcome.job, outcome.clustering
    pairs = np.ascontiguousarray(clustering.scored.pairs[:: len(clustering.scored.pairs) // _CHECKED_PAIRS + 1])
    comparer = outcome.corpus.comparer(outcome.model.swaps if outcome.model else [])
    verdicts = comparer.dependency_verdicts(pairs, comparer.facets(pairs))
    together = are_together(pairs, clustering.cluster_of)
    effects = {}
    for source in dict.fromkeys(dependency.rule.source for dependency in job.plan.dependencies):
        own = verdicts[:, [dependency.rule.source == source for dependency in job.plan.dependencies]]
        shares = [
            f"{(part == KEPT).sum() / applies:.0%} of {name}"
            for name, part in (("matches", own[together]), ("near misses", own[~together]))
            if (applies := (part != UNKNOWN).sum())
        ]
        effects[source] = "holds for " + " and ".join(shares) if shares else "applied to no pair"
    return effects


def rule_effects(outcome: Outcome) -> dict[str, str]:
    """For each rule that judges pairs, as written: what it did."""
    job, clustering = outcome.job, outcome.clustering
    effects = _dependency_effects(outcome) if job.plan.dependencies else {}
    parted: dict[str, int] = defaultdict(int, {rule.source: 0 for rule, _ in job.plan.guarantees})
    for entry in clustering.overruled:
        if entry.loser in (SCORES, IDENTICAL):
            parted[entry.winner] += len(entry.pairs)
    effects |= {source: f"kept apart {counted(count, 'likely pair')}" for source, count in parted.items()}
    for why, pairs in clustering.forced:
        if why != IDENTICAL and (len(pairs) or why != LABELS):
            joined = pairs[are_together(pairs, clustering.cluster_of)]
            rows = int((np.bincount(joined.ravel(), minlength=job.records.size) > 0)[job.record_of_row].sum())
            effects[why] = f"joined {counted(rows, 'row')}" + (f", {effects[why]}" if why in effects else "")
    return effects


def _clashes(outcome: Outcome) -> Iterator[Line]:
    job = outcome.job
    for loser, winner, pairs in outcome.clustering.overruled:
        if loser not in (SCORES, IDENTICAL):
            more = "; ..." if len(pairs) > 3 else ""
            shown = "; ".join(
                " and ".join(map(job.rows.describe, sorted(rows))) for rows in job.row_of_record[pairs[:3]]
            )
            yield (
                "clash",
                f"`{loser}` is overruled by `{winner}` for {counted(len(pairs), 'pair')}: {shown}{more}",
            )


def reading_lines(job: Job, file_rows: Sequence[int], model: Model | None) -> Iterator[Line]:
    for table, rows in zip(job.rows.tables, file_rows, strict=True):
        skipped = f" ({counted(table.skipped_lines, 'title or empty line')} skipped)" if table.skipped_lines else ""
        yield "read", f"{table.name}: {counted(rows, 'row')}{skipped}"
    yield from _column_lines(job)
    for a, b in model.swaps if model else []:
        yield "swapped", f"{job.plan.names[a]} and {job.plan.names[b]} are also compared crosswise"


def comparing_lines(
    job: Job, cardinality: str, compared: int, blockers: Blockers, method: str, threshold: float
) -> Iterator[Line]:
    if job.records.two_files:
        yield "linking", f"cardinality {cardinality}"
    yield "compared", f"{counted(compared, 'pair')} from {blockers}; method {method}, threshold {threshold:g}"


def cluster_line(sizes: Mapping[int, int]) -> Line:
    """`sizes` has the number of clusters of each size."""
    several = {size: count for size, count in sizes.items() if size > 1}
    within = counted(sum(size * count for size, count in several.items()), "row")
    found = f"{sum(several.values()):,} with duplicates ({within}, the largest {max(several):,})" if several else ""
    return "clusters", f"{sum(sizes.values()):,} in all; {found or 'no duplicates'}"


def job_lines(outcome: Outcome) -> Iterator[Line]:
    job = outcome.job
    yield from reading_lines(job, job.rows.sizes, outcome.model)
    yield from comparing_lines(
        job, outcome.cardinality, outcome.compared, outcome.blockers, outcome.method, outcome.threshold
    )
    for source, effect in rule_effects(outcome).items():
        yield "rule", f"{source}: {effect}"
    yield from _clashes(outcome)


def summary_lines(outcome: Outcome, cluster_ids: Array) -> Iterator[Line]:
    yield from job_lines(outcome)
    counts = np.bincount(np.bincount(cluster_ids))
    yield cluster_line({int(size): int(counts[size]) for size in np.flatnonzero(counts) if size})
    if outcome.model and outcome.verdict:
        yield from verdict_lines(outcome.job, outcome.model, outcome.verdict)


def as_text(lines: Iterable[Line]) -> str:
    wrapped = (
        textwrap.fill(printable(text), 118, initial_indent=f"{label:10}", subsequent_indent=" " * 10)
        for label, text in lines
    )
    return "\n".join(filter(None, wrapped))
