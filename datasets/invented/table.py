"""One invented table, on any theme."""

import numpy as np

from datasets.invented import filthy, headers, plans
from datasets.invented.linking import two_file_shape
from datasets.invented.themes import PLANNED, THEMES
from datasets.invented.words import World
from datasets.layout import Dataset

__all__ = ["THEMES", "generate", "two_file_shape"]


def generate(theme: str, rows: int, seed: int, files: int = 1, duplicates: bool = True) -> Dataset:
    """A table on one of `THEMES`, with everything else about it left to chance."""
    world, rng = World(seed), np.random.default_rng(seed)
    if theme in PLANNED:
        data = plans.build(PLANNED[theme], rows, world, rng, files, duplicates)
    else:
        data = filthy.build(theme, rows, world, rng, files, duplicates)
    return headers.restyled(data, world, world.locale[:2]).shuffled(rng)
