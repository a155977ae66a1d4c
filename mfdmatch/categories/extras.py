"""Forms that are another with something added: `Houston TX 77055`, `Acme Inc`, `Oak Street`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations

from mfdmatch.categories import english
from mfdmatch.categories.english import COMPASS
from mfdmatch.categories.forms import EXTRA, Column, Form, Proposal, marks_of
from mfdmatch.categories.places import WELL_KNOWN, WORLD, Place, is_place, places_coded, places_named
from mfdmatch.categories.rewording import content, forms_by_content
from mfdmatch.categories.words import Words, joined, words_of
from mfdmatch.columns.knowledge import LIGHT, phrases_for
from mfdmatch.columns.meaning import ORGANISATION

_POSTCODE = re.compile(r"\d{5}(-\d{4})?")
_ASIDE = re.compile(r"([^()]+)\(([^()]*)\)\s*")


Split = tuple[Form, set[str], str, dict[str, float]]  # what remains, what the ending says, its pattern and findings


@cache
def _legal_forms() -> frozenset[str]:
    terms = (words_of(phrase.spelling) for phrase in phrases_for(ORGANISATION) if phrase.standard.startswith(LIGHT))
    return frozenset(words[0] for words in terms if len(words) == 1)


def _place_at_end(words: Words) -> tuple[int, set[Place]]:
    """The longest name or code of a state or country that ends these words, leaving a word before it."""
    for size in range(min(4, len(words) - 1), 0, -1):
        coded = places_coded(words[-1]) if size == 1 else set()
        if len(words[-1]) == 2 and words[-1] not in ("us", "uk"):  # HR and IT are seldom Croatia and Italy
            coded = {place for place in coded if place.scheme != WORLD}
        found = places_named(words[-size:]) | coded
        if found := {place for place in found if place.scheme in WELL_KNOWN}:
            return size, found
    return 0, set()


class Suffixes:
    """An ending that says where a thing is or what sort it is, when no other ending competes with it."""

    def __init__(self, column: Column) -> None:
        self.column = column
        self.known = forms_by_content(column)
        endings = Counter(form.words[-1] for form in column.forms if len(form.words) > 1)
        self.sorts = self._sort_words(endings)
        legal = [word for word in endings if word in _legal_forms()]
        self.are_companies = len(legal) > 1 and 10 * sum(endings[word] for word in legal) >= len(column.forms)
        self.endings: dict[Form, set[str]] = defaultdict(set)
        self.splits = {form: found for form in column.forms if (found := self._split(form))}
        for base, said, *_ in self.splits.values():
            self.endings[base.root].update(said)

    def _sort_words(self, endings: Counter[str]) -> dict[str, str]:
        """Words that end several names both in full and abbreviated (Street, St), each with its full form."""
        names: dict[str, set[Words]] = {word: set() for word, _ in endings.most_common(50) if word.isalpha()}
        for form in self.column.forms:
            if len(form.words) > 1 and form.words[-1] in names:
                names[form.words[-1]].add(form.words[:-1])
        sorts: dict[str, str] = {}
        for long, short in combinations(sorted(names, key=len, reverse=True), 2):
            is_short = 1 < len(short) < len(long) - 1 and english.shortens(short, long)
            if is_short and len(names[short] & names[long]) > 2 and english.is_english(long):
                sorts.setdefault(short, sorts.setdefault(long, long))
        return sorts

    def _split(self, form: Form) -> Split | None:
        words = form.words
        if len(words) < 2:
            return None
        if ")" in form.text and (aside := _ASIDE.fullmatch(form.text)):
            name, remark = words_of(aside[1]), words_of(aside[2])
            if (
                remark
                and name
                and not marks_of(remark)
                and not places_named(remark)
                and (base := self._find(name, form))
            ):
                restates = joined(remark) == english.initials(name)
                return base, {joined(remark)}, "its initials" if restates else "aside", {}
        last = words[-1]
        is_legal = last in _legal_forms() and (self.are_companies or last in ("inc", "ltd", "llc", "corp"))
        if is_legal and (base := self._find(words[:-1], form)):
            return base, {last[:2]}, "legal form", {}  # Corp and Company say the same
        if last in self.sorts and (base := self._find(words[:-1], form)):
            return base, {self.sorts[last]}, "sort", {"numbered": bool(base.marks)}  # 24th Place is not 24th
        return self._split_address(form)

    def _split_address(self, form: Form) -> Split | None:
        words, states, findings = form.words, set(), dict[str, float]()
        if _POSTCODE.fullmatch(words[-1]):
            words, findings["postcode"] = words[:-1], True
            if _place_at_end(words)[0] and (base := self._find(words, form)):
                return base, set(), "postcode", {}
        for _ in range(2):  # a state, then a country
            size, places = _place_at_end(words)
            if not size:
                break
            # Unless it is set off, an ending may be part of the name: Bank of India, Walk In.
            set_off = "," in form.text or size == 1 and words[-1].upper() in form.text and not form.text.isupper()
            is_state_code = size == 1 and any(place.scheme != WORLD for place in places_coded(words[-1]) & places)
            findings |= {"set off": set_off, "state code": is_state_code}
            words = words[:-size]
            states |= {min(places, key=lambda place: (place.scheme != "US", place)).code}
            if (base := self._find(words, form)) and (set_off or "postcode" in findings or is_place(base.words)):
                own = {place.code for place in places_named(base.words) if place.scheme in WELL_KNOWN}
                # Washington DC is not Washington, nor Colombia/Venezuela Colombia.
                is_elsewhere = own and not all(any(mine.startswith(code) for mine in own) for code in states)
                return None if is_elsewhere else (base, states, "place", findings)
        return None

    def _find(self, words: Words, whole: Form) -> Form | None:
        base = self.known.get(joined(content(words))) if words else None
        if not base or base.marks == base.words or english.base_form(base.key) in COMPASS or places_named(whole.words):
            return None  # North Carolina is not North in Carolina
        return base

    def proposals(self, forms: Sequence[Form]) -> Iterator[Proposal]:
        for form in forms:
            if found := self.splits.get(form) if form.key in self.column.by_key else self._split(form):
                base, endings, pattern, findings = found
                rivals = self.endings.get(base.root, set()) | endings
                rivals -= {ending.split("-")[0] for ending in rivals if "-" in ending}  # US-TX is in US
                # An aside is there to say something.
                is_doubtful = len(rivals) > 1 or pattern == "aside"
                yield Proposal(form, base, (EXTRA,), pattern, findings, is_doubtful)
