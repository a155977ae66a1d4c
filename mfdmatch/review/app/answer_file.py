"""The labels file of a session. Each answer is on disk before it counts, and `link` accepts whatever is written."""

import hashlib
import os
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.job import Labels, Rows
from mfdmatch.results.ids import find_pairs
from mfdmatch.review.labels import HEADER, label_ids, marks_of, read_labels
from mfdmatch.tables import Table, atomic_path, read_review_table, write_table
from mfdmatch.tables.arrow import strings

Pair = tuple[int, int]  # of rows, the lower first
_CHECK = "rows_check"  # where rows are named by number: tells that they are still the rows that were answered


class Change(NamedTuple):
    pair: Pair
    before: str | None  # "same", "different", or None for no label
    after: str | None


class _Line(NamedTuple):
    pair: Pair
    cells: dict[str, str]


def check_labels_name(path: str) -> None:
    if not path.lower().endswith((".csv", ".tsv")):
        raise MfdmatchError(f"answers are saved to the labels file, so it must be a .csv or .tsv, which {path} is not")


class AnswerFile:
    """Keeps the file's other columns and lines, and follows edits that something else makes to it."""

    def __init__(self, path: str, rows: Rows) -> None:
        self.path, self._rows = path, rows
        self.labels, self.revision = Labels.none(), 0
        self._names, self._header = list(HEADER), list(HEADER)  # all the columns, and its spelling of our three
        self._lines: list[_Line] = []
        self._read_at: tuple[int, int, int] | None = None
        self.refresh()

    def __len__(self) -> int:
        return len(marks_of(self.labels))

    def _stamp(self) -> tuple[int, int, int] | None:
        try:
            status = os.stat(os.path.expanduser(self.path))
        except OSError:
            return None
        return (status.st_ino, status.st_mtime_ns, status.st_size) if status.st_size else None

    def _check_of(self, pair: Pair) -> str:
        ends, cells = np.cumsum(self._rows.sizes), []
        for row, side in zip(pair, self._rows.file_of(np.array(pair)), strict=True):
            table = self._rows.tables[side]
            text, own = table.text, table.text.columns[: table.cells.num_columns]  # rules may add a column
            cells += [column[int(row - ends[side] + text.num_rows)].as_py() or "" for column in own]
        return "r" + hashlib.sha256(repr(cells).encode()).hexdigest()[:8]  # a letter first: no spreadsheet's number

    def refresh(self) -> None:
        """Read the file if it has changed. One that has gone is written anew with the next answer."""
        if (stamp := self._stamp()) in (None, self._read_at):
            return
        labels, table = read_labels(self.path, self._rows), read_review_table(self.path)
        header = [table.column_name(name) for name in HEADER]
        cells = [{name: cell or "" for name, cell in line.items()} for line in table.text.to_pylist()]
        pairs = find_pairs(self._rows, *([line[name] for line in cells] for name in header[:2]))
        lines = [_Line((a, b), line) for (a, b), line in zip(np.sort(pairs, axis=1).tolist(), cells, strict=True)]
        for at, (pair, line) in enumerate(lines, 1):
            if line[header[2]].strip() and line.get(_CHECK) and line[_CHECK] != self._check_of(pair):
                raise MfdmatchError(
                    f"{self.path}, row {at}: rows {line[header[0]]} and {line[header[1]]} have changed or moved since "
                    f"this answer. Give --labels a new file; or, if they are still the rows meant, empty {_CHECK}."
                )
        self._names, self._header, self._lines = table.text.column_names, header, lines
        self.labels, self._read_at, self.revision = labels, stamp, self.revision + 1

    def _line(self, pair: Pair, cells: dict[str, str]) -> _Line:
        return _Line(pair, cells if all(self._rows.id_columns) else cells | {_CHECK: self._check_of(pair)})

    def _with(self, changes: Sequence[Change]) -> list[_Line]:
        after, lines = {change.pair: change.after for change in changes}, []
        for line in self._lines:
            if line.pair not in after:
                lines.append(line)
            elif after[line.pair] or any(
                cell for name, cell in line.cells.items() if name not in (*self._header, _CHECK)
            ):
                lines.append(self._line(line.pair, line.cells | {self._header[2]: after[line.pair] or ""}))
        known = {line.pair for line in lines}
        new = {pair: label for pair, label in after.items() if label and pair not in known}
        ids = label_ids(self._rows, np.array(list(new), np.int64).ravel())
        for at, (pair, label) in enumerate(new.items()):
            cells = dict(zip(self._header, (*ids[2 * at : 2 * at + 2], label), strict=True))
            lines.append(self._line(pair, cells))
        return lines

    def table(self) -> pa.Table:
        return self._table_of(self._lines)

    def _table_of(self, lines: list[_Line]) -> pa.Table:
        names = list(dict.fromkeys(self._names if all(self._rows.id_columns) else [*self._names, _CHECK]))
        return pa.Table.from_arrays([strings(line.cells.get(name, "") for line in lines) for name in names], names)

    def apply(self, changes: Sequence[Change]) -> None:
        """All of the changes, or none."""
        self.refresh()
        marks = marks_of(self.labels)
        if any(marks.get(change.pair) != change.before for change in changes):
            raise MfdmatchError("that pair was just answered elsewhere, perhaps in another tab; look at it again")
        table = self._table_of(lines := self._with(changes))
        labels = read_labels(Table(self.path, table, table), self._rows)
        saved = marks_of(labels)
        if any(saved.get(change.pair) != change.after for change in changes):
            raise MfdmatchError("a labels file cannot name those two rows; mark one row from each file")
        with atomic_path(self.path) as temporary:
            write_table(table, temporary, for_review=True)
            with open(temporary, "rb+") as file:
                os.fsync(file.fileno())
        self._lines, self.labels, self._read_at, self.revision = lines, labels, self._stamp(), self.revision + 1
