"""Connected groups of plausible pairs, across shards. Only record numbers travel."""

import math
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.blocking.pairs import pair_keys, pairs_of
from mfdmatch.clustering.graph import connected_groups
from mfdmatch.columns.distinct import packed_keys, sorted_unique
from mfdmatch.distributed.arrays import column, places_in, table_of
from mfdmatch.distributed.scoring import hosts_of
from mfdmatch.distributed.shards import Layout, Shards
from mfdmatch.distributed.shuffle import by_hash, shuffle
from mfdmatch.distributed.sizes import parts_for
from mfdmatch.distributed.tasks import Parts, each, keep, task, unzipped, values
from mfdmatch.scoring.refine import PLAUSIBLE

_HIGHER_FLOORS = (-3.0, -2.0, -1.0, 0.0)


class Grouping(NamedTuple):
    groups: Parts  # for each shard and each of its records, the lowest record of its group, or -1
    floor: float  # the highest that any group was cut at
    largest: int


def _both_ways(pairs: Array) -> pa.Table:
    ends = pairs_of(pairs)
    return table_of(record=ends.T.ravel(), other=ends[:, ::-1].T.ravel())


def _contract(edges: pa.Table) -> tuple[pa.Table, bool]:
    """Tie each record to the lowest that these edges lead it to, and say whether they did that already."""
    keys = sorted_unique(pair_keys(column(edges, "record"), column(edges, "other")))
    records = sorted_unique(pairs_of(keys).flatten())
    lowest = records[connected_groups(places_in(records, pairs_of(keys)), len(records))]
    stars = np.sort(pair_keys(lowest, records)[lowest != records])
    return _both_ways(stars), np.array_equal(stars, keys)


def _members(stars: pa.Table) -> pa.Table:
    records, others = column(stars, "record"), column(stars, "other")
    ends = pairs_of(sorted_unique(packed_keys(records, np.minimum(records, others))))
    return table_of(record=ends[:, 0], group=ends[:, 1])


def _large_groups(stars: pa.Table, most: int) -> tuple[Array, int]:
    records, others = column(stars, "record"), column(stars, "other")
    groups, others = np.unique(sorted_unique(pair_keys(records, others)[records < others]) >> 32, return_counts=True)
    return groups[others >= most], int(others.max(initial=0)) + 1


def connect(edges: Parts, buckets: int) -> Parts:
    """Edges from each record to the lowest of its group and back, in the bucket of `record`.

    Every bucket contracts the edges of its records, and sends the new ones to both ends, until none changes.
    """
    while True:
        parts = shuffle(edges, "record", by_hash(buckets), buckets)
        parts, edges, settled = keep("connecting groups", parts, *unzipped(each(_contract, parts), 2))
        if all(values("connecting groups", settled)):
            return parts


def host_places(scored: pa.Table, layout: Layout, shard: int) -> Array:
    return places_in(layout.records(shard), hosts_of(column(scored, "pair")))


def _plausible(scored: pa.Table, floors: Array | float, layout: Layout, shard: int) -> pa.Table:
    floor = floors[host_places(scored, layout, shard)] if isinstance(floors, np.ndarray) else floors
    return _both_ways(column(scored, "pair")[column(scored, "score") >= floor])


def _forced(pairs: pa.Table) -> pa.Table:
    return _both_ways(column(pairs, "pair"))


def _groups_in_shard(members: pa.Table, layout: Layout, shard: int) -> Array:
    records = layout.records(shard)
    groups = np.full(len(records), -1, np.int32)
    groups[places_in(records, column(members, "record"))] = column(members, "group")
    return groups


def _raise_floors(floors: Array | float, groups: Array, large: Array, floor: float) -> Array:
    return np.where(places_in(large, groups) >= 0, floor, floors).astype(np.float32)


def find_groups(shards: Shards, scored: Parts, forced: Parts, threshold: float) -> Grouping:
    """A group that is too large for one task is found again without its weakest pairs, but keeps its likely ones."""
    layout, sizes = shards.layout, shards.setting.sizes
    accepted = math.log(max(threshold, 1e-9) / max(1 - threshold, 1e-9))
    higher = [floor for floor in _HIGHER_FLOORS if floor <= accepted]
    (sure,) = keep(
        "following the rules", [*each(_forced, forced), task(_both_ways, pair_keys(*shards.setting.labels.same.T))]
    )
    floor, every = PLAUSIBLE, range(layout.shards)
    floors: Any = floor
    while True:
        (edges,) = keep("connecting groups", each(_plausible, scored, floors, layout, every))
        count = sum(values("connecting groups", each(len, edges + sure)))
        stars = connect(edges + sure, parts_for(count, sizes.entries))
        members = shuffle(each(_members, stars), "record", layout.route, layout.shards)
        (groups,) = keep("connecting groups", each(_groups_in_shard, members, layout, every))
        found = values("measuring groups", each(_large_groups, stars, sizes.group))
        large = np.sort(np.concatenate([own for own, _ in found]))
        if not len(large) or not higher:
            return Grouping(groups, floor, max(largest for _, largest in found))
        floor = higher.pop(0)
        (floors,) = keep("cutting large groups", each(_raise_floors, floors, groups, large, floor))
