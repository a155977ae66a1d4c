"""One job under the default method: count values, fit a model unless one is given, and apply it."""

from mfdmatch.pipeline.apply import apply
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.fit import fit
from mfdmatch.pipeline.job import Job
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.options import Options
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.pipeline.timing import Stages


def run(job: Job, options: Options, stages: Stages, model: Model | None = None) -> Outcome:
    with stages("frequencies", "counting values"):
        corpus = Corpus(job, model.frequencies if model else None)
    with stages("fit", "fitting the weights"):
        model = model or fit(corpus, options.cardinality)
    return apply(corpus, model, options, stages)
