"""Score pairs a chunk at a time, on all cores."""

from collections.abc import Callable

import numpy as np

from mfdmatch._native import Array, in_chunks
from mfdmatch.terminal import progress

_CHUNK = 32_768


def score_in_chunks(pairs: Array, write_scores: Callable[[Array, Array], object]) -> Array:
    """`write_scores(pairs, out)` fills `out`. Scores are rounded, so that a sum that should be 0.6 reaches 0.6."""
    scores = np.empty(len(pairs), np.float64)

    def work(start: int, stop: int) -> None:
        progress(f"comparing pairs, {start:,} of {len(pairs):,}")
        write_scores(pairs[start:stop], scores[start:stop])

    in_chunks(work, len(pairs), _CHUNK)
    return scores.round(9, out=scores)
