"""Small datasets of awkward shapes, cut from real datasets and from the generators."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd

from benchmarks import folders
from datasets import citations, companies, flights, payments, people, products
from datasets.layout import Dataset, by_side

MAX_ROWS = 8000
Rng = np.random.Generator
Step = Callable[[Dataset, Rng], Dataset]


def keep_rows(data: Dataset, wanted: np.ndarray) -> Dataset:
    return data.take([np.flatnonzero(part) for part in np.split(wanted, [len(data.tables[0])])[: len(data.tables)]])


def rank_in_entity(entity: np.ndarray) -> np.ndarray:
    return pd.Series(entity).groupby(entity).cumcount().to_numpy()


def entities(data: Dataset, rng: Rng, rows: int = MAX_ROWS) -> Dataset:
    """Whole entities, at random, up to `rows` rows."""
    sizes = np.bincount(data.entity)
    order = rng.permutation(np.flatnonzero(sizes <= rows // 2))
    return keep_rows(data, np.isin(data.entity, order[np.cumsum(sizes[order]) <= rows]))


def some_rows(data: Dataset, rng: Rng, rows: int) -> Dataset:
    return keep_rows(data, rng.permutation(len(data.entity)) < rows)


def at_most(data: Dataset, rng: Rng, copies: int) -> Dataset:
    return keep_rows(data, rank_in_entity(data.entity) < copies)


def tiny(data: Dataset, rng: Rng, rows: int) -> Dataset:
    """A few rows, about half of them in clusters."""
    data = at_most(data, rng, 4)
    repeated = np.bincount(data.entity)[data.entity] > 1
    clustered = np.isin(data.entity, entities(keep_rows(data, repeated), rng, max(rows * 2 // 3, 8)).entity)
    others = np.flatnonzero(~clustered & (rank_in_entity(data.entity) == 0))
    clustered[rng.choice(others, rows - clustered.sum(), replace=False)] = True
    return keep_rows(data, clustered)


def stacked(data: Dataset, rng: Rng, name_source: bool = False) -> Dataset:
    """Two files as one."""
    names = ("catalogue", "import")
    tables = [t.assign(source=name) if name_source else t for t, name in zip(data.tables, names, strict=True)]
    return Dataset([pd.concat(tables, ignore_index=True).fillna("")], [data.entity])


def split(data: Dataset, rng: Rng, cardinality: str, left: float = 1.0, right: float = 1.0) -> Dataset:
    """One file as two; `left` and `right` are the shares of entities that each keeps."""
    entity, count = data.entity, data.entity.max() + 1
    rank = rank_in_entity(entity)
    if cardinality == "n:m":
        side = rng.integers(0, 2, len(entity))
    elif cardinality == "n:1":
        side = (rank == 0).astype(int)
    else:
        side = (rank + rng.integers(0, 2, count)[entity]) % 2
    wanted = (rng.random((count, 2)) < [left, right])[entity, side] & ((rank < 2) | (cardinality != "1:1"))
    return by_side(data.tables[0][wanted], entity[wanted], side[wanted])


def _each_table(change: Callable[[pd.DataFrame, Rng], pd.DataFrame]) -> Step:
    return lambda data, rng: replace(data, tables=[change(table, rng) for table in data.tables])


def without(*columns: str) -> Step:
    return _each_table(lambda table, rng: table.drop(columns=list(columns)))


def names_only(*columns: str) -> Step:
    return _each_table(lambda table, rng: table[list(columns)].agg(" ".join, axis=1).str.strip().to_frame("name"))


def correlated(column: str) -> Step:
    """Three more columns that say nothing new: a copy, a code and a coarser code."""

    def add(table: pd.DataFrame, rng: Rng) -> pd.DataFrame:
        values = table[column]
        code = values.map(lambda value: zlib.crc32(value.encode()))
        extra = {"label": values.str.upper(), "code": (code % 9973).map("K{}".format), "zone": (code % 11).astype(str)}
        return table.assign(**{f"{column}_{name}": cells.where(values != "", "") for name, cells in extra.items()})

    return _each_table(add)


@_each_table
def junk(table: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    loaded = np.datetime64("2024-03-01T00:00:00") + rng.integers(0, 10**7, len(table))
    return table.assign(record_key=[rng.bytes(8).hex() for _ in range(len(table))], loaded_at=loaded.astype(str))


def source_column(data: Dataset, rng: Rng) -> Dataset:
    """A column on which duplicates disagree, and strangers often agree."""
    source = (rank_in_entity(data.entity) + rng.integers(0, 4, data.entity.max() + 1)[data.entity]) % 4
    return replace(data, tables=[data.tables[0].assign(origin=np.array(["crm", "billing", "web", "survey"])[source])])


unique = partial(at_most, copies=1)
one_to_one = partial(split, cardinality="1:1", left=0.8, right=0.8)
many_to_one = partial(split, cardinality="n:1", right=0.85)
many_to_many = partial(split, cardinality="n:m")
unequal = partial(split, cardinality="1:1", left=0.04)

# Source dataset -> variant -> steps. Whatever is still too large is then cut down to whole entities.
REAL: dict[str, dict[str, list[Step]]] = {
    "flights": {
        "entities": [],
        "few_duplicates": [partial(some_rows, rows=250)],
        "no_duplicates": [unique],
        "small_clusters": [partial(at_most, copies=3)],
        "many_to_one": [many_to_one],
        "50_rows": [partial(tiny, rows=50)],
    },
    "flights_blind": {"blind": [], "blind_one_to_one": [one_to_one]},
    "flights_20_days": {"days": [lambda data, rng: keep_rows(data, _few_flights(data))]},
    "restaurants": {
        "whole": [],
        "no_phone": [without("phone")],
        "names": [names_only("name")],
        "no_duplicates": [unique],
        "one_to_one": [partial(split, cardinality="1:1")],
        "correlated": [correlated("city"), correlated("type")],
        "10_rows": [partial(tiny, rows=10)],
    },
    "stocks": {
        "entities": [],
        "names": [names_only("Name")],
        "no_duplicates": [unique],
        "one_to_one": [one_to_one],
        "few_duplicates": [partial(some_rows, rows=700)],
    },
    "febrl3": {
        "whole": [],
        "few_columns": [without("soc_sec_id", "address_1", "address_2", "street_number", "postcode")],
        "names": [names_only("given_name", "surname")],
        "no_duplicates": [unique],
        "unequal": [unequal],
        "junk_source": [junk, source_column],
        "20_rows": [partial(tiny, rows=20)],
    },
    "historical_50k": {
        "entities": [],
        "few_duplicates": [partial(some_rows, rows=1200)],
        "no_duplicates": [unique],
        "few_columns": [without("full_name", "first_and_surname", "postcode_fake")],
        "many_to_many": [many_to_many],
    },
    "childcare": {
        "whole": [],
        "name_address": [_each_table(lambda table, rng: table[["Site name", "Address"]])],
        "no_duplicates": [unique],
        "many_to_one": [many_to_one],
    },
    "cora": {"whole": [], "small_clusters": [partial(at_most, copies=3)], "many_to_many": [many_to_many]},
    "transactions": {"entities": [], "stacked": [stacked], "little_overlap": [partial(some_rows, rows=8000)]},
    "dblp_acm": {
        "whole": [],
        "stacked_source": [partial(stacked, name_source=True)],
        "titles": [names_only("title")],
        "little_overlap": [partial(some_rows, rows=1200)],
    },
    "abt_buy": {"whole": [], "stacked": [stacked], "half_overlap": [partial(some_rows, rows=1200)]},
    "amazon_google": {"whole": [], "no_description": [without("description")]},
}

# Generator -> variant -> (changes to its shape, factor on its errors, steps).
_HUNDREDS = {"rows": 6000, "cluster_size": 250, "distribution": "uniform"}
SYNTHETIC: dict[Any, dict[str, tuple[dict[str, Any], float, list[Step]]]] = {
    people: {
        "plain": ({"rows": 8000}, 1, []),
        "dirty": ({"rows": 6000, "cluster_size": 4, "distribution": "zipf"}, 2.2, []),
        "hundreds": (_HUNDREDS, 1.5, []),
        "few_duplicates": ({"rows": 8000, "cluster_size": 1.01}, 1, []),
        "no_duplicates": ({"rows": 6000, "cluster_size": 1}, 1, []),
        "unequal": ({"rows": 8000, "files": 2, "balance": 50}, 1, []),
        "correlated": ({"rows": 5000}, 1, [correlated("city"), correlated("postcode")]),
    },
    companies: {
        "plain": ({}, 1, []),
        "no_duplicates": ({"cluster_size": 1}, 1, []),
        "many_to_one": ({"files": 2, "cardinality": "n:1", "cluster_size": 3}, 1, [junk]),
        "30_rows": ({"rows": 30}, 1, []),
    },
    products: {
        "plain": ({}, 1, []),
        "unequal": ({"rows": 6000, "balance": 20}, 1, []),
        "one_file": ({"files": 1, "cluster_size": 3}, 1, []),
    },
    citations: {
        "plain": ({}, 1, []),
        "hundreds": (_HUNDREDS, 1, []),
        "one_to_one": ({"files": 2, "overlap": 0.5}, 1, []),
    },
    payments: {"plain": ({}, 1, []), "one_file": ({"files": 1, "cluster_size": 1.15}, 1, [])},
    flights: {"plain": ({}, 1, []), "hundreds": (_HUNDREDS | {"cluster_size": 120}, 1, [])},
}


def _few_flights(data: Dataset) -> np.ndarray:
    """Every day of a few flights, since the same flight on another day is the hard case."""
    codes = pd.factorize(data.tables[0]["flight"], sort=True)[0]
    return codes % max(len(codes) // (MAX_ROWS * 9 // 10), 1) == 0


def _seed(name: str) -> int:
    return zlib.crc32(name.encode())


def _write(data: Dataset, steps: list[Step], folder: Path) -> None:
    rng = np.random.default_rng(_seed(folder.name))
    for step in steps:
        data = step(data, rng)
    if len(data.entity) > MAX_ROWS:
        data = entities(data, rng)
    data.shuffled(rng).write(folder)
    sizes = np.bincount(data.entity)
    rows = " + ".join(str(len(table)) for table in data.tables)
    click.echo(f"{folder.name}: {rows} rows, {(sizes > 1).sum()} clusters, the largest of {sizes.max()}", err=True)


@click.command()
@click.argument("data_folder", type=folders.EXISTING_FOLDER)
@click.argument("out_folder", type=click.Path(file_okay=False, path_type=Path))
def main(data_folder: Path, out_folder: Path) -> None:
    """Write folders named FAMILY--variant, from the generators and the datasets in DATA_FOLDER."""
    for folder in folders.find(data_folder):
        if folder.name in REAL:
            data = folder.load()
            for variant, steps in REAL[folder.name].items():
                _write(data, steps, out_folder / f"{folder.family}--{variant}")
    for generator, variants in SYNTHETIC.items():
        for variant, (changes, errors, steps) in variants.items():
            name = f"synthetic_{generator.__name__.rpartition('.')[2]}--{variant}"
            _write(
                generator.generate(replace(generator.SHAPE, **changes), errors, _seed(name)), steps, out_folder / name
            )


if __name__ == "__main__":
    main()
