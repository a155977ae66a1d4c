"""Find rows by the beginnings of their words, in any order, whatever their case and accents."""

import array
import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyroaring import BitMap

from mfdmatch._native import Array, in_parallel
from mfdmatch.columns.distinct import from_arrow, running_total
from mfdmatch.columns.normalise import JOINT, normalise
from mfdmatch.tables.arrow import string_bytes, strings, to_arrow, to_numpy

_JOINT = chr(JOINT)  # what folding leaves of the punctuation in `NC-800`
_UNSPACED = r"([\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}])"  # scripts in which each letter has to serve as a word
_MOST_WORDS = 12
_COMMON = 1000  # rows; a rarer word is not worth a bitmap's fixed cost, and a million rows have millions of those


def _folded(cells: pa.Array) -> pa.Array:
    text = normalise(from_arrow(cells))[0]
    buffers = [None, pa.py_buffer(text.offsets.astype(np.int64)), pa.py_buffer(text.data)]
    folded = pa.Array.from_buffers(pa.large_string(), text.size, buffers)
    has_unspaced = string_bytes(folded).max(initial=0) >= 0xE0
    return pc.replace_substring_regex(folded, _UNSPACED, r" \1 ") if has_unspaced else folded


def _split(texts: pa.Array, rows: Array, mark: str) -> tuple[pa.Array, Array]:
    parts = pc.split_pattern(texts, mark)
    return parts.flatten(), rows[to_numpy(pc.list_parent_indices(parts))]


def _words(cells: pa.Array) -> tuple[pa.Array, Array]:
    """Each word with its row. `NC-800` gives nc800, which also begins with nc, and 800."""
    words, rows = _split(_folded(cells), np.arange(len(cells), dtype=np.uint32), " ")
    jointed = pc.match_substring(words, _JOINT)
    parts, part_rows = _split(words.filter(jointed), rows[to_numpy(jointed)], _JOINT)
    return pa.concat_arrays([pc.replace_substring(words, _JOINT, ""), parts]), np.concatenate([rows, part_rows])


def _bitmap(rows: Array) -> BitMap:
    return BitMap(array.array("I", rows.tobytes()))


def _rows_of(bitmap: BitMap) -> Array:
    return np.frombuffer(bitmap.to_array(), np.uint32)


class _ColumnIndex:
    """Words in order, so that those with one beginning lie side by side, each with its rows."""

    def __init__(self, cells: pa.Array) -> None:
        words, rows = _words(cells)
        coded = words.dictionary_encode()
        order = to_numpy(pc.sort_indices(coded.dictionary)).astype(np.int64)
        self._words, ranks = coded.dictionary.take(to_arrow(order)), np.empty(len(order), np.int64)
        ranks[order] = np.arange(len(order))
        places = ranks[to_numpy(coded.indices)]
        rows = np.sort(places << 32 | rows).astype(np.uint32)
        counts = np.bincount(places, minlength=len(order))
        starts, is_common = running_total(counts), counts >= _COMMON
        self._common = np.flatnonzero(is_common)
        self._bitmaps = [_bitmap(rows[starts[at] : starts[at + 1]]) for at in self._common]
        self._rare_rows, self._rare_starts = rows[np.repeat(~is_common, counts)], running_total(counts * ~is_common)

    def between(self, first: str, last: str) -> BitMap:
        """The rows with a word from `first` up to, but not including, `last`."""
        span = [bisect_left(self._words, word, key=lambda own: own.as_py()) for word in (first, last)]
        rare, common = slice(*self._rare_starts[span]), slice(*np.searchsorted(self._common, span))
        return BitMap.union(_bitmap(self._rare_rows[rare]), BitMap(), *self._bitmaps[common])


class Hits(NamedTuple):
    """Rows, from the best kind of hit to the least; each has those before it."""

    by_id: Array
    by_whole_words: Array
    rows: Array


class SearchIndex:
    def __init__(self, ids: pa.Array, columns: Sequence[pa.Array]) -> None:
        self._columns = in_parallel(_ColumnIndex, [ids, *columns])
        self._with_word = lru_cache(256)(self._find_word)  # each key that is typed repeats the words before it

    def _find_word(self, word: str, whole: bool, ids_only: bool) -> BitMap:
        if _JOINT in word:
            parts = [self._with_word(part, whole, ids_only) for part in word.split(_JOINT)[:_MOST_WORDS] if part]
            joined = self._with_word(word.replace(_JOINT, ""), whole, ids_only)
            return joined | BitMap.intersection(*parts) if parts and not whole else joined
        last = word + ("\0" if whole else "\U0010ffff")
        return BitMap.union(
            BitMap(), *(column.between(word, last) for column in self._columns[: 1 if ids_only else None])
        )

    def find(self, query: str) -> Hits:
        words = re.findall(f"[^ {_JOINT}][^ ]*", _folded(strings([query]))[0].as_py())[:_MOST_WORDS]

        def with_all(whole: bool, ids_only: bool) -> Array:
            found = [self._with_word(word, whole, ids_only) for word in words] or [BitMap()]
            return _rows_of(BitMap.intersection(found[0], *found))

        return Hits(with_all(True, True), with_all(True, False), with_all(False, False))
