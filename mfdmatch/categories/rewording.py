"""Forms with the same words but for grammar or order: `Lakes` and `The Lake`, `Black/Tan` and `Tan & Black`."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from mfdmatch.categories.english import COMPASS, DIRECTED, LINKS, NEGATIONS, american, base_form, is_english
from mfdmatch.categories.forms import GRAMMAR, ORDERING, SPECIAL, SYNONYM, Column, Form, Link
from mfdmatch.categories.places import are_different_places
from mfdmatch.categories.words import Words, joined

_LIST = re.compile(r"[/&,+;|]|\band\b|[a-z]{2}[A-Z]")
_UNORDERED = DIRECTED | NEGATIONS


@lru_cache(1 << 17)
def content(words: Words) -> Words:
    """The base forms of the words that carry meaning. `A` counts as an article only before a phrase."""
    if len(words) == 1:
        return (base_form(words[0]),)
    kept = tuple(base_form(word) for word in words if word != "the" and word != "and")
    if len(kept) > 2 and kept[0] in ("a", "an"):
        return kept[1:]
    return kept if sum(map(len, kept)) > 3 or words[0] == "the" and kept else words  # R&D is not RD


def _bag(form: Form, words: Words) -> str | None:
    """A key that ignores order, where order cannot be the point (`French to English`, `2 cats 1 dog`)."""
    if len(words) < 2 or len(form.marks) > 1 or not _UNORDERED.isdisjoint(words) or ">" in words or "<" in words:
        return None
    if form.marks and not form.marks[0][0].isdigit():
        return None
    return " ".join(sorted(word for word in words if word != "of"))


class Rewording:
    def __init__(self, column: Column) -> None:
        self.column = column
        self.by_content: dict[str, Form] = {}
        self.by_bag: dict[str, Form] = {}
        for form in column.forms:
            if form.words:
                words = content(form.words)
                self.by_content.setdefault(joined(words), form)
                if bag := _bag(form, words):
                    self.by_bag.setdefault(bag, form)

    def links(self, forms: Sequence[Form]) -> Iterator[Link]:
        for form in forms:
            words = content(form.words)
            if (target := self.by_content.get(joined(words), form)) is not form:
                yield self._regrammared(form, target)
            elif (target := self.by_bag.get(_bag(form, words) or "", form)) is not form:
                yield Link(form, target, (ORDERING,), self._order_odds(form, target))

    def _regrammared(self, form: Form, target: Form) -> Link:
        one, other = ([word for word in side.words if word != "and"] for side in (form, target))
        if "".join(one) == "".join(other):
            return Link(form, target, (SPECIAL,), 4.0)
        if "".join(map(american, one)) == "".join(map(american, other)):
            return Link(form, target, (SYNONYM,), 4.0)
        odds = 2.5
        if are_different_places(form.words, target.words):
            odds = -2.0
        elif any(word not in COMPASS and base_form(word) in COMPASS for word in set(one) ^ set(other)):
            odds = 0.0  # North and Northern are two regions in many a list
        return Link(form, target, (GRAMMAR,), odds + self.column.typed)

    def _order_odds(self, form: Form, target: Form) -> float:
        words = [word for word in form.words if word not in LINKS]
        if max(map(len, words), default=0) <= 3 and not all(len(word) == 3 and is_english(word) for word in words):
            return -0.5  # codes, whose order tends to be a direction: EUR/USD
        if any(are_different_places((word,), (words[0],)) for word in words[1:]):
            return -0.5
        listed = bool(_LIST.search(form.text)) + bool(_LIST.search(target.text))
        return (-0.2, 1.0, 1.6)[listed] + self.column.typed
