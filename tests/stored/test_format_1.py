"""Files as users saved them with commit 8074b65. Never write them again: a new format gets a new folder.

The model was fitted on `python -m datasets.people --rows 14000 --seed 7`. linked.csv is what it gave for some of
those rows with labels.csv, and mapped_city.csv what map.csv made of their cities.
"""

from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import mfdmatch
from mfdmatch.cli import cli
from mfdmatch.evaluation.metrics import pairwise

STORED = Path(__file__).with_name("format-1")


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False, skip_blank_lines=False)


@pytest.fixture(scope="module")
def linked():
    return read(STORED / "linked.csv")


@pytest.fixture(scope="module")
def people(linked):
    return linked.drop(columns=["cluster_id", "match_score"])


def test_the_model_gives_nearly_the_same_clusters(people, linked):
    result = mfdmatch.link(people, model=STORED / "people.model", labels=STORED / "labels.csv")
    assert pairwise(result.cluster_ids, linked["cluster_id"].astype(int).to_numpy()).f1 >= 0.99


def test_the_model_and_the_output_place_a_known_row(people, linked):
    found = mfdmatch.Matcher(STORED / "linked.csv", STORED / "people.model").match(people[:20])
    assert found["cluster_id"].tolist() == linked["cluster_id"][:20].tolist()


def test_the_rules_labels_and_output_serve_a_new_fit(people):
    stored = {"rules": STORED / "rules.mfd", "labels": STORED / "labels.csv", "previous": STORED / "linked.csv"}
    result = mfdmatch.link(people, **stored)
    cluster_of, labels = dict(zip(people["id"], result.cluster_ids, strict=True)), read(stored["labels"])
    assert [cluster_of[a] == cluster_of[b] for a, b, _ in labels.to_numpy()] == [True, False]
    assert len(result.outcome.job.rules.statements) == 15 and "0 rows new, 0 gone" in result.summary


def test_the_map_gives_the_same_cells(people, tmp_path):
    people.to_csv(tmp_path / "in.csv", index=False)
    arguments = ["apply", tmp_path / "in.csv", "--map", STORED / "map.csv", "-o", tmp_path / "out.csv"]
    assert CliRunner().invoke(cli, list(map(str, arguments))).exit_code == 0
    assert read(tmp_path / "out.csv").equals(people.assign(city=read(STORED / "mapped_city.csv")["city"]))
