"""What the page's script shows: a bounded share of the rows, and the pairs to label."""

from pathlib import PurePath
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mfdmatch._native import Array
from mfdmatch.columns.column import TIME_KINDS
from mfdmatch.columns.distinct import mix, running_total
from mfdmatch.pipeline.job import Job, Labels
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.results.fields import Shown, cells_of, shown_columns
from mfdmatch.review.doubts import least_certain
from mfdmatch.review.evidence import evidence_of_pairs
from mfdmatch.rules.limits import ABSOLUTE, Limit, gaps_of
from mfdmatch.tables.arrow import to_arrow, to_numpy
from mfdmatch.tables.formulas import neutralise

# These keep the page a few megabytes, and quick, whatever the table.
MOST_ROWS, MOST_BYTES, MOST_COLUMNS, MOST_LETTERS, MOST_MEMBERS = 50_000, 6_000_000, 60, 400, 500
QUESTIONS = 200
_NONE, _SLIGHT, _FAR = range(3)


def page_columns(job: Job) -> list[Shown]:
    columns = shown_columns(job)
    used_first = sorted(columns, key=lambda column: not _is_used(job, column))
    return [column for column in columns if column in used_first[:MOST_COLUMNS]]


def _is_used(job: Job, column: Shown) -> bool:
    return column.field is not None and job.schema[column.field].role == "evidence"


def _is_measured(job: Job, column: Shown) -> bool:
    return _is_used(job, column) and job.schema[column.field or 0].kind in ("number", *TIME_KINDS)


def _texts(cells: pa.ChunkedArray, rows: Array) -> list[str]:
    taken = pc.utf8_slice_codeunits(cells.take(to_arrow(rows)), 0, MOST_LETTERS + 1).to_pylist()
    return [text[:MOST_LETTERS] + "…" * (len(text) > MOST_LETTERS) if text else "" for text in taken]


def _row_data(job: Job, cells: list[pa.ChunkedArray], rows: Array) -> dict[str, Any]:
    return {
        "ids": _texts(job.rows.ids, rows),
        "sides": (rows >= job.rows.sizes[0]).astype(int).tolist(),
        "cells": [_texts(column, rows) for column in cells],
    }


def _label_ids(job: Job, pairs: Array) -> list[tuple[str, str]]:
    """Ids as a labels file needs them: whole, and safe to open in a spreadsheet."""
    ids = neutralise(pa.Table.from_arrays([job.rows.ids.take(to_arrow(end)) for end in pairs.T], ["left", "right"]))
    return [(left or "", right or "") for left, right in zip(*(end.to_pylist() for end in ids.columns), strict=True)]


def _chosen_clusters(sizes: Array, weakest: Array, room: Array) -> Array:
    """The clusters that fit: by turns the least certain, the largest and any other, then rows that are alone."""
    several, shuffled = np.flatnonzero(sizes > 1), mix(np.arange(len(sizes), dtype=np.uint64), 0)
    turn = np.full(len(sizes), np.inf)
    for merit in (weakest, -sizes, shuffled):
        order = several[np.argsort(merit[several], kind="stable")]
        turn[order] = np.minimum(turn[order], np.cumsum(room[order]))
    order = np.argsort(turn, kind="stable")
    return np.sort(order[np.cumsum(room[order]) <= max(1, room[order[:1]].sum())])


def _departures(job: Job, column: Shown, rows: Array, clusters: Array) -> list[int] | None:
    """How far each number or time is from its cluster's median, however it is spelled. None for other columns."""
    if not _is_measured(job, column):
        return None
    at, records = job.plan.fields.index((column.field,)), job.record_of_row[rows]  # type: ignore[arg-type]
    limit = [Limit(at, ABSOLUTE, 0, 0)]
    known = np.flatnonzero(gaps_of(job.records, limit, np.stack([records, records], axis=1))[:, 0] == 0)
    _, firsts, cluster, counts = np.unique(clusters[known], return_index=True, return_inverse=True, return_counts=True)
    origins, own = records[known[firsts]][cluster], records[known]
    gaps = gaps_of(job.records, limit, np.stack([origins, own], axis=1))[:, 0] * np.where(origins < own, 1, -1)
    off = np.abs(gaps - gaps[np.lexsort((gaps, cluster))][firsts + (counts - 1) // 2][cluster])
    usual = np.median(off[off > 0]) if (off > 0).any() else 0
    departures = np.full(len(rows), _FAR)
    departures[known] = np.where(off == 0, _NONE, np.where(off <= 3 * usual, _SLIGHT, _FAR))
    return departures.tolist()


def _clusters(job: Job, cells: list[pa.ChunkedArray], numbers: Array, ids: Array, scores: Array) -> dict[str, Any]:
    sizes, weakest = np.bincount(numbers)[1:], np.ones(numbers.max(initial=0))
    np.fmin.at(weakest, numbers - 1, scores)
    weights = 20 + sum(np.minimum(to_numpy(pc.binary_length(column)), 2 * MOST_LETTERS) + 3 for column in cells)
    row_room = np.broadcast_to(np.maximum(weights / MOST_BYTES, 1 / (MOST_ROWS + 0.5)), numbers.shape)
    members = np.minimum(sizes, MOST_MEMBERS)
    chosen = _chosen_clusters(sizes, weakest, np.bincount(numbers - 1, row_room) * members / sizes)
    rows = np.flatnonzero(np.isin(numbers - 1, chosen))
    rows = rows[np.lexsort((scores[rows] * (sizes > MOST_MEMBERS)[numbers[rows] - 1], numbers[rows]))]
    starts = running_total(sizes[chosen])[:-1]
    shown = rows[np.arange(len(rows)) - np.repeat(starts, sizes[chosen]) < MOST_MEMBERS]
    return {
        "ids": [str(id) for id in ids[rows[starts]].tolist()],
        "sizes": sizes[chosen].tolist(),
        "shown": members[chosen].tolist(),
        "weakest": weakest[chosen].round(3).tolist(),
        "departures": [_departures(job, column, shown, numbers[shown]) for column in page_columns(job)],
        "rows": _row_data(job, cells, shown) | {"scores": np.nan_to_num(scores[shown], nan=-1).round(3).tolist()},
    }


def _questions(outcome: Outcome, columns: list[Shown], cells: list[pa.ChunkedArray], ids: Array) -> dict[str, Any]:
    job, doubts = outcome.job, least_certain(outcome, QUESTIONS)
    pairs = np.sort(job.row_of_record[doubts.pairs], axis=1)
    evidence = []
    for found in evidence_of_pairs(outcome, doubts.pairs):
        by_field = {each.field: (each.found, each.log_odds and round(each.log_odds, 1)) for each in found}
        evidence.append([None if column.field is None else by_field.get(column.field) for column in columns])
    return {
        "ids": _label_ids(job, pairs),
        "scores": doubts.scores.astype(float).round(3).tolist(),
        "clusters": ids[pairs].astype(str).tolist(),
        "evidence": evidence,
        "rows": _row_data(job, cells, pairs.ravel()),
    }


def page_data(outcome: Outcome, numbers: Array, cluster_ids: Array, scores: Array, labels: Labels) -> dict[str, Any]:
    job, columns = outcome.job, page_columns(outcome.job)
    cells = [cells_of(job, column) for column in columns]
    earlier = [(labels.same, "same"), (labels.different, "different")]
    return {
        "files": [PurePath(table.name).name for table in job.rows.tables],
        "columns": [column.title[:MOST_LETTERS] for column in columns],
        "used": [_is_used(job, column) for column in columns],
        "clusters": _clusters(job, cells, numbers, cluster_ids, scores),
        "questions": _questions(outcome, columns, cells, cluster_ids),
        "labels": [[*pair, label] for pairs, label in earlier for pair in _label_ids(job, np.sort(pairs, axis=1))],
    }
