"""Keep earlier rows in their clusters. Clusters that share rows, before or now, go to one task."""

from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.clustering.graph import connected_groups
from mfdmatch.distributed.arrays import column, places_in, sorted_by, taken, with_columns
from mfdmatch.distributed.excerpts import Excerpts
from mfdmatch.distributed.numbering import changed_links, links_of
from mfdmatch.distributed.shards import Shards
from mfdmatch.distributed.shuffle import by_hash, shuffle
from mfdmatch.distributed.survey import Survey
from mfdmatch.distributed.tasks import Parts, each, keep, unzipped, values
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.results.frozen import Frozen, FrozenChanges
from mfdmatch.results.previous import Previous


def _new_records(records: pa.Table, earlier: pa.Table) -> pa.Table:
    return sorted_by(taken(records, column(earlier, "old") < 0), "record")


def _focused(rows: pa.Table, new: pa.Table) -> pa.Table:
    return with_columns(rows, focus=np.isin(column(rows, "record"), column(new, "record")))


def focused(shards: Shards, earlier: Parts) -> Shards:
    """With the records of new rows marked, so that only their pairs are compared."""
    new = shuffle(each(_new_records, shards.records, earlier), "record", shards.layout.route, len(shards.rows))
    return replace(shards, rows=keep("finding the new rows", each(_focused, shards.rows, new))[0])


def _task_of(changed: Array, leaders: Array, count: int, firsts: Array) -> Array:
    at = places_in(changed, firsts)
    return by_hash(count)(np.where(at < 0, firsts, np.append(leaders, 0)[at]))


def _freeze(rows: pa.Table, outcome: Outcome, previous: Previous) -> tuple[pa.Table, FrozenChanges]:
    frozen = Frozen(
        outcome, replace(previous, cluster_ids=column(rows, "old"), frozen_scores=column(rows, "old_score"))
    )
    firsts = column(rows, "row")[np.unique(frozen.numbers, return_index=True)[1]][frozen.numbers - 1]
    olds = np.where(frozen.cluster_ids < previous.next_id, frozen.cluster_ids, -1)
    rows = with_columns(rows, first=firsts, old=olds, match_score=frozen.scores(column(rows, "match_score")))
    return rows, frozen.changes._replace(previous=previous)


def freeze(survey: Survey, excerpts: Excerpts, rows: Parts, previous: Previous) -> tuple[Parts, FrozenChanges]:
    """The rows in their frozen clusters, each with the earlier id that its cluster keeps."""
    changed, count, doing = changed_links(links_of(survey, rows)), len(excerpts.shards.rows), "placing the new rows"
    firsts, news = np.unique(column(changed, "first"), return_inverse=True)
    ties = np.column_stack([news[:-1], news[1:]])[np.diff(column(changed, "old")) == 0].astype(np.int32)
    route = partial(_task_of, firsts, firsts[connected_groups(ties, len(firsts))], count)
    (together,) = keep(doing, shuffle(rows, "first", route, count))
    placed, changes = unzipped(each(_freeze, together, excerpts.outcomes(together), previous), 2)
    rows, changes = keep(doing, each(sorted_by, shuffle(placed, "row", survey.route, len(rows)), "row"), changes)
    _, merges, joined, started = zip(*values(doing, changes), strict=True)
    return rows, FrozenChanges(previous, np.unique(np.concatenate(merges), axis=0), sum(joined), sum(started))
