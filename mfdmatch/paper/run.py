"""Block, score and cluster with one of the paper's methods or baselines."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from mfdmatch._native import Array
from mfdmatch.clustering.graph import are_together
from mfdmatch.paper.serf import serf_scores, swoosh
from mfdmatch.paper.weighted import weighted_scores
from mfdmatch.paper.whirl import whirl_scores
from mfdmatch.pipeline.candidates import choose_blockers, find_candidates
from mfdmatch.pipeline.components import Scored, nothing_scored
from mfdmatch.pipeline.constraints import Clustering, average_linkage
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.fit import fit
from mfdmatch.pipeline.job import Job
from mfdmatch.pipeline.options import Options
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.pipeline.scores import without_vetoed
from mfdmatch.pipeline.timing import Stages

THRESHOLDS = {"wfed": 0.65, "wfb": 0.5, "whirl": 0.35, "serf": 0.6}
_SCORERS: dict[str, Callable[[Corpus, Array], Array]] = {
    "wfed": partial(weighted_scores, bigrams=False),
    "wfb": partial(weighted_scores, bigrams=True),
    "whirl": whirl_scores,
    "serf": serf_scores,
}


def score_pairs(corpus: Corpus, method: str, pairs: Array) -> Scored:
    return Scored(pairs, _SCORERS[method](corpus, pairs)) if len(pairs) else nothing_scored()


def decide(corpus: Corpus, method: str, scored: Scored, threshold: float, cardinality: str) -> Clustering:
    job = corpus.job
    scored, vetoed = without_vetoed(job, scored, threshold)
    if method == "serf" and len(scored.pairs):
        merged = swoosh(corpus, scored.pairs, threshold)
        together = are_together(scored.pairs, merged)
        if "1" in cardinality:  # the merged record will be parted again, so a pair has to match by itself
            together &= scored.scores >= threshold
        # R-Swoosh has decided. What is left is to part its records where they break a guarantee.
        scored, threshold = scored.take(together), 0.0
    clustering = average_linkage(job, scored, threshold, cardinality)
    return replace(clustering, overruled=clustering.overruled + vetoed)


def _own_scores(corpus: Corpus, method: str, pairs: Array) -> Array:
    return score_pairs(corpus, method, pairs).scores


def run_method(job: Job, options: Options, stages: Stages) -> Outcome:
    method, cardinality, blockers = options.method, options.cardinality, choose_blockers(options.blocker, None, 0)
    threshold = THRESHOLDS[method] if options.threshold is None else float(options.threshold)
    with stages("frequencies", "counting values"):
        corpus = Corpus(job)
    if cardinality == "auto":
        with stages("fit", "inferring the cardinality"):
            cardinality = fit(corpus).cardinality if job.records.two_files else "n:m"
    with stages("candidates", "finding candidates"):
        pairs = find_candidates(corpus, blockers)
    with stages("compare", f"comparing {len(pairs):,} pairs"):
        scored = score_pairs(corpus, method, pairs)
    with stages("cluster", "clustering"):
        clustering = decide(corpus, method, scored, threshold, cardinality)
    own_scores = partial(_own_scores, corpus, method)
    return Outcome(corpus, None, clustering, method, threshold, cardinality, blockers, len(pairs), own_scores)
