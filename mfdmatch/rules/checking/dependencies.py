"""Discover FDs and MFDs: columns whose equal values keep another column far closer than chance would."""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, in_parallel
from mfdmatch.columns.distinct import packed_keys
from mfdmatch.columns.records import NUMBER, TEXT
from mfdmatch.pipeline.job import Job
from mfdmatch.rules.checking.outliers import gaps_between
from mfdmatch.rules.checking.partitions import Partition, Partitions
from mfdmatch.rules.checking.spelling import rounded_up
from mfdmatch.rules.limits import ABSOLUTE, RELATIVE, Limit

_SUPPORT = 0.95  # of the pairs that are equal on the left, the share that must keep the limit
_MOST_BY_CHANCE = 0.4  # of any two rows, the share that may keep it
_PAIRS, _LEAST_PAIRS = 5000, 30
_MOST_PAIRED_COLUMNS = 8
_MEASURES = ("number", "time", "datetime", "place")
_SECOND_COLUMN_MUST_ADD = 1.25


class Found(NamedTuple):
    left: tuple[int, ...]  # empty: among matches, whatever they are equal in
    limit: Limit
    tolerance: str  # as written after `within`; empty for equality
    support: float
    by_chance: float
    worth: float  # nats that it tells about an average row


def _thinned(pairs: Array) -> Array:
    return pairs[:: len(pairs) // _PAIRS + 1]


def neighbours_in(partition: Partition) -> Array:
    """Each record with the next of its group. Records are in the order of a hash, so these are random pairs."""
    order = np.sort(packed_keys(partition.groups, partition.rows))
    return np.stack([order[:-1], order[1:]], axis=1)[order[:-1] >> 32 == order[1:] >> 32].astype(np.int32)


class _Finder:
    def __init__(self, job: Job) -> None:
        self.job, self.records = job, job.records
        self.strangers = np.sort(np.random.default_rng(0).integers(0, job.records.size, (_PAIRS, 2), np.int32), axis=1)

    def gaps(self, limit: Limit, pairs: Array) -> Array:
        gaps = gaps_between(self.records, limit, *np.ascontiguousarray(pairs.T))
        return gaps[~np.isnan(gaps)]

    def limits(self, column: int, pairs: Array, sided: bool) -> Iterator[tuple[Limit, str]]:
        """The tightest round limits that these pairs support, in each way of measuring the column."""
        engine = self.records.engines[column]
        if engine == TEXT:
            yield Limit(column, ABSOLUTE, 0.0, 0.0), ""
            return
        for mode, unit in [(ABSOLUTE, ""), (RELATIVE, "%")] if engine == NUMBER else [(ABSOLUTE, "s")]:
            gaps = self.gaps(Limit(column, mode, 0.0, 1.0), pairs)  # with their signs
            if not len(gaps):
                return
            if not (gap := float(np.quantile(np.abs(gaps), _SUPPORT, method="higher"))):
                yield Limit(column, ABSOLUTE, 0.0, 0.0), ""
            elif (bound := rounded_up(gap, unit)) and (mode == ABSOLUTE or 0.005 < bound[0] < 1):
                later = sided and bool((gaps >= 0).mean() > 0.995)
                yield Limit(column, mode, 0.0 if later else -bound[0], bound[0]), "0 to " * later + bound[1]

    def found(self, left: tuple[int, ...], pairs: Array, columns: list[int]) -> Iterator[Found]:
        def kept(limit: Limit, pairs: Array) -> Array:
            gaps = self.gaps(limit, pairs)
            return (limit.low <= gaps) & (gaps <= limit.high * (1 + 1e-9))

        sample = _thinned(pairs)
        for column in columns if len(pairs) >= _LEAST_PAIRS else ():
            for limit, words in self.limits(column, sample, self.records.two_files and not left):
                own = kept(limit, sample)
                if len(own) >= _LEAST_PAIRS and own.mean() >= _SUPPORT:
                    others = kept(limit, self.strangers)
                    by_chance, reach = (others.sum() + 1) / (len(others) + 1), len(own) / len(sample) * len(pairs)
                    if by_chance <= _MOST_BY_CHANCE:
                        worth = reach / self.records.size * -math.log(by_chance)
                        yield Found(left, limit, words, float(own.mean()), float(by_chance), worth)


def _left_sides(job: Job, columns: list[int]) -> list[tuple[int, ...]]:
    """Each column of labels or dates, and each two of the best filled."""
    codes = job.records.codes[:20_000]
    usable = [at for at in columns if job.schema[job.plan.fields[at][0]].kind not in _MEASURES]
    filled = sorted(usable, key=lambda at: -round(float((codes[:, at] >= 0).mean()), 1))[:_MOST_PAIRED_COLUMNS]
    return [*((at,) for at in usable), *combinations(sorted(filled), 2)]


def discover(job: Job, columns: list[int], matches: Array) -> list[Found]:
    """At most one dependency for each of these columns, most telling first. `matches` are likely pairs of records."""
    finder, partitions = _Finder(job), Partitions(job.records)
    measurable = [at for at in columns if not any(way.undecided for way in job.schema[job.plan.fields[at][0]].readings)]

    def given(left: tuple[int, ...]) -> list[Found]:
        pairs = neighbours_in(partitions.by(left))
        return list(finder.found(left, pairs, [at for at in measurable if at not in left]))

    options = [found for part in in_parallel(given, _left_sides(job, columns)) for found in part]
    options.sort(key=lambda found: -found.worth / _SECOND_COLUMN_MUST_ADD ** len(found.left))
    among_matches = [found for found in finder.found((), matches, measurable) if found.tolerance]
    best: dict[int, Found] = {}
    for found in [*options, *sorted(among_matches, key=lambda found: -found.worth)]:
        if found.worth >= 0.05:
            best.setdefault(found.limit.column, found)
    return list(best.values())
