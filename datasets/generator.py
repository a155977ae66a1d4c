"""What the generators share: their command line, and the frame of those that write a row at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import click
import numpy as np
import pandas as pd
from faker import Faker

from datasets import noise
from datasets.layout import Dataset, by_side
from datasets.shape import CARDINALITIES, DISTRIBUTIONS, Shape

Item = TypeVar("Item")
Row = dict[str, str]


class Dice:
    """Seeded choices. `errors` scales the chance of every slip."""

    def __init__(self, seed: int, errors: float) -> None:
        self.fake = Faker("en_US")
        self.fake.seed_instance(seed)
        self.random = self.fake.random
        self.errors = errors

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def slip(self, probability: float) -> bool:
        return self.chance(probability * self.errors)

    def between(self, low: int, high: int) -> int:
        return self.random.randint(low, high)

    def pick(self, items: Sequence[Item]) -> Item:
        return self.random.choice(items)

    def popular(self, items: Sequence[Item]) -> Item:
        """An item, more often an early one."""
        return items[int(len(items) * self.random.random() ** 2.5)]

    def shorten(self, phrase: str, short_forms: Mapping[str, str], probability: float) -> str:
        return " ".join(short_forms.get(word, word) if self.slip(probability) else word for word in phrase.split())

    def drop_words(self, phrase: str, probability: float) -> str:
        first, *rest = phrase.split()
        return " ".join([first, *(word for word in rest if not self.slip(probability))])


def assemble(
    entities: Callable[[Dice], Iterator[Item]],
    describe: Callable[[Item, int, Dice], Row],
    damage: Mapping[str, tuple[float, float]],
    shape: Shape,
    errors: float,
    seed: int,
) -> Dataset:
    """Describe each entity once for each of its rows, then damage columns at their (typo, blank) rates."""
    rng, dice = np.random.default_rng(seed), Dice(seed, errors)
    entity, side = shape.draw(rng)
    things = list(islice(entities(dice), entity.max() + 1))
    rows = pd.DataFrame([describe(things[number], file, dice) for number, file in zip(entity, side, strict=True)])
    for name, (typo_rate, blank_rate) in damage.items():
        rows[name] = noise.spoil(noise.text(list(rows[name])), typo_rate * errors, blank_rate * errors, rng).to_pandas()
    return by_side(rows, entity, side)


def command(generate: Callable[..., Dataset], default: Shape, **rates: tuple[float, str]) -> click.Command:
    """The command line of a generator. `rates` are its own options, each with a default and a help text."""

    def run(folder: Path, errors: float, seed: int, **options: Any) -> None:
        own = {name: options.pop(name) for name in rates}
        generate(replace(default, **options), errors, seed, **own).write(folder)

    share = click.FloatRange(0, 1)
    options: list[tuple[str, Any, Any, str]] = [
        ("rows", default.rows, click.IntRange(2), "Rows in all."),
        (
            "cluster_size",
            default.cluster_size,
            click.FloatRange(1),
            "Mean rows of an entity in a file that repeats it.",
        ),
        ("distribution", default.distribution, click.Choice(DISTRIBUTIONS), "How cluster sizes vary."),
        ("files", default.files, click.IntRange(1, 2), "One file to deduplicate, or two to link."),
        ("cardinality", default.cardinality, click.Choice(CARDINALITIES), "Which of two files may repeat an entity."),
        ("overlap", default.overlap, share, "Share of the smaller file's entities that the other has."),
        ("balance", default.balance, click.FloatRange(0, min_open=True), "Right entities for each left one."),
        ("errors", 1.0, click.FloatRange(0), "Factor on every error rate."),
        ("seed", 0, click.IntRange(0), "The same seed gives the same files."),
        *((name, value, share, about) for name, (value, about) in rates.items()),
    ]
    parameters: list[click.Parameter] = [click.Argument(["folder"], type=click.Path(file_okay=False, path_type=Path))]
    parameters += [
        click.Option([f"--{name.replace('_', '-')}"], default=value, type=kind, help=about, show_default=True)
        for name, value, kind, about in options
    ]
    return click.Command(None, params=parameters, callback=run, help=generate.__doc__)
