"""Find the few forms that each form could be a misspelling or shortening of, in about linear time.

A slip leaves the start or the end of a value whole, so a form is near its source in the order of their keys read
forwards or backwards. It is also measured against the commonest forms.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cpdist

from mfdmatch._native import Array
from mfdmatch.categories.alignment import MOST_WORDS
from mfdmatch.categories.forms import Form

_REACH = 20  # places on each side in each order, and among the commonest
_PAIR_BUDGET = 1_500_000  # pairs to measure in a column of any size
_CHECK_BUDGET = 150_000  # pairs to align word by word
_LONGEST = 200  # longer values are text, not categories
_BATCH = 20_000


def _comparable(forms: Sequence[Form]) -> list[Form]:
    return [form for form in forms if len(form.marks) < len(form.words) <= MOST_WORDS and len(form.key) <= _LONGEST]


def _sort_keys(forms: Sequence[Form]) -> list[Array]:
    """Marks come first, as only forms with the same marks can be variants."""
    return [np.array([f"{form.marks}{form.key[::step]}" for form in forms], object) for step in (1, -1)]


class Neighbours:
    """An index of a column's forms. What it finds for one form does not depend on the others asked with it."""

    def __init__(self, forms: Sequence[Form]) -> None:
        self.forms = _comparable(forms)
        self.reach = min(_REACH, len(self.forms), max(2, _PAIR_BUDGET // (5 * len(self.forms) + 1)))
        self.kept = min(_REACH, max(2, _CHECK_BUDGET // (len(self.forms) + 1)))
        self.orders = [(keys[order := np.argsort(keys)], order) for keys in _sort_keys(self.forms)]
        self.keys = np.array([form.key for form in self.forms], object)
        self.ranks, self.sizes = np.array([form.rank for form in self.forms]), np.array([*map(len, self.keys)])

    def pairs(self, forms: Sequence[Form]) -> Iterator[tuple[Form, Form]]:
        """Each form with the commoner forms that hold nearly all its letters in order, or the other way round."""
        forms = _comparable(forms) if self.forms else []
        for start in range(0, len(forms), _BATCH):
            yield from self._pairs(forms[start : start + _BATCH])

    def _pairs(self, forms: list[Form]) -> Iterator[tuple[Form, Form]]:
        window, near = np.arange(-self.reach, self.reach + 1), [np.tile(np.arange(self.reach), (len(forms), 1))]
        for own, (indexed, order) in zip(_sort_keys(forms), self.orders, strict=True):
            near.append(order.take(np.searchsorted(indexed, own)[:, None] + window, mode="clip"))
        found = np.sort(np.hstack(near))
        is_commoner = self.ranks[found] < np.array([[form.rank] for form in forms])
        left, place = np.nonzero(is_commoner & (np.diff(found, prepend=-1) > 0))
        right, keys = found[left, place], np.array([form.key for form in forms], object)
        common = cpdist(keys[left], self.keys[right], scorer=LCSseq.similarity, dtype=np.int64).ravel()
        shorter, longer = np.sort([np.array([*map(len, keys)])[left], self.sizes[right]], axis=0)
        close = (shorter - common <= 1 + shorter // 7) & (3 * common >= longer) & (common > 2)
        left, right, lost = left[close], right[close], (shorter + longer - 2 * common)[close]
        right = right[np.lexsort((lost + np.log1p(right) / 2, left))]  # a much commoner form is worth an edit
        best = np.arange(len(left)) - np.searchsorted(left, left) < self.kept
        for one, other in zip(left[best].tolist(), right[best].tolist(), strict=True):
            yield forms[one], self.forms[other]
