"""The paper's blocker, made usable: spherical k-means on tf-idf vectors, with small cells and several cells a record.

Centroids are sparse and are kept as an inverted index, so a record meets only the cells that share its rarest terms.
"""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, helper, in_chunks, kernel, prefetch
from mfdmatch.blocking.index import Index, Postings
from mfdmatch.blocking.pairs import neighbour_keys
from mfdmatch.columns.distinct import mix, packed_keys, running_total, sorted_unique
from mfdmatch.columns.records import Records, record_hashes, side_of

_NO_CELL = -1
_NEAR = 0.3  # a cell is near a record if it scores at least this share of the best other cell
_CHUNK = 2048


class _Effort(NamedTuple):
    cell_size: int  # on average
    rounds: int
    budget: int  # centroid entries read for one record
    cells: int  # at most, for one record
    partners: int  # at most, for one record


def _effort(total: int) -> _Effort:
    if total <= 100_000:
        return _Effort(cell_size=6, rounds=4, budget=2000, cells=12, partners=56)
    return _Effort(cell_size=2, rounds=2, budget=300, cells=10, partners=16)


class _Rows(NamedTuple):
    """Record r has terms[starts[r]:starts[r + 1]], rarest first."""

    starts: Array
    terms: Array
    scales: Array  # what gives each record's vector a length of 1


class _Centroids(NamedTuple):
    """Term t is in cells[starts[t]:starts[t + 1]], with these amounts."""

    starts: Array
    cells: Array
    amounts: Array


def _joining_terms(records: Records, index: Index) -> Array:
    """The terms that could bring a pair together, rarest first."""
    postings = index.postings
    counts = np.diff(postings.starts)
    terms = np.flatnonzero((counts > 1) & (postings.weights > 0))
    if records.two_files:
        first, last = postings.records[postings.starts[terms]], postings.records[postings.starts[terms + 1] - 1]
        terms = terms[(first < records.first_file) & (last >= records.first_file)]
    # Terms are numbered in order of appearance in the input, so hashes break the ties.
    return terms[np.lexsort((np.concatenate(index.hashes)[terms], counts[terms]))]


@kernel
def _transpose(postings: Postings, terms: Array, ends: Array, row_terms: Array, totals: Array) -> None:
    """Advance `ends` by each record's terms, and write them down if there is room."""
    for at in range(len(terms)):
        for record in postings.records[postings.starts[terms[at]] : postings.starts[terms[at] + 1]]:
            if len(row_terms):
                row_terms[ends[record]] = at
                totals[record] += postings.weights[terms[at]]
            ends[record] += 1


def _rows_of(postings: Postings, terms: Array, total: int) -> _Rows:
    lengths, totals = np.zeros(total, np.int64), np.zeros(total, np.float32)
    _transpose(postings, terms, lengths, np.empty(0, np.int32), totals)
    starts = running_total(lengths)
    row_terms = np.empty(starts[-1], np.int32)
    _transpose(postings, terms, starts.copy(), row_terms, totals)
    return _Rows(starts, row_terms, 1 / np.sqrt(totals + np.float32(1e-9)))


@kernel
def _average(
    postings: Postings, terms: Array, scales: Array, cell_of: Array, sums: Array, norms: Array, centroids: _Centroids
) -> None:
    """Each cell's centroid: the sum of its members, scaled to a length of 1."""
    cells, amounts, count = centroids.cells, centroids.amounts, 0
    for at in range(len(terms)):
        weight = postings.weights[terms[at]]
        for record in postings.records[postings.starts[terms[at]] : postings.starts[terms[at] + 1]]:
            cell = cell_of[record]
            if cell != _NO_CELL:
                if sums[cell] == 0:
                    cells[count] = cell
                    count += 1
                sums[cell] += scales[record]
        for entry in range(centroids.starts[at], count):
            cell = cells[entry]
            amounts[entry] = weight * sums[cell]
            norms[cell] += amounts[entry] * sums[cell]
            sums[cell] = 0
        centroids.starts[at + 1] = count
    for entry in range(count):
        amounts[entry] /= np.sqrt(norms[cells[entry]])


@helper
def _score_cells(rows: _Rows, centroids: _Centroids, record: int, budget: int, scores: Array, touched: Array) -> int:
    """Add up the record's dot product with the cells that it meets; list those in `touched`."""
    count, left = 0, budget
    for term in rows.terms[rows.starts[record] : rows.starts[record + 1]]:
        start, stop = centroids.starts[term], centroids.starts[term + 1]
        if stop - start > left and left < budget * 3 // 4:
            break
        stop = min(stop, start + left)
        left -= stop - start
        for entry in range(start, stop):
            cell = np.uint32(centroids.cells[entry])
            touched[count] = cell
            count += scores[cell] == 0
            scores[cell] += centroids.amounts[entry]
    return count


@kernel
def _nearest(
    rows: _Rows, centroids: _Centroids, first: int, budget: int, scores: Array, touched: Array, best: Array, out: Array
) -> None:
    """For each record from `first`, its near cells, best first. `out` comes filled with _NO_CELL."""
    last = out.shape[1] - 1
    for at in range(len(out)):
        ahead = min(first + at + 1, len(rows.scales) - 1)
        for term in rows.terms[rows.starts[ahead] : rows.starts[ahead + 1]]:
            prefetch(centroids.cells, centroids.starts[term])
            prefetch(centroids.amounts, centroids.starts[term])
        cells, held = out[at], 0
        for cell in touched[: _score_cells(rows, centroids, first + at, budget, scores, touched)]:
            score, scores[cell] = scores[cell], 0
            if held <= last or score > best[last]:
                place, held = min(held, last), held + 1
                while place and score > best[place - 1]:
                    best[place], cells[place] = best[place - 1], cells[place - 1]
                    place -= 1
                best[place], cells[place] = score, cell
        for place in range(2, min(held, last + 1)):
            if best[place] < _NEAR * best[1]:
                cells[place] = _NO_CELL


def _near_cells(rows: _Rows, centroids: _Centroids, cells: int, budget: int, width: int) -> Array:
    total = len(rows.scales)
    out = np.full((total, width), _NO_CELL, np.int32)

    def search(start: int, stop: int) -> None:
        scores, touched, best = np.zeros(cells, np.float32), np.empty(budget + 1, np.int32), np.empty(width, np.float32)
        _nearest(rows, centroids, start, budget, scores, touched, best, out[start:stop])

    in_chunks(search, total, max(_CHUNK, total // 100))
    return out


def _fit_cells(postings: Postings, terms: Array, is_seed: Array, effort: _Effort) -> tuple[Array, Array]:
    """Lloyd's rounds. Returns each record's own cell, and its near cells."""
    rows = _rows_of(postings, terms, len(is_seed))
    cells, room = int(is_seed.sum()), len(rows.terms)
    centroids = _Centroids(np.zeros(len(terms) + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.float32))
    spare = np.cumsum(is_seed, dtype=np.int32) - 1
    cell_of = np.where(is_seed, spare, np.int32(_NO_CELL))
    for _ in range(effort.rounds):
        _average(postings, terms, rows.scales, cell_of, *np.zeros((2, cells), np.float32), centroids)
        nearest = _near_cells(rows, centroids, cells, effort.budget, 1)[:, 0]
        # A record that meets no cell joins any: its terms are then in a centroid, where its matches can find them.
        cell_of = np.where((nearest == _NO_CELL) & (np.diff(rows.starts) > 0), spare, nearest)
    _average(postings, terms, rows.scales, cell_of, *np.zeros((2, cells), np.float32), centroids)
    return cell_of, _near_cells(rows, centroids, cells, effort.budget, effort.cells)


class _Members(NamedTuple):
    """The records of cell c that are from file f are records[starts[2c + f]:starts[2c + f + 1]]."""

    starts: Array
    records: Array
    places: Array  # each record's position among those


def _members_of(records: Records, cell_of: Array) -> _Members:
    placed = np.flatnonzero(cell_of != _NO_CELL)
    lists = 2 * cell_of[placed].astype(np.int64) + (placed >= records.first_file)
    keys = np.sort(packed_keys(lists, placed))
    starts = running_total(np.bincount(lists, minlength=2 * int(cell_of.max(initial=0)) + 2))
    members, places = keys.astype(np.int32), np.zeros(records.size, np.int64)
    places[members] = np.arange(len(members)) - starts[keys >> 32]
    return _Members(starts, members, places)


@kernel
def _partners(records: Records, members: _Members, first: int, near: Array, found: Array) -> None:
    """The members of each record's near cells, until its row of `found` is full."""
    for at in range(len(near)):
        record, count = first + at, 0
        side = 1 - side_of(records, record) if records.two_files else 0
        for cell in near[at]:
            if cell != _NO_CELL:
                others = members.records[members.starts[2 * cell + side] : members.starts[2 * cell + side + 1]]
                # Of a large cell each record takes another stretch, which keeps the cell connected.
                for step in range(min(len(others), found.shape[1] // 2, found.shape[1] - count)):
                    other = others[(members.places[record] + 1 + step) % len(others)]
                    if other != record:
                        found[at, count] = other
                        count += 1


def kmeans_pairs(records: Records, index: Index) -> Array:
    """Each record with the members of its nearest cells, as sorted pair keys."""
    effort = _effort(records.size)
    # Seeds are drawn by content, so that one row more or fewer leaves the other cells as they were.
    is_seed = mix(record_hashes(records, range(len(index.choices))), 0) % np.uint64(effort.cell_size) == 0
    is_seed[:1] = True
    cell_of, near = _fit_cells(index.postings, _joining_terms(records, index), is_seed, effort)
    members = _members_of(records, cell_of)

    def pair_up(start: int, stop: int) -> Array:
        found = np.full((stop - start, effort.partners), -1, np.int32)
        _partners(records, members, start, near[start:stop], found)
        return neighbour_keys(np.arange(start, stop, dtype=np.int32), found)

    return sorted_unique(np.concatenate(in_chunks(pair_up, records.size, 8 * _CHUNK)))
