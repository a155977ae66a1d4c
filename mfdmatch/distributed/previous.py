"""Find the job's rows in an earlier output, which is read in pieces too. Only hashes travel."""

import os
import re
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.distributed.arrays import column, joined, table_of, taken, with_columns
from mfdmatch.distributed.pieces import cut, is_path
from mfdmatch.distributed.shuffle import by_hash, shuffle
from mfdmatch.distributed.sizes import Sizes, parts_for
from mfdmatch.distributed.survey import Place, Survey, survey_of
from mfdmatch.distributed.tasks import Parts, each, keep, unzipped, values
from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.job import Rows
from mfdmatch.result import Result
from mfdmatch.results import previous
from mfdmatch.tables import ReadOptions, Table
from mfdmatch.tables.linked import Linked


class Earlier(NamedTuple):
    previous: previous.Previous  # without its rows
    rows: Parts  # for each piece: its rows' `old` cluster ids, or -1, and `old_score`


def _look(table: Table, place: Place, frozen: bool) -> tuple[int, pa.Table]:
    """The highest cluster id, and the first row from each file."""
    linked = Linked(table)
    try:
        highest, _ = int(linked.cluster_ids().max(initial=0)), frozen and linked.scores()
    except MfdmatchError as error:
        raise MfdmatchError(
            re.sub(r"(?<= row )\d+(?=[:;])", lambda at: str(int(at[0]) + place.start), str(error), count=1)
        ) from None
    return highest, taken(table.text, np.unique(linked.sources[1], return_index=True)[1])


def _hash(table: Table, place: Place, columns: tuple[str, ...]) -> pa.Table:
    return table_of(hash=previous.cell_hashes(table.text, list(columns)), row=place.rows)


def _hash_earlier(table: Table, place: Place, columns: tuple[str, ...], file: str | None, frozen: bool) -> pa.Table:
    linked = Linked(table)
    scores = linked.scores() if frozen else np.full(place.size, np.nan)
    rows = with_columns(_hash(table, place, columns), old=linked.cluster_ids(), old_score=scores)
    return (
        rows
        if file is None
        else taken(rows, np.array([name == file for name in linked.sources[0]], bool)[linked.sources[1]])
    )


def _match(before: pa.Table, now: pa.Table, are_ids: bool) -> tuple[pa.Table, Array]:
    places, repeats = previous.find_hashes(column(before, "hash"), column(now, "hash"), are_ids)
    found = taken(before.drop_columns("hash"), places[places >= 0])
    return with_columns(found, was=column(found, "row"), row=column(now, "row")[places >= 0]), column(before, "row")[
        repeats[:1]
    ]


def _every(found: pa.Table, step: int) -> pa.Table:
    return taken(found, np.arange(0, found.num_rows, step))


def _for_each_row(found: pa.Table | None, place: Place) -> pa.Table:
    olds, scores = np.full(place.size, -1), np.full(place.size, np.nan)
    if found:
        at = column(found, "row") - place.start
        olds[at], scores[at] = column(found, "old"), column(found, "old_score")
    return table_of(old=olds, old_score=scores)


def find_earlier(survey: Survey, source: Any, frozen: bool, sizes: Sizes) -> Earlier:
    name, doing = os.fspath(source) if is_path(source) else previous.UNNAMED, "finding the earlier rows"
    earlier = survey_of(
        [name], [cut(source.to_arrow() if isinstance(source, Result) else source, ReadOptions(), sizes)]
    )
    highest, firsts = zip(*values(doing, earlier.each(_look, frozen)), strict=True)
    table, rows = (
        replace(earlier.files.witnesses[0], text=joined(firsts)),
        Rows(survey.files.witnesses, survey.files.id_columns),
    )
    files, count = (
        previous.earlier_files(Linked(table), rows)[0],
        parts_for(max(survey.rows, earlier.rows), sizes.entries),
    )

    def search(side: int, file: int) -> tuple[tuple[Parts, int], Table, Table]:
        theirs, ours = map(tuple, previous.known_by(table, rows.tables[side], rows.id_columns[side]))
        before = earlier.each(_hash_earlier, theirs, files[file] if len(rows.tables) > 1 else None, frozen)
        buckets = (
            shuffle(parts, "hash", by_hash(count), count) for parts in (before, survey.each(_hash, ours, side=side))
        )
        found, repeats = keep(doing, *unzipped(each(_match, *buckets, bool(rows.id_columns[side])), 2))
        if len(repeated := np.sort(np.concatenate(values(doing, repeats)))[:1]):
            raise previous.repeated_id(name, int(repeated[0]), earlier.text_of(repeated, 0).text[theirs[0]][0].as_py())
        kept = sum(values(doing, each(len, found)))
        sample = joined(values(doing, each(_every, found, kept // previous.SAMPLE + 1)))
        return (found, kept), earlier.text_of(column(sample, "was"), 0), survey.text_of(column(sample, "row"), side)

    found = previous.search_files(table, files, rows, search).values()
    kept, matched = sum(kept for _, kept in found), [part for parts, _ in found for part in parts]
    counts = max(highest) + 1, survey.rows - kept, earlier.rows - kept
    whole = previous.check_overlap(
        previous.Previous(name, np.empty(0), *counts, np.empty(0) if frozen else None), rows, kept
    )
    by_piece = shuffle(matched, "row", survey.route, len(survey.pieces)) if matched else None
    return Earlier(whole, keep(doing, each(_for_each_row, by_piece, survey.places))[0])
