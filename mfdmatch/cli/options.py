"""Options that several commands share."""

import glob
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

_READ_OPTIONS = [
    click.option(
        "--separator", metavar="CHAR", help="Separator of text input, such as ';' or tab.  [default: detected]"
    ),
    click.option("--encoding", metavar="NAME", help="Encoding of text input, such as cp1252.  [default: detected]"),
    click.option("--quote", metavar="CHAR", help='Quote of text input, or none.  [default: "]'),
    click.option("--no-header", is_flag=True, help="The first row is data; columns are column_1, column_2, ..."),
    click.option(
        "--skip-lines", type=click.IntRange(0), metavar="N", help="Lines above the header.  [default: detected]"
    ),
    click.option("--sheet", metavar="NAME", help="Sheet of xlsx input, by name or number."),
]


def stem_of(file: str) -> str:
    """The start of a default output's name: the input's stem or, for a pattern, its folder."""
    path = Path(file.removesuffix(".gz"))
    if glob.has_magic(path.name) and not Path(file).exists():
        return path.absolute().parent.name
    return "stdin" if file == "-" else path.stem or "table"


def read_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options for reading a file, and pass them on as one `read: ReadOptions` argument."""

    @wraps(command)
    def with_read(*arguments: Any, no_header: bool, **options: Any) -> Any:
        from mfdmatch.tables.table import ReadOptions

        given = {name: options.pop(name) for name in ("separator", "encoding", "quote", "skip_lines", "sheet")}
        return command(*arguments, read=ReadOptions(header=not no_header, **given), **options)

    for option in reversed(_READ_OPTIONS):
        option(with_read)
    return with_read
