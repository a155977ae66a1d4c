"""The frequencies of the whole table: shards count their values, and the counts are added up by value."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
from dask.delayed import Delayed

from mfdmatch._native import Array
from mfdmatch.columns.distinct import Numbering
from mfdmatch.columns.frequencies import SCALE_SAMPLE, Counts, Frequencies, count_columns
from mfdmatch.columns.records import first_records
from mfdmatch.columns.terms import term_slots
from mfdmatch.distributed.arrays import column, joined, sorted_by, table_of, taken
from mfdmatch.distributed.setting import Setting
from mfdmatch.distributed.shards import Shards
from mfdmatch.distributed.shuffle import by_hash, shuffle
from mfdmatch.distributed.tasks import each, keep, merged_by, task, unzipped

Totals = list[tuple[int, Array, Array]]  # for each column: its values, grams and terms

_MOST_VALUES = 8_000_000  # every worker holds the counts, so beyond these the less common values pass as rarest


def _sampled(sample: pa.Table, setting: Setting) -> Frequencies:
    return setting.corpus(sorted_by(sample, "record"), None).frequencies


def _as_table(counts: list[Counts]) -> pa.Table:
    return joined([
        table_of(column=np.full(len(one.keys), at, np.int16), key=one.keys, count=one.counts.astype(np.int32))
        for at, one in enumerate(counts)
    ])  # fmt: skip


def _count(rows: pa.Table, sampled: Frequencies, setting: Setting, records: int) -> tuple[pa.Table, Totals]:
    slots = [(len(one.grams), term_slots(records) * bool(len(one.terms))) for one in sampled.counts]
    counts = count_columns(setting.job(rows).records, slots)
    return _as_table(counts), [(one.present, one.grams, one.terms) for one in counts]


def _of_column(values: pa.Table, at: int) -> tuple[Array, Array]:
    own = column(values, "column") == at
    return column(values, "key")[own], column(values, "count")[own]


def _add_up(values: pa.Table, columns: int, most: int) -> pa.Table:
    sums = []
    for keys, counts in (_of_column(values, at) for at in range(columns)):
        numbering = Numbering(keys)
        sums.append(
            Counts(0, numbering.keys, np.bincount(numbering.codes, counts), counts[:0], counts[:0]).without_rarest()
        )
    kept = _as_table(sums)
    return taken(kept, np.lexsort((column(kept, "key"), -column(kept, "count")))[:most])


def _add_totals(parts: list[Totals]) -> Totals:
    return [tuple(map(sum, zip(*own, strict=True))) for own in zip(*parts, strict=True)]  # type: ignore[misc]


def _gather(sums: list[pa.Table], totals: Totals, sampled: Frequencies, records: int) -> Frequencies:
    values = joined(sums)
    counts = [Counts(present, *_of_column(values, at), *pieces) for at, (present, *pieces) in enumerate(totals)]
    return replace(sampled, records=records, counts=counts)


def count_values(shards: Shards) -> Delayed:
    """Scales come from the sample that one machine takes, and counts from every record."""
    layout, count = shards.layout, shards.layout.shards
    (sample,) = shards.fetch([task(first_records, layout.file_sizes, SCALE_SAMPLE)])
    ((sampled,),) = keep("counting values", [task(_sampled, sample, shards.shared)])
    counts, totals = unzipped(each(_count, shards.rows, sampled, shards.shared, layout.total), 2)
    buckets = shuffle(counts, "key", by_hash(count), count)
    sums = each(_add_up, buckets, shards.setting.plan.evidence, _MOST_VALUES // count)
    in_all = merged_by(_add_totals, totals, 32)
    return keep("counting values", [task(_gather, sums, in_all, sampled, layout.total)])[0][0]
