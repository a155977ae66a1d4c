"""Countries and their states, from ISO 3166 (pycountry) and CLDR (Babel); and the towns that have airports."""

from collections import defaultdict
from functools import cache
from itertools import filterfalse
from typing import NamedTuple

from mfdmatch.categories.english import ARTICLES, COMPASS, LINKS, base_form
from mfdmatch.categories.words import Words, words_of

WORLD = "world"
WELL_KNOWN = (WORLD, "US", "CA", "AU")  # few write the codes of other countries' states
_WIDELY_USED = ("de", "es", "fr", "it", "nl", "pt")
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


@cache
def _countries_in(language: str) -> dict[str, Place]:
    from babel import Locale, localedata

    names = Locale.parse(language).territories if localedata.exists(language) else {}
    return {place_key(words_of(name)): Place(WORLD, code) for code, name in names.items()}


def foreign_names(countries: set[Place]) -> dict[str, Place]:
    """These countries' names in their own languages and some widely used ones, by `place_key`."""
    from babel.languages import get_official_languages

    own = {language for country in countries for language in get_official_languages(country.code, de_facto=True)}
    names = (item for language in sorted(own.union(_WIDELY_USED)) for item in _countries_in(language).items())
    return {key: place for key, place in names if place in countries and key not in gazetteer().names}


@cache
def _towns() -> dict[Words, set[tuple[str, str]]]:
    """For each name, the countries and states that have such a town."""
    import airportsdata

    towns = defaultdict(set)
    for airport in airportsdata.load().values():
        towns[words_of(airport["city"])].add((airport["country"], airport["subd"]))
    return dict(towns)


def is_place(words: Words) -> bool:
    return bool(places_named(words)) or words in _towns()


def are_different_towns(one: Words, other: Words) -> bool:
    return one != other and one in _towns() and other in _towns() and _towns()[one].isdisjoint(_towns()[other])
