import pandas as pd
import pytest
from click.testing import CliRunner

import mfdmatch
from mfdmatch import MfdmatchError
from mfdmatch.cli import cli

PAYMENTS = pd.DataFrame(
    {
        "Customer name": ["Ada Lovelace", "Alan Turing", "ADA LOVELACE", "Alan Turing", "", ""],
        "item": ["red kettle", "red kettle", "garden hose", "desk lamp", "desk lamp", "desk lamp"],
        "shop": ["Oslo", "Oslo", "Lund", "Oslo", "Oslo", "Oslo"],
    }
)


def test_equal_values_are_one_thing_and_blanks_stay_alone():
    assert mfdmatch.link(PAYMENTS, on="customer_name").cluster_ids.tolist() == [1, 2, 1, 2, 3, 4]


def test_rules_and_labels_still_count():
    result = mfdmatch.link(PAYMENTS, on=["Customer name"], rules=["require shop"], labels=[(2, 4, "different")])
    assert result.cluster_ids.tolist() == [1, 2, 3, 4, 5, 6]


def test_a_model_keeps_it_and_refuses_another(tmp_path):
    mfdmatch.link(PAYMENTS, on="Customer name").save(tmp_path / "m")
    for on in (None, "customer name"):
        assert mfdmatch.link(PAYMENTS, model=tmp_path / "m", on=on).cluster_ids.tolist() == [1, 2, 1, 2, 3, 4]
    with pytest.raises(MfdmatchError, match="it lacks `on item`"):
        mfdmatch.link(PAYMENTS, model=tmp_path / "m", on="item")


def test_a_column_named_id_can_be_matched_on():
    left, right = pd.DataFrame({"id": ["A-17", "B-22"], "x": ["p", "q"]}), pd.DataFrame({"id": ["b 22"], "x": ["p"]})
    assert mfdmatch.link(left, right, on="id").cluster_ids.tolist() == [1, 2, 2]


@pytest.mark.parametrize("on", [["--on", "customer name", "--on", "shop"], ["--on", "customer name,shop"]])
def test_from_the_command_line(tmp_path, on):
    PAYMENTS.to_csv(tmp_path / "in.csv", index=False)
    done = CliRunner().invoke(cli, ["link", str(tmp_path / "in.csv"), *on, "-o", str(tmp_path / "out.csv")])
    clusters = pd.read_csv(tmp_path / "out.csv")["cluster_id"]
    assert "ignored: item" in done.stderr and clusters[1] == clusters[3] != clusters[0]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"on": "itme"}, "no column 'itme' to match on.*did you mean item"),
        ({"on": []}, "names no column"),
        ({"on": "item=shop"}, "A=B pairs a column of one file with one of another"),
        ({"on": "item", "rules": "ignore item"}, "ignored by the rules"),
    ],
)
def test_misuse(options, words):
    with pytest.raises(MfdmatchError, match=words):
        mfdmatch.link(PAYMENTS, **options)


def test_a_column_that_only_one_of_two_files_has():
    with pytest.raises(MfdmatchError, match="only one file has a column item"):
        mfdmatch.link(PAYMENTS, PAYMENTS[["shop"]], on="item")


def test_suggest_proposes_to_ignore_what_is_about_the_row():
    table = PAYMENTS.assign(source=["web", "till"] * 3)
    assert "ignore source" in mfdmatch.suggest(table)
