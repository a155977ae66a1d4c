"""Which values count as equal because an MFD allows their difference (the paper's section 4.3)."""

import numpy as np

from mfdmatch.auto import Space
from mfdmatch.matching.compare import Comparer
from mfdmatch.matching.measures import SIMILARITY, Workspace
from mfdmatch.native import Array
from mfdmatch.rules.limits import KEPT

# Lower than under `auto`: the paper's example takes Tampaa for Tampi, and Van for Vancouver.
ALIKE = 0.5


class _LenientComparer(Comparer):
    def dependency_verdicts(self, pairs: Array, facets: Array, space: Workspace) -> Array:
        facets = facets.copy()
        facets[:, :, SIMILARITY] = (facets[:, :, SIMILARITY] >= int(ALIKE * 255)) * np.uint8(255)
        return super().dependency_verdicts(pairs, facets, space)


class Tolerances:
    def __init__(self, space: Space) -> None:
        plan, how = space.job.plan, space.comparer([]).how
        named = [column for dependency in plan.dependencies for column in (*dependency.left, dependency.limit.column)]
        self._comparer = _LenientComparer(space.job.records, space.rarity, plan, how.only(np.isin(how.columns, named)))

    def kept(self, pairs: Array) -> Array:
        """Pair, column of evidence -> whether the tightest MFD that applies is kept."""
        comparer = self._comparer
        kept = np.zeros((len(pairs), comparer.plan.evidence), np.bool_)
        if len(comparer.how.columns):
            kept[:, comparer.how.columns] = comparer.compare(pairs).dependencies == KEPT
        return kept
