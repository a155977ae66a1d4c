from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import mfdmatch

FLIGHTS = Path(__file__).parents[2] / "datasets/flights.csv"


def merged(cells, rules=""):
    """The one cell that these become, beside a row that stays alone."""
    table = pd.DataFrame({"key": ["ada"] * len(cells) + ["zbigniew"], "x": [*cells, cells[-1]]})
    found = mfdmatch.link(table, rules=f"match when key\nrequire key\n{rules}").merged()
    assert found["cluster_size"].tolist() == [len(cells), 1]
    return found["x"][0]


@pytest.mark.parametrize(
    ("cells", "rules", "expected"),
    [
        (["", "n/a", "n/a", "Leeds"], "", "Leeds"),
        (["York", "York", "LEEDS", "Leeds", "leeds", "Leeds"], "", "Leeds"),
        (["- , SD", "- , SD", "Pierre, SD"], "column x: text", "Pierre, SD"),
        (["Lee, N/A", "Lee", "Lee, N/A"], "column x: name\nmerge x: longest", "Lee"),
        (["Pierre,", "Pierre, SD", "Pierre,"], "column x: text\nmerge x: first", "Pierre, SD"),
        (["1 High St, , York", "1 High St, , York", "1 High St"], "column x: text", "1 High St, , York"),
        (["n/a", "n/a", "- , SD"], "column x: text", "- , SD"),
        (["", "unknown"], "", "unknown"),
        (["$1,000.50", "", "9.5", "20.5"], "", "20.5"),
        (["1.5", "2.5", "7.5", "7.5"], "", "7.5"),
        (["11:58 PM", "00:07", "12:03 am", "Contact us"], "column x: time", "12:03 am"),
        (["2020-01-05", "3 Feb 2019", "Dec 1, 2021"], "", "2020-01-05"),
        (["2020-01-05", "3 Feb 2019", "Dec 1, 2021"], "merge x: max", "Dec 1, 2021"),
        (["", "10.5", "-9.5"], "merge x: min", "-9.5"),
        (["0.1", "0.2", ""], "column x: number\nmerge x: sum", "0.3"),
        ([1, 2, 2], "column x: number\nmerge x: sum", 5),
        ([1, 2], "column x: number\nmerge x: mean", 1.5),
        (["Al", "Al", "Alan"], "merge x: longest", "Alan"),
        (["", "Alan", "Al", "Alan"], "merge x: shortest", "Al"),
        (["", "Al", "Alan", "Alan"], "merge x: first", "Al"),
        (["Alan", "Alan", "Al", ""], "merge x: last", "Al"),
        (["Al", "", "AL", "Alan"], "merge x: all", "Al | Alan"),
        (["", ""], "merge x: sum", ""),
    ],
)
def test_policies(cells, rules, expected):
    assert merged(cells, rules) == expected


def test_row_order_changes_only_the_id():
    table = pd.read_csv(FLIGHTS, dtype=str, keep_default_na=False)
    first, second = (mfdmatch.link(rows).merged() for rows in (table, table[::-1]))
    assert list(first.columns) == [*table.columns, "cluster_id", "cluster_size"] and first["cluster_size"].sum() == 600
    cells = [sorted(found.drop(columns=["id", "cluster_id"]).to_numpy().tolist()) for found in (first, second)]
    assert cells[0] == cells[1]


def test_paired_columns_become_one():
    left = pd.DataFrame({"id": [0, 1], "name": ["Ada Byron", "Tom Kay"], "town": ["", "York"]})
    right = pl.DataFrame({"id": [5, 6], "who": ["Ada Byron"] * 2, "town": ["Leeds", None], "age": [None, 36]})
    found = mfdmatch.link(left, right, rules="pair name with who\nmatch when name\nmerge id: all", cardinality="n:m")
    assert found.merged_arrow().to_pydict() == {
        "left_id": ["0", "1"],
        "right_id": ["5 | 6", None],
        "name": ["Ada Byron", "Tom Kay"],
        "town": ["Leeds", "York"],
        "age": [36, None],
        "cluster_id": [1, 2],
        "cluster_size": [3, 1],
    }


def test_no_rows():
    assert mfdmatch.link(pd.DataFrame({"name": pd.Series([], dtype=str)})).merged().shape == (0, 3)


@pytest.mark.parametrize(
    ("rules", "problem"),
    [
        ("merge DEP_CTY: median", "line 1: `median` needs numbers or times, and DEP_CTY is a"),
        ("merge DEP_TM: sum", "Use median, min or max"),
        ("merge id: max", "which is the id"),
        ("let n = number of FLIGHT\nmerge n: max", "line 2: n is derived"),
        ("merge DURR: max", "did you mean DUR"),
    ],
)
def test_a_policy_must_fit_its_column(rules, problem):
    with pytest.raises(mfdmatch.MfdmatchError, match=problem):
        mfdmatch.link(FLIGHTS, rules=rules)
