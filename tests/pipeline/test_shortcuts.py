"""What only saves time or memory must change no result."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mfdmatch
from datasets import people
from mfdmatch.blocking import keys
from mfdmatch.blocking.pairs import pair_keys
from mfdmatch.pipeline import components, remembered
from mfdmatch.pipeline.scores import score_pairs


@pytest.fixture(scope="module")
def crowd():
    return people.generate(replace(people.SHAPE, rows=16_000))


@pytest.fixture(scope="module")
def outcome(crowd):
    return mfdmatch.link(crowd.tables[0]).outcome


def test_clustering_in_parts_gives_what_clustering_whole_does(crowd, monkeypatch):
    table, order = crowd.tables[0], np.argsort(crowd.entity, kind="stable")
    twins = [(a, b) for a, b in zip(order, order[1:], strict=False) if crowd.entity[a] == crowd.entity[b]]
    labels = [(a, b, "different") for a, b in twins[:900:30]] + [
        (order[-at], order[-500 * at], "same") for at in range(1, 6)
    ]

    def link():
        result = mfdmatch.link(
            table.drop(columns="id", errors="ignore"), rules=["require dob", "match when phone"], labels=labels
        )
        return result, sorted(map(tuple, result.overruled.to_pandas().to_numpy()))

    whole, overruled = link()
    monkeypatch.setattr(components, "_LEAST_PAIRS", 100)
    monkeypatch.setattr(components, "_USUAL_PAIRS", 200)
    parts, overruled_in_parts = link()
    assert parts.to_arrow().equals(whole.to_arrow())
    assert overruled_in_parts == overruled and len({row[2:] for row in overruled}) >= 3
    assert parts.outcome.verdict == pytest.approx(whole.outcome.verdict)


@pytest.mark.parametrize("bytes_a_comparison", [0.5, 2, 100])
def test_remembered_comparisons_give_the_same_scores(outcome, monkeypatch, bytes_a_comparison):
    corpus, model, scorer = outcome.corpus, outcome.model, outcome.model.scorer
    monkeypatch.setattr(remembered, "_MOST_BYTES", bytes_a_comparison * outcome.compared * len(scorer.weights.table))
    known, passed = remembered.Remembered(corpus, model, outcome.blockers), []
    for shift in (0, 15, -6):  # answers move the screen, so pairs come and go
        other = replace(model, scorer=scorer._replace(screen=scorer.screen._replace(bar=scorer.screen.bar + shift)))
        expected = score_pairs(corpus, other, outcome.candidates).scores
        np.testing.assert_array_equal(known.scored(other).scores, expected)
        passed.append((expected > expected.min()).sum())
    assert passed[1] < passed[0]


def test_comparing_from_a_memo_that_keeps_being_overwritten(outcome):
    comparer, pairs = outcome.corpus.comparer(outcome.model.swaps), outcome.candidates[:20_000]
    afresh, crowded = (replace(comparer, memo=np.zeros((slots, 4), np.uint64)) for slots in (1, 64))
    for other in (comparer, crowded):
        for ours, expected in zip(other.compare_all(pairs), afresh.compare(pairs), strict=True):
            np.testing.assert_array_equal(ours, expected)


def test_dropping_repeated_candidates_loses_none(outcome, monkeypatch):
    monkeypatch.setattr(keys, "_drop_repeats", lambda found, seen: len(found))
    every = keys.key_pairs(outcome.job.records, outcome.corpus.rarity, outcome.model.keys)
    monkeypatch.undo()
    np.testing.assert_array_equal(pair_keys(*replace(outcome).candidates.T), every)


def test_a_formula_reads_all_of_a_long_text():
    start = "the same long story " * 100
    table = pd.DataFrame({"name": ["Ann Lee"] * 3, "story": [start + end for end in ("north", "south", "North.")]})
    rules = ["let both = name + story", "let copy = letters of story", "let end = last 5 of copy"]
    for guarded in ("story", "both", "end"):
        assert mfdmatch.link(table, rules=[*rules, f"require {guarded}"]).cluster_ids.tolist() == [1, 2, 1]
