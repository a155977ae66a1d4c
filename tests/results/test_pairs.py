from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mfdmatch
from mfdmatch.results import pairs

FLIGHTS = Path(__file__).parents[2] / "datasets/flights.csv"


def test_every_pair_of_a_cluster_side_by_side(monkeypatch):
    monkeypatch.setattr(pairs, "_CHUNK_BYTES", 100_000)
    table = pd.read_csv(FLIGHTS, keep_default_na=False)
    result = mfdmatch.link(table)
    found = result.pairs
    assert list(found.columns[:5]) == ["left_id", "right_id", "match_score", "left_SRC", "right_SRC"]
    expected = [pair for _, ids in table["id"].groupby(result.cluster_ids) for pair in combinations(ids, 2)]
    assert list(zip(found["left_id"], found["right_id"], strict=True)) == expected
    assert found["right_FLIGHT"].tolist() == table["FLIGHT"][found["right_id"]].tolist()
    assert found["match_score"].between(0, 1).all() and found["match_score"].median() > 0.5


def test_identical_rows_are_pairs_and_a_repeated_id_is_a_column():
    found = mfdmatch.link(pd.DataFrame({"id": [7, 7, 8, 7], "name": ["Ada", "Ada", "Tom", "Ada"]})).pairs
    assert found.iloc[:, :3].to_numpy().tolist() == [[1, 2, 1], [1, 4, 1], [2, 4, 1]] and found.columns.is_unique


def test_two_tables_pair_across():
    left = pd.DataFrame({"id": ["a", "b", "c"], "name": ["Tom Kay", "Ada Byron", "Ada Byron"]})
    right = pd.DataFrame({"id": ["a", "b"], "who": ["Ada Byron", "Jean Sammet"], "age": [36, 89]})
    found = mfdmatch.link(left, right, rules="pair name with who", cardinality="n:m").pairs
    assert found[["left_id", "right_id", "left_name", "right_who", "right_age"]].to_numpy().tolist() == [
        [id, "a", "Ada Byron", "Ada Byron", 36] for id in "bc"
    ]


@pytest.mark.parametrize("names", [[], ["Ada", "Zbigniew"]])
def test_no_pairs_still_has_columns(names):
    found = mfdmatch.link(pd.DataFrame({"name": pd.Series(names, dtype=str)})).pairs
    assert found.shape == (0, 6)


def test_a_huge_cluster_lists_each_row_once():
    with pytest.warns(UserWarning, match="only against the first"):
        found = mfdmatch.link(pd.DataFrame({"name": ["Ada Byron"] * 5000 + ["Tom Kay"] * 3})).pairs
    assert found["cluster_id"].value_counts().to_dict() == {1: 4999, 2: 3}
    rows, cut = pairs.matched_rows(np.ones(8000, int), 4000)
    assert (len(rows), len(np.unique(rows)), cut) == (7999, 8000, 1)


def test_a_category_map_comes_from_the_clusters():
    towns = ["Manchester", "Manchester", "Manchestre"] * 4 + ["Leeds"] * 6
    result = mfdmatch.link(pd.DataFrame({"key": np.repeat(list("abcdef"), 3), "Town": towns}), rules="match when key")
    assert result.category_map("town")["Manchestre"] == "Manchester"
    with pytest.raises(mfdmatch.MfdmatchError, match="did you mean Town"):
        result.category_map("twon")


def test_parts_stay_small_where_a_few_rows_are_long(monkeypatch):
    monkeypatch.setattr(pairs, "_CHUNK_BYTES", 10_000)
    table = pd.DataFrame({"key": ["ada"] * 6 + list(map(str, range(200))), "note": ["x" * 2000] * 6 + [""] * 200})
    result = mfdmatch.link(table, rules="column key: code\nmatch when key\nrequire key\nignore note")
    assert [part.num_rows for part in result.pair_tables()] == [2] * 7 + [1]
