"""What a job does not keep, because every run would pay its memory, worked out again when it is asked for."""

from mfdmatch import auto
from mfdmatch.deciding.network import sigmoid
from mfdmatch.native import Array
from mfdmatch.pipeline import Outcome


def candidates(outcome: Outcome, blocker: str) -> Array:
    """The pairs of records that were compared."""
    if outcome.model:
        return auto.find_candidates(outcome.space, outcome.model, blocker)[0]
    from mfdmatch.baselines.run import find_candidates

    return find_candidates(outcome.space, blocker)[0]


def own_scores(outcome: Outcome, pairs: Array) -> Array:
    """For rows of (lower record, higher record), the score of their cells alone, from 0 to 1."""
    if outcome.model:
        return sigmoid(auto.score_pairs(outcome.space, outcome.model, pairs).scores)
    from mfdmatch.baselines.run import score_pairs

    return score_pairs(outcome.space, outcome.method, pairs).scores
