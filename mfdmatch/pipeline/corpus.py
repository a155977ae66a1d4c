"""A job's records with their frequencies applied: ready to be compared and searched."""

from functools import cached_property

import numpy as np

from mfdmatch._native import Array
from mfdmatch.blocking.index import Index, build_index
from mfdmatch.blocking.neighbours import RANKS, nearest_records
from mfdmatch.blocking.pairs import neighbour_keys
from mfdmatch.blocking.terms import choose_terms
from mfdmatch.columns.frequencies import Frequencies, fit_frequencies, rarity_of
from mfdmatch.columns.records import HANDFUL
from mfdmatch.comparing.compare import Comparer, plan_comparisons, pooled_columns
from mfdmatch.pipeline.job import Job

SMALL = 12_000  # up to this many records, the neighbour search is cheap enough to run for all
_SEARCH_WORK = 20_000_000  # postings read in one search, while each query gets from 1,000 to 12,000


class Corpus:
    def __init__(self, job: Job, frequencies: Frequencies | None = None) -> None:
        self.job, plan = job, job.plan
        pooled = pooled_columns(plan)
        by_words = [way == "words" or at in pooled for at, way in enumerate(plan.comparators)]
        self.frequencies = frequencies or fit_frequencies(job.records, by_words)
        self.rarity = rarity_of(job.records, self.frequencies)

    @cached_property
    def index(self) -> Index:
        records, plan = self.job.records, self.job.plan
        return build_index(
            records, self.rarity, choose_terms(records, self.frequencies, plan.comparators), plan.weights
        )

    def drop_index(self) -> None:
        self.__dict__.pop("index", None)

    def comparer(self, swaps: list[tuple[int, int]]) -> Comparer:
        return Comparer(self.job.records, self.rarity, self.job.plan, plan_comparisons(self.job.plan, swaps))

    def neighbours(self, queries: Array, ranks: Array) -> Array:
        records = self.job.records
        if records.size <= HANDFUL:  # every record is every other's neighbour
            others = np.arange(records.size, dtype=np.int32)
            same_file = (queries[:, None] < records.first_file) == (others < records.first_file)
            found = np.where(same_file if records.two_files else queries[:, None] == others, -1, others)
            return np.pad(found, ((0, 0), (0, len(ranks))), constant_values=-1)
        budget = min(max(_SEARCH_WORK // max(len(queries), 1), 1000), 4000 + self.job.records.size // 100, 12_000)
        return nearest_records(
            self.index.vectors, self.index.postings, queries, ranks, budget, int(self.job.records.two_files)
        )

    def neighbour_pairs(self) -> Array:
        """Every record in focus with its neighbours, as sorted pair keys."""
        queries = np.arange(self.job.records.size, dtype=np.int32)
        queries = queries if self.job.focus is None else queries[self.job.focus]
        ranks = RANKS if len(queries) <= 200_000 else RANKS[[0, 1, 2, 3, 5, 8, 12, 17]]
        return neighbour_keys(queries, self.neighbours(queries, ranks))


def has_pairs(job: Job) -> bool:
    records = job.records
    return job.plan.evidence > 0 and (0 < records.first_file < records.size if records.two_files else records.size > 1)
