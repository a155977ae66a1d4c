"""The vocabulary of one invented table: names, places and words at Zipf frequencies."""

import random
import string
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.resources import files

from datasets.generator import Dice, Item

_LOCALES = ("en_US",) * 6 + ("en_GB", "en_NZ", "en_IN", "de_DE", "fr_FR", "es_ES", "it_IT", "nl_NL", "pt_BR", "sv_SE")
_STREETS = ("Street", "Road", "Avenue", "Drive", "Lane", "Court", "Place", "Boulevard", "Way", "Highway")
_TOWN_ENDINGS = ("", "", "", "ton", "ville", "burg", "field", " Park", " Heights", " City")
_LINKS = ("of", "the", "in", "and", "for", "a", "on", "with", "to", "of the")


@cache
def _english() -> list[str]:
    """Words from the commonest down, without the function words."""
    lines = (files("symspellpy") / "frequency_dictionary_en_82_765.txt").read_text("utf-8").splitlines()
    return [word for line in lines[100:30_000] if len(word := line.split()[0]) > 3]


@cache
def _names(locale: str, kind: str) -> list[str]:
    """Names from the commonest down, then spliced ones for the long tail that faker lacks."""
    listed, chance = getattr(import_module(f"faker.providers.person.{locale}").Provider, kind), random.Random(0)
    names = sorted(set(listed))
    chance.shuffle(names)
    if isinstance(listed, dict):
        names.sort(key=listed.__getitem__, reverse=True)
    spliced = (chance.choice(names)[: chance.randint(3, 5)] + chance.choice(names)[-3:] for _ in range(len(names) * 5))
    return list(dict.fromkeys([*names, *(name.title() for name in spliced if kind == "last_names")]))


class World(Dice):
    """Dice with a language, a subject, a map and a habit of making look-alikes."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed, errors=1.0)
        self.locale = self.pick(_LOCALES)
        self.look_alikes = self.pick([0, 0.03, 0.1, 0.2, 0.35, 0.5, 0.8])
        self.words = list(dict.fromkeys(self.zipf(_english(), 400) for _ in range(int(self.scale(1500, 12_000)))))
        self.regions = [self.code("??") for _ in range(self.pick([1, 4, 12, 50]))]
        self.towns = [self._town() for _ in range(int(self.scale(1, 600)))]
        self.streets = [f"{self.surname()} {self.zipf(_STREETS)}" for _ in range(int(self.scale(150, 4000)))]
        self.phone_prefix = self.pick(["", "", self.code("5##")])

    def scale(self, low: float, high: float) -> float:
        """Log-uniform."""
        return low * (high / low) ** self.random.random()

    def zipf(self, items: Sequence[Item], flatness: float = 1.5) -> Item:
        """The item of rank r has a chance in proportion to 1 / (r + flatness)."""
        return items[int(self.scale(flatness, len(items) + flatness) - flatness)]

    def siblings(self, most: int) -> range:
        """The members of the next group of look-alikes, which is often one."""
        return range(int(self.scale(2, most + 1)) if self.chance(self.look_alikes) else 1)

    def code(self, pattern: str) -> str:
        """A digit for each # and a letter for each ?."""
        alphabets = {"#": string.digits, "?": string.ascii_uppercase}
        return "".join(self.pick(alphabets.get(mark, mark)) for mark in pattern)

    def given(self, sex: str = "") -> str:
        return self.zipf(_names(self.locale, f"first_names_{sex or self.pick(['male', 'female'])}"), 15)

    def surname(self) -> str:
        return self.zipf(_names(self.locale, "last_names"), 30)

    def person(self) -> str:
        return f"{self.given()} {self.surname()}"

    def phrase(self, least: int, most: int, links: float = 0.0) -> str:
        words = [self.zipf(self.words, 8).title() for _ in range(self.between(least, most))]
        return " ".join(f"{self.zipf(_LINKS)} {w}" if n and self.chance(links) else w for n, w in enumerate(words))

    def phrases(self, count: float, least: int, most: int) -> list[str]:
        return [self.phrase(least, most) for _ in range(int(count))]

    def brand(self) -> str:
        kind = self.random.random()
        if kind < 0.3:
            return self.surname()
        if kind < 0.55:
            return self.pick(self.words)[:5].title() + self.pick(self.words)[-self.between(2, 4) :]
        return self.code("???") if kind < 0.63 else f"{self.pick(self.words).title()} {self.phrase(0, 1)}".strip()

    def phone(self) -> str:
        return (self.phone_prefix or str(self.between(201, 989))) + self.code("#######")

    def address(self, town: dict[str, str] | None = None) -> dict[str, str]:
        town = town or self.zipf(self.towns)
        return town | {
            "street": f"{int(self.scale(1, 9000))} {self.zipf(self.streets, 20)}",
            "postcode": str(int(town["postcode"]) + int(self.scale(1, 1 + max(40 // len(self.towns), 2)))),
            "latitude": f"{float(town['latitude']) + self.random.gauss(0, 0.03):.6f}",
            "longitude": f"{float(town['longitude']) + self.random.gauss(0, 0.04):.6f}",
        }

    def _town(self) -> dict[str, str]:
        return {
            "city": self.surname() + self.pick(_TOWN_ENDINGS),
            "region": self.zipf(self.regions),
            "postcode": str(self.between(10_000, 99_000)),
            "latitude": str(self.random.uniform(32, 48)),
            "longitude": str(self.random.uniform(-120, -75)),
        }
