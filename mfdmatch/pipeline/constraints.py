"""From scored pairs to clusters, under labels, guarantees and `match when`, in that order of precedence."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, in_parallel, kernel
from mfdmatch.clustering.graph import Graph, are_together, graph_of
from mfdmatch.clustering.guarantees import ALLOWED, CARDINALITY, LABELLED_DIFFERENT, Guarantees
from mfdmatch.clustering.linkage import Linker
from mfdmatch.pipeline.components import LABELS, SCORES, Components, Scored, connect, one_per_file
from mfdmatch.pipeline.job import Job

_UNSEEN = 0.1


class Overruled(NamedTuple):
    """Pairs of records on which one rule gave way to another."""

    loser: str  # a rule as written, SCORES or IDENTICAL
    winner: str  # a rule as written, LABELS, or the cardinality
    pairs: Array


class Settled(NamedTuple):
    """The clusters of some groups."""

    records: Array  # for each node
    cluster_of: Array  # for each node, one node of its cluster
    strengths: Array
    scored: Scored
    overruled: list[Overruled]


@dataclass(frozen=True)
class Clustering:
    cluster_of: Array  # for each record, one record of its cluster
    strengths: Array  # for each record, how strongly it belongs there; NaN for one alone
    scored: Scored  # the pairs that had a say, with their final scores
    forced: list[tuple[str, Array]]
    overruled: list[Overruled]

    @classmethod
    def of(cls, job: Job, forced: list[tuple[str, Array]], parts: Sequence[Settled]) -> "Clustering":
        cluster_of, strengths = np.arange(job.records.size, dtype=np.int32), np.full(job.records.size, np.nan)
        stopped = defaultdict(list)

        def fill(part: Settled) -> None:
            cluster_of[part.records], strengths[part.records] = part.records[part.cluster_of], part.strengths

        in_parallel(fill, parts)
        for loser, winner, pairs in chain.from_iterable(part.overruled for part in parts):
            stopped[loser, winner].append(pairs)
        losers = [*(why for why, _ in forced), SCORES]
        order = sorted(stopped, key=lambda rules: (losers.index(rules[0]) if rules[0] in losers else -1, rules))
        overruled = [Overruled(*rules, np.concatenate(stopped[rules])) for rules in order]
        return cls(cluster_of, strengths, Scored.joined([part.scored for part in parts]), forced, overruled)


@kernel
def _add_scores(pairs: Array, scores: Array, cluster_of: Array, sums: Array) -> None:
    for edge in range(len(pairs)):
        for node in pairs[edge][: 2 * (cluster_of[pairs[edge, 0]] == cluster_of[pairs[edge, 1]])]:
            sums[node, 0], sums[node, 1] = sums[node, 0] + scores[edge], sums[node, 1] + scores[edge] * scores[edge]


def _strengths(graph: Graph, scores: Array, cluster_of: Array, sure: Array) -> Array:
    """Each node's mean score with the rest of its cluster, the better pairs counting for more."""
    _add_scores(graph.pairs, scores, cluster_of, sums := np.zeros((graph.size, 2)))
    with np.errstate(invalid="ignore", divide="ignore"):
        strengths = sums[:, 1] / sums[:, 0]
    strengths[sure[are_together(sure, cluster_of)]] = 1.0
    return strengths


def start_linking(job: Job, components: Components, cardinality: str) -> tuple[Linker, Array]:
    """A linker that has made the forced merges, and what stood against each of those."""
    groups = components.groups
    apart = graph_of(groups.within(job.labels.different), len(groups.records))
    guarantees = Guarantees(job.records, groups.records, job.plan.guards, apart, one_per_file(cardinality))
    linker = Linker(components.graph, guarantees, groups.starts)
    labelled = np.concatenate([np.full(len(pairs), why == LABELS) for why, pairs in components.forced])
    return linker, linker.force(components.forced_nodes, labelled)


def settle(
    job: Job, components: Components, threshold: float, cardinality: str, link: Callable[[Linker], Array] | None = None
) -> Settled:
    """Cluster by average linkage at a threshold, or else by `link`, which returns the scores that it ended on."""
    groups, scores = components.groups, components.scores
    linked, objections = start_linking(job, components, cardinality)
    if link:
        scores = link(linked)
    else:
        linked.link(scores, threshold, _UNSEEN)

    strengths = _strengths(components.graph, scores, linked.cluster_of, components.forced_nodes)

    names = {at: rule.source for at, (rule, _) in enumerate(job.plan.guarantees)}
    names |= {LABELLED_DIFFERENT: LABELS, CARDINALITY: f"cardinality {cardinality}"}
    scored, overruled = Scored(components.pairs, scores), []
    outcomes = np.split(objections, np.cumsum([len(pairs) for _, pairs in components.forced])[:-1])
    for (why, pairs), reasons in [
        *zip(components.forced, outcomes, strict=True),
        ((SCORES, scored.pairs), linked.vetoes),
    ]:
        for reason in sorted(set(reasons[reasons != ALLOWED].tolist())):
            stopped = pairs[reasons == reason]
            if why == LABELS:
                overruled.append(Overruled(names[reason], LABELS, stopped))
            elif (parted := ~are_together(groups.nodes_of(stopped), linked.cluster_of)).any():
                overruled.append(Overruled(why, names[reason], stopped[parted]))
    return Settled(groups.records, linked.cluster_of, strengths, scored, overruled)


def average_linkage(job: Job, scored: Scored, threshold: float, cardinality: str) -> Clustering:
    connected = connect(job, scored, threshold, cardinality)
    parts = connected.in_parts(lambda components: settle(job, components, threshold, cardinality))
    return Clustering.of(job, connected.forced, parts)
