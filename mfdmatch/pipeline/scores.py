"""Give candidate pairs their match weights, in log odds, and drop those that a guarantee forbids."""

import numpy as np

from mfdmatch._native import Array, in_chunks
from mfdmatch.columns.edits import new_scratch
from mfdmatch.pipeline.components import SCORES, Scored
from mfdmatch.pipeline.constraints import Overruled
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.job import Job
from mfdmatch.pipeline.model import Model
from mfdmatch.rules.limits import BROKEN, judge
from mfdmatch.scoring.network import sigmoid
from mfdmatch.scoring.scorer import HOPELESS
from mfdmatch.terminal import progress

_CHUNK = 32_768


def score_pairs(corpus: Corpus, model: Model, pairs: Array) -> Scored:
    """Each pair's log odds, from its own cells alone."""
    comparer, logits = corpus.comparer(model.swaps), np.empty(len(pairs), np.float32)

    def work(start: int, stop: int) -> None:
        progress(f"comparing pairs, {start:,} of {len(pairs):,}")
        own, out = pairs[start:stop], logits[start:stop]
        if corpus.sampled:
            places = corpus.sampled.find(own)
            out[places >= 0] = model.scorer.log_odds(corpus.sampled.compared.take(places[places >= 0])).clip(HOPELESS)
            out[places < 0] = model.scorer.score(comparer, own[places < 0])
        else:
            out[:] = model.scorer.score(comparer, own)

    in_chunks(work, len(pairs), _CHUNK if model.scorer.screen else _CHUNK // 8, least=2048)
    return Scored(pairs, logits)


def match_probabilities(corpus: Corpus, model: Model, pairs: Array) -> Array:
    return sigmoid(score_pairs(corpus, model, pairs).scores)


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
