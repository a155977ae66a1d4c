"""Cheap candidates: records that share a key, in a sorted window where many do."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, helper, in_parallel, kernel, prefetch
from mfdmatch.columns.codes import looked_up
from mfdmatch.columns.distinct import Strings, mix, packed_keys, sorted_unique
from mfdmatch.columns.frequencies import Rarity
from mfdmatch.columns.normalise import JOINT
from mfdmatch.columns.records import TEXT, Records

RANK_BITS = 12
_BLOCK_SLOTS = 1 << 19


class Part(NamedTuple):
    """A piece of one column. Text: the first `size` bytes or, below 0, the last. Quantities: one of `size` buckets."""

    column: int
    size: int = 0  # 0 is the whole value


class Key(NamedTuple):
    parts: tuple[Part, ...]  # their hashes are summed, so values swapped between two of them give the same key
    order: int  # the column of quantities that records with one key are sorted by, or -1
    window: int  # how many of the following records each is paired with


@kernel
def _hash_pieces(text: Strings, values: Array, size: int, hashes: Array) -> None:
    for at in range(len(values)):
        start, stop, word, taken = text.offsets[values[at]], text.offsets[values[at] + 1], 0, 0
        for step in range(stop - start):
            byte = text.data[start + step if size > 0 else stop - 1 - step]
            if taken >= abs(size):
                break
            if byte > JOINT:
                word, taken = word * 257 + byte, taken + (byte < 0xC0 if byte < 0x80 else step & 1)
        hashes[at] = mix(np.uint64(word), size)


def part_hashes(records: Records, rarity: Rarity, part: Part, rows: Array | slice) -> Array:
    """For each of these records, a hash of the part that depends on content alone; 0 where it is missing."""
    codes, span = records.codes[rows, part.column], records.values(part.column)
    per_value = isinstance(rows, slice) and len(codes) > span.stop - span.start
    values = np.arange(span.start, span.stop, dtype=np.int32) if per_value else codes.clip(span.start)
    if span.start == span.stop:
        return np.zeros(len(codes), np.uint32)
    if records.engines[part.column] != TEXT:
        rank = rarity.rank[values]
        bucket = (rank * np.float64(part.size or 1 << 24)).astype(np.int64).view(np.uint64)
        hashes = np.where(rank < 0, records.keys[values], mix(bucket, part.size + 1))
    elif part.size:
        hashes = np.empty(len(values), np.uint64)
        _hash_pieces(records.text, values, part.size, hashes)
    else:
        hashes = records.keys[values]
    hashes = hashes.astype(np.uint32) | np.uint32(1)
    return looked_up(hashes, records.codes[rows], 0, part.column, span.start) if per_value else hashes * (codes >= 0)


def summed(hashes: Sequence[Array]) -> Array:
    """Several parts' hashes as those of one part."""
    return reduce(lambda one, other: (one + other | np.uint32(1)) * ((one != 0) & (other != 0)), hashes)


def order_ranks(records: Records, rarity: Rarity, column: int, rows: Array | slice) -> Array:
    """For each of these records, its place in a column of quantities from 0 to 1; -1 where it has none."""
    codes = records.codes[rows]
    return looked_up(rarity.rank, codes.reshape(-1, codes.shape[-1]), -1, column).reshape(codes.shape[:-1])


@kernel
def _sort_entries(first: Array, second: Array, ranks: Array, shift: int, entries: Array) -> int:
    """An entry is the key's hash, then the rank, then the record, so that one plain sort orders all three."""
    count, rank_bits = 0, RANK_BITS if len(ranks) else 0
    for record in range(len(first)):
        rank = ranks[record] if rank_bits else 0.0
        block = np.int64(
            mix(np.uint64(np.int64(first[record]) + second[record]), 0) >> np.uint64(shift + rank_bits + 1)
        )
        entries[count] = (block << rank_bits | int(rank * ((1 << rank_bits) - 1))) << shift | record
        count += (first[record] != 0) & (second[record] != 0) & (rank >= 0)
    return count


@kernel
def _keep_blocks(entries: Array, focus: Array, shift: int, block_shift: int, wanted: Array) -> int:
    """Move to the front the entries of the blocks that have a record in focus, and of a few others."""
    count = 0
    for entry in entries:
        if focus[entry & (1 << shift) - 1]:
            wanted[entry >> block_shift & len(wanted) - 1] = True
    for entry in entries:
        entries[count] = entry
        count += wanted[entry >> block_shift & len(wanted) - 1]
    return count


@kernel
def _window_pairs(entries: Array, shift: int, block_shift: int, window: int, first_file: int, keys: Array) -> int:
    count, mask = 0, (1 << shift) - 1
    for at in range(len(entries)):
        for other in range(at + 1, min(at + 1 + window, len(entries))):
            if entries[other] >> block_shift != entries[at] >> block_shift:
                break
            a, b = min(entries[at] & mask, entries[other] & mask), max(entries[at] & mask, entries[other] & mask)
            if first_file < 0 or a < first_file <= b:
                if count < len(keys):
                    keys[count] = packed_keys(a, b)
                count += 1
    return count


@helper
def _slot_of(key: int, slots: int) -> int:
    return (key >> 32) + (key & 0xFFFFFFFF) * 0x61C887 & slots - 1


@kernel
def _drop_repeats(keys: Array, seen: Array) -> int:
    """Move to the front the pairs that were not seen lately. Threads may share `seen`: at worst a repeat stays.

    It has more slots than there are records, so a slot and the second record in it tell the first.
    """
    count = 0
    for at in range(len(keys)):
        prefetch(seen, _slot_of(keys[min(at + 24, len(keys) - 1)], len(seen)))
        keys[count] = key = keys[at]
        slot = _slot_of(key, len(seen))
        count, seen[slot] = count + (seen[slot] != key & 0xFFFFFFFF), key & 0xFFFFFFFF
    return count


def hashes_for(records: Records, rarity: Rarity, keys: Sequence[Key]) -> dict[Part, Array]:
    parts = sorted({part for key in keys for part in key.parts})
    found = in_parallel(lambda part: part_hashes(records, rarity, part, slice(None)), parts)
    return dict(zip(parts, found, strict=True))


def key_entries(records: Records, rarity: Rarity, key: Key, hashes: dict[Part, Array], shift: int) -> Array:
    """An entry for each record that has the key, with the record in its lowest `shift` bits."""
    columns = [hashes[part] for part in key.parts] or [np.ones(records.size, np.uint32)]
    columns = [summed(columns)] if len(columns) > 2 else columns
    ranks = order_ranks(records, rarity, key.order, slice(None)) if key.order >= 0 else np.empty(0, np.float32)
    entries = np.empty(records.size + 1, np.int64)
    return entries[: _sort_entries(columns[0], columns[-1], ranks, shift, entries)]


def window_pairs(entries: Array, key: Key, shift: int, first_file: int) -> Array:
    """The pair keys of sorted entries; only those across the files, unless `first_file` is -1."""
    arguments = entries, shift, shift + RANK_BITS * (key.order >= 0), key.window, first_file
    found = np.empty(len(entries), np.int64)
    if (count := _window_pairs(*arguments, found)) > len(found):
        _window_pairs(*arguments, found := np.empty(count, np.int64))
    return found[:count]


def key_pairs(records: Records, rarity: Rarity, keys: Sequence[Key], focus: Array | None = None) -> Array:
    """The distinct pairs that these keys bring together, as sorted pair keys; if `focus` marks some records, theirs."""
    return sorted_unique(np.concatenate([np.empty(0, np.int64), *_pairs_by_each(records, rarity, keys, focus)]))


def _pairs_by_each(records: Records, rarity: Rarity, keys: Sequence[Key], focus: Array | None) -> list[Array]:
    hashes = hashes_for(records, rarity, keys)
    shift, first_file = records.size.bit_length(), records.first_file if records.two_files else -1
    seen = np.zeros(4 << shift, np.int32)

    def pairs_by(key: Key) -> Array:
        entries = key_entries(records, rarity, key, hashes, shift)
        if focus is not None:
            block_shift = shift + RANK_BITS * (key.order >= 0)
            entries = entries[: _keep_blocks(entries, focus, shift, block_shift, np.zeros(_BLOCK_SLOTS, np.bool_))]
        entries.sort()
        found = window_pairs(entries, key, shift, first_file)
        if focus is not None:
            found = found[focus[found >> 32] | focus[found & 0xFFFFFFFF]]
        return found[: _drop_repeats(found, seen)].copy()  # most matches are found by many keys

    return in_parallel(pairs_by, keys)
