"""Forms that are another with an ending added: `Houston TX 77055`, `Acme Inc`, `Oak Street`, `Sales team`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from mfdmatch.categories.english import COMPASS, SORTS, base_form, content_key, initials
from mfdmatch.categories.forms import EXTRA, Column, Form, Link
from mfdmatch.categories.places import WELL_KNOWN, is_place, place_at_end, places_named
from mfdmatch.categories.words import Words, words_of
from mfdmatch.columns.knowledge import LIGHT, is_street_word, phrases_for
from mfdmatch.columns.meaning import ADDRESS, ORGANISATION

_POSTCODE = re.compile(r"\d{5}(-\d{4})?")
_ALWAYS_LEGAL = ("inc", "ltd", "llc", "corp")
Split = tuple[Form, str, set[str]]  # what remains, the pattern of the ending, and what it says


@cache
def _sorts() -> dict[str, tuple[str, str]]:
    """For each word that says what sort of firm or street a thing is, its pattern and standard form."""
    legal = [phrase for phrase in phrases_for(ORGANISATION) if phrase.standard.startswith(LIGHT)]
    sorts = {"".join(words_of(spelling)): ("legal form", short[1:3]) for spelling, short, _ in legal}  # Corp is Co
    return sorts | {word: ("street", short) for word, short, _ in phrases_for(ADDRESS) if is_street_word(word)}


class Suffixes:
    """An ending that says where a thing is or what sort it is, when no other ending competes with it."""

    def __init__(self, column: Column) -> None:
        self.column = column
        endings = [form.words[-1] for form in column.forms if len(form.words) > 1 and form.words[-1] in _sorts()]
        uses, spellings = (Counter(_sorts()[word][0] for word in words) for words in (endings, set(endings)))
        self.usual = {sort for sort in uses if spellings[sort] > 1 and 20 * uses[sort] >= len(column.forms)}
        self.splits = {form: found for form in column.forms if (found := self._split(form))}
        self.endings: dict[Form, set[str]] = defaultdict(set)
        for base, _, said in self.splits.values():
            self.endings[base.root].update(said)

    def _split(self, form: Form) -> Split | None:
        if len(form.words) < 2 or places_named(form.words):  # North Carolina is not North in Carolina
            return None
        name, last = form.words[:-1], form.words[-1]
        if base := self._find(name):
            sort, standard = _sorts().get(last, ("", ""))
            if (sort in self.usual or last in _ALWAYS_LEGAL) and not (sort == "street" and base.marks):  # 24th Place
                return base, sort, {standard}
            if last in SORTS and self.column.outnumbers(base, form):
                return base, "sort", set()
            if len(last) > 2 and last == initials(name):
                return base, "its initials", set()
            if _POSTCODE.fullmatch(last) and place_at_end(name):
                return base, "postcode", set()
        return self._split_address(form, name if _POSTCODE.fullmatch(last) else form.words)

    def _split_address(self, form: Form, words: Words) -> Split | None:
        # Unless it is set off, an ending may be part of the name: Bank of India, Walk In.
        is_set_off, states = words != form.words or "," in form.text, set[str]()
        while len(states) < 2 and (found := place_at_end(words)):  # a country, then a state
            is_set_off |= words[-1].upper() in form.text and not form.text.isupper()
            words, states = words[: -found[0]], states | {found[1].code}
            if (base := self._find(words)) and (is_set_off or is_place(base.words)):
                own = {place.code for place in places_named(base.words) if place.scheme in WELL_KNOWN}
                # Washington DC is not Washington, nor Colombia/Venezuela Colombia.
                is_elsewhere = own and not all(any(mine.startswith(code) for mine in own) for code in states)
                return None if is_elsewhere else (base, "place", states)
        return None

    def _find(self, words: Words) -> Form | None:
        base = self.column.by_content.get(content_key(words))
        return base if base and base.marks != base.words and base_form(base.key) not in COMPASS else None

    def links(self, forms: Sequence[Form]) -> Iterator[Link]:
        for form in forms:
            if found := self.splits.get(form) if form.key in self.column.by_key else self._split(form):
                base, pattern, endings = found
                rivals = self.endings.get(base.root, set()) | endings
                rivals -= {ending.split("-")[0] for ending in rivals if "-" in ending}  # US-TX is in US
                yield Link(form, base, (EXTRA,), pattern, {}, len(rivals) > 1)
