"""Every file that a job on a cluster writes, and its summary, are those of one machine."""

import os
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import mfdmatch
from mfdmatch.distributed import link_files
from mfdmatch.errors import MfdmatchError
from mfdmatch.results import pairs
from mfdmatch.tables import write_table


@pytest.fixture(autouse=True)
def in_pieces(shrink, tmp_path, monkeypatch):
    shrink(bytes=25_000, entries=400)
    monkeypatch.chdir(tmp_path)


def saved(**tables):
    names = [name.replace("_", ".") for name in tables]
    for name, table in zip(names, tables.values(), strict=True):
        (table.to_parquet if name.endswith("parquet") else table.to_csv)(name, index=False)
    return names


def assert_same_files(files, **options):
    result = mfdmatch.link(*files, **options)
    lists = {"pairs": result.pair_tables(), "merged": result.merged_arrow()}
    lists |= {"changes": result.changes} if "previous" in options else {}
    summary = link_files(files, "linked.csv", None, **{name: f"{name}.csv" for name in lists}, **options)
    for name, table in (lists | {"linked": result.to_arrow()}).items():
        write_table(table, "expected.csv", for_review=name == "pairs")
        assert Path(f"{name}.csv").read_text() == Path("expected.csv").read_text(), name
    assert [line for line in summary.splitlines() if not line.startswith(("spread", "wrote", "unparsed", "rule"))] == [
        line for line in result.summary.splitlines() if not line.startswith(("unparsed", "rule"))
    ]
    return result


def test_one_file_on_some_columns_with_merge_policies(few):
    table = pd.concat([few, few[:40]]).assign(spent=np.arange(640) % 9)
    assert_same_files(
        saved(in_csv=table), on=["first_name", "surname", "dob"], rules="merge spent: sum\nmerge city: all"
    )


def test_two_files_of_other_names_and_types(few):
    left, right = few[:400].assign(cluster_id="old", size="big"), few[350:].assign(id=range(250), size=7)
    assert_same_files(saved(left_csv=left, right_parquet=right.rename(columns={"surname": "family"})))


@pytest.mark.parametrize("share_ids", [False, True])
def test_four_files_with_labels_and_a_rule_about_files(few, share_ids):
    parts = {"a_csv": few[:250], "b_csv": few[200:450].drop(columns="phone"), "c_parquet": few[400:], "d_csv": few[:0]}
    ids = {
        name: part.assign(id=part.index + 1000 * at * (not share_ids)) for at, (name, part) in enumerate(parts.items())
    }
    labels = [("a.csv:3", f"c.parquet:{ids['c_parquet']['id'].iloc[-1]}", "same")]
    result = assert_same_files(saved(**ids), rules="unique source_file", labels=labels)
    assert result.cluster_ids[3] == result.cluster_ids[-1]


def test_the_largest_clusters_are_cut_by_the_pairs_of_all_parts(few, monkeypatch):
    monkeypatch.setattr(pairs, "MOST_PAIRS", 200)
    with pytest.warns(UserWarning, match="there are over 200 pairs") as warned:
        assert_same_files(saved(in_csv=few))
    assert len(warned) == 2 and str(warned[0].message) == str(warned[1].message)


def upset(earlier):
    """An earlier output with clusters that must merge, and others that must split."""
    return earlier.assign(cluster_id=np.where(earlier.index % 9, earlier["cluster_id"] + 5, earlier.index // 20 + 900))


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("with_ids", [False, True])
def test_earlier_ids_are_kept(few, frozen, with_ids):
    table = pd.concat([few, few[100:130]], ignore_index=True).drop(columns="id", errors="ignore")
    table = table.assign(id=table.index) if with_ids else table
    earlier = upset(mfdmatch.link(table[np.arange(630) % 5 > 0]).to_pandas())
    result = assert_same_files(saved(in_csv=table[20:]), previous=saved(earlier_csv=earlier)[0], frozen=frozen)
    assert len(result.changes) > 20


def test_a_renamed_file_and_a_new_one_follow_an_earlier_output(few):
    earlier = mfdmatch.link(*saved(a_csv=few[:250], b_csv=few[200:400])).to_pandas()
    files = saved(c_csv=few[200:450], a_csv=few[:250], d_csv=few[450:])
    assert_same_files(files, previous=saved(earlier_parquet=earlier)[0])


def test_frozen_with_a_model_compares_only_the_new_rows(persons, shrink):
    shrink(rows=7000)
    earlier = mfdmatch.link(persons.tables[0][:13_000])
    assert_same_files(saved(in_csv=persons.tables[0]), model=earlier, previous=earlier, frozen=True)


def test_a_dask_frame_follows_an_earlier_one(few):
    earlier = mfdmatch.link(dd.from_pandas(few[300:], 2))
    expected = mfdmatch.link(few, previous=earlier.compute()).cluster_ids
    assert mfdmatch.link(dd.from_pandas(few, 3), previous=earlier).compute()["cluster_id"].tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda out: out.assign(id=[*range(599), 7]), "row 600: the id '7' is repeated"),
        (lambda out: out.assign(cluster_id=[*range(599), "x"]), "row 600: the cluster_id is 'x'"),
        (lambda out: out.assign(id=out["id"] + 600), "no row of earlier.csv is in in.csv"),
        (lambda out: out.assign(id=599 - out["id"]), "is the output of another table"),
        (lambda out: out.drop(columns="cluster_id"), "has no cluster_id column"),
    ],
)
def test_a_bad_earlier_output_is_refused_and_nothing_is_written(few, spoil, words):
    table = few.assign(id=range(600))
    files = saved(in_csv=table, earlier_csv=spoil(table.assign(cluster_id=1)))
    with pytest.raises(MfdmatchError, match=words):
        link_files(files[:1], "out.csv", None, previous=files[1], merged="merged.csv")
    assert sorted(os.listdir()) == sorted(files)


def test_one_cell_outside_the_sample_settles_the_order_of_dates_and_the_decimal_mark(shrink, few):
    shrink(rows=900, sample=100)
    table = pd.concat([few.drop(columns="id", errors="ignore")] * 14, ignore_index=True)
    table["dob"] = [f"{1 + at % 12}/{1 + at % 7}/19{at % 50 + 40}" for at in table.index % len(few)]
    table["paid"] = [f"{1 + at % 90}.{100 + at}" for at in table.index % len(few)]
    table.loc[5000, ["dob", "paid"]] = "25/3/1970", "1.234,5"
    result = assert_same_files(saved(in_csv=table, other_csv=few[:20]))
    readings = {field.name: field.readings[0] for field in result.outcome.job.schema if field.readings}
    assert readings["dob"].day_first and readings["paid"].decimal_comma
