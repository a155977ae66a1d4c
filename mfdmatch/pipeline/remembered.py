"""A job's candidates and their comparisons, kept so that scoring them under another correction costs little."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, in_chunks, in_parallel
from mfdmatch.comparing.glance import glance
from mfdmatch.comparing.vector import FINDINGS, Compared
from mfdmatch.pipeline.candidates import Blockers, find_candidates
from mfdmatch.pipeline.constraints import Scored
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.scores import score_pairs
from mfdmatch.scoring.scorer import HOPELESS

_MOST_BYTES = 400 << 20  # of comparisons; a larger job keeps only its candidates
_BYTES_A_COMPARISON = 6 + FINDINGS
_CHUNK = 16_384


class _Part(NamedTuple):
    compared: Compared
    logits: Array  # with no correction
    states: Array  # as a screen sees them


class Remembered:
    """Its models differ from `model` only by what answers teach."""

    def __init__(self, corpus: Corpus, model: Model, blockers: Blockers) -> None:
        self.blockers, self.pairs = blockers, find_candidates(corpus, blockers)
        self._corpus, comparer = corpus, corpus.comparer(model.swaps)

        def describe(start: int, stop: int) -> _Part:
            compared = comparer.compare(pairs := self.pairs[start:stop])
            states = glance(comparer.records, comparer.rarity, comparer.how, pairs)
            return _Part(compared, model.scorer._replace(correction=None).log_odds(compared), states)

        fits = len(self.pairs) * len(comparer.how.columns) * _BYTES_A_COMPARISON <= _MOST_BYTES
        self._parts = in_chunks(describe, len(self.pairs), _CHUNK) if fits else []

    def scored(self, model: Model) -> Scored:
        """What `score_pairs` gives."""
        if not self._parts:
            return score_pairs(self._corpus, model, self.pairs)
        scorer = model.scorer

        def score(part: _Part) -> Array:
            logits = np.full(len(part.logits), HOPELESS, np.float32)
            passed = scorer.screen.passed(part.states) if scorer.screen else slice(None)
            logits[passed] = scorer.corrected(part.compared, part.logits.copy())[passed].clip(HOPELESS)
            return logits

        return Scored(self.pairs, np.concatenate(in_parallel(score, self._parts)))
