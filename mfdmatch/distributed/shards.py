"""Merge identical rows into records, and deal those into shards by ranges of their content hash."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.columns.records import record_hashes
from mfdmatch.distributed.setting import Setting
from mfdmatch.distributed.shuffle import Route, column, joined, shuffle, table_of, taken, with_columns
from mfdmatch.distributed.sizes import parts_for
from mfdmatch.distributed.survey import Place, Survey
from mfdmatch.distributed.tasks import Later, Runner
from mfdmatch.tables import Table

Unparsed = dict[str, tuple[int, list[str]]]


def _shard_of(ends: Array, count: int, records: Array) -> Array:
    return np.searchsorted(ends, records, side="right") % count


@dataclass(frozen=True)
class Layout:
    counts: Array  # file, shard -> records

    @property
    def starts(self) -> Array:
        return np.cumsum(self.counts).reshape(self.counts.shape) - self.counts

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    @property
    def first_file(self) -> int:
        return int(self.counts[0].sum())

    @property
    def shards(self) -> int:
        return self.counts.shape[1]

    @property
    def route(self) -> Route:
        """From records to their shards."""
        return partial(_shard_of, np.cumsum(self.counts), self.shards)

    def records(self, shard: int) -> Array:
        spans = zip(self.starts[:, shard], self.counts[:, shard], strict=True)
        return np.concatenate([np.arange(start, start + count, dtype=np.int32) for start, count in spans])


@dataclass(frozen=True)
class Shards:
    setting: Setting
    layout: Layout
    rows: list[Later]  # for each shard, its records as a travelling table
    arrivals: list[Later]  # for each shard: `row`, `copies` and the `place` among its records of each row sent to it
    leaders: list[Later]  # for each piece and each of its rows, the row that was sent in its place
    unparsed: Unparsed

    @property
    def fit_one_task(self) -> bool:
        return self.layout.total <= self.setting.sizes.rows and self.layout.shards <= 4


def _send(table: Table, place: Place, setting: Setting, shards: int) -> tuple[pa.Table, Array, Unparsed]:
    """One row for each of a piece's records, so that a million copies of a row do not swamp a shard."""
    numbers = np.arange(place.start, place.start + place.rows, dtype=np.int32)
    rows = with_columns(pa.table(setting.travelling(table, place.side)), row=numbers)
    job = setting.prepared(rows, alone=np.append(setting.labels.same, setting.labels.different))
    hashes = record_hashes(job.records, range(len(job.plan.fields))) - np.uint64(1)  # blank rows go last
    shard = ((hashes >> np.uint64(32)) * np.uint64(shards) >> np.uint64(32)).astype(np.int32)
    order, copies = np.argsort(job.row_of_record), np.bincount(job.record_of_row).astype(np.int32)
    sent = with_columns(taken(rows, job.row_of_record[order]), shard=shard[order], copies=copies[order])
    return sent, numbers[job.row_of_record[job.record_of_row]], job.unparsed


def _merge(rows: pa.Table, setting: Setting) -> tuple[pa.Table, pa.Table, list[int]]:
    job = setting.prepared(rows, alone=setting.labels.different)
    arrivals = with_columns(rows.select(["row", "copies"]), place=job.record_of_row)
    counts = [job.records.first_file, job.records.size - job.records.first_file]
    return taken(rows.drop_columns(["id", "shard", "copies"]), job.row_of_record), arrivals, counts


def _number(rows: pa.Table, layout: Layout, shard: int) -> pa.Table:
    return with_columns(rows, record=layout.records(shard))


def _records_of(arrivals: pa.Table, rows: Array, layout: Layout, shard: int) -> pa.Table:
    found = taken(arrivals, np.isin(column(arrivals, "row"), rows))
    return table_of(row=column(found, "row"), record=layout.records(shard)[column(found, "place")])


def _labelled_records(runner: Runner, shards: Shards) -> Setting:
    labels, layout = shards.setting.labels, shards.layout
    rows = np.unique(np.append(labels.same, labels.different))
    if not len(rows):
        return shards.setting
    calls = [Later(_records_of, arrivals, rows, layout, at) for at, arrivals in enumerate(shards.arrivals)]
    records = column(joined(runner.values("finding the labelled rows", calls)).sort_by("row"), "record")
    places = replace(labels, same=rows.searchsorted(labels.same), different=rows.searchsorted(labels.different))
    return replace(shards.setting, labels=places.mapped(records))


def _added_up(parts: list[Unparsed]) -> Unparsed:
    counts: Counter[str] = Counter()
    for part in parts:
        counts.update({name: count for name, (count, _) in part.items()})
    examples = {name: shown for part in reversed(parts) for name, (_, shown) in part.items()}
    return {name: (count, examples[name]) for name, count in counts.items()}


def make_shards(runner: Runner, survey: Survey, setting: Setting) -> Shards:
    count = max(parts_for(sum(survey.file_rows), setting.sizes.rows), parts_for(survey.bytes, setting.sizes.bytes))
    sends = survey.each(_send, setting, count)
    merges = [Later(_merge, part, setting) for part in shuffle([send[0] for send in sends], "shard", np.asarray, count)]
    leaders, unparsed = ([send[at] for send in sends] for at in (1, 2))
    rows, arrivals, counts = ([merge[at] for merge in merges] for at in range(3))
    runner.keep("reading the columns", leaders, unparsed, rows, arrivals, counts)
    layout = Layout(np.array(runner.values("counting records", counts), np.int64).T.copy())
    rows = [Later(_number, part, layout, at) for at, part in enumerate(rows)]
    runner.keep("numbering records", rows)
    shards = Shards(setting, layout, rows, arrivals, leaders, _added_up(runner.values("counting cells", unparsed)))
    return replace(shards, setting=_labelled_records(runner, shards))
