"""What a job on a cluster found, from the counts that its parts sent back."""

import textwrap
from collections.abc import Iterator

from mfdmatch.deciding.refine import PLAUSIBLE
from mfdmatch.distributed.pipeline import Linked
from mfdmatch.results.summary import column_lines
from mfdmatch.settle import IDENTICAL, SCORES
from mfdmatch.terminal import counted, printable


def _rules(linked: Linked) -> Iterator[tuple[str, str]]:
    parted = {rule.source: 0 for rule, _ in linked.sample.plan.guarantees}
    clashes = []
    for (loser, winner), count in sorted(linked.overruled.items()):
        if loser in (SCORES, IDENTICAL):
            parted[winner] = parted.get(winner, 0) + count
        else:
            clashes.append(("clash", f"`{loser}` is overruled by `{winner}` for {counted(count, 'pair')}"))
    yield from (("rule", f"{source}: kept apart {counted(count, 'likely pair')}") for source, count in parted.items())
    yield from clashes


def _lines(linked: Linked) -> Iterator[tuple[str, str]]:
    survey, job, grouping = linked.survey, linked.sample, linked.grouping
    for table, rows in zip(survey.samples, survey.file_rows, strict=True):
        skipped = f" ({counted(table.skipped_lines, 'title or empty line')} skipped)" if table.skipped_lines else ""
        yield "read", f"{table.name}: {counted(rows, 'row')}{skipped}"
    yield from column_lines(job)
    for a, b in linked.model.swaps:
        yield "swapped", f"{job.plan.names[a]} and {job.plan.names[b]} are also compared crosswise"
    if job.records.two_files:
        yield "linking", f"cardinality {linked.model.cardinality}"
    pairs = counted(linked.compared, "pair")
    yield "compared", f"{pairs} from {linked.blocking}; method auto, threshold {linked.threshold:g}"
    cut = f", after cutting larger ones at log odds {grouping.floor:g}" if grouping.floor > PLAUSIBLE else ""
    yield (
        "spread",
        f"{counted(linked.shards, 'shard')}; the largest group has {counted(grouping.largest, 'record')}{cut}",
    )
    yield from _rules(linked)
    several = {size: count for size, count in linked.clusters.sizes.items() if size > 1}
    within = counted(sum(size * count for size, count in several.items()), "row")
    found = f"{sum(several.values()):,} with duplicates ({within}, the largest {max(several):,})" if several else ""
    yield "clusters", f"{sum(linked.clusters.sizes.values()):,} in all; {found or 'no duplicates'}"


def summarise(linked: Linked) -> str:
    lines = (
        textwrap.fill(printable(text), 118, initial_indent=f"{label:10}", subsequent_indent=" " * 10)
        for label, text in _lines(linked)
    )
    return "\n".join(filter(None, lines))
