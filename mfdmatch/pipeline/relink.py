"""Run a finished job again with more answers, and gather those from a judge."""

from collections.abc import Callable

import numpy as np

from mfdmatch._native import Array
from mfdmatch.pipeline.job import Labels, no_pairs, prepare
from mfdmatch.pipeline.options import Options
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.pipeline.run import answered, run
from mfdmatch.pipeline.timing import Stages


def relink(outcome: Outcome, labels: Labels, options: Options, stages: Stages) -> Outcome:
    """As `run` with these labels, which are all the answers so far as pairs of rows, but without fitting again."""
    job = outcome.job
    if outcome.teaching is None or len(labels.parted_from_copies(job.record_of_row.take)):  # the records change
        return run(prepare(job.rows, job.rules, labels, options.cardinality, job.schema), options, stages)
    return answered(outcome.teaching, labels.mapped(job.record_of_row), options, stages)


def ask(outcome: Outcome, labels: Labels, judge: Callable[[int, int], bool | None], count: int) -> Labels:
    """The labels, and after them what a judge says of pairs of rows. Each question follows from the answers so far."""
    job, passed = outcome.job, no_pairs()
    for _ in range(count if outcome.teaching else 0):
        assert outcome.teaching
        pair: Array = outcome.teaching.questions(labels.mapped(job.record_of_row), 1, passed)
        if not len(pair):
            break
        rows = np.sort(job.row_of_record[pair], axis=1)
        if (is_same := judge(*rows[0].tolist())) is None:
            passed = np.concatenate([passed, pair])
        elif is_same:
            labels = Labels(np.concatenate([labels.same, rows]), labels.different)
        else:
            labels = Labels(labels.same, np.concatenate([labels.different, rows]))
    return labels
