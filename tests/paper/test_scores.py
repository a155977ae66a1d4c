"""Each method's kernels against its definition in plain Python."""

import math
from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from rapidfuzz.distance import Levenshtein

from mfdmatch.paper.run import score_pairs
from mfdmatch.paper.serf import CLOSE, swoosh
from mfdmatch.paper.spelling import spell_values
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.job import Labels, Rows, prepare
from mfdmatch.rules.parse import parse_rules
from mfdmatch.tables import read_table

WORDS = ["apple", "apples", "corp", "co", "a", "москва", "москве", "北京科技", "北京科", "ab" * 40, "ab" * 39 + "c"]
N = 500  # small tables count as this many records


def corpus_of(table, rules=""):
    return Corpus(
        prepare(
            Rows([read_table(pd.DataFrame(table))], [None]),
            replace(parse_rules(rules), recognising=False),
            Labels.none(),
        )
    )


def all_pairs(corpus):
    return np.array(list(combinations(range(corpus.job.records.size), 2)), np.int32)


def random_table(seed, fewest, most):
    """A corpus, and each record's cells."""
    rng = np.random.default_rng(seed)
    table = {name: [" ".join(rng.choice(WORDS, rng.integers(fewest, most + 1))) for _ in range(40)] for name in "xyz"}
    corpus = corpus_of(table, "column x, y, z: text")
    return corpus, [[table[name][row] for name in "xyz"] for row in corpus.job.row_of_record]


def frequencies_of(rows):
    return Counter(word for row in rows for word in set(" ".join(row).split()))


def bigram_jaccard(a, b):
    first, second = (set(zip(word, word[1:], strict=False)) for word in (a, b))
    return 1.0 if a == b else len(first & second) / max(len(first | second), 1)


@pytest.mark.parametrize(("method", "alike"), [("wfed", Levenshtein.normalized_similarity), ("wfb", bigram_jaccard)])
def test_weighted_terms(method, alike):
    corpus, rows = random_table(1, 0, 3)
    frequency, pairs = frequencies_of(rows), all_pairs(corpus)

    def expected(first, second):
        terms = [
            (word, max(others.split(), key=lambda other: alike(word, other)))
            for a, b in zip(first, second, strict=True)
            for own, others in ((a, b), (b, a))
            for word in own.split()
            if others
        ]
        weights = [math.log(N / ((frequency[a] + frequency[b]) / 2)) for a, b in terms]
        return np.average([alike(*term) for term in terms], weights=weights) if terms else 0

    assert score_pairs(corpus, method, pairs).scores == pytest.approx([expected(rows[a], rows[b]) for a, b in pairs])


def test_whirl_is_the_cosine_of_the_papers_tf_idf():
    corpus, rows = random_table(2, 1, 3)
    frequency, pairs = frequencies_of(rows), all_pairs(corpus)
    counts = [Counter(" ".join(row).split()) for row in rows]
    vectors = np.array([[math.log(tf[word] + 1) * math.log(N / frequency[word]) for word in WORDS] for tf in counts])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    assert score_pairs(corpus, "whirl", pairs).scores == pytest.approx((vectors @ vectors.T)[*pairs.T])


@pytest.mark.parametrize("seed", range(5))
def test_swoosh_agrees_with_the_textbook_algorithm(seed):
    corpus, rows = random_table(seed, 1, 2)

    def match(first, second):  # at a threshold of 0.5, any two of these three columns
        columns = [[(rows[a][at], rows[b][at]) for a in first for b in second] for at in range(3)]
        return sum(any(Levenshtein.normalized_similarity(*two) >= CLOSE for two in both) for both in columns) >= 2

    waiting, resolved = [{record} for record in range(len(rows))], []
    while waiting:
        current = waiting.pop()
        if buddy := next((other for other in resolved if match(current, other)), None):
            resolved.remove(buddy)
            waiting.append(current | buddy)
        else:
            resolved.append(current)
    merged = swoosh(corpus, all_pairs(corpus), 0.5)
    assert 1 < len(resolved) < len(rows)
    assert sorted(np.flatnonzero(merged == first).tolist() for first in set(merged)) == sorted(map(sorted, resolved))


def test_a_merged_record_matches_what_neither_part_does():
    table = {"a": ["p", "p", "r", "t"], "b": ["k", "k", "l", "u"], "c": ["m", "n", "m", "v"], "d": ["e", "f", "f", "w"]}
    corpus = corpus_of(table, "column a, b, c, d: code")
    pairs = all_pairs(corpus)
    assert (score_pairs(corpus, "serf", pairs).scores >= 0.45).sum() == 1
    assert pd.factorize(swoosh(corpus, pairs, 0.45)[corpus.job.record_of_row])[0].tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("kind", "cells", "spelled"),
    [
        ("time", ["2:07 PM", "14:07", "00:00:30"], ["1407", "1407", "000030"]),
        ("date", ["1 Dec 2011", "1899-03-04"], ["20111201", "18990304"]),
        ("datetime", ["2011-12-01 5:35 PM", "Dec 01 - 1:57pm"], ["20111201 1735", "1201 1357"]),
        ("number", ["1,200", "-0.5", "62.0"], ["1200", "-0.5", "62"]),
    ],
)
def test_a_quantity_has_one_spelling(kind, cells, spelled):
    job = corpus_of({"x": cells}, f"column x: {kind}").job
    text = spell_values(job.records, 1)
    assert [text.text(value) for value in job.records.codes[job.record_of_row, 0]] == spelled


@pytest.mark.parametrize("method", ["wfed", "wfb"])
def test_an_mfd_makes_close_values_equal_only_where_the_left_side_is_alike(method):
    table = {"city": ["Tampa", "Tampa", "Tampa", "Oslo"], "at": ["23:55", "00:10", "00:11", "23:56"]}

    def scores(rules):
        corpus = corpus_of(table, f"column at: time\n{rules}")
        return score_pairs(corpus, method, np.sort(corpus.job.record_of_row[[[0, 1], [0, 2], [0, 3]]], axis=1)).scores

    plain, refined = scores(""), scores("city -> at within 15 min")
    assert plain[0] < 0.5 and refined[0] == 1
    assert refined[1:].tolist() == plain[1:].tolist()


def test_weights_and_equality_rules_are_followed():
    table = {"x": ["abcd", "abce"], "y": ["klmn", "kopq"]}
    spaces = [corpus_of(table, rules) for rules in ("", "weight x: 3", "compare x by equality")]
    assert [score_pairs(corpus, "wfed", all_pairs(corpus)).scores[0] for corpus in spaces] == [0.5, 0.625, 0.125]
