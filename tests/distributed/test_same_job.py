"""Split over many tasks, a job gives what it gives on one machine. These run on Dask's synchronous scheduler."""

import errno
from dataclasses import replace
from itertools import count
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

import mfdmatch
from datasets import people
from mfdmatch.distributed import cells, link_files, link_frames, output
from mfdmatch.errors import MfdmatchError
from mfdmatch.evaluation.metrics import pairwise
from mfdmatch.tables import write_table


def assert_same(linked, result):
    assert linked["cluster_id"].tolist() == result.cluster_ids.tolist()
    # Of two spellings of one value, a task may compare another than the whole table would.
    close = np.isclose(linked["match_score"], result.match_scores, atol=2e-3, equal_nan=True)
    assert close.sum() >= 0.99 * len(close)


def f1(data, cluster_ids):
    return pairwise(np.asarray(cluster_ids), data.entity, data.side).f1


def test_a_model_fitted_on_a_stand_in_is_as_good(shrink, persons):
    shrink(rows=4000, entries=6000, sample=5000)
    linked = mfdmatch.link(dd.from_pandas(persons.tables[0], 3)).compute()
    assert f1(persons, linked["cluster_id"]) > f1(persons, mfdmatch.link(persons.tables[0]).cluster_ids) - 0.004


def test_rare_duplicates_are_sought_out_across_shards(shrink):
    data = people.generate(replace(people.SHAPE, rows=24_000, cluster_size=1.01), seed=3)
    shrink(rows=8000, entries=12_000, sample=5000)
    assert f1(data, link_frames(data.tables).compute()["cluster_id"]) > 0.8


def test_two_files_fitted_on_a_stand_in(shrink):
    data = people.generate(replace(people.SHAPE, rows=14_000, files=2, balance=3.0), seed=5)
    shrink(rows=5000, entries=8000, sample=10_000)
    linked = link_frames(data.tables).compute()
    assert f1(data, linked["cluster_id"]) > f1(data, mfdmatch.link(*data.tables).cluster_ids) - 0.01  # few pairs


def test_with_one_model_the_clusters_are_the_same(shrink, persons):
    result = mfdmatch.link(persons.tables[0])
    shrink(rows=4000, entries=6000)
    linked = link_frames(persons.tables, model=result).compute()
    assert linked["cluster_id"].tolist() == result.cluster_ids.tolist()


@pytest.mark.parametrize(
    ("blocker", "rounds"), [("neighbours", 4), ("kmeans", 12)], ids=["min-hash", "every two shards"]
)
def test_the_wider_search_in_cells_finds_the_matches(shrink, monkeypatch, blocker, rounds):
    monkeypatch.setattr(cells, "ROUNDS", rounds)
    data = people.generate(replace(people.SHAPE, rows=1800), seed=6)
    result = mfdmatch.link(data.tables[0], blocker=blocker)
    shrink(rows=300 if rounds == 4 else 600)
    linked = link_frames(data.tables, model=result, blocker=blocker).compute()
    assert f1(data, linked["cluster_id"]) > f1(data, result.cluster_ids) - 0.02


def test_guarantees_and_labels_hold_across_shards(shrink, few):
    table = pd.concat([few, few[:50]], ignore_index=True).assign(desk=np.arange(650) % 7, card="")
    table.loc[[3, 300, 599], ["card", "postcode"]] = ["K-99812", ""]
    options = {
        "rules": "ignore desk, card\nunique desk\nrequire postcode\nmatch when card",
        "labels": [(10, 500, "same"), (21, 621, "different")],
    }
    result = mfdmatch.link(table, **options)
    shrink(bytes=30_000, entries=300)
    linked = mfdmatch.link(dd.from_pandas(table, 4), **options).compute()
    assert pairwise(linked["cluster_id"].to_numpy(), result.cluster_ids, None).f1 > 0.97  # ties may break otherwise
    ids = linked["cluster_id"]
    assert ids[9] == ids[499] and ids[20] != ids[620] and ids[21] == ids[621]
    assert ids[3] == ids[300] == ids[599]
    unlabelled = linked[ids != ids[9]]
    assert not unlabelled.duplicated(["cluster_id", "desk"]).any()
    assert unlabelled[unlabelled["postcode"] != ""].groupby("cluster_id")["postcode"].nunique().max() == 1


def test_a_giant_group_is_cut_but_its_likely_pairs_stay(shrink, few, tmp_path):
    few.to_csv(tmp_path / "in.csv", index=False)
    shrink(group=2)
    summary = link_files([str(tmp_path / "in.csv")], str(tmp_path / "out.csv"), None)
    assert "after cutting larger ones at log odds" in summary
    found = pd.read_csv(tmp_path / "out.csv")["cluster_id"].to_numpy()
    assert pairwise(found, mfdmatch.link(few).cluster_ids, None).f1 > 0.99


def test_two_files_are_written_as_on_one_machine(shrink, few, tmp_path):
    files = [str(tmp_path / "left.csv"), str(tmp_path / "right.parquet")]
    few[:400].assign(cluster_id="old").to_csv(files[0], index=False)
    few[350:].rename(columns={"surname": "family"}).assign(id=range(250)).to_parquet(files[1], index=False)
    result = mfdmatch.link(*files)
    write_table(result.to_arrow(), tmp_path / "expected.csv")
    shrink(bytes=20_000)
    summary = link_files(files, str(tmp_path / "out.csv"), None, model=result)
    found, expected = (pd.read_csv(tmp_path / name, dtype=str) for name in ("out.csv", "expected.csv"))
    pd.testing.assert_frame_equal(found.drop(columns="match_score"), expected.drop(columns="match_score"))
    assert summary.splitlines()[-3] == result.summary.splitlines()[-2]
    assert summary.splitlines()[-2].startswith("verdict   expect")


def test_one_to_one_holds_across_shards(shrink, few):
    shrink(bytes=20_000)
    linked = link_frames([few[:400], few[300:]], cardinality="1:1").compute()
    assert not linked.duplicated(["cluster_id", "source_file"]).any()
    assert linked["cluster_id"].duplicated().sum() >= 100


def test_a_folder_gets_parts_and_replaces_only_an_earlier_output(shrink, few, tmp_path):
    for at in range(3):
        few[at * 200 : at * 200 + 200].to_csv(tmp_path / f"in{at}.csv", index=False)
    out = tmp_path / "out"
    link_files([str(tmp_path / "in*.csv")], str(out), None, save=str(tmp_path / "model"))
    assert len(list(out.iterdir())) == 3
    assert_same(pq.read_table(out).to_pandas(), mfdmatch.link(few, model=tmp_path / "model"))
    link_files([str(tmp_path / "in0.csv")], str(out), None)
    assert pq.read_table(out).num_rows == 200
    with pytest.raises(MfdmatchError, match="would overwrite the input"):
        link_files([str(out)], str(out), None)
    (out / "notes.txt").write_text("mine")
    with pytest.raises(MfdmatchError, match="holds notes.txt"):
        link_files([str(tmp_path / "in0.csv")], str(out), None)
    assert not list(tmp_path.glob(".partial*"))


def test_a_dask_frame_keeps_its_index_types_and_partitions(few):
    table = few.assign(age=np.arange(600)).set_axis(np.arange(600) * 3)
    frame = dd.from_pandas(table, 5)
    frame = frame[(frame["age"] < 100) | (frame["age"] > 250)]  # which empties a partition
    linked = mfdmatch.link(frame)
    assert linked.divisions == frame.divisions
    pd.testing.assert_frame_equal(linked.compute(), mfdmatch.link(frame.compute()).to_pandas(), atol=0.2)


def test_ids_are_checked_across_pieces(few):
    frame = dd.from_pandas(few.assign(id=[*range(599), 7]), 3)
    with pytest.raises(MfdmatchError, match="the id '7' in column id is on rows 8 and 600"):
        mfdmatch.link(frame, id="id")
    assert_same(mfdmatch.link(frame).compute(), mfdmatch.link(frame.compute()))


@pytest.mark.parametrize("names", [[], ["Ann"], ["Ann"] * 40, ["", "", None], ["Ann Lee", "", "ann  lee", "Bob"]])
def test_tiny_tables(shrink, names):
    shrink(rows=10)
    table = pd.DataFrame({"name": pd.Series(names, dtype="str")})
    assert_same(link_frames([table]).compute(), mfdmatch.link(table))


@pytest.mark.parametrize(
    "option", [{"pairs": "p.csv"}, {"report": "r.html"}, {"previous": "o.csv"}, {"threads": 2}, {"method": "serf"}]
)
def test_options_that_cannot_work_are_refused_by_name(option):
    with pytest.raises(MfdmatchError, match=f"--{next(iter(option))} .*does not work on a cluster"):
        link_files(["in.csv"], "out.csv", None, **option)


@pytest.mark.parametrize("failure", [OSError(errno.EBUSY, "busy"), KeyboardInterrupt()])
@pytest.mark.parametrize("failing_move", range(4))
def test_earlier_parts_survive_until_the_new_are_in_place(tmp_path, monkeypatch, failing_move, failure):
    new, moves, move = tmp_path / ".partial-new", count(), Path.replace
    new.mkdir()
    names = ["linked-00000.parquet", "linked-00001.parquet"]
    for name in names:
        (tmp_path / name).write_text("old"), (new / name).write_text("new")

    def replace(source, target):
        if next(moves) == failing_move:
            raise failure
        return move(source, target)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(type(failure)):
        output._replace_parts(tmp_path, [new / name for name in names])
    assert {path.name: path.read_text() for path in tmp_path.iterdir() if path != new} == dict.fromkeys(names, "old")
