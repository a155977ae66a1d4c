"""Forms with the same words but for grammar or order: `Lakes` and `The Lake`, `Black/Tan` and `Tan & Black`."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from mfdmatch.categories.english import COMPASS, DIRECTED, LINKS, NEGATIONS, american, base_form, is_english
from mfdmatch.categories.forms import GRAMMAR, ORDERING, SPECIAL, SYNONYM, Column, Form, Proposal
from mfdmatch.categories.places import are_different_places, are_different_towns
from mfdmatch.categories.words import Words, joined

LIST = re.compile(r"[/&,+;|]|\band\b|[a-z]{2}[A-Z]")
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


def bag_of(form: Form) -> str | None:
    """A key that ignores order, where order cannot be the point (`French to English`, `2 cats 1 dog`)."""
    words = content(form.words)
    if len(words) < 2 or len(form.marks) > 1 or not _UNORDERED.isdisjoint(words) or ">" in words or "<" in words:
        return None
    if form.marks and not form.marks[0][0].isdigit():
        return None
    return " ".join(sorted(word for word in words if word != "of"))


def forms_by_content(column: Column) -> dict[str, Form]:
    return {joined(content(form.words)): form for form in reversed(column.forms) if form.words}


def _regrammared(form: Form, target: Form) -> Proposal:
    one, other = ([word for word in side.words if word != "and"] for side in (form, target))
    is_doubtful = are_different_places(form.words, target.words) or are_different_towns(form.words, target.words)
    if "".join(map(american, one)) == "".join(map(american, other)):
        kind = SPECIAL if "".join(one) == "".join(other) else SYNONYM
        return Proposal(form, target, (kind,), "same words", {}, is_doubtful)
    # North and Northern are two regions in many a list.
    is_compass = any(word not in COMPASS and base_form(word) in COMPASS for word in set(one) ^ set(other))
    return Proposal(form, target, (GRAMMAR,), "plural or article", {"compass": is_compass}, is_doubtful)


def _reordered(form: Form, target: Form) -> Proposal:
    words = [word for word in form.words if word not in LINKS]
    # The order of codes and places tends to be a direction: EUR/USD.
    are_codes = all(len(word) <= 3 for word in words) and not all(len(word) == 3 and is_english(word) for word in words)
    are_places = any(are_different_places((word,), (words[0],)) for word in words[1:])
    lists = bool(LIST.search(form.text)) + bool(LIST.search(target.text))
    findings = {"one is a list": lists > 0, "both are lists": lists > 1, "of": "of" in form.words + target.words}
    return Proposal(form, target, (ORDERING,), "order", findings, are_codes or are_places)


class Rewording:
    def __init__(self, column: Column) -> None:
        self.by_content = forms_by_content(column)
        self.by_bag = {bag: form for form in reversed(column.forms) if form.words and (bag := bag_of(form))}

    def proposals(self, forms: Sequence[Form]) -> Iterator[Proposal]:
        for form in forms:
            if (target := self.by_content.get(joined(content(form.words)), form)) is not form:
                yield _regrammared(form, target)
            elif (target := self.by_bag.get(bag_of(form) or "", form)) is not form:
                yield _reordered(form, target)
