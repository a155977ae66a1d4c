"""Carry the clusters back to the input's rows, and number them in order of first appearance."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.columns.distinct import running_total, sorted_unique
from mfdmatch.distributed.shards import Shards
from mfdmatch.distributed.shuffle import (
    by_range,
    column,
    fetch,
    places_in,
    rows_with,
    shuffle,
    table_of,
)
from mfdmatch.distributed.survey import Survey
from mfdmatch.distributed.tasks import Later, Runner


class Numbered(NamedTuple):
    parts: list[Later]  # for each piece, its rows' `cluster_id` and `match_score`
    sizes: dict[int, int]  # rows in a cluster -> how many such clusters


def _answer_arrivals(arrivals: pa.Table, rows: pa.Table, decided: pa.Table) -> pa.Table:
    firsts, strengths = column(rows, "row").copy(), np.full(rows.num_rows, np.nan)
    at = places_in(column(rows, "record"), column(decided, "record"))
    firsts[at], strengths[at] = column(decided, "first"), column(decided, "strength")
    places = column(arrivals, "place")
    repeated = np.bincount(places, column(arrivals, "copies"), rows.num_rows) > 1
    scores = np.where(np.isnan(strengths) & repeated, 1.0, strengths).round(4)
    copies = column(arrivals, "copies")
    return table_of(row=column(arrivals, "row"), first=firsts[places], match_score=scores[places], copies=copies)


def _for_every_row(answers: pa.Table, leaders: Array) -> pa.Table:
    return rows_with(answers.drop_columns("copies"), "row", leaders).drop_columns("row")


def _first_rows(answers: pa.Table) -> pa.Table:
    """The clusters of one shard's rows, each with its number of rows there."""
    firsts, cluster = np.unique(column(answers, "first"), return_inverse=True)
    return table_of(first=firsts, rows=np.bincount(cluster, column(answers, "copies")).astype(np.int32))


def _count_clusters(starting: pa.Table) -> tuple[Array, dict[int, int]]:
    firsts, cluster = np.unique(column(starting, "first"), return_inverse=True)
    sizes, counts = np.unique(np.bincount(cluster, column(starting, "rows")).astype(np.int64), return_counts=True)
    return firsts, dict(zip(sizes.tolist(), counts.tolist(), strict=True))


def _number(firsts: Array, before: int) -> pa.Table:
    return table_of(first=firsts, cluster_id=np.arange(before + 1, before + 1 + len(firsts)))


def _clusters_in(rows: pa.Table) -> Array:
    return sorted_unique(column(rows, "first").copy())


def _with_ids(rows: pa.Table, ids: pa.Table) -> pa.Table:
    ids = rows_with(ids, "first", column(rows, "first"))
    return table_of(cluster_id=column(ids, "cluster_id"), match_score=column(rows, "match_score"))


def number_clusters(runner: Runner, survey: Survey, shards: Shards, decided: list[Later]) -> Numbered:
    route, count = by_range(survey.ends), len(survey.pieces)
    answers = [Later(_answer_arrivals, *own) for own in zip(shards.arrivals, shards.rows, decided, strict=True)]
    returned = shuffle(answers, "row", route, count)
    rows = [Later(_for_every_row, *own) for own in zip(returned, shards.leaders, strict=True)]
    starting = shuffle([Later(_first_rows, part) for part in answers], "first", route, count)
    counted = [Later(_count_clusters, part) for part in starting]
    firsts, histograms = ([call[at] for call in counted] for at in range(2))
    runner.keep("numbering clusters", rows, firsts, histograms)
    found = runner.values("numbering clusters", histograms)
    before = running_total(np.array([sum(histogram.values()) for histogram in found])).tolist()
    numbers = [Later(_number, *own) for own in zip(firsts, before, strict=False)]
    ids = fetch([Later(_clusters_in, part) for part in rows], numbers, "first", route)
    parts = [Later(_with_ids, *own) for own in zip(rows, ids, strict=True)]
    runner.keep("numbering clusters", parts)
    return Numbered(parts, sum(map(Counter, found), Counter()))
