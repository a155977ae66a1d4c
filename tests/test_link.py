"""`mfdmatch.link` as a user sees it, on tables that it must not collapse on and inputs that break other tools."""

import io
import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import mfdmatch
from datasets import citations, companies, people, products
from mfdmatch.evaluation.metrics import pairwise

ROOT = Path(__file__).parents[1]
TWO_FLIGHTS = """ID,SRC,FLIGHT,DEP_CTY,DEST_CTY,DUR,DEP_TM,ARR_TM,TERM,GATE
a,skyfeed,BA-2041-LG-MCO,London,Orlando,251,10:55,15:06,T1,D5
b,airwatch,BA-2047-LGW-MCO,Londonn,Orlando,245,11:07 AM,3:12PM,T1,D5
c,gatelist,BA-2041-LGW-MCD,Londin,Orlando,242,11:03,15:05,T1,D5
d,trackit,BAA-2041-LGW-MCO,Londen,Orlanda,244,11:03,15:07,T1,D5
e,skyfeed,BA-1386-MMN-SOF,Manchester,Sofia,317,08:08,13:25,T2,A15
f,airwatch,BA-1366-MAN-SOF,Man,Sof,318,8:09 AM,1:27 PM,T2,A15
g,gatelist,BA-1386-MAN-SOF,Manchester,Sofia,332,08:13,13:45,T2,A15
h,trackit,BAA-1386-MAN-SOF,Man,Sofie,330,08:10,13:40,T2,A15
"""


def generated(generator, seed=7, **shape):
    return generator.generate(replace(generator.SHAPE, **shape), seed=seed)


def f1(data, tables=None, **options):
    return pairwise(mfdmatch.link(*(tables or data.tables), **options).cluster_ids, data.entity, data.side).f1


def clusters(**columns):
    return mfdmatch.link(pd.DataFrame(columns)).cluster_ids.tolist()


@pytest.fixture(scope="module")
def persons():
    return generated(people, rows=2000)


def test_eight_rows_give_two_flights():
    assert mfdmatch.link(pd.read_csv(io.StringIO(TWO_FLIGHTS))).cluster_ids.tolist() == [1] * 4 + [2] * 4


@pytest.mark.parametrize(("rules", "least"), [(None, 0.9), (ROOT / "rules/flights.mfd", 0.97)])
def test_the_sample_flights(rules, least):
    result = mfdmatch.link(ROOT / "datasets/flights.csv", rules=rules)
    truth = pd.factorize(pd.read_csv(ROOT / "datasets/flights_truth.csv")["entity"])[0]
    assert pairwise(result.cluster_ids, truth).f1 >= least


@pytest.mark.parametrize(
    ("generator", "shape", "least"),
    [
        (people, {"rows": 2000}, 0.9),
        (people, {"rows": 2000, "cluster_size": 200}, 0.9),
        (people, {"rows": 30_000, "cluster_size": 1.01}, 0.8),
        (people, {"rows": 3000, "cluster_size": 3000, "distribution": "fixed"}, 0.9),
        (companies, {"rows": 2000}, 0.9),
        (citations, {"rows": 1500}, 0.9),
        (products, {"rows": 1500}, 0.7),
    ],
)
def test_kinds_of_table(generator, shape, least):
    assert f1(generated(generator, **shape)) >= least


def test_copied_columns_and_a_source_column_do_no_harm(persons):
    (table,) = persons.tables
    wider = table.assign(town=table["city"], place=table["city"].str.upper(), source=np.arange(len(table)) % 3)
    assert f1(persons, [wider]) >= f1(persons) - 0.03


def test_a_table_without_duplicates_is_left_alone():
    data = generated(companies, rows=2000, cluster_size=1)
    assert mfdmatch.link(*data.tables).cluster_ids.max() >= 1990


@pytest.mark.parametrize(("cardinality", "size"), [("1:1", 1), ("n:1", 3), ("n:m", 3)])
def test_cardinality_is_inferred(cardinality, size):
    data = generated(companies, rows=2000, files=2, cardinality=cardinality, cluster_size=size)
    assert f"cardinality {cardinality}" in mfdmatch.link(*data.tables).summary


def test_a_declared_cardinality_parts_even_identical_rows():
    left, right = pd.DataFrame({"name": ["Ada Byron"] * 2}), pd.DataFrame({"name": ["Ada Byron"] * 2})
    assert sorted(np.bincount(mfdmatch.link(left, right, cardinality="1:1").cluster_ids)[1:]) == [2, 2]


def test_two_files_with_their_own_headers_and_ids():
    data = generated(people, rows=2000, files=2)
    left, right = (
        table.assign(**{name: range(len(table))}) for table, name in zip(data.tables, ["key", "no"], strict=True)
    )
    right = right.rename(columns={name: f"field {at}" for at, name in enumerate(right.columns[:-1])}).iloc[:, ::-1]
    assert f1(data, [left.assign(colour="red"), right], id=["key", "no"]) >= f1(data) - 0.01


def test_swapped_columns_are_found(persons):
    (table,) = persons.tables
    swapped = table.copy()
    swapped.iloc[::4, :2] = table.iloc[::4, 1::-1].to_numpy()
    assert "compared crosswise" in mfdmatch.link(swapped).summary
    assert f1(persons, [swapped]) >= f1(persons) - 0.02


@pytest.mark.parametrize(("rows", "rules"), [(1500, "unique city\nrequire dob within 900 days"), (15_000, None)])
def test_row_order_and_threads_change_nothing(rows, rules):
    table = generated(people, rows=rows).tables[0].rename_axis("id").reset_index()
    shuffled = table.sample(frac=1, random_state=1)
    first = mfdmatch.link(table, rules=rules, threads=1).to_pandas()
    second = mfdmatch.link(shuffled, rules=rules, threads=3).to_pandas().sort_index()
    assert pd.factorize(second["cluster_id"])[0].tolist() == pd.factorize(first["cluster_id"])[0].tolist()
    assert first["match_score"].equals(second["match_score"])


def test_empty_and_nearly_empty_columns_change_nothing(persons):
    (table,) = persons.tables
    wider = table.assign(empty="", rare=["x", "x", "y"] + [""] * (len(table) - 3))
    assert mfdmatch.link(wider).cluster_ids.tolist() == mfdmatch.link(table).cluster_ids.tolist()


def test_blanks_join_no_one():
    assert clusters(name=["Ada Byron", "Tom Kilburn", "", "n/a"], phone=["", "", "", ""]) == [1, 2, 3, 4]


@pytest.mark.parametrize("names", [[], ["Ada"], ["Ada", "Zbigniew"]])
def test_nothing_to_match_is_a_success(names):
    result = mfdmatch.link(pd.DataFrame({"name": pd.Series(names, dtype=str)}))
    assert result.cluster_ids.tolist() == list(range(1, len(names) + 1))
    assert np.isnan(result.match_scores).all() and "no duplicates" in result.summary


def test_one_of_two_files_may_be_empty():
    table = pd.DataFrame({"name": ["Ada", "Tom"]})
    assert mfdmatch.link(table, table[:0]).cluster_ids.tolist() == [1, 2]
    assert mfdmatch.link(table[:0], table).cluster_ids.tolist() == [1, 2]


def test_six_names_repeated():
    names = ["Ada Byron", "Tom Kilburn", "Grace Hopper", "Alan Kay", "Jean Sammet", "Ken Iverson"]
    assert clusters(name=names * 10_000) == [1, 2, 3, 4, 5, 6] * 10_000
    assert clusters(name=names[:1] * 3) == [1, 1, 1]


def test_other_scripts():
    names = [
        "Иван Петрович Сидоров",
        "Иван Петрович Сидорав",
        "Ольга Кузнецова",
        "北京华夏科技有限公司",
        "北京华夏科技有限公",
        "上海东方贸易集团",
    ]
    streets = [
        "ул. Ленина 12",
        "ул Ленина, 12",
        "пр. Мира 7",
        "海淀区中关村大街1号",
        "海淀区中关村大街1号",
        "浦东新区世纪大道88号",
    ]
    assert clusters(name=names, street=streets) == [1, 1, 2, 3, 3, 4]


def test_a_frame_keeps_its_index_and_types_and_is_not_modified():
    table = pd.DataFrame(
        {"name": pd.Categorical(["Ada", "Ada", "Tom"]), "n": pd.array([1, 1, None], "Int8"), "cluster_id": [7, 8, 9]},
        index=["x", "x", "z"],
    )
    before = table.copy()
    linked = mfdmatch.link(table).to_pandas()
    pd.testing.assert_frame_equal(table, before)
    pd.testing.assert_frame_equal(linked.iloc[:, :3], before.rename(columns={"cluster_id": "input_cluster_id"}))
    assert linked["cluster_id"].tolist() == [1, 1, 2]


def test_pandas_polars_and_arrow_agree(persons):
    (table,) = persons.tables
    expected = mfdmatch.link(table).cluster_ids.tolist()
    for other in (pa.Table.from_pandas(table), pl.from_pandas(table)):
        assert mfdmatch.link(other).cluster_ids.tolist() == expected


def count_clusters(table):
    return int(mfdmatch.link(table).cluster_ids.max())


@pytest.mark.filterwarnings("ignore:.*fork")
def test_from_threads_and_forked_workers(persons):
    expected, tables = count_clusters(persons.tables[0]), persons.tables * 3
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(count_clusters, tables)) == [expected] * 3
    with multiprocessing.get_context("fork").Pool(2) as workers:
        assert workers.map_async(count_clusters, tables).get(60) == [expected] * 3
