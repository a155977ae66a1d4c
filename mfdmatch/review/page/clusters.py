"""Clusters as the page shows them: their rows, what ties each to the rest, and how far its numbers stray."""

import numpy as np

from mfdmatch._native import Array
from mfdmatch.columns.distinct import running_total
from mfdmatch.pipeline.components import IDENTICAL, LABELS, SCORES
from mfdmatch.pipeline.job import Job
from mfdmatch.results.fields import Shown
from mfdmatch.review.page.linked import Linked
from mfdmatch.review.page.sheet import Json, Sheet
from mfdmatch.review.ties import ties_of
from mfdmatch.rules.limits import ABSOLUTE, Limit, gaps_of
from mfdmatch.terminal import printable

MOST_MEMBERS = 500
_NONE, _SLIGHT, _FAR = range(3)
_TIE_WORDS = {SCORES: "matches", IDENTICAL: "identical to", LABELS: "marked same as"}


def _departures(job: Job, column: Shown, rows: Array, clusters: Array) -> list[int]:
    """How far each number or time is from its cluster's median, however it is spelled."""
    at, records = job.plan.fields.index((column.field,)), job.record_of_row[rows]  # type: ignore[arg-type]
    limit = [Limit(at, ABSOLUTE, 0, 0)]
    known = np.flatnonzero(gaps_of(job.records, limit, np.stack([records, records], axis=1))[:, 0] == 0)
    _, firsts, cluster, counts = np.unique(clusters[known], return_index=True, return_inverse=True, return_counts=True)
    origins, own = records[known[firsts]][cluster], records[known]
    gaps = gaps_of(job.records, limit, np.stack([origins, own], axis=1))[:, 0] * np.where(origins < own, 1, -1)
    middles = running_total(counts)[:-1] + (counts - 1) // 2
    off = np.abs(gaps - gaps[np.lexsort((gaps, cluster))][middles][cluster])
    usual = np.median(off[off > 0]) if (off > 0).any() else 0
    departures = np.full(len(rows), _FAR)
    departures[known] = np.where(off == 0, _NONE, np.where(off <= 3 * usual, _SLIGHT, _FAR))
    return departures.tolist()


def cluster_views(linked: Linked, sheet: Sheet, chosen: Array, hits: Array | None = None) -> tuple[Json, Array]:
    """The clusters in the order given, and the rows that they mention. A large one keeps its hits and weakest rows."""
    place_of = np.full(len(linked.sizes), -1, np.int32)
    place_of[chosen] = np.arange(len(chosen))
    rows = np.flatnonzero((place_of >= 0)[linked.cluster_of_row])
    places, sizes, ties = place_of[linked.cluster_of_row[rows]], linked.sizes[chosen], ties_of(linked.outcome, rows)
    scores = np.nan_to_num(linked.match_scores[rows], nan=-1)
    is_hit = np.zeros(len(rows), bool) if hits is None else hits[rows]
    order, starts = np.lexsort((scores, ~is_hit, places)), running_total(sizes)[:-1]
    shown = np.sort(order[np.arange(len(rows)) - np.repeat(starts, sizes) < MOST_MEMBERS])
    shown = shown[np.argsort(places[shown], kind="stable")]
    job = linked.outcome.job
    views = {
        "sizes": sizes.tolist(),
        "shown": np.minimum(sizes, MOST_MEMBERS).tolist(),
        "weakest": linked.weakest[chosen].round(3).tolist(),
        "members": rows[shown].tolist(),
        "hits": rows[shown[is_hit[shown]]].tolist(),
        "tiedTo": ties.rows[shown].tolist(),
        "tiedBy": ties.why[shown].tolist(),
        "tieScores": ties.scores[shown].round(3).tolist(),
        "tieWords": [_TIE_WORDS.get(why) or f"`{printable(why)}` joins it to" for why in ties.reasons],
        "departures": [
            _departures(job, column, rows[shown], places[shown]) if sheet.is_measured(column) else None
            for column in sheet.columns
        ],
    }
    return views, np.concatenate([rows[shown], ties.rows[shown]])
