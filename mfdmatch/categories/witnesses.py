"""What other columns say about two values: the two sides of a dependency."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import OSA

from mfdmatch._native import Array
from mfdmatch.categories.confidence import SUGGEST_ODDS
from mfdmatch.categories.english import initials, opposed, shortens
from mfdmatch.categories.forms import Column, Form, Link
from mfdmatch.categories.places import are_different_places

_SAMPLE = 200  # rows of a value that are compared
_SUPPORT, _DOUBT = 2.5, 3.0  # log odds


class Rows(NamedTuple):
    values: Sequence[Any]  # the column's distinct values
    codes: Array  # for each row, its value
    keys: Array  # for each row, a number that equal left sides share; -1 where missing

    def ranks(self, column: Column) -> Array:
        """For each row the rank of its form, or -1 if its value or key is missing."""
        forms = (column.form_of.get(value) if isinstance(value, str) else None for value in self.values)
        ranks = np.fromiter((form.rank if form and form.words else -1 for form in forms), np.int64, len(self.values))
        return np.where(self.keys < 0, -1, ranks[self.codes])


def _look_alike(one: Form, other: Form) -> bool:
    short, long = sorted((one, other), key=lambda form: len(form.key))
    is_short_form = short.key == initials(long.words) or (len(short.key) < 4 and shortens(short.key, long.key))
    return is_short_form or OSA.normalized_similarity(short.key, long.key) >= 0.7


class SharedKeys:
    """The column is a right side. With `zip -> state`, two spellings of a state share their zips."""

    def __init__(self, column: Column, rows: Rows, reason: str) -> None:
        from scipy.sparse import csr_array

        self.forms, self.reason, ranks = column.forms, reason, rows.ranks(column)
        keys = np.unique(rows.keys[ranks >= 0], return_inverse=True)[1]
        is_repeated = np.bincount(keys)[keys] > 1
        cells = ranks[ranks >= 0][is_repeated], keys[is_repeated]
        # For each form and key, their rows.
        self.rows = csr_array((np.ones(len(cells[0])), cells), shape=(len(self.forms) + 1, len(keys) + 1))
        held, totals = self.rows.sign(), self.rows.sum(axis=0)
        self.keys, self.key_count, sizes = held.sum(axis=1), np.count_nonzero(totals), held.sum(axis=0)
        self.mixed_keys = held @ (sizes > 1)
        # A key counts only for a target that holds much of it: in a jumble, anything meets anything.
        led, at = held.copy(), held.indices
        led.data *= (sizes[at] == 2) | (2 * self.rows.data >= totals[at])
        self.shared = Counter({pair: int(count) for pair, count in (held @ led.T).todok().items()})

    def _expected(self, one: Form, other: Form) -> float:
        """How many keys would hold both, if each row of one entity took either spelling at random."""
        rows, share = (self.rows[[one.rank]] + self.rows[[other.rank]]).data, one.rows / max(one.rows + other.rows, 1)
        return float(np.sum(1 - share**rows - (1 - share) ** rows))

    def _support(self, form: Form, target: Form) -> int:
        """The keys that two forms share, if that is what spellings of one thing would do; otherwise 0."""
        shared = self.shared[form.rank, target.rank]
        if 2 * shared < max(self.mixed_keys[form.rank], 1) or shared < 3 and 2 * shared < form.rows:
            return 0
        # Where two values meet under most keys (Male and Female, by zip), the rule does not hold.
        if shared >= 3 and self.keys[target.rank] > 0.7 * self.key_count and not _look_alike(form, target):
            return 0
        return shared if 2 * shared >= self._expected(form, target) else 0

    def weigh(self, link: Link) -> Link:
        if link.odds < SUGGEST_ODDS - _SUPPORT:
            return link
        if self._support(link.source, link.target):
            return link._replace(kinds=(*link.kinds, self.reason), odds=link.odds + _SUPPORT)
        if (link.source.rank, link.target.rank) not in self.shared and self._expected(link.source, link.target) >= 5:
            return link._replace(odds=max(link.odds - _DOUBT, min(link.odds, SUGGEST_ODDS)))
        return link

    def links(self, forms: Sequence[Form]) -> Iterator[Link]:
        offered = set(forms)
        for one, other in sorted(self.shared):
            form, target = self.forms[one], self.forms[other]
            if one <= other or form not in offered or form.marks != target.marks or opposed(form.key, target.key):
                continue
            if (shared := self._support(form, target)) and not are_different_places(form.words, target.words):
                odds = 1.8 * math.log(shared) - 1.0  # one shared key may be a mistake in a row; it takes three
                if _look_alike(form, target):
                    odds += 2.3
                elif 5 * shared < self.mixed_keys[other]:  # a catch-all, as a country is among towns
                    odds = min(odds, 0.0)
                yield Link(form, target, (self.reason,), odds=odds)


class Consequences:
    """The column is on a left side. With `product -> price within 5%`, two spellings of a product cost the same."""

    def __init__(
        self, column: Column, rows: Rows, content: Array, breaks: Callable[[Array], Array], reason: str
    ) -> None:
        """`content` is a hash of each row's right side, 0 where missing; `breaks` judges pairs of rows."""
        self.keys, self.breaks, self.reason = rows.keys, breaks, reason
        ranks = np.where(content == 0, -1, rows.ranks(column))
        self.order = np.lexsort((content, rows.keys, ranks))  # by content, so that row order does not matter
        self.starts = np.searchsorted(ranks[self.order], np.arange(len(column.forms) + 1))
        everyone = self.order[self.starts[0] :]
        by_chance = self._broken(everyone, everyone[np.argsort(rows.keys[everyone], kind="stable")])
        self.is_telling = by_chance is not None and by_chance > 0.6

    def _broken(self, ours: Array, theirs: Array) -> float | None:
        """The share of pairs, one row from each with equal keys, that break the rule. `theirs` is sorted by key."""
        ours = ours[:: len(ours) // _SAMPLE + 1]
        keys = self.keys[theirs]
        first, last = (np.searchsorted(keys, self.keys[ours], side) for side in ("left", "right"))
        found = last > first
        spread = (np.arange(1, found.sum() + 1) * 0.618034 % 1 * (last - first)[found]).astype(np.int64)
        pairs = np.column_stack([ours[found], theirs[first[found] + spread]])
        return float(self.breaks(pairs).mean()) if len(pairs) else None

    def _rows(self, form: Form) -> Array:
        return self.order[self.starts[form.rank] : self.starts[form.rank + 1]]

    def weigh(self, link: Link) -> Link:
        theirs = self._rows(link.target)
        across = self._broken(self._rows(link.source), theirs) if link.odds >= SUGGEST_ODDS - _SUPPORT else None
        if across is None:
            return link
        if across - (self._broken(theirs, theirs) or 0) > 0.5:
            return link._replace(kinds=(*link.kinds, f"but breaks {self.reason}"), odds=min(link.odds, SUGGEST_ODDS))
        if across < 0.2 and self.is_telling:
            return link._replace(kinds=(*link.kinds, self.reason), odds=link.odds + _SUPPORT)
        return link

    def links(self, forms: Sequence[Form]) -> Iterator[Link]:
        return iter(())  # equal prices alone do not make one product
