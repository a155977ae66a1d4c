"""The pairs that fitting looks at: anchor records with their neighbours from the whole table."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mfdmatch._native import Array
from mfdmatch.blocking.learn_keys import Population
from mfdmatch.blocking.pairs import neighbour_keys, pair_draws, pair_keys, pairs_of
from mfdmatch.clustering.graph import Graph, graph_of
from mfdmatch.columns.distinct import sorted_unique
from mfdmatch.columns.meaning import OTHER
from mfdmatch.columns.records import Records
from mfdmatch.comparing.compare import Comparer
from mfdmatch.comparing.comparisons import WHOLE_ROW
from mfdmatch.comparing.vector import LEVEL, SIMILARITY, Compared
from mfdmatch.scoring.weights import count_uses

ANCHORS = 1200
_WHOLE_TABLE = 5000  # up to this many records, all are anchors
_FOLLOWED = 2  # an anchor's nearest neighbours are searched from too, to see whether they have a better match
_FOLLOWED_RANKS = np.array([0, 1, 2, 3, 4, 6, 9, 13, 19, 35], np.int32)
_RANDOM_PAIRS, _RANDOM_TRAINING_PAIRS, _MOST_TAUGHT = 6000, 2500, 40_000
_STRANGERS = 2000  # of each file: the records that the random pairs are drawn from
_DECISIVE = 4.0  # the weight past which agreeing in a column starts to decide by itself
_HEAVIEST = 2.0  # of the weights that the networks were fitted with


@dataclass(frozen=True)
class Sample:
    records: Array  # for each node of the graph
    graph: Graph
    compared: Compared
    searched: Array  # for each node, whether its neighbours are in the graph
    anchored: Array  # for each pair, how many of its ends are anchors
    anchors: int
    second_file: Array  # for each node
    draws: Array  # for each pair, a number from 0 to 1 to sample by
    taught: Array  # the pairs that the weights are fitted on, together with:
    unlike: Compared  # some pairs drawn blindly
    swaps: list[tuple[int, int]]  # columns whose values turn up in each other's place
    strangers: Array  # count_uses of pairs drawn blindly
    nearby: tuple[Array, Array]  # count_uses of the pairs here
    comparators: Array  # for each comparison
    meanings: list[str]
    profiles: dict[str, Array]  # facts about each comparison's column
    rivals: int  # how many records one record could be matched with
    two_files: bool
    stress: Array  # for each comparison: how far its `weight` rule goes towards deciding alone
    weights: Array  # for each comparison, as the rules give them; 0 for the whole row
    sought_out: bool = False  # whether anchors were chosen for having a likely match


def choose_anchors(records: Records) -> Array:
    """Records are in hash order, so the first are a sample. Of two files, the smaller has more of the matches."""
    if records.size <= _WHOLE_TABLE:
        return np.arange(records.size, dtype=np.int32)
    first, second = records.first_file, records.size - records.first_file
    start, size = (first, second) if 0 < second < first else (0, first)
    return np.arange(start, start + min(ANCHORS, size), dtype=np.int32)


def _random_pairs(records: Records) -> Array:
    """Each of the first records with the next few in another order of hashes."""
    chosen = np.concatenate(
        [
            np.arange(min(size, _STRANGERS)) + start
            for size, start in zip(records.file_sizes, (0, records.first_file), strict=True)
        ]
    )
    chosen = chosen[np.argsort(pair_draws(records, np.column_stack([chosen, chosen])), kind="stable")]
    steps = range(1, min(len(chosen), _RANDOM_PAIRS // len(chosen) * (1 + records.two_files) + 1))
    pairs = pairs_of(sorted_unique(np.concatenate([pair_keys(chosen, np.roll(chosen, step)) for step in steps])))
    return (
        pairs[(pairs[:, 0] < records.first_file) & (pairs[:, 1] >= records.first_file)] if records.two_files else pairs
    )


def _profiles(comparer: Comparer, blind: Compared, population: Population) -> dict[str, Array]:
    records, rarity = comparer.records, comparer.rarity
    codes = records.codes[population.sample(records, 500)]

    def profile(column: int) -> list[float]:
        values = codes[codes[:, column] >= 0, column]
        if column == WHOLE_ROW or not len(values):
            return [1.0, 1.0, 0.0]
        text = records.text.take(values).data
        digits = ((text >= 48) & (text <= 57)).sum() / (len(text) + 1)
        unique = (rarity.surprisal[values] >= rarity.rarest[column]).mean()
        return [unique, np.log1p(len(text) / len(values)) / 5, digits]

    unique, length, digits = np.array([profile(column) for column in comparer.how.columns]).T
    alike = blind.facets[:, :, SIMILARITY].sum(axis=0) / (255 * (blind.facets[:, :, LEVEL] > 0).sum(axis=0) + 255)
    return {"unique values": unique, "length": length, "digits": digits, "similarity of any two rows": alike}


def _against_the_rest(weights: Array) -> Array:
    """A large weight makes the other columns count for little."""
    heaviest = max(weights.max(), _HEAVIEST)
    return weights * (_HEAVIEST / heaviest) ** (2 - weights / heaviest)


def draw_sample(
    comparer: Comparer,
    anchors: Array,
    found: Array,
    neighbours: Callable[[Array, Array], Array],
    swaps: list[tuple[int, int]],
    population: Population,
) -> Sample:
    """`found` has each anchor's nearest records, best first, and `neighbours` finds those of other records."""
    records = comparer.records
    role = np.zeros(records.size + 1, np.uint8)  # the last stands for "no neighbour"
    role[found[:, :_FOLLOWED]], role[anchors] = 1, 2
    followed = np.flatnonzero(role[:-1] == 1).astype(np.int32)
    further = neighbour_keys(followed, neighbours(followed, _FOLLOWED_RANKS))
    keys = sorted_unique(np.concatenate([neighbour_keys(anchors, found), further]))
    if records.two_files:  # a forbidden partner is no rival. In one file such pairs stay, to show what a miss is like.
        keys = keys[comparer.allowed(pairs_of(keys))]
    pairs, random = pairs_of(keys), _random_pairs(records)
    nodes = sorted_unique(pairs.flatten())
    node_of = np.zeros(records.size, np.int32)
    node_of[nodes] = np.arange(len(nodes))
    compared, blind, draws = comparer.compare_all(pairs), comparer.compare_all(random), pair_draws(records, pairs)
    anchored = (role[pairs[:, 0]] >> 1) + (role[pairs[:, 1]] >> 1)
    taught = np.flatnonzero((anchored > 0) & (draws * np.count_nonzero(anchored) < _MOST_TAUGHT))
    # A few huge clusters make some blind pairs matches, so leave out those that look it.
    likeness = blind.facets[:, :, SIMILARITY].sum(axis=1) / (255 * (blind.facets[:, :, LEVEL] > 0).sum(axis=1) + 1)
    unlike = (likeness < 0.3) & (
        pair_draws(records, random) * len(random) < min(_RANDOM_TRAINING_PAIRS, len(taught) / 2)
    )
    declared = np.array(
        [0 if at == WHOLE_ROW else comparer.plan.weights[at] for at in comparer.how.columns], np.float32
    )
    return Sample(
        records=nodes,
        graph=graph_of(node_of[pairs], len(nodes)),
        compared=compared,
        searched=role[nodes] > 0,
        anchored=anchored,
        anchors=len(anchors),
        second_file=nodes >= records.first_file,
        draws=draws,
        taught=taught,
        unlike=blind.take(np.flatnonzero(unlike)),
        swaps=swaps,
        strangers=count_uses(blind, (likeness < 0.6) | ((likeness >= 0.6).sum() < 0.005 * len(random)))[0],
        nearby=count_uses(compared, np.ones(len(pairs))),
        comparators=comparer.how.comparators,
        meanings=[OTHER if at == WHOLE_ROW else comparer.plan.meanings[at] for at in comparer.how.columns],
        profiles=_profiles(comparer, blind, population),
        rivals=max(population.sizes),
        two_files=records.two_files,
        stress=(declared - _DECISIVE).clip(0),
        weights=_against_the_rest(declared),
    )
