"""Merge clusters best first, by the average score of the pairs between them, under the guarantees."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, helper, in_parallel, kernel
from mfdmatch.clustering.graph import Graph
from mfdmatch.clustering.guarantees import ALLOWED, Clusters, Guarantees, merge, obstacle, single_clusters
from mfdmatch.columns.distinct import sorted_unique
from mfdmatch.columns.edits import Scratch, new_scratch

# A cluster that has just grown, or has many neighbours, waits this much lower in the queue. Its small neighbours
# come to it meanwhile, so a huge cluster is scanned a bounded number of times.
_WAIT, _MANY = 0.02, 64
_SCALE, _LAST = 1 << 30, 0x7FFFFFFF
_NODES_PER_TASK = 20_000


class Links(NamedTuple):
    graph: Graph
    scores: Array  # for each pair of the graph, from 0 to 1
    threshold: float
    unseen: float
    best: Array  # for each cluster, its best score with another
    vetoes: Array  # written: what stopped the merge that this pair was the best of, or ALLOWED


class _Queue(NamedTuple):
    heap: Array  # from position 1: score << 32 | inverted cluster, so that ties go to the lower cluster
    touched: Array
    waiting: Array  # from here on, for each cluster
    totals: Array
    counts: Array
    best_edges: Array  # as in the heap
    between: Array  # pairs between it and the cluster in hand
    inner: Array  # pairs within it


@helper
def _push(heap: Array, size: int, score: float, cluster: int) -> None:
    entry, at = int(max(score, 0.0) * _SCALE) << 32 | _LAST - cluster, size + 1
    while at > 1 and heap[at >> 1] < entry:
        heap[at], at = heap[at >> 1], at >> 1
    heap[at] = entry


@helper
def _pop(heap: Array, size: int) -> tuple[float, int]:
    top, entry, at = heap[1], heap[size], 1
    while 2 * at < size:
        child = 2 * at + (2 * at + 1 < size and heap[2 * at + 1] > heap[2 * at])
        if heap[child] <= entry:
            break
        heap[at], at = heap[child], child
    heap[at] = entry
    return (top >> 32) / _SCALE, _LAST - (top & _LAST)


@helper
def _tally_neighbours(links: Links, clusters: Clusters, cluster: int, queue: _Queue, two_files: bool) -> int:
    """List the neighbouring clusters in `touched`, with their linkage in `totals`."""
    graph, touched, count, member = links.graph, queue.touched, 0, cluster
    while member >= 0:
        for at in range(graph.starts[member], graph.starts[member + 1]):  # with no branch, since none could be foreseen
            other, edge = clusters.of[graph.others[at]], graph.edges[at]
            seen, score = queue.counts[other], links.scores[edge]
            touched[count], count = other, count + ((seen == 0) & (other != cluster))
            queue.counts[other], queue.totals[other] = seen + 1, queue.totals[other] * (seen > 0) + score
            queue.best_edges[other] = max(
                queue.best_edges[other] * (seen > 0), int(score * _SCALE) << 32 | _LAST - edge
            )
        member = clusters.following[member]
    queue.counts[cluster] = 0
    own = clusters.sizes[cluster]
    for other in touched[:count]:
        theirs, seen = clusters.sizes[other], queue.counts[other]
        first, second = float(own[0]) + theirs[0], float(own[1]) + theirs[1]
        if two_files:
            share = (float(own[0]) * theirs[1] + float(own[1]) * theirs[0]) / (first * second)
        else:
            share = 2.0 * own[0] * theirs[0] / (first * (first - 1))
        inner = queue.inner[cluster] + queue.inner[other]
        unseen = max(0.0, share * inner / max(1 - share, 1e-9) - seen)
        queue.totals[other] /= seen + links.unseen * unseen
        queue.between[other] = seen
        queue.counts[other] = 0
    return count


@kernel
def _link(
    links: Links,
    guarantees: Guarantees,
    clusters: Clusters,
    forced: Array,
    outcomes: Array,
    groups: Array,
    queue: _Queue,
    scratch: Scratch,
) -> None:
    """First merge the forced pairs, each (node, node, whether guarantees yield), then each group by its scores."""
    done, group, size, cluster, count, key = 0, 0, 0, 0, 0, 0.0
    heap, touched = queue.heap, queue.touched
    while True:
        if done < len(forced):
            cluster, other = clusters.of[forced[done, 0]], clusters.of[forced[done, 1]]
        elif count:
            other = touched[0]
            for rival in touched[:count]:
                lead = queue.totals[rival] - queue.totals[other]
                other = rival if lead > 0 or (lead == 0 and rival < other) else other
            if queue.totals[other] < links.threshold:
                count = 0
                continue
        elif size:
            key, cluster = _pop(heap, size)
            size, queue.waiting[cluster] = size - 1, False
            if clusters.of[cluster] == cluster:
                count = _tally_neighbours(links, clusters, cluster, queue, guarantees.records.two_files)
            continue
        elif group < len(groups) - 1:
            for node in range(groups[group], groups[group + 1]):
                if links.best[node] >= links.threshold:
                    _push(heap, size, links.best[node], node)
                    size, queue.waiting[node] = size + 1, True
            group += 1
            continue
        else:
            return

        reason = ALLOWED if cluster == other else obstacle(guarantees, clusters, cluster, other, scratch)
        if done < len(forced):
            outcomes[done], done = reason, done + 1
            if cluster == other or (reason != ALLOWED and not forced[done - 1, 2]):
                continue
        elif reason != ALLOWED:
            links.vetoes[_LAST - (queue.best_edges[other] & _LAST)], queue.totals[other] = reason, -1.0
            continue
        score = queue.totals[other] if count else 1.0
        if not (count and size and int(score * _SCALE) < heap[1] >> 32):  # else a better merge may be waiting
            inner = queue.inner[cluster] + queue.inner[other] + (queue.between[other] if count else 1)
            cluster, score = merge(guarantees, clusters, cluster, other), min(score, key) - _WAIT
            queue.inner[cluster] = inner
            for rival in touched[: count if count > _MANY else 0]:  # only after a merge, or this could go on for ever
                if queue.totals[rival] >= links.threshold and rival != other and not queue.waiting[rival]:
                    _push(heap, size, queue.totals[rival], rival)
                    size, queue.waiting[rival] = size + 1, True
        if count and not queue.waiting[cluster]:
            _push(heap, size, score - _WAIT * (count > _MANY), cluster)
            size, queue.waiting[cluster] = size + 1, True
        count = 0


class Linker:
    """Clusters nodes in one or more passes. No pair joins two groups, so those are worked on in parallel."""

    def __init__(self, graph: Graph, guarantees: Guarantees, groups: Array) -> None:
        """`groups` has the first node of each group, and the number of nodes."""
        self._graph, self._guarantees, self._groups = graph, guarantees.trimmed(), groups
        self._clusters = single_clusters(guarantees)
        self._shared = [
            np.zeros(graph.size, kind) for kind in (np.bool_, float, np.int32, np.int64, np.int32, np.int64)
        ]
        self.cluster_of = self._clusters.of
        self.vetoes = np.full(len(graph.pairs), ALLOWED, np.int16)  # for each pair, what stopped its clusters' merge

    def _run(self, scores: Array, threshold: float, unseen: float, best: Array, forced: Array, groups: Array) -> Array:
        links = Links(self._graph, scores, float(threshold), float(unseen), best, self.vetoes)
        room, outcomes = int(np.diff(groups).max(initial=0)) + 2, np.full(len(forced), ALLOWED, np.int16)
        queue = _Queue(np.empty(room, np.int64), np.empty(room, np.int32), *self._shared)
        _link(links, self._guarantees, self._clusters, forced, outcomes, groups, queue, new_scratch())
        return outcomes

    def force(self, pairs: Array, overriding: Array) -> Array:
        """Merge these pairs in order; a guarantee stops those that are not overriding. Returns its objections."""
        nothing = np.empty(0, np.float32)
        return self._run(
            nothing, 1, 0, nothing, np.column_stack([pairs, overriding]).astype(np.int32), self._groups[:0]
        )

    def link(self, scores: Array, threshold: float, unseen: float) -> None:
        """Merge while some two clusters' average score reaches the threshold.

        Two clusters that are one entity would have about as many pairs between them as within. Each pair short of
        that counts as a zero of weight `unseen`: the blocker found nothing alike there.
        """
        groups, best = self._groups, np.full(self._graph.size, -1, np.float32)
        _best_crossings(self._graph.pairs, scores, self.cluster_of, best)
        cuts = sorted_unique(np.searchsorted(groups, np.append(np.arange(0, len(best), _NODES_PER_TASK), len(best))))
        none = np.empty((0, 3), np.int32)
        in_parallel(
            lambda at: self._run(scores, threshold, unseen, best, none, groups[cuts[at] : cuts[at + 1] + 1]),
            range(len(cuts) - 1),
        )


@kernel
def _best_crossings(pairs: Array, scores: Array, cluster_of: Array, best: Array) -> None:
    for edge in range(len(pairs)):
        a, b = cluster_of[pairs[edge, 0]], cluster_of[pairs[edge, 1]]
        if a != b:
            best[a], best[b] = max(best[a], scores[edge]), max(best[b], scores[edge])
