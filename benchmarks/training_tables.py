"""Tables with known truth to train `auto` on: cut from real datasets, generated, and invented."""

import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from types import ModuleType

import click
import numpy as np

from benchmarks import folders, stress
from datasets.generator import Dice
from datasets.invented import mess, table
from datasets.invented.themes import THEMES
from datasets.layout import Dataset
from datasets.shape import DISTRIBUTIONS, Shape

Rng = np.random.Generator
Maker = Callable[[int, bool, Rng], Dataset]  # from the rows wanted, and whether any are duplicates

LEAST_ROWS, MOST_ROWS = 30, 6000
PER_REAL_FAMILY, PER_GENERATOR, PER_THEME = 18, 12, 11
TWO_FILES, NO_DUPLICATES = 0.35, 0.08
# Sets of columns, any one of which lets a person tell the duplicates. Look-alikes agree on a set's first column.
CORES = {
    "abt_buy": [["name"]],
    "amazon_google": [["title"]],
    "childcare": [["Site name", "Address"], ["Address", "Site name", "Phone"]],
    "cora": [["title", "author", "venue"], ["author", "title", "year"]],
    "dblp_acm": [["title", "year"], ["authors", "title"]],
    "febrl3": [
        ["surname", "given_name", "date_of_birth", "suburb"],
        ["postcode", "given_name", "surname", "address_1"],
    ],
    "flights": [["FLIGHT", "DEP_TM"], ["DEP_CTY", "DEST_CTY", "FLIGHT", "DEP_TM", "ARR_TM"]],
    "flights_20_days": [["flight", "sched_dep", "act_dep", "sched_arr", "act_arr"]],
    "flights_blind": [["origin", "airline", "dest", "sched_dep", "act_dep", "sched_arr", "act_arr"]],
    "historical_50k": [["surname", "first_name", "dob", "birth_place"], ["full_name", "dob", "postcode_fake"]],
    "restaurants": [["name", "addr"], ["phone", "name"]],
    "stocks": [["Name"]],
    "transactions": [["memo", "transaction_date", "amount"]],
}


def _thinned(data: Dataset, rng: Rng, singles: float, cap: int) -> Dataset:
    """A share of the entities cut to one row, and the others to `cap` rows."""
    order = rng.permutation(len(data.entity))
    rank = stress.rank_in_entity(data.entity[order])[np.argsort(order)]
    return stress.keep_rows(data, rank < np.where(rng.random(data.entity.max() + 1) < singles, 1, cap)[data.entity])


def _sample(data: Dataset, rng: Rng, rows: int, main: str) -> Dataset:
    """Whole entities: at random, or neighbours in the order of `main`, so that look-alikes stay dense."""
    if rng.random() < 0.5:
        return stress.entities(data, rng, rows)
    values = np.concatenate([part[main].str.lower().str.strip().to_numpy() for part in data.tables])
    _, first, entity, sizes = np.unique(data.entity, return_index=True, return_inverse=True, return_counts=True)
    order = np.roll(np.argsort(values[first], kind="stable"), rng.integers(len(first)))
    return stress.keep_rows(data, np.isin(entity, order[np.cumsum(sizes[order]) <= rows]))


def _real(sources: list[tuple[str, Dataset]], rows: int, duplicates: bool, rng: Rng) -> Dataset:
    name, data = sources[rng.integers(len(sources))]
    core = CORES[name][rng.integers(len(CORES[name]))]
    if rng.random() < 0.15:
        data = stress.some_rows(data, rng, int(len(data.entity) * rng.uniform(0.2, 0.9)))
    if len(data.tables) == 2 and rng.random() < 0.4:
        data = stress.stacked(data, rng, name_source=rng.random() < 0.4)
    elif len(data.tables) == 1 and rng.random() < 0.22:
        data = stress.split(data.shuffled(rng), rng, rng.choice(["1:1", "1:1", "n:1", "n:m"]))
    singles = rng.choice([0, rng.random(), rng.uniform(0.85, 0.99)], p=[0.5, 0.38, 0.12]) if duplicates else 1
    data = _thinned(data, rng, singles, rng.choice([2, 3, 5, 10, rows // 4], p=[0.1, 0.1, 0.1, 0.1, 0.6]))
    if len(data.tables) == 2 and rng.random() < 0.35:
        kept = rng.random(data.entity.max() + 1) < 50 ** -rng.random()
        data = stress.keep_rows(data, kept[data.entity] | (data.side == rng.integers(2)))
    data = _sample(data, rng, rows, core[0])
    if rng.random() < 0.45:
        share = rng.random()
        data = stress.without(*(c for c in data.tables[0] if c not in core and rng.random() < share))(data, rng)
    return _disordered(data, rng, core)


def _generated(generator: ModuleType, rows: int, duplicates: bool, rng: Rng) -> Dataset:
    dice = Dice(seed := int(rng.integers(2**31)), 1)
    size = 1 + min(0.02 * 1500 ** rng.random(), rows / 10) * duplicates
    shape = Shape(rows, size, dice.pick(DISTRIBUTIONS[:3]))
    if dice.chance(TWO_FILES):
        shape = table.two_file_shape(rows, dice, duplicates)
    rates = {name: min(rate * rng.uniform(0, 2), 1) for name, (rate, _) in getattr(generator, "RATES", {}).items()}
    data = generator.generate(shape, rng.uniform(0.2, 1.7), seed, **rates)
    return _disordered(data, rng, list(data.tables[0]))


def _invented(theme: str, rows: int, duplicates: bool, rng: Rng) -> Dataset:
    return table.generate(theme, rows, int(rng.integers(2**31)), 1 + (rng.random() < TWO_FILES), duplicates)


def _disordered(data: Dataset, rng: Rng, core: list[str]) -> Dataset:
    if rng.random() < 0.25:
        data = mess.worn(data, rng, core)
    names, chance = list(data.tables[0]), rng.random()
    if len(names) > 1 and chance < 0.12:
        start = rng.integers(len(names) - 1)
        data = mess.merged(data, names if chance < 0.04 else names[start : start + rng.integers(2, 5)], " ")
    elif chance < 0.22:
        data = mess.misplaced(data, rng, core[0])
    return mess.with_row_columns(data, rng) if rng.random() < 0.2 else data


def _families(data_folder: Path) -> Iterator[tuple[str, int, Maker]]:
    real = [folder for folder in folders.find(data_folder) if folder.name in CORES]
    for family in sorted({folder.family for folder in real}):
        yield family, PER_REAL_FAMILY, partial(_real, [(f.name, f.load()) for f in real if f.family == family])
    for generator in stress.SYNTHETIC:
        yield f"synthetic_{generator.__name__.rpartition('.')[2]}", PER_GENERATOR, partial(_generated, generator)
    for theme in THEMES:
        yield f"invented_{theme}", PER_THEME, partial(_invented, theme)


def draw(make: Maker, rng: Rng) -> Dataset:
    """A table of random size, drawn again if it came out too small or lost its duplicates."""
    duplicates = rng.random() >= NO_DUPLICATES
    while True:
        rows = round(MOST_ROWS * (LEAST_ROWS / MOST_ROWS) ** rng.random() ** 1.9)  # the power favours large tables
        data = make(rows, duplicates, rng)
        large_enough = len(data.entity) >= LEAST_ROWS and min(map(len, data.tables)) >= 5
        if large_enough and _has_duplicates(data) == duplicates:
            return data.shuffled(rng)


def _has_duplicates(data: Dataset) -> bool:
    if len(data.tables) == 2:
        return bool(np.isin(data.entities[0], data.entities[1]).any())
    return bool(np.bincount(data.entity).max() > 1)


@click.command()
@click.argument("data_folder", type=folders.EXISTING_FOLDER)
@click.argument("out_folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--seed", default=0, type=click.IntRange(0), help="Another seed gives other tables.")
def main(data_folder: Path, out_folder: Path, seed: int) -> None:
    """Write folders named FAMILY--N, from the datasets in DATA_FOLDER, the generators and invented themes."""
    for family, count, make in _families(data_folder):
        for number in range(count):
            name = f"{family}--{number}"
            draw(make, np.random.default_rng([seed, zlib.crc32(name.encode())])).write(out_folder / name)
        click.echo(f"{family}: {count} tables", err=True)


if __name__ == "__main__":
    main()
