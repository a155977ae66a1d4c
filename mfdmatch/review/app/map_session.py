"""The drafts of a map's columns, saved to its file at every change."""

import threading
from collections.abc import Callable, Mapping
from pathlib import Path

from mfdmatch.categories import CategoryMap
from mfdmatch.categories.mapfile import maps_in, read_rows, write_rows
from mfdmatch.errors import MfdmatchError
from mfdmatch.review.app.map_draft import MapDraft

_MOST_UNDONE = 200


class MapSession:
    def __init__(self, maps: Mapping[str, CategoryMap], path: str, column_name: Callable[[str], str]) -> None:
        """`column_name` gives the table's name for a column as a map file spells it."""
        self.path, self._lock = Path(path).expanduser(), threading.Lock()
        self._stamp = self._file_stamp()
        lines, file = read_rows(path) if self._stamp else ([], path)
        names = {spelling: _known_name(spelling, column_name) for spelling in {line.column for line in lines}}
        lines = [line._replace(column=names[line.column]) for line in lines]
        saved = maps_in(lines, file)
        self.drafts = {
            column: MapDraft.of(column, found, saved.get(column, {}), (line for line in lines if line.column == column))
            for column, found in maps.items()
        }
        # The map may also serve other columns, and other files with other values.
        self._kept = [line for line in lines if line.value not in maps.get(line.column, ())]
        self._earlier: list[MapDraft] = []

    def _file_stamp(self) -> tuple[int, int] | None:
        return (status.st_mtime_ns, status.st_size) if self.path.exists() and (status := self.path.stat()) else None

    @property
    def is_saved(self) -> bool:
        return self._stamp is not None

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    def _write(self, drafts: dict[str, MapDraft]) -> None:
        if self._file_stamp() not in (self._stamp, None):
            raise MfdmatchError(
                f"{self.path} was changed by another program. Run the command again to carry on from it."
            )
        rows = [row for draft in drafts.values() for row in draft.rows()]
        names = {(row.column, row.canonical) for row in rows}  # a kept line must not send these elsewhere
        write_rows([*rows, *(line for line in self._kept if (line.column, line.value) not in names)], self.path)
        self.drafts, self._stamp = drafts, self._file_stamp()

    def save(self) -> None:
        with self._lock:
            self._write(self.drafts)

    def change(self, column: str, edit: Callable[[MapDraft], MapDraft]) -> None:
        with self._lock:
            before = self.drafts[column]
            self._write(self.drafts | {column: edit(before)})
            self._earlier = [*self._earlier[-_MOST_UNDONE:], before]

    def undo(self) -> None:
        with self._lock:
            if self._earlier:
                self._write(self.drafts | {self._earlier[-1].column: self._earlier[-1]})
                self._earlier.pop()


def _known_name(spelling: str, column_name: Callable[[str], str]) -> str:
    try:
        return column_name(spelling)
    except MfdmatchError:
        return spelling
