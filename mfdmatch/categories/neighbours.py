"""Find the few forms that each form could be a misspelling or shortening of, in about linear time."""

from collections.abc import Iterator, Sequence
from zlib import crc32

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cpdist

from mfdmatch._native import Array
from mfdmatch.categories.alignment import MOST_WORDS
from mfdmatch.categories.forms import Form

_PAIR_BUDGET = 1_500_000  # pairs to measure in a column of any size
_CHECK_BUDGET = 150_000  # pairs to align word by word
_LONGEST = 200  # longer values are text, not categories
_SHORT = 32  # a slip in a longer key leaves its initials, or one of its ends, to find it by
_BASE = 0x9E3779B97F4A7C15
_POWERS = np.array([pow(_BASE, power, 1 << 64) for power in range(_SHORT)], np.uint64)
_INVERSE = np.uint64(pow(_BASE, -1, 1 << 64))


def _hashes(texts: Iterator[str]) -> Array:
    return np.fromiter((crc32(text.encode(errors="replace")) for text in texts), np.uint64)


def _deletions(keys: list[str]) -> tuple[Array, Array]:
    """The hash of each key less one character, and of each whole key; and whose each hash is."""
    sizes = np.fromiter(map(len, keys), np.int64, len(keys))
    owners = np.repeat(np.arange(len(keys)), sizes)
    starts = np.cumsum(sizes) - sizes
    points = np.frombuffer("".join(keys).encode("utf-32-le", "replace"), np.uint32)
    running = np.zeros(len(points) + 1, np.uint64)
    np.cumsum(points * _POWERS[np.arange(len(points)) - starts[owners]], out=running[1:])
    first, last = running[starts], running[starts + sizes]
    less_one = running[:-1] - first[owners] + (last[owners] - running[1:]) * _INVERSE
    return np.concatenate([less_one, last - first]), np.concatenate([owners, np.arange(len(keys))])


def _blocks(forms: Sequence[Form]) -> list[tuple[Array, Array]]:
    """Keys that variants tend to share, as (hashes, owners). Only forms with the same marks share any."""
    marks = _hashes(" ".join(form.marks) for form in forms) * np.uint64(_BASE)
    everyone = np.arange(len(forms))
    hashes, owners = _deletions([form.key if len(form.key) <= _SHORT else form.key[-_SHORT // 4 :] for form in forms])
    return [
        (hashes + marks[owners], owners),
        (_hashes("".join([word[0] for word in form.words]) for form in forms) + marks, everyone),
        (_hashes(form.key[:3] for form in forms) + marks, everyone),
        (_hashes(form.words[-1] for form in forms) + marks, everyone),
    ]


def _comparable(forms: Sequence[Form]) -> list[Form]:
    return [form for form in forms if len(form.marks) < len(form.words) <= MOST_WORDS and len(form.key) <= _LONGEST]


class Neighbours:
    """An index of a column's forms. What it finds for one form does not depend on the others asked with it."""

    def __init__(self, forms: Sequence[Form]) -> None:
        self.forms = _comparable(forms)
        self.depth = max(4, _PAIR_BUDGET // 4 // max(len(self.forms), 1))
        self.kept = min(20, max(2, _CHECK_BUDGET // max(len(self.forms), 1)))
        self.blocks = []
        for hashes, owners in _blocks(self.forms):
            order = np.lexsort((owners, hashes))  # commonest first within a block
            self.blocks.append((hashes[order], owners[order].astype(np.int32)))
        self.keys = np.array([form.key for form in self.forms], object)
        self.ranks = np.array([form.rank for form in self.forms], np.int64)
        self.sizes = np.array([len(form.key) for form in self.forms], np.int64)

    def pairs(self, forms: Sequence[Form]) -> Iterator[tuple[Form, Form]]:
        """Each form with the commoner forms that hold nearly all its letters in order, or the other way round."""
        forms = _comparable(forms) if self.forms else []
        for start in range(0, len(forms), 20_000):
            yield from self._pairs(forms[start : start + 20_000])

    def _pairs(self, forms: list[Form]) -> Iterator[tuple[Form, Form]]:
        ranks = np.array([form.rank for form in forms])
        found = []
        for (hashes, owners), (indexed, members) in zip(_blocks(forms), self.blocks, strict=True):
            order = np.argsort(hashes)  # sorted look-ups stay in the processor's cache
            hashes, owners = hashes[order], owners[order]
            first = np.searchsorted(indexed, hashes)
            sizes = np.minimum(np.searchsorted(indexed, hashes, "right") - first, self.depth)
            left = np.repeat(owners, sizes)
            right = members[np.repeat(first - np.cumsum(sizes) + sizes, sizes) + np.arange(len(left))]
            found.append((left * len(self.forms) + right)[self.ranks[right] < ranks[left]])
        left, right = np.divmod(np.unique(np.concatenate(found)), len(self.forms))
        if not len(left):
            return
        keys = np.array([form.key for form in forms], object)
        sizes = np.array([len(key) for key in keys])[left]
        common = cpdist(keys[left], self.keys[right], scorer=LCSseq.similarity, dtype=np.int64)
        shorter, longer = np.minimum(sizes, self.sizes[right]), np.maximum(sizes, self.sizes[right])
        close = (shorter - common <= 1 + shorter // 7) & (3 * common >= longer) & (common > 2)
        left, right, lost = left[close], right[close], (shorter + longer - 2 * common)[close]
        # Nearest first, but a much commoner form is worth an edit.
        order = np.lexsort((right, lost + np.log1p(right) / 2, left))
        left, right = left[order], right[order]
        best = np.arange(len(left)) - np.searchsorted(left, left) < self.kept
        for one, other in zip(left[best].tolist(), right[best].tolist(), strict=True):
            yield forms[one], self.forms[other]
