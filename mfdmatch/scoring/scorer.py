"""Score pairs by a table's weights, leaving out the slow comparisons where the quick ones have decided."""

import numpy as np

from mfdmatch._native import Array
from mfdmatch.columns.frequencies import STEPS_PER_NAT
from mfdmatch.comparing.compare import WHOLE_ROW, WORDS, Compared, Comparer
from mfdmatch.comparing.measures import EQUAL, UNPARSED, new_workspace
from mfdmatch.scoring.weights import DEPENDENCY_AT, DETAIL_AT, RARITY_AT, SIMILARITY_AT, Weights, score

HOPELESS = -7.0  # lower log odds are all reported as this, so stopping early changes nothing


class Scorer:
    def __init__(self, comparer: Comparer, weights: Weights) -> None:
        self._comparer, self._weights = comparer, weights
        how, table = comparer.how, weights.table
        ruled = [dependency.limit.column for dependency in comparer.plan.dependencies]
        self._slow = (how.comparators == WORDS) | np.isin(how.columns, ruled)
        rarest = np.append(comparer.rarity.rarest / STEPS_PER_NAT, 0)[
            np.where(how.columns == WHOLE_ROW, -1, how.columns)
        ]
        slope = (table[:, SIMILARITY_AT] + table[:, RARITY_AT].clip(0) * rarest).clip(0)
        steps = (table[:, EQUAL : UNPARSED + 1], table[:, DETAIL_AT:DEPENDENCY_AT], table[:, DEPENDENCY_AT:RARITY_AT])
        most = (sum(step.max(axis=1) for step in steps) + slope).clip(0)
        self._quick_weights = Weights(table[~self._slow], weights.bias + float(most[self._slow].sum()))

    def log_odds(self, pairs: Array) -> Array:
        comparer, slow, space = self._comparer, self._slow, new_workspace()
        if slow.all() or not slow.any():
            return score(self._weights, comparer.compare(pairs)).clip(HOPELESS)
        quick = comparer.facets(pairs, comparer.how.only(~slow), space)
        at_best = score(self._quick_weights, Compared(quick, np.zeros(quick.shape[:2], np.uint8)))
        open_pairs, logits = np.flatnonzero(at_best > HOPELESS), np.full(len(pairs), HOPELESS, np.float32)
        pairs = pairs.take(open_pairs, axis=0)
        facets = np.empty((len(pairs), len(slow), 4), np.uint8)
        whole = facets.view(np.uint32)
        whole[:, ~slow] = quick.view(np.uint32).take(open_pairs, axis=0)
        whole[:, slow] = comparer.facets(pairs, comparer.how.only(slow), space).view(np.uint32)
        logits[open_pairs] = score(self._weights, comparer.with_dependencies(pairs, facets, space)).clip(HOPELESS)
        return logits
