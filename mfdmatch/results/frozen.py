"""Keep every earlier row in its earlier cluster, and place the new rows around them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.clustering.graph import Groups, connected_groups, graph_of
from mfdmatch.clustering.guarantees import Guarantees
from mfdmatch.clustering.linkage import Linker
from mfdmatch.columns.distinct import Numbering, mix, packed_keys
from mfdmatch.columns.records import TEXT, Records
from mfdmatch.pipeline.components import LABELS, one_per_file
from mfdmatch.pipeline.corpus import SMALL
from mfdmatch.pipeline.job import Job
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.results.previous import Previous
from mfdmatch.results.succession import changes_table, listed_changes, row_counts, with_new_ids
from mfdmatch.rules.limits import ABSOLUTE, Limit, Limits
from mfdmatch.terminal import counted

_ANY_SCORE = 1e-6


def focused(job: Job, previous: Previous) -> Job:
    """In a large table, compare only the pairs that have a new row: the others can change nothing."""
    if job.records.size <= SMALL:
        return job
    focus = np.zeros(job.records.size, np.bool_)
    focus[job.record_of_row[previous.cluster_ids < 0]] = True
    return replace(job, focus=focus)


def _numbered(values: Array) -> Numbering:
    return Numbering(mix(values.astype(np.uint64), 0))


def _with_earlier_cluster(job: Job, records: Array, earlier: Array) -> tuple[Records, Limits]:
    """These records with one more column, and the guards with one more, which keeps two earlier clusters apart."""
    whole, guards = job.records, [limit for _, limit in job.plan.guarantees]
    padding = (0, max(len(records) - len(whole.keys), 0))
    codes = np.where(earlier < 0, -1, _numbered(earlier).codes)
    extended = whole._replace(
        codes=np.column_stack([whole.codes[records], codes]).astype(np.int32),
        engines=np.append(whole.engines, np.int8(TEXT)),
        first_file=int(np.searchsorted(records, whole.first_file)),
        second=np.pad(whole.second, padding),
        parts=np.pad(whole.parts, padding),
    )
    return extended, Limits.of([*guards, Limit(len(whole.engines), ABSOLUTE, 0.0, 0.0)])


def _placed(outcome: Outcome, rows: Array, earlier: Array) -> Array:
    """Cluster these rows again, by the pairs that had joined them, from their `earlier` clusters. Gives a number each.

    Identical rows are one record, yet may be in several earlier clusters. So a unit is a record in one of those.
    """
    job, clustering, own = outcome.job, outcome.clustering, outcome.job.record_of_row[rows]
    keys, unit_of_row = np.unique(packed_keys(own, np.unique(earlier, return_inverse=True)[1]), return_inverse=True)
    records, units = (keys >> 32).astype(np.int32), np.arange(len(keys), dtype=np.int32)
    old, unit_of_record = np.empty(len(keys), np.int64), np.full(job.records.size, -1, np.int32)
    old[unit_of_row] = earlier
    order = np.lexsort((np.bincount(unit_of_row), old >= 0))  # a record goes by its largest earlier unit
    unit_of_record[records[order]] = order

    def among_units(pairs: Array) -> tuple[Array, Array]:
        """Those of these pairs that were in one cluster and have a new row, and which they are."""
        ends, clusters = unit_of_record[pairs], clustering.cluster_of[pairs]
        kept = (ends >= 0).all(axis=1) & (clusters[:, 0] == clusters[:, 1]) & (old[ends] < 0).any(axis=1)
        return ends[kept], kept

    same_before = _numbered(old)
    held = np.stack([same_before.firsts[same_before.codes], units], axis=1)[old >= 0]
    copies = np.stack([unit_of_record[records], units], axis=1)[old < 0]
    labelled = among_units(job.labels.same)[0]
    ruled = [among_units(pairs)[0] for why, pairs in clustering.forced if why != LABELS]
    sure = np.concatenate([held, copies, labelled, *ruled])
    likely = clustering.scored.take(clustering.scored.scores >= outcome.threshold)
    pairs, kept = among_units(likely.pairs)

    groups = Groups.of(connected_groups(np.concatenate([sure, pairs]), len(units)))
    node_of, apart = groups.node_of, unit_of_record[job.labels.different]
    apart, sure = (node_of[own[(own >= 0).all(axis=1)]] for own in (apart, sure[sure[:, 0] != sure[:, 1]]))
    extended, guards = _with_earlier_cluster(job, records, old)
    guarantees = Guarantees(
        extended,
        groups.records,
        guards,
        graph_of(apart[(apart >= 0).all(axis=1)], len(groups.records)),
        one_per_file(outcome.cardinality),
    )
    linker = Linker(graph_of(node_of[pairs], len(groups.records)), guarantees, groups.starts)
    unconditional = sum(int((own[:, 0] != own[:, 1]).sum()) for own in (held, copies, labelled))
    linker.force(sure, np.arange(len(sure)) < unconditional)
    linker.link(likely.scores[kept], _ANY_SCORE, 0.0)
    units[groups.records] = groups.records[linker.cluster_of]
    return units[unit_of_row]


def _merges(free: Array, earlier: Array, size: int) -> Array:
    lowest, mixed = np.full(size, np.iinfo(np.int64).max), np.zeros(size, np.bool_)
    np.minimum.at(lowest, free, earlier)
    mixed[free[earlier != lowest[free]]] = True
    return np.column_stack(
        np.unique(np.stack([lowest[free], earlier], axis=1)[mixed[free]], axis=0, return_counts=True)
    )


class FrozenChanges(NamedTuple):
    previous: Previous
    merges: Array  # that were not made, in order: the id that would have survived, an id that it would take, its rows
    joined: int  # new rows that are in earlier clusters
    started: int  # new clusters

    def table(self) -> pa.Table:
        into, parts, rows = self.merges.T
        return changes_table({"merge not made": len(rows)}, parts, into, rows)

    def summary_lines(self) -> Iterator[tuple[str, str]]:
        others, (into, parts, _) = self.previous.rows_new - self.joined, self.merges.T
        placed = f"{self.joined:,} joined earlier clusters, {others:,} are in {counted(self.started, 'new one')}"
        yield "previous", f"{row_counts(self.previous)}; frozen: {placed}"
        if len(into):
            yield "not made", f"{counted(len(np.unique(into)), 'merge')}: {listed_changes('{1} -> {0}', into, parts)}"


class Frozen:
    """The ids of a job under `frozen`, and the merges that it would otherwise have made."""

    def __init__(self, outcome: Outcome, previous: Previous) -> None:
        self.previous, earlier = previous, previous.cluster_ids
        is_new, free = earlier < 0, outcome.clustering.cluster_of[outcome.job.record_of_row]
        near = np.zeros(outcome.job.records.size, np.bool_)
        near[free[is_new]] = True
        rows = np.flatnonzero(is_new | np.isin(earlier, earlier[near[free]]))
        self.cluster_ids = earlier.copy()
        if is_new.any():
            self.cluster_ids[is_new] = self._ids(_placed(outcome, rows, earlier[rows]), earlier[rows])[is_new[rows]]
        self.numbers = _numbered(self.cluster_ids).codes + 1
        merges, new = _merges(free[~is_new], earlier[~is_new], outcome.job.records.size), self.cluster_ids[is_new]
        started = new[new >= previous.next_id]
        self.changes = FrozenChanges(previous, merges, len(new) - len(started), len(np.unique(started)))

    def _ids(self, clusters: Array, earlier: Array) -> Array:
        """Each row's id: the earlier one in its cluster, or else the next that is free."""
        numbers = _numbered(clusters).codes
        ids = np.full(numbers.max() + 1, -1)
        np.maximum.at(ids, numbers, earlier)
        return with_new_ids(ids, self.previous.next_id)[numbers]

    def scores(self, fresh: Array) -> Array:
        """Earlier rows keep their scores too. `fresh` are this job's."""
        earlier = self.previous.frozen_scores
        scores = np.nan_to_num(fresh if earlier is None else np.where(np.isnan(earlier), fresh, earlier), nan=1.0)
        return np.where(np.bincount(self.numbers)[self.numbers] > 1, scores, np.nan)

    def reason(self, a: int, b: int, would_join: bool) -> str | None:
        """Why two rows are as they are, where the scores alone would have it otherwise."""
        if would_join == (self.cluster_ids[a] == self.cluster_ids[b]):
            return None
        if would_join:
            return "Apart: they would be joined, but the earlier clusters are frozen."
        if (self.previous.cluster_ids[[a, b]] >= 0).all():
            return "Together: they share an earlier cluster, which is frozen."
        return "Together: the new row matches another row of this earlier cluster, which is frozen."
