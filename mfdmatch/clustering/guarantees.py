"""Clusters in the making, and the guarantees that two of them must keep to become one.

For each limit a cluster keeps a list of witnesses: the few members that any newcomer must be checked against,
such as its earliest and latest time.
"""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, helper
from mfdmatch.clustering.graph import Graph
from mfdmatch.columns.edits import Scratch
from mfdmatch.columns.records import CLOCK, MOMENT, NUMBER, Records, side_of
from mfdmatch.rules.limits import BROKEN, DISTINCT, Limits, quantity_gap, verdict

# Why two clusters stay apart: the number of a limit, or one of these.
ALLOWED, LABELLED_DIFFERENT, CARDINALITY = -1, -2, -3
NONE_APART = Graph(np.empty((0, 2), np.int32), np.zeros(1, np.int64), np.empty(0, np.int32), np.empty(0, np.int32))
_LONGEST_ORDERED_ARC = 6 * 3600  # under a wider tolerance, clock times have no earliest and latest


class Guarantees(NamedTuple):
    records: Records
    record_of: Array  # for each node
    limits: Limits
    apart: Graph  # nodes that must not share a cluster
    one_per_file: Array  # for each of the two files, whether a cluster may have only one of its records

    def trimmed(self) -> "Guarantees":
        """For kernels. With no limits, the code that tests them is not compiled."""
        return self if len(self.limits.columns) else self._replace(limits=None)  # type: ignore[arg-type]


class Clusters(NamedTuple):
    """A cluster goes by the node at the head of its list of members."""

    of: Array  # for each node, its cluster
    following: Array  # the next member, or -1
    sizes: Array  # cluster, file -> records
    labelled: Array  # whether any member is in a pair that must stay apart
    first_witness: Array  # cluster, limit -> node or -1
    next_witness: Array  # node, limit -> node or -1


def single_clusters(guarantees: Guarantees) -> Clusters:
    records, record_of = guarantees.records, guarantees.record_of
    nodes = np.arange(len(record_of), dtype=np.int32)
    second = record_of >= records.first_file
    labelled = np.zeros(len(nodes), np.bool_)
    labelled[guarantees.apart.pairs] = True
    present = records.codes[record_of[:, None], guarantees.limits.columns] >= 0
    witnesses = np.ascontiguousarray(np.where(present, nodes[:, None], np.int32(-1)))
    sizes = np.stack([~second, second], axis=1).astype(np.int32)
    return Clusters(nodes, np.full_like(nodes, -1), sizes, labelled, witnesses, np.full_like(witnesses, -1))


@helper
def obstacle(guarantees: Guarantees, clusters: Clusters, a: int, b: int, scratch: Scratch) -> int:
    """What forbids merging two clusters, or ALLOWED."""
    if clusters.labelled[a] and clusters.labelled[b]:
        smaller = clusters.sizes[a, 0] + clusters.sizes[a, 1] < clusters.sizes[b, 0] + clusters.sizes[b, 1]
        member, other, apart = a if smaller else b, b if smaller else a, guarantees.apart
        while member >= 0:
            for node in apart.others[apart.starts[member] : apart.starts[member + 1]]:
                if clusters.of[node] == other:
                    return LABELLED_DIFFERENT
            member = clusters.following[member]
    for side in range(2):
        if guarantees.one_per_file[side] and clusters.sizes[a, side] and clusters.sizes[b, side]:
            return CARDINALITY
    return _broken_limit(guarantees, guarantees.limits, clusters, a, b, scratch)


@helper
def _broken_limit(
    guarantees: Guarantees, limits: Limits | None, clusters: Clusters, a: int, b: int, scratch: Scratch
) -> int:
    if limits is None:
        return ALLOWED
    for limit in range(len(limits.columns)):
        first = clusters.first_witness[a, limit]
        while first >= 0:
            second = clusters.first_witness[b, limit]
            while second >= 0:
                left, right = guarantees.record_of[first], guarantees.record_of[second]
                if verdict(guarantees.records, limits, limit, left, right, scratch) == BROKEN:
                    return limit
                second = clusters.next_witness[second, limit]
            first = clusters.next_witness[first, limit]
    return ALLOWED


@helper
def _is_spare(guarantees: Guarantees, clusters: Clusters, limit: int, node: int, others: int, ordered: bool) -> bool:
    """Whether the list from `others` on has this node's value, or values on both sides of it."""
    records, column = guarantees.records, guarantees.limits.columns[limit]
    record = guarantees.record_of[node]
    value, below, above = records.codes[record, column], False, False
    while others >= 0:
        rival = guarantees.record_of[others]
        other = records.codes[rival, column]
        if others != node and side_of(records, rival) == side_of(records, record):
            if other == value:
                return True
            offsets = records.second[other], records.second[value]
            same_zone = offsets[0] == offsets[1] or (offsets[0] != offsets[0] and offsets[1] != offsets[1])
            if ordered and same_zone and records.parts[other] == records.parts[value]:
                gap = quantity_gap(records, records.engines[column], value, other)
                below, above = below or gap < 0, above or gap > 0
        others = clusters.next_witness[others, limit]
    return below and above


@helper
def merge(guarantees: Guarantees, clusters: Clusters, a: int, b: int) -> int:
    """Merge the smaller cluster into the larger, and return that."""
    sizes = clusters.sizes
    if sizes[a, 0] + sizes[a, 1] < sizes[b, 0] + sizes[b, 1]:
        a, b = b, a
    last = member = b
    while member >= 0:
        clusters.of[member], last, member = a, member, clusters.following[member]
    clusters.following[last], clusters.following[a] = clusters.following[a], b
    sizes[a, 0], sizes[a, 1] = sizes[a, 0] + sizes[b, 0], sizes[a, 1] + sizes[b, 1]
    clusters.labelled[a] |= clusters.labelled[b]
    _pool_witnesses(guarantees, guarantees.limits, clusters, a, b)
    return a


@helper
def _pool_witnesses(guarantees: Guarantees, limits: Limits | None, clusters: Clusters, a: int, b: int) -> None:
    if limits is None:
        return
    following = clusters.next_witness
    for limit in range(len(limits.columns)):
        node, newcomers = clusters.first_witness[b, limit], 0
        while node >= 0:
            after = following[node, limit]
            following[node, limit], clusters.first_witness[a, limit] = clusters.first_witness[a, limit], node
            node, newcomers = after, newcomers + 1
        engine = guarantees.records.engines[limits.columns[limit]]
        ordered = engine in (NUMBER, MOMENT) or (engine == CLOCK and limits.highs[limit] <= _LONGEST_ORDERED_ARC)
        previous, node = -1, clusters.first_witness[a, limit]
        while node >= 0 and limits.modes[limit] != DISTINCT and (ordered or newcomers > 0):
            if not _is_spare(guarantees, clusters, limit, node, clusters.first_witness[a, limit], ordered):
                previous = node
            elif previous < 0:
                clusters.first_witness[a, limit] = following[node, limit]
            else:
                following[previous, limit] = following[node, limit]
            node, newcomers = following[node, limit], newcomers - 1
