"""The quickest look at a pair, which reads no text: for each column, one of a few states."""

import numpy as np

from mfdmatch._native import Array, helper, kernel, popcount, prefetch
from mfdmatch.columns.frequencies import Rarity
from mfdmatch.columns.records import TEXT, Records
from mfdmatch.comparing.comparisons import WHOLE_ROW, Comparisons, crossed

# 0 is missing. Values that differ take a step for each eighth of bigrams shared; quantities also for a smaller gap.
_DIFFERENT, _CLOSER, _EQUAL, STATES = 1, 9, 46, 54
_STEPS = (_DIFFERENT + 8 * np.arange(65) // np.arange(65).clip(1)[:, None]).astype(np.uint8)  # by bits in all, shared
_BLOCK = 128  # pairs whose values are fetched together


@helper
def _list_values(records: Records, rarity: Rarity, how: Comparisons, at: int, pairs: Array, values: Array) -> None:
    column, partner = how.columns[at], how.partners[at]
    for pair in range(len(pairs)):
        first, second = records.codes[pairs[pair, 0]], records.codes[pairs[pair, 1]]
        a, b = first[column], second[column]
        if partner >= 0 and crossed(records, first, second, column, partner):
            # The commoner value: the numbers of values follow the order of the rows, and must decide nothing.
            a = b = a if b < 0 or (a >= 0 and rarity.surprisal[a] <= rarity.surprisal[b]) else b
        values[pair, 0], values[pair, 1] = a, b
        prefetch(rarity.bitmaps, a)
        prefetch(rarity.bitmaps, b)


@helper
def _write_states(rarity: Rarity, values: Array, is_text: bool, at: int, states: Array) -> None:
    """Which way a pair goes cannot be foreseen, so both are worked out; the unwanted one on value 0."""
    for pair in range(len(values)):
        a, b = values[pair, 0], values[pair, 1]
        present = ~((a | b) >> 63)
        equal, differ = present & -np.int64(a == b), present & -np.int64(a != b)
        one, other = rarity.bitmaps[a & present], rarity.bitmaps[b & present]
        state = np.int64(_STEPS[popcount(one | other), popcount(one & other)])
        if not is_text:
            gap = abs(rarity.rank[a & differ] - rarity.rank[b & differ])
            state += _CLOSER * (int(gap < 0.1) + int(gap < 0.03) + int(gap < 0.008) + int(gap < 0.002))
        alike = _EQUAL + min(int(np.int64(rarity.surprisal[a & equal])) >> 4, STATES - _EQUAL - 1)
        states[pair, at] = state & differ | alike & equal


@kernel
def _glance(records: Records, rarity: Rarity, how: Comparisons, pairs: Array, values: Array, states: Array) -> None:
    for start in range(0, len(pairs), _BLOCK):
        own = pairs[start : start + _BLOCK]
        for pair in pairs[start + _BLOCK : start + 2 * _BLOCK]:
            prefetch(records.codes, np.int64(pair[1]) * records.codes.shape[1])
            prefetch(records.codes, np.int64(pair[1] + 1) * records.codes.shape[1] - 1)
        for at in range(len(values)):
            _list_values(records, rarity, how, at, own, values[at])
        for at in range(len(values)):
            _write_states(rarity, values[at, : len(own)], records.engines[how.columns[at]] == TEXT, at, states[start:])


def glance(records: Records, rarity: Rarity, how: Comparisons, pairs: Array) -> Array:
    states = np.zeros((len(pairs), len(how.columns)), np.uint8)
    values = np.empty(((how.columns != WHOLE_ROW).sum(), _BLOCK, 2), np.int32)  # the whole row is last, and stays 0
    _glance(records, rarity, how, pairs, values, states)
    return states
