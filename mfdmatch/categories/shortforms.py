"""Whole values that stand for longer ones: `yr`, `M`, `VP`, `CA`. They are judged as a set."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from mfdmatch.categories import english
from mfdmatch.categories.changes import LISTED
from mfdmatch.categories.english import ARTICLES
from mfdmatch.categories.forms import ABBREVIATION, SYNONYM, Column, Form, Proposal, could_rival
from mfdmatch.categories.places import WELL_KNOWN, WORLD, Place, foreign_names, place_key, places_coded, places_named
from mfdmatch.categories.rewording import content

_LONGEST = 5
_RIVALS = 300  # with more forms of one first letter, any but the commonest fits only by chance
_SET = 3  # pairs that make a pattern
_CONTRACTED, _INITIALS, _START = "contracted", "initials", "only its start"
_FITS = (LISTED, _CONTRACTED, _INITIALS, _START)  # best first


def _letters(form: Form) -> str:
    return form.words[1] if len(form.words) == 2 and form.words[0] == "the" else form.key


class PlaceNames:
    """Codes and other names of the countries and states in a column."""

    def __init__(self, column: Column) -> None:
        self.forms: dict[Place, list[Form]] = defaultdict(list)
        for form in column.forms:
            for place in places_named(form.words) | places_coded(_letters(form)):
                self.forms[place].append(form)
        countries = {place for form in column.forms for place in places_named(form.words) if place.scheme == WORLD}
        others = len(column.forms) - len({form for forms in self.forms.values() for form in forms})
        self.foreign = foreign_names(countries) if others and 4 * len(countries) >= others else {}
        for form in column.forms if self.foreign else ():
            if country := self.foreign.get(place_key(form.words)):
                self.forms[country].append(form)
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

    def _named(self, form: Form) -> set[Place]:
        country = self.foreign.get(place_key(form.words))
        return {country} if country else places_named(form.words)

    def proposals(self, forms: Sequence[Form]) -> Iterator[Proposal]:
        for form in forms if self.forms else ():
            coded = places_coded(_letters(form))
            for place in sorted(coded | self._named(form)):
                others = [other for other in self.forms.get(place, ()) if other.root is not form]
                # A code goes to a name if there is one, and otherwise every form to a commoner one.
                names = [other for other in others if place in self._named(other)]
                if place not in coded or not names:
                    names = [other for other in (others if coded else names) if other.rank < form.rank]
                if names and place in coded:
                    findings = self._findings(place, names[0])
                    is_doubtful = bool(findings["little known"] and not findings["one of a set"])
                    yield Proposal(form, names[0], (ABBREVIATION,), "place code", findings, is_doubtful)
                elif names:
                    is_foreign = not (places_named(form.words) and places_named(names[0].words))
                    is_doubtful = is_foreign and not self.is_of_places
                    yield Proposal(form, names[0], (SYNONYM,), "place name", {}, is_doubtful)

    def _findings(self, place: Place, target: Form) -> dict[str, float]:
        pairs, share = self.pairs[place.scheme], self.share[place.scheme]
        is_set = pairs >= _SET and share >= 0.3
        return {
            "one of a set": is_set,
            "of the largest set": is_set and pairs == max(self.pairs.values()),
            "column of places": self.is_of_places,
            "share of rows": share,
            "little known": place.scheme not in WELL_KNOWN,
            "two codes": not self._named(target),
        }


def _is_short(form: Form) -> bool:
    return (
        0 < len(form.key) <= _LONGEST
        and form.key.isalpha()
        and form.key.isascii()
        and bool(form.words)
        and not form.marks
    )


def _fit(short: Form, long: Form) -> str | None:
    """The way in which, by its letters alone, one form could be short for another."""
    letters = short.key
    words = tuple(word for word in long.words if word not in ARTICLES)
    if long.marks and letters != "n" or len(long.key) < len(letters) + 2 - (len(letters) == 1) or not words:
        return None
    whole = "".join(words)
    if english.is_listed_short_form(letters, whole):
        return LISTED
    if letters in ("".join(word[0] for word in words), english.initials(words)):
        return _INITIALS if len(words) > 1 or english.is_english(whole) else None
    if not english.shortens(letters, whole) or not any(map(english.is_english, words)):
        return None
    if len(words) > 1:  # bi for Bi-Weekly
        return _START if whole.startswith(letters) and len(letters) < 3 else None
    if len(letters) > 2 and english.is_plain_word(letters, whole) and not short.text.rstrip().endswith("."):
        return _START if whole.startswith(letters) and len(letters) < _LONGEST else None
    return _CONTRACTED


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
        # Cat and Pig start Cattle and Pigeon, and that is no set of short forms.
        codes = [form for form in codes if not (self._is_word(form) and set(fits[form].values()) == {_START})]
        codes = [form for form in codes if fits[form] or form not in targets and not self._is_word(form)]
        self.matched = sum(bool(fits[form]) for form in codes)
        self.share = sum(form.rows for form in codes if fits[form]) / max(sum(form.rows for form in codes), 1)
        self.is_set = self.matched >= 2 and self.matched >= 0.6 * len(codes) and 5 * self.matched >= len(roots)
        self.taken = {next(iter(found)): form for form, found in fits.items() if self.is_set and len(found) == 1}

    @staticmethod
    def _is_word(form: Form) -> bool:
        return len(form.key) > 2 and english.is_english(form.key) or form.key in ("no", "ok")

    def _fits(self, short: Form) -> dict[Form, str]:
        """The entities that a form could be short for, and how."""
        rivals = self.by_letter.get(short.key[0], [])
        rivals = [long for long in (rivals if len(rivals) <= _RIVALS else rivals[:5]) if long.root is not short]
        fits = [(long.root, fit) for long in rivals if (fit := _fit(short, long))]
        return dict(sorted(fits, key=lambda found: -_FITS.index(found[1])))

    def proposals(self, forms: Sequence[Form]) -> Iterator[Proposal]:
        if self.share < 0.1 and self.column.typed < 0:  # a list of codes, in which a fit is chance
            return
        for form in filter(_is_short, forms):
            fits = self._fits(form)
            fits = {long: fit for long, fit in fits.items() if self.taken.get(long, form) is form} or fits
            # Two short forms support each other, but NA is too often no answer at all.
            is_supported = self.is_set and (form.key != "na" or self.matched >= _SET)
            for long, fit in fits.items():
                is_doubtful = fit != LISTED and (fit != _CONTRACTED or len(form.key) < 3) and not is_supported
                is_doubtful |= any(
                    _FITS.index(way) <= _FITS.index(_INITIALS) and could_rival(other, long, form)
                    for other, way in fits.items()
                    if other is not long and not (fit == LISTED and self.is_set)
                )  # M beside Male and Married
                pattern, findings = (fit, {}) if fit == LISTED else ("short form", self._findings(form, long, fit))
                yield Proposal(form, long, (ABBREVIATION,), pattern, findings, is_doubtful)

    def _findings(self, short: Form, long: Form, fit: str) -> dict[str, float]:
        return {
            fit: True,
            "one of a set": self.is_set,
            "one of a large set": self.is_set and self.matched >= _SET,
            "the short form is the usual one": short.rows > 20 * long.entity_rows,
            "of a main answer": 8 * long.entity_rows >= self.column.rows,
        }
