"""One job: count values, fit a model unless one is given, apply it, and learn from labels."""

from dataclasses import replace

from mfdmatch.pipeline.answers import Teaching, with_labels
from mfdmatch.pipeline.apply import apply
from mfdmatch.pipeline.corpus import Corpus, has_pairs
from mfdmatch.pipeline.fit import fit
from mfdmatch.pipeline.job import Job, Labels
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.options import Options
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.pipeline.remembered import Memory
from mfdmatch.pipeline.timing import Stages


def corpus_and_model(job: Job, options: Options, stages: Stages, saved: Model | None) -> tuple[Corpus, Model]:
    """A saved model brings its own frequencies; without one, both come from the job."""
    with stages("frequencies", "counting values"):
        corpus = Corpus(job, saved.frequencies if saved else None)
    if saved:
        return corpus, saved
    with stages("fit", "fitting the weights"):
        return corpus, fit(corpus, options.cardinality)


def run(job: Job, options: Options, stages: Stages, saved: Model | None = None) -> Outcome:
    corpus, model = corpus_and_model(job, options, stages, saved)
    return outcome_of(corpus, model, options, stages, learning=not saved)


def outcome_of(corpus: Corpus, model: Model, options: Options, stages: Stages, learning: bool) -> Outcome:
    """Apply a model. If `learning`, the job's labels correct it first; else they only hold as guarantees."""
    job = corpus.job
    if not (learning and job.labels and has_pairs(job)):
        return apply(corpus, model, options, stages)
    return answered(teaching_for(corpus, model, options, stages), job.labels, options, stages)


def teaching_for(corpus: Corpus, model: Model, options: Options, stages: Stages) -> Teaching:
    memory = Memory(corpus := with_labels(corpus, Labels.none()), model)
    unanswered = apply(corpus, model, options, stages, memory)
    with stages("fit", "learning from the labels"):
        return Teaching(unanswered, memory)


def answered(teaching: Teaching, labels: Labels, options: Options, stages: Stages) -> Outcome:
    """`labels` are pairs of records."""
    with stages("fit", "learning from the labels"):
        model = teaching.corrected(labels)
    corpus = with_labels(teaching.unanswered.corpus, labels)
    return replace(apply(corpus, model, options, stages, teaching.memory), taught_by=teaching)
