"""Carry the cluster ids of an earlier output over to a new result."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array, in_parallel, kernel
from mfdmatch.columns.distinct import Numbering, from_arrow, hash_strings, mix, packed_keys, told_apart
from mfdmatch.errors import MfdmatchError
from mfdmatch.inputs import TableSource
from mfdmatch.options import OUTPUT_COLUMNS
from mfdmatch.pipeline.job import Rows
from mfdmatch.tables import Table, read_table
from mfdmatch.tables.arrow import strings, to_arrow
from mfdmatch.tables.linked import Linked
from mfdmatch.terminal import counted, printable

_LISTED = 5


@dataclass(frozen=True)
class Previous:
    name: str
    cluster_ids: Array  # for each row of the new job, its earlier cluster; -1 for a new row
    next_id: int
    rows_gone: int


def _sides(linked: Linked, rows: Rows) -> Array:
    """Which table each earlier row is from: by its file's name where that is still in use, or else by order."""
    earlier = linked.table
    own = any("source_file" in table.text.column_names for table in rows.tables)
    renamed = "input_source_file" in earlier.text.column_names
    two_files = "source_file" in earlier.text.column_names and (renamed or not own or len(rows.tables) == 2)
    if two_files != (len(rows.tables) == 2):
        made, given = ("two files", "one") if two_files else ("one file", "two")
        raise MfdmatchError(
            f"{earlier.name} comes from {made}, and this job has {given}; give the output of a like job"
        )
    if not two_files:
        return np.zeros(earlier.text.num_rows, bool)
    before, file_of_row = linked.sources
    if len(before) > 2:
        raise MfdmatchError(
            f"source_file in {earlier.name} names {len(before)} files; give the output of a two-file job"
        )
    now = [table.name for table in rows.tables] if rows.tables[0].name != rows.tables[1].name else ["left", "right"]
    for spelling in (str, lambda name: PurePath(name).name):
        kept = [
            (at, side) for at, name in enumerate(before) for side in (0, 1) if spelling(name) == spelling(now[side])
        ]
        if kept and spelling(now[0]) != spelling(now[1]):
            return file_of_row != (kept[0][0] != kept[0][1])
    return file_of_row == 1


def _hashes(text: pa.Table, names: list[str]) -> Array:
    hashes = np.zeros(text.num_rows, np.uint64)
    for column in in_parallel(lambda name: hash_strings(from_arrow(text[name])), names):
        hashes = mix(hashes, column)
    return hashes


def _earlier_rows(earlier: Table, chosen: Array, table: Table, id_column: str | None) -> Array:
    """For each row of a table, its position among the chosen earlier rows, or -1."""
    if id_column:
        name = earlier.column_name(id_column)
        known = Numbering(_hashes(earlier.text, [name])[chosen])
        if len(known.keys) < len(known.codes):
            row = np.flatnonzero(chosen)[np.argmax(known.codes != np.arange(len(known.codes)))]
            raise MfdmatchError(
                f"{earlier.name}, row {row + 1}: the id {earlier.text[name][int(row)].as_py()!r} is repeated; "
                "keep one row for each id"
            )
        return known.find(_hashes(table.text, [id_column]))
    # Row numbers shift as rows come and go, so a row with no id is known by its cells.
    shared = [name for name in table.text.column_names if name in earlier.text.column_names]
    if not (shared := [name for name in shared if name not in OUTPUT_COLUMNS]):
        raise MfdmatchError(f"{earlier.name} has no column in common with {table.name}; give an output of this table")
    return Numbering(told_apart(_hashes(earlier.text, shared)[chosen])).find(told_apart(_hashes(table.text, shared)))


def read_previous(source: TableSource, rows: Rows) -> Previous:
    earlier = read_table(source)
    earlier = earlier if earlier.frame is None else replace(earlier, name="the earlier result")
    linked = Linked(earlier)
    ids, sides, found = linked.cluster_ids(), _sides(linked, rows), []
    for side, (table, id_column) in enumerate(zip(rows.tables, rows.id_columns, strict=True)):
        found.append(np.append(ids[sides == side], -1)[_earlier_rows(earlier, sides == side, table, id_column)])
    cluster_ids = np.concatenate(found)
    return Previous(earlier.name, cluster_ids, int(ids.max(initial=0)) + 1, len(ids) - int((cluster_ids >= 0).sum()))


@kernel
def _hand_over(order: Array, olds: Array, news: Array, taken: Array, heirs: Array) -> None:
    for at in order:
        if heirs[news[at]] < 0 and not taken[olds[at]]:
            heirs[news[at]], taken[olds[at]] = olds[at], True


class Succession:
    """Each earlier id goes to the cluster with most of its rows, and on a tie the lower id survives."""

    def __init__(self, previous: Previous, numbers: Array) -> None:
        """`numbers` are the rows' clusters, counted from 1."""
        self.previous, known = previous, previous.cluster_ids >= 0
        old_ids, olds = np.unique(previous.cluster_ids[known], return_inverse=True)
        links, self._rows = np.unique(packed_keys(olds, numbers[known] - 1), return_counts=True)
        olds, news = links >> 32, links & 0xFFFFFFFF
        heirs = np.full(numbers.max(initial=0), -1, np.int64)
        _hand_over(np.argsort(-self._rows, kind="stable"), olds, news, np.zeros(len(old_ids), np.bool_), heirs)
        ids = np.where(heirs < 0, previous.next_id - 1 + np.cumsum(heirs < 0), np.append(old_ids, 0)[heirs])
        self.cluster_ids, self._kept = ids[numbers - 1], int((heirs >= 0).sum())
        self._before, self._after, self._new = old_ids[olds], ids[news], len(heirs) - self._kept
        merged, split = np.flatnonzero(np.bincount(news)[news] > 1), np.flatnonzero(np.bincount(olds)[olds] > 1)
        self._merged = merged[np.argsort(self._after[merged], kind="stable")]
        self._split = split[np.lexsort((self._after[split], self._before[split]))]

    def changes(self) -> pa.Table:
        links = np.concatenate([self._merged, self._split])
        kinds = strings(["merge", "split"]).take(to_arrow(np.repeat([0, 1], [len(self._merged), len(self._split)])))
        numbers = [to_arrow(values[links]) for values in (self._before, self._after, self._rows)]
        return pa.Table.from_arrays([kinds, *numbers], ["change", "previous_cluster_id", "cluster_id", "rows"])

    def summary_lines(self) -> Iterator[tuple[str, str]]:
        previous, new_rows = self.previous, int((self.previous.cluster_ids < 0).sum())
        changes = [
            ("merge", "{1} -> {0}", self._after[self._merged], self._before[self._merged]),
            ("split", "{0} -> {1}", self._before[self._split], self._after[self._split]),
        ]
        counts = ", ".join(counted(len(np.unique(wholes)), noun) for noun, _, wholes, _ in changes)
        rows = f"{counted(new_rows, 'row')} new, {previous.rows_gone:,} gone"
        kept = f"{counted(self._kept, 'cluster id')} kept, {self._new:,} new"
        yield (
            "previous",
            f"{printable(previous.name)}: {rows}; {kept}; {counts}",
        )
        for noun, form, wholes, parts in changes:
            if len(ids := np.unique(wholes)):
                listed = [form.format(id, _spelled(parts[wholes == id])) for id in ids[:_LISTED]]
                yield f"{noun}s", "; ".join(listed) + "; ..." * (len(ids) > _LISTED)


def _spelled(ids: Array) -> str:
    return " + ".join(map(str, ids[:_LISTED])) + " + ..." * (len(ids) > _LISTED)
