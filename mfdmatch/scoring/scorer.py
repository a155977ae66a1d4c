"""A pair's log odds by its own cells: its match weight, what its columns say together, and what answers add."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array
from mfdmatch.comparing.compare import Comparer
from mfdmatch.comparing.glance import glance
from mfdmatch.comparing.vector import Compared
from mfdmatch.scoring.correction import Correction
from mfdmatch.scoring.interactions import Interactions
from mfdmatch.scoring.screen import Screen, fit_screen
from mfdmatch.scoring.teacher import IDENTICAL
from mfdmatch.scoring.weights import Weights, evidence_by_comparison, score

HOPELESS = -7.0  # lower log odds are all reported as this


class Scorer(NamedTuple):
    weights: Weights
    interactions: Interactions | None = None
    correction: Correction | None = None
    screen: Screen | None = None

    def log_odds(self, compared: Compared) -> Array:
        logits = score(self.weights, compared)
        if self.interactions and len(hopeful := np.flatnonzero(logits > HOPELESS)):
            logits[hopeful] = self.interactions.log_odds(compared.take(hopeful), logits[hopeful])
        return self.corrected(compared, logits)

    def corrected(self, compared: Compared, logits: Array) -> Array:
        """The last steps of `log_odds`. They may overwrite `logits`."""
        if self.correction:
            logits = self.correction.applied(compared, logits)
        logits[compared.incomparable()] = HOPELESS
        logits[compared.identical()] = IDENTICAL
        return logits

    def score(self, comparer: Comparer, pairs: Array) -> Array:
        """The log odds of pairs of records, and HOPELESS for those that do not pass the screen."""
        logits, passed = np.full(len(pairs), HOPELESS, np.float32), np.arange(len(pairs))
        if self.screen:
            passed = self.screen.passed(glance(comparer.records, comparer.rarity, comparer.how, pairs))
        logits[passed] = self.log_odds(comparer.compare(pairs.take(passed, axis=0))).clip(HOPELESS)
        return logits

    def screened(self, comparer: Comparer, pairs: Array, compared: Compared) -> "Scorer":
        """With a screen that is fitted to these pairs."""
        table, bias = self.weights
        if self.correction:
            kept, added = 1 + self.correction.slope, self.correction.weights
            table, bias = kept * table + added.table, kept * bias + added.bias
        states = glance(comparer.records, comparer.rarity, comparer.how, pairs)
        evidence = evidence_by_comparison(Weights(table, bias), compared)
        return self._replace(screen=fit_screen(states, evidence, bias, self.log_odds(compared)))
