"""Connect scored pairs, and those that labels and rules force, into groups. No cluster can span two of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from mfdmatch._native import Array, at_once, in_parallel
from mfdmatch.clustering.forced import identical_groups, pairs_within
from mfdmatch.clustering.graph import Graph, Groups, are_together, connected_groups, graph_of
from mfdmatch.columns.codes import counts_of, looked_up
from mfdmatch.columns.distinct import running_total, sorted_unique
from mfdmatch.pipeline.job import Job, no_pairs

SCORES, IDENTICAL, LABELS = "the scores", "identical rows", "labels"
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


@dataclass(frozen=True)
class Components:
    """Scored pairs inside connected groups, renumbered as nodes."""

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
        size = max(np.clip(count // _FEWEST_PARTS, _LEAST_PAIRS, _USUAL_PAIRS), count // _MOST_PARTS)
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


def nothing_scored() -> Scored:
    return Scored(no_pairs(), np.empty(0, np.float32))
