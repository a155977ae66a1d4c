"""A job's records with their frequencies applied: ready to be compared and searched."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array
from mfdmatch.blocking.index import Index, build_index
from mfdmatch.blocking.learn_keys import Population
from mfdmatch.blocking.neighbours import RANKS, nearest_records
from mfdmatch.blocking.pairs import neighbour_keys, pair_keys
from mfdmatch.blocking.terms import choose_terms
from mfdmatch.columns.frequencies import Frequencies, Rarity, fit_frequencies, rarity_of, with_habits
from mfdmatch.columns.meaning import IDENTIFIER, PERSON_NAMES
from mfdmatch.columns.normalise import JOINT
from mfdmatch.columns.records import first_records
from mfdmatch.comparing.compare import Comparer
from mfdmatch.comparing.comparisons import plan_comparisons, pooled_columns
from mfdmatch.comparing.memo import new_memo
from mfdmatch.comparing.vector import Compared
from mfdmatch.pipeline.job import Job

SMALL = 12_000  # up to this many records, the neighbour search is cheap enough to run for all
_SEARCH_WORK = 20_000_000  # postings read in one search, while each query gets from 1,000 to 12,000


def _has_terms(job: Job, column: int) -> bool:
    """Whether a column that is compared by edits is worth matching term by term too."""
    if job.plan.comparators[column] != "edits":
        return False
    values = job.records.codes[first_records(job.records.file_sizes, 500), column]
    text = job.records.text.take(values[values >= 0])
    return job.plan.meanings[column] in (*PERSON_NAMES, IDENTIFIER) or 10 * int((text.data <= JOINT).sum()) > text.size


def search_budget(queries: int, records: int) -> int:
    return min(max(_SEARCH_WORK // max(queries, 1), 1000), 4000 + records // 100, 12_000)


class ComparedPairs(NamedTuple):
    keys: Array  # in order
    compared: Compared

    def find(self, pairs: Array) -> Array:
        """The place of each pair, or -1."""
        wanted = pair_keys(*pairs.T)
        places = np.searchsorted(self.keys, wanted).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == wanted, places, -1)


class Corpus:
    sampled: ComparedPairs | None = None  # in a small table, fitting has compared most of the candidates already
    _memo: tuple[Rarity, Array] | None = None

    def __init__(self, job: Job, frequencies: Frequencies | None = None) -> None:
        self.job, plan = job, job.plan
        pooled = pooled_columns(plan)
        by_words = [way == "words" or at in pooled for at, way in enumerate(plan.comparators)]
        by_terms = [words or _has_terms(job, at) for at, words in enumerate(by_words)] if not frequencies else []
        self.frequencies = frequencies or fit_frequencies(job.records, by_words, by_terms)
        self.rarity = rarity_of(job.records, self.frequencies)
        self.population = Population(job.records.file_sizes, job.records.file_sizes)

    def learn_habits(self, swaps: list[tuple[int, int]], near: Array) -> None:
        self.frequencies = replace(self.frequencies, habits=self.comparer(swaps).term_habits(near))
        self.rarity = with_habits(self.rarity, self.frequencies)

    @cached_property
    def index(self) -> Index:
        records, plan = self.job.records, self.job.plan
        return build_index(
            records, self.rarity, choose_terms(records, self.frequencies, plan.comparators), plan.weights
        )

    def drop_index(self) -> None:
        self.__dict__.pop("index", None)

    def comparer(self, swaps: list[tuple[int, int]]) -> Comparer:
        records, plan = self.job.records, self.job.plan
        if not self._memo or self._memo[0] is not self.rarity:  # a copy of the corpus may have other values
            self._memo = self.rarity, new_memo(records)
        return Comparer(records, self.rarity, plan, plan_comparisons(plan, swaps), self._memo[1])

    def neighbours(self, queries: Array, ranks: Array) -> Array:
        records = self.job.records
        if records.size <= len(RANKS):  # every record is every other's neighbour
            others = np.arange(records.size, dtype=np.int32)
            same_file = (queries[:, None] < records.first_file) == (others < records.first_file)
            found = np.where(same_file if records.two_files else queries[:, None] == others, -1, others)
            return np.pad(found, ((0, 0), (0, len(ranks))), constant_values=-1)
        budget = search_budget(len(queries), records.size)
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
