"""Countries and their states, from ISO 3166 (pycountry) and CLDR (Babel)."""

from collections import defaultdict
from functools import cache
from itertools import filterfalse
from typing import NamedTuple

from mfdmatch.categories.english import ARTICLES, COMPASS, LINKS, base_form
from mfdmatch.categories.words import Words, words_of

WORLD = "world"
WELL_KNOWN = (WORLD, "US", "CA", "AU")  # few write the codes of other countries' states
_SMALL_WORDS = frozenset(["the", "and", "of"])


class Place(NamedTuple):
    scheme: str  # WORLD for a country, or else the code of its country
    code: str


class Gazetteer(NamedTuple):
    names: dict[str, set[Place]]
    codes: dict[str, set[Place]]


def place_key(words: Words) -> str:
    return "".join(filterfalse(_SMALL_WORDS.__contains__, words)).replace("saint", "st")


@cache
def gazetteer() -> Gazetteer:
    import pycountry
    from babel import Locale

    names: dict[str, set[Place]] = defaultdict(set)
    codes: dict[str, set[Place]] = defaultdict(set)
    everyday = Locale("en").territories
    initials = []
    for country in pycountry.countries:
        place = Place(WORLD, country.alpha_2)
        codes[country.alpha_2.lower()].add(place)
        codes[country.alpha_3.lower()].add(place)
        spellings = [getattr(country, field, "") for field in ("name", "official_name", "common_name")]
        spellings += [" ".join(reversed(country.name.split(", ", 1))), everyday.get(country.alpha_2, "")]
        for spelling in filter(None, spellings):
            names[place_key(words_of(spelling))].add(place)
        if country.name.startswith("United"):  # UK, UAE
            initials.append(("".join(word[0] for word in words_of(country.name)), place))
    for letters, place in initials:
        codes.setdefault(letters, {place})
    for state in pycountry.subdivisions:
        words = words_of(state.name.split(",")[0])
        place = Place(state.country_code, state.code)
        # Many a country has a province called North or Central; alone, the word names none of them.
        if not all(base_form(word) in COMPASS or word in ARTICLES | LINKS | {"central"} for word in words):
            names[place_key(words)].add(place)
        if (code := state.code.split("-")[1].lower()).isalpha() and len(code) > 1:
            codes[code].add(place)
    return Gazetteer(dict(names), dict(codes))


def places_named(words: Words) -> set[Place]:
    return gazetteer().names.get(place_key(words), set())


def places_coded(code: str) -> set[Place]:
    return gazetteer().codes.get(code, set())


def are_different_places(one: Words, other: Words) -> bool:
    here, there = places_named(one), places_named(other)
    return bool(here and there and not here & there)
