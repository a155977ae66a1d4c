"""Forms that say the same: `Lakes` and `The Lake`, `Black/Tan` and `Tan & Black`, `N/A` and `null`."""

import re
from collections.abc import Iterator, Sequence

from mfdmatch.categories.english import COMPASS, DIRECTED, LINKS, american, base_form, content, content_key, is_english
from mfdmatch.categories.forms import GRAMMAR, ORDERING, SPECIAL, SYNONYM, Column, Form, Link, rarity
from mfdmatch.categories.places import are_different_places, places_named

_LIST = re.compile(r"[/&,+;|]|\band\b|[a-z]{2}[A-Z]")


def bag_of(form: Form) -> str | None:
    """A key that ignores order, where order cannot be the point (`French to English`, `2 cats 1 dog`)."""
    words = content(form.words)
    is_signed = any(not mark[0].isdigit() for mark in form.marks)
    if len(words) < 2 or len(form.marks) > 1 or is_signed or not DIRECTED.isdisjoint(words):
        return None
    return " ".join(sorted(word for word in words if word != "of"))


def _regrammared(form: Form, target: Form) -> Link:
    one, other = ([word for word in side.words if word != "and"] for side in (form, target))
    is_doubtful = are_different_places(form.words, target.words)
    if "".join(map(american, one)) == "".join(map(american, other)):
        kind = SPECIAL if "".join(one) == "".join(other) else SYNONYM
        return Link(form, target, (kind,), "same words", {}, is_doubtful)
    # North and Northern are two regions in many a list.
    is_compass = any(word not in COMPASS and base_form(word) in COMPASS for word in set(one) ^ set(other))
    findings = {"compass": is_compass, "rarity": rarity(form, target)}
    return Link(form, target, (GRAMMAR,), "plural or article", findings, is_doubtful)


def _reordered(form: Form, target: Form) -> Link:
    # The order of codes and places tends to be a direction: EUR/USD.
    words = {*form.words} - LINKS
    are_codes = max(map(len, words), default=0) <= 3 and not all(len(word) == 3 and is_english(word) for word in words)
    findings = {"lists": all(map(_LIST.search, (form.text, target.text))), "of": "of" in form.words + target.words}
    return Link(form, target, (ORDERING,), "order", findings, are_codes or all(places_named((word,)) for word in words))


class Rewording:
    def __init__(self, column: Column) -> None:
        self.by_content = column.by_content
        self.by_bag = {bag: form for form in reversed(column.forms) if (bag := bag_of(form))}
        self.has_signs = any(form.key.strip() and not form.key.strip("+ ") for form in column.forms)
        self.among_numbers = 10 * sum(form.key[:1].isdigit() for form in column.forms) >= 9 * len(column.forms)
        self.no_answer = next(filter(self._is_no_answer, column.forms), None)

    def _is_no_answer(self, form: Form) -> bool:
        if form.key in ("na", "none", "nil", "nan"):  # these may be answers: Namibia, no insurance
            return "/" in form.text or self.among_numbers
        is_dash = bool(form.words) and not form.key.strip("-_.? ") and not self.has_signs
        return is_dash or form.key in ("null", "notapplicable", "undefined")

    def links(self, forms: Sequence[Form]) -> Iterator[Link]:
        for form in forms:
            if self.no_answer and form is not self.no_answer and self._is_no_answer(form):
                yield Link(form, self.no_answer, (SYNONYM,), "no answer")
            elif (target := self.by_content.get(content_key(form.words), form)) is not form:
                yield _regrammared(form, target)
            elif (target := self.by_bag.get(bag_of(form) or "", form)) is not form:
                yield _reordered(form, target)
