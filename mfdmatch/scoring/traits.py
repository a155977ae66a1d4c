"""The few ways of agreeing that answers can weigh in each column, where the match weights have hundreds."""

from typing import Any, NamedTuple

import numpy as np

from mfdmatch._native import Array
from mfdmatch.comparing import vector as v
from mfdmatch.comparing.vector import Compared
from mfdmatch.scoring.weights import (
    AMOUNTS_AT,
    CHOICE_AT,
    DETAIL_AT,
    RARITY_AT,
    SIMILARITY_AT,
    WIDTH,
    Weights,
    evidence_by_comparison,
)

_PRESENT = np.arange(v.EQUAL, v.LEVELS)
_GAPS = np.tile(np.arange(16), 2)  # a quantity's detail is the size of its gap in octaves, for each sign
_LEAST_SPREAD = 0.15  # added to a trait's own, or one that hardly varies would be blown up
_SELDOM = 0.01


class _Kind(NamedTuple):
    """Weights for one comparison that run over about 1, and are highest where the values are equal."""

    size: float  # how much it usually counts
    weights: list[tuple[Any, Any]]  # places and values
    needs: Any = _PRESENT  # a column has this trait only if it uses these places
    helps: bool = True  # whether more of it is expected to speak for a match


def _choices(choice: int, *values: int) -> Array:
    return CHOICE_AT[choice] + np.array(values)


def _amount(amount: int) -> int:
    return AMOUNTS_AT + amount - len(v.CHOICES)


def _found(size: float, places: Any, scale: float = 1.0) -> _Kind:
    """Equal values have no findings, so they are given the best."""
    return _Kind(size, [(places, scale), (v.EQUAL, 1)], places)


_KINDS = [
    _Kind(1.0, [(SIMILARITY_AT, 1)]),
    _Kind(0.7, [(v.EQUAL, 1), (v.ONE_EDIT, 0.3), (_choices(v.TERMS, v.SAME_TERMS, v.REORDERED, v.ONLY_LIGHT), 0.6)]),
    _Kind(0.5, [(RARITY_AT, 1 / 8)]),
    _Kind(0.5, [(_choices(v.TERMS, v.TWO_SIDED, v.REPLACED, v.NONE_SHARED), -1)]),
    _Kind(0.5, [(_choices(v.NUMBERS, v.SOME_NUMBERS_DIFFER, v.NUMBERS_DIFFER, v.RENUMBERED), -1)]),
    _Kind(0.5, [(_choices(v.CODES, v.CODES_DIFFER, v.CODES_NEAR), -1)]),
    _found(0.5, _choices(v.CODES, v.SAME_CODES, v.SOME_CODES, v.CODE_WITHIN)),
    _found(0.6, _amount(v.RAREST_MATCHED)),
    _found(0.4, _amount(v.FIRSTS)),
    _found(0.5, _amount(v.MATCHED + 1)),  # of the side that is more nearly within the other
    _found(0.7, _amount(v.CLOSENESS), 1.5),
    _Kind(1.0, [(DETAIL_AT + 1 + np.arange(len(_GAPS)), -_GAPS / 12), (v.UNPARSED, -1)], _amount(v.CLOSENESS)),
]
_OWN_SIZE, _PRESENCE_SIZE = 0.4, 0.6


def _table(weights: list[tuple[Any, Any]], comparisons: int) -> Array:
    table = np.zeros((comparisons, WIDTH), np.float32)
    for places, values in weights:
        table[:, places] = values
    return table


def _values(table: Array, compared: Compared) -> Array:
    return evidence_by_comparison(Weights(table, 0.0), compared)


class Traits:
    """Those that vary in a sample of pairs, scaled to it. A missing value counts as an average one."""

    def __init__(self, sample: Compared, weights: Weights) -> None:
        count, present = len(weights.table), sample.facets[:, :, v.LEVEL] > 0
        filled = present.sum(axis=0).clip(1)
        kinds = [*_KINDS, _Kind(_OWN_SIZE, [(slice(None), weights.table / 6)], helps=False)]
        tables, kept = [], []
        for kind in kinds:
            table = _table(kind.weights, count)
            table[:, _PRESENT] -= (_values(table, sample).sum(axis=0) / filled)[:, None]
            spreads = np.sqrt((_values(table, sample) ** 2).sum(axis=0) / filled)
            uses = (_values(_table([(kind.needs, 1)], count), sample) > 0).sum(axis=0) / filled
            tables.append(table * (kind.size / (spreads + _LEAST_SPREAD))[:, None])
            kept.append((spreads > _SELDOM) & (uses > _SELDOM))
        self._tables = np.array([*tables, _table([(_PRESENT, _PRESENCE_SIZE)], count)], np.float32)
        self._kept = np.array([*kept, present.std(axis=0) > _SELDOM])
        kind_of, self.comparisons = np.nonzero(self._kept)
        self.helps = np.array([*(kind.helps for kind in kinds), False])[kind_of]

    def of(self, compared: Compared) -> Array:
        """Pair, trait -> its value."""
        return np.hstack(
            [_values(table, compared)[:, kept] for table, kept in zip(self._tables, self._kept, strict=True)]
        )

    def as_table(self, weights: Array) -> Array:
        """The match weights that add up to the traits under these weights."""
        factors = np.zeros(self._kept.shape, np.float32)
        factors[self._kept] = weights
        return (self._tables * factors[:, :, None]).sum(axis=0)
