"""Errors put into whole columns of ASCII text at once."""

import string
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm", "QWERTYUIOP", "ASDFGHJKL", "ZXCVBNM", string.digits)


def _neighbouring_keys() -> np.ndarray:
    keys = np.full((256, 2), ord("e"), np.uint8)
    for row in _KEYBOARD:
        for place, key in enumerate(row):
            keys[ord(key)] = ord(row[place - 1]), ord(row[(place + 1) % len(row)])
    return keys


_NEIGHBOURS = _neighbouring_keys()


def text(values: Sequence[str] | np.ndarray) -> pa.Array:
    return pa.array(values).cast(pa.string())


def join(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def digits(numbers: np.ndarray, width: int) -> pa.Array:
    return pc.utf8_lpad(text(numbers), width, "0")


def sometimes(column: pa.Array, other: pa.Array | str, rate: float | np.ndarray, rng: np.random.Generator) -> pa.Array:
    """`other` in a share of the rows."""
    return pc.if_else(rng.random(len(column)) < rate, other, column)


def typos(column: pa.Array, rate: float | np.ndarray, rng: np.random.Generator) -> pa.Array:
    """One slip (a wrong, extra or lost character, or two swapped) in a share of the cells of 3 or more characters."""
    chosen = (rng.random(len(column)) < rate) & (pc.binary_length(column).to_numpy() >= 3)
    if not chosen.any():
        return column
    cells = column.filter(chosen)
    offsets = np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1).copy()
    data = np.frombuffer(cells.buffers()[2], np.uint8, offsets[-1]).copy()
    place = offsets[:-1] + rng.integers(0, np.diff(offsets) - 1)
    wrong, extra, lost, swapped = rng.choice(4, len(cells), p=[0.4, 0.2, 0.25, 0.15]) == np.arange(4)[:, None]
    copies = np.ones(len(data), np.int8)
    copies[place[extra]], copies[place[lost]] = 2, 0
    data[place[wrong]] = _NEIGHBOURS[data[place[wrong]], rng.integers(0, 2, wrong.sum())]
    first = place[swapped]
    data[first], data[first + 1] = data[first + 1], data[first]
    offsets[1:] += np.cumsum(extra.astype(np.int32) - lost, dtype=np.int32)
    edited = pa.StringArray.from_buffers(len(cells), pa.py_buffer(offsets), pa.py_buffer(np.repeat(data, copies)))
    return pc.replace_with_mask(column, pa.array(chosen), edited)


def spoil(column: pa.Array, typo_rate: float, blank_rate: float, rng: np.random.Generator) -> pa.Array:
    """Typos, a few of them double, and then blanks."""
    rates = np.where(rng.random(len(column)) < typo_rate, 1.0, 0.0)
    return sometimes(typos(typos(column, rates, rng), rates / 5, rng), "", blank_rate, rng)
