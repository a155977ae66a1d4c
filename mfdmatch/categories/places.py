"""Countries and their states, from ISO 3166 (pycountry) and CLDR (Babel); and the towns that have airports."""

from collections import defaultdict
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from pyarrow.csv import read_csv

from mfdmatch.categories.english import ARTICLES, COMPASS, LINKS, base_form
from mfdmatch.categories.words import Words, words_of

WORLD = "world"
WELL_KNOWN = (WORLD, "US", "CA", "AU")  # few write the codes of other countries' states
_WIDELY_USED = ("de", "es", "fr", "it", "nl", "pt")


class Place(NamedTuple):
    scheme: str  # WORLD for a country, or else the code of its country
    code: str


def place_key(words: Words) -> str:
    return "".join([word for word in words if word not in ("the", "and", "of")]).replace("saint", "st")


@cache
def _gazetteer() -> tuple[dict[str, set[Place]], dict[str, set[Place]]]:
    """The places of each name, and of each code."""
    import pycountry
    from babel import Locale

    names: dict[str, set[Place]] = defaultdict(set)
    codes: dict[str, set[Place]] = defaultdict(set)
    everyday = Locale("en").territories
    for country in pycountry.countries:
        place = Place(WORLD, country.alpha_2)
        codes[country.alpha_2.lower()], codes[country.alpha_3.lower()] = {place}, {place}
        spellings = [getattr(country, field, "") for field in ("name", "official_name", "common_name")]
        spellings += [" ".join(reversed(country.name.split(", ", 1))), everyday.get(country.alpha_2, "")]
        for spelling in filter(None, spellings):
            names[place_key(words_of(spelling))].add(place)
    codes["uk"], codes["uae"] = {Place(WORLD, "GB")}, {Place(WORLD, "AE")}
    for state in pycountry.subdivisions:
        words = words_of(state.name.split(",")[0])
        place = Place(state.country_code, state.code)
        # Many a country has a province called North or Central; alone, the word names none of them.
        if not all(base_form(word) in COMPASS or word in ARTICLES | LINKS | {"central"} for word in words):
            names[place_key(words)].add(place)
        if (code := state.code.split("-")[1].lower()).isalpha() and len(code) > 1:
            codes[code].add(place)
    return names, codes


@lru_cache(1 << 18)
def places_named(words: Words) -> set[Place]:
    return _gazetteer()[0].get(place_key(words), set())


def is_well_known(words: Words) -> bool:
    return any(place.scheme in WELL_KNOWN for place in places_named(words))


def places_coded(code: str) -> set[Place]:
    return _gazetteer()[1].get(code, set())


def place_at_end(words: Words) -> tuple[int, Place] | None:
    """The longest name or code of a state or country that ends these words after another, and its size."""
    for size in range(min(4, len(words) - 1), 0, -1):
        coded = places_coded(words[-1]) if size == 1 else set()
        if words[-1] not in ("us", "usa", "uk", "uae"):  # HR, IT and CAN are seldom countries
            coded = {place for place in coded if place.scheme != WORLD}
        if found := [place for place in places_named(words[-size:]) | coded if place.scheme in WELL_KNOWN]:
            return size, min(found, key=lambda place: (place.scheme != "US", place))
    return None


def foreign_names(countries: set[Place]) -> dict[str, Place]:
    """These countries' names in their own languages and some widely used ones, by `place_key`."""
    from babel import Locale, languages, localedata

    own = {language for place in countries for language in languages.get_official_languages(place.code, de_facto=True)}
    lists = [Locale.parse(code).territories for code in filter(localedata.exists, sorted({*own, *_WIDELY_USED}))]
    names = [(words_of(named.get(place.code, "")), place) for named in lists for place in sorted(countries)]
    return {place_key(words): place for words, place in names if words and not places_named(words)}


@cache
def _towns() -> dict[Words, set[tuple[str, str]]]:
    """For each name, the countries and states that have such a town."""
    towns = defaultdict(set)
    # Read as data: its own loader is several times slower.
    airports = read_csv(str(files("airportsdata") / "airports.csv")).select(["city", "country", "subd"]).to_pydict()
    for town, country, state in set(zip(*airports.values(), strict=True)):
        towns[words_of(town)].add((country, state))
    return towns


def is_place(words: Words) -> bool:
    return bool(places_named(words)) or words in _towns()


def are_different_places(one: Words, other: Words) -> bool:
    """Whether a list knows both names, and for different countries, states or towns."""
    here, there = places_named(one), places_named(other)
    return here.isdisjoint(there) if here and there else are_different_towns(one, other)


def are_different_towns(one: Words, other: Words) -> bool:
    return one != other and one in _towns() and other in _towns() and _towns()[one].isdisjoint(_towns()[other])
