from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from mfdmatch.pipeline.components import Scored
from mfdmatch.pipeline.constraints import average_linkage
from mfdmatch.pipeline.job import Labels, Rows, prepare
from mfdmatch.rules.parse import parse_rules
from mfdmatch.tables import read_table


def cluster(table, scores, rules="", same=(), different=()):
    """Cluster rows by a matrix of scores."""
    labels = Labels(*(np.array(pairs, np.int32).reshape(-1, 2) for pairs in (same, different)))
    job = prepare(Rows([read_table(table)], [None]), parse_rules(rules), labels)
    pairs = np.array(list(combinations(range(job.records.size), 2)), np.int32)
    rows = job.row_of_record[pairs]
    scored = Scored(pairs, np.maximum(scores, scores.T)[rows[:, 0], rows[:, 1]].astype(np.float32))
    return average_linkage(job, scored, 0.5, "n:m").cluster_of[job.record_of_row]


def named(count):
    return pd.DataFrame({"name": [f"row {at}" for at in range(count)]})


def members(clusters):
    return [np.flatnonzero(clusters == label) for label in np.unique(clusters)]


def test_one_bridge_does_not_join_two_clusters():
    scores = np.kron(np.eye(2), np.full((3, 3), 0.95))
    scores[2, 3] = 0.9
    assert sorted(map(list, members(cluster(named(6), scores)))) == [[0, 1, 2], [3, 4, 5]]


@pytest.mark.parametrize("seed", range(10))
def test_no_two_clusters_are_left_that_average_above_the_threshold(seed):
    points = np.random.default_rng(seed).random((40, 2))
    scores = np.exp(-4 * np.linalg.norm(points[:, None] - points, axis=2))
    found = members(cluster(named(40), scores))
    assert 1 < len(found) < 30
    assert all(scores[np.ix_(a, b)].mean() < 0.5 for a, b in combinations(found, 2))
    assert all(scores[np.ix_(a, a)][np.triu_indices(len(a), 1)].mean() >= 0.5 for a in found if len(a) > 1)


@pytest.mark.parametrize("seed", range(15))
def test_guarantees_hold_between_any_two_rows_and_stop_no_other_merge(seed):
    rng = np.random.default_rng(seed)
    minute, amount, source = rng.integers(-40, 40, 50), rng.integers(90, 120, 50), rng.integers(0, 25, 50)
    timed = rng.random(50) < 0.8
    clocks = [f"{at % 1440 // 60}:{at % 60:02}" if known else "" for at, known in zip(minute, timed, strict=True)]
    table = named(50).assign(at=clocks, amount=amount, source=[f"s{at}" for at in source])
    rules = "require at within 30 min\nrequire amount within 15%\nunique source"

    def clash(a, b):
        late = timed[a] and timed[b] and abs(minute[a] - minute[b]) > 30
        return late or abs(amount[a] - amount[b]) * 100 > 15 * max(amount[a], amount[b]) or source[a] == source[b]

    found = members(cluster(table, rng.uniform(0.6, 1, (50, 50)), rules))
    assert not any(clash(a, b) for rows in found for a, b in combinations(rows, 2))
    assert all(any(clash(a, b) for a in first for b in second) for first, second in combinations(found, 2))


def test_labels_come_before_guarantees_and_scores():
    table = named(4).assign(kind=["x", "y", "z", "z"])
    found = cluster(table, np.ones((4, 4)), "require kind", same=[(0, 1)], different=[(2, 3)])
    assert found[0] == found[1] and len(set(found)) == 3


def test_many_neighbours_that_guarantees_forbid():
    table = named(200).assign(kind=[f"k{at % 70}" for at in range(200)])
    found = cluster(table, np.random.default_rng(0).uniform(0.6, 1, (200, 200)), "require kind")
    assert pd.factorize(found)[0].tolist() == [at % 70 for at in range(200)]
