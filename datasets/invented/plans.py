"""Tables whose theme writes its own rows from the facts about each thing. By default they are tidy exports."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from datasets.generator import Item, Row
from datasets.invented import mess
from datasets.invented.cells import typo
from datasets.invented.linking import two_file_shape
from datasets.invented.words import World
from datasets.layout import Dataset, by_side
from datasets.shape import Shape

Thing = dict[str, Any]


class Pen:
    """Writes one row at a time in the house style of its source, from which a copy strays."""

    def __init__(self, world: World) -> None:
        self.world, self.source, self.is_copy = world, 0, False
        self._house: dict[tuple[int, str], float] = {}
        self._stray = {False: world.pick([0, 0, 0.05, 0.3]), True: world.random.uniform(0.3, 0.8)}

    def style(self, matter: str, options: Sequence[Item]) -> Item:
        """One of several ways to write the same fact. Houses favour the early ones."""
        if self.world.chance(self._stray[self.is_copy]):
            return self.world.pick(options)
        return self.habit(matter, options)

    def habit(self, matter: str, options: Sequence[Item]) -> Item:
        """The way that this source always chooses."""
        if (self.source, matter) not in self._house:
            self._house[self.source, matter] = self.world.random.random() ** 2
        return options[int(self._house[self.source, matter] * len(options))]

    def slips(self, probability: float) -> bool:
        """Whether to lose a little of a fact, as only copies do."""
        return self.is_copy and self.world.chance(probability)


@dataclass(frozen=True)
class Plan:
    things: Iterator[Thing]  # without end, look-alikes one after another
    write: Callable[[Thing, Pen], Row]
    identity: Sequence[str]  # no two things share all of these facts
    telling: Sequence[str]  # columns that are never blank
    extra: Sequence[str] = ()  # columns that may be
    typed: Sequence[str] = ()  # columns that may hold a typo
    size: Callable[[int], int] | None = None  # rows of the next thing, given the table's; None for a few pairs
    sources: int = 1
    cardinality: str = ""  # of two files, where the theme fixes it
    right_extra: Sequence[str] | None = None  # replaces `extra` in the second file
    bare: bool = False  # never gains columns about the row


Planner = Callable[[World], Plan]


def some(world: World, **chances: float) -> list[str]:
    """Each column at its chance."""
    return [name for name, chance in chances.items() if world.chance(chance)]


def build(planner: Planner, rows: int, world: World, rng: np.random.Generator, files: int, duplicates: bool) -> Dataset:
    world.look_alikes = world.random.uniform(0.05, 0.25)
    plan = planner(world)
    entity, side = _layout(plan, rows, world, rng, files, duplicates)
    things = list(islice(_distinct(plan), entity.max() + 1))
    pen, slips, careless = Pen(world), _Slips(plan, world), world.pick([0, 0, 0.03, 0.15])
    share = max(plan.sources // files, 1)  # each file has its own sources
    source = side * share + (np.arange(rows) + rng.integers(0, share, len(things))[entity]) % share
    seen, written = set(), []
    for number, file, pen.source in zip(entity.tolist(), side.tolist(), source.tolist(), strict=True):
        # Of two files, the right is the cleaner one.
        pen.is_copy = (number, file) in seen or file < files - 1 or (files == 1 and world.chance(careless))
        seen.add((number, file))
        written.append(slips.apply(plan.write(things[number], pen), pen))
    data = by_side(pd.DataFrame(written), entity, side)
    extras = [plan.extra, plan.extra if plan.right_extra is None else plan.right_extra]
    kept = [{*plan.telling, *extra} for extra in extras[:files]]
    data = replace(data, tables=[t[[c for c in t if c in names]] for t, names in zip(data.tables, kept, strict=True)])
    return mess.with_row_columns(data, rng) if not plan.bare and world.chance(0.2) else data


def _layout(
    plan: Plan, rows: int, world: World, rng: np.random.Generator, files: int, duplicates: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The entity and the file of each row."""
    if files == 2 and (plan.size is None or plan.cardinality):
        shape = two_file_shape(rows, world, duplicates)
        if duplicates and plan.cardinality == "n:1":
            shape = Shape(rows, world.scale(1.05, 2), "zipf", 2, "n:1", world.scale(0.4, 1), world.scale(1, 12))
        elif plan.cardinality or world.chance(0.6):
            shape = replace(shape, cardinality="1:1")
        return shape.draw(rng)
    copied, sizes, total = world.random.uniform(0.05, 0.25), [], 0
    while total < rows:
        size = plan.size(rows) if plan.size else 1 + (not sizes or world.chance(copied))
        sizes.append(min(max(size, 1), max(rows // 4, 2)) if duplicates else 1)
        total += sizes[-1]
    side = rng.permutation(np.arange(rows) % files)
    return np.repeat(np.arange(len(sizes)), sizes)[:rows], side


def _distinct(plan: Plan) -> Iterator[Thing]:
    seen = set()
    for thing in plan.things:
        if (key := tuple(thing[fact] for fact in plan.identity)) not in seen:
            seen.add(key)
            yield thing


class _Slips:
    """What befalls a written row: another case, one typo, a blank cell or two."""

    def __init__(self, plan: Plan, world: World) -> None:
        self.world, self.typed = world, [name for name in plan.typed if name in (*plan.telling, *plan.extra)]
        self.spare = [name for name in (*plan.extra, *(plan.right_extra or ())) if name not in plan.telling]
        self.gaps = {name: world.scale(0.02, 0.4) for name in self.spare if world.chance(0.25)}
        self.typos, self.blanks = world.random.uniform(0.05, 0.45), world.random.uniform(0, 0.4)
        self.cases = (str,) * world.pick([4, 8, 30]) + (str.upper, str.lower)

    def apply(self, row: Row, pen: Pen) -> Row:
        world = self.world
        if self.typed and pen.slips(self.typos):
            name = world.pick(self.typed)
            row[name] = mistyped(row[name], world)
        lost = [name for name, rate in self.gaps.items() if world.chance(rate)]
        if self.spare and pen.slips(self.blanks):
            lost += world.random.choices(self.spare, k=world.between(1, 2))
        case = pen.style("case", self.cases)
        return row | {name: case(row[name]) for name in self.typed} | dict.fromkeys(lost, "")


def mistyped(text: str, world: World) -> str:
    """A typo in one long word, since a slip in a number or a short word may name another thing."""
    words = text.split(" ")
    if long := [at for at, word in enumerate(words) if len(word) > 4 and word.isalpha() and word[0] < "ɐ"]:
        at = world.pick(long)
        words[at] = typo(words[at], world)
    return " ".join(words)
