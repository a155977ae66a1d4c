"""An inverted index from tf-idf terms to records."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import call
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, in_chunks, in_parallel, kernel, prefetch
from mfdmatch.blocking.terms import KIND_WEIGHTS, TermChoice, column_terms
from mfdmatch.columns.codes import looked_up
from mfdmatch.columns.distinct import Numbering, running_total
from mfdmatch.columns.frequencies import Rarity, value_counts
from mfdmatch.columns.records import Records, record_hashes, text_sizes

_COLUMN_NATS = 30.0  # a column of long text counts for no more than this
_REPEATED = -(2**31)  # stays below 0 when terms are renumbered


class Vectors(NamedTuple):
    """Records as terms: value v has terms[starts[v]:starts[v + 1]]; a term below 0 is not in the index."""

    codes: Array
    starts: Array
    terms: Array


class Postings(NamedTuple):
    """Term t is in records[starts[t]:starts[t + 1]], in ascending order."""

    starts: Array
    records: Array
    weights: Array  # for each term
    scales: Array  # for each record: what its score is multiplied by, so that long records do not win by length
    draws: Array  # for each record: 30 bits of a hash of its most varied columns
    first_file: int


@dataclass(frozen=True)
class Index:
    choices: list[TermChoice]
    hashes: list[Array]  # for each column, its terms' hashes; terms are numbered through the columns in order
    vectors: Vectors
    postings: Postings


class Whole(NamedTuple):
    """What an index of part of a table must be told, to score as an index of all of it would."""

    weights: Callable[[int, Array], Array]  # of a column's terms, from their hashes
    values: Array  # for each column, how many distinct ones it has


def term_weights(hashes: Array, counts: Array, records: int) -> Array:
    weights = np.log((records + 1) / np.maximum(counts, 2), dtype=np.float32).clip(0.01)
    return weights * KIND_WEIGHTS[hashes & np.uint64(3)]


def column_factor(total_weight: float, present: int, weight: float) -> np.float32:
    """What a column's term weights are multiplied by, given their sum over all records."""
    return np.float32(round(weight * min(1.0, _COLUMN_NATS / max(total_weight / max(present, 1), 1e-9)), 3))


@kernel
def _count_terms(starts: Array, terms: Array, holders: Array, seen: Array, counts: Array) -> None:
    """Count records per term, and blank out a value's repeats of a term."""
    for value in range(len(holders)):
        for at in range(starts[value], starts[value + 1]):
            term = terms[at]
            if seen[term] == value + 1:
                terms[at] = _REPEATED
            else:
                seen[term] = value + 1
                counts[term] += holders[value]


@kernel
def _add_weights(starts: Array, terms: Array, weights: Array, totals: Array) -> None:
    for value in range(len(totals)):
        for term in terms[starts[value] : starts[value + 1]]:
            totals[value] += weights[max(term, 0)] * (term >= 0)


@kernel
def _post(vectors: Vectors, column: int, ends: Array, postings: Array) -> None:
    codes, starts, terms = vectors
    for record in range(len(codes)):
        prefetch(starts, codes[min(record + 24, len(codes) - 1), column])
        prefetch(terms, starts[max(codes[min(record + 16, len(codes) - 1), column], 0)])
        value = codes[min(record + 8, len(codes) - 1), column]
        for term in terms[starts[max(value, 0)] : starts[value + 1]][:2]:  # the whole value is first, and the rarest
            prefetch(ends, term)
        value = codes[record, column]
        for term in terms[starts[max(value, 0)] : starts[value + 1]]:
            if term >= 0:
                postings[ends[term]] = record
                ends[term] += 1


class _ColumnTerms(NamedTuple):
    hashes: Array
    lengths: Array  # terms per value
    terms: Array
    counts: Array  # records per term
    weights: Array
    totals: Array  # the weight of each value


def _weighted_terms(
    records: Records, rarity: Rarity, column: int, choice: TermChoice, weight: float, whole: Whole | None
) -> _ColumnTerms:
    starts, hashes = column_terms(records, rarity, column, choice)
    numbering = Numbering(hashes)
    terms, hashes = numbering.codes, numbering.keys.copy()
    del numbering
    counts = np.zeros(len(hashes), np.int32)
    holders = value_counts(records, column)
    _count_terms(starts, terms, holders, np.zeros(len(hashes), np.int32), counts)
    if whole:
        weights = whole.weights(column, hashes)
    else:
        weights = term_weights(hashes, counts, records.size)
        weights *= column_factor(float((counts * weights).sum(dtype=np.float64)), holders.sum(), weight)
    _add_weights(starts, terms, weights, totals := np.zeros(len(holders), np.float32))
    return _ColumnTerms(hashes, np.diff(starts).astype(np.int32), terms, counts, weights, totals)


def build_index(
    records: Records, rarity: Rarity, choices: list[TermChoice], weights: list[float], whole: Whole | None = None
) -> Index:
    columns, sizes = range(len(choices)), text_sizes(records)
    parts = in_parallel(
        lambda at: _weighted_terms(records, rarity, at, choices[at], weights[at], whole), columns, sizes
    )
    hashes = [part.hashes for part in parts]
    firsts = np.cumsum([0, *map(len, hashes)]).tolist()
    in_parallel(lambda at: np.add(own := parts[at].terms, firsts[at], out=own), columns)

    scales = np.ones(records.size, np.float32)

    def add_up(start: int, stop: int) -> None:
        for at, part in enumerate(parts):
            scales[start:stop] += looked_up(part.totals, records.codes[start:stop], 0, at, records.starts[at])
        scales[start:stop] **= np.float32(-0.4)

    in_chunks(add_up, records.size, 1 << 15)
    term_starts, value_starts, terms, term_weights = in_parallel(
        call,
        [
            # One place late, so that posting, which moves each start to its end, leaves them right.
            lambda: running_total(np.concatenate([np.zeros(1, np.int32), *(part.counts for part in parts)])),
            lambda: running_total(np.concatenate([part.lengths for part in parts])),
            lambda: np.concatenate([part.terms for part in parts]),
            lambda: np.concatenate([part.weights for part in parts]),
        ],
    )
    parts.clear()
    vectors = Vectors(np.ascontiguousarray(records.codes[:, : len(choices)]), value_starts, terms)
    ends, posted = term_starts[1:], np.empty(term_starts[-1], np.int32)
    in_parallel(lambda column: _post(vectors, column, ends, posted), columns, np.diff(ends[firsts]).tolist())
    values = whole.values if whole else np.diff(records.starts)
    varied = np.sort(np.argsort(-values[: len(choices)], kind="stable")[:2])
    draws = (record_hashes(records, varied) & np.uint64(2**30 - 1)).astype(np.int32)
    return Index(
        choices,
        hashes,
        vectors,
        Postings(term_starts[:-1], posted, term_weights, scales, draws, records.first_file),
    )
