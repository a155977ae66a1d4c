"""The comparison vector: what is recorded of each column of a pair. Every name and place is declared here."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, kernel

# Four bytes that every comparison has.
LEVEL, DETAIL, RARITY, SIMILARITY = range(4)
# Levels from CLOSE to FAR are steps of similarity for text, and of distance in rank for quantities.
MISSING, EQUAL, ONE_EDIT, TWO_EDITS, CLOSE = range(5)
FAR, UNPARSED, LEVELS = 10, 11, 12
DETAILS = 34
SWAPPED = DETAILS - 1

# Finer findings about two values that differ. Each choice is a byte, numbered from 1; 0 is "does not apply".
CHOICES = {
    "terms": (
        "same", "reordered", "only light ones left", "left on one side", "left on both", "one replaced", "none shared",
        "a gap",
    ),
    "numbers": (
        "same", "on one side", "more on one side", "some differ", "all differ", "differ in one place", "one is rounded",
    ),
    "codes": ("same", "some shared", "one within the other", "on one side", "differ", "differ slightly"),
    "marks": (
        "abbreviated", "acronym", "nickname", "lone letter", "letters differ", "generation on one side",
        "generations differ",
    ),
}  # fmt: skip
TERMS, NUMBERS, CODES, MARKS = range(len(CHOICES))
SAME_TERMS, REORDERED, ONLY_LIGHT, ONE_SIDED, TWO_SIDED, REPLACED, NONE_SHARED, A_GAP = range(1, 9)
SAME_NUMBERS, LONE_NUMBERS, MORE_NUMBERS, SOME_NUMBERS_DIFFER, NUMBERS_DIFFER, RENUMBERED, ROUNDED = range(1, 8)
SAME_CODES, SOME_CODES, CODE_WITHIN, LONE_CODE, CODES_DIFFER, CODES_NEAR = range(1, 7)
ABBREVIATED, ACRONYM, NICKNAME, LONE_LETTER, LETTERS_DIFFER, LONE_GENERATION, GENERATIONS_DIFFER = range(1, 8)
# Each amount is a byte too, for 0 to 1. Of two amounts, one for each side, the lower comes first.
AMOUNTS = (
    "share matched, low",
    "share matched, high",
    "rarest left over, low",
    "rarest left over, high",
    "firmest left over, low",
    "firmest left over, high",
    "left-overs are optional",
    "rarest matched",
    "weight matched",
    "first terms matched",
    "loosest match",
    "gap against the neighbours' gaps",
)
FINDINGS = len(CHOICES) + len(AMOUNTS)
MATCHED, _, RAREST_LEFT, _, FIRMEST_LEFT, _, OPTIONAL, RAREST_MATCHED, WEIGHT_MATCHED, FIRSTS, LOOSEST, CLOSENESS = (
    range(len(CHOICES), FINDINGS)
)


@kernel
def _list_all_at(facets: Array, level: int, pairs: Array) -> int:
    count = 0
    for pair in range(len(pairs) if facets.shape[1] else 0):
        others = 0
        for own in facets[pair]:
            others |= own[LEVEL] ^ level
        pairs[count], count = pair, count + (others == 0)
    return count


class Compared(NamedTuple):
    facets: Array  # pair, comparison -> LEVEL, DETAIL, RARITY, SIMILARITY
    dependencies: Array  # pair, comparison -> UNKNOWN, KEPT or BROKEN, by the tightest MFD that applies
    findings: Array  # pair, comparison -> the choices, then the amounts. It has no pairs if they were not looked for.

    def take(self, pairs: Array) -> "Compared":
        return Compared(*(part.take(pairs, axis=0) for part in self))

    def identical(self) -> Array:
        """The pairs that are equal in every comparison."""
        return self._all_at(EQUAL)

    def incomparable(self) -> Array:
        """The pairs that have no column filled on both sides."""
        return self._all_at(MISSING)

    def _all_at(self, level: int) -> Array:
        pairs = np.empty(len(self.facets), np.int64)
        return pairs[: _list_all_at(self.facets, level, pairs)]

    @classmethod
    def joined(cls, parts: "list[Compared]") -> "Compared":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))
