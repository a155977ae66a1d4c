"""A small job made of some known records and the new ones, which the pipeline's stages can work on."""

from dataclasses import replace

import numpy as np

from mfdmatch._native import Array
from mfdmatch.columns.distinct import Numbering, join_strings, mix, running_total, sorted_unique
from mfdmatch.columns.frequencies import NO_HABITS, Counts
from mfdmatch.columns.records import Records
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.job import Job

_OF_PIECES = ("gram_weights", "term_facts", "rarest_terms", "term_rows")  # these do not depend on the records


def side_by_side(known: Records, chosen: Array, new: Records) -> Records:
    """The chosen known records, which are in ascending order, and then the new ones, with equal values as one."""
    codes = known.codes[chosen]
    values = sorted_unique(codes[codes >= 0])

    def both(name: str) -> Array:
        return np.concatenate([getattr(known, name)[values], getattr(new, name)])

    own_columns = np.repeat(np.arange(len(new.engines)), np.diff(new.starts))
    columns = np.concatenate([np.searchsorted(known.starts, values, "right") - 1, own_columns])
    distinct = Numbering(mix(both("keys"), columns.view(np.uint64)))
    order = np.argsort(columns[distinct.firsts], kind="stable")
    kept, recode = distinct.firsts[order], np.append(np.argsort(order)[distinct.codes], -1).astype(np.int32)
    places = np.concatenate([np.searchsorted(values, codes), new.codes + len(values)])
    return known._replace(
        codes=recode[np.where(np.concatenate([codes, new.codes]) < 0, -1, places)],
        starts=running_total(np.bincount(columns[kept], minlength=len(known.engines))),
        text=join_strings([known.text.take(values), new.text]).take(kept),
        first_file=int(np.searchsorted(chosen, known.first_file)) if known.two_files else len(chosen) + new.size,
        keys=both("keys")[kept],
        number=both("number")[kept],
        second=both("second")[kept],
        parts=both("parts")[kept],
    )


class Corpora:
    """Applies a large table's frequencies to a few records, without going through all its counts each time."""

    def __init__(self, known: Corpus) -> None:
        self._frequencies = known.frequencies
        self._pieces = {name: getattr(known.rarity, name) for name in _OF_PIECES}
        self._counted = [Numbering(counts.keys) for counts in known.frequencies.counts]

    def of(self, job: Job) -> Corpus:
        def narrowed(column: int, counts: Counts) -> Counts:
            found = self._counted[column].find(job.records.keys[job.records.values(column)])
            found = found[found >= 0]
            return Counts(counts.present, counts.keys[found], counts.counts[found], counts.grams[:0], counts.terms[:0])

        counts = [narrowed(*entry) for entry in enumerate(self._frequencies.counts)]
        corpus = Corpus(job, replace(self._frequencies, counts=counts, habits=NO_HABITS))
        corpus.rarity = corpus.rarity._replace(**self._pieces)
        return corpus
