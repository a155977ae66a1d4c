"""Tables that the larger generators do not make: a handful of rows, families, and numbered look-alikes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from datasets import citations, companies, flights, noise, people
from datasets.layout import Dataset
from datasets.shape import Shape

_WORDS = ["Person", "Customer", "Room", "item", "Store", "Unit", "user", "Order", "Vendor No.", "Class", "row", "Lot"]
_TOWNS = ["Boston", "Austin", "Leeds", "Lyon", "Perth", "Osaka", "Quito", "Turin"]


def telling_columns(table: pd.DataFrame) -> list[str]:
    """Columns, those with many distinct words first."""
    wordy = {name: cells.str.contains(r"[^\W\d]{2}").mean() * cells.nunique() for name, cells in table[:300].items()}
    return sorted(wordy, key=lambda name: -wordy[name])


def handful(data: Dataset, rng: np.random.Generator) -> Dataset | None:
    """A few entities, often alike in one column, and often in few columns. None if the cut leaves it unfair."""
    rows = pd.concat(data.tables, ignore_index=True).fillna("")
    shared = [name for name in rows.columns if all(name in table for table in data.tables)]
    if not shared:
        return None
    first, *others = telling_columns(rows[shared])
    extra = rng.permutation(others)[: rng.choice([0, 1, 1, 2, 2, 3, 9, 30])].tolist()
    order = rng.permutation(len(rows))
    if extra and rng.random() < 0.6:
        order = np.roll(order[np.argsort(rows[extra[0]].to_numpy()[order], kind="stable")], rng.integers(len(rows)))
    entities = pd.unique(data.entity[order])[: rng.choice([2, 3, 3, 4, 5, 6, 8, 12, 20, 40])]
    most = np.where(rng.random(data.entity.max() + 1) < rng.choice([0, 0.3, 0.6, 1, 1]), rng.integers(2, 7), 1)
    kept = (
        np.isin(data.entity, entities)
        & (rows.groupby(data.entity).cumcount() < most[data.entity])
        & (rows[first] != "")
    )
    rows, entity = rows.loc[kept, [first, *extra]], data.entity[kept]
    if len(rows) < 2 or pd.Series(entity).groupby(rows[first].to_numpy()).nunique().max() > 1 + (len(extra) > 2):
        return None
    if data.side is None or data.side[kept].std() == 0 or rng.random() < 0.5:
        return Dataset([rows], [entity])
    return Dataset([rows] * 2, [entity] * 2).take([np.flatnonzero(data.side[kept] == side) for side in (0, 1)])


def families(rng: np.random.Generator) -> Dataset:
    """People who mostly live with relatives: the commonest look-alikes of all."""
    shape = Shape(rows=int(np.exp(rng.uniform(1.2, rng.choice([4, 8])))), cluster_size=rng.choice([1, 1, 1.1, 1.5, 2]))
    data = people.generate(
        shape, rng.choice([0.2, 0.6, 1.0]), int(rng.integers(1 << 30)), households=rng.uniform(0.2, 0.7), namesakes=0
    )
    (table,) = data.tables
    if rng.random() < 0.5:
        table = table.assign(first_name=table["first_name"] + " " + table["surname"]).drop(columns="surname")
    kept = [name for name in table if "name" in name or rng.random() < (0.8 if name in ("dob", "street") else 0.5)]
    return Dataset([table[kept if len(kept) > 2 else list(table)]], data.entities)


def few_dirty(rng: np.random.Generator) -> Dataset:
    """Two to five unrelated entities, each in several rows with many errors: the size of a worked example."""
    generator, size = (flights, flights, people, companies, citations)[rng.integers(5)], int(rng.integers(3, 7))
    shape = replace(generator.SHAPE, rows=60 * size, cluster_size=size, distribution="fixed")
    data = generator.generate(shape, rng.uniform(1, 2.2), int(rng.integers(1 << 30)))
    return data.take([np.flatnonzero(np.isin(data.entity, rng.choice(60, rng.choice([2, 2, 3, 5]), replace=False)))])


def numbered(rng: np.random.Generator) -> Dataset:
    """Entities that differ only in their numbers (Room 12, Room 13), some repeated with slips in the letters."""
    count = int(np.exp(rng.uniform(1, 7.5)))
    entity = np.repeat(np.arange(count), 1 + rng.poisson(rng.choice([0, 0, 0.1, 0.5, 1]), count))
    numbers = pd.Series(entity * rng.choice([1, 1, 1, 7]) + rng.choice([0, 1, 100, 1000])).astype(str)
    padded = numbers.str.zfill(rng.integers(3, 7))

    def slipped(word: str) -> pd.Series:
        return pd.Series(noise.typos(noise.text([word] * len(entity)), rng.choice([0, 0.1, 0.3]), rng).to_pylist())

    word = str(rng.choice(_WORDS))
    columns = {
        "name": slipped(word) + rng.choice([" ", " ", "", "-", "_"]) + (numbers if rng.random() < 0.6 else padded),
        "mail": word.lower() + numbers + "@example.org",
        "street": numbers + " " + slipped("Harbour Street"),
        "phone": "555-" + padded,
        "town": np.array(_TOWNS)[entity % rng.integers(1, len(_TOWNS))],
        "amount": (entity * 10 % 997 + 0.5).astype(str),
        "day": (np.datetime64("2021-01-01") + entity % 365).astype(str),
    }
    chosen = ["name", *rng.permutation(list(columns)[1:])[: rng.integers(0, 5)]]
    return Dataset([pd.DataFrame({name: columns[name] for name in chosen})], [entity])


def look_alikes(data: Dataset, rng: np.random.Generator) -> Dataset:
    """Two entities of a table that share many cells, and a few others."""
    cells, entity = data.tables[0].to_numpy(), data.entity
    shared = ((cells[:, None] == cells) & (cells != "")).sum(axis=2) * (entity[:, None] != entity)
    shared = shared + rng.random(shared.shape) * 1.5 + (np.bincount(entity)[entity] > 1) * rng.choice([0, 1.5])
    pair = np.unravel_index(np.argmax(shared * (entity[:, None] != entity)), shared.shape)
    kept = [*entity[list(pair)], *rng.choice(entity, rng.choice([0, 0, 1, 3, 8]))]
    return data.take([np.flatnonzero(np.isin(entity, kept))])


def series(rng: np.random.Generator) -> Dataset:
    """Slowly drifting figures for each day or year, of one subject or a few. Every row is its own thing."""
    steps, subjects = int(15 * 25 ** rng.random()), int(rng.choice([1, 1, 2, 3, 6]))
    times = np.datetime64("2015-03-01") + np.arange(steps) if rng.random() < 0.6 else 2020 - np.arange(steps)
    columns = {str(rng.choice(["date", "period", "t", "as_of"])): np.tile(times, subjects).astype(str)}
    if subjects > 1:
        columns["series"] = np.repeat(rng.permutation(_TOWNS)[:subjects], steps)
    for at in range(rng.integers(1, 11)):
        if not at or rng.random() < 0.5:
            walk = rng.normal(size=(subjects, steps)).cumsum(axis=1) * 10 ** rng.uniform(-3, -1.3)
        values = (1 + walk + rng.normal(size=(subjects, 1)) * rng.choice([0.02, 0.3])) * 10 ** rng.uniform(-0.5, 3)
        columns[f"figure {at}"] = values.ravel().round(rng.integers(0, 4)).astype(str)
    return Dataset([pd.DataFrame(columns)], [np.arange(steps * subjects)])
