"""Split over many tasks, a job gives what it gives on one machine. These run on Dask's synchronous scheduler."""

import errno
from dataclasses import replace
from itertools import count
from pathlib import Path
from unittest.mock import Mock

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

import mfdmatch
from datasets import people
from mfdmatch.distributed import cells, fitting, link_files, link_frames, output, shards
from mfdmatch.errors import MfdmatchError
from mfdmatch.evaluation.metrics import pairwise


def assert_same(linked, result):
    assert linked["cluster_id"].tolist() == result.cluster_ids.tolist()
    np.testing.assert_allclose(linked["match_score"], result.match_scores, atol=1.1e-4)  # the last digit's rounding


def f1(data, cluster_ids):
    return pairwise(np.asarray(cluster_ids), data.entity, data.side).f1


def test_the_whole_run_gives_the_same_clusters(shrink, persons):
    shrink(rows=4000, entries=6000, leading=6000)
    assert_same(mfdmatch.link(dd.from_pandas(persons.tables[0], 3)).compute(), mfdmatch.link(persons.tables[0]))


def test_rare_duplicates_are_sought_out_across_shards(shrink, monkeypatch):
    data = people.generate(replace(people.SHAPE, rows=24_000, cluster_size=1.01), seed=3)
    monkeypatch.setattr(fitting, "_seek", seek := Mock(wraps=fitting._seek))
    shrink(rows=8000, entries=12_000, leading=12_000)
    assert_same(link_frames(data.tables).compute(), mfdmatch.link(*data.tables))
    assert seek.call_count == 1


def test_two_files_and_their_labels_teach_the_same(shrink):
    data = people.generate(replace(people.SHAPE, rows=14_000, files=2, balance=1.1), seed=5)
    unlabelled = mfdmatch.link(*data.tables)
    doubtful = unlabelled.pairs.nsmallest(8, "match_score")
    labels = [(a, b, "different") for a, b in zip(doubtful["left_id"], doubtful["right_id"], strict=True)]
    result = mfdmatch.link(*data.tables, labels=labels)
    assert result.outcome.model.scorer.correction
    shrink(rows=7000, leading=6000)
    assert_same(link_frames(data.tables, labels=labels).compute(), result)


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
    monkeypatch.setattr(shards, "SMALL", 0)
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
    shrink(rows=300, entries=300)
    linked = mfdmatch.link(dd.from_pandas(table, 4), **options).compute()
    assert_same(linked, result)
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


def test_one_to_one_holds_across_shards(shrink, few):
    shrink(bytes=20_000)
    left, right = pd.concat([few[:400], few[380:400]]), pd.concat([few[300:], few[390:410]])
    linked = link_frames([left, right], cardinality="1:1").compute()
    assert not linked.duplicated(["cluster_id", "source_file"]).any()
    assert_same(linked, mfdmatch.link(left, right, cardinality="1:1"))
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
    pd.testing.assert_frame_equal(linked.compute(), mfdmatch.link(frame.compute()).to_pandas())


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


@pytest.mark.parametrize("option", [{"overruled": "o.csv"}, {"report": "r.html"}, {"threads": 2}, {"method": "serf"}])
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
