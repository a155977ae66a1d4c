"""Reduce short cells to their shapes: `Dec 1, 2011` is the shape `M 9, 9999` and the values 12, 1, 2, 0, 1, 1.

A million dates have a few dozen shapes. So the grammars of times and numbers are plain regular expressions that
see each shape once, and kernels, which are slow to compile, only move digits.

In a shape, `9` is a digit (`0` if it is the cell's first and is zero), `$` a currency sign, `w` an unknown word,
and other letters are known words. ASCII punctuation stands for itself.
"""

import unicodedata
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np

from mfdmatch._native import Array, helper, in_chunks, kernel

Answer = TypeVar("Answer")

LONGEST_CELL = 120  # bytes; longer cells are text
_CHUNK = 1 << 16
_LETTER = 256  # added to a letter's code in the table of characters
_INVISIBLE, _SPACE, _ZERO, _NINE, _STRAY = 0, *b" 09w"
_MULTIPLIER, _HASH_MASK = 251, (1 << 55) - 1  # a product stays within 63 bits
_ORIGIN = np.int64(0)  # adding it widens a narrow integer, compiled or not
_SYMBOLS = {
    " ": "\t\n\r\u00a0\u2002\u2003\u2007\u2008\u2009\u200a\u202f\u3000",
    "-": "\u2010\u2011\u2012\u2013\u2014\u2212",
    "'": "\u2019\u02bc",
    ".": "\u066b。",
    "$": "¢£¤¥฿元円원￠￡￥￦" + "".join(map(chr, range(0x20A0, 0x20C1))),
    "Y": "年년",
    "L": "月월",
    "D": "日일",
    "H": "時时点시",
    "I": "分분",
    "S": "秒초",
    "\0": "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff" + "".join(map(chr, range(0x300, 0x370))),
}


class Vocabulary(NamedTuple):
    """A hash table of known words, and how many unknown ones a cell may hold."""

    keys: Array
    symbols: Array
    values: Array
    most_strays: int


class Shapes(NamedTuple):
    """Cell i has shape `ids[i]` and the values `values[starts[i] : starts[i + 1]]`."""

    ids: Array
    starts: Array
    values: Array


def vocabulary(entries: Iterable[tuple[str, str, int]], most_strays: int) -> Vocabulary:
    """From (lower-case words, their symbol, their value or 0 for none). A word's first entry wins."""
    meanings = {word: (symbol, value) for words, symbol, value in reversed(list(entries)) for word in words.split()}
    for word in list(meanings):
        bare = "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
        meanings.setdefault(bare, meanings[word])
    size = 4 << len(meanings).bit_length()
    keys, symbols, values = [0] * size, [_STRAY] * size, [0] * size
    for word, (symbol, value) in meanings.items():
        key = 0
        for letter in word:
            key = (key * _MULTIPLIER + ord(letter) + _LETTER) & _HASH_MASK
        slot = _slot(keys, size - 1, key)
        keys[slot], symbols[slot], values[slot] = key, ord(symbol), value
    return Vocabulary(np.array(keys), np.array(symbols), np.array(values), most_strays)


def over_shapes(
    offsets: Array, data: Array, words: Vocabulary, work: Callable[[Shapes, list[str]], Answer]
) -> list[Answer]:
    """`work(shapes, their spellings)` for each chunk of cells. Text and cells without a digit have the shape ""."""

    def run(start: int, stop: int) -> Answer:
        count = stop - start
        room = min(offsets[stop] - offsets[start], count * LONGEST_CELL) + count + 1
        shapes = Shapes(np.zeros(count, np.int64), np.zeros(count + 1, np.int64), np.empty(room, np.uint8))
        seen = np.zeros((2, 2 << count.bit_length()), np.int64)
        spelled = np.empty(room, np.uint8)
        used = _reduce(offsets[start : stop + 1], data, _characters(), words, shapes, seen[0], seen[1], spelled)
        return work(shapes, ["", *spelled[:used].tobytes().decode().split("\n")[:-1]])

    return in_chunks(run, len(offsets) - 1, _CHUNK)


def clear_winner(first: int, second: int) -> int | None:
    """0 or 1 for the count of votes that dwarfs the other (typos cast a few), else None."""
    return 0 if first > 3 * second else 1 if second > 3 * first else None


@cache
def _characters() -> Array:
    """For each code point of the basic plane: a symbol, or _LETTER plus the lower-case letter."""
    table = np.arange(_LETTER, _LETTER + (1 << 16), dtype=np.int32)
    table[:128] = ord("?")
    table[32:127] = np.arange(32, 127)
    for first, last in ("Az", "ÀŽ", "ΆΫ", "ЀЯ"):
        for code in range(ord(first), ord(last) + 1):
            if chr(code).isalpha():
                table[code] = _LETTER + ord(chr(code).lower()[0])
    table[0xFF01:0xFF5F] = table[33:127]  # full width
    for zero in (0x660, 0x6F0, 0x966, 0x9E6, 0xE50):  # Arabic, Persian, Devanagari, Bengali, Thai
        table[zero : zero + 10] = table[_ZERO : _NINE + 1]
    for symbol, characters in _SYMBOLS.items():
        table[list(map(ord, characters))] = ord(symbol)
    return table


@helper
def _slot(keys: Array | list[int], mask: int, key: int) -> int:
    slot = (key ^ key >> 13 ^ key >> 29) * 29 & mask
    while keys[slot] != 0 and keys[slot] != key:
        slot = slot + 1 & mask
    return slot


@kernel
def _reduce(
    offsets: Array,
    data: Array,
    characters: Array,
    words: Vocabulary,
    shapes: Shapes,
    seen_keys: Array,
    seen_ids: Array,
    spelled: Array,
) -> int:
    """Fill `shapes`, and `spelled` with a line for each new shape. Returns the length of those lines."""
    word_keys, word_symbols, word_values, most_strays = words
    ids, starts, values = shapes
    used = kept = distinct = 0
    for row in range(len(ids)):
        at, stop = offsets[row], offsets[row + 1]
        end, filled, last = used, kept, _SPACE
        key = word = digits = 0
        strays = most_strays if stop - at <= LONGEST_CELL else -1
        while at <= stop and strays >= 0:
            code = data[at] + _ORIGIN if at < stop else _SPACE
            at += 1
            if code >= 0xC0:
                code &= 0x1F
                while at < stop and data[at] >> 6 == 2:
                    code = code << 6 | data[at] + _ORIGIN & 0x3F if code < 0x400 else 0xFFFF  # some letter
                    at += 1
            symbol = characters[code] + _ORIGIN
            if symbol >= _LETTER:
                word = (word * _MULTIPLIER + symbol) & _HASH_MASK
                continue
            if symbol == _INVISIBLE:
                continue
            if word != 0:
                slot = _slot(word_keys, len(word_keys) - 1, word)
                word, last = 0, word_symbols[slot]
                strays -= last == _STRAY
                values[filled] = word_values[slot]
                filled += word_values[slot] != 0
                spelled[end] = last
                end += 1
                key = (key * _MULTIPLIER + last) & _HASH_MASK
            if _ZERO <= symbol <= _NINE:
                values[filled] = symbol - _ZERO
                filled += 1
                symbol = _NINE - 9 * (symbol + digits == _ZERO)
                digits = 1
                if last == _STRAY:  # a code such as `x7f3`: a column of them has as many shapes as cells
                    strays = -1
            if symbol != _SPACE or last != _SPACE:
                spelled[end] = last = symbol
                end += 1
                key = (key * _MULTIPLIER + symbol) & _HASH_MASK
        if digits != 0 and strays >= 0:
            kept = filled
            slot = _slot(seen_keys, len(seen_keys) - 1, key)
            if seen_keys[slot] == 0:
                distinct += 1
                seen_keys[slot], seen_ids[slot] = key, distinct
                spelled[end - 1] = 10  # a line end, in place of the closing space
                used = end
            ids[row] = seen_ids[slot]
        starts[row + 1] = kept
    return used
