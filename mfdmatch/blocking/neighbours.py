"""Each record's nearest neighbours by tf-idf: rarest terms first, under a budget of work per record."""

import math
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, helper, in_chunks, kernel
from mfdmatch.blocking.index import Postings, Vectors

_BINS = 256
_MOST_TERMS = 4096
_COST_STEPS = 96
_CHUNK = 512
ANY_FILE, OTHER_FILE = 0, 1
Where = tuple[float, int, int]  # a query's place among the records, from 0 to 1, and the records to search from and to
# The nearest, then ever more distant ones: those reach past near-copies to the rest of a large cluster.
RANKS = np.array([0, 1, 2, 3, 4, 5, 6, 7, 9, 11, 13, 16, 19, 23, 28, 35, 48, 70, 120, 240], np.int32)


class _Tally(NamedTuple):
    scores: Array  # for each record; all zero between queries
    touched: Array
    bins: Array
    ordered: Array
    spans: Array  # for each of a query's terms: term, start, stop, cost step, the records to read from and to
    histogram: Array


def _new_tally(records: int, depth: int) -> _Tally:
    return _Tally(
        np.zeros(records, np.float32),
        np.empty(records + 1, np.int32),
        np.empty(records, np.float32),
        np.empty(depth, np.int32),
        np.empty((_MOST_TERMS, 6), np.int64),
        np.empty(_BINS + 1, np.int64),
    )


@helper
def _first_from(records: Array, start: int, stop: int, bound: int) -> int:
    while start < stop:
        middle = (start + stop) >> 1
        start, stop = (middle + 1, stop) if records[middle] < bound else (start, middle)
    return start


@helper
def _list_spans(vectors: Vectors, postings: Postings, query: int, low: int, high: int, tally: _Tally) -> int:
    """List the postings of the query's terms among records low to high, and sum their lengths by cost."""
    count = 0
    for value in vectors.codes[query]:
        for term in vectors.terms[vectors.starts[max(value, 0)] : vectors.starts[value + 1]]:
            if term >= 0 and count < _MOST_TERMS:
                start, stop = postings.starts[term], postings.starts[term + 1]
                if high - low < len(postings.scales):
                    split = _first_from(postings.records, start, stop, postings.first_file)
                    start, stop = (split, stop) if low else (start, split)
                step = min(_COST_STEPS - 1, int(3 * math.log2(1 + (stop - start) / postings.weights[term])))
                span = tally.spans[count]
                span[0], span[1], span[2], span[3] = term, start, stop, step
                tally.histogram[step] += stop - start
                count += 1
    return count


@helper
def _plan(vectors: Vectors, postings: Postings, query: int, where: Where, budget: int, tally: _Tally) -> int:
    """List the query's terms, each with the stretch of records to read it for."""
    (place, low, high), histogram = where, tally.histogram
    for step in range(_BINS + 1):
        histogram[step] = 0
    terms = _list_spans(vectors, postings, query, low, high, tally)
    last, left = 0, budget
    while last < _COST_STEPS and histogram[last] <= left:
        last, left = last + 1, left - histogram[last]
    # Of the terms that do not fit, read the same stretch of records for each, so that they still add up.
    share = left / max(histogram[last], 1) if budget - left < budget // 4 else 0.0
    reach = int(share * (high - low))
    # Records are in hash order, so a query's own place is random, and one row more or fewer hardly moves it.
    near = low + int((place * 7.0) % 1 * (high - low - reach))
    for span in tally.spans[:terms]:
        span[4], span[5] = (low, high) if span[3] < last else (near, near + reach * (span[3] <= last + 6))
    return terms


def planned_reads(vectors: Vectors, postings: Postings, query: int, where: Where, budget: int) -> Array:
    """Rows of term, from record, to record. Of `postings` it needs only the weights and, in `starts`, the lengths."""
    tally, count = _new_tally(0, 0), np.zeros(1, np.int64)
    _plan_one(vectors, postings._replace(scales=postings.scales[:0]), query, *where, budget, tally, count)
    return tally.spans[: count[0], [0, 4, 5]]


@kernel
def _plan_one(
    vectors: Vectors,
    postings: Postings,
    query: int,
    place: float,
    low: int,
    high: int,
    budget: int,
    tally: _Tally,
    count: Array,
) -> None:
    count[0] = _plan(vectors, postings, query, (place, low, high), budget, tally)


@kernel
def _search(
    vectors: Vectors,
    postings: Postings,
    queries: Array,
    own: bool,
    files: int,
    budget: int,
    chances: Array,
    tally: _Tally,
    found: Array,
) -> None:
    scores, touched, histogram, total = tally.scores, tally.touched, tally.histogram, len(postings.scales)
    for at in range(len(queries)):
        query, low, high = queries[at], 0, total
        if files == OTHER_FILE:
            low, high = (postings.first_file, total) if query < postings.first_file else (0, postings.first_file)
        count = 0
        for span in tally.spans[: _plan(vectors, postings, query, (own * query / total, low, high), budget, tally)]:
            start, stop, weight = span[1], span[2], postings.weights[span[0]]
            if span[4] == span[5]:
                continue
            if span[5] - span[4] < high - low:
                start = _first_from(postings.records, start, stop, span[4])
                stop = _first_from(postings.records, start, stop, span[5])
            for record in postings.records[start:stop]:
                touched[np.uint32(count)] = record
                count += scores[np.uint32(record)] == 0
                scores[np.uint32(record)] += weight
        if own:
            scores[query] = 0
        best = np.float32(1e-9)
        for place in range(count):
            record = np.uint32(touched[place])
            tally.bins[place] = scores[record] * postings.scales[record]
            best, scores[record] = max(best, tally.bins[place]), 0
        for step in range(_BINS + 1):
            histogram[step] = 0
        for place in range(count):
            tally.bins[place] = np.uint32((1 - tally.bins[place] / best) * (_BINS - 1))
            histogram[np.uint32(tally.bins[place]) + 1] += 1
        for step in range(_BINS):
            histogram[step + 1] += histogram[step]
        for place in range(count):
            band = np.uint32(tally.bins[place])
            if histogram[band] < len(chances):
                tally.ordered[histogram[band]] = touched[place]
                histogram[band] += 1
        # Past the nearest, records are drawn by their content, so one row more or fewer hardly changes the choice.
        held, salt = 0, postings.draws[query] if own else 0
        for rank in range(min(count, len(chances))):
            record = tally.ordered[rank]
            draw = (np.int64(postings.draws[record] ^ salt) * 0x9E3779B1 + salt) >> 16 & 0xFFFF
            if draw < chances[rank] * 0x10000 and held < found.shape[1] and not (own and record == query):
                found[at, held], held = record, held + 1


def nearest_records(
    vectors: Vectors,
    postings: Postings,
    queries: Array,
    ranks: Array,
    budget: int,
    files: int = ANY_FILE,
    own: bool = True,
) -> Array:
    """For each query, about one neighbour at or near each of these ranks, then -1. `own`: the queries are indexed."""
    queries, total = queries.astype(np.int32), len(postings.scales)
    widths = np.diff(ranks, prepend=-1)
    chances = np.repeat(1 / widths, widths)
    found = np.full((len(queries), len(ranks) + int((widths > 1).sum()) // 3), -1, np.int32)

    def search(start: int, stop: int) -> None:
        tally = _new_tally(total, ranks[-1] + 1)
        _search(vectors, postings, queries[start:stop], own, files, budget, chances, tally, found[start:stop])

    in_chunks(search, len(queries), max(_CHUNK, total // 200), least=_CHUNK // 2)
    return found
