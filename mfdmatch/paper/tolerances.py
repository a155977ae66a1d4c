"""Which values count as equal because an MFD allows their difference (the paper's section 4.3)."""

import numpy as np

from mfdmatch._native import Array
from mfdmatch.comparing.compare import Comparer
from mfdmatch.comparing.vector import SIMILARITY
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.rules.limits import KEPT

# Lower than under `auto`: the paper's example takes Tampaa for Tampi, and Van for Vancouver.
ALIKE = 0.5


class _LenientComparer(Comparer):
    def dependency_verdicts(self, pairs: Array, facets: Array) -> Array:
        facets = facets.copy()
        facets[:, :, SIMILARITY] = (facets[:, :, SIMILARITY] >= int(ALIKE * 255)) * np.uint8(255)
        return super().dependency_verdicts(pairs, facets)


class Tolerances:
    def __init__(self, corpus: Corpus) -> None:
        plan, usual = corpus.job.plan, corpus.comparer([])
        named = [column for dependency in plan.dependencies for column in (*dependency.left, dependency.limit.column)]
        self._comparer = _LenientComparer(**vars(usual)).only(np.isin(usual.how.columns, named))

    def kept(self, pairs: Array) -> Array:
        """Pair, column of evidence -> whether the tightest MFD that applies is kept."""
        comparer = self._comparer
        kept = np.zeros((len(pairs), comparer.plan.evidence), np.bool_)
        if len(comparer.how.columns):
            kept[:, comparer.how.columns] = comparer.compare(pairs, closely=False).dependencies == KEPT
        return kept
