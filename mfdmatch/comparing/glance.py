"""The quickest look at a pair, which reads no text: for each column, one of a few states."""

import numpy as np

from mfdmatch._native import Array, kernel, popcount, prefetch
from mfdmatch.columns.frequencies import Rarity
from mfdmatch.columns.records import TEXT, Records
from mfdmatch.comparing.comparisons import WHOLE_ROW, Comparisons, crossed

# 0 is missing. Values that differ take a step for each eighth of bigrams shared; quantities also for a smaller gap.
_DIFFERENT, _CLOSER, _EQUAL, STATES = 1, 9, 46, 54
_AHEAD = 6


@kernel
def _glance(records: Records, rarity: Rarity, how: Comparisons, pairs: Array, states: Array) -> None:
    codes, last = records.codes, len(pairs) - 1
    for pair in range(len(pairs)):
        prefetch(codes, np.int64(pairs[min(pair + 2 * _AHEAD, last), 1]) * codes.shape[1])
        first, second = codes[pairs[pair, 0]], codes[pairs[pair, 1]]
        for at in range(len(how.columns)):
            column, state = max(how.columns[at], 0), 0
            for side in range(2):
                prefetch(rarity.bitmaps, codes[pairs[min(pair + _AHEAD, last), side], column])
            a, b = first[column], second[column]
            if how.partners[at] >= 0 and crossed(records, first, second, column, how.partners[at]):
                # The commoner value: the numbers of values follow the order of the rows, and must decide nothing.
                a = b = a if b < 0 or (a >= 0 and rarity.surprisal[a] <= rarity.surprisal[b]) else b
            if how.columns[at] != WHOLE_ROW and min(a, b) >= 0:
                if a == b:
                    state = _EQUAL + min(rarity.surprisal[a] >> 4, STATES - _EQUAL - 1)
                else:
                    one, other = rarity.bitmaps[a], rarity.bitmaps[b]
                    state = _DIFFERENT + int(np.float32(8 * popcount(one & other)) / np.float32(popcount(one | other)))
                    if records.engines[column] != TEXT:
                        gap = abs(rarity.rank[a] - rarity.rank[b])
                        state += _CLOSER * (int(gap < 0.1) + int(gap < 0.03) + int(gap < 0.008) + int(gap < 0.002))
            states[pair, at] = state


def glance(records: Records, rarity: Rarity, how: Comparisons, pairs: Array) -> Array:
    states = np.empty((len(pairs), len(how.columns)), np.uint8)
    _glance(records, rarity, how, pairs, states)
    return states
