"""Whole values that stand for longer ones: `yr`, `M`, `VP`, `CA`. They are judged as a set."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import LCSseq

from mfdmatch.categories import english
from mfdmatch.categories.changes import LISTED
from mfdmatch.categories.forms import ABBREVIATION, SYNONYM, Column, Form, Link
from mfdmatch.categories.places import WELL_KNOWN, WORLD, Place, foreign_names, place_key, places_coded, places_named
from mfdmatch.categories.words import Words

_SHORT = re.compile("[a-z]{1,5}")
_RIVALS = 300  # with more forms of one first letter, any but the commonest fits only by chance
_SET = 3  # pairs that make a pattern
_CONTRACTED, _LETTERS = "contracted", "a few letters"


def _words(form: Form) -> Words:
    return form.words[1:] if len(form.words) > 1 and form.words[0] == "the" else form.words


class PlaceNames:
    """Codes and other names of the countries and states in a column."""

    def __init__(self, column: Column) -> None:
        countries = {place for form in column.forms for place in places_named(form.words) if place.scheme == WORLD}
        self.foreign = foreign_names(countries) if len(countries) < len(column.forms) <= 6 * len(countries) else {}
        self.forms: dict[Place, list[Form]] = defaultdict(list)  # names, then codes
        for places_of in (self._named, self._coded):
            for form in column.forms:
                for place in places_of(form):
                    self.forms[place].append(form)
        self.pairs = Counter(place.scheme for place, own in self.forms.items() if len(own) > 1 and self._named(own[0]))
        placed = {form for forms in self.forms.values() for form in forms}
        # One name proves little (IT and Italy, beside HR and Sales), unless there is hardly anything else.
        is_plain = sum(map(bool, map(self._named, placed))) > 1 or len(column.forms) <= max(3, len(placed))
        self.is_of_places = is_plain and 3 * sum(form.rows for form in placed) >= column.rows

    def _named(self, form: Form) -> set[Place]:
        country = self.foreign and self.foreign.get(place_key(form.words))
        return {country} if country else places_named(form.words)

    def _coded(self, form: Form) -> set[Place]:
        return places_coded("".join(_words(form)))

    def links(self, forms: Sequence[Form]) -> Iterator[Link]:
        for form in forms if self.forms else ():
            for place in sorted(self._named(form) & self.forms.keys()):
                target = self.forms[place][0]
                is_foreign = not (places_named(form.words) and places_named(target.words))
                if target is not form and self._named(target):
                    yield Link(form, target, (SYNONYM,), "place name", {}, is_foreign and not self.is_of_places)
            coded = sorted(self._coded(form) & self.forms.keys())
            largest = max((self.pairs[place.scheme] for place in coded), default=0)
            schemes = [scheme for scheme, size in self.pairs.items() if size == largest >= _SET] or WELL_KNOWN
            targets = dict.fromkeys(self.forms[place][0] for place in coded if place.scheme in schemes)
            targets.pop(form, None)
            findings = {"one of a set": largest >= _SET, "column of places": self.is_of_places}
            for target in targets:
                yield Link(form, target, (ABBREVIATION,), "place code", findings, len(targets) > 1)


def _is_short(form: Form) -> bool:
    return bool(form.words and _SHORT.fullmatch(form.key)) and not form.marks


def _fit(short: Form, long: Form) -> str | None:
    """The way in which, by its letters alone, one form could be short for another."""
    letters, words = short.key, _words(long)
    whole = "".join(words)
    if long.marks and letters != "n" or len(whole) <= len(letters) + (len(letters) > 1):
        return None
    if english.is_listed_short_form(letters, whole):
        return LISTED
    if english.abbreviates(letters, whole, short.text):
        return _CONTRACTED
    if len(words) > 1 and letters == english.initials(words):
        return _LETTERS
    is_start = len(letters) < (5 if len(words) == 1 else 3) and len(whole) > 3 and english.shortens(letters, words[0])
    return _LETTERS if is_start and english.is_english(words[-1]) else None


class ShortForms:
    def __init__(self, column: Column) -> None:
        self.by_letter: dict[str, list[Form]] = defaultdict(list)
        for form in filter(_words, column.forms):
            self.by_letter[_words(form)[0][0]].append(form)
        roots = column.roots()
        fits = {form: {*self._fits(form).values()} for form in [*filter(_is_short, roots)][:_RIVALS]}
        # Cat and Pig start Cattle and Pigeon, and are no set of short forms.
        codes = [
            form for form in fits if fits[form] - {_LETTERS} or len(form.key) < 3 or not english.is_english(form.key)
        ]
        matched = sum(bool(fits[form]) and form.key != "na" for form in codes)
        self.is_set = matched >= max(2, 0.6 * len(codes), len(roots) / 5)

    def _fits(self, short: Form) -> dict[Form, str]:
        """The entities that a form could be short for, and how."""
        rivals = self.by_letter.get(short.key[0], [])
        rivals = rivals if len(rivals) <= _RIVALS else rivals[:5]
        holders = (long for long in reversed(rivals) if LCSseq.similarity(short.key, long.key) == len(short.key))
        return {long.root: fit for long in holders if long.root is not short and (fit := _fit(short, long))}

    def links(self, forms: Sequence[Form]) -> Iterator[Link]:
        for form in filter(_is_short, forms):
            fits = self._fits(form)
            is_supported = self.is_set and form.key != "na"  # NA is too often no answer at all
            for long, fit in fits.items():
                # M beside Male and Married; a rival counts even if it is seldom spelt out.
                least = min(long.entity_rows / 20, form.entity_rows / 3)
                is_rivalled = any(other is not long and other.entity_rows >= least for other in fits)
                is_doubtful = (fit != LISTED and is_rivalled) if is_supported else (fit == _LETTERS or is_rivalled)
                findings = {} if fit == LISTED else {"one of a set": is_supported}
                yield Link(form, long, (ABBREVIATION,), fit, findings, is_doubtful)
