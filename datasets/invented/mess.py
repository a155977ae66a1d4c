"""Disorder for a whole dataset, real or invented, that leaves its truth as it was."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from datasets.generator import Dice
from datasets.invented.cells import typo
from datasets.invented.words import World
from datasets.layout import Dataset

_LONG_TEXTS = ("definition", "details", "criteria", "terms", "level 1", "level 2", "summary", "usage")
_COMMENTS = ("called back", "imported", "checked", "needs review", "ok", "updated by admin", "from web form")


def merged(data: Dataset, columns: list[str], separator: str) -> Dataset:
    """`columns` as one text, under the name of the first."""

    def merge(table: pd.DataFrame) -> pd.DataFrame:
        text = [separator.join(filter(None, cells)) for cells in table[columns].to_numpy()]
        return table.assign(**{columns[0]: text}).drop(columns=columns[1:])

    return replace(data, tables=[merge(table) for table in data.tables])


def misplaced(data: Dataset, rng: np.random.Generator, main: str) -> Dataset:
    """Some values swapped with those of another column, or appended to the `main` one."""
    tables = [table.copy() for table in data.tables]
    others = [name for name in tables[0] if name not in (main, "source")]
    swap, rate = rng.random() < 0.3, rng.uniform(0.05, 0.5)
    for name in rng.permutation(others)[: 1 if swap else rng.integers(1, 4)]:
        for table in tables:
            rows = rng.random(len(table)) < (rate / 3 if swap else rate)
            there, here = table.loc[rows, main], table.loc[rows, name]
            table.loc[rows, main] = here if swap else (there + " " + here).str.strip()
            table.loc[rows, name] = there if swap else ""
    return replace(data, tables=tables)


def worn(data: Dataset, rng: np.random.Generator, core: list[str]) -> Dataset:
    """More typos anywhere, and more blanks outside the `core` columns."""
    tables, dice = [table.copy() for table in data.tables], Dice(int(rng.integers(2**31)), 1)
    for name in tables[0]:
        typos, blanks = 0.3 * rng.random() ** 2, 0 if name in core else 0.7 * rng.random() ** 2
        for table in tables:
            cells = table[name].to_numpy()
            table[name] = ["" if dice.chance(blanks) else typo(v, dice) if dice.chance(typos) else v for v in cells]
    return replace(data, tables=tables)


def with_row_columns(data: Dataset, rng: np.random.Generator) -> Dataset:
    """One to three columns that describe the row and say nothing of its entity."""
    rows = len(data.entity)
    moments = np.datetime64("2021-01-01T00:00:00") + rng.integers(0, int(10 ** rng.uniform(6, 8.3)), rows)
    choices = {
        "row_key": np.array([rng.bytes(6).hex() for _ in range(rows)]),
        "record_no": rng.permutation(rows) + 10 ** rng.integers(0, 7),
        "updated_at": moments,
        "created": rng.permutation(moments).astype("datetime64[D]"),
        "comment": np.where(rng.random(rows) < rng.random(), rng.choice(_COMMENTS, rows), ""),
        "status": rng.choice(["active", "inactive", "pending"], rows, p=[0.75, 0.2, 0.05]),
        "batch": rng.geometric(rng.uniform(0.02, 0.5), rows),
        "balance": rng.lognormal(4, 1.2, rows).round(2),
        "tenant": np.full(rows, "main"),
    }
    chosen, tables, start = rng.permutation(list(choices))[: rng.integers(1, 4)], [], 0
    for table in data.tables:
        tables.append(table.assign(**{str(n): choices[n][start : start + len(table)].astype(str) for n in chosen}))
        start += len(table)
    return replace(data, tables=tables)


def retyped(cell: str, dice: Dice, may_blank: bool) -> str:
    """A cell as someone might enter it again: left out, rounded, in another case, cut short or mistyped."""
    if may_blank and dice.chance(0.4):
        return ""
    if re.fullmatch(r"-?\d+\.\d+", cell) and dice.chance(0.8):
        return f"{float(cell):.{dice.between(3, 5)}g}"
    words = cell.split()
    if len(words) > 1 and dice.chance(0.25):
        return dice.pick([" ".join([*words[:-1], words[-1][:3] + "."]), f"{words[-1]}, {' '.join(words[:-1])}"])
    return dice.pick([cell.upper(), cell.lower()]) if dice.chance(0.2) else typo(cell, dice)


def with_boilerplate(data: Dataset, rng: np.random.Generator) -> Dataset:
    """Long texts that a group of entities shares but for a few words and numbers, as in a catalogue or a code book."""
    world, (table,), count = World(int(rng.integers(2**30))), data.tables, int(data.entity.max()) + 1
    group = rng.integers(0, max(1, int(count / world.scale(2, 12))), count)

    def filled(template: list[str], rate: float) -> str:
        return " ".join(
            (world.code("#.#") if world.chance(0.5) else world.pick(world.words)) if world.chance(rate) else word
            for word in template
        )

    columns, stock = {}, world.words[: world.between(30, 400)]
    for name in rng.permutation(_LONG_TEXTS)[: world.between(1, 6)]:
        length, rate = world.between(3, 25), world.pick([0, 0.05, 0.15, 0.3])
        templates = [[world.pick(stock) for _ in range(length)] for _ in range(group.max() + 1)]
        columns[str(name)] = np.array([filled(templates[own], rate) for own in group])[data.entity]
    return replace(data, tables=[table.assign(**columns)])
