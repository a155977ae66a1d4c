"""Pairs of records that share a key. One machine's entries are sorted across the cluster, a key at a time.

Buckets are ranges of that order, so a key that half of the table shares is split like any other stretch.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from dask.delayed import Delayed

from mfdmatch._native import Array
from mfdmatch.blocking.keys import Key, hashes_for, key_entries, window_pairs
from mfdmatch.blocking.pairs import pairs_of
from mfdmatch.columns.records import record_hashes
from mfdmatch.distributed.arrays import column, places_in, table_of
from mfdmatch.distributed.setting import Setting
from mfdmatch.distributed.shards import Shards
from mfdmatch.distributed.shuffle import in_order
from mfdmatch.distributed.tasks import Parts, each, keep, task, unzipped
from mfdmatch.pipeline.model import Model

_CHAIN, _ONE = Key((), -1, 1), np.uint64(1)


def _entries(rows: pa.Table, model: Model, setting: Setting, keys: Sequence[Key], shift: int) -> list[pa.Table]:
    """For each key, and then for identity and each `match when`. One more bit says that a record's pairs are wanted."""
    corpus, numbers, mask = setting.corpus(rows, model.frequencies), column(rows, "record"), (1 << shift) - 1
    records, plan = corpus.job.records, corpus.job.plan
    hashes = hashes_for(records, corpus.rarity, keys)
    found = [key_entries(records, corpus.rarity, key, hashes, shift) for key in keys]
    for columns in [range(plan.evidence), *([at] for _, at in plan.matches)]:
        equal = record_hashes(records, columns)
        found.append(((equal >> np.uint64(shift + 1)).view(np.int64) << shift | np.arange(len(equal)))[equal != 0])
    focus, tables = corpus.job.focus, []
    for at, entries in enumerate(found):
        wanted = True if focus is None or at >= len(keys) else focus[entries & mask]
        tables.append(table_of(entry=(entries & ~mask | numbers[entries & mask]).view(np.uint64) << _ONE | wanted))
    return tables


def _tail(entries: Array, key: Key) -> Array:
    return entries[-key.window :].copy()


def _pair_up(before: Array, entries: Array, key: Key, shift: int, first_file: int) -> pa.Table:
    entries, wanted = np.divmod(np.append(before, entries), np.uint64(2))
    pairs = window_pairs(entries.view(np.int64), key, shift, first_file)
    if not wanted.all():
        focus = entries.view(np.int64)[wanted > 0] & (1 << shift) - 1
        pairs = pairs[(places_in(focus, pairs_of(pairs)) >= 0).any(axis=1)]
    return table_of(pair=pairs.copy())


def pairs_by(entries: Parts, key: Key, total: int, first_file: int, size: int) -> Parts:
    buckets = in_order(entries, total, size)
    before = [task(np.empty, 0, np.uint64), *each(_tail, buckets[:-1], key)]
    return each(_pair_up, before, buckets, key, total.bit_length(), first_file)


def keyed_pairs(shards: Shards, model: Delayed, keys: Sequence[Key]) -> tuple[Parts, Parts]:
    """The candidates that these keys give; and chains through the records that `match when` or identity will join."""
    setting, total = shards.setting, shards.layout.total
    calls = each(_entries, shards.rows, model, shards.shared, tuple(keys), total.bit_length())
    entries = keep("hashing keys", *unzipped(calls, len(keys) + 1 + len(setting.plan.matches)))
    first_file, size = shards.layout.file_sizes[0] if setting.two_files else -1, setting.sizes.entries
    found = [pairs_by(own, key, total, first_file, size) for own, key in zip(entries, keys, strict=False)]
    return sum(found, []), sum((pairs_by(own, _CHAIN, total, -1, size) for own in entries[len(keys) :]), [])
