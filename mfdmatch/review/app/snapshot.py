"""One result in the app, and the lists that the page takes from it a part at a time."""

import re
from functools import cached_property
from typing import Protocol

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.review.app.search import Hits, SearchIndex
from mfdmatch.review.page.linked import Linked
from mfdmatch.review.page.overview import overview
from mfdmatch.review.unmatched import Nearest, nearest_candidates, unmatched_rows


class LinkResult(Protocol):
    """The part of `mfdmatch.Result` that the app uses."""

    outcome: Outcome

    @property
    def cluster_ids(self) -> Array: ...

    @property
    def match_scores(self) -> Array: ...

    def to_arrow(self) -> pa.Table: ...

    def merged_arrow(self) -> pa.Table: ...


class Snapshot:
    """Never changes, so requests read it with no lock while the next is made."""

    def __init__(self, result: LinkResult, revision: int) -> None:
        self.result, self.revision = result, revision  # of the answers that it was linked with
        self._ids, cluster_of_row = np.unique(result.cluster_ids, return_inverse=True)
        self.linked = linked = Linked(result.outcome, cluster_of_row, result.cluster_ids, result.match_scores)
        self.overview = overview(linked)
        self.orders = {
            "weakest": np.argsort(linked.weakest, kind="stable"),
            "largest": np.argsort(-linked.sizes, kind="stable"),
            "id": np.arange(len(linked.sizes)),
        }

    @cached_property
    def unmatched(self) -> Nearest:
        return nearest_candidates(self.linked.outcome, unmatched_rows(self.linked.outcome))

    def clusters_of(self, rows: Array) -> Array:
        clusters = self.linked.cluster_of_row[rows]
        return clusters[np.sort(np.unique(clusters, return_index=True)[1])]

    def search(self, index: SearchIndex, query: str, order: str) -> tuple[Array, Array | None]:
        """The clusters to list, and whether each row is a hit. `#12` is cluster 12."""
        clusters = self.orders[order]
        if not query:
            return clusters, None
        if re.fullmatch(r"#[0-9]{1,18}", query) and len(named := np.flatnonzero(self._ids == int(query[1:]))):
            return named, None
        hits, merit = index.find(query), np.zeros(len(clusters), np.int8)
        for rank, rows in enumerate(reversed(hits), 1):
            merit[self.linked.cluster_of_row[rows]] = rank
        merit, is_hit = merit[clusters], np.zeros(len(self.linked.cluster_of_row), bool)
        is_hit[hits.rows] = True
        return np.concatenate([clusters[merit == rank] for rank in range(len(Hits._fields), 0, -1)]), is_hit
