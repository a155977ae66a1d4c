"""Whole values that stand for longer ones: `yr`, `M`, `VP`, `CA`. They are judged as a set."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from mfdmatch.categories import english
from mfdmatch.categories.english import ARTICLES, LINKS
from mfdmatch.categories.forms import ABBREVIATION, SYNONYM, Column, Form, Link
from mfdmatch.categories.places import WELL_KNOWN, Place, places_coded, places_named
from mfdmatch.categories.rewording import content

_LONGEST = 5
_RIVALS = 300  # with more forms of one first letter, any but the commonest fits only by chance
_SET = 3  # pairs that make a pattern


def _letters(form: Form) -> str:
    return form.words[1] if len(form.words) == 2 and form.words[0] == "the" else form.key


class PlaceNames:
    """Codes and other names of the countries and states in a column."""

    def __init__(self, column: Column) -> None:
        self.forms: dict[Place, list[Form]] = defaultdict(list)
        for form in column.forms:
            for place in places_named(form.words) | places_coded(_letters(form)):
                self.forms[place].append(form)
        self.pairs: Counter[str] = Counter()
        covered: dict[str, set[Form]] = defaultdict(set)
        for place, forms in self.forms.items():
            self.pairs[place.scheme] += any(places_named(form.words) for form in forms) and len(forms) > 1
            covered[place.scheme].update(forms)
        placed = set().union(*covered.values())
        named = sum(bool(places_named(form.words)) for form in placed)
        # One name proves little (IT and Italy, beside HR and Sales), unless there is hardly anything else.
        self.is_of_places = 3 * sum(form.rows for form in placed) >= column.rows and (
            named > 1 or len(column.forms) <= 3 or len(placed) == len(column.forms)
        )
        self.share = {
            scheme: sum(form.rows for form in forms) / max(column.rows, 1) for scheme, forms in covered.items()
        }

    def links(self, forms: Sequence[Form]) -> Iterator[Link]:
        for form in forms if self.forms else ():
            coded = places_coded(_letters(form))
            for place in sorted(coded | places_named(form.words)):
                others = [other for other in self.forms.get(place, ()) if other.root is not form]
                # A code goes to a name if there is one, and otherwise every form to a commoner one.
                names = [other for other in others if place in places_named(other.words)]
                if place not in coded or not names:
                    names = [other for other in (others if coded else names) if other.rank < form.rank]
                if names:
                    kind = ABBREVIATION if place in coded else SYNONYM
                    yield Link(form, names[0], (kind,), self._odds(place, form, names[0]))

    def _odds(self, place: Place, form: Form, target: Form) -> float:
        pairs, share = self.pairs[place.scheme], self.share[place.scheme]
        if places_named(form.words) and place in places_named(target.words):
            return 3.0
        if pairs >= _SET and share >= 0.3:
            return 4.5 if pairs == max(self.pairs.values()) else 3.0
        well_known = place.scheme in WELL_KNOWN
        if not places_named(target.words):
            return 1.5 if well_known and share >= 0.5 else -2.0
        return (2.0 if self.is_of_places or pairs >= _SET else 0.5) if well_known else -0.5


def _is_short(form: Form) -> bool:
    return (
        0 < len(form.key) <= _LONGEST
        and form.key.isalpha()
        and form.key.isascii()
        and bool(form.words)
        and not form.marks
    )


def _fit(short: Form, long: Form) -> float | None:
    """Log odds from the letters alone that one form is short for another."""
    letters = short.key
    words = [word for word in long.words if word not in ARTICLES]
    if long.marks and letters != "n" or len(long.key) < len(letters) + 2 - (len(letters) == 1) or not words:
        return None
    if len(words) > 1 and letters in ("".join(w[0] for w in words), "".join(w[0] for w in words if w not in LINKS)):
        return 1.0 if len(letters) > 2 or short.text.isupper() else 0.5
    whole = "".join(words)
    if not english.shortens(letters, whole) or not any(map(english.is_english, words)):
        return None
    if len(words) > 1:  # only its start, and only as one of a set: bi for Bi-Weekly
        return -3.0 if whole.startswith(letters) and len(letters) < 3 else None
    if len(letters) > 2 and english.is_plain_word(letters, whole) and not short.text.rstrip().endswith("."):
        return -3.0 if whole.startswith(letters) and len(letters) < _LONGEST else None
    could_be_name = len(letters) == _LONGEST and not short.text.rstrip().endswith(".")
    return 0.5 - 1.0 * could_be_name


class ShortForms:
    def __init__(self, column: Column) -> None:
        self.column = column
        self.by_letter: dict[str, list[Form]] = defaultdict(list)
        roots = column.roots()
        for form in column.forms:
            if form.words:
                self.by_letter[content(form.words)[0][0]].append(form)
        # A column that is mostly codes with no long forms is a list of codes, and a match in it is chance.
        codes = [form for form in roots if _is_short(form)][:_RIVALS]
        fits = {form: self._fits(form) for form in codes}
        targets = {target for found in fits.values() for target in found}
        codes = [form for form in codes if fits[form] or form not in targets and not self._is_word(form)]
        self.matched = sum(bool(fits[form]) for form in codes)
        self.share = sum(form.rows for form in codes if fits[form]) / max(sum(form.rows for form in codes), 1)
        self.is_set = self.matched >= 2 and self.matched >= 0.6 * len(codes) and 5 * self.matched >= len(roots)
        self.taken = {next(iter(found)): form for form, found in fits.items() if self.is_set and len(found) == 1}

    @staticmethod
    def _is_word(form: Form) -> bool:
        return len(form.key) > 2 and english.is_english(form.key) or form.key in ("no", "ok")

    def _fits(self, short: Form) -> dict[Form, float]:
        """The entities that a form could be short for."""
        found: dict[Form, float] = {}
        rivals = self.by_letter.get(short.key[0], [])
        for long in rivals if len(rivals) <= _RIVALS else rivals[:5]:
            if long.root is not short and (odds := _fit(short, long)) is not None:
                found[long.root] = max(odds, found.get(long.root, odds))
        return found

    def links(self, forms: Sequence[Form]) -> Iterator[Link]:
        if self.share < 0.1 and self.column.typed < 0:
            return
        for form in filter(_is_short, forms):
            fits = self._fits(form)
            fits = {long: odds for long, odds in fits.items() if self.taken.get(long, form) is form} or fits
            support = max((self._support(form, long) for long in fits), default=0.0)
            for long, odds in fits.items():
                yield Link(form, long, (ABBREVIATION,), odds + support)

    def _support(self, short: Form, long: Form) -> float:
        if self.is_set:
            return 2.0 if self.matched < _SET else 4.0
        odds = self.column.typed - 2.0 * (self.share < 0.6 and len(short.key) < 4)
        odds -= 1.5 * (short.rows > 20 * long.entity_rows)  # the column's usual value, and a stray that fits it
        is_main_answer = 8 * long.entity_rows >= self.column.rows and (
            100 * short.rows >= long.entity_rows or len(self.column.forms) < 10
        )
        if is_main_answer:
            return odds
        # A few letters fit something by chance, the more so the more values start alike.
        chance = len(self.by_letter[short.key[0]]) / (8 if len(short.key) < 3 else 12)
        return odds - math.log1p(chance) - 1.0 * (len(short.key) == 1)
