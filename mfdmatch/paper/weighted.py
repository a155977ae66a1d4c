"""`wfed` and `wfb`: the mean similarity of two records' terms, in which rare terms weigh most (the paper's 4.2)."""

import math
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, kernel
from mfdmatch.columns.distinct import strings_of
from mfdmatch.columns.edits import Scratch, new_scratch
from mfdmatch.comparing.alignment import BY_BIGRAMS, BY_EDITS, Bitmaps, Letters, align
from mfdmatch.paper.chunks import score_in_chunks
from mfdmatch.paper.tolerances import Tolerances
from mfdmatch.paper.words import Words, words_of
from mfdmatch.pipeline.corpus import Corpus

MOST_WORDS = 64  # compared of one value: a bit each


class _Matcher(NamedTuple):
    words: Words
    way: int
    letters: Letters
    bitmaps: Bitmaps
    weights: Array  # from here on, for each column
    exact: Array  # whether the rules say that only equal values are alike


@kernel
def _score(
    matcher: _Matcher,
    pairs: Array,
    kept: Array,
    every: Array,
    best: Array,
    partners: Array,
    scratch: Scratch,
    out: Array,
) -> None:
    words = matcher.words
    for pair in range(len(pairs)):
        agreed, total = 0.0, 0.0
        for column in range(words.codes.shape[1]):
            a, b = words.codes[pairs[pair, 0], column], words.codes[pairs[pair, 1], column]
            left = words.terms[words.starts[max(a, 0)] : words.starts[a + 1]][:MOST_WORDS]
            right = words.terms[words.starts[max(b, 0)] : words.starts[b + 1]][:MOST_WORDS]
            if not (len(left) and len(right)):
                continue
            for at in range(len(left)):
                every[at] = (2 << len(right) - 1) - 1
            if a != b:
                align(matcher.letters, matcher.bitmaps, matcher.way, left, right, every, best, partners, scratch)
            equal = a == b or kept[pair, column]
            for at in range(len(left) + len(right)):
                term = left[at] if at < len(left) else right[at - len(left)]
                place = at if a == b else partners[at]
                partner = left[place] if place < len(left) else right[place - len(left)]
                frequency = (words.frequencies[term] + words.frequencies[partner]) / 2
                # A term of every record weighs nothing; the little added keeps the sum above 0.
                weight = matcher.weights[column] * (math.log(words.total / frequency) + 1e-12)
                agreed += weight * (1.0 if equal else 0.0 if matcher.exact[column] else best[at])
                total += weight
        out[pair] = agreed / total if total else 0.0


def weighted_scores(corpus: Corpus, pairs: Array, bigrams: bool) -> Array:
    plan, tolerances = corpus.job.plan, Tolerances(corpus)
    words, text = words_of(corpus.job.records, plan.evidence)
    letters = Letters.of(text)
    bitmaps = Bitmaps.of(letters if bigrams else Letters.of(strings_of([])))
    exact = np.array([way == "equality" for way in plan.comparators])
    matcher = _Matcher(
        words, BY_BIGRAMS if bigrams else BY_EDITS, letters, bitmaps, np.array(plan.weights, np.float64), exact
    )

    def write_scores(chunk: Array, out: Array) -> None:
        best, partners = np.empty(2 * MOST_WORDS), np.empty(2 * MOST_WORDS, np.int32)
        _score(
            matcher, chunk, tolerances.kept(chunk), np.empty(MOST_WORDS, np.int64), best, partners, new_scratch(), out
        )

    return score_in_chunks(pairs, write_scores)
