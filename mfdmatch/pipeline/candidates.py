"""Which blockers find a job's candidate pairs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mfdmatch._native import Array
from mfdmatch.blocking.keys import Key, key_pairs
from mfdmatch.blocking.pairs import pairs_of
from mfdmatch.columns.distinct import sorted_unique
from mfdmatch.pipeline.corpus import SMALL, Corpus, has_pairs
from mfdmatch.pipeline.job import no_pairs
from mfdmatch.pipeline.model import Model

ENOUGH_RECALL = 0.93  # keys that find less of the matches are joined by the neighbour search


class Blockers(NamedTuple):
    keys: Sequence[Key] = ()
    neighbours: bool = False
    kmeans: bool = False

    def __str__(self) -> str:
        names = (f"{len(self.keys)} learned keys", "tf-idf neighbours", "k-means cells")
        return " and ".join(name for name, used in zip(names, self, strict=True) if used) or "none"


def choose_blockers(asked: str, model: Model | None, records: int) -> Blockers:
    """The paper's methods have no model, and default to the paper's blocker."""
    if asked != "auto" or model is None:
        return Blockers(neighbours=asked == "neighbours", kmeans=asked != "neighbours")
    keys = model.keys if records > SMALL else []
    neighbours = not keys or model.key_recall < ENOUGH_RECALL
    return Blockers(keys, neighbours, kmeans=not keys and model.large_clusters)


def find_candidates(corpus: Corpus, blockers: Blockers) -> Array:
    """The pairs of records that are worth comparing, in order."""
    records, found = corpus.job.records, []
    if not has_pairs(corpus.job):
        return no_pairs()
    if blockers.kmeans:
        from mfdmatch.blocking.kmeans import kmeans_pairs

        found.append(kmeans_pairs(records, corpus.index))
    if blockers.neighbours:
        found.append(corpus.neighbour_pairs())
    corpus.drop_index()
    if blockers.keys:
        found.append(key_pairs(records, corpus.rarity, blockers.keys, corpus.job.focus))
    return pairs_of(sorted_unique(np.concatenate(found)) if len(found) > 1 else found[0])
