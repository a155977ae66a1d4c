import pandas as pd
import pytest

import mfdmatch
from mfdmatch import MfdmatchError

PEOPLE = pd.DataFrame({"id": ["a", "b", "=c", "d"], "name": ["Ada Byron", "Ada Byron", "Tom Kilburn", "Grace Hopper"]})


def test_a_file_parts_identical_rows_and_joins_unlike_ones(tmp_path):
    (tmp_path / "l.csv").write_text("left_id,right_id,note,label\na,b,twins,Different\n'=c, d,,same\nx,y,not seen,\n")
    a, b, c, d = mfdmatch.link(PEOPLE, labels=tmp_path / "l.csv").cluster_ids
    assert a != b and c == d


def test_labels_beat_rules():
    labels = pd.DataFrame({"left_id": ["a", "=c"], "right_id": ["b", "d"], "label": ["different", "same"]})
    result = mfdmatch.link(PEOPLE, rules="match when name\nrequire name", labels=labels)
    assert result.cluster_ids.tolist() == [1, 2, 3, 3]


def test_no_labels_change_nothing(tmp_path):
    (tmp_path / "l.csv").write_text("left_id,right_id,label\n")
    for labels in (tmp_path / "l.csv", []):
        assert mfdmatch.link(PEOPLE, labels=labels).cluster_ids.tolist() == [1, 1, 2, 3]


def test_shared_ids_are_left_then_right():
    left, right = PEOPLE[["name"]][1:], pd.DataFrame({"name": ["Jean Sammet", "Alan Kay"]})
    assert mfdmatch.link(left, right, labels=[(3, 1, "same")]).cluster_ids.tolist() == [1, 2, 3, 3, 4]
    with pytest.raises(MfdmatchError, match="no row with the id '3'; its ids are the row numbers, from 1 to 2"):
        mfdmatch.link(left, right, labels=[(1, 3, "same")])


def test_ids_that_tell_the_tables_apart_may_come_in_either_order():
    right = pd.DataFrame({"id": ["x", "y"], "name": ["Jean Sammet", "Alan Kay"]})
    assert mfdmatch.link(PEOPLE[1:], right, labels=[("y", "b", "same")]).cluster_ids.tolist() == [1, 2, 3, 4, 1]


@pytest.mark.parametrize(
    ("labels", "problem"),
    [
        ([("a", "b", "same"), ("b", "a", "different")], "row 2: the labels contradict each other"),
        ([("a", "b", "same"), ("b", "d", "same"), ("a", "d", "different")], "step by step: a - b - d"),
        ([("a", "a", "different")], "they are one row"),
        ([("a", "z", "same")], "row 1: DataFrame has no row with the id 'z'"),
        ([("a", "b", "maybe")], "'maybe'; write same or different"),
        ([("a", "b")], "a list of"),
        (pd.DataFrame({"left_id": ["a"], "right_id": ["b"]}), "no column label"),
    ],
)
def test_bad_labels(labels, problem):
    with pytest.raises(MfdmatchError, match=problem):
        mfdmatch.link(PEOPLE, labels=labels)
