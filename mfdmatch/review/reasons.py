"""Why two rows ended in one cluster, or in two."""

import numpy as np

from mfdmatch._native import Array
from mfdmatch.columns.edits import new_scratch
from mfdmatch.pipeline.components import IDENTICAL, LABELS
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.review.chains import shortest_chain, spell_chain
from mfdmatch.review.vicinity import Vicinity
from mfdmatch.review.waterfall import NOT_WEIGHED
from mfdmatch.rules.limits import BROKEN, judge

_MOST_MEMBERS = 1000  # of each cluster, in the search for two that break a guarantee


class Reasons:
    def __init__(self, outcome: Outcome, rows: tuple[int, int], near: Vicinity | None = None) -> None:
        self.outcome, self.job, self.clustering = outcome, outcome.job, outcome.clustering
        self.rows, self._near = rows, near or Vicinity(outcome, np.array(rows))
        self.records: list[int] = self.job.record_of_row[list(rows)].tolist()
        self.pair = np.array([sorted(self.records)], np.int32)
        self.clusters = self.clustering.cluster_of[self.records]
        self.together = bool(self.clusters[0] == self.clusters[1])
        self._places = self._near.between(self.clusters)
        self._scored = self._near.scored.take(self._places)  # the pairs with one end in each row's cluster
        scores = self._scored.scores[self._is_own(self._scored.pairs)]
        self.score = 1.0 if self.records[0] == self.records[1] else float(scores[0]) if len(scores) else None

    @property
    def shown_score(self) -> float:
        """The score, or for a pair that had no say in the clusters, what its cells alone give."""
        return self._alone() if self.score is None else self.score

    @property
    def context_words(self) -> str:
        """What, besides their cells, went into that score."""
        if self.records[0] == self.records[1]:
            return IDENTICAL
        return NOT_WEIGHED if self.score is None else "the rows around them"

    def _is_own(self, pairs: Array) -> Array:
        a, b = self.records
        return ((pairs[:, 0] == a) & (pairs[:, 1] == b)) | ((pairs[:, 0] == b) & (pairs[:, 1] == a))

    def _is_between(self, pairs: Array) -> Array:
        """Whether each pair has one end in each row's cluster."""
        first, second = self.clustering.cluster_of[pairs.T]
        return (np.minimum(first, second) == self.clusters.min()) & (np.maximum(first, second) == self.clusters.max())

    def _name(self, record: int) -> str:
        own = record in self.records
        return self.job.rows.describe(self.rows[self.records.index(record)] if own else self.job.row_of_record[record])

    def _both(self, pair: Array) -> str:
        flipped = self.clustering.cluster_of[pair[0]] != self.clusters[0]
        return " and ".join(map(self._name, (pair[::-1] if flipped else pair).tolist()))

    def _veto(self, pairs: Array) -> tuple[str, Array] | None:
        """The first guarantee that one of these pairs breaks, and that pair."""
        broken = np.argwhere(judge(self.job.records, self.job.plan.guards, pairs, new_scratch()) == BROKEN)
        return (self.job.plan.guarantees[broken[0, 1]][0].source, pairs[broken[0, 0]]) if len(broken) else None

    def _forced_by(self) -> str | None:
        codes, evidence = self.job.records.codes[self.records], self.job.plan.evidence
        if self._is_own(self.job.labels.same).any():
            return LABELS
        for rule, column in self.job.plan.matches:
            if codes[0, column] == codes[1, column] >= 0:
                return rule.source
        for match in self.job.plan.near_matches:
            if match.joins(self.job.records, self.pair)[0]:
                return match.rule.source
        is_identical = (codes[0, :evidence] == codes[1, :evidence]).all() and (codes[0, :evidence] >= 0).any()
        return IDENTICAL if is_identical or self.records[0] == self.records[1] else None

    def _own_score(self) -> str:
        threshold, records = self.outcome.threshold, self.job.records
        if self.score is not None:
            relation = "reaches" if self.score >= threshold else "is below"
            return f"Their score, {self.score:.3f}, {relation} the threshold of {threshold:g}."
        if records.two_files and (self.pair[0, 0] < records.first_file) == (self.pair[0, 1] < records.first_file):
            return "They were never compared: with two files, a row is compared only with rows of the other file."
        if self._is_own(self._near.candidates).any():
            return f"Their score, {self._alone():.3f}, is below the threshold of {threshold:g}."
        return f"They were never compared: the search for candidates ({self.outcome.blockers}) did not pair them."

    def _alone(self) -> float:
        return self._near.own_scores[tuple(sorted(self.records))]

    def _way_round(self, strong_only: bool) -> str | None:
        """A chain of other rows between the two, by pairs that match on their own cells if there is one."""
        others, threshold = ~self._is_own(self._scored.pairs), self.outcome.threshold
        pairs, scores = self._scored.take(others)
        forced = [own[self._is_between(own) & ~self._is_own(own)] for _, own in self._near.forced]
        strong = self._near.is_strong[self._places[others]]
        for usable in [strong] if strong_only else [strong, scores >= threshold, scores >= 0]:
            if chain := shortest_chain(np.concatenate([pairs[usable], *forced]), *self.records):
                through = "another row" if len(chain) == 3 else "other rows"
                return f"joined through {through}: {spell_chain([self._name(record) for record in chain])}."
        return None

    def _why_together(self) -> str:
        forced, veto = self._forced_by(), self._veto(self.pair)
        overruled = f" Labels overrule `{veto[0]}`." if veto else ""
        if forced == LABELS:
            return f"labelled same.{overruled}"
        if forced and not veto:
            return "identical in every column that is compared." if forced == IDENTICAL else f"joined by `{forced}`."
        if not veto and self.score is not None and self.score >= self.outcome.threshold:
            if (alone := self._alone()) >= self.outcome.threshold:
                return f"matched directly. {self._own_score()}"
            way = self._way_round(strong_only=True) or "matched in context."
            return f"{way} On their cells alone they score {alone:.3f}; given the rows around them, {self.score:.3f}."
        way = self._way_round(strong_only=False) or "joined as part of their cluster."
        return f"{way}{overruled or ' ' + self._own_score()}"

    def _between_clusters(self) -> str | None:
        """The guarantee that forbids one cluster of both."""
        different, records = self.job.labels.different, self.job.records
        if len(labelled := different[self._is_between(different)]):
            return f"{self._both(labelled[0])}, in their clusters, are labelled different"
        members = [np.flatnonzero(self.clustering.cluster_of == cluster) for cluster in self.clusters]
        for side, limit in enumerate(self.outcome.cardinality.split(":")):
            held = [own[(own >= records.first_file) == side] for own in members]
            if limit == "1" and len(held[0]) and len(held[1]):
                both = f"{self._name(held[0][0])} and {self._name(held[1][0])}"
                return f"cardinality {self.outcome.cardinality} does not let one cluster have both {both}"
        if self.job.plan.guarantees:
            pairs = np.stack(np.meshgrid(*(own[:_MOST_MEMBERS] for own in members)), axis=-1).reshape(-1, 2)
            if veto := self._veto(pairs.astype(np.int32)):
                return f"{self._both(veto[1])}, in their clusters, would break `{veto[0]}`"
        return None

    def _why_apart(self) -> str:
        if self._is_own(self.job.labels.different).any():
            return "labelled different."
        forced = self._forced_by()
        overruled = f" That overrules `{forced}`." if forced and forced != IDENTICAL else ""
        if veto := self._veto(self.pair):
            return f"vetoed by `{veto[0]}`.{overruled}"
        obstacle = self._between_clusters()
        if obstacle and (forced or (self.score or 0) >= self.outcome.threshold):
            return f"vetoed, because {obstacle}.{overruled if forced else ' ' + self._own_score()}"
        own = self._own_score()
        own = own[0].lower() + own[1:]
        if obstacle:
            return f"{own} Besides, {obstacle}."
        if self.score is None or self.score < self.outcome.threshold:
            return own
        scores = self._scored.scores
        return (
            f"their clusters do not match as wholes. {self._own_score()} But clusters merge on all the pairs between "
            f"them: the {len(scores):,} compared average {scores.mean():.3f}, and those not compared count against."
        )

    def sentence(self) -> str:
        return f"Together: {self._why_together()}" if self.together else f"Apart: {self._why_apart()}"
