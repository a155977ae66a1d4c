import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from click.testing import CliRunner
from faker import Faker

import mfdmatch
from mfdmatch import MfdmatchError
from mfdmatch.cli import cli

FIRMS = pd.DataFrame(
    {
        "id": [11, 12, 13, 14],
        "company": ["Acme Tools Inc", "Bolt Freight Ltd", "Hale Dental Practice", "Quill Paper Mills"],
        "staff": [5, 60, 7, 80],
    }
)
BILLS = pd.DataFrame(
    {"id": list("abcd"), "vendor": ["Bolt Freight Ltd.", "Zenith Bakery", "ACME TOOLS, INC", "Bolt Freigth Ltd"]},
    index=[7, 7, 8, 9],
)
ON = {"vendor": "company"}
STREETS = pd.DataFrame(
    {
        "id": ["s1", "s2", "s3"],
        "street": ["12 High Street", "12 High Street", "4 Mill Lane"],
        "town": ["Ely", "Stow on the Wold", "Ely"],
    }
)


def matches(joined):
    return [None if pd.isna(id) else id for id in joined["match_id"]]


def test_every_left_row_once_with_its_match():
    joined = mfdmatch.join(BILLS, FIRMS, on=ON)
    added = ["match_id", "match_score", "runner_up_id", "runner_up_score", "id_right", "company", "staff"]
    assert list(joined.columns) == ["id", "vendor", *added] and joined[["id", "vendor"]].equals(BILLS)
    assert matches(joined) == [12, None, 11, 12] and joined["staff"].dtype == "Int64"
    unmatched = joined.iloc[1]
    assert unmatched[["match_score", "company"]].isna().all() and unmatched["runner_up_score"] < 0.4
    assert (joined["runner_up_id"] != joined["match_id"].fillna(0)).all()


def test_cardinality_labels_and_rules():
    assert matches(mfdmatch.join(BILLS, FIRMS, on=ON, cardinality="1:1")) == [12, None, 11, None]
    labelled = mfdmatch.join(BILLS, FIRMS, on=ON, labels=[("b", 14, "same"), ("c", 11, "different")])
    assert matches(labelled)[:3] == [12, 14, None] and 11 not in labelled.iloc[2].dropna().tolist()
    assert matches(mfdmatch.join(BILLS, FIRMS, on=ON, rules=["require vendor"])) == [12, None, 11, None]


def test_labels_teach_it_about_the_other_rows():
    fake, rng = Faker(), np.random.default_rng(0)
    fake.seed_instance(0)
    names, items = [fake.unique.name() for _ in range(200)], [fake.unique.bs() for _ in range(200)]
    left = pd.DataFrame({"id": range(200), "customer": names, "item": items, "price": rng.uniform(1, 90, 200).round(2)})
    right = left.assign(customer=np.roll(names, 1))  # the same item and price, but another customer
    labels = [(row, row + 1, "same") for row in range(10)] + [(row, row, "different") for row in range(10, 20)]
    before, after = (mfdmatch.join(left, right, labels=given)["match_id"][20:-1] for given in (None, labels))
    assert (before == before.index + 1).sum() < 20 and (after == after.index + 1).sum() > 160


def test_the_result_is_of_the_left_tables_kind(tmp_path):
    left = pl.DataFrame({"vendor": ["Acme Tools Inc"], "match_id": [True]})
    joined = mfdmatch.join(left, FIRMS, on=ON)
    assert joined["match_id"].to_list() == [11] and joined["input_match_id"].to_list() == [True]
    assert mfdmatch.join(left.lazy(), FIRMS, on=ON).collect().equals(joined)
    left.write_csv(tmp_path / "l.csv")
    assert isinstance(mfdmatch.join(tmp_path / "l.csv", FIRMS, on=ON), pa.Table)


@pytest.mark.parametrize("on", [None, "street"])
@pytest.mark.parametrize("street", ["12 High Street", "12 Hihg Street"])
def test_a_tie_gives_no_match_and_shows_both(tmp_path, on, street):
    left = pd.DataFrame({"street": [street, "4 Mill Lane"]})
    joined = mfdmatch.join(left, STREETS, on=on, ties=tmp_path / "t.csv")
    assert matches(joined) == [None, "s3"] and joined["runner_up_id"][0] in ("s1", "s2")
    assert sorted(pd.read_csv(tmp_path / "t.csv")["right_town"]) == ["Ely", "Stow on the Wold"]
    assert matches(mfdmatch.join(left, STREETS, on=on, labels=[(1, "s2", "same")])) == ["s2", "s3"]


def test_copies_of_a_row_and_a_column_that_decides_are_no_tie():
    left = pd.DataFrame({"street": ["12 High Street"]})
    assert matches(mfdmatch.join(left, STREETS[["street"]])) == [1]
    assert matches(mfdmatch.join(left.assign(town="Ely"), STREETS)) == ["s1"]


def test_empty_tables():
    assert matches(mfdmatch.join(BILLS, FIRMS[:0], on=ON)) == [None] * 4
    assert mfdmatch.join(BILLS[:0], FIRMS, on=ON).shape == (0, 9)


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"road": ["12 High Street", "4 Mill Lane"]}).to_csv("l.csv", index=False)
    STREETS.to_csv("r.csv", index=False)
    failed = CliRunner().invoke(cli, ["join", "l.csv", "r.csv", "--on", "raod=street"])
    assert failed.exit_code == 2 and "did you mean road?" in failed.stderr and len(list(tmp_path.iterdir())) == 2
    done = CliRunner().invoke(cli, ["join", "l.csv", "r.csv", "--on", "road=street", "--report", "r.html"])
    assert "1 could be s1 or s2" in done.stderr and (tmp_path / "r.html").exists()
    assert matches(pd.read_csv("l.joined.csv")) == [None, "s3"]


def test_tables_with_nothing_in_common():
    with pytest.raises(MfdmatchError, match="no column in common.*--on A=B"):
        mfdmatch.join(BILLS, pd.DataFrame({"price": [1.5, 2.25]}))
