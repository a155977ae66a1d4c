"""Bring whole clusters together with the outcome about them, for the single-machine code that needs both."""

from dataclasses import dataclass, replace
from functools import cached_property

import pyarrow as pa
from dask.delayed import Delayed

from mfdmatch.distributed.arrays import column, distinct, places_in, sorted_by
from mfdmatch.distributed.deciding import Decided, outcome_of
from mfdmatch.distributed.setting import Setting
from mfdmatch.distributed.shards import Shards
from mfdmatch.distributed.tasks import Parts, each, keep
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.outcome import Outcome


def _outcome(
    rows: pa.Table,
    records: pa.Table,
    clusters: pa.Table,
    known: pa.Table,
    model: Model,
    setting: Setting,
    threshold: float,
) -> Outcome:
    records = sorted_by(records, "record")
    corpus = setting.corpus(records, model.frequencies)
    corpus.job = replace(corpus.job, record_of_row=places_in(column(records, "record"), column(rows, "record")))
    return outcome_of(corpus, model, clusters, known, threshold)


@dataclass(frozen=True)
class Excerpts:
    shards: Shards
    model: Delayed
    decided: Decided
    threshold: float

    @cached_property
    def _known(self) -> Parts:
        return self.decided.known_by_shard(self.shards)

    def outcomes(self, rows: Parts) -> Parts:
        """For each table of input rows, an outcome with those rows, whose `record` it has."""
        wanted = each(distinct, rows, "record")
        holders = self.shards.rows, self.decided.clusters, self._known
        fetched = keep("gathering clusters", *(self.shards.fetch(wanted, held) for held in holders))
        return each(_outcome, rows, *fetched, self.model, self.shards.shared, self.threshold)
