"""What the report holds: all of a modest table, and a bounded share of a large one."""

import hashlib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mfdmatch._native import Array
from mfdmatch.columns.distinct import mix
from mfdmatch.pipeline.job import Job, Labels
from mfdmatch.review.labels import label_ids
from mfdmatch.review.page import clusters
from mfdmatch.review.page.linked import Linked
from mfdmatch.review.page.overview import overview
from mfdmatch.review.page.pairs import pair_views, unmatched_views
from mfdmatch.review.page.sheet import Json, Sheet
from mfdmatch.review.unmatched import Nearest, nearest_candidates, unmatched_rows
from mfdmatch.tables.arrow import string_buffers, string_bytes, strings, to_numpy
from mfdmatch.tables.formulas import neutralise

# These keep the page small enough to mail, and quick, whatever the table.
MOST_ROWS, MOST_BYTES, MOST_COLUMNS = 100_000, 12_000_000, 60
_EXPLAINED = 300  # of the weakest ties, and of the unmatched rows: pairs that come with their evidence
_SIDE_ROOM = 0.25  # of the clusters' room: what questions may take besides, and what unmatched rows may


def _row_room(sheet: Sheet) -> Array:
    """The share of the page that each row would take."""
    sizes = 40 + sum(to_numpy(pc.binary_length(column)) + 3 for column in [sheet.ids, *sheet.cells])
    return np.maximum(sizes / MOST_BYTES, 1 / (MOST_ROWS + 0.5))


def _fitting(room: Array, limit: float) -> slice:
    """As many of the first as fit, and at least one."""
    return slice(max(1, int((np.cumsum(room) <= limit).sum())))


def _chosen_clusters(linked: Linked, row_room: Array) -> Array:
    """The clusters that fit: by turns the least certain, the largest and any other, then rows that are alone."""
    sizes = linked.sizes
    room = np.bincount(linked.cluster_of_row, row_room) * np.minimum(sizes, clusters.MOST_MEMBERS) / sizes
    several, shuffled = np.flatnonzero(sizes > 1), mix(np.arange(len(sizes), dtype=np.uint64), 0)
    turn = np.full(len(sizes), np.inf)
    for merit in (linked.weakest, -sizes, shuffled):
        order = several[np.argsort(merit[several], kind="stable")]
        turn[order] = np.minimum(turn[order], np.cumsum(room[order]))
    order = np.argsort(turn, kind="stable")
    return np.sort(order[_fitting(room[order], 1)])


def _unmatched(linked: Linked, row_room: Array) -> Nearest:
    rows = unmatched_rows(linked.outcome) if linked.outcome.job.records.two_files else np.empty(0, np.int64)
    rows = rows[np.argsort(mix(rows.astype(np.uint64), 0))]  # so that a sample has some of each file
    nearest = nearest_candidates(linked.outcome, np.sort(rows[_fitting(row_room[rows], 1)]))
    is_whole = row_room.sum() <= 1
    return nearest if is_whole else nearest.take(_fitting(row_room[nearest.mentioned].sum(axis=1), _SIDE_ROOM))


def _explained(questions: Array, views: Json, nearest: Nearest) -> Array:
    ties = np.array([views["members"], views["tiedTo"]], np.int64).T[np.argsort(views["tieScores"], kind="stable")]
    offers = nearest.mentioned[:, :2]
    pairs = [questions, *(pairs[pairs[:, 1] >= 0][:_EXPLAINED] for pairs in (ties, offers))]
    return np.unique(np.sort(np.concatenate(pairs), axis=1), axis=0)


def _table_key(sheet: Sheet) -> str:
    """The same for every report of these rows, so that marks outlive a new link, and for no other table."""
    digest = hashlib.sha256(repr(sheet.layout()["fileEnds"]).encode())
    for column in [sheet.ids, *sheet.cells]:
        digest.update(np.diff(string_buffers(column)[0]).data)
        digest.update(string_bytes(column).data)
    return digest.hexdigest()


def _written_ids(job: Job, sheet: Sheet, rows: Array) -> dict[int, str]:
    """The ids that a labels file must spell otherwise than the page does, as to be safe in a spreadsheet."""
    written = neutralise(pa.Table.from_arrays([strings(label_ids(job.rows, rows))], ["id"]))["id"].to_pylist()
    return {row: id for row, id, own in zip(rows.tolist(), written, sheet.ids_of(rows), strict=True) if id != own}


def report_data(linked: Linked, labels: Labels) -> Json:
    sheet = Sheet(linked.outcome.job, MOST_COLUMNS)
    room = _row_room(sheet)
    views, members = clusters.cluster_views(linked, sheet, _chosen_clusters(linked, room))
    questions = (
        linked.questions
        if room.sum() <= 1
        else linked.questions[_fitting(room[linked.questions].sum(axis=1), _SIDE_ROOM)]
    )
    nearest = _unmatched(linked, room)
    rows = sheet.rows(np.concatenate([members, questions.ravel(), nearest.mentioned.ravel()]), linked.cluster_ids)
    named = np.concatenate([rows["numbers"], labels.same.ravel(), labels.different.ravel()]).astype(np.int64)
    return {
        "layout": sheet.layout(),
        "overview": overview(linked) | {"questions": questions.tolist()},
        "rows": rows,
        "clusters": views,
        "pairs": pair_views(linked.outcome, sheet, _explained(questions, views, nearest)),
        "unmatched": unmatched_views(nearest),
        "marks": sheet.marks(labels),
        "writtenIds": _written_ids(linked.outcome.job, sheet, named),
        "key": _table_key(sheet),
    }
