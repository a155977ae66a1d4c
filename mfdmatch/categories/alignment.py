"""Line up the words of pairs of values, by the term matcher of `link`."""

from collections import defaultdict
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
Runs = list[tuple[Words, Words]]


@kernel
def _partners(letters: Letters, matching: Matching, scratch: Scratch, out: Array) -> None:
    """Texts 2i and 2i + 1 are pair i. Its row gets, for each term, the first term of its match, or -1."""
    starts, points = letters.starts, letters.points
    for pair in range(len(out)):
        middle = add_terms(points[starts[2 * pair] : starts[2 * pair + 1]], matching.terms, 0)
        count = add_terms(points[starts[2 * pair + 1] : starts[2 * pair + 2]], matching.terms, middle)
        match_terms(matching, middle, count, True, scratch)  # as in a person's name, a letter may stand for a word
        for term in range(min(count, out.shape[1])):
            partner = matching.partners[term]
            out[pair, term] = min(partner, matching.partners[partner]) if matching.credits[term] else -1


def _as_terms(words: Words) -> str:
    """One term for each word: what the matcher would split or drop becomes a number."""
    return " ".join([word if word.isalpha() and ord(max(word)) < DENSE_SCRIPTS else "0" for word in words])


def _runs(one: Words, other: Words, matches: list[int]) -> tuple[Runs, bool]:
    runs: dict[int, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for at, word in enumerate(one + other):
        runs[matches[at]][at >= len(one)].append(word)
    order = [match for match in dict.fromkeys(matches[len(one) : len(one + other)]) if match >= 0]
    return [(tuple(a), tuple(b)) for a, b in runs.values() if a != b], order != sorted(order)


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
        yield _runs(one, other, own.tolist()) if left_over <= _MOST_LEFT_OVER else None
