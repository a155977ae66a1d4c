"""A table as it was read, and the options for reading one."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from mfdmatch.errors import MfdmatchError, did_you_mean


@dataclass(frozen=True)
class ReadOptions:
    """What a file cannot always tell about itself. `None` means: work it out."""

    separator: str | None = None
    encoding: str | None = None
    header: bool = True
    sheet: str | None = None
    skip_lines: int | None = None
    quote: str | None = None


@dataclass(frozen=True)
class Table:
    name: str
    text: pa.Table  # all strings, under unique names that are not blank; an empty cell is "" or null
    cells: pa.Table  # the original headers and types, for writing back
    frame: Any = None  # the caller's own object, when the source was not a file
    skipped_lines: int = 0  # title lines and wholly empty rows

    def column_name(self, name: str) -> str:
        """The column of `text` that a user means, whatever the case, spacing and punctuation."""
        names, name = self.text.column_names, str(name)
        for spelling in (str, _tidy, _folded, _letters_and_digits):
            found = [column for column in names if spelling(column) == spelling(name) != ""]
            if len(found) == 1:
                return found[0]
            if found:
                raise MfdmatchError(f"{name!r} could be {' or '.join(found)} in {self.name}; spell it exactly")
        raise MfdmatchError(f"{self.name} has no column {name!r}; {did_you_mean(name, names)}")


def unique_names(headers: Iterable[str]) -> list[str]:
    """Usable names: a blank third header becomes `column_3`, and a second `phone` becomes `phone_2`."""
    tidied = [_tidy(header) for header in headers]
    taken, used = set(tidied), set()
    copies: dict[str, int] = {}
    names = []
    for position, header in enumerate(tidied, 1):
        name = stem = header or f"column_{position}"
        while name in used or (name != header and name in taken):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem}_{copies[stem]}"
        used.add(name)
        names.append(name)
    return names


def with_distinct_headers(cells: pa.Table) -> pa.Table:
    """For formats that find a column by its name: if a header is repeated, use the unique names."""
    headers = cells.column_names
    if len(set(headers)) == len(headers):
        return cells
    return cells.rename_columns(unique_names(headers))


def _tidy(header: str) -> str:
    visible = "".join(character for character in header if character not in "\ufeff\u200b\u2060")
    return " ".join(unicodedata.normalize("NFC", visible).split())


def _folded(header: str) -> str:
    return _tidy(header).casefold()


def _letters_and_digits(header: str) -> str:
    return "".join(filter(str.isalnum, _folded(header)))
