"""Merge identical rows into records, and deal those into shards by ranges of their hash."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
from dask.delayed import Delayed

from mfdmatch._native import Array
from mfdmatch.columns.distinct import Numbering, hash_cells
from mfdmatch.columns.records import distinct_rows, record_hashes
from mfdmatch.distributed.arrays import column, joined, places_in, rows_with, sorted_by, table_of, taken, with_columns
from mfdmatch.distributed.setting import Setting, value_columns, value_keys
from mfdmatch.distributed.shuffle import Route, by_hash, fetch, shuffle
from mfdmatch.distributed.survey import Place, Survey
from mfdmatch.distributed.tasks import Parts, each, keep, shared, unzipped, values
from mfdmatch.pipeline.corpus import SMALL
from mfdmatch.tables import Table

Unparsed = dict[str, tuple[int, list[str]]]


def _shard_of(ends: Array, count: int, records: Array) -> Array:
    return np.searchsorted(ends, records, side="right") % count


@dataclass(frozen=True)
class Layout:
    counts: Array  # file, shard -> records. More than two files are as one.

    @property
    def file_sizes(self) -> tuple[int, int]:
        return int(self.counts[0].sum()), int(self.counts[1].sum())

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    @property
    def shards(self) -> int:
        return self.counts.shape[1]

    @property
    def route(self) -> Route:
        """From records to their shards."""
        return partial(_shard_of, np.cumsum(self.counts), self.shards)

    def records(self, shard: int) -> Array:
        spans = zip(np.cumsum(self.counts).reshape(2, -1)[:, shard], self.counts[:, shard], strict=True)
        return np.concatenate([np.arange(end - count, end, dtype=np.int32) for end, count in spans])


@dataclass(frozen=True)
class Shards:
    setting: Setting
    shared: Delayed  # the same on the workers
    layout: Layout
    rows: Parts  # for each shard, its records as a travelling table
    records: Parts  # for each piece, each row's `record`
    values: Array  # for each column, how many distinct ones it has
    unparsed: Unparsed

    @property
    def fit_one_task(self) -> bool:
        return self.layout.total <= max(SMALL, self.setting.sizes.rows * (self.layout.shards <= 4))

    def with_setting(self, setting: Setting) -> "Shards":
        return replace(self, setting=setting, shared=shared(setting))

    def fetch(self, wanted: Parts, holders: Parts | None = None) -> Parts:
        """For each array of records their rows, or what else the shards hold about them."""
        return fetch(wanted, holders or self.rows, "record", self.layout.route)


def _by_top_bits(count: int, hashes: Array) -> Array:
    return (hashes >> np.uint64(32)) * np.uint64(count) >> np.uint64(32)


def _send(table: Table, place: Place, setting: Setting) -> tuple[pa.Table, Array, pa.Table, Unparsed]:
    """One row for each of a piece's records, so that a million copies of a row do not swamp a shard.

    Also the row that is sent in each row's place, the piece's values, and its cells that did not parse.
    """
    rows = with_columns(setting.travelling(table, place.side), row=place.rows)
    job, _, columns = setting.prepared(rows, alone=np.append(setting.labels.same, setting.labels.different))
    records, order = job.records, np.argsort(job.row_of_record)
    hashes, copies = record_hashes(records, range(len(job.plan.fields))), np.bincount(job.record_of_row)
    sent = with_columns(
        taken(rows, job.row_of_record[order]), hash=hashes[order], copies=copies[order].astype(np.int32)
    )
    respelled = np.concatenate([records.keys[:0], *(keys for own in columns for keys in own.respelled)])
    spelled = table_of(
        key=value_keys(records), column=value_columns(records), respelled=places_in(respelled, records.keys) >= 0
    )
    spelled = spelled.append_column("text", records.text.to_arrow())
    return sent, place.rows[job.row_of_record[job.record_of_row]], spelled, job.unparsed


def _spellings(spelled: pa.Table, columns: int, most_bytes: int) -> tuple[pa.Table, Array]:
    """The spelling that one machine keeps, of each value that has several; and each column's number of values."""
    keys, hashes = Numbering(column(spelled, "key")), hash_cells(spelled["text"])
    differs = column(spelled, "respelled") | (hashes != hashes[keys.firsts][keys.codes])
    rivals = np.flatnonzero(np.isin(keys.codes, keys.codes[differs]))
    rivals = rivals[np.argsort(hashes[rivals])]
    usual = taken(spelled.select(["key", "text"]), rivals[np.unique(keys.codes[rivals], return_index=True)[1]])
    kept = np.arange(min(len(usual), len(usual) * most_bytes // max(usual.nbytes, 1)))
    return taken(usual, kept), np.bincount(column(spelled, "column")[keys.firsts], minlength=columns)


def _identify(rows: pa.Table, shard: int, setting: Setting, route: Route, frozen: bool) -> tuple[pa.Table, pa.Table]:
    """Copies that must stay apart get new hashes, now that they have met. Gives the rows that stay, and that leave."""

    def content_of(labelled: Array) -> Array:  # a row of another shard has no copy here
        places, met = places_in(column(rows, "row"), labelled), np.append(column(rows, "hash"), np.uint64(0))
        return np.where(places >= 0, met[places], labelled.astype(np.uint64))

    alone = setting.labels.different if frozen else setting.labels.parted_from_copies(content_of)
    hashes = setting.prepared(rows, alone=alone)[1]
    rows, stays = with_columns(rows.drop_columns("id"), hash=hashes), route(hashes) == shard
    return taken(rows, stays), taken(rows, ~stays)


def _merge(stayed: pa.Table, came: pa.Table, setting: Setting) -> tuple[pa.Table, pa.Table, list[int]]:
    rows = sorted_by(joined([stayed, came]), "row")
    first_file = int((column(rows, "row") < setting.files.starts[1 if setting.two_files else -1]).sum())
    places = distinct_rows(column(rows, "hash"), first_file)[1]
    firsts, copies = np.unique(places, return_index=True)[1], np.bincount(places, column(rows, "copies"))
    records = with_columns(taken(rows.drop_columns("hash"), firsts), copies=copies.astype(np.int32))
    counts = [int((firsts < first_file).sum()), int((firsts >= first_file).sum())]
    return records, table_of(row=column(rows, "row"), place=places), counts


def _number(rows: pa.Table, arrivals: pa.Table, shard: int, layout: Layout) -> tuple[pa.Table, pa.Table]:
    records = layout.records(shard)
    return with_columns(rows, record=records), table_of(
        row=column(arrivals, "row"), record=records[column(arrivals, "place")]
    )


def _records_of(arrivals: pa.Table, leaders: Array) -> pa.Table:
    return rows_with(arrivals, "row", leaders).select(["record"])


def _labelled_records(records: pa.Table, place: Place, rows: Array) -> Array:
    return column(records, "record")[place.places_of(rows)]


def _added_up(parts: list[Unparsed]) -> Unparsed:
    counts: Counter[str] = Counter()
    for part in parts:
        counts.update({name: count for name, (count, _) in part.items()})
    examples = {name: shown for part in reversed(parts) for name, (_, shown) in part.items()}
    return {name: (count, examples[name]) for name, count in counts.items()}


def make_shards(survey: Survey, setting: Setting, frozen: bool = False) -> Shards:
    count, labels = survey.parts(setting.sizes), setting.labels
    route, shards = partial(_by_top_bits, count), range(count)
    sent, leaders, spelled, unparsed = unzipped(survey.each(_send, setting), 4)
    spelled = shuffle(spelled, "key", by_hash(count), count)
    spellings = each(_spellings, spelled, len(setting.plan.fields), setting.sizes.sample_bytes // count)
    stayed, left = unzipped(each(_identify, shuffle(sent, "hash", route, count), shards, setting, route, frozen), 2)
    stayed, left, leaders, spellings, unparsed = keep("reading the columns", stayed, left, leaders, spellings, unparsed)
    merged = unzipped(each(_merge, stayed, shuffle(left, "hash", route, count), setting), 3)
    del stayed  # the workers free what nothing here refers to
    rows, arrivals, counts = keep("merging identical rows", *merged)
    del merged
    layout = Layout(np.array(values("counting records", counts), np.int64).T.copy())
    rows, arrivals = unzipped(each(_number, rows, arrivals, shards, layout), 2)
    records = each(_records_of, shuffle(arrivals, "row", survey.route, len(leaders)), leaders)
    rows, records = keep("numbering records", rows, records)
    if len(named := np.unique(np.append(labels.same, labels.different))):
        found = np.concatenate(
            values("finding the labelled rows", each(_labelled_records, records, survey.places, named))
        )
        labels = replace(
            labels, same=named.searchsorted(labels.same), different=named.searchsorted(labels.different)
        ).mapped(found)
    usual, distinct = zip(*values("reading the columns", spellings), strict=True)
    setting, cells = (
        replace(setting, labels=labels, spellings=joined(usual)),
        _added_up(values("counting cells", unparsed)),
    )
    return Shards(setting, shared(setting), layout, rows, records, np.sum(distinct, axis=0), cells)
