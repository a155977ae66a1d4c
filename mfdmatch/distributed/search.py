"""The neighbours that one machine would find for a few records, from an index that stays in its shards.

A search reads a bounded number of postings, whatever the table's size. So each query's reads are planned where it
lives, every shard sends its part of those, and the single-machine search ranks what arrives.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from dask.delayed import Delayed

from mfdmatch._native import Array
from mfdmatch.blocking.index import Postings, Vectors, Whole, build_index, column_factor, term_weights
from mfdmatch.blocking.neighbours import nearest_records, planned_reads
from mfdmatch.blocking.terms import TermChoice, choose_terms
from mfdmatch.columns.distinct import Numbering, mix, packed_keys, running_total, stretches
from mfdmatch.columns.frequencies import Frequencies
from mfdmatch.distributed.arrays import column, hashed, joined, places_in, sorted_by, table_of, taken
from mfdmatch.distributed.setting import Setting
from mfdmatch.distributed.shards import Layout, Shards
from mfdmatch.distributed.shuffle import added_up, by_range, shuffle
from mfdmatch.distributed.sizes import parts_for
from mfdmatch.distributed.tasks import Parts, each, keep, task, unzipped, values
from mfdmatch.pipeline.corpus import search_budget

_NO_BUDGET = 2**40
_LEADING = 1000  # records that terms are chosen by


class _Index(NamedTuple):
    records: Array
    terms: pa.Table  # `key`, and how many records of the `first` and the `second` file have it in all
    vectors: Vectors
    postings: Postings


def _choices(rows: pa.Table, frequencies: Frequencies, setting: Setting) -> list[TermChoice]:
    return choose_terms(setting.job(sorted_by(rows, "record")).records, frequencies, setting.plan.comparators)


def _terms(
    rows: pa.Table, frequencies: Frequencies, setting: Setting, choices: list[TermChoice]
) -> tuple[pa.Table, list[Array]]:
    corpus = setting.corpus(rows, frequencies)
    index = build_index(corpus.job.records, corpus.rarity, choices, corpus.job.plan.weights)
    starts, keys = index.postings.starts, np.concatenate([mix(hashed(own), at) for at, own in enumerate(index.hashes)])
    first = np.diff(running_total(index.postings.records < index.postings.first_file)[starts])
    return table_of(
        key=keys, first=first.astype(np.int32), second=(np.diff(starts) - first).astype(np.int32)
    ), index.hashes


def _by_column(terms: pa.Table, hashes: list[Array]) -> list[Array]:
    return np.split(column(terms, "first") + column(terms, "second"), np.cumsum(list(map(len, hashes)))[:-1])


def _total_weights(own: pa.Table, sums: pa.Table, hashes: list[Array], records: int) -> Array:
    columns = zip(_by_column(own, hashes), hashes, _by_column(sums, hashes), strict=True)
    return np.array(
        [(here * term_weights(terms, in_all, records)).sum(dtype=np.float64) for here, terms, in_all in columns]
    )


def _factors(totals: list[Array], frequencies: Frequencies, setting: Setting) -> list[np.float32]:
    present = (counts.present for counts in frequencies.counts)
    return list(map(column_factor, np.sum(totals, axis=0).tolist(), present, setting.plan.weights))


def _index(
    rows: pa.Table,
    own: pa.Table,
    sums: pa.Table,
    hashes: list[Array],
    frequencies: Frequencies,
    setting: Setting,
    choices: list[TermChoice],
    factors: list[np.float32],
    distinct: Array,
) -> _Index:
    corpus, counts = setting.corpus(rows, frequencies), _by_column(sums, hashes)
    whole = Whole(lambda at, terms: term_weights(terms, counts[at], frequencies.records) * factors[at], distinct)
    index = build_index(corpus.job.records, corpus.rarity, choices, corpus.job.plan.weights, whole)
    return _Index(column(rows, "record"), sums.append_column("key", own["key"]), index.vectors, index.postings)


def index_shards(shards: Shards, frequencies: Delayed) -> Parts:
    """Each shard's index, with the term weights of the whole table."""
    setting, doing = shards.shared, "indexing"
    ((choices,),) = keep(doing, [task(_choices, *shards.fetch([task(np.arange, _LEADING)]), frequencies, setting)])
    own, hashes = keep(doing, *unzipped(each(_terms, shards.rows, frequencies, setting, choices), 2))
    (sums,) = keep(doing, added_up(own))
    factors = task(_factors, each(_total_weights, own, sums, hashes, shards.layout.total), frequencies, setting)
    return keep(
        doing, each(_index, shards.rows, own, sums, hashes, frequencies, setting, choices, factors, shards.values)
    )[0]


def _plan(index: _Index, queries: Array, layout: Layout, two_files: bool) -> pa.Table:
    """The reads of those queries that are in this shard."""
    (first_file, _), total, places = layout.file_sizes, layout.total, places_in(index.records, queries)
    searched = [("second", first_file, total), ("first", 0, first_file)] if two_files else [("first", 0, total)]
    lengths = [index.postings._replace(starts=running_total(column(index.terms, name))) for name, _, _ in searched]
    plans, budget = [np.empty((0, 4), np.int64)], search_budget(len(queries), total)
    for at in np.flatnonzero(places >= 0):
        side = int(queries[at] >= first_file)
        where = int(queries[at]) / total, *searched[side][1:]
        plans.append(np.insert(planned_reads(index.vectors, lengths[side], places[at], where, budget), 0, at, axis=1))
    query, terms, low, high = np.concatenate(plans).T
    keys, weights = column(index.terms, "key")[terms], index.postings.weights[terms]
    return taken(
        table_of(query=query, key=keys, weight=weights, low=low, high=high, draw=index.postings.draws[places[query]]),
        high > low,
    )


def _by_query(plans: list[pa.Table]) -> pa.Table:
    return joined(plans).sort_by("query")


def _read(index: _Index, reads: pa.Table) -> pa.Table:
    postings, terms = index.postings, places_in(column(index.terms, "key"), column(reads, "key"))
    ordered = packed_keys(np.repeat(np.arange(len(postings.weights)), np.diff(postings.starts)), postings.records)
    starts, stops = (
        np.searchsorted(ordered, packed_keys(terms, np.searchsorted(index.records, column(reads, end))))
        for end in ("low", "high")
    )
    places, read = stretches(starts, stops - starts)
    found = postings.records[places]
    return table_of(
        read=read.astype(np.int32),
        record=index.records[found],
        scale=postings.scales[found],
        draw=postings.draws[found],
    )


def _rank(found: pa.Table, batch: Array, reads: pa.Table, queries: Array, ranks: Array) -> Array:
    """Search a small index, in which each read is a term of its own, and the queries are the first records."""
    found, asked = taken(found, np.argsort(column(found, "read"), kind="stable")), column(reads, "query")
    records = np.append(queries, column(found, "record"))
    numbering = Numbering(hashed(records))
    codes = numbering.codes[len(queries) :]
    scales, draws = np.ones(len(numbering.keys), np.float32), np.zeros(len(numbering.keys), np.int32)
    scales[codes], draws[codes], draws[asked] = column(found, "scale"), column(found, "draw"), column(reads, "draw")
    terms = np.searchsorted(asked, np.arange(len(queries) + 1)), np.arange(len(asked), dtype=np.int32)
    starts = running_total(np.bincount(column(found, "read"), minlength=len(asked)))
    postings = Postings(starts, codes, column(reads, "weight"), scales, draws, len(scales))
    vectors = Vectors(np.arange(len(queries), dtype=np.int32)[:, None], *terms)
    return np.append(records[numbering.firsts], -1)[nearest_records(vectors, postings, batch, ranks, _NO_BUDGET)]


def neighbours(shards: Shards, index: Parts, queries: Array, ranks: Array) -> Array:
    layout, doing = shards.layout, "finding the anchors' neighbours"
    ((reads,),) = keep(doing, [task(_by_query, each(_plan, index, queries, layout, shards.setting.two_files))])
    work = len(queries) * search_budget(len(queries), layout.total)
    count = min(parts_for(work, shards.setting.sizes.entries), 2 * layout.shards, max(len(queries), 1))
    batches = np.array_split(np.arange(len(queries)), count)
    (asked,) = values(doing, [task(column, reads, "query")])
    route = by_range(np.searchsorted(asked, [batch[0] for batch in batches[1:]]))
    found = shuffle(each(_read, index, reads), "read", route, count)
    return np.concatenate(values(doing, each(_rank, found, batches, reads, queries, ranks)))
