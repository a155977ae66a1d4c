from pathlib import Path

import pandas as pd
import pytest

import mfdmatch
from mfdmatch import MfdmatchError

TABLE = pd.read_csv(Path(__file__).parents[2] / "datasets/flights.csv", dtype=str).rename(columns={"id": "key"})
RULES = "ignore SRC\nrequire DUR within 60"


@pytest.fixture(scope="module")
def fitted():
    return mfdmatch.link(TABLE, rules=RULES, id="key")


def test_a_saved_model_brings_its_rules_and_id(fitted, tmp_path):
    fitted.save(tmp_path / "m")
    again = mfdmatch.link(TABLE.assign(note="new").iloc[:, ::-1], model=tmp_path / "m")
    assert again.cluster_ids.tolist() == fitted.cluster_ids.tolist()
    assert "require DUR within 60" in again.summary and "not in the model" in again.explain(0, 1)
    assert set(again.merged()["note"]) == {"new"}


def test_rules_may_differ_in_comments_and_merge_policies(fitted):
    again = mfdmatch.link(TABLE, rules=f"# a note\n{RULES}\nmerge SRC: all", model=fitted)
    assert again.merged()["SRC"].str.contains(" | ", regex=False).any()


@pytest.mark.parametrize(
    ("tables", "options", "problem"),
    [
        ([TABLE.drop(columns=["DUR", "GATE"])], {}, "has no column DUR, GATE, which the model was fitted with"),
        ([TABLE, TABLE], {}, "fitted on one file, and this job has two files"),
        ([TABLE], {"method": "wfed"}, "only method auto has a model"),
        ([TABLE], {"rules": "ignore SRC"}, "different rules: it has `require DUR within 60`"),
        ([TABLE[:3]], {"id": "FLIGHT"}, "cannot be the id"),
    ],
)
def test_a_model_that_does_not_fit(fitted, tables, options, problem):
    with pytest.raises(MfdmatchError, match=problem):
        mfdmatch.link(*tables, model=fitted, **options)


def test_other_methods_have_no_model(tmp_path):
    with pytest.raises(MfdmatchError, match="wfb fits none"):
        mfdmatch.link(TABLE[:20], method="wfb").save(tmp_path / "m")
