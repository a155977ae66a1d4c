"""How many rows each entity has, and in which file."""

from dataclasses import dataclass

import numpy as np

DISTRIBUTIONS = ("poisson", "uniform", "zipf", "fixed")
CARDINALITIES = ("1:1", "n:1", "n:m")


@dataclass(frozen=True)
class Shape:
    rows: int = 5000
    cluster_size: float = 2.0  # mean rows of an entity, in each file that may repeat it
    distribution: str = "poisson"
    files: int = 1
    cardinality: str = "1:1"
    overlap: float = 0.7  # share of the smaller file's entities that are also in the other
    balance: float = 1.0  # entities on the right for each one on the left

    def draw(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The entity and the file of each row, in random order. Entities are numbered from 0."""
        if self.files == 1:
            entity = self._repeated(self.rows, rng)
            return rng.permutation(entity), np.zeros(self.rows, np.int8)
        repeats = [letter != "1" for letter in self.cardinality.split(":")]
        left_mean, right_mean = (self.cluster_size if repeat else 1 for repeat in repeats)
        left_rows = round(self.rows * left_mean / (left_mean + self.balance * right_mean))
        left_rows = min(max(left_rows, 1), self.rows - 1)
        counts = [left_rows, self.rows - left_rows]
        left, right = (self._repeated(n, rng) if rep else np.arange(n) for n, rep in zip(counts, repeats, strict=True))
        on_left, on_right = left[-1] + 1, right[-1] + 1
        right = right + on_left - round(self.overlap * min(on_left, on_right))
        # Generators put look-alikes at neighbouring numbers; this spreads them over both files.
        entity = rng.permutation(right[-1] + 1)[np.concatenate([left, right])]
        order = rng.permutation(self.rows)
        return entity[order], np.repeat(np.array([0, 1], np.int8), counts)[order]

    def _repeated(self, rows: int, rng: np.random.Generator) -> np.ndarray:
        extra = self.cluster_size - 1
        if self.distribution == "poisson":
            sizes = 1 + rng.poisson(extra, rows)
        elif self.distribution == "uniform":
            sizes = 1 + (rng.random(rows) * 2 * extra + rng.random(rows)).astype(int)
        elif self.distribution == "zipf":
            sizes = 1 + (np.minimum(rng.pareto(2.0, rows), 20) * extra + rng.random(rows)).astype(int)
        else:
            sizes = np.full(rows, round(self.cluster_size))
        needed = int(np.searchsorted(np.cumsum(sizes), rows)) + 1
        return np.repeat(np.arange(needed), sizes[:needed])[:rows]
