"""Small corpora made of some known records and the new ones, which the pipeline's stages can work on."""

from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mfdmatch._native import Array
from mfdmatch.columns.distinct import Numbering, join_strings, mix, running_total, sorted_unique
from mfdmatch.columns.frequencies import Counts, Frequencies, Rarity, rarity_of
from mfdmatch.columns.records import Records
from mfdmatch.pipeline.corpus import Corpus

_OF_RECORDS, _OF_RARITY = ("keys", "number", "second", "parts"), ("surprisal", "rank", "bitmaps")  # for each value


def _columns_of(records: Records, values: Array) -> Array:
    return np.searchsorted(records.starts, values, "right") - 1


def _hashes(records: Records) -> Array:
    return mix(records.keys, np.repeat(np.arange(len(records.engines), dtype=np.uint64), np.diff(records.starts)))


class Arrivals(NamedTuple):
    """New records in the known table's terms. A value that it has goes by its number and its spelling there."""

    codes: Array  # values that it lacks are numbered on from its last
    columns: Array  # of each of those values
    novel: Records  # those values alone
    rarity: Rarity


class Excerpts:
    """Cuts corpora out of a large one, at a cost that does not grow with it."""

    def __init__(self, known: Corpus) -> None:
        self._known, self._values = copy(known), Numbering(_hashes(known.job.records))
        self._known.drop_index()
        self._counted = [Numbering(counts.keys) for counts in known.frequencies.counts]

    def known_values(self, new: Records) -> Array:
        """For each of these records' values, the known one that equals it, or -1."""
        found = self._values.find(_hashes(new))
        found[found >= 0] = self._values.firsts[found[found >= 0]]
        return found

    def _rarity(self, novel: Records, columns: list[int]) -> Rarity:
        frequencies = self._known.frequencies

        def narrowed(at: int, column: int) -> Counts:
            counts, found = frequencies.counts[column], self._counted[column].find(novel.keys[novel.values(at)])
            found = found[found >= 0]
            return Counts(counts.present, counts.keys[found], counts.counts[found], counts.grams[:0], counts.terms[:0])

        counts, scales = [narrowed(*entry) for entry in enumerate(columns)], [frequencies.scales[at] for at in columns]
        return rarity_of(novel, Frequencies(frequencies.records, counts, scales))

    def arrivals(self, new: Records) -> Arrivals:
        numbers = self.known_values(new)
        values = np.flatnonzero(numbers < 0)
        numbers[values] = len(self._known.job.records.keys) + np.arange(len(values))
        columns = _columns_of(new, values)
        used = sorted_unique(columns.copy())
        novel = new._replace(
            engines=new.engines[used],
            starts=running_total(np.bincount(columns)[used]),
            text=new.text.take(values),
            **{name: getattr(new, name)[values] for name in _OF_RECORDS},
        )
        codes = np.append(numbers, np.int32(-1))[new.codes]
        return Arrivals(codes, columns, novel, self._rarity(novel, used[used < len(self._counted)].tolist()))

    def corpus(self, chosen: Array, new: Arrivals) -> Corpus:
        """The chosen known records, which are in ascending order, and then the new ones."""
        corpus = copy(self._known)
        known, rarity = corpus.job.records, corpus.rarity
        codes = np.concatenate([known.codes[chosen], new.codes])
        used = sorted_unique(codes[codes >= 0])
        values = used[: len(used) - len(new.columns)]
        columns = np.concatenate([_columns_of(known, values), new.columns])
        order = np.argsort(columns, kind="stable")
        recode = np.append(np.argsort(order), -1).astype(np.int32)

        def both(ours: tuple, theirs: tuple, names: tuple[str, ...]) -> dict[str, Any]:
            return {name: np.concatenate([getattr(ours, name)[values], getattr(theirs, name)])[order] for name in names}

        records = known._replace(
            codes=recode[np.where(codes < 0, -1, np.searchsorted(used, codes))],
            starts=running_total(np.bincount(columns, minlength=len(known.engines))),
            text=join_strings([known.text.take(values), new.novel.text]).take(order),
            first_file=int(np.searchsorted(chosen, known.first_file)) if known.two_files else len(codes),
            **both(known, new.novel, _OF_RECORDS),
        )
        corpus.job = replace(corpus.job, records=records)
        corpus.rarity = rarity._replace(**both(rarity, new.rarity, _OF_RARITY))
        return corpus
