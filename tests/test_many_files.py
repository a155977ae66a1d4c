from string import ascii_lowercase

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import mfdmatch
from mfdmatch import MfdmatchError
from mfdmatch.cli import cli

FILES = {
    "north.csv": "id,name,born,email\n1,Ada Lovelace,25/12/1915,ada@x.org\n2,Alan Turing,03/06/1912,alan@y.org\n"
    "3,Ada Lovelace,25/12/1915,ada@x.org\n",
    "south.csv": "id,Name,born,contact\n1,Alan Turing,06/03/1912,alan@y.org\n2,Grace Hopper,12/29/1906,grace@z.org\n",
    "web.csv": "id,mail,full name,born\n1,grace@z.org,Grace Hopper,1906-12-29\n2,ada@x.org,Ada Lovelace,1915-12-25\n",
}
CLUSTERS = [1, 2, 1, 2, 3, 3, 1]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)


def test_duplicates_within_and_across_with_each_files_own_spelling():
    result = mfdmatch.link(*FILES, rules="require born")
    assert result.cluster_ids.tolist() == CLUSTERS
    assert "email = contact = mail" in result.summary and "name = Name = full name" in result.summary
    assert result.to_pandas()["source_file"].tolist() == ["north.csv"] * 3 + ["south.csv"] * 2 + ["web.csv"] * 2


def test_unique_source_file_says_that_each_is_clean():
    result = mfdmatch.link(*FILES, rules="unique source_file")
    linked = result.to_pandas()
    assert not linked.duplicated(["cluster_id", "source_file"]).any() and linked["cluster_id"].nunique() == 4
    assert "input_source_file" not in linked and len(result.merged()) == 4
    assert mfdmatch.check(result.to_arrow(), "unique source_file").passed
    assert not mfdmatch.check(mfdmatch.link(*FILES).to_arrow(), "unique source_file").passed
    assert mfdmatch.link("north.csv", "web.csv", rules="unique source_file").to_pandas()["cluster_id"].nunique() == 4


def test_ids_name_their_file_in_labels_pairs_and_explanations():
    result = mfdmatch.link(*FILES, labels=[("north.csv:2", "south.csv:1", "different")])
    assert not result.explain("north.csv:2", "south.csv:1").together
    pairs = result.pairs.set_index(["left_id", "right_id"])
    assert len(pairs) == 4 and pairs.loc["south.csv:2", "web.csv:1"]["right_email"] == "grace@z.org"
    with pytest.raises(MfdmatchError, match="write it like north.csv:1"):
        result.explain(1, 2)


def test_every_output_of_the_command():
    outputs = ["-o", "o.csv", "--merged", "m.csv", "--pairs", "p.csv", "--report", "r.html", "--save", "model"]
    assert CliRunner().invoke(cli, ["link", *FILES, *outputs]).exit_code == 0
    merged = pd.read_csv("m.csv", dtype=str).fillna("")
    assert merged[["north_id", "south_id", "web_id"]].to_numpy().tolist() == [
        ["1", "", "2"],
        ["2", "1", ""],
        ["", "2", "1"],
    ]
    assert mfdmatch.link(*FILES, model="model").cluster_ids.tolist() == CLUSTERS
    truth = pd.read_csv("o.csv")[["source_file", "id"]].assign(entity=CLUSTERS)[::-1]
    assert mfdmatch.evaluate("o.csv", truth).f1 == 1
    assert mfdmatch.evaluate("o.csv", pd.read_csv("p.csv")[["left_id", "right_id"]]).f1 == 1
    found = mfdmatch.Matcher("o.csv", "model").match(
        {"full name": "Alan Turing", "mail": "alan@y.org", "born": "1912-06-03"}
    )
    assert found["cluster_id"] == "2"


def test_a_file_more_and_one_renamed_keep_their_ids(tmp_path):
    earlier = mfdmatch.link("north.csv", "south.csv").to_pandas().assign(cluster_id=[7, 8, 7, 8, 9])
    (tmp_path / "south.csv").rename("south2.csv")
    result = mfdmatch.link("web.csv", "south2.csv", "north.csv", previous=earlier, frozen=True)
    assert result.cluster_ids.tolist() == [9, 7, 8, 9, 7, 8, 7]


def test_frames_and_suggested_rules():
    frames = [pd.read_csv(name) for name in FILES]
    result = mfdmatch.link(*frames, rules=mfdmatch.suggest(*frames))
    assert result.cluster_ids.tolist() == CLUSTERS and result.to_pandas()["source_file"].iloc[-1] == "table_3"


def test_a_file_with_nothing_in_common_is_named():
    with pytest.raises(MfdmatchError, match="DataFrame has no column in common with north.csv or web.csv"):
        mfdmatch.link("north.csv", pd.DataFrame({"price": [1.5, 2.25]}), "web.csv")


def test_two_lone_columns_are_paired_whatever_their_headers():
    words = ["".join(word) for word in np.random.default_rng(0).choice(list(ascii_lowercase), (60, 7))]
    typos = [word[:3] + word[4:] for word in words]
    result = mfdmatch.link(pd.DataFrame({"animal": words}), pd.DataFrame({"species": typos}))
    assert "animal = species" in result.summary and result.outcome.compared >= 60
