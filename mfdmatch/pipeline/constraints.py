"""From scored pairs to clusters, under labels, guarantees and `match when`, in that order of precedence."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, kernel
from mfdmatch.clustering.forced import identical_groups, pairs_within
from mfdmatch.clustering.graph import Graph, Groups, are_together, connected_groups, graph_of
from mfdmatch.clustering.guarantees import ALLOWED, CARDINALITY, LABELLED_DIFFERENT, Guarantees
from mfdmatch.clustering.linkage import Linker
from mfdmatch.columns.codes import looked_up
from mfdmatch.pipeline.job import Job, no_pairs

SCORES, IDENTICAL, LABELS = "the scores", "identical rows", "labels"
_UNSEEN = 0.1


class Scored(NamedTuple):
    pairs: Array
    scores: Array

    def take(self, chosen: Array) -> "Scored":
        places = np.flatnonzero(chosen) if chosen.dtype == np.bool_ else chosen  # a mask is slow on rows
        return Scored(self.pairs.take(places, axis=0), self.scores.take(places))

    @classmethod
    def joined(cls, parts: "list[Scored]") -> "Scored":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Overruled(NamedTuple):
    """Pairs of records on which one rule gave way to another."""

    loser: str  # a rule as written, SCORES or IDENTICAL
    winner: str  # a rule as written, LABELS, or the cardinality
    pairs: Array


@dataclass(frozen=True)
class Components:
    """Scored pairs inside connected groups, renumbered as nodes. No cluster can span two groups."""

    groups: Groups
    graph: Graph
    scores: Array
    forced: list[tuple[str, Array]]  # the reason, and its pairs of records

    @property
    def pairs(self) -> Array:
        return looked_up(self.groups.records, self.graph.pairs.ravel()).reshape(-1, 2)

    @property
    def forced_nodes(self) -> Array:
        return self.groups.node_of[np.concatenate([pairs for _, pairs in self.forced])]


@dataclass(frozen=True)
class Clustering:
    cluster_of: Array  # for each record, one record of its cluster
    strengths: Array  # for each record, how strongly it belongs there; NaN for one alone
    scored: Scored  # the pairs that had a say, with their final scores
    forced: list[tuple[str, Array]]
    overruled: list[Overruled]


def one_per_file(cardinality: str) -> Array:
    return np.array([limit == "1" for limit in cardinality.split(":")])


def forced_pairs(job: Job, cardinality: str) -> list[tuple[str, Array]]:
    records, plan = job.records, job.plan
    may_part = bool(plan.guarantees) or "1" in cardinality or len(job.labels.different) > 0

    def within(groups: Array) -> Array:
        return pairs_within(groups, records, plan.guards, one_per_file(cardinality), may_part)

    forced = [(LABELS, job.labels.same), *((rule.source, within(records.codes[:, at])) for rule, at in plan.matches)]
    for match in plan.near_matches:
        alike = match.alike(records)
        forced.append((match.rule.source, np.concatenate([within(alike.groups), np.sort(alike.pairs, axis=1)])))
    if may_part or records.two_files or len(plan.fields) > plan.evidence:  # else identical rows are one record
        forced.append((IDENTICAL, within(identical_groups(records, plan.evidence))))
    return forced


def connect(job: Job, scored: Scored, floor: float, cardinality: str) -> Components:
    """Group the records by the pairs that score above a floor, and keep every pair that lies within a group."""
    forced = forced_pairs(job, cardinality)
    joining = np.concatenate([scored.take(scored.scores >= floor).pairs, *(pairs for _, pairs in forced)])
    group_of = connected_groups(joining, job.records.size)
    groups, inside = Groups.of(group_of), scored.take(are_together(scored.pairs, group_of))
    nodes = looked_up(groups.node_of, inside.pairs.ravel()).reshape(-1, 2)
    return Components(groups, graph_of(nodes, len(groups.records)), inside.scores, forced)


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
    groups, apart = components.groups, components.groups.node_of[job.labels.different]
    guarantees = Guarantees(
        job.records,
        groups.records,
        job.plan.guards,
        graph_of(apart[(apart >= 0).all(axis=1)], len(groups.records)),
        one_per_file(cardinality),
    )
    linker, sure = Linker(components.graph, guarantees, groups.starts), components.forced_nodes
    return linker, linker.force(sure, np.arange(len(sure)) < len(job.labels.same))


def settle(
    job: Job, components: Components, threshold: float, cardinality: str, link: Callable[[Linker], Array] | None = None
) -> Clustering:
    """Cluster by average linkage at a threshold, or else by `link`, which returns the scores that it ended on."""
    groups, records, scores, sure = components.groups, job.records, components.scores, components.forced_nodes
    linked, objections = start_linking(job, components, cardinality)
    if link:
        scores = link(linked)
    else:
        linked.link(scores, threshold, _UNSEEN)

    cluster_of, strengths = np.arange(records.size, dtype=np.int32), np.full(records.size, np.nan)
    cluster_of[groups.records] = groups.records[linked.cluster_of]
    strengths[groups.records] = _strengths(components.graph, scores, linked.cluster_of, sure)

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
            elif (parted := ~are_together(stopped, cluster_of)).any():
                overruled.append(Overruled(why, names[reason], stopped[parted]))
    return Clustering(cluster_of, strengths, scored, components.forced, overruled)


def nothing_scored() -> Scored:
    return Scored(no_pairs(), np.empty(0, np.float32))
