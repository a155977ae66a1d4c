"""A table on a general theme: its columns, cluster sizes, sources and rows."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from datasets.generator import Row
from datasets.invented import mess
from datasets.invented.cells import CODE, DEGREES, FIRM, MOMENT, PERSON, POSTED, Kind
from datasets.invented.copies import Copier
from datasets.invented.linking import two_file_shape
from datasets.invented.themes.general import THEMES
from datasets.invented.words import World
from datasets.layout import Dataset, by_side

_TIDY_SHARE = 0.3
_MEANINGS = {("name", PERSON): "full_name", ("name", FIRM): "firm", ("number", CODE): "person_id"}


def _cluster_sizes(rows: int, sources: int, largest: int, world: World, rng: np.random.Generator) -> np.ndarray:
    law = world.pick(["rare", "some", "some", "pairs", "geometric", "geometric", "zipf", "sources", "sources"])
    if largest >= 200 and world.chance(0.5):
        sizes = rng.zipf(world.random.uniform(1.4, 1.9), rows)
    elif law in ("rare", "some"):
        share = world.scale(0.01, 0.03) if law == "rare" else world.scale(0.05, 0.5)
        sizes = 1 + (rng.random(rows) < share) * rng.geometric(0.8, rows)
    elif law == "pairs":
        sizes = np.full(rows, 2)
    elif law == "geometric":
        sizes = rng.geometric(1 / world.scale(1.3, 10), rows)
    elif law == "zipf":
        sizes = rng.zipf(world.random.uniform(1.8, 3), rows)
    else:
        sizes = rng.binomial(sources, world.random.uniform(0.3, 0.95), rows).clip(1)
    sizes[0] = max(sizes[0], 2)
    return 1 + (sizes - 1) % min(largest, max(rows // 4, 2))


def _distinct(entities: Iterator[Row], kinds: dict[str, Kind]) -> Iterator[Row]:
    """Skip entities that these columns would not tell from an earlier one."""
    telling = [name for name, kind in kinds.items() if not kind.drifts or kind in (DEGREES, MOMENT, POSTED)]
    seen = set()
    for entity in entities:
        if (key := tuple(entity[name] for name in telling)) not in seen:
            seen.add(key)
            yield entity


def build(theme_name: str, rows: int, world: World, rng: np.random.Generator, files: int, duplicates: bool) -> Dataset:
    """A table on one of `THEMES`, with everything else about it left to chance."""
    theme, tidy = THEMES[theme_name], world.chance(_TIDY_SHARE)
    breadth = world.pick([0.4, 1, 1, 1.5])
    kinds = {name: kind for name, (kind, p) in theme.columns.items() if p == 1 or world.chance(p * breadth)}
    sources = 2 if files == 2 else world.pick([1, 2, 3, 5, 5, 12])
    if files == 2:
        entity, source = two_file_shape(rows, world, duplicates).draw(rng)
    else:
        sizes = _cluster_sizes(rows, sources, theme.largest, world, rng) if duplicates else 1
        if tidy and duplicates:
            sizes = 1 + (rng.random(rows) < world.random.uniform(0.05, 0.25))
            sizes[0] = 2
        entity = np.repeat(np.arange(rows), sizes)[:rows]
        in_turn = (np.arange(rows) + rng.integers(0, sources, rows)[entity]) % sources
        source = in_turn if world.chance(0.6) else rng.integers(0, sources, rows)

    stream = _distinct(theme.entities(world), kinds)
    copier = Copier(world, theme, kinds, list(islice(stream, entity.max() + 1)), sources, tidy)
    spares, near_copies = list(islice(stream, rows // 3)), world.pick([0, 0, 0.15, 0.5])
    latest: dict[tuple[int, int], Row] = {}
    written = []
    for key in zip(entity.tolist(), source.tolist(), strict=True):
        retype = key in latest and world.chance(near_copies)
        latest[key] = copier.retyped(latest[key]) if retype else copier.copy(*key, spares)
        written.append(latest[key])

    table, names = pd.DataFrame(written), list(kinds)
    if files == 1 and sources > 1 and world.chance(0.35):
        labels = (
            np.arange(2012, 2024).astype(str) if theme_name == "snapshots" else world.random.sample(world.words, 12)
        )
        table["source"] = np.array(labels)[source]
    data = by_side(table, entity, source * (files == 2))
    meanings = {name: _MEANINGS.get((name, kind), name) for name, kind in kinds.items()}
    if world.chance(theme.one_text):
        meanings[names[0]] = "text"
        data = mess.merged(data, names, world.pick([", ", " "]))
    elif len(names) > 3 and world.chance(0.1):
        start = world.between(0, len(names) - 3)
        meanings[names[start]] = "street" if names[start] == "street" else "text"
        data = mess.merged(data, names[start : start + world.between(2, 3)], world.pick([", ", " ", " - "]))
    elif not tidy and theme.one_text and world.chance(0.5 if theme_name in ("tracks", "products") else 0.12):
        data = mess.misplaced(data, rng, copier.core[0])
    if world.chance(0.7 if theme_name == "customers" else 0.25):
        data = mess.with_row_columns(data, rng)
    return Dataset([table.rename(columns=meanings) for table in data.tables], data.entities)
