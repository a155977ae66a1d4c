"""Find the known records that a new one may match."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from mfdmatch._native import Array
from mfdmatch.blocking.index import Vectors
from mfdmatch.blocking.keys import Key, order_ranks, part_hashes
from mfdmatch.blocking.neighbours import RANKS, nearest_records
from mfdmatch.blocking.terms import column_terms
from mfdmatch.columns.distinct import Numbering, mix, packed_keys, running_total
from mfdmatch.columns.records import record_hashes
from mfdmatch.pipeline.corpus import Corpus

_BUDGET = 12_000  # postings read for one new record
_MOST_KEYS, RANK_BITS = 8, 24
_MOST_EQUAL = 12  # known records offered for one equal value, which guarantees may have spread over clusters


def sure_hashes(corpus: Corpus) -> list[Array]:
    """Records that share one of these hashes belong together: by a `match when` rule, or as identical rows.

    The first are for the rules with `similar` columns, which must hold as well.
    """
    records, plan = corpus.job.records, corpus.job.plan
    by_rule = [record_hashes(records, [column]) for _, column in plan.matches]
    anyone = np.ones(records.size, np.uint64)
    near = [anyone if match.column is None else record_hashes(records, [match.column]) for match in plan.near_matches]
    return [*near, *by_rule, record_hashes(records, range(plan.evidence))]


class _Sorted:
    """Records in the order of a 64-bit entry. Entries that differ only in their `loose` low bits are one block."""

    def __init__(self, entries: Array, steps: Array, loose: int = 0) -> None:
        self._records = np.argsort(entries, kind="stable").astype(np.int32)
        self._entries, self._steps, self._loose = entries[self._records], steps, np.uint64(loose)

    def around(self, entries: Array) -> Array:
        """For each entry, the records of its block at these steps from its place; -1 for none, or an entry of 0."""
        places = (np.searchsorted(self._entries, entries)[:, None] + self._steps) % len(self._entries)
        shared = ((self._entries[places] ^ entries[:, None]) >> self._loose == 0) & (entries[:, None] != 0)
        return np.where(shared, self._records[places], -1)


def _key_entries(corpus: Corpus, keys: Sequence[Key]) -> list[Array]:
    """For each key and record: the key's hash, and below it the record's rank in the key's order."""
    records, rarity, everything = corpus.job.records, corpus.rarity, slice(None)
    parts = {part: part_hashes(records, rarity, part, everything) for part in {p for key in keys for p in key.parts}}
    ranks = {order: order_ranks(records, rarity, order, everything) for order in {key.order for key in keys}}
    entries = []
    for key in keys:
        block, present = np.ones(records.size, np.uint64), ranks[key.order] >= 0
        for part in key.parts:
            block, present = block + parts[part], present & (parts[part] != 0)
        place = (ranks[key.order].clip(0) * np.float64(2**RANK_BITS - 1)).astype(np.uint64)
        entries.append((block << np.uint64(RANK_BITS) | place) * present)
    return entries


def _first_file(corpus: Corpus) -> Corpus:
    """Of two files, new rows are more of the second, and so can match only the first."""
    records, corpus = corpus.job.records, copy(corpus)
    if records.two_files:
        corpus.job = replace(corpus.job, records=records._replace(codes=records.codes[: records.first_file]))
        corpus.drop_index()
    return corpus


class Search:
    """By equal values, by tf-idf, and by the model's sorted windows, which find close numbers that tf-idf misses."""

    def __init__(self, known: Corpus, keys: Sequence[Key]) -> None:
        self._sorted = [_Sorted(hashes, np.arange(_MOST_EQUAL)) for hashes in sure_hashes(known)]
        known, self._keys = _first_file(known), [key for key in keys if key.order >= 0][:_MOST_KEYS]
        for key, entries in zip(self._keys, _key_entries(known, self._keys), strict=True):
            self._sorted.append(_Sorted(entries, np.arange(-key.window, key.window), RANK_BITS))
        self._terms: list[Numbering] = []
        if known.job.plan.evidence:
            self._choices, self._postings = known.index.choices, known.index.postings
            self._terms = [Numbering(hashes) for hashes in known.index.hashes]

    def _vectors(self, new: Corpus) -> Vectors:
        records, lengths, terms, first = new.job.records, [], [], 0
        for column, (choice, numbering) in enumerate(zip(self._choices, self._terms, strict=True)):
            starts, hashes = column_terms(records, new.rarity, column, choice)
            found = numbering.find(hashes)
            lengths.append(np.diff(starts))
            terms.append(np.where(found < 0, found, found + np.int32(first)))
            first += len(numbering.keys)
        starts, found = running_total(np.concatenate(lengths)), np.concatenate(terms)
        # As in the index, a value counts each of its terms once.
        owned = packed_keys(np.repeat(np.arange(len(starts) - 1), np.diff(starts)), found.view(np.uint32))
        once, firsts = np.full_like(found, -1), Numbering(mix(owned.view(np.uint64), 0)).firsts
        once[firsts] = found[firsts]
        return Vectors(np.ascontiguousarray(records.codes[:, : len(self._terms)]), starts, once)

    def candidates(self, new: Corpus) -> Array:
        """For each new record, some known ones, padded with -1."""
        entries = [*sure_hashes(new), *_key_entries(new, self._keys)]
        found = [lookup.around(own) for lookup, own in zip(self._sorted, entries, strict=True)]
        if self._terms:
            queries = np.arange(new.job.records.size)
            found.append(nearest_records(self._vectors(new), self._postings, queries, RANKS, _BUDGET, own=False))
        return np.hstack(found)
