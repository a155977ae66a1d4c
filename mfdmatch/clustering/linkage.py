"""Merge clusters best first, by the average score of the pairs between them, under the guarantees."""

from typing import NamedTuple

import numpy as np

from mfdmatch.clustering.graph import Graph
from mfdmatch.clustering.guarantees import ALLOWED, Clusters, Guarantees, merge, obstacle, single_clusters
from mfdmatch.columns.edits import Scratch, new_scratch
from mfdmatch.native import Array, helper, in_parallel, kernel

# A cluster that has just grown waits this much lower in the queue. Its small neighbours come to it meanwhile,
# so a huge cluster is scanned a bounded number of times.
_WAIT = 0.02
_UNSEEN_WEIGHT, _MOST_UNSEEN = 0.05, 4  # a pair that was never compared counts a little against a merge
_SCALE = 1 << 30
_NODES_PER_TASK = 20_000


class Links(NamedTuple):
    graph: Graph
    scores: Array  # for each pair of the graph, from 0 to 1
    threshold: float
    vetoes: Array  # written: what stopped the merge that this pair was the best of, or ALLOWED


class _Queue(NamedTuple):
    heap: Array  # from position 1: score << 32 | inverted cluster, so that ties go to the lower cluster
    waiting: Array  # from here on, for each cluster
    totals: Array
    counts: Array
    best_edges: Array
    touched: Array


@helper
def _push(heap: Array, size: int, score: float, cluster: int) -> None:
    entry, at = int(max(score, 0.0) * _SCALE) << 32 | 0x7FFFFFFF - cluster, size + 1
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
    return (top >> 32) / _SCALE, 0x7FFFFFFF - (top & 0x7FFFFFFF)


@helper
def _tally_neighbours(links: Links, clusters: Clusters, cluster: int, queue: _Queue, touched: Array) -> int:
    """List the neighbouring clusters in `touched`, with their linkage in `totals`."""
    graph, count, member = links.graph, 0, cluster
    while member >= 0:
        for at in range(graph.starts[member], graph.starts[member + 1]):
            other, edge = clusters.of[graph.others[at]], graph.edges[at]
            if other != cluster:
                if queue.counts[other] == 0:
                    touched[count], queue.totals[other], queue.best_edges[other] = other, 0.0, edge
                    count += 1
                queue.counts[other] += 1
                queue.totals[other] += links.scores[edge]
                if links.scores[edge] > links.scores[queue.best_edges[other]]:
                    queue.best_edges[other] = edge
        member = clusters.following[member]
    own = clusters.sizes[cluster]
    for other in touched[:count]:
        theirs = clusters.sizes[other]
        possible = np.int64(own[0]) * theirs[1] + np.int64(own[1]) * theirs[0] or np.int64(own[0]) * theirs[0]
        unseen = min(max(possible - queue.counts[other], 0), _MOST_UNSEEN)
        queue.totals[other] /= queue.counts[other] + _UNSEEN_WEIGHT * unseen * (1 - links.threshold) * 2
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
                count = _tally_neighbours(links, clusters, cluster, queue, touched)
            continue
        elif group < len(groups) - 1:
            for node in range(groups[group], groups[group + 1]):
                best = 0.0
                for edge in links.graph.edges[links.graph.starts[node] : links.graph.starts[node + 1]]:
                    best = max(best, links.scores[edge])
                alone = clusters.following[node] < 0
                if clusters.of[node] == node and (best >= links.threshold or not alone):
                    _push(heap, size, best if alone else 1.0, node)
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
            links.vetoes[queue.best_edges[other]], queue.totals[other] = reason, -1.0
            continue
        score = queue.totals[other] if count else 1.0
        if not (count and size and int(score * _SCALE) < heap[1] >> 32):  # else a better merge may be waiting
            cluster, score = merge(guarantees, clusters, cluster, other), min(score, key) - _WAIT
        if count and not queue.waiting[cluster]:
            _push(heap, size, score, cluster)
            size, queue.waiting[cluster] = size + 1, True
        count = 0


class Linked(NamedTuple):
    cluster_of: Array  # for each node
    vetoes: Array  # for each scored pair
    outcomes: Array  # for each forced pair: what stood against it, or ALLOWED


def link_nodes(
    graph: Graph, scores: Array, threshold: float, guarantees: Guarantees, forced: Array, groups: Array
) -> Linked:
    """Cluster the nodes. No pair joins two groups, which are the stretches between `groups`, so they run in parallel."""
    clusters = single_clusters(guarantees)
    links = Links(graph, scores, threshold, np.full(len(scores), ALLOWED, np.int16))
    outcomes = np.full(len(forced), ALLOWED, np.int16)
    shared = [np.zeros(graph.size, kind) for kind in (np.bool_, np.float64, np.int32, np.int32)]

    def run(pairs: Array, bounds: Array) -> None:
        room = int(np.diff(bounds).max(initial=0)) + 2
        queue = _Queue(np.empty(room, np.int64), *shared, np.empty(room, np.int32))  # type: ignore[call-arg]
        _link(links, guarantees, clusters, pairs, outcomes, bounds, queue, new_scratch())

    run(forced, groups[:0])
    cuts = np.unique(np.searchsorted(groups, np.append(np.arange(0, graph.size, _NODES_PER_TASK), graph.size)))
    in_parallel(lambda at: run(forced[:0], groups[cuts[at] : cuts[at + 1] + 1]), range(len(cuts) - 1))
    return Linked(clusters.of, links.vetoes, outcomes)
