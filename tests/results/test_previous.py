import pandas as pd
import pytest

import mfdmatch

ADA, TOM, GRACE, JEAN = "Ada Byron", "Tom Kilburn", "Grace Hopper", "Jean Sammet"


def table(**names):
    return pd.DataFrame({"id": list(names), "name": list(names.values())})


def test_ids_are_kept_and_merges_and_splits_listed():
    earlier = pd.DataFrame({"id": list("abcdefg"), "cluster_id": [7, 7, 7, 4, 5, 10**15, 2]})
    now = table(new=JEAN, g="Alan Kay", a=GRACE, b=ADA, c=ADA, e=TOM, d=TOM, more=ADA)
    result = mfdmatch.link(now, previous=earlier)
    assert result.cluster_ids.tolist() == [10**15 + 1, 2, 10**15 + 2, 7, 7, 4, 4, 7]
    assert result.changes.to_pandas().to_numpy().tolist() == [
        ["merge", 4, 4, 1],
        ["merge", 5, 4, 1],
        ["split", 7, 7, 2],
        ["split", 7, 10**15 + 2, 1],
    ]
    assert all(part in result.summary for part in ("2 rows new, 1 gone", "1 merge, 1 split", "4 + 5 -> 4", "7 -> 7 + "))
    assert set(result.merged()["cluster_id"]) == set(result.cluster_ids) and set(result.pairs["cluster_id"]) == {4, 7}


def test_rows_without_ids_are_known_by_their_cells():
    earlier = mfdmatch.link(pd.DataFrame({"name": [ADA, TOM, ADA]}))
    result = mfdmatch.link(pd.DataFrame({"name": [GRACE, TOM, ADA, ADA, ADA]}), previous=earlier)
    assert result.cluster_ids.tolist() == [3, 2, 1, 1, 1] and "2 rows new, 0 gone" in result.summary


def test_two_files_that_share_ids(tmp_path):
    for name, rows in {"l": table(a=ADA, b=TOM), "r": table(a=GRACE, b=JEAN), "r2": table(b=JEAN, a=GRACE)}.items():
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
    earlier = mfdmatch.link(tmp_path / "l.csv", tmp_path / "r.csv").to_pandas()[::-1]
    assert mfdmatch.link(tmp_path / "l.csv", tmp_path / "r2.csv", previous=earlier).cluster_ids.tolist() == [1, 2, 4, 3]


def test_an_empty_table_before_or_after():
    rows = table(a=ADA)
    assert mfdmatch.link(rows, previous=mfdmatch.link(rows[:0])).cluster_ids.tolist() == [1]
    assert "1 gone" in mfdmatch.link(rows[:0], previous=mfdmatch.link(rows)).summary


@pytest.mark.parametrize(
    ("earlier", "problem"),
    [
        ({"id": ["a"]}, "no cluster_id column"),
        ({"id": ["a"], "cluster_id": ["x"]}, "row 1: the cluster_id is 'x'"),
        ({"id": ["a", "a"], "cluster_id": [1, 2]}, "row 2: the id 'a' is repeated"),
        ({"key": ["a"], "cluster_id": [1]}, "no column 'id'"),
        ({"id": ["a"], "source_file": ["l"], "cluster_id": [1]}, "comes from two files"),
    ],
)
def test_bad_earlier_outputs(earlier, problem):
    with pytest.raises(mfdmatch.MfdmatchError, match=problem):
        mfdmatch.link(table(a=ADA), previous=pd.DataFrame(earlier))
