"""What a job ends with, whichever method ran it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from mfdmatch._native import Array
from mfdmatch.pipeline.candidates import Blockers, find_candidates
from mfdmatch.pipeline.constraints import Clustering
from mfdmatch.pipeline.corpus import Corpus, has_pairs
from mfdmatch.pipeline.job import Job
from mfdmatch.pipeline.model import Model
from mfdmatch.scoring.verdict import Verdict

if TYPE_CHECKING:
    from mfdmatch.pipeline.answers import Teaching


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
    verdict: Verdict | None = None  # only `auto` has one
    taught_by: "Teaching | None" = None  # what its model learned from, if it had labels

    @property
    def job(self) -> Job:
        return self.corpus.job

    @cached_property
    def teaching(self) -> "Teaching | None":
        """What answers could teach, for a job that has a model and something to compare."""
        from mfdmatch.pipeline.answers import Teaching

        return self.taught_by or (Teaching(self) if self.model and has_pairs(self.job) else None)

    @cached_property
    def candidates(self) -> Array:
        """The pairs that were compared. They are found again, or every run would pay their memory."""
        return find_candidates(self.corpus, self.blockers)
