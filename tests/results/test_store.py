import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import mfdmatch
from mfdmatch.blocking.keys import Key, Part
from mfdmatch.columns.frequencies import TermHabits
from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.job import Labels, Rows, prepare
from mfdmatch.pipeline.options import Options
from mfdmatch.pipeline.run import run
from mfdmatch.pipeline.timing import Stages
from mfdmatch.result import Result
from mfdmatch.results import store
from mfdmatch.results.store import load_model, save_model
from mfdmatch.rules.bind import Schema
from mfdmatch.scoring.network import shipped_networks
from mfdmatch.tables import read_table

ROOT = Path(__file__).parents[2]
FLIGHTS, RULES = ROOT / "datasets/flights.csv", ROOT / "rules/flights.mfd"
STORED = Path(__file__).with_name("version1.model")


def clusters_by(model, *sources, ids=("id",)):
    rows = Rows([read_table(source) for source in sources], ids)
    job = prepare(rows, model.rules, Labels.none(), schema=model.schema)
    return Result(run(job, Options(), Stages(), model), Stages())


FAR_HABITS = TermHabits(np.array([1 << 40]), np.zeros((1, 2), np.uint8))


def with_weights(model, table):
    return {"scorer": model.scorer._replace(weights=model.scorer.weights._replace(table=table))}


@pytest.fixture(scope="module")
def fitted():
    return mfdmatch.link(FLIGHTS, rules=RULES)


@pytest.fixture
def saved(fitted, tmp_path):
    save_model(fitted.outcome.model, tmp_path / "m")
    return tmp_path / "m"


def test_a_reloaded_model_gives_the_same_clusters_and_scores(fitted, saved):
    again = clusters_by(load_model(saved), FLIGHTS)
    np.testing.assert_array_equal(again.cluster_ids, fitted.cluster_ids)
    np.testing.assert_array_equal(again.match_scores, fitted.match_scores)


def test_a_refit_of_the_shipped_networks_does_not_change_a_models_answers(fitted, saved, monkeypatch):
    for name, network in shipped_networks().items():
        monkeypatch.setitem(shipped_networks(), name, replace(network, output=-network.output))
    np.testing.assert_array_equal(clusters_by(load_model(saved), FLIGHTS).match_scores, fitted.match_scores)


def test_two_files_keys_and_swaps_survive(tmp_path):
    left = pa.table({"first": ["Ada", "Alan", "Grace"], "last": ["Lovelace", "Turing", "Hopper"], "only": list("abc")})
    right = pa.table({"last": ["Turing", "Lovelace"], "first": ["Alan", "Ada"]})
    result = mfdmatch.link(left, right, rules="swap first with last")
    model = replace(result.outcome.model, keys=[Key((Part(0, -3), Part(1)), -1, 8)])
    save_model(model, tmp_path / "m")
    loaded = load_model(tmp_path / "m")
    assert (loaded.schema, loaded.keys, loaded.swaps) == (model.schema, model.keys, [(0, 1)])
    assert clusters_by(loaded, left, right, ids=(None, None)).cluster_ids.tolist() == result.cluster_ids.tolist()


def test_a_model_of_one_row_can_be_stored(tmp_path):
    save_model(mfdmatch.link(pa.table({"name": ["Ada"]})).outcome.model, tmp_path / "m")
    assert load_model(tmp_path / "m").frequencies.records == 1


def test_the_stored_version_1_file_still_finds_the_flights():
    assert STORED.read_bytes().startswith(b"mfdmatch model 1\n")
    found, fresh = clusters_by(load_model(STORED), FLIGHTS).cluster_ids, mfdmatch.link(FLIGHTS, rules=RULES).cluster_ids
    together, expected = found[:, None] == found, fresh[:, None] == fresh
    assert (together & expected).sum() > 0.9 * (together | expected).sum()


def test_the_file_holds_no_cell_text_and_no_folder(saved):
    content = zlib.decompress(saved.read_bytes().partition(b"\n")[2]).lower()
    cities = {city.lower().encode() for city in read_table(FLIGHTS).text["DEP_CTY"].to_pylist() if len(city) > 5}
    assert cities and not any(city in content for city in cities)
    assert str(RULES.parent).lower().encode() not in content


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda data: b"", "not an mfdmatch model"),
        (lambda data: b"id,name\n1,Ada\n", "not an mfdmatch model"),
        (lambda data: data.replace(b"model 4", b"model 5", 1), "format 5.*Upgrade"),
        (lambda data: data[: len(data) // 2], "cut short"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data + b"x", "damaged"),
        (lambda data: data[:900] + bytes([data[900] ^ 4]) + data[901:], "damaged"),
        (lambda data: data[:17] + zlib.compress(b"[" * 100_000 + b"\n"), "damaged"),
        (lambda data: data[:17] + zlib.compress(b'{"rules":5}\n'), "damaged"),
        (lambda data: data[:17] + zlib.compress(zlib.decompress(data[17:]).replace(b"<f4", b"|O8")), "array's type"),
        (lambda data: data[:17] + zlib.compress(zlib.decompress(data[17:])[:-8]), "damaged"),
    ],
)
def test_a_bad_file_is_refused_in_words(saved, change, words):
    saved.write_bytes(change(saved.read_bytes()))
    with pytest.raises(MfdmatchError, match=words):
        load_model(saved)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (lambda model: {"swaps": [(0, 99)]}, "swapped column"),
        (lambda model: {"keys": [Key((Part(99),), -1, 3)]}, "a key"),
        (lambda model: {"keys": [Key((Part(0),), -1, 10**9)]}, "a key"),
        (lambda model: with_weights(model, model.scorer.weights.table[:, :5]), "weights"),
        (
            lambda model: with_weights(model, model.scorer.weights.table * np.nan),
            "a weight",
        ),
        (lambda model: {"frequencies": replace(model.frequencies, scales=[])}, "number of columns"),
        (lambda model: {"cores": replace(model.cores, reads=model.cores.reads[1:])}, "a network"),
        (lambda model: {"frequencies": replace(model.frequencies, habits=FAR_HABITS)}, "a term's place"),
        (lambda model: {"cardinality": "2:3"}, "cardinality"),
        (lambda model: {"schema": Schema(replace(field, kind="number") for field in model.schema)}, "spelling"),
    ],
)
def test_parts_that_do_not_fit_are_refused(fitted, tmp_path, changes, words):
    model = fitted.outcome.model
    save_model(replace(model, **changes(model)), tmp_path / "m")
    with pytest.raises(MfdmatchError, match=f"damaged.*{words}"):
        load_model(tmp_path / "m")


def test_a_missing_or_oversized_file_is_refused(saved, monkeypatch):
    with pytest.raises(MfdmatchError, match="cannot read the model"):
        load_model(saved.with_name("other"))
    for limit in (100, saved.stat().st_size + 1):  # packed, and unpacked
        monkeypatch.setattr(store, "MOST_BYTES", limit)
        with pytest.raises(MfdmatchError, match="over the limit"):
            load_model(saved)
