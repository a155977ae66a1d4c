"""Carry the cluster ids of an earlier output over to new clusters."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array, kernel
from mfdmatch.columns.distinct import packed_keys
from mfdmatch.results.previous import Previous
from mfdmatch.tables.arrow import strings, to_arrow
from mfdmatch.terminal import counted, printable

_LISTED = 5


@kernel
def _hand_over(order: Array, olds: Array, news: Array, taken: Array, heirs: Array) -> None:
    for at in order:
        if heirs[news[at]] < 0 and not taken[olds[at]]:
            heirs[news[at]], taken[olds[at]] = olds[at], True


def heirs_of(olds: Array, news: Array, rows: Array, clusters: int) -> Array:
    """Each new cluster's earlier id, or -1, from the rows that each earlier id has in it; in order of those two.

    Each earlier id goes to the cluster with most of its rows, and on a tie the lower id survives.
    """
    (old_ids, olds), heirs = np.unique(olds, return_inverse=True), np.full(clusters, -1, np.int64)
    _hand_over(np.argsort(-rows, kind="stable"), olds, news.astype(np.int64), np.zeros(len(old_ids), np.bool_), heirs)
    return np.append(old_ids, -1)[heirs]


def with_new_ids(heirs: Array, next_id: int) -> Array:
    return np.where(heirs < 0, next_id - 1 + np.cumsum(heirs < 0), heirs)


def _repeated(ids: Array) -> Array:
    codes = np.unique(ids, return_inverse=True)[1]
    return np.flatnonzero(np.bincount(codes)[codes] > 1)


class Changes:
    """Merges and splits, from the `rows` that had an id `before` and one `after`. Unchanged ones may be left out."""

    def __init__(self, previous: Previous, before: Array, after: Array, rows: Array, kept: int, new: int) -> None:
        self.previous, self._before, self._after, self._rows = previous, before, after, rows
        self._kept, self._new, merged, split = kept, new, _repeated(after), _repeated(before)
        self._merged = merged[np.lexsort((before[merged], after[merged]))]
        self._split = split[np.lexsort((after[split], before[split]))]

    def table(self) -> pa.Table:
        links = np.concatenate([self._merged, self._split])
        kinds = {"merge": len(self._merged), "split": len(self._split)}
        return changes_table(kinds, self._before[links], self._after[links], self._rows[links])

    def summary_lines(self) -> Iterator[tuple[str, str]]:
        changes = [
            ("merge", "{1} -> {0}", self._after[self._merged], self._before[self._merged]),
            ("split", "{0} -> {1}", self._before[self._split], self._after[self._split]),
        ]
        counts = ", ".join(counted(len(np.unique(wholes)), noun) for noun, _, wholes, _ in changes)
        kept = f"{counted(self._kept, 'cluster id')} kept, {self._new:,} new"
        yield "previous", f"{row_counts(self.previous)}; {kept}; {counts}"
        for noun, form, wholes, parts in changes:
            if len(wholes):
                yield f"{noun}s", listed_changes(form, wholes, parts)


class Succession:
    def __init__(self, previous: Previous, numbers: Array) -> None:
        """`numbers` are the rows' clusters, counted from 1."""
        known = previous.cluster_ids >= 0
        old_ids, olds = np.unique(previous.cluster_ids[known], return_inverse=True)
        links, rows = np.unique(packed_keys(olds, numbers[known] - 1), return_counts=True)
        olds, news = old_ids[links >> 32], links & 0xFFFFFFFF
        heirs = heirs_of(olds, news, rows, numbers.max(initial=0))
        ids, kept = with_new_ids(heirs, previous.next_id), int((heirs >= 0).sum())
        self.cluster_ids = ids[numbers - 1]
        self.changes = Changes(previous, olds, ids[news], rows, kept, len(heirs) - kept)


def changes_table(kinds: dict[str, int], before: Array, after: Array, rows: Array) -> pa.Table:
    """`kinds` says how many of the lines, in turn, are of each kind."""
    names = strings(kinds).take(to_arrow(np.repeat(np.arange(len(kinds)), list(kinds.values()))))
    columns = [names, *map(to_arrow, (before, after, rows))]
    return pa.Table.from_arrays(columns, ["change", "previous_cluster_id", "cluster_id", "rows"])


def row_counts(previous: Previous) -> str:
    return f"{printable(previous.name)}: {counted(previous.rows_new, 'row')} new, {previous.rows_gone:,} gone"


def listed_changes(form: str, wholes: Array, parts: Array) -> str:
    ids = np.unique(wholes)
    return "; ".join(form.format(id, _spelled(parts[wholes == id])) for id in ids[:_LISTED]) + "; ..." * (
        len(ids) > _LISTED
    )


def _spelled(ids: Array) -> str:
    return " + ".join(map(str, ids[:_LISTED])) + " + ..." * (len(ids) > _LISTED)
