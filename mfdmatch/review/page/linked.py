"""One result, as the page browses it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mfdmatch._native import Array
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.review import doubts

QUESTIONS = 200


@dataclass(frozen=True)
class Linked:
    outcome: Outcome
    cluster_of_row: Array  # numbered from 0, with no gaps
    cluster_ids: Array  # for each row, as in the output
    match_scores: Array
    more_lines: Sequence[tuple[str, str]] = ()  # for the summary

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.cluster_of_row)

    @cached_property
    def weakest(self) -> Array:
        """Each cluster's lowest score; above any score for a row alone."""
        weakest = np.where(self.sizes > 1, 1.0, 2.0)
        np.fmin.at(weakest, self.cluster_of_row, self.match_scores)
        return weakest

    @cached_property
    def questions(self) -> Array:
        """Pairs of rows, the best first."""
        return np.sort(self.outcome.job.row_of_record[doubts.questions(self.outcome, QUESTIONS)], axis=1)
