"""Run a finished job again with more answers."""

from mfdmatch.pipeline.job import Labels, prepare
from mfdmatch.pipeline.options import Options
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.pipeline.run import run
from mfdmatch.pipeline.timing import Stages


def relink(outcome: Outcome, labels: Labels, stages: Stages) -> Outcome:
    """`labels` are all the answers so far, as pairs of rows."""
    job = prepare(outcome.job.rows, outcome.job.rules, labels, schema=outcome.job.schema)
    return run(job, Options(threshold=outcome.threshold), stages)
