"""Apply a model: find candidate pairs and give each its log odds."""

import numpy as np

from mfdmatch.auto.space import SMALL, Space, has_pairs
from mfdmatch.blocking.keys import key_pairs
from mfdmatch.blocking.pairs import pairs_of
from mfdmatch.columns.distinct import sorted_unique
from mfdmatch.columns.edits import new_scratch
from mfdmatch.deciding.scorer import Scorer
from mfdmatch.job import Job
from mfdmatch.model import Model
from mfdmatch.native import Array, in_chunks
from mfdmatch.rules.limits import BROKEN, judge
from mfdmatch.settle import SCORES, Overruled, Scored
from mfdmatch.terminal import progress

ENOUGH_RECALL = 0.93  # keys that find less of the matches are joined by the neighbour search
_CHUNK = 32_768


def find_candidates(space: Space, model: Model, blocker: str) -> tuple[Array, str]:
    """Pairs worth comparing, and a description of how they were found."""
    job = space.job
    if not has_pairs(job):
        return pairs_of(np.empty(0, np.int64)), "none"
    if blocker == "kmeans":
        from mfdmatch.blocking.kmeans import kmeans_pairs

        return pairs_of(kmeans_pairs(job.records, space.index)), "k-means cells"
    if blocker == "neighbours" or job.records.size <= SMALL or not model.keys:
        return pairs_of(space.neighbour_pairs()), "tf-idf neighbours"
    found = [space.neighbour_pairs()] if model.key_recall < ENOUGH_RECALL else []
    space.drop_index()
    keys = key_pairs(job.records, space.rarity, model.keys)
    how = f"{len(model.keys)} learned keys" + " and tf-idf neighbours" * len(found)
    return pairs_of(sorted_unique(np.concatenate([keys, *found])) if found else keys), how


def score_pairs(space: Space, model: Model, pairs: Array) -> Scored:
    """Each pair's log odds, from its own cells alone."""
    scorer, logits = Scorer(space.comparer(model.swaps), model.weights), np.empty(len(pairs), np.float32)

    def work(start: int, stop: int) -> None:
        progress(f"comparing pairs, {start:,} of {len(pairs):,}")
        logits[start:stop] = scorer.log_odds(pairs[start:stop])

    in_chunks(work, len(pairs), _CHUNK)
    return Scored(pairs, logits)


def without_vetoed(job: Job, scored: Scored, accepted: float) -> tuple[Scored, list[Overruled]]:
    """Drop the pairs that break a guarantee by themselves, and list those of them that scored as matches."""
    if not job.plan.guarantees:
        return scored, []
    pairs, guards = scored.pairs, job.plan.guards
    parts = in_chunks(
        lambda start, stop: judge(job.records, guards, pairs[start:stop], new_scratch()), len(pairs), 4 * _CHUNK
    )
    broken = np.concatenate(parts) == BROKEN
    vetoed = np.logical_or.reduce(broken.T)
    wanted = np.flatnonzero(vetoed & (scored.scores >= accepted))
    first = broken[wanted].argmax(axis=1)
    overruled = [
        Overruled(SCORES, rule.source, pairs[wanted[first == at]]) for at, (rule, _) in enumerate(job.plan.guarantees)
    ]
    return scored.take(~vetoed), [entry for entry in overruled if len(entry.pairs)]
