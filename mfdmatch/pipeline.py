"""read -> columns -> candidates -> compare -> decide -> cluster: the stages of one job, in order."""

from dataclasses import dataclass, replace

from mfdmatch import auto
from mfdmatch.job import Job
from mfdmatch.model import Model
from mfdmatch.settle import Settled
from mfdmatch.timing import Stages


@dataclass(frozen=True)
class Options:
    method: str = "auto"
    blocker: str = "auto"
    threshold: float | None = None
    cardinality: str = "auto"


@dataclass(frozen=True)
class Outcome:
    job: Job
    space: auto.Space
    model: Model | None  # only `auto` has one
    settled: Settled
    method: str
    threshold: float
    cardinality: str
    blocking: str  # how the candidates were found, in words
    compared: int


def run(job: Job, options: Options, stages: Stages, model: Model | None = None) -> Outcome:
    with stages("frequencies", "counting values"):
        space = auto.Space(job, model.frequencies if model else None)
    if options.method != "auto":
        from mfdmatch.baselines import run_method

        found = run_method(space, options.method, options.blocker, options.threshold, options.cardinality, stages)
        return Outcome(job, space, None, *found)
    threshold = auto.THRESHOLD if options.threshold is None else options.threshold
    with stages("fit", "fitting the weights"):
        model = model or auto.fit(space, options.cardinality)
    if options.cardinality != "auto":
        model = replace(model, cardinality=options.cardinality)
    with stages("candidates", "finding candidates"):
        pairs, blocking = auto.find_candidates(space, model, options.blocker)
    with stages("compare", f"comparing {len(pairs):,} pairs"):
        scored, vetoed = auto.without_vetoed(job, auto.score_pairs(space, model, pairs), 0.0)
    with stages("decide", "weighing pairs against their rivals"):
        web = auto.log_odds_web(space, model, scored)
    with stages("cluster", "clustering"):
        settled = auto.decide(space, model, web, threshold)
    settled = replace(settled, overruled=settled.overruled + vetoed)
    return Outcome(job, space, model, settled, "auto", threshold, model.cardinality, blocking, len(pairs))
