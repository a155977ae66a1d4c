"""Pairs that belong together whatever their scores."""

import numpy as np

from mfdmatch._native import Array, kernel
from mfdmatch.clustering.graph import are_together
from mfdmatch.clustering.guarantees import ALLOWED, NONE_APART, Clusters, Guarantees, merge, obstacle, single_clusters
from mfdmatch.columns.distinct import Numbering, mix, places_in_runs
from mfdmatch.columns.edits import Scratch, new_scratch
from mfdmatch.columns.records import TEXT, Records, record_hashes
from mfdmatch.rules.limits import DISTINCT, Limits

_WINDOW = 12  # where guarantees may part a group, each record is offered this many of its neighbours in it
_MOST_TRIALS = 200_000_000  # in the search for partners beyond those; it is complete up to 14,000 records


@kernel
def _gather(
    rules: Guarantees, clusters: Clusters, groups: Array, reach: int, founders: Array, scratch: Scratch, joins: Array
) -> None:
    """Each node joins the latest cluster of its group that may take it, or else founds one."""
    count = 0
    for node in range(len(groups)):
        count = count if node and groups[node] == groups[node - 1] else 0
        for at in range(count - 1, max(count - reach, 0) - 1, -1):
            if obstacle(rules, clusters, clusters.of[founders[at]], node, scratch) == ALLOWED:
                joins[node] = founders[at]
                merge(rules, clusters, clusters.of[founders[at]], node)
                break
        if joins[node] < 0:
            founders[count] = node
            count += 1


def _far_pairs(members: Array, groups: Array, records: Records, guards: Limits, one_per_file: Array) -> Array:
    """Pairs that join all that the guarantees allow in each group, however far apart in its order."""
    joins = np.full(len(members), -1, np.int32)
    if len(members):
        rules = Guarantees(records, members, guards, NONE_APART, one_per_file)
        reach = max(_MOST_TRIALS // len(members), _WINDOW)
        _gather(rules, single_clusters(rules), groups[members], reach, np.empty_like(joins), new_scratch(), joins)
    return np.stack([members[joins[joins >= 0]], members[joins >= 0]], axis=1)


def pairs_within(groups: Array, records: Records, guards: Limits, one_per_file: Array, may_part: bool) -> Array:
    """Enough pairs to connect the records that have the same group number; below 0 is no group."""
    sizes = np.bincount(groups + 1)[groups + 1] * (groups >= 0)
    members = np.flatnonzero(sizes > 1)
    members = members[np.argsort(groups[members], kind="stable")]
    # Records that can keep a `require` together come next to each other.
    codes = [(records.codes[members, at], at) for at in guards.columns[guards.modes != DISTINCT]]
    values = [
        (records.keys if records.engines[at] == TEXT else records.number)[code] * (code >= 0)
        for code, at in codes
        if len(records.keys)
    ]
    # The files are mixed by each record's place in its group, which no other record changes.
    shuffled = mix(places_in_runs(groups[members]).astype(np.uint64), 0) if records.two_files else members
    members = members[np.lexsort((shuffled, *values[::-1], groups[members]))].astype(np.int32)
    steps = [np.stack([members[:-step], members[step:]], axis=1) for step in range(1, 1 + (_WINDOW if may_part else 1))]
    pairs = [step[are_together(step, groups)] for step in steps]
    if len(guards.columns) or one_per_file.any():
        crowded = members[sizes[members] > _WINDOW + 1]
        pairs.append(_far_pairs(crowded, groups.astype(np.int32), records, guards, one_per_file))
        pairs = pairs[-1:] + pairs[:-1]
    return _each_once(np.sort(np.concatenate(pairs), axis=1))


def _each_once(pairs: Array) -> Array:
    return pairs[Numbering(mix(np.ascontiguousarray(pairs).view(np.uint64).ravel(), 0)).firsts]


def identical_groups(records: Records, columns: int) -> Array:
    """A number for each distinct content of the first columns; -1 for a record with none."""
    hashes = record_hashes(records, range(columns))
    return np.where(hashes != 0, Numbering(hashes).codes, -1)
