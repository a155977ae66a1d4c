"""How the sources of one table write an entity down."""

from collections import defaultdict
from dataclasses import dataclass

from datasets.generator import Row
from datasets.invented.cells import Format, Kind, typo
from datasets.invented.themes.general import Theme
from datasets.invented.words import World

_CASES: tuple[Format, ...] = (str, str, str, str.lower, str.upper)
_UNCHECKED = 0.03  # share of rows left however ambiguous, as some are in real tables


@dataclass(frozen=True)
class Habit:
    """How one source treats one column."""

    spell: Format
    case: Format
    change: float
    typo: float
    blank: float
    missing: str


class Copier:
    def __init__(
        self, world: World, theme: Theme, kinds: dict[str, Kind], entities: list[Row], sources: int, tidy: bool
    ) -> None:
        self.world, self.kinds, self.entities = world, kinds, entities
        self.core = [name for name in kinds if theme.columns[name][1] == 1]
        self.moves = [name for name in theme.moves if name in kinds] if len(set(kinds) - set(theme.moves)) > 2 else []
        self.move_rate = world.pick([0, 0.03] if tidy else [0, 0.03, 0.1, 0.3])
        self.holders: dict[tuple[str, str], set[int]] = defaultdict(set)
        for number, entity in enumerate(entities):
            for name in kinds:
                self.holders[name, entity[name]].add(number)
        world.errors = world.scale(0.3, 2)
        dirt, gaps, variety = world.scale(0.02, 0.5), world.pick([0, 0.1, 0.3, 0.7]), world.pick([0, 0.2, 0.5, 0.9])
        if tidy:
            world.errors, dirt, gaps = world.scale(0.3, 1), world.scale(0.01, 0.05), world.pick([0, 0.1])
        self.habits: list[dict[str, Habit]] = [{} for _ in range(sources)]
        care = [world.pick([0.1, 1, 1, 1.5]) for _ in self.habits]
        cases = [world.pick(_CASES)] * sources
        cases = [world.pick(_CASES[2:]) if world.chance(variety / 2) else case for case in cases]
        for name, kind in kinds.items():
            usual, typos = world.pick(kind.formats[:2]), dirt * world.scale(0.2, 2) * kind.typos
            changes = world.pick([0.3, 1, 1]) if kind.drifts else min(dirt * world.scale(0.4, 4), 0.5)
            blanks = gaps * world.random.random() * (0.12 if name in self.core else 1)
            for habits, factor, case in zip(self.habits, care, cases, strict=True):
                absent = sources > 2 and name not in self.core and world.chance(gaps / 3)
                habits[name] = Habit(
                    spell=world.pick(kind.formats) if world.chance(variety) else usual,
                    case=case,
                    change=changes * (1 if kind.drifts else factor) * bool(kind.changes),
                    typo=min(typos * factor, 0.5),
                    blank=1 if absent else min(blanks * factor, 0.7),
                    missing=world.pick(["n/a", "unknown", "NULL", "-"]) if world.chance(0.07) else "",
                )
        self.stray = world.pick([0, 0, 0.1, 0.4]) * variety
        self.moved: dict[int, Row] = {}

    def copy(self, number: int, source: int, spares: list[Row]) -> Row:
        """A row for an entity. A move takes its new values from one of `spares`."""
        world, habits, entity = self.world, self.habits[source], self.entities[number]
        blank = [name for name, habit in habits.items() if world.chance(habit.blank)]
        lost = blank + [name for name in self.moves if name not in blank] * world.chance(self.move_rate)
        while lost and not self._recognisable(number, lost):
            lost.remove(world.pick(lost))
        row = {}
        for name, habit in habits.items():
            if name not in lost:
                row[name] = self._cell(entity[name], self.kinds[name], habit)
            elif name in blank:
                row[name] = habit.missing
            else:
                row[name] = self._cell(self.moved.setdefault(number, world.pick(spares))[name], self.kinds[name], habit)
        return row

    def retyped(self, row: Row) -> Row:
        """A near-copy, which inherits the errors of the row it was made from."""
        name = self.world.pick(list(row))
        return row | {name: typo(row[name], self.world)} if self.world.chance(self.kinds[name].typos / 2) else row

    def _recognisable(self, number: int, lost: list[str]) -> bool:
        """Whether the other cells hold most of the core and fit no other entity."""
        kept = [name for name in self.kinds if name not in lost]
        if sum(name in lost for name in self.core) > (len(kept) > 2):
            return False
        holders = sorted((self.holders[name, self.entities[number][name]] for name in kept), key=len)
        return len(holders[0].intersection(*holders[1:])) == 1 or self.world.chance(_UNCHECKED)

    def _cell(self, value: str, kind: Kind, habit: Habit) -> str:
        world = self.world
        if world.chance(habit.change):
            value = world.pick(kind.changes)(value, world)
        value = (world.pick(kind.formats) if self.stray and world.chance(self.stray) else habit.spell)(value)
        if world.chance(habit.typo):
            value = typo(typo(value, world) if world.chance(0.2) else value, world)
        return habit.case(value)
