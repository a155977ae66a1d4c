"""Connected groups of plausible pairs, across shards. Only record numbers travel."""

import math
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.blocking.pairs import pair_keys, pairs_of
from mfdmatch.clustering.graph import connected_groups
from mfdmatch.columns.distinct import packed_keys, sorted_unique
from mfdmatch.distributed.scoring import hosts_of
from mfdmatch.distributed.shards import Layout, Shards
from mfdmatch.distributed.shuffle import by_hash, column, places_in, shuffle, table_of
from mfdmatch.distributed.sizes import parts_for
from mfdmatch.distributed.tasks import Later, Runner
from mfdmatch.scoring.refine import PLAUSIBLE

_HIGHER_FLOORS = (-3.0, -2.0, -1.0, 0.0)


class Grouping(NamedTuple):
    groups: list[Later]  # for each shard and each of its records, the lowest record of its group, or -1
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


def connect(runner: Runner, edges: list[Later], buckets: int) -> list[Later]:
    """Edges from each record to the lowest of its group and back, in the bucket of `record`.

    Every bucket contracts the edges of its records, and sends the new ones to both ends, until none changes.
    """
    while True:
        parts = shuffle(edges, "record", by_hash(buckets), buckets)
        contracted = [Later(_contract, part) for part in parts]
        edges, settled = ([call[at] for call in contracted] for at in range(2))
        runner.keep("connecting groups", parts, edges, settled)
        if all(runner.values("connecting groups", settled)):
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


def find_groups(runner: Runner, shards: Shards, scored: list[Later], forced: list[Later], threshold: float) -> Grouping:
    """A group that is too large for one task is found again without its weakest pairs, but keeps its likely ones."""
    layout, sizes = shards.layout, shards.setting.sizes
    accepted = math.log(max(threshold, 1e-9) / max(1 - threshold, 1e-9))
    higher = [floor for floor in _HIGHER_FLOORS if floor <= accepted]
    sure = [*(Later(_forced, part) for part in forced), Later(_both_ways, pair_keys(*shards.setting.labels.same.T))]
    runner.keep("following the rules", sure)
    floor, floors = PLAUSIBLE, [PLAUSIBLE] * layout.shards
    while True:
        edges = [Later(_plausible, *own, layout, at) for at, own in enumerate(zip(scored, floors, strict=True))]
        runner.keep("connecting groups", edges)
        count = sum(runner.values("connecting groups", [Later(len, part) for part in edges + sure]))
        stars = connect(runner, edges + sure, parts_for(count, sizes.entries))
        members = shuffle([Later(_members, part) for part in stars], "record", layout.route, layout.shards)
        groups = [Later(_groups_in_shard, part, layout, at) for at, part in enumerate(members)]
        runner.keep("connecting groups", groups)
        found = runner.values("measuring groups", [Later(_large_groups, part, sizes.group) for part in stars])
        large = np.sort(np.concatenate([own for own, _ in found]))
        if not len(large) or not higher:
            return Grouping(groups, floor, max(largest for _, largest in found))
        floor = higher.pop(0)
        floors = [Later(_raise_floors, *own, large, floor) for own in zip(floors, groups, strict=True)]  # type: ignore[misc]
        runner.keep("cutting large groups", floors)  # type: ignore[arg-type]
