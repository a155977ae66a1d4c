"""The odd ones out in groups of rows that should keep a limit.

A group's distinct values are ranked by how many of its rows they clash with. In that order each joins the group's
core, or is odd because it clashes with a value there. So without the odd rows the limit holds.
"""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, in_chunks, kernel
from mfdmatch.clustering.guarantees import NONE_APART, Clusters, Guarantees, merge, single_clusters
from mfdmatch.columns.distinct import packed_keys, places_in_runs, running_total
from mfdmatch.columns.edits import Scratch, new_scratch
from mfdmatch.columns.records import NUMBER, PLACE, TEXT, Records
from mfdmatch.rules.checking.metric_tree import clashes_in_trees, has_no_order
from mfdmatch.rules.checking.partitions import pairing
from mfdmatch.rules.limits import ABSOLUTE, BROKEN, EDITS, Limit, Limits, gaps_of, limit_gap, verdict

_PANEL = 32  # a group with more distinct values is ranked against this many of its rows
_GROUPS_PER_TASK = 4096


class Odd(NamedTuple):
    rows: Array
    others: Array  # for each, a row of its group that it clashes with

    @classmethod
    def of(cls, others: Array) -> "Odd":
        """From each row's other, or -1."""
        rows = np.flatnonzero(others >= 0)
        return cls(rows, others[rows])

    def among(self, rows: Array) -> "Odd":
        """From places in a list of rows to the rows."""
        return Odd(rows[self.rows], rows[self.others])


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


@kernel
def _sift_by_extremes(rule: Guarantees, cores: Clusters, starts: Array, scratch: Scratch, against: Array) -> None:
    """Numbers and times: the core is a cluster, and keeps only its extremes as witnesses."""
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
            against[value] = other
            if other < 0:
                merge(rule, cores, core, value)


def _sift(records: Records, limit: Limit, values: _Values) -> Array:
    """For each value, one of its group that it clashes with; -1 if it is not odd."""
    limits, engine, groups = Limits.of([limit]), records.engines[limit.column], np.arange(len(values.starts) - 1)
    distances = bool(engine == PLACE or limit.mode == EDITS)
    ranks = _Ranks(np.zeros(len(values.counts), np.int64), np.zeros(len(values.counts)))

    def rank(start: int, stop: int) -> None:
        _rank(records, limits, values, groups[start:stop], distances, np.empty(_PANEL, np.int64), new_scratch(), ranks)

    if limit.low == limit.high == 0 and engine == NUMBER:
        ranks.clashes[:] = -values.counts
    else:
        in_chunks(rank, len(groups), _GROUPS_PER_TASK)
    order = np.lexsort((ranks.spreads, ranks.clashes, np.repeat(groups, np.diff(values.starts))))
    if has_no_order(records, limit):
        against = clashes_in_trees(records, limit, values.records[order], values.starts)
    else:
        rule = Guarantees(records, values.records[order], limits, NONE_APART, np.zeros(2, np.bool_))
        against = np.full(len(order), -1)
        _sift_by_extremes(rule, single_clusters(rule), values.starts, new_scratch(), against)
    return _both_of_ties(against, order, ranks.clashes)


def _both_of_ties(against: Array, order: Array, faults: Array) -> Array:
    """From clashes in an order to those of the values. Where nothing says which of two is wrong, both are odd."""
    tied = np.flatnonzero((against >= 0) & (faults[order] == faults[order[against]]))
    against[against[tied]] = tied
    found = np.empty_like(against)
    found[order] = np.where(against < 0, -1, order[against])
    return found


def odd_rows(records: Records, record_of_row: Array, limit: Limit, groups: Array) -> Odd:
    """The rows that keep their group from holding a limit. Each row has a group and a value."""
    keys = records.keys[records.codes[record_of_row, limit.column]]
    if records.engines[limit.column] == TEXT and limit.mode == ABSOLUTE:
        return strays(keys, groups)
    if limit.low != -limit.high:  # one-sided, so a value's file matters
        keys = keys + (record_of_row >= records.first_file)
    distinct = pairing(groups, keys)
    firsts = distinct.firsts
    sizes = np.bincount(groups[firsts])
    varied = np.flatnonzero(sizes[groups[firsts]] > 1)
    varied = varied[np.argsort(keys[firsts[varied]])]
    varied = varied[_ordered(groups[firsts[varied]], np.arange(len(varied)))]
    values = _Values(
        running_total(sizes[sizes > 1]), record_of_row[firsts[varied]], np.bincount(distinct.codes)[varied]
    )
    against, others = _sift(records, limit, values), np.full(len(firsts), -1)
    others[varied] = np.where(against < 0, -1, firsts[varied[against]])
    return Odd.of(others[distinct.codes])


def _ordered(groups: Array, ranks: Array) -> Array:
    return np.argsort(packed_keys(groups, ranks), kind="stable")


def strays(values: Array, groups: Array) -> Odd:
    """The rows that lack their group's commonest value; where two are as common, both are odd."""
    distinct = pairing(groups, values)
    rarities, firsts = len(groups) - np.bincount(distinct.codes), distinct.firsts
    order = _ordered(groups[firsts], rarities)
    places = places_in_runs(groups[firsts[order]])
    against = _both_of_ties(np.where(places > 0, np.arange(len(order)) - places, -1), order, rarities)
    return Odd.of(np.where(against < 0, -1, firsts[against])[distinct.codes])


def repeats(values: Array, groups: Array) -> Odd:
    """The rows whose value is on another row of their group."""
    distinct, rows = pairing(groups, values), np.arange(len(groups))
    others = distinct.firsts[distinct.codes]
    later = np.flatnonzero(others != rows)
    others[others[later]] = later
    return Odd.of(np.where(others == rows, -1, others))


def gaps_between(records: Records, limit: Limit, first: Array, second: Array) -> Array:
    """The gap that a limit is about, for each two records. It has a sign only if the limit is one-sided."""
    gaps = gaps_of(records, [limit], np.column_stack([first, second]))[:, 0]
    return gaps if limit.low != -limit.high else np.abs(gaps)
