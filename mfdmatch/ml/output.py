"""Results as text tables, table files and image files."""

import warnings
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa

from mfdmatch.errors import MfdmatchError
from mfdmatch.inputs import FilePath
from mfdmatch.tables import atomic_path, check_outputs, write_table
from mfdmatch.tables.outputs import output_format

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_PLOT_FORMATS = ("png", "svg", "pdf")


def text_table(rows: Sequence[Sequence[str]]) -> str:
    """Aligned columns: the first to the left, the others to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]).rstrip() for row in rows)


def save_frame(frame: pd.DataFrame, path: FilePath) -> None:
    write_table(pa.Table.from_pandas(frame.round(3), preserve_index=False), path)


def require_matplotlib() -> None:
    if not find_spec("matplotlib"):
        raise MfdmatchError(
            'a plot needs matplotlib, which is not installed; in your clone of mfdmatch, run: pip install ".[ml]"'
        )


def plot_format(path: FilePath) -> str:
    extension = Path(path).suffix[1:].lower()
    if extension not in _PLOT_FORMATS:
        raise MfdmatchError(f"cannot tell the plot's format from {path}; end the name in .png, .svg or .pdf")
    return extension


def check_study_outputs(table: str | None, plot: str | None, inputs: Sequence[str | None]) -> None:
    if plot is not None:
        plot_format(plot)
        require_matplotlib()
    if table is not None:
        output_format(table)
    check_outputs([table, plot], inputs)


def save_figure(figure: "Figure", path: FilePath | None) -> "Figure":
    if path is not None:
        extension = plot_format(path)
        with atomic_path(path) as partial, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # a column's name may be in any script
            figure.savefig(partial, format=extension, dpi=100)
    return figure
