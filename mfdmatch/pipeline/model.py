"""What fitting yields. It is plain data, and scoring needs nothing else."""

from dataclasses import dataclass

from mfdmatch._native import Array
from mfdmatch.blocking.keys import Key
from mfdmatch.columns.frequencies import Frequencies
from mfdmatch.rules.bind import Schema
from mfdmatch.rules.statements import Rules
from mfdmatch.scoring.network import Network
from mfdmatch.scoring.scorer import Scorer


@dataclass(frozen=True)
class Model:
    rules: Rules
    schema: Schema
    frequencies: Frequencies
    swaps: list[tuple[int, int]]  # columns whose values turn up in each other's place
    scorer: Scorer
    keys: list[Key]
    key_recall: float  # the share of matches that the keys should find
    cardinality: str  # 1:1, n:1, 1:n or n:m; one file is n:m
    match_rates: tuple[float, float]  # how many records have matches, and how many matches they have
    large_clusters: bool  # whether to look for candidates in k-means cells too
    disagreement: Array  # for each comparison: the share of matches that differ in it
    # The shipped networks that clustering needs, as they were when it was fitted:
    refine: Network
    cores: Network
    # And how they were used. Files before format 3 leave these out, and were clustered with these values.
    trust: float = 1.0  # how far of the way those networks may go where they would join more
    unseen: float = 0.03  # the weight, in the last pass, of a pair that no blocker offered
