from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from faker import Faker

import mfdmatch
from mfdmatch import Matcher, MfdmatchError
from mfdmatch.results.store import save_model

ROOT = Path(__file__).parents[2]
NONE = {"match_id": None, "cluster_id": None, "match_score": None}


@pytest.fixture(scope="module")
def flights():
    return pd.read_csv(ROOT / "datasets/flights.csv", dtype=str, keep_default_na=False)


@pytest.fixture(scope="module")
def fitted(flights):
    return mfdmatch.link(flights[60:], rules=ROOT / "rules/flights.mfd")


@pytest.fixture(scope="module")
def matcher(flights, fitted):
    return Matcher(flights[60:], fitted)


def test_held_out_rows_land_where_a_full_link_puts_them(flights, fitted, matcher):
    full = pd.Series(mfdmatch.link(flights, rules=ROOT / "rules/flights.mfd").cluster_ids, flights["id"])
    found = matcher.match(flights[:60])
    assert (full.reindex(found["match_id"]).to_numpy() == full[:60].to_numpy()).mean() >= 0.9
    found = found.dropna()
    assert found["cluster_id"].tolist() == pd.Series(fitted.cluster_ids, flights["id"][60:])[found["match_id"]].tolist()
    assert found["match_score"].between(0.3, 1).all()


def test_a_row_gets_the_same_answer_alone_and_in_any_container(flights, matcher):
    new = flights[:30].set_axis(range(100, 130))
    expected = matcher.match(pa.Table.from_pandas(new, preserve_index=False)).to_pylist()
    assert [matcher.match(row) for row in new.to_dict("records")] == expected
    assert matcher.match(new.to_dict("records") * 10) == expected * 10
    assert matcher.match(pl.from_pandas(new)).to_dicts() == expected
    assert matcher.match(new).index.tolist() == new.index.tolist()


@pytest.mark.parametrize("rules", [None, "let whole = given + family\nignore given, family"])
def test_a_row_takes_no_spelling_from_another_in_its_batch(rules):
    fake = Faker()
    fake.seed_instance(0)
    known = pd.DataFrame([{"given": fake.name(), "family": fake.name(), "firm": fake.company()} for _ in range(150)])
    known = pd.concat([known, known[:75].assign(firm=known["firm"][:75] + " Group")], ignore_index=True)
    matcher = Matcher(known, mfdmatch.link(known, rules=rules), threshold=0.01)
    spaced = known[:8].assign(given=known["given"][:8] + " Lee", firm=known["firm"][:8] + " Mills")
    run_together = [spaced.assign(**{name: spaced[name].str.replace(" ", "")}) for name in known]
    new = pd.concat([spaced, *run_together]).to_dict("records")
    alone = [matcher.match(row) for row in new]
    assert len({answer["match_score"] for answer in alone}) > 8
    assert matcher.match(new) == alone and matcher.match(new[::-1]) == alone[::-1]


def test_a_row_gets_the_same_candidates_at_any_place_in_its_batch(flights, matcher, monkeypatch):
    monkeypatch.setattr("mfdmatch.lookup.search._BUDGET", 12)  # as in a large table, only some postings are read
    new = flights[:40].assign(FLIGHT="", DEP_TM="", ARR_TM="").to_dict("records")
    together = matcher.match(new)
    assert any(answer["match_id"] for answer in together) and [matcher.match(row) for row in new] == together


def test_a_saved_model_and_a_linked_file_give_the_same(flights, fitted, matcher, tmp_path):
    save_model(fitted.outcome.model, tmp_path / "m")
    fitted.to_pandas().assign(cluster_id=lambda rows: "c" + rows["cluster_id"].astype(str)).to_csv(tmp_path / "k.csv")
    found, expected = Matcher(tmp_path / "k.csv", tmp_path / "m").match(flights[:60]), matcher.match(flights[:60])
    assert found["match_id"].equals(expected["match_id"])
    assert found["cluster_id"].dropna().tolist() == [f"c{number}" for number in expected["cluster_id"].dropna()]


def test_strangers_and_empty_rows_match_nothing(flights, matcher):
    stranger = {"FLIGHT": "ZQ-9-OOO-QQQ", "DEP_CTY": "Ulaanbaatar", "DEST_CTY": "Ouagadougou", "DUR": 2000}
    assert matcher.match([stranger, {"FLIGHT": None}, {}]) == [NONE] * 3
    assert matcher.match({}) == NONE and matcher.match([]) == [] and matcher.match(flights[:0]).empty


def test_a_guarantee_holds_against_every_row_of_the_cluster(flights):
    row = flights.iloc[0].to_dict()
    minutes = [f"10:{minute:02}" for minute in range(31)]
    known = pd.concat([pd.DataFrame([row] * 31).assign(DEP_TM=minutes, SRC=minutes), flights[1:]]).drop(columns="id")
    model = mfdmatch.link(known, rules="ignore SRC, DEP_TM\nrequire DEP_TM within 35 min\nunique SRC")
    matcher = Matcher(known.assign(cluster_id=np.maximum(np.arange(len(known)), 30)), model)

    def joins(**changes):
        return matcher.match(row | {"SRC": "new", "DEP_TM": "10:15"} | changes)["cluster_id"] == 30

    assert [joins(DEP_TM=time) for time in ("9:54", "9:55", "10:35", "10:36", "")] == [False, True, True, False, True]
    assert joins() and not any(joins(SRC=source) for source in minutes)


def test_match_when_joins_rows_that_share_nothing_else():
    known = pd.DataFrame({"id": [7, 8], "name": ["Ada King", "Alan Turing"], "passport": ["P1", "P2"], "age": [36, 41]})
    matcher = Matcher(known, mfdmatch.link(known, rules="ignore passport\nmatch when passport\nrequire age within 5"))
    assert matcher.match({"name": "Zoe", "passport": "p-2"}) == {"match_id": 8, "cluster_id": 2, "match_score": 1.0}
    assert matcher.match({"name": "Zoe", "passport": "P2", "age": 9}) == NONE


def test_with_two_files_new_rows_are_more_of_the_second(flights):
    left = flights.drop_duplicates("FLIGHT")[:40].drop(columns="SRC")
    right = left.rename(columns={"FLIGHT": "code"}).assign(GATE="")
    fitted = mfdmatch.link(left, right[:30], rules="pair FLIGHT with code\nmatch when FLIGHT", cardinality="1:1")
    assert Matcher(left, fitted).match(right)["match_id"].tolist() == left["id"].tolist()
    after = Matcher(fitted.to_arrow(), fitted).match(right)["match_id"]
    assert after[30:].tolist() == left["id"][30:].tolist()
    assert not after.isin(left["id"][:30]).any()  # those have their one partner


def test_mistakes_are_named(flights, fitted, matcher):
    with pytest.raises(MfdmatchError, match="no column DUR"):
        matcher.match(flights.drop(columns="DUR"))
    with pytest.raises(MfdmatchError, match="no column FLIGHT.*FLIGT"):
        matcher.match({"FLIGT": "AA-1", "DUR": 5})
    with pytest.raises(MfdmatchError, match="a dict for each"):
        matcher.match(["AA-1"])
    with pytest.raises(MfdmatchError, match="has no column GATE"):
        Matcher(flights.drop(columns="GATE"), fitted)
    with pytest.raises(MfdmatchError, match="no rows"):
        Matcher(flights[:0], fitted)
    with pytest.raises(MfdmatchError, match="is no model"):
        Matcher(flights, None)
