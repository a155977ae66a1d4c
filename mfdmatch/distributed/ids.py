"""Ids across pieces: whether they are unique, and which rows the labels name."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.columns.distinct import Numbering, from_arrow, hash_strings, strings_of
from mfdmatch.distributed.shuffle import by_hash, column, joined, shuffle, table_of, taken
from mfdmatch.distributed.sizes import Sizes, parts_for
from mfdmatch.distributed.survey import Place, Survey
from mfdmatch.distributed.tasks import Later, Runner
from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.job import Labels, Rows
from mfdmatch.review.labels import label_columns, read_labels
from mfdmatch.tables import Table
from mfdmatch.tables.arrow import to_arrow


def ids_in(table: Table, place: Place, name: str | None) -> pa.ChunkedArray:
    if name:
        return table.text[name]
    return pa.chunked_array([to_arrow(np.arange(place.rows) + (place.start - place.file_start + 1)).cast(pa.string())])


def _hash_ids(table: Table, place: Place, name: str) -> pa.Table:
    """Two rows of each id are enough to show a repeat, and more could swamp a partition."""
    hashes = hash_strings(from_arrow(table.text[name]))
    kept = np.zeros(place.rows, np.bool_)
    kept[Numbering(hashes).firsts] = True
    kept[kept.argmin() if place.rows else []] = True
    return table_of(hash=hashes[kept], row=(np.flatnonzero(kept) + place.start).astype(np.int32))


def _repeats(ids: pa.Table) -> list[tuple[int, int]]:
    """The first few rows whose id's hash was seen before, each with that earlier row."""
    numbering, rows = Numbering(column(ids, "hash")), column(ids, "row")
    earlier = rows[numbering.firsts[numbering.codes]]
    return [(int(rows[at]), int(earlier[at])) for at in np.flatnonzero(earlier != rows)[:4]]


def _row_of(table: Table, place: Place, row: int) -> pa.Table:
    return taken(table.text, np.array([row - place.start]))


def _first_repeat(
    runner: Runner, survey: Survey, side: int, name: str, sizes: Sizes
) -> tuple[list[int], pa.Table] | None:
    hashed = [survey.call(_hash_ids, at, name) for at, place in enumerate(survey.places) if place.side == side]
    count = parts_for(survey.file_rows[side], sizes.entries)
    found = runner.values(
        "checking ids", [Later(_repeats, part) for part in shuffle(hashed, "hash", by_hash(count), count)]
    )
    for second, first in sorted(repeat for part in found for repeat in part):
        pieces = np.searchsorted(survey.ends, [first, second], side="right")
        calls = [survey.call(_row_of, at, row) for at, row in zip(pieces, (first, second), strict=True)]
        text = joined(runner.values("checking ids", calls))
        if (text[name][0].as_py() or "") == (text[name][1].as_py() or ""):  # among a billion ids, hashes collide
            return [first, second], text
    return None


def choose_ids(
    runner: Runner, survey: Survey, choose: Callable[[list[Table]], list[str | None]], sizes: Sizes
) -> list[str | None]:
    """The id columns that `choose` would find in the whole tables. It is shown only the rows that repeat an id."""
    tables = [replace(sample, text=sample.text.slice(0, 0)) for sample in survey.samples]
    for side in range(len(tables)):
        while (name := choose(tables)[side]) and (repeat := _first_repeat(runner, survey, side, name, sizes)):
            tables[side] = replace(tables[side], text=joined([repeat[1], tables[side].text]))
            try:
                choose(tables)
            except MfdmatchError as error:
                first, second = (row + 1 - sum(survey.file_rows[:side]) for row in repeat[0])
                raise MfdmatchError(str(error).replace("rows 1 and 2.", f"rows {first} and {second}.")) from None
    return choose(tables)


def _rows_named(table: Table, place: Place, names: list[str | None], wanted: Array) -> tuple[Array, pa.Table]:
    ids = ids_in(table, place, names[place.side])
    rows = np.flatnonzero(Numbering(wanted).find(hash_strings(from_arrow(ids))) >= 0)
    return rows + place.start, taken(pa.table({names[place.side] or "row number": ids}), rows)


def find_labels(runner: Runner, survey: Survey, id_columns: list[str | None], source: Any) -> Labels:
    """Labels as pairs of rows. They are read against a table of only the ids that they mention."""
    left, right, _ = label_columns(source, os.fspath(source) if isinstance(source, str | os.PathLike) else "labels")
    wanted = hash_strings(strings_of([spelling for id in left + right for spelling in (id, id.strip())]))
    found = runner.values("finding the labelled rows", survey.each(_rows_named, id_columns, wanted))
    tables = []
    for side, sample in enumerate(survey.samples):
        text = joined([ids for (_, ids), place in zip(found, survey.places, strict=True) if place.side == side])
        tables.append(Table(sample.name, text, text))
    labels = read_labels(source, Rows(tables, [table.text.column_names[0] for table in tables]))
    rows = np.concatenate([rows for rows, _ in found]).astype(np.int32)
    return Labels(rows[labels.same], rows[labels.different])
