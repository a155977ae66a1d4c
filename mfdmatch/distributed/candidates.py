"""The candidate pairs of every blocker, each in the shard that will score it."""

from dask.delayed import Delayed

from mfdmatch.distributed.cells import cell_pairs
from mfdmatch.distributed.keyed import keyed_pairs
from mfdmatch.distributed.scoring import host_pairs
from mfdmatch.distributed.shards import Shards
from mfdmatch.distributed.tasks import Parts
from mfdmatch.pipeline.candidates import Blockers


def find_pairs(shards: Shards, model: Delayed, blockers: Blockers) -> tuple[Parts, Parts]:
    """The candidates, and the chains of pairs that rules will join."""
    candidates, forced = keyed_pairs(shards, model, blockers.keys)
    if blockers.neighbours or blockers.kmeans:
        candidates += cell_pairs(shards, model, blockers._replace(keys=()))
    return host_pairs(shards, candidates), forced
