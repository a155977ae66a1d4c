"""Pairs of records that share a key. Only hashes travel, and they are sorted across the cluster, a key at a time.

Buckets are ranges of that order, so a key that half of the table shares is split like any other stretch. The pairs
that straddle two buckets are made from the buckets' ends.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from mfdmatch.blocking.keys import RANK_BITS, Key, Part, key_pairs, order_ranks, part_hashes
from mfdmatch.blocking.pairs import pair_keys, pairs_of
from mfdmatch.columns.distinct import Numbering, mix, strings_of
from mfdmatch.columns.frequencies import Rarity
from mfdmatch.columns.records import TEXT, Records, record_hashes
from mfdmatch.distributed.setting import Setting
from mfdmatch.distributed.shards import Layout, Shards
from mfdmatch.distributed.shuffle import by_range, column, joined, shuffle, sorted_by, table_of, taken
from mfdmatch.distributed.sizes import parts_for
from mfdmatch.distributed.tasks import Later, Runner
from mfdmatch.pipeline.model import Model

_RECORD_BITS = 8  # a position is a block's hash, then the rank, then the top of the record's number
_RANK_STEPS = (1 << RANK_BITS) - 1
_BLOCK_SHIFT = np.uint64(RANK_BITS + _RECORD_BITS)
_PROBES_PER_BUCKET = 200


@dataclass(frozen=True)
class _Sorting:
    """A key, in terms of the columns that `_hash_shard` makes."""

    parts: tuple[str, ...]
    order: str | None
    window: int
    across_files: bool


def _hash_shard(rows: pa.Table, model: Model, setting: Setting, keys: Sequence[Key]) -> pa.Table:
    corpus = setting.corpus(rows, model.frequencies)
    records, rarity, plan, everyone = corpus.job.records, corpus.rarity, corpus.job.plan, slice(None)
    hashes = {
        str(part): part_hashes(records, rarity, part, everyone) for part in {p for key in keys for p in key.parts}
    }
    ranks = {f"rank {at}": order_ranks(records, rarity, at, everyone) for at in {key.order for key in keys} - {-1}}
    equal = {f"equal {at}": record_hashes(records, [at]) for _, at in plan.matches}
    columns = hashes | ranks | equal | {"identical": record_hashes(records, range(plan.evidence))}
    return table_of(**dict(sorted(columns.items())), record=column(rows, "record"))


def _entries(hashes: pa.Table, sorting: _Sorting, total: int) -> pa.Table:
    records, parts = column(hashes, "record"), [column(hashes, name) for name in sorting.parts]
    ranks = column(hashes, sorting.order) if sorting.order else np.zeros(len(records), np.float32)
    present = np.logical_and.reduce([ranks >= 0, *(part != 0 for part in parts)])
    # A sum, so that values swapped between the two columns give the same block.
    blocks = mix(np.sum([np.zeros(len(records), np.uint64), *parts], axis=0)[present], 0)
    steps = (ranks[present].astype(np.float64) * _RANK_STEPS).astype(np.uint64) << np.uint64(_RECORD_BITS)
    tops = (records[present].astype(np.uint64) << np.uint64(_RECORD_BITS)) // np.uint64(max(total, 1))
    return table_of(position=blocks << _BLOCK_SHIFT | steps | tops, record=records[present])


def _pair_up(entries: pa.Table, sorting: _Sorting, layout: Layout) -> pa.Table:
    """The single-machine pairing, on records that have only two columns: the block and the rank."""
    entries = sorted_by(entries, "record")
    positions, numbers, count = column(entries, "position"), column(entries, "record"), entries.num_rows
    blocks = Numbering(mix(positions >> _BLOCK_SHIFT, 0)).codes.astype(np.uint64) * np.uint64(2)
    ranks = ((positions >> np.uint64(_RECORD_BITS) & np.uint64(_RANK_STEPS)).astype(np.float32) + 0.25) / _RANK_STEPS
    records = Records(**dict.fromkeys(Records._fields, np.empty(0)))._replace(  # type: ignore[arg-type]
        codes=np.repeat(np.arange(count, dtype=np.int32), 2).reshape(-1, 2),
        engines=np.array([TEXT], np.int8),
        starts=np.array([0, count]),
        text=strings_of([]),
        keys=blocks,
        first_file=int(np.searchsorted(numbers, layout.first_file)),
        two_files=sorting.across_files,
    )
    rarity = Rarity(**dict.fromkeys(Rarity._fields, np.empty(0)))._replace(rank=ranks)
    found = key_pairs(records, rarity, [Key((Part(0),), 1 if sorting.order else -1, sorting.window)])
    return table_of(pair=pair_keys(*numbers[pairs_of(found)].T))


def _ends(entries: pa.Table, window: int) -> tuple[pa.Table, pa.Table]:
    """A bucket's first and last entries."""
    positions, records = column(entries, "position"), column(entries, "record")
    if len(positions) > 2 * window:
        low, high = np.partition(positions, [window, -window])[[window, -window]]
        outer = np.flatnonzero((positions <= low) | (positions >= high))
    else:
        outer = np.arange(len(positions))
    outer = outer[np.lexsort((records[outer], positions[outer]))]
    return taken(entries, outer[:window]), taken(entries, outer[-window:])


def _pair_across(ends: list[tuple[pa.Table, pa.Table]], sorting: _Sorting, layout: Layout) -> pa.Table:
    ends = [end for end in ends if end[0].num_rows] or ends[:1]
    seams = [joined([before[1], after[0]]) for before, after in zip(ends, ends[1:], strict=False)]
    return joined([_pair_up(seam, sorting, layout) for seam in seams or [ends[0][0][:0]]])


def _probe(hashes: pa.Table, step: int) -> pa.Table:
    return taken(hashes, np.arange(0, hashes.num_rows, step))


def _pairs_by(hashes: list[Later], probes: pa.Table, sorting: _Sorting, layout: Layout, buckets: int) -> list[Later]:
    positions = np.sort(column(_entries(probes, sorting, layout.total), "position"))
    bounds = np.unique(positions[len(positions) * np.arange(1, buckets) // buckets]) if len(positions) else positions
    entries = [Later(_entries, part, sorting, layout.total) for part in hashes]
    parts = shuffle(entries, "position", by_range(bounds), len(bounds) + 1)
    pairs = [Later(_pair_up, part, sorting, layout) for part in parts]
    if len(parts) > 1:
        pairs.append(Later(_pair_across, [Later(_ends, part, sorting.window) for part in parts], sorting, layout))
    return pairs


def keyed_pairs(runner: Runner, shards: Shards, model: Later, keys: Sequence[Key]) -> tuple[list[Later], list[Later]]:
    """The candidates that these keys give; and chains through the records that `match when` or identity will join."""
    setting, layout = shards.setting, shards.layout
    buckets = parts_for(layout.total, setting.sizes.entries)
    hashes = [Later(_hash_shard, rows, model, setting, tuple(keys)) for rows in shards.rows]
    runner.keep("hashing keys", hashes)
    step = parts_for(layout.total, buckets * _PROBES_PER_BUCKET)
    probes = joined(runner.values("sampling keys", [Later(_probe, part, step) for part in hashes]))

    def pairs_by(sortings: list[_Sorting]) -> list[Later]:
        calls = []
        for sorting in sortings:
            calls += _pairs_by(hashes, probes, sorting, layout, buckets)
        return calls

    two_files, forced = len(setting.names) == 2, ["identical", *(f"equal {at}" for _, at in setting.plan.matches)]
    learned = [
        _Sorting(tuple(map(str, key.parts)), f"rank {key.order}" if key.order >= 0 else None, key.window, two_files)
        for key in keys
    ]
    return pairs_by(learned), pairs_by([_Sorting((name,), None, 1, False) for name in forced])
