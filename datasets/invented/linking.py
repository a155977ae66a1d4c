"""How the entities of an invented table are spread over two files."""

from datasets.generator import Dice
from datasets.shape import Shape


def two_file_shape(rows: int, dice: Dice, duplicates: bool) -> Shape:
    """Any cardinality, an overlap of 5 to 100%, and sizes as unequal as 1:50."""
    cardinality = dice.pick(["1:1", "1:1", "1:1", "n:1", "n:m"]) if duplicates else "1:1"
    overlap = min(dice.random.uniform(0.05, 1.15), 1) * duplicates
    balance = min(50, rows / 10) ** (dice.pick([-1, 1]) * dice.random.random() ** 2.5)
    return Shape(rows, dice.random.uniform(1.2, 3.5), dice.pick(["poisson", "zipf"]), 2, cardinality, overlap, balance)
