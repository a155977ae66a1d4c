"""The simulation's data: clean tables drawn from a known rule, and duplicates added to them."""

from dataclasses import dataclass

import numpy as np

from mfdmatch._native import Array
from mfdmatch.ml.arguments import check_number

SCENARIOS = ("alla", "hyperplane")
ENTITIES = 10  # |E| of every column
RELEVANT_COLUMNS = 3
LARGEST_ZIPF_SET = 10
MAX_ROWS = 1_000_000
_WEIGHTS = np.array([-5, -4, -3, -2, -1, 1, 2, 3, 4, 5])


@dataclass(frozen=True)
class Setting:
    """One point of a sweep. The defaults are the paper's base point."""

    rows: int = 3000  # |r|_t, the training rows
    entities: float = 30  # |ED|/|E|, in %
    occurrence: float = 25  # occ(D_k): the % of an entity's rows that its duplicates take
    set_size: int = 1  # |D_k|
    zipf: float | None = None  # draw each |D_k| from a Zipf law with this exponent instead
    needle: float | None = None  # the probability of a set's first duplicate; the others share the rest
    test_only: bool = False
    noisy_column: bool = False  # add a column that the label does not depend on
    dirty_column: int = 0

    def __post_init__(self) -> None:
        check_number("rows", self.rows, 30, MAX_ROWS)
        check_number("entities (a percentage)", self.entities, 0, 100, whole=False)
        check_number("occurrence (a percentage)", self.occurrence, 0, 100, whole=False)
        check_number("set size", self.set_size, 1, 100)
        check_number("zipf", self.zipf or 0, 0, 100, whole=False)
        check_number("needle (a probability)", self.needle or 0, 0, 1, whole=False)


def clean_table(scenario: str, rows: int, noisy_column: bool, rng: np.random.Generator) -> tuple[Array, Array]:
    """Entity codes and labels of `rows` training rows, then a third as many test rows (the paper's 60:20)."""
    if scenario == "alla":
        rule = rng.integers(2, size=(ENTITIES,) * RELEVANT_COLUMNS)
    else:
        weights = [rng.permutation(_WEIGHTS) for _ in range(RELEVANT_COLUMNS)]
        rule = (sum(np.ix_(*weights)) < 0).astype(np.int64)  # type: ignore[union-attr]
    codes = rng.integers(ENTITIES, size=(rows + rows // 3, RELEVANT_COLUMNS + noisy_column))
    return codes, rule[tuple(codes.T[:RELEVANT_COLUMNS])]


def with_duplicates(codes: Array, setting: Setting, rng: np.random.Generator) -> Array:
    """A dirty copy, in which duplicate number n of an entity has the code `entity + n * ENTITIES`."""
    dirty = codes.copy()
    column = dirty[:, setting.dirty_column]
    diluted = rng.permutation(ENTITIES)[: int(np.ceil(round(ENTITIES * setting.entities / 100, 6)))]
    misspelt = rng.random(len(column)) < setting.occurrence / 100
    if setting.test_only:
        misspelt[: setting.rows] = False
    for entity in diluted:
        rows = np.flatnonzero(misspelt & (column == entity))
        shares = _shares(_set_size(setting, rng), setting.needle)
        column[rows] += ENTITIES * (1 + rng.choice(len(shares), len(rows), p=shares))
    return dirty


def _set_size(setting: Setting, rng: np.random.Generator) -> int:
    if setting.zipf is None:
        return setting.set_size
    odds = np.arange(1.0, LARGEST_ZIPF_SET + 1) ** -setting.zipf
    return 1 + int(rng.choice(LARGEST_ZIPF_SET, p=odds / odds.sum()))


def _shares(size: int, needle: float | None) -> Array:
    if needle is None or size == 1:
        return np.full(size, 1 / size)
    return np.array([needle, *[(1 - needle) / (size - 1)] * (size - 1)])
