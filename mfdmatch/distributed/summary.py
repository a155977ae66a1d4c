"""What a job on a cluster found, from the counts that its parts sent back."""

from collections.abc import Iterator

import numpy as np

from mfdmatch.distributed.pipeline import Linked
from mfdmatch.pipeline.clusters import verdict_on
from mfdmatch.pipeline.components import IDENTICAL, SCORES
from mfdmatch.results.advice import verdict_lines
from mfdmatch.results.summary import as_text, cluster_line, comparing_lines, reading_lines
from mfdmatch.scoring.refine import PLAUSIBLE
from mfdmatch.terminal import counted


def _rules(linked: Linked) -> Iterator[tuple[str, str]]:
    parted = {rule.source: 0 for rule, _ in linked.job.plan.guarantees}
    clashes = []
    for (loser, winner), count in sorted(linked.applied.excerpts.decided.overruled.items()):
        if loser in (SCORES, IDENTICAL):
            parted[winner] = parted.get(winner, 0) + count
        else:
            clashes.append(("clash", f"`{loser}` is overruled by `{winner}` for {counted(count, 'pair')}"))
    yield from (("rule", f"{source}: kept apart {counted(count, 'likely pair')}") for source, count in parted.items())
    yield from clashes


def _lines(linked: Linked) -> Iterator[tuple[str, str]]:
    job, applied = linked.job, linked.applied
    model, grouping, excerpts = applied.model, applied.grouping, applied.excerpts
    yield from reading_lines(job, np.diff(linked.survey.files.starts).tolist(), model)
    yield from comparing_lines(job, model.cardinality, applied.compared, applied.blockers, "auto", excerpts.threshold)
    cut = f", after cutting larger ones at log odds {grouping.floor:g}" if grouping.floor > PLAUSIBLE else ""
    largest = f"the largest group has {counted(grouping.largest, 'record')}{cut}"
    yield "spread", f"{counted(len(excerpts.shards.rows), 'shard')}; {largest}"
    yield from _rules(linked)
    yield cluster_line(linked.clusters.sizes)
    yield from verdict_lines(job, model, verdict_on(job, model, excerpts.decided.doubts))
    yield from linked.changes.summary_lines() if linked.changes else ()


def summarise(linked: Linked) -> str:
    return as_text(_lines(linked))
