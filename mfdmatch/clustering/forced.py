"""Pairs that belong together whatever their scores."""

import numpy as np

from mfdmatch._native import Array
from mfdmatch.columns.distinct import Numbering, mix
from mfdmatch.columns.records import TEXT, Records, record_hashes
from mfdmatch.rules.limits import DISTINCT, Limits

_WINDOW = 12  # where guarantees may part a group, each record is offered this many partners in it


def pairs_within(groups: Array, records: Records, guards: Limits, may_part: bool) -> Array:
    """Enough pairs to connect the records that have the same group number; below 0 is no group."""
    members = np.flatnonzero((groups >= 0) & (np.bincount(groups + 1)[groups + 1] > 1))
    # Records that can keep a `require` together come next to each other.
    codes = [(records.codes[members, at], at) for at in guards.columns[guards.modes != DISTINCT]]
    values = [
        (records.keys if records.engines[at] == TEXT else records.number)[code] * (code >= 0)
        for code, at in codes
        if len(records.keys)
    ]
    shuffled = mix(members.astype(np.uint64), 0) if records.two_files else members
    members = members[np.lexsort((shuffled, *values[::-1], groups[members]))].astype(np.int32)
    steps = [np.stack([members[:-step], members[step:]], axis=1) for step in range(1, 1 + (_WINDOW if may_part else 1))]
    pairs = np.concatenate([step[groups[step[:, 0]] == groups[step[:, 1]]] for step in steps])
    return np.sort(pairs, axis=1)


def identical_groups(records: Records, columns: int) -> Array:
    """A number for each distinct content of the first columns; -1 for a record with none."""
    hashes = record_hashes(records, range(columns))
    return np.where(hashes != 0, Numbering(hashes).codes, -1)
