"""Line up the words of pairs of values, by the term matcher of `link`."""

from collections.abc import Iterator, Sequence

import numpy as np

from mfdmatch._native import Array, kernel
from mfdmatch.categories.words import Words
from mfdmatch.columns.distinct import strings_of
from mfdmatch.columns.edits import Scratch, new_scratch
from mfdmatch.columns.grams import DENSE_SCRIPTS
from mfdmatch.columns.terms import add_terms
from mfdmatch.comparing.alignment import Letters
from mfdmatch.comparing.term_matcher import Matching, match_terms, new_matching

MOST_WORDS = 16  # longer values are text, not categories
_MOST_LEFT_OVER = 4
_DENSE = chr(DENSE_SCRIPTS)
Runs = list[tuple[Words, Words]]


@kernel
def _partners(letters: Letters, matching: Matching, scratch: Scratch, out: Array) -> None:
    """Texts 2i and 2i + 1 are pair i. Its row gets, for each term, the place of its match or -1."""
    starts, points = letters.starts, letters.points
    for pair in range(len(out)):
        middle = add_terms(points[starts[2 * pair] : starts[2 * pair + 1]], matching.terms, 0)
        count = add_terms(points[starts[2 * pair + 1] : starts[2 * pair + 2]], matching.terms, middle)
        match_terms(matching, middle, count, True, scratch)  # as in a person's name, a letter may stand for a word
        for term in range(min(count, out.shape[1])):
            out[pair, term] = matching.partners[term] if matching.credits[term] else -1


def _as_terms(words: Words) -> str:
    """One term for each word: what the matcher would split or drop becomes a number."""
    return " ".join([word if word.isalpha() and (word.isascii() or max(word) < _DENSE) else "0" for word in words])


def _runs(one: Words, other: Words, partners: list[int]) -> tuple[Runs, bool]:
    groups = list(range(len(one) + len(other)))
    for term, partner in enumerate(partners):
        if partner >= 0 and (old := groups[term]) != (new := groups[partner]):
            groups = [new if group == old else group for group in groups]
    groups = [group if partner >= 0 else -1 for group, partner in zip(groups, partners, strict=True)]
    runs: dict[int, tuple[list[str], list[str]]] = {group: ([], []) for group in groups}
    for at, (word, group) in enumerate(zip(one + other, groups, strict=True)):
        runs[group][at >= len(one)].append(word)
    left, right = (
        [group for group in dict.fromkeys(side) if group >= 0] for side in (groups[: len(one)], groups[len(one) :])
    )
    return [(tuple(a), tuple(b)) for a, b in runs.values() if a != b], left != right


def aligned(pairs: Sequence[tuple[Words, Words]]) -> Iterator[tuple[Runs, bool] | None]:
    """For each pair, its runs of words that match but differ, and whether their order does; None if much is unmatched.

    The words that match nothing make one more pair of runs.

    >>> [*aligned([(("vp", "of", "sales"), ("sale", "vice", "president"))])]
    [([(('vp',), ('vice', 'president')), (('of',), ()), (('sales',), ('sale',))], True)]
    """
    partners = np.zeros((len(pairs), 2 * MOST_WORDS), np.int8)
    if pairs:
        letters = Letters.of(strings_of([_as_terms(words) for pair in pairs for words in pair]))
        _partners(letters, new_matching(with_nicknames=True), new_scratch(), partners)
    for (one, other), own, left_over in zip(pairs, partners, (partners < 0).sum(axis=1).tolist(), strict=True):
        yield _runs(one, other, own[: len(one) + len(other)].tolist()) if left_over <= _MOST_LEFT_OVER else None
