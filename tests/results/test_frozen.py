from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mfdmatch
from mfdmatch import MfdmatchError
from mfdmatch.results import frozen

ADA, TOM, GRACE = "Ada Byron", "Tom Kilburn", "Grace Hopper"
STORED = Path(__file__).parents[1] / "stored/format-1"


def table(**names):
    return pd.DataFrame({"id": list(names), "name": list(names.values())})


def earlier(**clusters):
    return pd.DataFrame({"id": list(clusters), "cluster_id": list(clusters.values())})


def test_earlier_rows_keep_their_ids_and_merges_are_only_listed():
    now = table(x=GRACE, a=ADA, b=ADA, c=ADA, d=TOM, e="Jean Sammet", y=ADA, z=GRACE, w=TOM)
    result = mfdmatch.link(now, previous=earlier(a=5, b=9, c=9, d=7, e=7, gone=20), frozen=True)
    assert result.cluster_ids.tolist() == [21, 5, 9, 9, 7, 7, 9, 21, 7]
    assert result.changes.to_pandas().to_numpy().tolist() == [["merge not made", 5, 5, 1], ["merge not made", 9, 5, 2]]
    assert "5 + 9 -> 5" in result.summary and "2 joined earlier clusters, 2 are in 1 new one" in result.summary
    assert np.isnan(result.match_scores).tolist() == [False, True] + [False] * 7
    assert sorted(result.merged()["cluster_id"]) == [5, 7, 9, 21] and len(result.pairs) == 7
    assert not result.explain("a", "b").together and "frozen" in result.explain("d", "e").reason


def test_neither_rules_nor_labels_move_an_earlier_row():
    now = table(a=ADA, b=ADA, c=TOM, d=GRACE, x="Jean Sammet").assign(k=list("ppqqr"))
    labels = [("a", "b", "different"), ("a", "c", "same"), ("x", "d", "same")]
    result = mfdmatch.link(now, previous=earlier(a=1, b=1, c=2, d=3), frozen=True, labels=labels, rules="match when k")
    assert result.cluster_ids.tolist() == [1, 1, 2, 3, 3]


@pytest.mark.parametrize("options", [{"rules": "require born"}, {"labels": [("x", "b", "different")]}])
def test_a_new_row_must_suit_the_whole_of_an_earlier_cluster(options):
    now = table(a=ADA, b=TOM, x=ADA).assign(born=["", "1921", "1815"])
    result = mfdmatch.link(now, on="name", previous=earlier(a=1, b=1), frozen=True, **options)
    assert result.cluster_ids.tolist() == [1, 1, 2]


def test_no_new_rows_and_no_earlier_ones():
    rows = table(a=ADA, b=ADA)
    assert mfdmatch.link(rows, previous=earlier(a=4, b=2), frozen=True).cluster_ids.tolist() == [4, 2]
    assert mfdmatch.link(rows, previous=mfdmatch.link(rows[:0]), frozen=True).cluster_ids.tolist() == [1, 1]


def test_two_files_keep_their_cardinality():
    left, right = table(a=ADA, b=TOM), table(p=ADA, q=ADA, r=TOM)
    before = mfdmatch.link(left, right[:1], cardinality="1:1")
    result = mfdmatch.link(left, right, cardinality="1:1", previous=before, frozen=True)
    assert result.cluster_ids.tolist() == [1, 2, 1, 3, 2]


@pytest.mark.parametrize("keys", [False, True])
def test_comparing_only_new_rows_places_them_alike(monkeypatch, keys):
    people = pd.read_csv(STORED / "linked.csv", dtype=str).drop(columns=["cluster_id", "match_score"])
    if keys:
        monkeypatch.setattr("mfdmatch.pipeline.candidates.SMALL", 0)
    before = mfdmatch.link(people[:-50], model=STORED / "people.model")
    whole = mfdmatch.link(people, model=before, previous=before, frozen=True)
    monkeypatch.setattr(frozen, "SMALL", 0)
    quick = mfdmatch.link(people, model=before, previous=before, frozen=True)
    assert quick.outcome.compared < whole.outcome.compared / 4
    assert quick.cluster_ids[:-50].tolist() == before.cluster_ids.tolist()
    joined = [np.minimum(result.cluster_ids[-50:], before.cluster_ids.max() + 1) for result in (quick, whole)]
    assert np.mean(np.equal(*joined)) >= 0.96


def test_the_output_of_another_table_is_refused():
    people = pd.read_csv(STORED / "linked.csv", dtype=str)
    rows = people[:20].drop(columns=["cluster_id", "match_score"])
    for other, words in [
        (people[20:40], "no row of the earlier result is in"),
        (people[20:40].assign(id=rows["id"].to_numpy()), "the output of another table"),
        (rows[["id"]].assign(colour="red", cluster_id=1), "no column in common"),
    ]:
        with pytest.raises(MfdmatchError, match=words):
            mfdmatch.link(rows, previous=other, frozen=True)
    with pytest.raises(MfdmatchError, match="name that with --previous"):
        mfdmatch.link(rows, frozen=True)
