"""Find every two records that are equal in some columns and `similar` in others."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, in_chunks
from mfdmatch.columns.distinct import Numbering, mix, places_in_runs
from mfdmatch.columns.edits import new_scratch
from mfdmatch.columns.records import Records, record_hashes
from mfdmatch.rules.limits import KEPT, Limit, Limits, judge
from mfdmatch.rules.statements import Statement

MOST_PAIRS = 50_000_000  # of distinct values that one rule may have to compare
_PAIRS_AT_ONCE = 200_000


class Alike(NamedTuple):
    groups: Array  # for each record, a number for its values in all these columns; -1 if it lacks one
    pairs: Array  # one record of each of two groups that are similar


def find_alike(records: Records, equal: Array, limits: list[Limit], rule: Statement) -> Alike:
    """`equal` numbers each record's values in the columns that must be equal, and is -1 where it lacks one."""
    columns = [limit.column for limit in limits]
    present = np.flatnonzero((equal >= 0) & (records.codes[:, columns] >= 0).all(axis=1)).astype(np.int32)
    distinct = Numbering(mix(record_hashes(records, columns), equal.astype(np.uint64))[present])
    groups = np.full(records.size, -1, np.int32)
    groups[present] = distinct.codes
    members = present[distinct.firsts]
    members = members[np.argsort(equal[members], kind="stable")]
    earlier = places_in_runs(equal[members])
    ends, guards = np.cumsum(earlier), Limits.of(limits)
    if (total := int(earlier.sum())) > MOST_PAIRS:
        raise rule.line.error(
            f"this rule would compare {total:,} pairs of values, and the limit is {MOST_PAIRS:,}. "
            "Add a column that must be equal, such as a postcode or a date, or leave these to the scores."
        )

    def similar(start: int, stop: int) -> Array:
        numbers = np.arange(start, stop)
        second = np.searchsorted(ends, numbers, side="right")
        pairs = np.stack([members[second - ends[second] + numbers], members[second]], axis=1)
        return pairs[(judge(records, guards, pairs, new_scratch()) == KEPT).all(axis=1)]

    return Alike(groups, np.concatenate(in_chunks(similar, total, _PAIRS_AT_ONCE)))
