"""Learn from answers: ask about a job that ran without any, and correct its model by what is said."""

from copy import copy
from dataclasses import replace

import numpy as np

from mfdmatch._native import Array
from mfdmatch.blocking.neighbours import RANKS
from mfdmatch.blocking.pairs import neighbour_keys, pair_draws, pair_keys, pairs_of
from mfdmatch.clustering.graph import connected_groups
from mfdmatch.columns.distinct import sorted_unique
from mfdmatch.comparing.vector import SIMILARITY
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.fit import keys_for
from mfdmatch.pipeline.job import Labels, no_pairs
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.scoring.correction import SUREST, Learner, Pairs
from mfdmatch.scoring.network import sigmoid
from mfdmatch.scoring.sample import ANCHORS, choose_anchors
from mfdmatch.scoring.teacher import has_large_clusters, match_rates_of

_SCORED_PAIRS = 2000  # from the result itself, which has the matches that are too rare to be among the anchors'
_LEAST_SURE = 0.5  # the least log odds that a result's decision stands for
_FEWEST_ANSWERS = 5  # fewer may all be exceptions that the person happens to know, and only hold as guarantees
_NEW_KEYS_FROM = 1.15  # answers that raise the expected matches by this factor call for other candidates


def with_labels(corpus: Corpus, labels: Labels) -> Corpus:
    corpus = copy(corpus)
    corpus.job = replace(corpus.job, labels=labels)
    return corpus


def some_likely(keys: Array, scores: Array) -> Array:
    return np.sort(keys[scores > 0.02])[:_SCORED_PAIRS]  # records are in random order


class Teaching:
    """What answers can teach about one outcome, which had none. Labels here are pairs of records."""

    def __init__(self, unanswered: Outcome) -> None:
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
        self._learner = Learner(self._pool, self._model.scorer.weights)

    def _described(self, pairs: Array) -> Pairs:
        compared, keys, cluster_of = (
            self._comparer.compare_all(pairs),
            pair_keys(*pairs.T),
            self.unanswered.clustering.cluster_of,
        )
        logits, places = self._model.scorer.log_odds(compared), np.searchsorted(self._scored_keys, keys)
        scores = self._scores[places].clip(1e-6, 1 - 1e-6)
        final = np.where(self._scored_keys[places] == keys, np.log(scores / (1 - scores)), logits)
        together = cluster_of[pairs[:, 0]] == cluster_of[pairs[:, 1]]
        return Pairs(
            compared, logits, np.where(together, final.clip(_LEAST_SURE, SUREST), final.clip(-SUREST, -_LEAST_SURE))
        )

    def _answered(self, labels: Labels) -> tuple[Pairs, Array]:
        """Those labels that are about pairs which could be candidates."""
        pairs, records = np.concatenate([labels.same, labels.different]), self._comparer.records
        across = (pairs[:, 0] < records.first_file) & (pairs[:, 1] >= records.first_file)
        usable = (across | (not records.two_files)) & self._comparer.allowed(pairs)
        return self._described(pairs[usable]), (np.arange(len(pairs)) < len(labels.same))[usable].astype(np.float64)

    def _match_rates(self, chances: Array) -> Array:
        records, ends = self._comparer.records, self._pairs[self._is_near].ravel()
        partners = np.bincount(ends, np.repeat(chances[self._is_near], 2), self._anchors.max() + 1)[self._anchors]
        return np.array(match_rates_of(partners, self._anchors >= records.first_file))

    def corrected(self, labels: Labels) -> Model:
        answered, answers = self._answered(labels)
        if len(answers) < _FEWEST_ANSWERS or not len(self._pairs):
            return self._model
        (correction, after), before = self._learner.correction(answered, answers), sigmoid(self._pool.final)
        rates = (self._model.match_rates + self._match_rates(after) - self._match_rates(before)).clip(0, 1)
        scorer = self._model.scorer._replace(correction=correction)
        scorer = scorer.screened(self._comparer, self._pairs, self._pool.compared) if scorer.screen else scorer
        match_rates = float(rates[0]), float(rates[1])
        model = replace(
            self._model, scorer=scorer, match_rates=match_rates, large_clusters=has_large_clusters(match_rates)
        )
        if model.keys and after.sum() > _NEW_KEYS_FROM * before.sum():
            similarity = self._pool.compared.facets[:, :, SIMILARITY]
            importance = after @ similarity / after.sum() - similarity.mean(axis=0)
            keys, recall = keys_for(self.unanswered.corpus, self._pairs, after, importance)
            model = replace(model, keys=keys, key_recall=recall)
        return model

    def questions(self, labels: Labels, count: int, passed: Array | None = None) -> Array:
        """Pairs of records, the most telling first: none that labels or rules settle, or that were `passed` over."""
        if not len(self._pairs):
            return no_pairs()
        clustering, (first, second) = self.unanswered.clustering, self._pairs.T
        forced = np.concatenate([labels.same, *(pairs for _, pairs in clustering.forced)])
        sure = connected_groups(forced, len(clustering.cluster_of))
        closed = np.concatenate([labels.different, no_pairs() if passed is None else passed])
        settled = (sure[first] == sure[second]) | np.isin(
            pair_keys(sure[first], sure[second]), pair_keys(*sure[closed.T])
        )
        groups = np.where(settled, -1, pair_keys(clustering.cluster_of[first], clustering.cluster_of[second]))
        return self._pairs[self._learner.questions(*self._answered(labels), groups, count)]
