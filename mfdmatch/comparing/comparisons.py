"""Which columns are compared, and how."""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from mfdmatch._native import Array, helper
from mfdmatch.columns.edits import LONGEST, decode
from mfdmatch.columns.meaning import FAMILY_NAME, GIVEN_NAME, PERSON_NAMES
from mfdmatch.columns.normalise import SPACE
from mfdmatch.columns.records import TEXT, Records
from mfdmatch.rules.plan import Plan

EQUALITY, EDITS, WORDS, GAP = range(4)
_COMPARATORS = {"equality": EQUALITY, "edits": EDITS, "words": WORDS, "gap": GAP}
WHOLE_ROW = -1  # in place of a column: all wordy columns together, which finds text in the wrong column
_TEXT_LENGTH, _WHOLE_ROW_LENGTH = 400, 120  # characters compared of a value, and of each value in a whole row


class Comparisons(NamedTuple):
    """What is compared, and how."""

    columns: Array
    comparators: Array
    partners: Array  # the column that this one may be swapped with, or -1
    personal: Array  # whether it holds names of people
    pooled: Array  # the columns that make up the whole row

    def only(self, chosen: Array) -> "Comparisons":
        return Comparisons(*(part[chosen] for part in self[:-1]), self.pooled)  # type: ignore[call-arg]


def pooled_columns(plan: Plan) -> list[int]:
    pooled = [
        at for at, way in enumerate(plan.comparators) if way == "words" or (way == "edits" and not plan.shared[at])
    ]
    if {GIVEN_NAME, FAMILY_NAME} <= set(plan.meanings) and all(plan.shared):  # a person's words stray only among names
        pooled = [at for at, meaning in enumerate(plan.meanings) if meaning in PERSON_NAMES]
        pooled = [at for at in pooled if plan.comparators[at] in ("words", "edits")] * (len(pooled) > 2)
    return pooled if len(pooled) > 1 else []


def plan_comparisons(plan: Plan, swaps: list[tuple[int, int]]) -> Comparisons:
    pooled = pooled_columns(plan)
    columns = [at for at in range(plan.evidence) if plan.shared[at]] + [WHOLE_ROW] * bool(pooled)
    comparators = [WORDS if at == WHOLE_ROW else _COMPARATORS[plan.comparators[at]] for at in columns]
    partners = dict(swaps) | {b: a for a, b in swaps}
    personal = [at != WHOLE_ROW and plan.meanings[at] in PERSON_NAMES for at in columns]
    lists = (columns, comparators, [partners.get(at, -1) for at in columns], personal, pooled)
    return Comparisons(*(np.array(values, np.int32) for values in lists))


def find_swaps(records: Records, plan: Plan, likely: Array) -> list[tuple[int, int]]:
    """The declared swaps, and the pairs of text columns whose values likely matches sometimes have crosswise."""
    swaps = list(plan.swaps)
    codes = records.codes[likely, : plan.evidence].transpose(1, 2, 0)
    first, second = np.where(codes < 0, 0, records.keys[codes])
    equal, found = (first == second) & (first != 0), []
    for a, b in combinations([at for at in range(plan.evidence) if records.engines[at] == TEXT and plan.shared[at]], 2):
        crossed = int(
            (
                (first[a] == second[b])
                & (first[b] == second[a])
                & (first[a] != first[b])
                & (first[[a, b]] != 0).all(axis=0)
            ).sum()
        )
        if max(1, 0.002 * len(first[a])) <= crossed <= (equal[a] & equal[b]).sum() + crossed * records.two_files:
            found.append((-crossed, a, b))
    for _, a, b in sorted(found):
        if not {a, b} & {column for swap in swaps for column in swap}:
            swaps.append((a, b))
    return swaps


@helper
def of_column(table: Array, column: int) -> Any:
    """The whole row's entry is the last."""
    return table[len(table) - 1 if column == WHOLE_ROW else column]


@helper
def spell(records: Records, codes: Array, value: int, pooled: Array, out: Array) -> int:
    """Write a value's characters or, for a value below 0, those of the whole row."""
    length = 0
    for at in range(1 if value >= 0 else len(pooled)):
        piece = value if value >= 0 else codes[pooled[at]]
        if piece >= 0 and length < LONGEST - _WHOLE_ROW_LENGTH - 2:
            out[length] = SPACE
            length += length > 0
            room = _TEXT_LENGTH if value >= 0 else _WHOLE_ROW_LENGTH
            length += decode(records.text, piece, out[length : length + room])
    return length


@helper
def crossed(records: Records, first: Array, second: Array, column: int, partner: int) -> bool:
    """Whether two records have equal values in each other's column, and none in their own."""
    a, b, c, d = first[column], second[column], first[partner], second[partner]
    if (a == b and a >= 0) or (c == d and c >= 0):
        return False
    keys = records.keys
    return (min(a, d) >= 0 and keys[a] == keys[d]) or (min(b, c) >= 0 and keys[b] == keys[c])
