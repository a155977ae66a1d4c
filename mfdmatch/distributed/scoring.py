"""Score each candidate pair once, in the shard of one of its records, which fetches the other."""

from collections import Counter
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from dask.delayed import Delayed

from mfdmatch._native import Array
from mfdmatch.blocking.pairs import pair_keys, pairs_of
from mfdmatch.columns.distinct import sorted_unique
from mfdmatch.distributed.arrays import column, distinct, joined, places_in, rows_with, sorted_by, table_of
from mfdmatch.distributed.setting import Setting
from mfdmatch.distributed.shards import Shards
from mfdmatch.distributed.shuffle import Route, shuffle
from mfdmatch.distributed.sizes import parts_for
from mfdmatch.distributed.tasks import Parts, each, keep, unzipped, values
from mfdmatch.pipeline.constraints import Overruled
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.scores import score_pairs, without_vetoed

Tally = Counter[tuple[str, str]]  # (the rule that gave way, the one that it gave way to) -> pairs


class Scores(NamedTuple):
    parts: Parts  # for each shard, `pair` and `score` of the pairs whose host it has
    compared: int
    overruled: Tally


def tally(entries: list[Overruled]) -> Tally:
    return sum((Counter({(entry.loser, entry.winner): len(entry.pairs)}) for entry in entries), Counter())


def hosts_of(pairs: Array) -> Array:
    """One record of each pair key. Always taking the lower would give the first shard most of the work."""
    return np.where((pairs >> 32 ^ pairs) & 1, pairs >> 32, pairs).astype(np.int32)


def _host_shards(route: Route, pairs: Array) -> Array:
    return route(hosts_of(pairs))


def _guests(pairs: Array) -> Array:
    return sorted_unique((pairs >> 32 ^ pairs).astype(np.int32) ^ hosts_of(pairs))


def _score(
    keys: Array, own: pa.Table, guests: pa.Table, model: Model, setting: Setting, vetoing: bool
) -> tuple[pa.Table, Tally]:
    batches = max(
        parts_for(own.num_rows + guests.num_rows, setting.sizes.rows),
        parts_for(own.nbytes + guests.nbytes, 2 * setting.sizes.bytes),
    )
    parts, overruled = [table_of(pair=keys[:0], score=np.empty(0, np.float32))], Tally()
    for part in np.array_split(keys[np.argsort(hosts_of(keys))], min(batches, len(keys))) if len(keys) else ():
        found = [rows_with(own, "record", sorted_unique(hosts_of(part))), rows_with(guests, "record", _guests(part))]
        rows = sorted_by(joined(found), "record")
        corpus, records = setting.corpus(rows, model.frequencies), column(rows, "record")
        pairs = places_in(records, pairs_of(np.sort(part)))
        scored = score_pairs(corpus, model, pairs)
        scored, vetoed = without_vetoed(corpus.job, scored, 0.0) if vetoing else (scored, [])
        parts.append(table_of(pair=pair_keys(*records[scored.pairs].T), score=scored.scores))
        overruled += tally(vetoed)
    return joined(parts), overruled


def host_pairs(shards: Shards, candidates: Parts) -> Parts:
    """For each shard, the distinct pairs that it will score."""
    hosted = shuffle(candidates, "pair", partial(_host_shards, shards.layout.route), shards.layout.shards)
    return keep("finding candidates", each(distinct, hosted, "pair"))[0]


def score_candidates(shards: Shards, model: Delayed, pairs: Parts, vetoing: bool = True) -> Scores:
    """`vetoing` drops the pairs that break a guarantee."""
    compared, guests = sum(values("counting pairs", each(len, pairs))), shards.fetch(each(_guests, pairs))
    calls = each(_score, pairs, shards.rows, guests, model, shards.shared, vetoing)
    parts, tallies = keep(f"comparing {compared:,} pairs", *unzipped(calls, 2))
    return Scores(parts, compared, sum(values("counting pairs", tallies), Counter()))
