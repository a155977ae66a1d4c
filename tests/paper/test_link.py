"""The four methods through `mfdmatch.link`."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mfdmatch
from datasets import people
from mfdmatch.evaluation.metrics import pairwise

ROOT = Path(__file__).parents[2]
every_method = pytest.mark.parametrize("method", ["wfed", "wfb", "whirl", "serf"])
papers_methods = pytest.mark.parametrize("method", ["wfed", "wfb"])
# The kinds of difference in the paper's Table 1: typos, short forms, two clocks, and durations up to 15 apart.
TWO_FLIGHTS = """ID,SRC,FLIGHT,DEP_CTY,DEST_CTY,DUR,DEP_TM,ARR_TM,TERM,GATE
a,skyfeed,IB-2041-MA-POR,Paris,Porto,72,09:55,11:07,T3,C8
b,airwatch,IB-2051-MAD-POR,Pariss,Porto,66,10:07 AM,11:13AM,T3,C8
c,gatelist,IB-2041-MAD-POT,Parix,Porto,62,10:03,11:05,T3,C8
d,trackit,IBB-2041-MAD-POR,Parie,Porta,64,10:03,11:07,T3,C8
e,skyfeed,IB-1386-MMN-TLS,Manchester,Toulouse,317,14:08,19:25,T4,B12
f,airwatch,IB-1366-MAN-TLS,Man,Toul,318,2:09 PM,7:27 PM,T4,B12
g,gatelist,IB-1386-MAN-TLS,Manchester,Toulouse,332,14:13,19:45,T4,B12
h,trackit,IBB-1386-MAN-TLS,Man,Toulousa,330,14:10,19:40,T4,B12
"""


def generated(**shape):
    return people.generate(replace(people.SHAPE, **shape), errors=0.5, seed=3)


@papers_methods
def test_eight_rows_give_two_flights_and_the_mfd_strengthens_every_row(method):
    table = pd.read_csv(io.StringIO(TWO_FLIGHTS))
    plain = mfdmatch.link(table, method=method, rules="ignore SRC")
    refined = mfdmatch.link(table, method=method, rules="ignore SRC\nDEP_CTY, DEST_CTY -> DUR within 15")
    assert plain.cluster_ids.tolist() == refined.cluster_ids.tolist() == [1] * 4 + [2] * 4
    assert (refined.match_scores > plain.match_scores + 0.03).all()


@papers_methods
def test_the_flights_rules_raise_f1(method):
    truth = pd.factorize(pd.read_csv(ROOT / "datasets/flights_truth.csv")["entity"])[0]
    plain, refined = (
        pairwise(mfdmatch.link(ROOT / "datasets/flights.csv", method=method, rules=rules).cluster_ids, truth).f1
        for rules in (None, ROOT / "rules/flights.mfd")
    )
    assert refined > max(plain, 0.9)


@every_method
@pytest.mark.parametrize(("blocker", "named"), [("auto", "k-means"), ("neighbours", "neighbours")])
def test_people_are_found(method, blocker, named):
    data = generated(rows=1500)
    result = mfdmatch.link(*data.tables, method=method, blocker=blocker)
    assert pairwise(result.cluster_ids, data.entity).f1 > 0.7
    assert named in result.summary


@every_method
def test_two_files_are_linked_one_to_one(method):
    data = generated(rows=1500, files=2)
    result = mfdmatch.link(*data.tables, method=method)
    assert "cardinality 1:1" in result.summary
    assert np.bincount(2 * result.cluster_ids + data.side).max() == 1
    assert pairwise(result.cluster_ids, data.entity, data.side).f1 > 0.7


@every_method
def test_guarantees_hold_over_whole_clusters(method):
    table = pd.DataFrame(
        {"name": ["Ada Byron"] * 3 + ["Tom Kilburn", "Zed"], "at": [0, 14, 28, 5, 6], "key": list("abcdd")}
    )
    rules = "ignore at, key\ncolumn at: number\nrequire at within 15\nmatch when key"
    first, middle, last, tom, zed = mfdmatch.link(table, method=method, rules=rules).cluster_ids
    assert first != last and middle in (first, last) and tom == zed != middle


@every_method
def test_labels_outrank_scores(method):
    table = pd.DataFrame({"name": ["Ada Augusta Byron King", "Ada Augusta Byron Kingg", "Tom", "Zed"]})
    labels = pd.DataFrame({"left_id": [1, 3], "right_id": [2, 4], "label": ["different", "same"]})
    assert mfdmatch.link(table, method=method).cluster_ids.tolist() == [1, 1, 2, 3]
    assert mfdmatch.link(table, method=method, labels=labels).cluster_ids.tolist() == [1, 2, 3, 3]


@every_method
def test_row_order_and_threads_change_nothing(method):
    table = generated(rows=3000).tables[0]
    first = mfdmatch.link(table, method=method, threads=1).to_pandas()
    second = mfdmatch.link(table.sample(frac=1, random_state=1), method=method, threads=3).to_pandas().sort_index()
    assert pd.factorize(second["cluster_id"])[0].tolist() == pd.factorize(first["cluster_id"])[0].tolist()
    assert first["match_score"].equals(second["match_score"])


@every_method
@pytest.mark.parametrize("names", [[], ["Ada"], ["Ada", "Zbigniew"], ["", "n/a", "Ada"]])
def test_nothing_to_match_is_a_success(method, names):
    table = pd.DataFrame({"name": pd.Series(names, dtype=str)})
    alone = list(range(1, len(names) + 1))
    assert mfdmatch.link(table, method=method).cluster_ids.tolist() == alone
    assert mfdmatch.link(table, table[:0], method=method).cluster_ids.tolist() == alone
