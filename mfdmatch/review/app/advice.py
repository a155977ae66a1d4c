"""When to stop answering: once answers fix only their own pairs, they have nothing more to teach."""

from collections import deque
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array
from mfdmatch.review.app.effects import effect_of
from mfdmatch.terminal import counted

_RECENT = 10
_ENOUGH = 40  # for a doubtful result, which the first answers may all leave as it was
_PLENTY = 60  # nobody is asked to go on for ever
_STILL = 0.05  # the share of rows that the recent answers may move; below it, F1 has little left to gain


class Advice(NamedTuple):
    done: bool
    progress: float  # from 0 to 1
    text: str


class _Batch(NamedTuple):
    answers_before: int
    clusters_before: Array
    answered: Array  # rows


class Settling:
    """How far the recent answers have moved the result. A row that went and came back has not moved."""

    def __init__(self) -> None:
        self._batches: deque[_Batch] = deque()
        self._answers = self._recent = self._moved = 0

    def add(self, answers: int, answered: Array, before: Array, after: Array) -> None:
        if not answers:
            return
        self._batches.append(_Batch(self._answers, before, answered))
        self._answers += answers
        while len(self._batches) > 1 and self._answers - self._batches[1].answers_before >= _RECENT:
            self._batches.popleft()
        self._recent = self._answers - self._batches[0].answers_before
        if self._recent >= _RECENT:
            answered = np.concatenate([batch.answered for batch in self._batches])
            self._moved = effect_of(self._batches[0].clusters_before, after, answered).others

    def advice(self, rows: int, has_questions: bool, doubtful: bool) -> Advice:
        warning = " The result is still doubtful, so look through the clusters, or add rules." if doubtful else ""
        if not has_questions:
            return Advice(True, 1, f"You can stop: no pair is left to ask about.{warning}")
        if self._answers < (needed := _ENOUGH if doubtful else _RECENT):
            more = f"{needed - self._answers} more" if self._answers else f"{needed} pairs"
            return Advice(False, self._answers / needed, f"Answer {more} to see whether the result holds still.")
        moved = counted(self._moved, "other row") if self._moved else "no other row"
        said = f"Your last {self._recent} answers moved {moved}"
        if self._moved <= _STILL * rows:
            return Advice(True, 1, f"You can stop. {said}, so more would fix little but their own pairs.{warning}")
        if self._answers >= _PLENTY:
            return Advice(True, 1, f"Answers are not settling this table: stop, and try rules. {said}.")
        return Advice(
            False, _STILL * rows / self._moved, f"Keep going. {said}; stop at under {_STILL:.0%} of the rows."
        )
