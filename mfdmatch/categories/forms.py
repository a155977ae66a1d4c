"""A column as forms, and the links that join forms into entities.

A form is all the values that differ only in capitals and special characters. Each matcher proposes links from a
form to one that it is a variant of. Accepted links make trees, and a tree is an entity.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from operator import ne
from typing import NamedTuple

from mfdmatch.categories.english import NEGATIONS, content_key
from mfdmatch.categories.places import are_different_towns
from mfdmatch.categories.words import Words, is_word, joined, words_of

CAPITALS, MISSPELLING, ABBREVIATION, SPECIAL = "capitals", "misspelling", "abbreviation", "special characters"
ORDERING, SYNONYM, EXTRA, GRAMMAR = "ordering", "synonym", "extra information", "grammar"

_EMAIL = re.compile(r"\s*[^@\s]+@[^@\s]+\.\w+\s*")
_CASE_MATTERS = re.compile(r"\s*(?:[a-z][A-Z]|\w*\d\w*[a-z][A-Z]\w*|\w*[a-z][A-Z]\w*\d\w*)\s*")


@dataclass(eq=False, slots=True)
class Form:
    text: str  # its commonest value
    key: str
    words: Words
    marks: Words  # numbers, signs and negations: forms that differ in these are never variants
    rows: int = 0
    entity_rows: int = 0  # its rows, and those of the forms linked to it
    rank: int = 0  # 0 for the commonest form
    link: "Link | None" = field(default=None, repr=False)

    @property
    def root(self) -> "Form":
        form = self
        while form.link:
            form = form.link.target
        return form


class Link(NamedTuple):
    source: Form
    target: Form
    kinds: tuple[str, ...]
    pattern: str = ""  # the way in which they differ
    findings: Mapping[str, float] = {}
    is_doubtful: bool = False  # the column alone can make it no more than a suggestion
    odds: float = 0.0  # log odds that the two are one entity, once it is weighed


def rarity(form: Form, target: Form) -> float:
    """From 0, if the target is no commoner, to 3, if it is 400 times as common."""
    return max(0.0, min(3.0, math.log(max(target.entity_rows, 1) / max(form.rows, 1)) / 2))


def marks_of(words: Words) -> Words:
    if NEGATIONS.isdisjoint(words) and "".join(words).isalpha():
        return ()
    return tuple(word for word in words if word in NEGATIONS or not is_word(word))


class Column:
    """The forms of a column, commonest first, and what they show about how it was filled in."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        texts = sorted(counts, key=lambda text: (-counts[text], not text[:1].isalnum(), text))
        self.case_matters = 4 * sum(map(bool, map(_CASE_MATTERS.fullmatch, texts[:1000]))) >= len(texts[:1000]) > 2
        self.by_key: dict[str, Form] = {}
        self.form_of: dict[str, Form] = {}
        for text in texts:
            form = self.read(text)
            form = self.form_of[text] = self.by_key.setdefault(form.key, form)
            form.rows += counts[text]
        self.forms = sorted(self.by_key.values(), key=lambda form: -form.rows)
        for rank, form in enumerate(self.forms):
            form.rank, form.entity_rows = rank, form.rows
        self.by_content = {content_key(form.words): form for form in reversed(self.forms) if form.words}
        self.counts, self.rows = counts, sum(counts.values())
        self.slips = len({text.strip() or text for text in texts}) - len(self.forms)

    def read(self, text: str) -> Form:
        words = words_of(text)
        if self.case_matters or not words:  # genotypes (aA) and base-62 ids; blanks
            return Form(text, text.strip() or text, (), ())
        if "@" in text and _EMAIL.fullmatch(text):  # any other difference makes another mailbox
            return Form(text, text.strip().casefold(), (), ())
        key = joined(words)
        if key in self.by_key and are_different_towns(words, self.by_key[key].words):
            key = " ".join(words) + " "
        return Form(text, key, words, marks_of(words))

    @property
    def typed(self) -> float:
        """1.5 if people typed the values, down to -1.5 for a controlled list."""
        rate = (self.slips + 0.3) / (len(self.forms) + 6)
        return max(-1.5, min(1.5, math.log(rate / 0.015)))

    def outnumbers(self, value: Form, phrase: Form) -> bool:
        """Whether a value is so much commoner than a phrase around it that it would still name the two."""
        return value.root.entity_rows >= 3 * phrase.rows and self.counts[value.root.text] > phrase.rows

    def roots(self) -> list[Form]:
        return [form for form in self.forms if not form.link]


def surface_kinds(one: str, other: str) -> list[str]:
    """How two values of one form differ."""
    capitals = [[letter.isupper() for letter in text if letter.isalpha()] for text in (one, other)]
    is_special = one.casefold() != other.casefold()
    return [SPECIAL] * is_special + [CAPITALS] * (not is_special or any(map(ne, *capitals)))
