"""The wider search, for tables that keys do not cover: the single-machine blocker, run inside coarse cells.

While shards are few, every two of them are a cell, so all records meet. Past that, a record goes to one cell in
each of some rounds, by a weighted min-hash of its terms: two records meet in a round about as often as the share
of their weight that they have in common.
"""

from itertools import combinations

import numpy as np
import pyarrow as pa
from dask.delayed import Delayed

from mfdmatch._native import Array
from mfdmatch.blocking.index import Index
from mfdmatch.blocking.pairs import pair_keys
from mfdmatch.columns.distinct import mix, sorted_unique
from mfdmatch.distributed.arrays import column, joined, sorted_by, table_of, taken, with_columns
from mfdmatch.distributed.setting import Setting
from mfdmatch.distributed.shards import Shards
from mfdmatch.distributed.shuffle import by_hash, shuffle
from mfdmatch.distributed.tasks import Parts, each
from mfdmatch.pipeline.candidates import Blockers, find_candidates
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.scores import score_pairs
from mfdmatch.scoring.scorer import HOPELESS

ROUNDS = 12
_HALF, _NEVER = np.uint64(32), np.iinfo(np.uint64).max


def _winners(index: Index, terms: Array, salt: int) -> Array:
    """For each record, the number of the term that wins a race in which heavier terms tend to be faster."""
    vectors = index.vectors
    draws = ((mix(terms, salt) >> _HALF) + 0.5) / 2**32
    times = (-np.log(draws) / index.postings.weights.clip(1e-9)).astype(np.float32)
    tickets = np.append(
        times.view(np.uint32).astype(np.uint64) << _HALF | np.arange(len(terms), dtype=np.uint64), _NEVER
    )
    by_value = np.minimum.reduceat(tickets[np.append(vectors.terms.clip(-1), -1)], vectors.starts)
    return by_value[vectors.codes].min(axis=1).astype(np.uint32).view(np.int32)


def _deal(rows: pa.Table, model: Model, setting: Setting, cells: int) -> pa.Table:
    index, records = setting.corpus(rows, model.frequencies).index, column(rows, "record").astype(np.uint64)
    terms = np.concatenate([mix(hashes, at) for at, hashes in enumerate(index.hashes)])
    # A term so common that it would fill a cell says little, so its records are dealt at random.
    common = np.append(np.diff(index.postings.starts) * cells > max(len(records) * 2 * ROUNDS, 20 * cells), True)
    dealt = []
    for salt in range(ROUNDS):
        winners = _winners(index, terms, salt)
        hashes = np.where(common[winners], records, np.append(terms, _NEVER)[winners])
        dealt.append(np.arange(len(records)) * cells + by_hash(cells)(hashes).astype(np.int64))
    places, cell = np.divmod(sorted_unique(np.concatenate(dealt)), cells)
    return with_columns(taken(rows, places), cell=cell.astype(np.int32))


def _search(parts: list[pa.Table], model: Model, setting: Setting, blockers: Blockers, prune: bool) -> pa.Table:
    """Most neighbours in one cell of many are strangers. `prune` drops the hopeless while their rows are at hand."""
    rows = sorted_by(joined(parts), "record")
    corpus = setting.corpus(rows, model.frequencies)
    pairs = find_candidates(corpus, blockers)
    if prune:
        pairs = pairs[score_pairs(corpus, model, pairs).scores > HOPELESS]
    return table_of(pair=pair_keys(*column(rows, "record")[pairs].T))


def cell_pairs(shards: Shards, model: Delayed, blockers: Blockers) -> Parts:
    setting, count = shards.setting, shards.layout.shards
    if shards.fit_one_task or count == 1:
        cells = [shards.rows]
    elif not setting.plan.evidence:
        cells = [shards.rows[:1]]  # there is nothing to find
    elif count <= ROUNDS + 1:
        cells = [list(two) for two in combinations(shards.rows, 2)]
    else:
        dealt = each(_deal, shards.rows, model, shards.shared, count * ROUNDS)
        cells = [[cell] for cell in shuffle(dealt, "cell", np.asarray, count * ROUNDS)]
    return each(_search, cells, model, shards.shared, blockers, len(cells) > 1)
