"""Ids across pieces: whether they are unique, and which rows the labels name."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.columns.distinct import Numbering, hash_cells, hash_strings, strings_of
from mfdmatch.distributed.arrays import column, joined, table_of, taken
from mfdmatch.distributed.shuffle import by_hash, shuffle
from mfdmatch.distributed.sizes import Sizes, parts_for
from mfdmatch.distributed.survey import Files, Place, Survey
from mfdmatch.distributed.tasks import each, values
from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.job import Labels, Rows
from mfdmatch.review.labels import label_columns, read_labels
from mfdmatch.tables import Table


def _rows_of(table: Table, place: Place, files: Files) -> Rows:
    tables = [
        table if at == place.side else replace(other, text=other.text[:0]) for at, other in enumerate(files.witnesses)
    ]
    return files.some_rows(tables, place.rows)


def _hash_ids(table: Table, place: Place, files: Files) -> pa.Table:
    """Two rows of each id are enough to show a repeat, and more could swamp a partition."""
    hashes, kept = hash_cells(_rows_of(table, place, files).own_ids), np.zeros(place.size, np.bool_)
    kept[Numbering(hashes).firsts] = True
    kept[kept.argmin() if place.size else []] = True
    return table_of(hash=hashes[kept], row=place.rows[kept])


def _repeats(ids: pa.Table) -> list[tuple[int, int]]:
    """The first few rows whose id's hash was seen before, each with that earlier row."""
    numbering, rows = Numbering(column(ids, "hash")), column(ids, "row")
    earlier = rows[numbering.firsts[numbering.codes]]
    return [(int(rows[at]), int(earlier[at])) for at in np.flatnonzero(earlier != rows)[:4]]


def _repeated(survey: Survey, ids: Sequence[str | None], side: int | None, sizes: Sizes) -> list[tuple[int, int]]:
    hashed = survey.each(_hash_ids, replace(survey.files, id_columns=ids), side=side)
    count = parts_for(survey.rows, sizes.entries)
    found = values("checking ids", each(_repeats, shuffle(hashed, "hash", by_hash(count), count)))
    return sorted(repeat for part in found for repeat in part)


def _first_repeat(survey: Survey, ids: Sequence[str | None], side: int, sizes: Sizes) -> tuple[Array, pa.Table] | None:
    for rows in (np.array(repeat[::-1]) for repeat in _repeated(survey, ids, side, sizes)):
        text = survey.text_of(rows, side).text
        if len({id or "" for id in text[ids[side]].to_pylist()}) == 1:  # among a billion ids, hashes collide
            return rows, text
    return None


def with_ids(survey: Survey, choose: Callable[[list[Table]], list[str | None]], sizes: Sizes) -> Survey:
    """With the id columns that `choose` would find in the whole tables. It is shown only the rows that repeat an id."""
    tables = [replace(table, text=table.text[:0]) for table in survey.files.witnesses]
    for side in range(len(tables)):
        while (ids := choose(tables))[side] and (repeat := _first_repeat(survey, ids, side, sizes)):
            tables[side] = replace(tables[side], text=joined([repeat[1], tables[side].text]))
            try:
                choose(tables)
            except MfdmatchError as error:
                first, second = repeat[0] + 1 - survey.files.starts[side]
                raise MfdmatchError(str(error).replace("rows 1 and 2.", f"rows {first} and {second}.")) from None
    share_ids = len(tables) > 2 and bool(_repeated(survey, ids, None, sizes))
    return replace(survey, files=replace(survey.files, id_columns=ids, share_ids=share_ids))


def _rows_named(table: Table, place: Place, files: Files, wanted: Array) -> tuple[Array, pa.Table]:
    rows, known = _rows_of(table, place, replace(files, share_ids=True)), Numbering(wanted)
    either = [known.find(hash_cells(ids)) >= 0 for ids in (rows.own_ids, rows.ids)]
    named = either[0] | either[1] | (place.rows == 0)  # an error shows the first id as an example
    return place.rows[named], taken(pa.table({files.id_columns[place.side] or "row number": rows.own_ids}), named)


def find_labels(survey: Survey, source: Any) -> Labels:
    """Labels as pairs of rows. They are read against a table of only the ids that they mention."""
    left, right, _ = label_columns(source, os.fspath(source) if isinstance(source, str | os.PathLike) else "labels")
    wanted = hash_strings(strings_of([spelling for id in left + right for spelling in (id, id.strip())]))
    found, tables = values("finding the labelled rows", survey.each(_rows_named, survey.files, wanted)), []
    for side, witness in enumerate(survey.files.witnesses):
        text = joined([ids for (_, ids), place in zip(found, survey.places, strict=True) if place.side == side])
        tables.append(Table(witness.name, text, text))
    rows = np.concatenate([rows for rows, _ in found])
    labels = read_labels(source, survey.files.some_rows(tables, rows, [own.text.column_names[0] for own in tables]))
    return Labels(rows[labels.same], rows[labels.different])
