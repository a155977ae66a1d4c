"""What a job ends with, whichever method ran it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from mfdmatch._native import Array
from mfdmatch.pipeline.candidates import Blockers, find_candidates
from mfdmatch.pipeline.constraints import Clustering
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.job import Job
from mfdmatch.pipeline.model import Model


@dataclass(frozen=True)
class Outcome:
    corpus: Corpus
    model: Model | None  # only `auto` has one
    clustering: Clustering
    method: str
    threshold: float
    cardinality: str
    blockers: Blockers
    compared: int
    own_scores: Callable[[Array], Array]  # of rows of (lower record, higher record), by their cells alone, from 0 to 1

    @property
    def job(self) -> Job:
        return self.corpus.job

    @cached_property
    def candidates(self) -> Array:
        """The pairs that were compared. They are found again, or every run would pay their memory."""
        return find_candidates(self.corpus, self.blockers)
