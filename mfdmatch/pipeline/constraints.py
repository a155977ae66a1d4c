"""From scored pairs to clusters, under labels, guarantees and `match when`, in that order of precedence."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np

from mfdmatch._native import Array, at_once, in_parallel, kernel
from mfdmatch.clustering.forced import identical_groups, pairs_within
from mfdmatch.clustering.graph import Graph, Groups, are_together, connected_groups, graph_of
from mfdmatch.clustering.guarantees import ALLOWED, CARDINALITY, LABELLED_DIFFERENT, Guarantees
from mfdmatch.clustering.linkage import Linker
from mfdmatch.columns.codes import counts_of, looked_up
from mfdmatch.columns.distinct import running_total, sorted_unique
from mfdmatch.pipeline.job import Job, no_pairs

SCORES, IDENTICAL, LABELS = "the scores", "identical rows", "labels"
_UNSEEN = 0.1
_LEAST_PAIRS, _USUAL_PAIRS = 30_000, 100_000  # of a part; with fewer, Python's share of the time grows
_FEWEST_PARTS, _MOST_PARTS = 4, 64

Answer = TypeVar("Answer")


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
        return self.groups.nodes_of(np.concatenate([pairs for _, pairs in self.forced]))


class Connected(NamedTuple):
    """A table's groups, with the pairs of records that lie within them."""

    groups: Groups
    scored: Scored
    forced: list[tuple[str, Array]]

    def components(self) -> Components:
        graph = graph_of(self.groups.nodes_of(self.scored.pairs), len(self.groups.records))
        return Components(self.groups, graph, self.scored.scores, self.forced)

    def in_parts(self, work: Callable[[Components], Answer]) -> list[Answer]:
        """`work` on some groups at a time: on every core, and with arrays that fit the processor's cache."""
        groups, count = self.groups, len(self.scored.pairs)
        if count < 2 * _LEAST_PAIRS:
            return [work(self.components())]
        size = max(min(max(count // _FEWEST_PARTS, _LEAST_PAIRS), _USUAL_PAIRS), count // _MOST_PARTS)
        firsts = looked_up(groups.node_of, self.scored.pairs)
        before = running_total(counts_of(firsts, len(groups.records)))[groups.starts]
        cuts = sorted_unique(np.append(np.searchsorted(before, np.arange(0, count, size)), len(before) - 1))
        part_of = np.repeat(np.arange(len(cuts) - 1, dtype=np.uint8), np.diff(groups.starts[cuts]))
        of_scored, of_forced = part_of[firsts], [part_of[groups.node_of[pairs[:, 0]]] for _, pairs in self.forced]
        del firsts

        def on_part(at: int) -> Answer:
            forced = [(why, pairs[parts == at]) for (why, pairs), parts in zip(self.forced, of_forced, strict=True)]
            own = groups.some(cuts[at], cuts[at + 1])
            return work(Connected(own, self.scored.take(of_scored == at), forced).components())

        return in_parallel(on_part, range(len(cuts) - 1), np.diff(before[cuts]).tolist())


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


def connect(job: Job, scored: Scored, floor: float, cardinality: str) -> Connected:
    """Group the records by the pairs that score above a floor, and keep every pair that lies within a group."""
    forced = forced_pairs(job, cardinality)
    joining = np.concatenate([scored.take(scored.scores >= floor).pairs, *(pairs for _, pairs in forced)])
    group_of = connected_groups(joining, job.records.size)
    groups, inside = at_once(lambda: Groups.of(group_of), lambda: scored.take(are_together(scored.pairs, group_of)))
    return Connected(groups, inside, forced)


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


def nothing_scored() -> Scored:
    return Scored(no_pairs(), np.empty(0, np.float32))
