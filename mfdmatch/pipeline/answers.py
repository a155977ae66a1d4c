"""Learn from answers: ask about a job that ran without any, and correct its model by what is said."""

from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from mfdmatch._native import Array
from mfdmatch.blocking.neighbours import RANKS
from mfdmatch.blocking.pairs import neighbour_keys, pair_draws, pair_keys, pairs_of
from mfdmatch.clustering.graph import are_together, connected_groups
from mfdmatch.columns.distinct import sorted_unique
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.job import Labels, no_pairs
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.pipeline.remembered import Memory
from mfdmatch.scoring.correction import SUREST
from mfdmatch.scoring.network import sigmoid
from mfdmatch.scoring.readings import Answers, Learner, Pairs
from mfdmatch.scoring.sample import ANCHORS, choose_anchors
from mfdmatch.scoring.teacher import match_rates_of

_SCORED_PAIRS = 2000  # from the result itself, which has the matches that are too rare to be among the anchors'
_LEAST_SURE = 0.5  # the least log odds that a result's decision stands for
_FEWEST_ANSWERS = 5  # fewer may all be exceptions that the person happens to know, and only hold as guarantees
_FOUND_BY_KEYS = 0.7  # of the records that now have matches; keys that reach fewer are joined by the neighbour search
_MOST_ANSWERS = 5000  # to learn from; more would not move so few weights
_ANSWERS_A_ROW = 2  # the most that the labels of one row count for


def with_labels(corpus: Corpus, labels: Labels) -> Corpus:
    corpus = copy(corpus)
    corpus.job = replace(corpus.job, labels=labels)
    return corpus


def some_likely(keys: Array, scores: Array) -> Array:
    return np.sort(keys[scores > 0.02])[:_SCORED_PAIRS]  # records are in random order


class Teaching:
    """What answers can teach about one outcome, which had none. Labels here are pairs of records."""

    def __init__(self, unanswered: Outcome, memory: Memory | None = None) -> None:
        assert unanswered.model
        self.unanswered, self._model, corpus = unanswered, unanswered.model, unanswered.corpus
        self._comparer, records = corpus.comparer(self._model.swaps), corpus.job.records
        pairs, scores = unanswered.clustering.scored
        order = np.argsort(keys := pair_keys(*pairs.T))
        self._scored_keys, self._scores = np.append(keys[order], np.iinfo(np.int64).max), np.append(scores[order], 0)

        self._anchors = choose_anchors(records)[:ANCHORS]
        near = neighbour_keys(self._anchors, corpus.neighbours(self._anchors, RANKS))
        corpus.drop_index()
        pool = pairs_of(sorted_unique(np.concatenate([near, some_likely(keys, scores)])))
        pool = pool[self._comparer.allowed(pool)]
        self._pairs = pool[np.argsort(pair_draws(records, pool), kind="stable")]
        self._is_near, self._pool = np.isin(pair_keys(*self._pairs.T), near), self._described(self._pairs)
        self._learner = Learner(self._pool, self._model.scorer.weights) if len(self._pairs) else None
        self.memory = memory or Memory(corpus, self._model)

    def _described(self, pairs: Array) -> Pairs:
        compared, keys, cluster_of = (
            self._comparer.compare_all(pairs),
            pair_keys(*pairs.T),
            self.unanswered.clustering.cluster_of,
        )
        logits, places = self._model.scorer.log_odds(compared), np.searchsorted(self._scored_keys, keys)
        scores = self._scores[places].clip(1e-6, 1 - 1e-6)
        final = np.where(self._scored_keys[places] == keys, np.log(scores / (1 - scores)), logits)
        together = are_together(pairs, cluster_of)
        return Pairs(
            compared, logits, np.where(together, final.clip(_LEAST_SURE, SUREST), final.clip(-SUREST, -_LEAST_SURE))
        )

    def _answers(self, labels: Labels) -> Answers:
        """Those labels that are about pairs which could be candidates."""
        pairs, records = np.concatenate([labels.same, labels.different]), self._comparer.records
        across = (pairs[:, 0] < records.first_file) & (pairs[:, 1] >= records.first_file)
        usable = np.flatnonzero((across | (not records.two_files)) & self._comparer.allowed(pairs))
        usable = usable[:: len(usable) // _MOST_ANSWERS + 1]
        # Taking one row out of a cluster labels it against every other, and is still one answer.
        _, ends, uses = np.unique(pairs[usable], return_inverse=True, return_counts=True)
        amounts = (_ANSWERS_A_ROW / uses[ends.reshape(-1, 2)].max(axis=1)).clip(0, 1)
        return Answers(self._described(pairs[usable]), (usable < len(labels.same)).astype(np.float64), amounts)

    def _match_rates(self, chances: Array) -> Array:
        records, ends = self._comparer.records, self._pairs[self._is_near].ravel()
        partners = np.bincount(ends, np.repeat(chances[self._is_near], 2), self._anchors.max() + 1)[self._anchors]
        return np.array(match_rates_of(partners, self._anchors >= records.first_file))

    @cached_property
    def _is_candidate(self) -> Array:
        keys, wanted = pair_keys(*self.unanswered.candidates.T), pair_keys(*self._pairs.T)
        return np.append(keys, -1)[np.searchsorted(keys, wanted)] == wanted

    def corrected(self, labels: Labels) -> Model:
        answers, model = self._answers(labels), self._model
        if answers.amounts.sum() < _FEWEST_ANSWERS or not self._learner:
            return model
        verdict = self.unanswered.verdict
        if not (correction := self._learner.correction(answers, bool(verdict and verdict.doubtful))):
            return model
        before, after = sigmoid(self._pool.final), sigmoid(correction.applied(self._pool.compared, self._pool.logits))
        share, partners = (model.match_rates + self._match_rates(after) - self._match_rates(before)).clip(0, 1).tolist()
        scorer = model.scorer._replace(correction=correction)
        scorer = scorer.screened(self._comparer, self._pairs, self._pool.compared) if scorer.screen else scorer
        model = replace(model, scorer=scorer, match_rates=(share, partners))
        if model.keys and not self.unanswered.blockers.neighbours:  # the keys were learned for other matches
            likely = self._is_near & (after > 0.5)
            matched, reached = (
                int(np.isin(self._anchors, self._pairs[chosen]).sum())
                for chosen in (likely, likely & self._is_candidate)
            )
            if reached < _FOUND_BY_KEYS * matched:
                return replace(model, key_recall=reached / matched)
        return model

    def prepare(self) -> None:
        """Do now what the first answer would wait for."""
        self.memory.recall(self.unanswered.blockers).scored(self._model)

    def questions(self, labels: Labels, count: int, passed: Array | None = None) -> Array:
        """Pairs of records, the most telling first: none that labels or rules settle, or that were `passed` over."""
        if not self._learner:
            return no_pairs()
        clustering, (first, second) = self.unanswered.clustering, self._pairs.T
        forced = np.concatenate([labels.same, *(pairs for _, pairs in clustering.forced)])
        sure = connected_groups(forced, len(clustering.cluster_of))
        closed = np.concatenate([labels.different, no_pairs() if passed is None else passed])
        settled = (sure[first] == sure[second]) | np.isin(
            pair_keys(sure[first], sure[second]), pair_keys(*sure[closed.T])
        )
        groups = np.where(settled, -1, pair_keys(clustering.cluster_of[first], clustering.cluster_of[second]))
        return self._pairs[self._learner.questions(self._answers(labels), groups, count)]
