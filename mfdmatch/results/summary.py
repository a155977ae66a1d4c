"""What a job found and what each rule did, in a few lines."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from mfdmatch.job import Job
from mfdmatch.matching.measures import new_workspace
from mfdmatch.native import Array
from mfdmatch.pipeline import Outcome
from mfdmatch.rules.limits import KEPT, UNKNOWN
from mfdmatch.rules.statements import as_written
from mfdmatch.settle import IDENTICAL, LABELS, SCORES
from mfdmatch.terminal import counted, printable

_CHECKED_PAIRS = 4000
_WHY_UNUSED = {
    "ignored": "ignored",
    "empty": "nearly empty",
    "constant": "constant",
    "surplus": "left out as the least telling",
}


def _short(text: str) -> str:
    return repr(text if len(text) <= 30 else text[:27] + "...")


def column_lines(job: Job) -> Iterator[tuple[str, str]]:
    by_kind, by_role = defaultdict(list), defaultdict(list)
    for field in job.schema:
        names = " = ".join(dict.fromkeys(filter(None, field.sources))) or field.name
        if field.role == "evidence":
            by_kind[field.kind].append(names if field.in_every_file else f"{names} (in one file)")
        elif field.role != "id":
            by_role[_WHY_UNUSED[field.role]].append(names)
    yield "id", ", ".join(dict.fromkeys(name or "row number" for name in job.rows.id_columns))
    yield "columns", "; ".join(f"{kind}: {', '.join(names)}" for kind, names in (by_kind | by_role).items())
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
    job, settled = outcome.job, outcome.settled
    pairs = np.ascontiguousarray(settled.scored.pairs[:: len(settled.scored.pairs) // _CHECKED_PAIRS + 1])
    comparer, space = outcome.space.comparer(outcome.model.swaps if outcome.model else []), new_workspace()
    verdicts = comparer.dependency_verdicts(pairs, comparer.facets(pairs, comparer.how, space), space)
    together = settled.cluster_of[pairs[:, 0]] == settled.cluster_of[pairs[:, 1]]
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
    job, settled = outcome.job, outcome.settled
    effects = _dependency_effects(outcome) if job.plan.dependencies else {}
    parted: dict[str, int] = defaultdict(int, {rule.source: 0 for rule, _ in job.plan.guarantees})
    for entry in settled.overruled:
        if entry.loser in (SCORES, IDENTICAL):
            parted[entry.winner] += len(entry.pairs)
    effects |= {source: f"kept apart {counted(count, 'likely pair')}" for source, count in parted.items()}
    for why, pairs in settled.forced:
        if why != IDENTICAL and (len(pairs) or why != LABELS):
            joined = pairs[settled.cluster_of[pairs[:, 0]] == settled.cluster_of[pairs[:, 1]]]
            rows = int((np.bincount(joined.ravel(), minlength=job.records.size) > 0)[job.record_of_row].sum())
            effects[why] = f"joined {counted(rows, 'row')}" + (f", {effects[why]}" if why in effects else "")
    return effects


def _clashes(outcome: Outcome) -> Iterator[tuple[str, str]]:
    job = outcome.job
    for loser, winner, pairs in outcome.settled.overruled:
        if loser not in (SCORES, IDENTICAL):
            more = "; ..." if len(pairs) > 3 else ""
            shown = "; ".join(
                " and ".join(map(job.rows.describe, sorted(rows))) for rows in job.row_of_record[pairs[:3]]
            )
            yield (
                "clash",
                f"`{loser}` is overruled by `{winner}` for {counted(len(pairs), 'pair')}: {shown}{more}",
            )


def summary_lines(outcome: Outcome, cluster_ids: Array) -> Iterator[tuple[str, str]]:
    job = outcome.job
    for table in job.rows.tables:
        skipped = f" ({counted(table.skipped_lines, 'title or empty line')} skipped)" if table.skipped_lines else ""
        yield "read", f"{table.name}: {counted(table.text.num_rows, 'row')}{skipped}"
    yield from column_lines(job)
    for a, b in outcome.model.swaps if outcome.model else []:
        yield "swapped", f"{job.plan.names[a]} and {job.plan.names[b]} are also compared crosswise"
    method = f"method {outcome.method}, threshold {outcome.threshold:g}"
    if job.records.two_files:
        yield "linking", f"cardinality {outcome.cardinality}"
    yield (
        "compared",
        f"{counted(outcome.compared, 'pair')} from {outcome.blocking}; {method}",
    )
    for source, effect in rule_effects(outcome).items():
        yield "rule", f"{source}: {effect}"
    yield from _clashes(outcome)
    sizes = np.bincount(cluster_ids)
    several = sizes[sizes > 1]
    found = (
        f"{len(several):,} with duplicates ({counted(several.sum(), 'row')}, the largest {several.max():,})"
        if len(several)
        else "no duplicates"
    )
    yield "clusters", f"{(sizes > 0).sum():,} in all; {found}"


def summarise(outcome: Outcome, cluster_ids: Array) -> str:
    lines = (
        textwrap.fill(printable(text), 118, initial_indent=f"{label:10}", subsequent_indent=" " * 10)
        for label, text in summary_lines(outcome, cluster_ids)
    )
    return "\n".join(filter(None, lines))
