"""How results behave in Python and in notebooks."""

import pandas as pd
import polars as pl
import pytest

import mfdmatch
from mfdmatch import MfdmatchError

NAMES = ["Ada <b>Lovelace</b>", "Alan Turing", "ada <b>lovelace</b>"]


def test_to_polars_keeps_dtypes():
    frame = pl.DataFrame({"name": NAMES, "kind": pl.Series(["a"] * 3, dtype=pl.Enum(["a"])), "n": [1, None, 1]})
    linked = mfdmatch.link(frame).to_polars()
    assert linked.drop("cluster_id", "match_score").schema == frame.schema
    assert linked["cluster_id"].to_list() == [1, 2, 1] and linked["match_score"].to_list() == [1, None, 1]
    assert mfdmatch.link(pd.DataFrame({"name": NAMES})).to_polars()["name"].to_list() == NAMES


def test_a_mistake_in_a_list_of_rules_has_its_place():
    with pytest.raises(MfdmatchError, match="line 2: no column nme"):
        mfdmatch.link(pd.DataFrame({"name": NAMES}), rules=["require name\n", "unique nme"])
    with pytest.raises(MfdmatchError, match="a list of lines"):
        mfdmatch.link(pd.DataFrame({"name": NAMES}), rules=[5])


@pytest.mark.parametrize(
    "index", [["a", "b", "c"], [3, 1, 2], [(0, "x"), (0, "y"), (1, "x")], pd.date_range("2020", periods=3)]
)
def test_explain_by_the_index(index):
    result = mfdmatch.link(pd.DataFrame({"name": NAMES}, index=pd.Index(index)))
    assert result.explain(index[0], index[2]).together and not result.explain(index[0], index[1]).together
    assert result.explain(1, 3, index=False).together


def test_a_plain_index_needs_asking_for():
    result = mfdmatch.link(pd.DataFrame({"name": NAMES}))
    assert result.explain(1, 3).together and result.explain(0, 2, index=True).together
    with pytest.raises(MfdmatchError, match="add index=True"):
        result.explain(0, 2)


def test_notebooks_show_cells_as_text():
    table = pd.DataFrame({"name": NAMES, "k": "x"})
    values = pd.Series(["<b>California"] * 3 + ["<b>Calfornia"], name="state")
    for shown in (mfdmatch.link(table), mfdmatch.check(table, "k -> name"), mfdmatch.dedupe_categories(values)):
        assert "&lt;b&gt;" in shown._repr_html_() and "<b>" not in shown._repr_html_()


def test_maps_know_their_columns():
    frame = pd.DataFrame({"state": ["California", "California", "CA"], "colour": "red"})
    maps = mfdmatch.CategoryDeduplicator().fit(frame).maps_
    assert [own.column for own in maps] == ["state", "colour"]
    assert "of 'state'" in repr(maps[0]) and "'CA' -> 'California'" in repr(maps[0])
