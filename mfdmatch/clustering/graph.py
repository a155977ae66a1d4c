"""Pairs as a graph: adjacency lists and connected groups."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, helper, in_chunks, kernel
from mfdmatch.columns.codes import counts_of, looked_up
from mfdmatch.columns.distinct import packed_keys, running_total, sort


class Graph(NamedTuple):
    """Node n's neighbours are others[starts[n]:starts[n + 1]], by the pairs edges[starts[n]:starts[n + 1]]."""

    pairs: Array
    starts: Array
    others: Array
    edges: Array

    @property
    def size(self) -> int:
        return len(self.starts) - 1


@kernel
def _fill(graph: Graph, ends: Array) -> None:
    for edge in range(len(graph.pairs)):
        for end in range(2):
            node = graph.pairs[edge, end]
            graph.others[ends[node]], graph.edges[ends[node]] = graph.pairs[edge, 1 - end], edge
            ends[node] += 1


def graph_of(pairs: Array, nodes: int) -> Graph:
    starts = running_total(counts_of(pairs.ravel(), nodes))
    graph = Graph(pairs, starts, np.empty(pairs.size, np.int32), np.empty(pairs.size, np.int32))
    _fill(graph, starts.copy())
    return graph


@helper
def _root(parents: Array, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@kernel
def _connect(pairs: Array, parents: Array) -> None:
    for edge in range(len(pairs)):
        a, b = _root(parents, pairs[edge, 0]), _root(parents, pairs[edge, 1])
        parents[max(a, b)] = min(a, b)
    for node in range(len(parents)):
        parents[node] = parents[parents[node]]


def connected_groups(pairs: Array, nodes: int) -> Array:
    """For each node, the lowest node that it is connected to."""
    parents = np.arange(nodes, dtype=np.int32)
    _connect(pairs, parents)
    return parents


def are_together(pairs: Array, group_of: Array) -> Array:
    """For each pair, whether its two ends are in one group."""
    parts = in_chunks(lambda start, stop: np.equal(*group_of.take(pairs[start:stop]).T), len(pairs), 1 << 17)
    return np.concatenate(parts)


class Groups(NamedTuple):
    """The records that are in a group of two or more, renumbered as nodes so that each group is one stretch."""

    records: Array  # for each node
    node_of: Array  # for each record; -1 if it is alone
    starts: Array  # each group's first node, and the number of nodes
    first: int = 0  # where these are some of a table's groups, what `node_of` calls their first node

    @classmethod
    def of(cls, group_of: Array) -> "Groups":
        members = np.flatnonzero(looked_up(counts_of(group_of, len(group_of)), group_of) > 1)
        sort(keys := packed_keys(group_of[members], members))
        records, node_of = keys.astype(np.int32), np.full(len(group_of), -1, np.int32)
        node_of[records] = np.arange(len(records), dtype=np.int32)
        return cls(records, node_of, np.append(np.flatnonzero(keys >> 32 == records), len(records)))

    def some(self, start: int, stop: int) -> "Groups":
        first, last = self.starts[[start, stop]].tolist()
        return Groups(self.records[first:last], self.node_of, self.starts[start : stop + 1] - first, first)

    def nodes_of(self, pairs: Array) -> Array:
        nodes = looked_up(self.node_of, pairs.ravel()).reshape(-1, 2)
        nodes -= self.first
        return nodes

    def within(self, pairs: Array) -> Array:
        """As nodes, those of these pairs of records that have both ends in one of the groups."""
        nodes = self.nodes_of(pairs)
        one, other = np.searchsorted(self.starts, nodes.T, "right")
        return nodes[(one == other) & (one > 0) & (one < len(self.starts))]


@kernel
def _two_steps(graph: Graph, scores: Array, floor: float, best: Array, marks: Array, found: Array) -> int:
    width, count = best.shape[1], 0
    for node in range(len(best)):
        top, held = best[node], 0
        for at in range(graph.starts[node], graph.starts[node + 1]):
            score = scores[graph.edges[at]]
            if score > floor and (held < width or score > scores[graph.edges[top[width - 1]]]):
                place = min(held, width - 1)
                while place and score > scores[graph.edges[top[place - 1]]]:
                    top[place], place = top[place - 1], place - 1
                top[place], held = at, min(held + 1, width)
    for node in range(len(best)):
        marks[node] = node + 1
        for other in graph.others[graph.starts[node] : graph.starts[node + 1]]:
            marks[other] = node + 1
        for first in best[node]:
            for second in best[graph.others[max(first, 0)]]:
                if first >= 0 and second >= 0 and marks[graph.others[second]] != node + 1:
                    other = graph.others[second]
                    marks[other], found[count] = node + 1, packed_keys(min(node, other), max(node, other))
                    count += 1
    return count


def open_triangles(graph: Graph, scores: Array, floor: float, width: int) -> Array:
    """Keys of the pairs, not yet in the graph, that join a node to the best neighbours of its best neighbours."""
    found = np.empty(graph.size * width * width, np.int64)
    if not len(graph.pairs):
        return found[:0]
    best = np.full((graph.size, width), -1, np.int32)
    return found[: _two_steps(graph, scores, floor, best, np.zeros(graph.size, np.int32), found)]
