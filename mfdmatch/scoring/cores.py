"""Compare clusters by their pooled values.

A core is a cluster that is already safe. Its consensus record has the commonest value of each column, so typos are
voted out and gaps are filled, and two cores compare more clearly than any two of their rows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, kernel, prefetch
from mfdmatch.blocking.pairs import pair_keys, pairs_of
from mfdmatch.clustering.graph import Graph, graph_of
from mfdmatch.columns.distinct import Numbering, mix, packed_keys, running_total
from mfdmatch.columns.frequencies import Rarity
from mfdmatch.columns.records import Records
from mfdmatch.scoring.context import rivals, squashed
from mfdmatch.scoring.network import Features, Network, cautious, predict, sigmoid

_WORTH_A_LOOK = 0.02  # cores whose best pair has a lower chance stay apart


@kernel
def _vote(
    records: Records, rarity: Rarity, members: Array, starts: Array, votes: Array, codes: Array, firmness: Array
) -> None:
    """`votes` is a hash table of values, plus one, and their counts."""
    for core in range(len(codes)):
        own, mask = members[starts[core] : starts[core + 1]], 3
        for member in members[starts[core + 1] : starts[core + 1] + 4]:
            prefetch(records.codes, np.int64(member) * codes.shape[1])
        while mask < 2 * len(own):
            mask += mask + 1
        for column in range(codes.shape[1]):
            best, best_standing, present = -1, -1, 0
            for slot in range(mask + 1):
                votes[slot, 0] = votes[slot, 1] = 0
            for member in own:
                value = records.codes[member, column]
                if value >= 0:
                    slot = value * 0x9E3779B1 >> 20 & mask
                    while votes[slot, 0] and votes[slot, 0] != value + 1:
                        slot = slot + 1 & mask
                    votes[slot, 0], votes[slot, 1], present = value + 1, votes[slot, 1] + 1, present + 1
                    # Ties go to the value that is commoner in the table, since a typo is rare.
                    standing = (np.int64(votes[slot, 1]) << 8 | 255 - rarity.surprisal[value]) << 16
                    standing |= np.int64(records.keys[value]) & 0xFFFF
                    if standing > best_standing:
                        best, best_standing = value, standing
            codes[core, column], firmness[core, column] = best, max(0, (best_standing >> 24) - 1) / (present + 1)


@dataclass(frozen=True)
class Rivals:
    """Pairs of cores that have a plausible pair of records between them."""

    features: Features  # of each pair of cores
    edges: Array  # the pairs of the graph that join two such cores
    pair_of_edge: Array
    core_pairs: Array  # by the cores' own nodes

    def chances(self, network: Network, trust: float) -> Array:
        """For each of the edges, the chance that its two cores are one entity."""
        logits = cautious(predict(network, self.features), 2 * self.features["mean chance"], trust)
        return sigmoid(logits)[self.pair_of_edge]


class Consensus(NamedTuple):
    """How pairs of consensus records compare."""

    logits: Array
    lost_on_quantities: Array  # log odds lost on values that both hold firmly
    lost_on_text: Array
    greatest_surprise: Array  # of a comparison: how firmly the cores differ, and how seldom matches do
    total_surprise: Array


def _maxima(groups: Array, values: Array, count: int) -> Array:
    maxima = np.full(count, -np.inf, np.float32)
    np.maximum.at(maxima, groups, values)
    return maxima


def describe_cores(
    records: Records,
    rarity: Rarity,
    record_of: Array,
    graph: Graph,
    logits: Array,
    chances: Array,
    core_of: Array,
    facts: Features,
    judge: Callable[[Records, Array, Array], Consensus],
) -> Rivals:
    """`judge(records, pairs, firmness)` compares consensus records."""
    first, second = core_of[graph.pairs[:, 0]], core_of[graph.pairs[:, 1]]
    edges = np.flatnonzero(first != second)
    keys = pair_keys(first[edges], second[edges])
    wanted = Numbering(mix(keys[chances[edges] >= _WORTH_A_LOOK].view(np.uint64), 0))
    pair_of_edge = wanted.find(mix(keys.view(np.uint64), 0))
    core_pairs, count = pairs_of(keys[chances[edges] >= _WORTH_A_LOOK][wanted.firsts]), len(wanted.keys)
    edges, pair_of_edge = edges[pair_of_edge >= 0], pair_of_edge[pair_of_edge >= 0]

    involved = np.zeros(graph.size, np.bool_)
    involved[core_pairs] = True
    number, cores = np.cumsum(involved, dtype=np.int32) - 1, int(involved.sum())
    members = np.flatnonzero(involved[core_of])
    members = np.sort(packed_keys(core_of[members], members)).astype(np.int32)
    sizes, pairs = np.bincount(number[core_of[members]], minlength=cores), number[core_pairs]
    codes = np.empty((cores, records.codes.shape[1]), np.int32)
    firmness = np.empty(codes.shape, np.float32)
    votes = np.empty((4 * sizes.max(initial=1), 2), np.int32)
    _vote(records, rarity, record_of[members], running_total(sizes), votes, codes, firmness)
    # Where a gap has a sign, the core from the first file must come first.
    in_second = np.bincount(number[core_of[members]], record_of[members] >= records.first_file, cores) / np.maximum(
        sizes, 1
    )
    ordered = np.where((in_second[pairs[:, 0]] > in_second[pairs[:, 1]])[:, None], pairs[:, ::-1], pairs)
    verdict = judge(records._replace(codes=codes, first_file=cores), ordered, firmness)

    inner = np.flatnonzero((first == second) & involved[first])
    inner_counts = np.bincount(number[first[inner]], minlength=cores)
    cohesion = np.bincount(number[first[inner]], squashed(logits[inner]), cores) / np.maximum(inner_counts, 1)
    seen, few, many = (
        np.bincount(pair_of_edge, minlength=count),
        np.minimum(*sizes[pairs].T),
        np.maximum(*sizes[pairs].T),
    )
    share = 2.0 * few * many / ((few + many) * (few + many - 1.0))
    mean_chance = np.bincount(pair_of_edge, chances[edges], count) / seen
    mean_logit = np.bincount(pair_of_edge, squashed(logits[edges]), count) / seen
    own, mean_odds = squashed(verdict.logits), np.log((mean_chance + 0.002) / (1.002 - mean_chance)) / 2
    core_graph, known = graph_of(pairs, cores), np.ones(cores, np.bool_)
    features = {
        **facts,
        "log odds": own,
        "mean chance": mean_odds,
        "mean log odds": mean_logit,
        "best chance": _maxima(pair_of_edge, chances[edges], count),
        "best log odds": squashed(_maxima(pair_of_edge, logits[edges], count)),
        "share of pairs seen": np.minimum(1.5, seen / (share * (seen + inner_counts[pairs].sum(axis=1)))),
        "smaller size": 1 / np.sqrt(few),
        "larger size": 1 / np.sqrt(many),
        "least cohesion": np.where(few > 1, np.minimum(*cohesion[pairs].T) - mean_logit, 0),
        "most cohesion": np.where(many > 1, np.maximum(*cohesion[pairs].T) - mean_logit, 0),
        "lost on firm quantities": squashed(verdict.lost_on_quantities),
        "lost on firm text": squashed(verdict.lost_on_text),
        "greatest surprise": verdict.greatest_surprise,
        "total surprise": squashed(2 * verdict.total_surprise),
        "mean own chance": np.bincount(pair_of_edge, sigmoid(logits[edges]), count) / seen,
        **rivals("log odds", core_graph, own, -2.0, known),
        **rivals("mean chance", core_graph, mean_odds, -2.0, known),
    }
    return Rivals(features, edges, pair_of_edge, core_pairs)
