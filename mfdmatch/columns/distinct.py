"""Strings as flat buffers, content hashes, and finding distinct values."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array, helper, in_parallel, kernel, prefetch, thread_count
from mfdmatch.tables.arrow import runs_within, string_buffers, to_numpy

Answer = TypeVar("Answer")

_PIECE_BYTES = 1 << 22
_WORTH_SHARING = 1 << 17
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


class Strings(NamedTuple):
    """UTF-8 text: value i is data[offsets[i]:offsets[i + 1]]."""

    offsets: Array
    data: Array

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def text(self, index: int) -> str:
        return self.data[self.offsets[index] : self.offsets[index + 1]].tobytes().decode()

    def widened(self) -> "Strings":
        """Kernels are compiled for 64-bit offsets alone."""
        return Strings(self.offsets.astype(np.int64, copy=False), self.data)

    def take(self, indices: Array) -> "Strings":
        offsets = running_total(self.offsets[1:].take(indices) - self.offsets.take(indices))
        taken, indices = Strings(offsets, np.empty(offsets[-1], np.uint8)), indices.astype(np.int32, copy=False)
        _copy_strings(self, indices, taken)
        return taken

    def in_pieces(self, work: Callable[["Strings", slice], Answer]) -> list[Answer]:
        """`work(some values, their places)` for a few megabytes at a time, on all cores."""
        if len(self.data) <= _PIECE_BYTES:
            return [work(self, slice(0, self.size))]

        def on_piece(run: slice) -> Answer:
            offsets = self.offsets[run.start : run.stop + 1]
            return work(Strings(offsets - offsets[0], self.data[offsets[0] : offsets[-1]]), run)

        return in_parallel(on_piece, runs_within(self.offsets, _PIECE_BYTES))

    def rewritten(self, work: Callable[["Strings", slice], "Strings"]) -> "Strings":
        first, *rest = self.in_pieces(work)
        return join_strings([first, *rest]) if rest else first

    def to_arrow(self) -> pa.Array:
        return pa.LargeStringArray.from_buffers(self.size, pa.py_buffer(self.offsets), pa.py_buffer(self.data))


def running_total(lengths: Array) -> Array:
    """Offsets for runs of these lengths, from 0."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    offsets[1:] = lengths
    np.cumsum(offsets, out=offsets)
    return offsets


def strings_of(texts: Sequence[str]) -> Strings:
    encoded = [text.encode(errors="replace") for text in texts]
    return Strings(running_total(np.fromiter(map(len, encoded), np.int64)), np.frombuffer(b"".join(encoded), np.uint8))


def join_strings(parts: Sequence[Strings]) -> Strings:
    offsets, end = np.zeros(1 + sum(part.size for part in parts), np.int64), 0
    for part in parts:
        np.add(part.offsets[1:], offsets[end] - part.offsets[0], out=offsets[end + 1 : end + 1 + part.size])
        end += part.size
    data = np.concatenate([np.empty(0, np.uint8), *(part.data[part.offsets[0] : part.offsets[-1]] for part in parts)])
    return Strings(offsets, data)


def pieces_of(cells: pa.Array | pa.ChunkedArray) -> list[Strings]:
    """Arrow text as flat buffers, one for each chunk, and seldom copied; a null is the empty string."""
    pieces = []
    for chunk in cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]:
        offsets, data = string_buffers(chunk)
        piece = Strings(offsets, data[: offsets[-1]])
        if chunk.null_count:  # a null slot may still span bytes
            present = to_numpy(chunk.is_valid())
            kept = piece.widened().take(np.flatnonzero(present))
            piece = Strings(running_total(np.diff(piece.offsets) * present), kept.data)
        pieces.append(piece)
    return pieces


def from_arrow(cells: pa.Array | pa.ChunkedArray) -> Strings:
    return join_strings(pieces_of(cells))


def _hash_pieces(pieces: list[Strings]) -> Array:
    hashes = in_parallel(lambda piece: hash_strings(piece.widened()), pieces)
    return np.concatenate([np.empty(0, np.uint64), *hashes])


def hash_cells(cells: pa.Array | pa.ChunkedArray) -> Array:
    """Each cell's hash, without joining the chunks."""
    return _hash_pieces(pieces_of(cells))


def has_repeats(cells: pa.Array | pa.ChunkedArray) -> bool:
    return len(sorted_unique(hash_cells(cells))) < len(cells)  # quicker than numbering them


def distinct_strings(cells: pa.Array | pa.ChunkedArray) -> tuple[Strings, "Numbering"]:
    """The distinct values of a column, in order of first appearance."""
    pieces = pieces_of(cells)
    numbering = Numbering(_hash_pieces(pieces))
    starts = running_total(np.array([piece.size for piece in pieces], np.int64))
    lengths = np.concatenate([np.empty(0, np.int32), *(piece.offsets[1:] - piece.offsets[:-1] for piece in pieces)])

    def copy(at: int) -> None:
        own = slice(cuts[at], cuts[at + 1])
        target = Strings(values.offsets[own.start :], values.data)
        _copy_strings(pieces[at].widened(), numbering.firsts[own] - np.int32(starts[at]), target)

    offsets, cuts = running_total(lengths.take(numbering.firsts)), np.searchsorted(numbering.firsts, starts)
    values = Strings(offsets, np.empty(offsets[-1], np.uint8))
    in_parallel(copy, np.flatnonzero(np.diff(cuts)).tolist())
    return values, numbering


@kernel
def _copy_strings(source: Strings, indices: Array, target: Strings) -> None:
    for i in range(len(indices)):
        piece = source.data[source.offsets[indices[i]] : source.offsets[indices[i] + 1]]
        place = target.data[target.offsets[i] :]
        for at in range(len(piece)):
            place[at] = piece[at]


@helper
def mix(state: Any, word: Any) -> Any:
    """Fold a word into a hash. Also works on whole uint64 arrays."""
    state = (state ^ np.uint64(word)) * _GOLDEN
    state = (state ^ (state >> _HALF)) * _GOLDEN
    return state ^ (state >> _HALF)


@helper
def packed_keys(high: Any, low: Any) -> Any:
    """Two numbers from 0 to 2**32 as one, which sorts by the first and then the second. Also works on arrays."""
    return np.int64(high) << 32 | low


@helper
def _word_at(data: Array, start: int) -> int:
    word = 0
    for at in range(8):
        word = word << 8 | data[start + at]
    return word


@helper
def hash_bytes(data: Array, start: int, stop: int, skip_below: int) -> np.uint64:
    """A content hash of data[start:stop] that leaves out bytes below a bound."""
    state, word, held = _GOLDEN, 0, 0
    if stop >= 8 and not skip_below:  # the same as below, a word at a time, and with no loop over the last bytes
        held = stop - start
        for at in range(start, stop - 7, 8):
            state = mix(state, _word_at(data, at))
        word = _word_at(data, stop - 8) & (1 << 8 * (held & 7)) - 1
    for byte in data[start + held : stop]:
        if byte >= skip_below:
            word, held = word << 8 | byte, held + 1
            if held & 7 == 0:
                state, word = mix(state, word), 0
    return mix(state + np.uint64(held), word)


@kernel
def _hash_strings(strings: Strings, skip_below: int, hashes: Array) -> None:
    for i in range(len(hashes)):
        hashes[i] = hash_bytes(strings.data, strings.offsets[i], strings.offsets[i + 1], skip_below)


def hash_strings(strings: Strings, skip_below: int = 0) -> Array:
    hashes = np.empty(strings.size, np.uint64)
    strings.in_pieces(lambda piece, places: _hash_strings(piece, skip_below, hashes[places]))
    return hashes


@helper
def _slot_of(slots: Array, known: Array, key: np.uint64) -> int:
    mask = len(slots) - 1
    slot = np.int64(key) & mask
    while slots[slot] and known[slots[slot] - 1] != key:
        slot = (slot + 1) & mask
    return slot  # type: ignore[return-value]


@kernel
def _number_keys(keys: Array, slots: Array, known: Array, firsts: Array, codes: Array, insert: bool) -> int:
    count = 0
    for i in range(len(keys)):
        prefetch(slots, np.int64(keys[min(i + 16, len(keys) - 1)]) & (len(slots) - 1))
        slot = _slot_of(slots, known, keys[i])
        if insert and slots[slot] == 0:
            known[count], firsts[count] = keys[i], i
            count += 1
            slots[slot] = count
        codes[i] = slots[slot] - 1
    return count


class Numbering:
    """Numbers the distinct hashes of an array in order of first appearance, and finds others among them."""

    def __init__(self, hashes: Array) -> None:
        self._slots = np.zeros(1 << (len(hashes) * 3 // 2 + 1).bit_length(), np.int32)
        known, firsts = np.empty(len(hashes), np.uint64), np.empty(len(hashes), np.int32)
        self.codes = np.empty(len(hashes), np.int32)
        count = _number_keys(hashes, self._slots, known, firsts, self.codes, True)
        self.keys, self.firsts = known[:count], firsts[:count]

    def find(self, hashes: Array) -> Array:
        """The number of each hash, or -1."""
        codes = np.empty(len(hashes), np.int32)
        _number_keys(hashes, self._slots, self.keys, self.firsts, codes, False)
        return codes


def sort(values: Array) -> None:
    """In place, on all cores."""
    parts = [values]
    while len(parts) < thread_count() and len(parts[0]) > _WORTH_SHARING:
        in_parallel(lambda part: part.partition(len(part) // 2), parts)
        parts = [half for part in parts for half in np.split(part, [len(part) // 2])]
    in_parallel(np.ndarray.sort, parts)


def sorted_unique(values: Array) -> Array:
    """Sorts in place. Several times faster than np.unique on integers."""
    sort(values)
    return values[np.concatenate([[True], values[1:] != values[:-1]])] if len(values) else values


def told_apart(hashes: Array) -> Array:
    """New hashes, which differ between the first, second and later copies of one hash."""
    order = np.argsort(hashes, kind="stable")
    copies = np.empty(len(hashes), np.uint64)
    copies[order] = places_in_runs(hashes[order])
    return mix(hashes, copies)


def places_in_runs(ordered: Array) -> Array:
    """0, 1, 2, ... along each run of equal values."""
    return np.arange(len(ordered)) - np.searchsorted(ordered, ordered)


def stretches(starts: Array, lengths: Array) -> tuple[Array, Array]:
    """Every position in these stretches, and which stretch it is in."""
    which = np.repeat(np.arange(len(starts)), lengths)
    return starts[which] + places_in_runs(which), which
