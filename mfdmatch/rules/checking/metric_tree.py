"""Sift values that have no order, such as places and texts, without comparing every two.

The values that are kept form a tree in which near values share branches. Each node knows how far its branch strays
from it, so a newcomer passes over every branch that cannot be too far from it.
"""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, helper, kernel, popcount
from mfdmatch.columns.distinct import places_in_runs
from mfdmatch.columns.edits import Scratch, decode, new_scratch, shared_ends
from mfdmatch.columns.records import CLOCK, PLACE, TEXT, Records, side_of
from mfdmatch.rules.limits import ABSOLUTE, BROKEN, EDITS, SIMILAR, Limit, Limits, limit_gap, verdict
from mfdmatch.tables.arrow import to_numpy

_RULE, _DISTANCE = range(2)  # the two limits: the one to keep, and one that measures the metric behind it
_HALF_DAY = 12 * 3600
_WIDEST_ORDERED_ARC = 6 * 3600  # under a wider tolerance, clock times have no earliest and latest
_SHORTEST, _LONGEST, _PREFIX, _SUFFIX, _EQUAL_PLACES = range(5)


class _Tree(NamedTuple):
    """A node for each kept value."""

    records: Array  # one that has the value
    places: Array  # its rank in its group, in an order that keeps near values together
    children: Array
    radii: Array  # from here on, of the node's whole branch: its greatest distance from the node
    outlines: Array  # what the texts share with the node's; see _outline
    stack: Array
    own: Array  # the outline of the newcomer and the node in hand


def has_no_order(records: Records, limit: Limit) -> bool:
    engine = records.engines[limit.column]
    return engine == PLACE or limit.mode in (EDITS, SIMILAR) or (engine == CLOCK and limit.high > _WIDEST_ORDERED_ARC)


@helper
def _outline(a: Array, b: Array, out: Array) -> None:
    """Two texts' lengths, their shared ends, and a bit for each of the first 63 places at which they are equal."""
    out[_SHORTEST], out[_LONGEST], out[_EQUAL_PLACES] = min(len(a), len(b)), max(len(a), len(b)), 0
    out[_PREFIX], out[_SUFFIX] = shared_ends(a, b)[0], 0
    while out[_SUFFIX] < out[_SHORTEST] and a[len(a) - 1 - out[_SUFFIX]] == b[len(b) - 1 - out[_SUFFIX]]:
        out[_SUFFIX] += 1
    for at in range(min(out[_SHORTEST], 63)):
        out[_EQUAL_PLACES] |= np.int64(a[at] == b[at]) << at


@helper
def _widen(outline: Array, other: Array) -> None:
    outline[_SHORTEST], outline[_LONGEST] = (
        min(outline[_SHORTEST], other[_SHORTEST]),
        max(outline[_LONGEST], other[_LONGEST]),
    )
    outline[_PREFIX], outline[_SUFFIX] = min(outline[_PREFIX], other[_PREFIX]), min(outline[_SUFFIX], other[_SUFFIX])
    outline[_EQUAL_PLACES] &= other[_EQUAL_PLACES]


@helper
def _most_edits(outline: Array) -> int:
    """Between any two texts of an outline. It shows that codes of one pattern are near, which radii cannot."""
    rest = outline[_SHORTEST] - outline[_SUFFIX]
    equal = max(popcount(outline[_EQUAL_PLACES] & ((1 << min(rest, 62)) - 1)), min(outline[_PREFIX], rest))
    return max(1, outline[_LONGEST] - outline[_SUFFIX] - equal)


@helper
def _measure(records: Records, limits: Limits, tree: _Tree, value: int, node: int, scratch: Scratch) -> float:
    """The distance of two values, which has a sign if the limit is one-sided. For texts, also their outline."""
    first, second, column = tree.records[value], tree.records[node], limits.columns[_RULE]
    if records.engines[column] == TEXT:
        left = scratch.first[: decode(records.text, records.codes[first, column], scratch.first)]
        right = scratch.second[: decode(records.text, records.codes[second, column], scratch.second)]
        _outline(left, right, tree.own)
    return limit_gap(records, limits, _DISTANCE, first, second, scratch)


@helper
def _is_safe(records: Records, limits: Limits, tree: _Tree, value: int, node: int, gap: float) -> bool:
    """Whether a value that was just measured against a node surely keeps the limit with all of its branch."""
    low, high, radius = limits.lows[_RULE], limits.highs[_RULE], tree.radii[node]
    if records.engines[limits.columns[_RULE]] == TEXT:
        _widen(tree.own, tree.outlines[node])
        allowed = high * tree.own[_SHORTEST] if limits.modes[_RULE] == SIMILAR else high
        return min(gap + radius, _most_edits(tree.own)) <= allowed
    if low == -high:
        return abs(gap) + radius <= high
    if side_of(records, tree.records[value]) == side_of(records, tree.records[node]):
        return radius < np.inf
    return low <= gap - radius and gap + radius <= high and abs(gap) + radius < _HALF_DAY


@kernel
def _sift(
    records: Records, limits: Limits, tree: _Tree, zones: Array, starts: Array, scratch: Scratch, against: Array
) -> None:
    for group in range(len(starts) - 1):
        root = starts[group]
        for value in range(root, starts[group + 1]):
            tree.stack[0], waiting = root, int(value > root)
            while waiting and against[value] < 0:
                node, waiting = tree.stack[waiting - 1], waiting - 1
                if _is_safe(records, limits, tree, value, node, _measure(records, limits, tree, value, node, scratch)):
                    continue
                if verdict(records, limits, _RULE, tree.records[value], tree.records[node], scratch) == BROKEN:
                    against[value] = node
                for child in tree.children[node]:
                    tree.stack[waiting], waiting = child, waiting + (child >= 0)
            node, low, high = root, 0, starts[group + 1] - root
            while against[value] < 0:  # down to its own place, by halving the ranks
                distance = abs(_measure(records, limits, tree, value, node, scratch))
                tree.radii[node] = max(tree.radii[node], distance if zones[value] == zones[node] else np.inf)
                _widen(tree.outlines[node], tree.own)
                if node == value:
                    break
                side = int(tree.places[value] >= (low + high) // 2)
                low, high = ((low + high) // 2, high) if side else (low, (low + high) // 2)
                if tree.children[node, side] < 0:
                    tree.children[node, side] = value
                node = tree.children[node, side]


def _z_order(latitudes: Array, longitudes: Array) -> Array:
    north, east = (((axis + 360) * 2**21).astype(np.int64) for axis in (latitudes, longitudes))
    return np.sum([(north >> bit & 1) << 2 * bit | (east >> bit & 1) << 2 * bit + 1 for bit in range(31)], axis=0)


def _positions(records: Records, engine: int, values: Array) -> Array:
    """Numbers that are close for values that are."""
    if engine == TEXT:
        import pyarrow.compute as pc

        return to_numpy(pc.rank(records.text.take(values).to_arrow()))
    return _z_order(records.number[values], records.second[values]) if engine == PLACE else records.number[values]


def clashes_in_trees(records: Records, limit: Limit, record_of: Array, starts: Array) -> Array:
    """For each value, an earlier one of its group that was kept and that it clashes with; -1 if it is kept."""
    engine, values, count = records.engines[limit.column], records.codes[record_of, limit.column], len(record_of)
    zones = np.zeros(count)  # the triangle inequality holds only among clocks of one offset and, if it matters, file
    if engine == CLOCK:
        zones += np.nan_to_num(records.second[values], nan=0.5)
        zones += 0.25 * (limit.low != -limit.high) * (record_of >= records.first_file)
    groups, places = np.repeat(np.arange(len(starts) - 1), np.diff(starts)), np.empty(count, np.int64)
    places[np.lexsort((_positions(records, engine, values), zones, groups))] = places_in_runs(groups)
    outlines = np.tile(np.array([2**31, 0, 2**31, 2**31, -1], np.int64), (count, 1))
    stack, own = np.empty(128, np.int64), np.zeros(5, np.int64)
    tree = _Tree(record_of, places, np.full((count, 2), -1), np.zeros(count), outlines, stack, own)
    limits, against = Limits.of([limit, limit._replace(mode=EDITS if engine == TEXT else ABSOLUTE)]), np.full(count, -1)
    _sift(records, limits, tree, zones, starts, new_scratch(), against)
    return against
