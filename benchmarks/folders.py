"""Find and load dataset folders."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np
import pandas as pd

from datasets.layout import FILE_STEMS, Dataset

_RULES = Path(__file__).parent.parent / "rules"
_RULES_NAMES = {"flights_20_days": "flights_days"}
_FORMATS = ("csv", "parquet")
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def family_of(name: str) -> str:
    """Tables of one family share rows, a source or an R package, so they are held out together."""
    first, *rest = name.split("--")[0].split("_")
    if first in ("list", "measures"):
        return f"package_{rest[0]}"
    return first if first in ("flights", "reviews", "whirl") else name.split("--")[0]


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def family(self) -> str:
        return family_of(self.name)

    @property
    def files(self) -> list[Path]:
        """The records, or left and then right."""
        paths = (self.path / f"{stem}.{kind}" for stems in FILE_STEMS.values() for stem in stems for kind in _FORMATS)
        return [path for path in paths if path.exists()]

    @property
    def rules(self) -> Path | None:
        path = _RULES / f"{_RULES_NAMES.get(self.name, self.name)}.mfd"
        return path if path.exists() else None

    def truth(self) -> pd.Series:
        """The entity, as an integer, of each id."""
        truth = read_text(next(self.path.glob("truth.csv*")))
        return pd.Series(pd.factorize(truth["entity"])[0], index=truth["id"])

    def load(self) -> Dataset:
        """The rows as text, without their ids; `.entity` and `.side` follow input order."""
        truth, tables = self.truth(), [read_text(path) for path in self.files]
        entities: list[np.ndarray] = [truth.to_numpy()[truth.index.get_indexer(table["id"])] for table in tables]
        return Dataset([table.drop(columns="id") for table in tables], entities)


def read_text(path: Path, columns: list[str] | None = None) -> pd.DataFrame:
    if path.suffix == ".parquet":
        return pd.read_parquet(path, columns=columns).astype("string").fillna("")
    return pd.read_csv(path, usecols=columns, dtype=str, keep_default_na=False)


def find(root: Path, names: Collection[str] = ()) -> list[Folder]:
    """The dataset folders in `root` (or `root` itself), by name; only those in `names`, if any are given."""
    folders = [Folder(path) for path in [root.absolute(), *sorted(root.iterdir())] if any(path.glob("truth.csv*"))]
    if missing := set(names) - {folder.name for folder in folders}:
        raise click.UsageError(f"{root} has no dataset {', '.join(sorted(missing))}")
    if not folders:
        raise click.UsageError(f"{root} holds no dataset: no folder in it has a truth.csv")
    return [folder for folder in folders if not names or folder.name in names]
