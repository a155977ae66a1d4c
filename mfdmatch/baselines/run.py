"""Block, score and cluster with one of the paper's methods or baselines."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from mfdmatch import auto
from mfdmatch.baselines.serf import serf_scores, swoosh
from mfdmatch.baselines.weighted import weighted_scores
from mfdmatch.baselines.whirl import whirl_scores
from mfdmatch.blocking.kmeans import kmeans_pairs
from mfdmatch.blocking.pairs import pairs_of
from mfdmatch.job import no_pairs
from mfdmatch.native import Array
from mfdmatch.settle import Scored, Settled, connect, nothing_scored, settle
from mfdmatch.timing import Stages

THRESHOLDS = {"wfed": 0.65, "wfb": 0.5, "whirl": 0.35, "serf": 0.6}
_SCORERS: dict[str, Callable[[auto.Space, Array], Array]] = {
    "wfed": partial(weighted_scores, bigrams=False),
    "wfb": partial(weighted_scores, bigrams=True),
    "whirl": whirl_scores,
    "serf": serf_scores,
}


def find_candidates(space: auto.Space, blocker: str = "auto") -> tuple[Array, str]:
    """Pairs worth comparing, and how they were found. The default is the paper's blocker."""
    if not auto.has_pairs(space.job):
        return no_pairs(), "none"
    if blocker == "neighbours":
        return pairs_of(space.neighbour_pairs()), "tf-idf neighbours"
    return pairs_of(kmeans_pairs(space.job.records, space.index)), "k-means cells"


def score_pairs(space: auto.Space, method: str, pairs: Array) -> Scored:
    return Scored(pairs, _SCORERS[method](space, pairs)) if len(pairs) else nothing_scored()


def decide(space: auto.Space, method: str, scored: Scored, threshold: float, cardinality: str) -> Settled:
    job = space.job
    scored, vetoed = auto.without_vetoed(job, scored, threshold)
    if method == "serf" and len(scored.pairs):
        merged = swoosh(space, scored.pairs, threshold)
        together = merged[scored.pairs[:, 0]] == merged[scored.pairs[:, 1]]
        if "1" in cardinality:  # the merged record will be parted again, so a pair has to match by itself
            together &= scored.scores >= threshold
        # R-Swoosh has decided. What is left is to part its records where they break a guarantee.
        scored, threshold = scored.take(together), 0.0
    settled = settle(job, connect(job, scored, threshold, cardinality), threshold, cardinality)
    return replace(settled, overruled=settled.overruled + vetoed)


def run_method(
    space: auto.Space, method: str, blocker: str, threshold: float | None, cardinality: str, stages: Stages
) -> tuple[Settled, str, float, str, str, int]:
    """The fields of an Outcome from `settled` on."""
    threshold = THRESHOLDS[method] if threshold is None else float(threshold)
    if cardinality == "auto":
        with stages("fit", "inferring the cardinality"):
            cardinality = auto.fit(space).cardinality if space.job.records.two_files else "n:m"
    with stages("candidates", "finding candidates"):
        pairs, blocking = find_candidates(space, blocker)
        space.drop_index()
    with stages("compare", f"comparing {len(pairs):,} pairs"):
        scored = score_pairs(space, method, pairs)
    with stages("cluster", "clustering"):
        settled = decide(space, method, scored, threshold, cardinality)
    return settled, method, threshold, cardinality, blocking, len(pairs)
