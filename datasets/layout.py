"""A dataset folder: `records.csv`, or `left.csv` and `right.csv`, beside `truth.csv` (id,entity)."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

FILE_STEMS = {1: ["records"], 2: ["left", "right"]}


@dataclass(frozen=True)
class Dataset:
    """One or two tables of text with no id column, and the true entity of each of their rows."""

    tables: list[pd.DataFrame]
    entities: list[np.ndarray]

    @property
    def entity(self) -> np.ndarray:
        """The entities of all rows, left then right."""
        return np.concatenate(self.entities)

    @property
    def side(self) -> np.ndarray | None:
        """Which of two files each row is in; None for one file."""
        return np.repeat([0, 1], [len(table) for table in self.tables]) if len(self.tables) == 2 else None

    def take(self, positions: list[np.ndarray]) -> "Dataset":
        """The given rows of each table."""
        return Dataset(
            [table.iloc[rows].reset_index(drop=True) for table, rows in zip(self.tables, positions, strict=True)],
            [entities[rows] for entities, rows in zip(self.entities, positions, strict=True)],
        )

    def shuffled(self, rng: np.random.Generator) -> "Dataset":
        return self.take([rng.permutation(len(table)) for table in self.tables])

    def write(self, folder: Path) -> None:
        """Ids count on through both files and entities are renumbered, so that neither tells anything."""
        folder.mkdir(parents=True, exist_ok=True)
        for stem in FILE_STEMS[3 - len(self.tables)]:
            (folder / f"{stem}.csv").unlink(missing_ok=True)  # left by a run with the other number of files
        start = 0
        for stem, table in zip(FILE_STEMS[len(self.tables)], self.tables, strict=True):
            _write_csv(table, start, folder / f"{stem}.csv")
            start += len(table)
        _write_csv(pd.DataFrame({"entity": pd.factorize(self.entity)[0]}), 0, folder / "truth.csv")


def by_side(rows: pd.DataFrame, entity: np.ndarray, side: np.ndarray) -> Dataset:
    """Rows dealt into one file, or two if any `side` is 1."""
    files = int(side.max()) + 1
    return Dataset([rows] * files, [entity] * files).take([np.flatnonzero(side == file) for file in range(files)])


def _write_csv(table: pd.DataFrame, first_id: int, path: Path) -> None:
    # Arrow quotes every text cell or none. Most exports quote only where they must, as pandas does, but slowly.
    table = table.reset_index(drop=True)
    table.insert(0, "id", np.arange(first_id, first_id + len(table)))
    try:
        bare = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
        pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), path, bare)
    except pa.ArrowInvalid:
        table.to_csv(path, index=False, lineterminator="\n")
