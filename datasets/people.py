"""People in the manner of the UIS generator: clean originals, copied with errors. Whole columns at a time."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from faker.providers.address.en_US import Provider as Addresses
from faker.providers.person.en_US import Provider as Names

from datasets import noise
from datasets.generator import command
from datasets.layout import Dataset, by_side
from datasets.shape import Shape

SHAPE = Shape(rows=10_000, cluster_size=1.6)
RATES = {
    "typos": (0.08, "Share of cells with a typo."),
    "blanks": (0.06, "Share of cells left empty."),
    "nicknames": (0.08, "Share of first names given as a short form or an initial."),
    "swaps": (0.02, "Share of rows with first name and surname swapped."),
    "moves": (0.08, "Share of rows at the person's other address."),
    "households": (0.25, "Share of people who live with another, mostly under one surname."),
    "namesakes": (0.03, "Share of people with a stranger's full name."),
}
_TOWN_SIZE = 300
_STREET_KINDS = ("Street", "Road", "Avenue", "Lane", "Drive", "Court", "Place", "Boulevard")
_SHORT_KINDS = ("St", "Rd", "Ave", "Ln", "Dr", "Ct", "Pl", "Blvd")


def generate(shape: Shape = SHAPE, errors: float = 1.0, seed: int = 0, **rates: float) -> Dataset:
    """People with typos, short names and moves, among households and namesakes."""
    rate = {name: default for name, (default, _) in RATES.items()} | rates
    for name in ("typos", "blanks", "nicknames", "swaps", "moves"):
        rate[name] *= errors
    rng = np.random.default_rng(seed)
    entity, side = shape.draw(rng)
    people = int(entity.max()) + 1
    surnames = _surnames(people, rng)

    household = np.cumsum(rng.random(people) >= rate["households"])
    head = np.searchsorted(household, household)
    name_from = np.where(rng.random(people) < rate["namesakes"], rng.integers(0, people, people), np.arange(people))
    family = np.where(rng.random(people) < 0.8, head, np.arange(people))
    first = _weighted(Names.first_names, people, rng).take(name_from[entity])
    last = surnames.take(family[name_from][entity])
    short = pc.if_else(rng.random(len(entity)) < 0.4, pc.utf8_slice_codeunits(first, 0, 1), _pet_names(first, rng))
    first = noise.sometimes(first, short, rate["nicknames"], rng)
    swapped = rng.random(len(entity)) < rate["swaps"]

    born = np.datetime64("1935-01-01") + rng.integers(0, 72 * 365, people)
    moved = rng.random(len(entity)) < rate["moves"]
    home = np.where(moved, people + entity, head[entity])
    line = np.where(rng.random(people) < 0.3, head, np.arange(people))[entity]
    line = np.where(moved & (rng.random(len(entity)) < 0.5), people + entity, line)
    columns = {
        "first_name": pc.if_else(swapped, last, first),
        "surname": pc.if_else(swapped, first, last),
        "dob": noise.text(born).take(entity),
        **_addresses(home, 2 * people, surnames, errors, rng),
        "phone": noise.text(rng.integers(2_000_000_000, 10**10, 2 * people)[line]),
    }
    for name, column in columns.items():
        blanks = rate["blanks"] * {"first_name": 0.3, "surname": 0.3, "phone": 3}.get(name, 1)
        columns[name] = noise.spoil(column, rate["typos"] * (0.5 if name == "dob" else 1), blanks, rng)
    return by_side(pa.table(columns).to_pandas(), entity, side)


def _weighted(frequencies: Mapping[str, float], count: int, rng: np.random.Generator) -> pa.Array:
    weights = np.array(list(frequencies.values()))
    return noise.text(list(frequencies)).take(rng.choice(len(weights), count, p=weights / weights.sum()))


def _surnames(count: int, rng: np.random.Generator) -> pa.Array:
    """Faker has only the commonest surnames; spliced ones stand in for the long tail."""
    common, other = (_weighted(Names.last_names, count, rng) for _ in range(2))
    spliced = noise.join(pc.utf8_slice_codeunits(common, 0, 4), pc.utf8_slice_codeunits(other, -3))
    return noise.sometimes(common, spliced, 0.5, rng)


def _pet_names(names: pa.Array, rng: np.random.Generator) -> pa.Array:
    """The first syllable, as in Rob, Kat and Chris, now and then with a -y."""
    stems = pc.replace_substring_regex(names, r"^(.[^aeiouy]*[aeiouy]+[^aeiouy]).*", r"\1")
    return noise.sometimes(stems, noise.join(stems, "y"), 0.25, rng)


def _addresses(
    home: np.ndarray, homes: int, names: pa.Array, errors: float, rng: np.random.Generator
) -> dict[str, pa.Array]:
    """The address of each row. A postcode lies in one town, and towns differ greatly in size."""
    postcodes = min(max(homes // 60, 5), 90_000)
    towns = min(max(homes // _TOWN_SIZE, 3), postcodes)
    postcode = rng.integers(0, postcodes, homes)[home]
    town = (towns * rng.random(postcodes) ** 3).astype(int)[postcode]
    endings = noise.text(Addresses.city_suffixes).take(rng.integers(0, len(Addresses.city_suffixes), towns))
    kind = rng.integers(0, len(_STREET_KINDS), homes)[home]
    kind += len(_STREET_KINDS) * (rng.random(len(home)) < 0.2 * errors)
    street = noise.join(
        noise.text((1 + 3000 * rng.random(homes) ** 3).astype(int)[home]),
        " ",
        names.take((postcode * 7 + rng.integers(0, 12, homes)[home]) % len(names)),
        " ",
        noise.text(_STREET_KINDS + _SHORT_KINDS).take(kind),
    )
    return {
        "street": street,
        "city": noise.join(_surnames(towns, rng), endings).take(town),
        "postcode": noise.text(10_000 + rng.permutation(90_000)[postcode]),
    }


if __name__ == "__main__":
    command(generate, SHAPE, **RATES)()
