"""The pairs of rows that share a cluster, side by side."""

import warnings
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mfdmatch._native import Array, in_parallel
from mfdmatch.blocking.pairs import pair_keys, pairs_of
from mfdmatch.columns.distinct import Numbering, mix, running_total
from mfdmatch.pipeline.job import Rows, no_pairs
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.results.fields import shown_columns, typed_cells
from mfdmatch.results.many_files import as_one_table
from mfdmatch.tables.arrow import one_array, runs_within, to_arrow, to_numpy
from mfdmatch.tables.table import unique_names
from mfdmatch.terminal import counted

MOST_PAIRS = 10_000_000  # past this many, the largest clusters list each row once, not against every other
_CHUNK_BYTES = 64 << 20


def _ranges(starts: Array, lengths: Array) -> Array:
    offsets = running_total(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def first_of_two(rows: Rows) -> int | None:
    return rows.sizes[0] if len(rows.tables) == 2 else None


def pair_counts(numbers: Array, first_file: int | None) -> Array:
    """For each cluster, its pairs of rows: those across the files, if there are two."""
    sizes = np.bincount(numbers)
    if first_file is None:
        return sizes * (sizes - 1) // 2
    lefts = np.bincount(numbers[:first_file], minlength=len(sizes))
    return lefts * (sizes - lefts)


def too_many_pairs(counts: Array, clusters: Array) -> float:
    """How many pairs make a cluster too large to list in full, given how many clusters have each count, in order."""
    over = np.cumsum(counts * clusters.astype(np.float64)) > MOST_PAIRS
    return counts[over.argmax()] if over.any() else np.inf


def matched_rows(numbers: Array, first_file: int | None, too_many: float | None = None) -> tuple[Array, int]:
    """Pairs of rows by cluster, across the files if there are two, and how many clusters are not listed in full."""
    order, sizes = np.argsort(numbers, kind="stable").astype(np.int32), np.bincount(numbers)
    starts, cluster, places = running_total(sizes), numbers[order], np.arange(len(order))
    if first_file is None:
        partners = places + 1
        lengths, shortened = starts[cluster + 1] - partners, 0
    else:
        partners = (starts[:-1] + np.bincount(numbers[:first_file], minlength=len(sizes)))[cluster]
        lengths, shortened = (starts[cluster + 1] - partners) * (order < first_file), 1
    counts = pair_counts(numbers, first_file)
    cut = (counts >= (too_many or too_many_pairs(*np.unique(counts, return_counts=True)))) & (counts >= sizes)
    if cut.any():
        lengths = np.where(cut[cluster] & (places > starts[cluster]), np.minimum(lengths, shortened), lengths)
    return np.stack([np.repeat(order, lengths), order[_ranges(partners, lengths)]], axis=1), int(cut.sum())


def mention_cut(clusters: int) -> None:
    if clusters:
        warnings.warn(
            f"there are over {MOST_PAIRS:,} pairs, so in the {counted(clusters, 'largest cluster')} each row is listed "
            "only against the first; cluster_id gives the rest",
            stacklevel=3,
        )


def _positions(keys: Array, among: Array) -> Array:
    known = Numbering(mix(among.view(np.uint64), 0))
    return np.append(known.firsts, -1)[known.find(mix(keys.view(np.uint64), 0))]


def pair_scores(outcome: Outcome, rows: Array) -> Array:
    """The score of each pair of rows in a cluster. One that had no say is scored on its cells alone."""
    job, clustering = outcome.job, outcome.clustering
    first, second = job.record_of_row[rows.T]
    keys = pair_keys(first, second)
    sure = np.concatenate([no_pairs(), *(pairs for _, pairs in clustering.forced)])
    known = np.concatenate([pair_keys(*sure.T), pair_keys(*clustering.scored.pairs.T)])
    scores = np.concatenate([np.ones(len(sure)), clustering.scored.scores, [np.nan]])[_positions(keys, known)]
    scores[first == second] = 1.0
    if (unscored := np.isnan(scores)).any():
        scores[unscored] = outcome.own_scores(pairs_of(keys[unscored]))
    return scores.round(4)


def _row_bytes(text: pa.Table) -> Array:
    sizes = np.full(text.num_rows, 4 * text.num_columns, np.int64)
    for column in text.columns:
        sizes += to_numpy(pc.binary_length(column))
    return sizes


class Pairs:
    def __init__(self, outcome: Outcome, numbers: Array, cluster_ids: Array, too_many: float | None = None) -> None:
        """`too_many` is that of the whole table, if these are only some of its clusters."""
        outcome = as_one_table(outcome)
        self._job, self._cluster_ids = outcome.job, cluster_ids
        self._rows, self.cut = matched_rows(numbers, first_of_two(outcome.job.rows), too_many)
        self._scores = pair_scores(outcome, self._rows)

    def tables(self) -> Iterator[pa.Table]:
        """One table or more, a few at a time: the cells of all pairs can be many times the input."""
        rows, sides = self._job.rows, (0, len(self._job.rows.tables) - 1)
        cells = [
            {name: one_array(typed_cells(table, name)) for name in table.text.column_names} for table in rows.tables
        ]
        ids = [cells[side][name] if (name := rows.id_columns[side]) else to_arrow(rows.numbers(side)) for side in sides]
        columns = [("left_id", ids[0], 0), ("right_id", ids[1], 1)] + [
            (f"{('left', 'right')[end]}_{name}", cells[side][name], end)
            for column in shown_columns(self._job)
            for end, side in enumerate(sides)
            if (name := column.sources[side])
        ]
        names = [name for name, _, _ in columns]
        names = unique_names([*names[:2], "match_score", *names[2:], "cluster_id"])
        row_bytes = np.concatenate([_row_bytes(table.text) for table in rows.tables])
        for run in runs_within(running_total(row_bytes[self._rows].sum(axis=1)), _CHUNK_BYTES):
            pairs, scores = self._rows[run], self._scores[run]
            ends = to_arrow(pairs[:, 0]), to_arrow(pairs[:, 1] - rows.sizes[0] * sides[1])
            taken = in_parallel(lambda take: take[0].take(take[1]), [(values, ends[end]) for _, values, end in columns])
            clusters = to_arrow(self._cluster_ids[pairs[:, 0]])
            yield pa.Table.from_arrays([*taken[:2], to_arrow(scores), *taken[2:], clusters], names)
