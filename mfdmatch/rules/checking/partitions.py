"""Rows grouped by their values, as stripped partitions: a row that is alone in its group is left out.

The rows are a Roaring bitmap. A partition by two columns starts from the intersection of theirs, so the more
telling a left side is, the fewer rows are looked at.
"""

import array
from typing import NamedTuple

import numpy as np
from pyroaring import BitMap

from mfdmatch._native import Array
from mfdmatch.columns.distinct import Numbering, mix
from mfdmatch.columns.records import TEXT, Records


def bitmap_of(numbers: Array) -> BitMap:
    return BitMap(array.array("I", numbers.astype(np.uint32).tobytes()))


def numbers_in(bitmap: BitMap) -> Array:
    return np.frombuffer(bitmap.to_array(), np.int32)


def pairing(groups: Array, keys: Array) -> Numbering:
    """Numbers the combinations of a group and a key."""
    return Numbering(mix(mix(groups.astype(np.uint64), 0), keys.astype(np.uint64, copy=False)))


def parsed_codes(records: Records, column: int) -> Array:
    """Each record's value; -1 where it is missing or did not parse."""
    codes = records.codes[:, column]
    if records.engines[column] == TEXT:
        return codes
    return np.where(np.isnan(np.append(records.number, np.nan))[codes], -1, codes)


class Partition(NamedTuple):
    members: BitMap
    groups: Array  # for each member in ascending order, the number of its group

    @classmethod
    def of(cls, groups: Array, rows: Array | None = None) -> "Partition":
        """From the groups of some ascending rows, or else of all. A row whose group is below 0 has none."""
        kept = np.flatnonzero((groups >= 0) & (np.bincount(groups + 1) > 1)[groups + 1])
        return cls(bitmap_of(kept if rows is None else rows[kept]), groups[kept])

    @property
    def rows(self) -> Array:
        return numbers_in(self.members)

    def groups_of(self, members: Array) -> Array:
        group_of_row = np.empty(self.members.max() + 1 if self.members else 0, self.groups.dtype)
        group_of_row[self.rows] = self.groups
        return group_of_row[members]

    def within(self, wanted: BitMap) -> "Partition":
        """Without the other rows. Groups keep their numbers."""
        if self.members.issubset(wanted):
            return self
        rows = numbers_in(self.members & wanted)
        return Partition.of(self.groups_of(rows), rows)

    def crossed(self, other: "Partition") -> "Partition":
        """The rows that share a group in both."""
        rows = numbers_in(self.members & other.members)
        return Partition.of(pairing(self.groups_of(rows), other.groups_of(rows)).codes, rows)


class Partitions:
    """Those of one table, each made once. Its rows are the records themselves, unless `record_of_row` is given."""

    def __init__(self, records: Records, record_of_row: Array | slice = slice(None)) -> None:
        self._records, self._record_of_row = records, record_of_row
        self._filled: dict[int, BitMap] = {}
        self._made: dict[tuple[int, ...], Partition] = {}

    def codes(self, column: int) -> Array:
        return parsed_codes(self._records, column)[self._record_of_row]

    def filled(self, column: int) -> BitMap:
        if column not in self._filled:
            self._filled[column] = bitmap_of(np.flatnonzero(self.codes(column) >= 0))
        return self._filled[column]

    def by(self, columns: tuple[int, ...]) -> Partition:
        if columns not in self._made:
            first, last = columns[:-1], columns[-1:]
            self._made[columns] = self.by(first).crossed(self.by(last)) if first else Partition.of(self.codes(*last))
        return self._made[columns]
