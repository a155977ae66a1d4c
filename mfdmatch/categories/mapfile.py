"""Map files: `column,value,canonical,count,reason,confidence`, made to be edited in a spreadsheet."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import pyarrow as pa

from mfdmatch.categories.categorymap import CategoryMap, by_entity
from mfdmatch.errors import MfdmatchError
from mfdmatch.tables import Table, read_review_table, write_table
from mfdmatch.tables.arrow import strings
from mfdmatch.tables.files import FilePath

HEADER = ("column", "value", "canonical", "count", "reason", "confidence")
# What a spreadsheet would save as another text: 007, 1-5, 1e3, Mar 1, 5%, true.
_CONVERTED = re.compile(
    r"'*\s*(?:true|false|(?=.*\d)(?:[^a-z']|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|[ap]m|(?<=[a-z]{3})[a-z]"
    r"{1,6}+|(?<=\d)e)++)\s*",
    re.IGNORECASE,
)
_ERROR_CELLS = frozenset(["#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#ERROR!"])


def _guarded(text: str, matters: bool) -> str:
    """An apostrophe keeps a cell text. A row that changes nothing needs none: both its cells would change alike."""
    return "'" + text if (matters or text.startswith("'")) and _CONVERTED.fullmatch(text) else text


def _unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _CONVERTED.fullmatch(text) else text


class MapRow(NamedTuple):
    """The cells of one line."""

    column: str
    value: str
    canonical: str
    rows: str
    reason: str
    confidence: str


def rows_of(column: str, found: CategoryMap) -> Iterator[MapRow]:
    for value in by_entity(found.counts, found):
        reason = confidence = ""
        if merge := found.merges.get(value) or found.suggestions.get(value):
            reason = merge.reason if value in found.merges else f"suggestion ({merge.reason}): {merge.canonical}"
            confidence = f"{merge.confidence:.2f}"
        yield MapRow(column, value, found[value], str(found.counts[value]), reason, confidence)


def write_rows(rows: Iterable[MapRow], path: FilePath) -> None:
    rows = list(rows)
    involved = {(row.column, text) for row in rows if row.value != row.canonical for text in (row.value, row.canonical)}
    lines = []
    for column, value, canonical, *rest in rows:
        texts = (_guarded(text, (column, value) in involved) for text in (value, canonical))
        lines.append((_guarded(column, True), *texts, *rest))
    columns = [strings(line[at] for line in lines) for at in range(len(HEADER))]
    write_table(pa.Table.from_arrays(columns, list(HEADER)), path, for_review=True)


def write_map(maps: Mapping[str, CategoryMap], path: FilePath) -> None:
    """Write the maps of some columns to one file, which `read_map` and `mfdmatch apply` read."""
    write_rows((row for column, found in maps.items() for row in rows_of(column, found)), path)


def _cells(table: Table, header: str) -> list[str]:
    try:
        name = table.column_name(header)
    except MfdmatchError:
        if header not in HEADER[:3]:
            return [""] * table.text.num_rows
        raise MfdmatchError(
            f"{table.name} is not a category map: its header has no `{header}`. "
            "A map starts with column,value,canonical; make one with `mfdmatch categories`."
        ) from None
    # Padding is part of a value, except in a map typed as `column, value, canonical`.
    padding = " " * table.cells.column_names[table.text.column_names.index(name)].startswith(" ")
    return [_unguarded((text or "").removeprefix(padding)) for text in table.text[name].to_pylist()]


def _followed(direct: dict[str, str], rows: dict[str, int], file: str) -> dict[str, str]:
    """If A goes to B and B was then given the name C, both go to C."""
    final: dict[str, str] = {}
    for value in direct:
        path: dict[str, None] = {}
        while value not in final and direct.get(value, value) != value:
            if value in path:
                raise MfdmatchError(
                    f"{file}, rows {rows[value]} and {rows[direct[value]]}: {value!r} goes to {direct[value]!r}, which "
                    "leads back to it. Choose one as canonical, and write it in both rows."
                )
            path[value], value = None, direct[value]
        final.update(dict.fromkeys([*path, value], final.get(value, value)))
    return {value: final[value] for value in direct}


def read_rows(path: FilePath) -> tuple[list[MapRow], str]:
    """The lines of a map file, unchecked, and the file's name. Only the first three columns are needed."""
    table = read_review_table(path)
    return list(map(MapRow, *(_cells(table, header) for header in HEADER))), table.name


def read_map(path: FilePath) -> dict[str, dict[str, str]]:
    """For each column of a map file, its values' canonical values."""
    return maps_in(*read_rows(path))


def maps_in(lines: Iterable[MapRow], file: str) -> dict[str, dict[str, str]]:
    direct: dict[str, dict[str, str]] = {}
    rows: dict[str, dict[str, int]] = {}
    for row, (column, value, canonical, *_) in enumerate(lines, 2):
        place = f"{file}, row {row}"
        if not column.strip():
            raise MfdmatchError(f"{place}: no column is named for {value!r}. Fill in `column`, or delete the row.")
        if value.strip() and not canonical.strip():
            raise MfdmatchError(
                f"{place}: {value!r} has no canonical value, which would erase it. Fill one in, or delete the row."
            )
        known = direct.setdefault(column, {})
        if canonical in _ERROR_CELLS and canonical != value and canonical not in known:
            raise MfdmatchError(
                f"{place}: the canonical value of {value!r} is {canonical}, a spreadsheet's error. "
                "Type it again, with an apostrophe in front."
            )
        first = rows.setdefault(column, {}).setdefault(value, row)
        if known.setdefault(value, canonical) != canonical:
            raise MfdmatchError(
                f"{file}, rows {first} and {row}: {value!r} goes to both {known[value]!r} and {canonical!r}. "
                "Delete one of the rows."
            )
    return {column: _followed(known, rows[column], file) for column, known in direct.items()}
