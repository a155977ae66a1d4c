"""Apply a model: block, compare and score, connect, cluster."""

from dataclasses import replace
from functools import partial

from mfdmatch.columns.codes import counts_of
from mfdmatch.pipeline.candidates import choose_blockers, find_candidates
from mfdmatch.pipeline.clusters import THRESHOLD, cluster, plausible_groups, verdict_on
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.options import Options
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.pipeline.remembered import Memory
from mfdmatch.pipeline.scores import match_probabilities, score_pairs, without_vetoed
from mfdmatch.pipeline.timing import Stages


def apply(corpus: Corpus, model: Model, options: Options, stages: Stages, memory: Memory | None = None) -> Outcome:
    threshold = THRESHOLD if options.threshold is None else options.threshold
    if options.cardinality != "auto":
        model = replace(model, cardinality=options.cardinality)
    blockers = choose_blockers(options.blocker, model, corpus.job.records.size)
    with stages("candidates", "finding candidates"):
        known = memory.recall(blockers) if memory else None
        pairs = known.pairs if known else find_candidates(corpus, blockers)
    with stages("compare", f"comparing {len(pairs):,} pairs"):
        scored = known.scored(model) if known else score_pairs(corpus, model, pairs)
        scored, vetoed = without_vetoed(corpus.job, scored, 0.0)
        corpus.sampled = None
    with stages("decide", "grouping the plausible pairs"):
        groups = plausible_groups(corpus.job, model, scored)
        compared = len(pairs)
        del pairs, scored
    with stages("cluster", "clustering"):
        rows = counts_of(corpus.job.record_of_row, corpus.job.records.size)
        clustering, doubts = cluster(corpus, model, groups, threshold, rows)
    clustering = replace(clustering, overruled=clustering.overruled + vetoed)
    verdict = verdict_on(corpus.job, model, doubts)
    own_scores = partial(match_probabilities, corpus, model)
    return Outcome(
        corpus, model, clustering, "auto", threshold, model.cardinality, blockers, compared, own_scores, verdict
    )
