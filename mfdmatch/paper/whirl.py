"""WHIRL (Cohen): a record is a bag of words weighted log(tf + 1) * log(N / frequency), and a pair scores its cosine."""

import math

import numpy as np

from mfdmatch._native import Array, helper, kernel
from mfdmatch.paper.chunks import score_in_chunks
from mfdmatch.paper.words import Words, words_of
from mfdmatch.pipeline.corpus import Corpus


@helper
def _count_terms(words: Words, record: int, side: int, counts: Array, listed: Array, held: int) -> int:
    """Add a record's terms to one side of `counts`, and those that are new to `listed`."""
    for value in words.codes[record]:
        for term in words.terms[words.starts[max(value, 0)] : words.starts[value + 1]]:
            if counts[term, 0] + counts[term, 1] == 0:
                listed[held] = term
                held += 1
            counts[term, side] += 1
    return held


@kernel
def _cosines(words: Words, idf: Array, pairs: Array, counts: Array, listed: Array, out: Array) -> None:
    for pair in range(len(pairs)):
        held = _count_terms(words, pairs[pair, 0], 0, counts, listed, 0)
        held = _count_terms(words, pairs[pair, 1], 1, counts, listed, held)
        product, left, right = 0.0, 0.0, 0.0
        for term in listed[:held]:
            a, b = math.log(counts[term, 0] + 1) * idf[term], math.log(counts[term, 1] + 1) * idf[term]
            product, left, right = product + a * b, left + a * a, right + b * b
            counts[term, 0], counts[term, 1] = 0, 0
        out[pair] = product / math.sqrt(left * right) if product else 0.0


def whirl_scores(corpus: Corpus, pairs: Array) -> Array:
    words, _ = words_of(corpus.job.records, corpus.job.plan.evidence)
    idf = np.log(words.total / np.maximum(words.frequencies, 1))

    def write_scores(chunk: Array, out: Array) -> None:
        _cosines(words, idf, chunk, np.zeros((len(idf), 2), np.int32), np.empty(len(idf), np.int32), out)

    return score_in_chunks(pairs, write_scores)
