"""The tables with known answers that the networks are fitted on: real ones, cuts of those, and generated ones."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd

from benchmarks import folders, growth, stress
from benchmarks.training.small_tables import (
    families,
    few_dirty,
    handful,
    look_alikes,
    numbered,
    series,
    telling_columns,
)
from datasets import citations, companies, flights, payments, people, products
from datasets.generator import Dice
from datasets.invented import headers, mess
from datasets.invented import table as invented
from datasets.invented.linking import two_file_shape
from datasets.invented.themes import TEMPTING, THEMES, TIDY
from datasets.layout import Dataset
from datasets.shape import DISTRIBUTIONS, Shape

Rng = np.random.Generator
Maker = Callable[[int, bool, Rng], Dataset]  # from the rows wanted, and whether any are duplicates

GENERATED = "generated"  # the family that is never held out, since no figure is reported on it
_GENERATORS = (people, companies, products, citations, payments, flights)
_LEAST_ROWS, _MOST_ROWS, _TWO_FILES, _NO_DUPLICATES = 25, 2500, 0.25, 0.12
_TWO_FILE_THEMES = ("reference_list", "catalogues", "scanned_directories")
_LARGE_CLUSTER_THEMES = ("timetables", "shop_listings", "authorships")
_HARD_THEMES = (*TEMPTING, *_TWO_FILE_THEMES, "timetables", "shop_listings", "observations", "snapshots")
_BY_AUTHOR = ("authors", "authorships")  # they count little: that a row stands for its author is for --on to say


@dataclass(frozen=True)
class Recipe:
    name: str  # it seeds the table
    family: str
    weight: float  # real tables are few, so each counts for several generated ones
    make: Callable[[Rng], Dataset | None]
    rules: Path | None = None
    may_have_rules: bool = False  # made up at random


@cache
def _loaded(folder: folders.Folder) -> Dataset:
    return folder.load()


def _whole(folder: folders.Folder, rng: Rng) -> Dataset:
    return folder.load()


def _part(folder: folders.Folder, rng: Rng) -> Dataset:
    """Entities that are next to each other in the first telling column."""
    data = _loaded(folder)
    return _run_of(data, rng, 4500, telling_columns(data.tables[0])[0])


def _thinned(data: Dataset, rng: Rng, singles: float, cap: int) -> Dataset:
    """A share of the entities cut to one row, and the others to `cap` rows."""
    order = rng.permutation(len(data.entity))
    rank = stress.rank_in_entity(data.entity[order])[np.argsort(order)]
    return stress.keep_rows(data, rank < np.where(rng.random(data.entity.max() + 1) < singles, 1, cap)[data.entity])


def _sample(data: Dataset, rng: Rng, rows: int, main: str) -> Dataset:
    """Whole entities: at random, or neighbours in the order of `main`, so that look-alikes stay dense."""
    if rng.random() < 0.5:
        return stress.entities(data, rng, rows)
    return _run_of(data, rng, rows, main)


def _run_of(data: Dataset, rng: Rng, rows: int, main: str) -> Dataset:
    values = np.concatenate(
        [part.get(main, part.iloc[:, 0]).str.lower().str.strip().to_numpy() for part in data.tables]
    )
    _, first, entity, sizes = np.unique(data.entity, return_index=True, return_inverse=True, return_counts=True)
    order = np.roll(np.argsort(values[first], kind="stable"), rng.integers(len(first)))
    return stress.keep_rows(data, np.isin(entity, order[np.cumsum(sizes[order]) <= rows]))


def _cut(folder: folders.Folder, rows: int, duplicates: bool, rng: Rng) -> Dataset:
    data = _loaded(folder)
    shared = [name for name in data.tables[0] if name in data.tables[-1]]
    core = telling_columns(data.tables[0][shared])[:3]
    if len(data.tables) == 2 and rng.random() < 0.45:
        data = stress.stacked(data, rng, name_source=rng.random() < 0.3)
    elif len(data.tables) == 1 and rng.random() < 0.2:
        data = stress.split(data.shuffled(rng), rng, rng.choice(["1:1", "1:1", "n:1", "n:m"]))
    data = _sample(data, rng, 3 * rows, core[0])
    singles = rng.choice([0, rng.random(), rng.uniform(0.85, 0.99)], p=[0.55, 0.33, 0.12]) if duplicates else 1
    data = _thinned(data, rng, singles, rng.choice([2, 3, 5, 10, rows // 4], p=[0.1, 0.1, 0.1, 0.1, 0.6]))
    if len(data.tables) == 2 and rng.random() < 0.35:
        kept = rng.random(data.entity.max() + 1) < 20 ** -rng.random()
        data = stress.keep_rows(data, kept[data.entity] | (data.side == rng.integers(2)))
    data = _sample(data, rng, rows, core[0])
    if rng.random() < 0.3 and len(shared) > 5 and not folder.name.startswith("flights"):
        data = stress.without(*(name for name in shared if name not in core and rng.random() < 0.3))(data, rng)
    return _disordered(data, rng, core)


def _generated(generator: ModuleType, rows: int, duplicates: bool, rng: Rng) -> Dataset:
    dice = Dice(seed := int(rng.integers(2**31)), 1)
    size = 1 + min(0.02 * 1500 ** rng.random(), rows / 10) * duplicates
    shape = Shape(rows, size, dice.pick(DISTRIBUTIONS[:3]))
    if dice.chance(_TWO_FILES):
        shape = two_file_shape(rows, dice, duplicates)
    rates = {name: min(rate * rng.uniform(0, 2), 1) for name, (rate, _) in getattr(generator, "RATES", {}).items()}
    data = generator.generate(shape, rng.uniform(0.2, 1.7), seed, **rates)
    return _disordered(data, rng, list(data.tables[0]))


def _invented(theme: str, rows: int, duplicates: bool, rng: Rng) -> Dataset:
    files = 1 + (rng.random() < (0.85 if theme in _TWO_FILE_THEMES else 0.15))
    rows = max(rows, 800) if theme in _LARGE_CLUSTER_THEMES else rows
    data = invented.generate(theme, rows, int(rng.integers(2**31)), files, duplicates)
    return (
        _with_noise(data, rng, telling_columns(data.tables[1])[0])
        if theme == "catalogues" and files == 2 and rng.random() < 0.5
        else data
    )


def _with_noise(data: Dataset, rng: Rng, main: str) -> Dataset:
    """Some columns on which matches do not agree, as when two catalogues each name another of a film's actors."""
    left, right = data.tables
    noisy = [name for name in right if name != main and rng.random() < 0.6]
    if main not in right or right[main].nunique() < 0.8 * len(right):
        return data
    shuffled = {
        name: np.where(rng.random(len(right)) < 0.9, rng.permutation(right[name]), right[name]) for name in noisy
    }
    return replace(data, tables=[left, right.assign(**shuffled)])


def _disordered(data: Dataset, rng: Rng, core: list[str]) -> Dataset:
    names, chance = list(data.tables[0]), rng.random()
    if names == list(data.tables[-1]) and min(map(len, data.tables)):
        data = mess.worn(data, rng, core) if rng.random() < 0.15 else data
        if len(names) > 1 and chance < 0.08:
            start = rng.integers(len(names) - 1)
            data = mess.merged(data, names if chance < 0.03 else names[start : start + rng.integers(2, 5)], " ")
        elif chance < 0.14:
            data = mess.misplaced(data, rng, core[0])
        elif chance < 0.18:
            data = stress.correlated(rng.choice(names))(data, rng)
    data = _with_noise(data, rng, core[0]) if len(data.tables) == 2 and rng.random() < 0.2 else data
    data = mess.with_row_columns(data, rng) if rng.random() < 0.15 else data
    return headers.opaque(data) if rng.random() < 0.25 else data


def _has_duplicates(data: Dataset) -> bool:
    if len(data.tables) == 2:
        return bool(np.isin(data.entities[0], data.entities[1]).any())
    return bool(np.bincount(data.entity).max() > 1)


def _drawn(make: Maker, rng: Rng, no_duplicates: float = _NO_DUPLICATES) -> Dataset | None:
    """A table of random size, drawn again if it came out too small or lost its duplicates."""
    duplicates = rng.random() >= no_duplicates
    for _ in range(10):
        rows = round(_MOST_ROWS * (_LEAST_ROWS / _MOST_ROWS) ** rng.random() ** 1.4)  # the power favours large tables
        try:
            data = make(rows, duplicates, rng)
        except ValueError:  # the cut left nothing
            continue
        if min(map(len, data.tables)) >= 5 and _has_duplicates(data) == duplicates:
            return data.shuffled(rng)
    return None


def _handful_of(make: Callable[[Rng], Dataset | None], rng: Rng) -> Dataset | None:
    return (data := make(rng)) and handful(data, rng)


def _two_alike(theme: str, rng: Rng) -> Dataset:
    return look_alikes(invented.generate(theme, 80, int(rng.integers(2**31))), rng)


def _clean(path: Path, rng: Rng) -> Dataset:
    table = folders.read_text(path)
    return Dataset([table], [np.arange(len(table))])


def _replanted(path: Path, rng: Rng) -> Dataset:
    """Some rows and columns of a table with no duplicates, and at times retyped copies of a few rows."""
    table = folders.read_text(path)
    names, table = telling_columns(table), table.sample(min(len(table), int(6 * 200 ** rng.random())), random_state=rng)
    is_list = path.name.startswith("list")
    if rng.random() < 0.6:
        table = table[[names[0], *rng.permutation(names[1:])[: rng.choice([0, 0, 1, 2, 4] if is_list else [2, 4, 7])]]]
    table = table.drop_duplicates(ignore_index=True)
    # With no name and few numbers, a mistyped copy cannot be told from another measurement.
    share = rng.choice([0, 0.02, 0.05, 0.1, 0.3]) * (is_list or (table.shape[1] > 7 and rng.random() < 0.5))
    copied = np.flatnonzero(rng.random(len(table)) < share)
    copies, dice = table.iloc[copied].to_numpy(object, copy=True), Dice(int(rng.integers(2**31)), 1)
    for row in copies:
        for at, name in enumerate(table):
            if dice.chance(0.6 if name == names[0] else min(0.2, 1.5 / len(row))):
                row[at] = mess.retyped(row[at], dice, may_blank=name != names[0])
    both = pd.concat([table, pd.DataFrame(copies, columns=table.columns)], ignore_index=True)
    data = Dataset([both], [np.append(np.arange(len(table)), copied)])
    data = mess.with_boilerplate(data, rng) if is_list and rng.random() < 0.3 else data
    return headers.opaque(data) if rng.random() < 0.25 else data


def _large(generator: ModuleType, rng: Rng) -> Dataset:
    return generator.generate(replace(generator.SHAPE, rows=120_000), seed=5)


def _register(rng: Rng, rows: int) -> Dataset:
    """People, who in some registers often move or live together and in others hardly ever."""
    rates = {
        name: rate * rng.choice([0, 0.3, 1])
        for name, (rate, _) in people.RATES.items()
        if name not in ("typos", "blanks")
    }
    shape = replace(people.SHAPE, rows=rows, cluster_size=rng.uniform(1.2, 2))
    return people.generate(
        shape, rng.uniform(0.8, 1.8), int(rng.integers(2**30)), **rates | {"households": rng.choice([0.03, 0.1, 0.25])}
    )


def _lopsided(rng: Rng) -> Dataset:
    """A table in which one entity has a large share of the rows or all of them, or one value has."""
    generator, rows = (people, companies, citations, people, flights)[rng.integers(5)], int(8 * 600 ** rng.random())
    if rng.random() < 0.15:
        return growth.skewed(rows + 100, rng)
    copies, seed = max(4, int(rows * rng.uniform(0.05, 1))), int(rng.integers(2**30))
    one = replace(generator.SHAPE, rows=copies, cluster_size=copies, distribution="fixed")
    giant = generator.generate(one, rng.uniform(0.7, 2), seed + 1)
    if rng.random() < 0.35:
        return giant
    others = generator.generate(replace(generator.SHAPE, rows=rows - copies + 5), seed=seed)
    table = pd.concat([*others.tables, *giant.tables], ignore_index=True)
    return Dataset([table], [np.concatenate([others.entity, np.full(copies, rows + 5)])])


def _sparse(rng: Rng) -> Dataset:
    """A table of some size with few duplicates or none, as most working tables are."""
    rows, seed = int(9000 * 4 ** rng.random()), int(rng.integers(2**30))
    if rng.random() < 0.5:
        data = invented.generate(THEMES[rng.integers(len(THEMES))], rows, seed)
    else:
        generator = (people, *_GENERATORS[:5])[rng.integers(6)]
        shape = replace(generator.SHAPE, rows=rows, files=1, cluster_size=1.5)
        data = generator.generate(shape, rng.uniform(0.4, 1.5), seed)
    repeated = rng.random(data.entity.max() + 1) < rng.choice([0, 0.005, 0.01, 0.03, 0.06, 0.15])
    return data.take([np.flatnonzero(repeated[data.entity] | ~pd.Series(data.entity).duplicated())])


def _several(
    count: int, name: str, family: str, weight: float, make: Callable[[Rng], Dataset | None]
) -> Iterator[Recipe]:
    return (Recipe(f"{name}--{at}", family, weight, make, may_have_rules=weight >= 1) for at in range(count))


def recipes(root: Path) -> Iterator[Recipe]:
    """`root` has dataset folders, and the suites name_joins, planted and clean. Its lookalikes are only for testing."""
    for folder in folders.find(root):
        name, family, cut = folder.name, folder.family, partial(_drawn, partial(_cut, folder))
        worth = 0.25 if name in _BY_AUTHOR else 1
        yield Recipe(name, family, 10 * worth, partial(_whole, folder))
        for rules in dict.fromkeys([None, folder.rules]):  # small enough to be clustered too
            yield Recipe(f"{name}--part{'--rules' * bool(rules)}", family, 6 * worth, partial(_part, folder), rules)
        if folder.rules:
            yield Recipe(f"{name}--rules", family, 12, partial(_whole, folder), folder.rules)
        yield from _several(8, name, family, 1.5 * worth, cut)
        yield from _several(3, f"{name}--handful", family, 0.25, partial(_handful_of, cut))
    for folder in folders.find(root / "name_joins"):
        yield Recipe(f"join_{folder.name}", folder.family, 2, partial(_whole, folder))
        yield from _several(
            1, f"join_{folder.name}", folder.family, 0.7, partial(_drawn, partial(_cut, folder), no_duplicates=0.4)
        )
    for folder in folders.find(root / "planted"):
        yield Recipe(f"planted_{folder.name}", folder.family, 1, partial(_whole, folder))
    for path in sorted((root / "clean").glob("*.csv")):
        yield Recipe(path.stem, folders.family_of(path.stem), 1.5, partial(_clean, path))
        yield from _several(2, path.stem, folders.family_of(path.stem), 0.5, partial(_replanted, path))
    for theme in THEMES:
        make = partial(_drawn, partial(_invented, theme), no_duplicates=0.8 if theme in TEMPTING else _NO_DUPLICATES)
        yield from _several(
            16 if theme in _HARD_THEMES else 7 if theme in TIDY else 9,
            theme,
            GENERATED,
            0.25 if theme in _BY_AUTHOR else 1,
            make,
        )
        yield from _several(
            3,
            f"{theme}--few",
            GENERATED,
            0.3,
            lambda rng, theme=theme: _invented(theme, int(4 * 6 ** rng.random()), rng.random() < 0.8, rng),
        )
    for theme in TIDY:
        yield from _several(14, f"{theme}--alike", GENERATED, 0.4, partial(_two_alike, theme))
    for generator in _GENERATORS:
        name = f"synthetic_{generator.__name__.rpartition('.')[2]}"
        yield Recipe(f"{name}--large", GENERATED, 6 if generator is people else 2, partial(_large, generator))
        yield from _several(8, name, GENERATED, 1, partial(_drawn, partial(_generated, generator)))
    for count, rows in ((8, 4000), (4, 40_000), (3, 500_000)):
        yield from _several(count, f"register_{rows}", GENERATED, 6, partial(_register, rows=rows))
    yield from _several(30, "lopsided", GENERATED, 0.7, _lopsided)
    yield from _several(36, "sparse", GENERATED, 2, _sparse)
    for make, weight in ((numbered, 0.25), (few_dirty, 0.5), (families, 0.4), (series, 0.7)):
        yield from _several(60, make.__name__, GENERATED, weight, make)
