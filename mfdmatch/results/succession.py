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


class Succession:
    """Each earlier id goes to the cluster with most of its rows, and on a tie the lower id survives."""

    def __init__(self, previous: Previous, numbers: Array) -> None:
        """`numbers` are the rows' clusters, counted from 1."""
        self.previous, known = previous, previous.cluster_ids >= 0
        old_ids, olds = np.unique(previous.cluster_ids[known], return_inverse=True)
        links, self._rows = np.unique(packed_keys(olds, numbers[known] - 1), return_counts=True)
        olds, news = links >> 32, links & 0xFFFFFFFF
        heirs = np.full(numbers.max(initial=0), -1, np.int64)
        _hand_over(np.argsort(-self._rows, kind="stable"), olds, news, np.zeros(len(old_ids), np.bool_), heirs)
        ids = np.where(heirs < 0, previous.next_id - 1 + np.cumsum(heirs < 0), np.append(old_ids, 0)[heirs])
        self.cluster_ids, self._kept = ids[numbers - 1], int((heirs >= 0).sum())
        self._before, self._after, self._new = old_ids[olds], ids[news], len(heirs) - self._kept
        merged, split = np.flatnonzero(np.bincount(news)[news] > 1), np.flatnonzero(np.bincount(olds)[olds] > 1)
        self._merged = merged[np.argsort(self._after[merged], kind="stable")]
        self._split = split[np.lexsort((self._after[split], self._before[split]))]

    def changes(self) -> pa.Table:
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


def changes_table(kinds: dict[str, int], before: Array, after: Array, rows: Array) -> pa.Table:
    """`kinds` says how many of the lines, in turn, are of each kind."""
    names = strings(kinds).take(to_arrow(np.repeat(np.arange(len(kinds)), list(kinds.values()))))
    columns = [names, *map(to_arrow, (before, after, rows))]
    return pa.Table.from_arrays(columns, ["change", "previous_cluster_id", "cluster_id", "rows"])


def row_counts(previous: Previous) -> str:
    new = counted(int((previous.cluster_ids < 0).sum()), "row")
    return f"{printable(previous.name)}: {new} new, {previous.rows_gone:,} gone"


def listed_changes(form: str, wholes: Array, parts: Array) -> str:
    ids = np.unique(wholes)
    return "; ".join(form.format(id, _spelled(parts[wholes == id])) for id in ids[:_LISTED]) + "; ..." * (
        len(ids) > _LISTED
    )


def _spelled(ids: Array) -> str:
    return " + ".join(map(str, ids[:_LISTED])) + " + ..." * (len(ids) > _LISTED)
