"""What recent pairs of values gave, since the rows of a cluster repeat a few spellings.

All threads share one table with no lock. An entry is three words and a check of them with its key, so one that is half
written, or was overwritten, is simply not found.
"""

from typing import Any

import numpy as np

from mfdmatch._native import Array, helper, prefetch
from mfdmatch.columns.distinct import mix, packed_keys
from mfdmatch.columns.records import Records

MANY_VALUES = 150_000  # past this, most pairs of values are new, and they no longer fit the processor's cache


def new_memo(records: Records) -> Array:
    values = len(records.keys)
    return np.zeros((1 << 13 if values > MANY_VALUES else 2 << (values + 16).bit_length(), 4), np.uint64)


@helper
def memo_key(a: int, b: int, first: Array, second: Array, pooled: Array) -> Any:
    """For two values or, for values below 0, for the pooled columns of two records."""
    key = mix(np.uint64(1 << 62), packed_keys(a + 1, b + 1))
    for column in pooled[: len(pooled) * (a < 0)]:
        key = mix(key, packed_keys(first[column] + 1, second[column] + 1))
    return key


@helper
def expect(memo: Array, key: Any) -> None:
    prefetch(memo, (np.int64(key) & len(memo) - 1) * memo.shape[1])


@helper
def recall(memo: Array, key: Any) -> tuple[bool, tuple[Any, Any, Any]]:
    entry = memo[np.int64(key) & len(memo) - 1]
    words = entry[1], entry[2], entry[3]
    return entry[0] ^ _check(words) == key, words


@helper
def remember(memo: Array, key: Any, words: tuple[Any, Any, Any]) -> None:
    entry = memo[np.int64(key) & len(memo) - 1]
    entry[0], (entry[1], entry[2], entry[3]) = key ^ _check(words), words


@helper
def _check(words: tuple[Any, Any, Any]) -> Any:
    return (words[0] * np.uint64(0x9E3779B97F4A7C15) + words[1]) * np.uint64(0xD1B54A32D192ED03) + words[2]
