"""A job's candidates and their comparisons, kept so that scoring them under another correction costs little."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, in_chunks, in_parallel
from mfdmatch.comparing.glance import glance
from mfdmatch.comparing.vector import FINDINGS, Compared
from mfdmatch.pipeline.candidates import Blockers, find_candidates
from mfdmatch.pipeline.components import Scored
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.scores import score_pairs
from mfdmatch.scoring.scorer import HOPELESS

_MOST_BYTES = 400 << 20  # a larger job keeps only its candidates
_BYTES_A_COMPARISON = 6 + FINDINGS
_CHUNK = 16_384


class _Part(NamedTuple):
    """Some candidates, and what is known of those that have passed a screen so far."""

    pairs: Array
    states: Array  # as a screen sees them
    places: Array
    compared: Compared
    logits: Array  # with no correction


class Remembered:
    """Its models differ from `model` only by what answers teach."""

    def __init__(self, corpus: Corpus, model: Model, blockers: Blockers) -> None:
        self.blockers, self.pairs = blockers, find_candidates(corpus, blockers)
        self._corpus, self._comparer = corpus, corpus.comparer(model.swaps)
        self._uncorrected, comparer = model.scorer._replace(correction=None), self._comparer
        none = np.empty(0, np.intp), comparer.compare(self.pairs[:0]), np.empty(0, np.float32)

        def begin(start: int, stop: int) -> _Part:
            pairs = self.pairs[start:stop]
            return _Part(pairs, glance(comparer.records, comparer.rarity, comparer.how, pairs), *none)

        room = _MOST_BYTES / max(len(self.pairs) * len(comparer.how.columns), 1) - 1  # a state takes one byte
        self._share_kept = room / _BYTES_A_COMPARISON
        self._parts = in_chunks(begin, len(self.pairs), _CHUNK, least=2048) if room > 0 else []

    def _knowing(self, part: _Part, wanted: Array) -> _Part:
        is_new = wanted.copy()
        is_new[part.places] = False
        if not len(new := np.flatnonzero(is_new)):
            return part
        compared = self._comparer.compare(part.pairs.take(new, axis=0))
        return part._replace(
            places=np.append(part.places, new),
            compared=Compared.joined([part.compared, compared]),
            logits=np.append(part.logits, self._uncorrected.log_odds(compared)),
        )

    def scored(self, model: Model) -> Scored:
        """What `score_pairs` gives."""
        if not self._parts:
            return score_pairs(self._corpus, model, self.pairs)
        scorer = model.scorer

        def score(at: int) -> Array:
            part = self._parts[at]
            passed = np.zeros(len(part.pairs), np.bool_)
            passed[scorer.screen.passed(part.states) if scorer.screen else slice(None)] = True
            part, logits = self._knowing(part, passed), np.empty(len(passed), np.float32)
            if len(part.places) <= self._share_kept * len(passed):
                self._parts[at] = part
            logits[part.places] = scorer.corrected(part.compared, part.logits.copy()).clip(HOPELESS)
            logits[~passed] = HOPELESS
            return logits

        return Scored(self.pairs, np.concatenate(in_parallel(score, range(len(self._parts)))))


class Memory:
    """Remembers the candidates of the blockers that were last asked for."""

    def __init__(self, corpus: Corpus, model: Model) -> None:
        self._corpus, self._model = corpus, model
        self._last: Remembered | None = None

    def recall(self, blockers: Blockers) -> Remembered:
        if not self._last or self._last.blockers != blockers:
            self._last = Remembered(self._corpus, self._model, blockers)
        return self._last
