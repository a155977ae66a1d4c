"""Pass over most candidates of a large table at a glance, with weights that imitate the table's own."""

from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array, kernel
from mfdmatch.comparing.glance import STATES
from mfdmatch.scoring.refine import PLAUSIBLE

_HOPEFUL = -2.0  # log odds of the pairs that must pass
_LOST, _MARGIN = 0.001, 1.0  # the bar is this far below what would lose this share of those in the sample
_LEAST_SEEN = 5


@kernel
def _add_up(states: Array, table: Array, totals: Array) -> None:
    for pair in range(len(totals)):
        for at in range(len(table)):
            totals[pair] += table[at, states[pair, at]]


class Screen(NamedTuple):
    table: Array  # comparison, state
    bar: float

    def totals(self, states: Array) -> Array:
        totals = np.zeros(len(states), np.float32)
        _add_up(states, self.table, totals)
        return totals

    def passed(self, states: Array) -> Array:
        return np.flatnonzero(self.totals(states) >= self.bar)


def fit_screen(states: Array, evidence: Array, bias: float, logits: Array) -> Screen:
    """From a sample of pairs: their states, what each comparison adds to them, and their log odds in the end."""
    table = np.empty((states.shape[1], STATES), np.float32)
    for at, (own, added) in enumerate(zip(states.T, evidence.T, strict=True)):
        seen = np.bincount(own, minlength=STATES)
        table[at] = np.where(seen >= _LEAST_SEEN, np.bincount(own, added, STATES) / seen.clip(1), added.max())
    hopeful = np.sort(Screen(table, 0.0).totals(states[logits > _HOPEFUL]))
    lowest = hopeful[int(_LOST * len(hopeful))] if len(hopeful) else np.inf
    return Screen(table, float(min(lowest - _MARGIN, PLAUSIBLE - bias)))
