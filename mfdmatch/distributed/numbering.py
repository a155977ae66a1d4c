"""Give clusters their ids: an earlier one, or else the next, in order of first appearance.

A cluster goes by `first`, its first input row, and the piece that has that row numbers it.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mfdmatch.columns.distinct import running_total
from mfdmatch.distributed.arrays import column, distinct, joined, places_in, rows_with, table_of, taken, with_columns
from mfdmatch.distributed.shuffle import added_up, fetch, shuffle
from mfdmatch.distributed.survey import Survey
from mfdmatch.distributed.tasks import Parts, each, keep, unzipped, values
from mfdmatch.results.previous import Previous
from mfdmatch.results.succession import Changes, heirs_of, with_new_ids


class Numbered(NamedTuple):
    rows: Parts  # for each piece; with `cluster_id`, and `before`, the number of rows in the clusters before its own
    sizes: dict[int, int]  # rows in a cluster -> how many such clusters
    changes: Changes | None


def _summed(links: pa.Table) -> pa.Table:
    """One link for each cluster and earlier id."""
    order = np.lexsort((column(links, "old"), column(links, "first")))
    firsts, olds = column(links, "first")[order], column(links, "old")[order]
    starts = np.flatnonzero((np.diff(firsts, prepend=-1) != 0) | (np.diff(olds, prepend=-1) != 0))
    rows = np.diff(running_total(column(links, "rows")[order])[np.append(starts, len(order))])
    return table_of(first=firsts[starts], old=olds[starts], rows=rows)


def _links(rows: pa.Table) -> pa.Table:
    olds = column(rows, "old") if "old" in rows.column_names else np.full(rows.num_rows, -1)
    return _summed(table_of(first=column(rows, "first"), old=olds, rows=np.ones(rows.num_rows, np.int8)))


def _earlier_ids(links: pa.Table) -> pa.Table:
    olds = column(links, "old")
    return table_of(key=olds[olds >= 0], parts=np.ones((olds >= 0).sum(), np.int8))


def _changed(links: pa.Table, counted: pa.Table) -> pa.Table:
    links = taken(links, column(links, "old") >= 0)
    cluster = np.unique(column(links, "first"), return_inverse=True)[1]
    return taken(links, (np.bincount(cluster)[cluster] > 1) | (column(counted, "parts") > 1))


def links_of(survey: Survey, rows: Parts) -> Parts:
    """For the clusters that start in each piece: how many `rows` had each `old` id, or -1."""
    return keep("numbering clusters", each(_summed, shuffle(each(_links, rows), "first", survey.route, len(rows))))[0]


def changed_links(links: Parts) -> pa.Table:
    """Those of merges and splits, in order. Every other earlier id has one heir, which has no other."""
    changed = joined(values("finding merges and splits", each(_changed, links, added_up(each(_earlier_ids, links)))))
    return changed.sort_by([("old", "ascending"), ("first", "ascending")])


def _clusters(links: pa.Table, settled: pa.Table) -> tuple[pa.Table, tuple[int, int, dict[int, int]]]:
    firsts, cluster = np.unique(column(links, "first"), return_inverse=True)
    heirs, rows = np.full(len(firsts), -1), np.bincount(cluster, column(links, "rows")).astype(np.int64)
    np.maximum.at(heirs, cluster, column(links, "old"))
    at = places_in(firsts, column(settled, "first"))
    heirs[at[at >= 0]] = column(settled, "heir")[at >= 0]
    sizes = dict(zip(*(own.tolist() for own in np.unique(rows, return_counts=True)), strict=True))
    return table_of(first=firsts, heir=heirs, rows=rows), (int((heirs < 0).sum()), int(rows.sum()), sizes)


def _number(clusters: pa.Table, next_id: int, before: int) -> pa.Table:
    ids, starts = with_new_ids(column(clusters, "heir"), next_id), running_total(column(clusters, "rows"))[:-1]
    return table_of(first=column(clusters, "first"), cluster_id=ids, before=(before + starts).astype(np.int32))


def _with_ids(rows: pa.Table, ids: pa.Table) -> pa.Table:
    ids = rows_with(ids, "first", column(rows, "first"))
    return with_columns(rows, cluster_id=column(ids, "cluster_id"), before=column(ids, "before"))


def number_clusters(survey: Survey, rows: Parts, previous: Previous | None) -> Numbered:
    links, doing = links_of(survey, rows), "numbering clusters"
    changed = changed_links(links) if previous else _links(table_of(first=np.empty(0, np.int32)))
    olds, sizes = column(changed, "old"), column(changed, "rows")
    firsts, news = np.unique(column(changed, "first"), return_inverse=True)
    settled = table_of(first=firsts, heir=heirs_of(olds, news, sizes, len(firsts)))
    clusters, counts = keep(doing, *unzipped(each(_clusters, links, settled), 2))
    new, rows_in, histograms = zip(*values(doing, counts), strict=True)
    next_ids = (running_total(np.array(new)) + (previous.next_id if previous else 1)).tolist()
    (ids,) = keep(doing, each(_number, clusters, next_ids, running_total(np.array(rows_in)).tolist()))
    (rows,) = keep(doing, each(_with_ids, rows, fetch(each(distinct, rows, "first"), ids, "first", survey.route)))
    histogram: Counter[int] = sum(map(Counter, histograms), Counter())
    if not previous:
        return Numbered(rows, histogram, None)
    after = column(joined(values(doing, each(rows_with, ids, "first", firsts))), "cluster_id")[news]
    return Numbered(rows, histogram, Changes(previous, olds, after, sizes, histogram.total() - sum(new), sum(new)))
