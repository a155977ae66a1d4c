"""What a job on a cluster found, from the counts that its parts sent back."""

from collections.abc import Iterator

from mfdmatch.distributed.pipeline import Linked
from mfdmatch.pipeline.constraints import IDENTICAL, SCORES
from mfdmatch.results.advice import verdict_lines
from mfdmatch.results.summary import as_text, cluster_line, comparing_lines, reading_lines
from mfdmatch.scoring.refine import PLAUSIBLE
from mfdmatch.terminal import counted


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
    job, grouping = linked.sample, linked.grouping
    yield from reading_lines(job, linked.survey.file_rows, linked.model)
    yield from comparing_lines(
        job, linked.model.cardinality, linked.compared, linked.blockers, "auto", linked.threshold
    )
    cut = f", after cutting larger ones at log odds {grouping.floor:g}" if grouping.floor > PLAUSIBLE else ""
    yield (
        "spread",
        f"{counted(linked.shards, 'shard')}; the largest group has {counted(grouping.largest, 'record')}{cut}",
    )
    yield from _rules(linked)
    yield cluster_line(linked.clusters.sizes)
    yield from verdict_lines(job, linked.model, linked.verdict)


def summarise(linked: Linked) -> str:
    return as_text(_lines(linked))
