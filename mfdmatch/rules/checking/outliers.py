"""The odd ones out in groups of rows that should keep a limit.

A group's distinct values are ranked by how many of its rows they clash with. In that order each joins the group's
core, or is odd because it clashes with a value there. So without the odd rows the limit holds.
"""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, helper, in_chunks, kernel
from mfdmatch.clustering.guarantees import NONE_APART, Clusters, Guarantees, merge, single_clusters
from mfdmatch.columns.distinct import Numbering, mix, running_total
from mfdmatch.columns.edits import Scratch, new_scratch
from mfdmatch.columns.records import NUMBER, PLACE, TEXT, Records
from mfdmatch.rules.limits import BROKEN, EDITS, Limit, Limits, gaps_of, limit_gap, verdict

_PANEL = 32  # a group with more distinct values is ranked against this many of its rows
_GROUPS_PER_TASK = 4096


class Odd(NamedTuple):
    rows: Array
    others: Array  # for each, a row of its group that it clashes with

    @classmethod
    def among(cls, rows: Array, others: Array) -> "Odd":
        return cls(rows[others >= 0], others[others >= 0])


class _Values(NamedTuple):
    """Each group's distinct values: group g's are those from starts[g] to starts[g + 1]."""

    starts: Array
    records: Array  # one that has the value
    counts: Array  # how many rows do


class _Ranks(NamedTuple):
    clashes: Array
    spreads: Array  # summed squared distance to the panel; low in the middle of a group


@kernel
def _rank(
    records: Records,
    limits: Limits,
    values: _Values,
    groups: Array,
    distances: bool,
    panel: Array,
    scratch: Scratch,
    ranks: _Ranks,
) -> None:
    for group in groups:
        start, stop = values.starts[group], values.starts[group + 1]
        sampled, rows, passed, seats = stop - start > _PANEL, 0, 0, 0
        for count in values.counts[start:stop]:
            rows += count
        for value in range(start, stop):
            passed += values.counts[value]
            while seats < (passed * _PANEL // rows if sampled else value - start + 1):
                panel[seats], seats = value, seats + 1
        for value in range(start, stop):
            for member in panel[:seats]:
                first, second = values.records[value], values.records[member]
                weight = 1 if sampled else values.counts[member]
                ranks.clashes[value] += weight * (verdict(records, limits, 0, first, second, scratch) == BROKEN)
                if distances:
                    ranks.spreads[value] += weight * limit_gap(records, limits, 0, first, second, scratch) ** 2


@helper
def _note_clash(value: int, other: int, clashes: Array, against: Array) -> None:
    against[value] = other
    if clashes[other] == clashes[value]:  # nothing says which of the two is wrong
        against[other] = value


@kernel
def _sift_by_extremes(
    rule: Guarantees, cores: Clusters, starts: Array, clashes: Array, scratch: Scratch, against: Array
) -> None:
    """Numbers, times and equal text: the core is a cluster, and keeps only its extremes as witnesses."""
    for group in range(len(starts) - 1):
        core = starts[group]
        for value in range(core + 1, starts[group + 1]):
            other = cores.first_witness[core, 0]
            while other >= 0:
                if (
                    verdict(rule.records, rule.limits, 0, rule.record_of[value], rule.record_of[other], scratch)
                    == BROKEN
                ):
                    break
                other = cores.next_witness[other, 0]
            if other >= 0:
                _note_clash(value, other, clashes, against)
            else:
                merge(rule, cores, core, value)


@kernel
def _sift_by_distance(
    rule: Guarantees, core: Array, radii: Array, starts: Array, clashes: Array, scratch: Scratch, against: Array
) -> None:
    """Edits and km have no extremes. Two values can clash only if their distances from the centre add up to it."""
    records, limits, record_of = rule.records, rule.limits, rule.record_of
    for group in range(len(starts) - 1):
        centre = last = starts[group]
        core[centre], radii[centre] = centre, 0.0
        for value in range(centre + 1, starts[group + 1]):
            distance = limit_gap(records, limits, 0, record_of[value], record_of[centre], scratch)
            at = centre if distance > limits.highs[0] * 1.001 else last
            while at >= centre and radii[at] + distance > limits.highs[0]:
                if verdict(records, limits, 0, record_of[value], record_of[core[at]], scratch) == BROKEN:
                    _note_clash(value, core[at], clashes, against)
                    break
                at -= 1
            if against[value] < 0:
                core[last + 1], radii[last + 1] = value, max(distance, radii[last])
                last += 1


def _sift(records: Records, limit: Limit, values: _Values) -> Array:
    """For each value, one of its group that it clashes with; -1 if it is not odd."""
    limits, engine, groups = Limits.of([limit]), records.engines[limit.column], np.arange(len(values.starts) - 1)
    distances = bool(engine == PLACE or limit.mode == EDITS)
    ranks = _Ranks(np.zeros(len(values.counts), np.int64), np.zeros(len(values.counts)))

    def rank(start: int, stop: int) -> None:
        _rank(records, limits, values, groups[start:stop], distances, np.empty(_PANEL, np.int64), new_scratch(), ranks)

    if limit.low == limit.high == 0 and engine in (TEXT, NUMBER):
        ranks.clashes[:] = -values.counts
    else:
        in_chunks(rank, len(groups), _GROUPS_PER_TASK)
    order = np.lexsort((ranks.spreads, ranks.clashes, np.repeat(groups, np.diff(values.starts))))
    rule = Guarantees(records, values.records[order], limits, NONE_APART, np.zeros(2, np.bool_))
    against = np.full(len(order), -1)
    rest = values.starts, ranks.clashes[order], new_scratch(), against
    if distances:
        _sift_by_distance(rule, np.empty(len(order), np.int64), np.empty(len(order)), *rest)
    else:
        _sift_by_extremes(rule, single_clusters(rule), *rest)
    found = np.empty_like(against)
    found[order] = np.where(against < 0, -1, order[against])
    return found


def pairing(groups: Array, keys: Array) -> Numbering:
    """Numbers the combinations of a group and a key."""
    return Numbering(mix(mix(groups.astype(np.uint64), 0), keys))


def odd_rows(records: Records, record_of_row: Array, limit: Limit, groups: Array) -> Odd:
    """The rows that keep their group from holding a limit. A row whose group is below 0 is left out."""
    rows = np.flatnonzero(groups >= 0)
    keys = records.keys[records.codes[record_of_row[rows], limit.column]]
    if limit.low != -limit.high:  # one-sided, so a value's file matters
        keys = keys + (record_of_row[rows] >= records.first_file)
    distinct = pairing(groups[rows], keys)
    firsts = rows[distinct.firsts]
    sizes = np.bincount(groups[firsts])
    varied = np.flatnonzero(sizes[groups[firsts]] > 1)
    varied = varied[np.lexsort((keys[distinct.firsts[varied]], groups[firsts[varied]]))]
    values = _Values(
        running_total(sizes[sizes > 1]), record_of_row[firsts[varied]], np.bincount(distinct.codes)[varied]
    )
    against, others = _sift(records, limit, values), np.full(len(firsts), -1)
    others[varied] = np.where(against < 0, -1, firsts[varied[against]])
    return Odd.among(rows, others[distinct.codes])


def strays(values: Array, groups: Array) -> Odd:
    """The rows that lack their group's commonest value; where two are as common, both are odd."""
    rows = np.flatnonzero(groups >= 0)
    distinct = pairing(groups[rows], values[rows])
    counts, firsts = np.bincount(distinct.codes), rows[distinct.firsts]
    order = np.lexsort((-counts, groups[firsts]))
    ranked = groups[firsts[order]]
    leader = np.searchsorted(ranked, ranked)
    against = np.where(leader == np.arange(len(order)), -1, leader)
    tied = np.flatnonzero((against >= 0) & (counts[order] == counts[order[leader]]))
    against[leader[tied]] = tied
    others = np.empty_like(firsts)
    others[order] = np.where(against < 0, -1, firsts[order[against]])
    return Odd.among(rows, others[distinct.codes])


def repeats(values: Array, groups: Array) -> Odd:
    """The rows whose value is on another row of their group."""
    rows = np.flatnonzero(groups >= 0)
    distinct = pairing(groups[rows], values[rows])
    others = distinct.firsts[distinct.codes]
    later = np.flatnonzero(others != np.arange(len(rows)))
    others[others[later]] = later
    return Odd.among(rows, np.where(rows[others] == rows, -1, rows[others]))


def gaps_between(records: Records, limit: Limit, first: Array, second: Array) -> Array:
    """The gap that a limit is about, for each two records. It has a sign only if the limit is one-sided."""
    gaps = gaps_of(records, [limit], np.column_stack([first, second]))[:, 0]
    return gaps if limit.low != -limit.high else np.abs(gaps)
