"""Let a function answer the questions, such as a lookup or a language model."""

from typing import Any

import numpy as np

from mfdmatch.errors import MfdmatchError
from mfdmatch.inputs import Judge
from mfdmatch.pipeline.job import Labels, Rows
from mfdmatch.pipeline.options import Options
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.pipeline.relink import ask, relink
from mfdmatch.pipeline.timing import Stages


def check_judge(judge: object, questions: object, can_learn: bool) -> None:
    if not callable(judge):
        raise MfdmatchError(f"judge is a function of two rows, not a {type(judge).__name__}; give pairs as `labels`")
    if isinstance(questions, bool) or not isinstance(questions, int | np.integer) or questions < 0:
        raise MfdmatchError(f"questions is how many pairs the judge is asked about, 0 or more, not {questions!r}")
    if not can_learn:
        raise MfdmatchError("a judge's answers go into a new fit of method auto; leave out `method` and `model`")


def _as_dict(rows: Rows, row: int) -> dict[str, Any]:
    file = int(rows.file_of(np.array(row)))
    return rows.tables[file].cells.slice(row - sum(rows.sizes[:file]), 1).to_pylist()[0]


def judged(
    outcome: Outcome, labels: Labels, judge: Judge, questions: int, options: Options, stages: Stages
) -> tuple[Outcome, Labels]:
    """The job after the judge's answers, and all its labels, as pairs of rows."""

    def verdict(first: int, second: int) -> bool | None:
        said = judge(_as_dict(outcome.job.rows, first), _as_dict(outcome.job.rows, second))
        if said is not None and not isinstance(said, bool | np.bool_):  # "no" would count as true
            raise MfdmatchError(f"the judge said {str(said)[:80]!r}; it must return True, False or None")
        return said if said is None else bool(said)

    with stages("judge", "asking the judge"):
        answers = ask(outcome, labels, verdict, questions)
    return (relink(outcome, answers, options, stages) if len(answers) > len(labels) else outcome), answers
