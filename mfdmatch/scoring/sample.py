"""The pairs that fitting looks at: anchor records with their neighbours from the whole table."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mfdmatch._native import Array
from mfdmatch.blocking.pairs import neighbour_keys, pair_keys, pairs_of
from mfdmatch.clustering.graph import Graph, graph_of
from mfdmatch.columns.distinct import mix, sorted_unique
from mfdmatch.columns.records import Records
from mfdmatch.comparing.compare import WHOLE_ROW, Compared, Comparer
from mfdmatch.comparing.measures import EQUAL, LEVEL, SIMILARITY
from mfdmatch.scoring.weights import count_uses

ANCHORS = 1200
_WHOLE_TABLE = 5000  # up to this many records, all are anchors
_FOLLOWED = 2  # an anchor's nearest neighbours are searched from too, to see whether they have a better match
_FOLLOWED_RANKS = [0, 1, 2, 3, 4, 6, 8, 10, 12, 15]
_RANDOM_PAIRS, _RANDOM_TRAINING_PAIRS, _MOST_TAUGHT = 8000, 2500, 40_000


@dataclass(frozen=True)
class Sample:
    records: Array  # for each node of the graph
    graph: Graph
    compared: Compared
    searched: Array  # for each node, whether its neighbours are in the graph
    anchored: Array  # for each pair, how many of its ends are anchors
    anchors: int
    labelled: Array  # the pairs that a person has marked
    labels: Array  # for each of those, 1 for same and 0 for different
    second_file: Array  # for each node
    training_pairs: Compared  # what the weights are fitted on: the pairs in `taught`, then some drawn blindly
    taught: Array
    strangers: Array  # count_uses of pairs drawn blindly
    nearby: tuple[Array, Array]  # count_uses of the pairs here
    comparators: Array  # for each comparison
    profiles: Array  # rows of facts about each comparison's column: how many values are unique, their length and digits
    rivals: int  # how many records one record could be matched with
    two_files: bool
    weights: Array  # for each comparison, as the rules give them; 0 for the whole row
    all_alike: bool  # whether blind pairs mostly agree in every column: the table is one entity
    sought_out: bool = False  # whether anchors were chosen for having a likely match


def choose_anchors(records: Records) -> Array:
    """Records are in hash order, so the first are a sample. Of two files, the smaller has more of the matches."""
    if records.size <= _WHOLE_TABLE:
        return np.arange(records.size, dtype=np.int32)
    first, second = records.first_file, records.size - records.first_file
    start, size = (first, second) if 0 < second < first else (0, first)
    return np.arange(start, start + min(ANCHORS, size), dtype=np.int32)


def _random_pairs(records: Records) -> Array:
    draws = mix(np.arange(2 * _RANDOM_PAIRS, dtype=np.uint64), 1).reshape(2, -1) >> np.uint64(1)
    low = records.first_file if records.two_files else 0
    first, second = (
        draws[0].astype(np.int64) % records.first_file,
        low + draws[1].astype(np.int64) % (records.size - low),
    )
    return pairs_of(sorted_unique(pair_keys(first, second)[first != second]))


def _profile(comparer: Comparer, column: int) -> list[float]:
    records, rarity = comparer.records, comparer.rarity
    values = records.codes[:: records.size // 500 + 1, column]
    values = values[values >= 0]
    if column == WHOLE_ROW or not len(values):
        return [1.0, 1.0, 0.0]
    text = records.text.take(values).data
    digits = ((text >= 48) & (text <= 57)).sum() / (len(text) + 1)
    return [(rarity.surprisal[values] >= rarity.rarest[column]).mean(), np.log1p(len(text) / len(values)) / 5, digits]


def _all_alike(blind: Compared) -> bool:
    levels = blind.facets[:, :, LEVEL]
    present = (levels > 0).sum(axis=0) + 1e-9
    alike = (blind.facets[:, :, SIMILARITY] > 150).sum(axis=0) / present
    equal = (levels == EQUAL).sum(axis=0) / present
    return bool(len(alike) >= 3 and alike.mean() > 0.65 and equal.min() > 0.08)


def draw_sample(
    comparer: Comparer,
    anchors: Array,
    found: Array,
    neighbours: Callable[[Array], Array],
    same: Array,
    different: Array,
) -> Sample:
    """`found` has each anchor's nearest records, best first, and `neighbours` finds those of other records."""
    records = comparer.records
    labelled = np.concatenate([same, different])
    label_keys = pair_keys(*labelled.T)
    role = np.zeros(records.size + 1, np.uint8)  # the last stands for "no neighbour"
    role[found[:, :_FOLLOWED]], role[labelled], role[anchors] = 1, 1, 2
    followed = np.flatnonzero(role[:-1] == 1).astype(np.int32)
    keys = sorted_unique(
        np.concatenate(
            [neighbour_keys(anchors, found), neighbour_keys(followed, neighbours(followed)[:, _FOLLOWED_RANKS])]
        )
    )
    if records.two_files:  # a forbidden partner is no rival. In one file such pairs stay, to show what a miss is like.
        keys = keys[comparer.allowed(pairs_of(keys))]
    keys = sorted_unique(np.concatenate([keys, label_keys]))
    pairs = pairs_of(keys)
    nodes = sorted_unique(pairs.flatten())
    node_of = np.zeros(records.size, np.int32)
    node_of[nodes] = np.arange(len(nodes))
    random, compared = _random_pairs(records), comparer.compare_all(pairs)
    blind, anchored = comparer.compare_all(random), (role[pairs[:, 0]] >> 1) + (role[pairs[:, 1]] >> 1)
    taught = np.flatnonzero(anchored > 0)
    taught = sorted_unique(np.append(taught[:: len(taught) // _MOST_TAUGHT + 1], np.searchsorted(keys, label_keys)))
    # A few huge clusters make some blind pairs matches, so leave out those that look it.
    likeness = blind.facets[:, :, SIMILARITY].sum(axis=1) / (255 * (blind.facets[:, :, LEVEL] > 0).sum(axis=1) + 1)
    unlike, strangers = (
        np.flatnonzero(likeness < 0.3)[:: len(random) // _RANDOM_TRAINING_PAIRS + 1],
        (likeness < 0.6) | ((likeness >= 0.6).sum() < 0.005 * len(random)),
    )
    return Sample(
        records=nodes,
        graph=graph_of(node_of[pairs], len(nodes)),
        compared=compared,
        searched=role[nodes] > 0,
        anchored=anchored,
        training_pairs=Compared.joined([compared.take(taught), blind.take(unlike)]),
        taught=taught,
        anchors=len(anchors),
        labelled=np.searchsorted(keys, label_keys),
        labels=(np.arange(len(labelled)) < len(same)).astype(np.float32),
        second_file=nodes >= records.first_file,
        strangers=count_uses(blind, strangers)[0],
        nearby=count_uses(compared, np.ones(len(pairs))),
        comparators=comparer.how.comparators,
        profiles=np.array([_profile(comparer, column) for column in comparer.how.columns]).T,
        rivals=max(records.first_file, records.size - records.first_file),
        all_alike=_all_alike(blind),
        two_files=records.two_files,
        weights=np.array(
            [0 if at == WHOLE_ROW else comparer.plan.weights[at] for at in comparer.how.columns], np.float32
        ),
    )
