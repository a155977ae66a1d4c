"""Merge clusters best first, by the average score of the pairs between them, under the guarantees."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, helper, kernel
from mfdmatch.clustering.graph import Graph
from mfdmatch.clustering.guarantees import ALLOWED, Clusters, Guarantees, merge, obstacle, single_clusters
from mfdmatch.columns.edits import Scratch, new_scratch

# A cluster that has just grown, or has many neighbours, waits this much lower in the queue. Its small neighbours
# come to it meanwhile, so a huge cluster is scanned a bounded number of times.
_WAIT, _MANY = 0.02, 64
_SCALE, _LAST = 1 << 30, 0x7FFFFFFF
_SEEN, _TOTAL, _BEST, _BETWEEN = range(4)  # of a tally. Pairs are counted in _SEEN, which then moves to _BETWEEN


class Links(NamedTuple):
    """Node n's pairs with other clusters are from starts[n] to ends[n]. Those that become inner are dropped."""

    starts: Array
    ends: Array
    others: Array
    scored: Array  # score << 32 | inverted pair
    threshold: float
    unseen: float
    best: Array  # for each cluster, its best score with another
    vetoes: Array  # written: what stopped the merge that this pair was the best of, or ALLOWED


class _Queue(NamedTuple):
    heap: Array  # from position 1: score << 32 | inverted cluster, so that ties go to the lower cluster
    touched: Array
    waiting: Array  # from here on, for each cluster
    totals: Array
    tallies: Array  # of its pairs with the cluster in hand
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
    touched, count, member = queue.touched, 0, cluster
    while member >= 0:
        kept = links.starts[member]
        for at in range(links.starts[member], links.ends[member]):  # with no branch, since none could be foreseen
            node, scored = links.others[at], links.scored[at]
            other = clusters.of[node]
            tally = queue.tallies[other]
            links.others[kept], links.scored[kept], kept = node, scored, kept + (other != cluster)
            touched[count], count = other, count + ((tally[_SEEN] == 0) & (other != cluster))
            known = -np.int64(tally[_SEEN] > 0)
            tally[_TOTAL], tally[_BEST] = (tally[_TOTAL] & known) + (scored >> 32), max(tally[_BEST] & known, scored)
            tally[_SEEN] += 1
        links.ends[member] = kept
        member = clusters.following[member]
    queue.tallies[cluster, _SEEN] = 0
    own = clusters.sizes[cluster]
    for other in touched[:count]:
        theirs, tally = clusters.sizes[other], queue.tallies[other]
        seen, tally[_SEEN] = tally[_SEEN], 0
        first, second = float(own[0]) + theirs[0], float(own[1]) + theirs[1]
        if two_files:
            share = (float(own[0]) * theirs[1] + float(own[1]) * theirs[0]) / (first * second)
        else:
            share = 2.0 * own[0] * theirs[0] / (first * (first - 1))
        inner = queue.inner[cluster] + queue.inner[other]
        unseen = max(0.0, share * inner / max(1 - share, 1e-9) - seen)
        queue.totals[other], tally[_BETWEEN] = tally[_TOTAL] / _SCALE / (seen + links.unseen * unseen), seen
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
            links.vetoes[_LAST - (queue.tallies[other, _BEST] & _LAST)], queue.totals[other] = reason, -1.0
            continue
        score = queue.totals[other] if count else 1.0
        if not (count and size and int(score * _SCALE) < heap[1] >> 32):  # else a better merge may be waiting
            inner = queue.inner[cluster] + queue.inner[other] + (queue.tallies[other, _BETWEEN] if count else 1)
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
    """Clusters nodes in one or more passes. No pair joins two groups, so each has a queue of its own."""

    def __init__(self, graph: Graph, guarantees: Guarantees, groups: Array) -> None:
        """`groups` has the first node of each group, and the number of nodes."""
        self._graph, self._guarantees, self._groups = graph, guarantees.trimmed(), groups
        self._clusters, size = single_clusters(guarantees), graph.size
        room = int(np.diff(groups).max(initial=0)) + 2
        self._queue = _Queue(
            heap=np.empty(room, np.int64),
            touched=np.empty(room, np.int32),
            waiting=np.zeros(size, np.bool_),
            totals=np.zeros(size),
            tallies=np.zeros((size, 4), np.int64),
            inner=np.zeros(size, np.int64),
        )
        self.cluster_of = self._clusters.of
        self.vetoes = np.full(len(graph.pairs), ALLOWED, np.int16)  # for each pair, what stopped its clusters' merge

    def _links(self, pairs: int, nodes: int, threshold: float, unseen: float) -> Links:
        starts, ends, best = self._graph.starts, np.empty(nodes, np.int64), np.full(nodes, -1, np.float32)
        others, scored = np.empty(2 * pairs, np.int32), np.empty(2 * pairs, np.int64)
        return Links(starts, ends, others, scored, float(threshold), float(unseen), best, self.vetoes)

    def _run(self, links: Links, forced: Array, groups: Array) -> Array:
        outcomes = np.full(len(forced), ALLOWED, np.int16)
        _link(links, self._guarantees, self._clusters, forced, outcomes, groups, self._queue, new_scratch())
        return outcomes

    def force(self, pairs: Array, overriding: Array) -> Array:
        """Merge these pairs in order; a guarantee stops those that are not overriding. Returns its objections."""
        return self._run(
            self._links(0, 0, 1, 0), np.column_stack([pairs, overriding]).astype(np.int32), self._groups[:0]
        )

    def link(self, scores: Array, threshold: float, unseen: float) -> None:
        """Merge while some two clusters' average score reaches the threshold.

        Two clusters that are one entity would have about as many pairs between them as within. Each pair short of
        that counts as a zero of weight `unseen`: the blocker found nothing alike there.
        """
        graph, groups, none = self._graph, self._groups, np.empty((0, 3), np.int32)
        links = self._links(len(graph.pairs), graph.size, threshold, unseen)
        _list_crossings(graph, scores, self.cluster_of, links)
        self._run(links, none, groups)


@kernel
def _list_crossings(graph: Graph, scores: Array, cluster_of: Array, links: Links) -> None:
    for node in range(len(cluster_of)):
        cluster, kept, best = cluster_of[node], graph.starts[node], np.float32(-1)
        for at in range(graph.starts[node], graph.starts[node + 1]):
            other, edge = graph.others[at], graph.edges[at]
            crosses = cluster_of[other] != cluster
            links.others[kept], links.scored[kept] = other, int(scores[edge] * _SCALE) << 32 | _LAST - edge
            kept, best = kept + crosses, max(best, scores[edge] if crosses else np.float32(-1))
        links.ends[node], links.best[cluster] = kept, max(links.best[cluster], best)
