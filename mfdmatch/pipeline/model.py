"""What fitting yields. It is plain data, and scoring needs nothing else."""

from dataclasses import dataclass

from mfdmatch.blocking.keys import Key
from mfdmatch.blocking.terms import TermChoice
from mfdmatch.columns.frequencies import Frequencies
from mfdmatch.rules.bind import Schema
from mfdmatch.rules.statements import Rules
from mfdmatch.scoring.weights import Weights


@dataclass(frozen=True)
class Model:
    rules: Rules
    schema: Schema
    frequencies: Frequencies
    terms: list[TermChoice]
    swaps: list[tuple[int, int]]  # columns whose values turn up in each other's place
    weights: Weights
    keys: list[Key]
    key_recall: float  # the share of matches that the keys should find
    cardinality: str  # 1:1, n:1, 1:n or n:m; one file is n:m
    company: tuple[float, float] = (0.0, 0.0)  # how many records have matches, and how many matches they have
