"""Forms that line up word by word, apart from misspellings, abbreviations and small words."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import starmap, takewhile
from typing import NamedTuple

from rapidfuzz.distance import OSA

from mfdmatch.categories import english
from mfdmatch.categories.english import COMPASS, LINKS, is_english
from mfdmatch.categories.forms import ABBREVIATION, GRAMMAR, MISSPELLING, Column, Form, Link
from mfdmatch.categories.neighbours import Neighbours
from mfdmatch.categories.places import are_different_places, places_named
from mfdmatch.categories.rewording import content
from mfdmatch.categories.words import Words

_SURE = 1.5  # odds at which a misspelling is itself evidence that the column was typed
_COMMONEST = 200
_REAL_WORD = "real word"  # a misspelling that is itself a word
_DOUBLED = re.compile(r"(.)\1+")
_VOWELS = re.compile("(?<=.)[aeiouy]")
_COMPASS_CODES = {"".join(part[0] for part in re.findall("north|south|east|west", name)): name for name in COMPASS}


class Change(NamedTuple):
    kind: str
    odds: float


class Setting(NamedTuple):
    """What is known about two words besides their letters."""

    rarity: float  # log of how many times commoner the target is
    in_phrase: bool
    texts: str  # both values, to see which words have a full stop


def _misspelling(rare: str, common: str, setting: Setting) -> float | None:
    size = max(len(rare), len(common))
    allowed = (size >= 4 - setting.in_phrase) + (size >= 7) + (size >= 12)
    edits = OSA.distance(rare, common, score_cutoff=3)
    if edits > allowed + 1 or min(len(rare), len(common)) < 3 - setting.in_phrase or english.opposed(rare, common):
        return None
    if is_english(rare) and is_english(common):
        # One real word for another (Mail, Make) shows only as a stray among hundreds.
        alike = edits == 1 or _VOWELS.sub("", rare) == _VOWELS.sub("", common)
        if alike and rare[0] == common[0] and size > 3 and edits < 3:
            return 0.7 * setting.rarity - 4.0
        return None
    sounds_alike = size > 5 and is_english(common) and _VOWELS.sub("", rare) == _VOWELS.sub("", common)
    if edits > allowed + sounds_alike:
        return None
    odds = 0.45 * (min(size, 10) - 6) + 0.5 * setting.rarity - 2.0 * (edits - 1)
    if is_english(common):
        odds += 0.7 * setting.in_phrase
    else:
        odds -= 1.0 if is_english(rare) else 1.0 + edits
    if not common.isascii():  # the dictionary knows nothing here, and a character may be a word
        odds -= 1.0 if common[0] < "\u2e80" else 4.0
    if _DOUBLED.sub(r"\1", rare) == _DOUBLED.sub(r"\1", common) or sorted(rare) == sorted(common):
        return odds + 1.0  # slips of the finger, which seldom make another name
    return odds - 1.2 * (rare[0] != common[0])


def _abbreviation(short: str, long: str, has_full_stop: bool) -> float | None:
    if _COMPASS_CODES.get(short) == long:
        return 1.5
    if has_full_stop and len(long) == 3 and short == long[::2] and not _VOWELS.search(long):
        return 1.0  # two contractions of one word: Sr. and Snr
    if not 1 < len(short) <= len(long) - 2 or not is_english(long) or not english.shortens(short, long):
        return None
    if english.is_plain_word(short, long) and not has_full_stop or len(short) > 6 or short in LINKS:
        return None
    return 0.0 if len(short) == 2 and short[1] in "aeiou" else 1.5


def _word_change(rare: str, common: str, setting: Setting) -> Change | None:
    short, long = sorted((rare, common), key=len)
    changes = []
    if setting.in_phrase and LINKS.issuperset((rare, common)):
        changes.append(Change(GRAMMAR, -0.5))
    if long == short + "s" and len(short) > 3:
        changes.append(Change(GRAMMAR, 0.3))
    if english.inflects(long, short):
        changes.append(Change(GRAMMAR, 0.8))
    if english.is_doing(long, short):
        changes.append(Change(GRAMMAR, -0.8))  # never more than a suggestion: Market, Marketing
    if setting.in_phrase and english.names_people_of(long, short) and places_named((short,)):
        changes.append(Change(GRAMMAR, 2.5))
    if setting.in_phrase and (odds := _abbreviation(short, long, f"{short}." in setting.texts)) is not None:
        changes.append(Change(ABBREVIATION, odds))
    if (odds := _misspelling(rare, common, setting)) is not None:
        kind = _REAL_WORD if is_english(rare) and is_english(common) else MISSPELLING
        changes.append(Change(GRAMMAR if kind == MISSPELLING and english.inflects(long, short) else kind, odds))
    return max(changes, key=lambda change: change.odds, default=None)


def _differing(one: Words, other: Words) -> tuple[Words, Words]:
    """Both sides without the words that they start and end with."""
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    while one and other and one[-1] == other[-1]:
        one, other = one[:-1], other[:-1]
    return one, other


def _changes(rare: Words, common: Words, setting: Setting) -> list[Change | None]:
    """What turns one run of words into another. None stands for a difference that nothing explains."""
    if LINKS.issuperset(rare + common):
        return [Change(GRAMMAR, -0.5 if rare and common else 0.8)] if setting.in_phrase else [None]
    if not rare or not common:
        return [None]
    if len(rare) == len(common):
        return [_word_change(a, b, setting) for a, b in zip(rare, common, strict=True) if a != b]
    few, many = sorted((rare, common), key=len)
    if len(few) > 1:
        return [None]
    if setting.in_phrase and few[0] == "".join(word[0] for word in many if word not in LINKS):
        return [Change(ABBREVIATION, 1.0)] if len(few[0]) > 1 else [None]
    # A slip as well as a space: `Tri colr` and `Tricolor`. A whole word more is no slip: `Vitamin D`.
    if len(many) > 2 or few[0] in many or all(map(is_english, rare + common)):
        return [None]
    odds = _misspelling("".join(rare), "".join(common), setting)
    return [None if odds is None else Change(MISSPELLING, odds)]


def _explain(form: Form, target: Form) -> Link | None:
    one, other = content(form.words), content(target.words)
    rare, common = _differing(one, other)
    rarity = max(0.0, min(6.0, math.log(max(target.entity_rows, 1) / max(form.entity_rows, 1))))
    setting = Setting(rarity, min(len(one), len(other)) > 1, f"{form.text} {target.text}".lower())
    found = _changes(rare, common, setting)
    is_humped = len(one) + len(other) > 2 and form.text.isalpha() and target.text.isalpha()  # PowrPoint is one word
    if is_humped and (whole := _word_change(form.key, target.key, setting._replace(in_phrase=False))):
        found = [whole]
    changes = [change for change in found if change]
    if not changes or len(changes) < len(found) or form.marks != target.marks:
        return None
    if are_different_places(form.words, target.words) or are_different_places(rare, common):
        return None
    kinds = tuple(dict.fromkeys(change.kind for change in changes))
    odds = min(change.odds for change in changes) - 0.7 * (len(changes) - 1)
    if MISSPELLING in kinds and form.key[-1] != target.key[-1]:
        odds -= 1.5 * (form.key == one[0] + "s" or target.key == other[0] + "s")  # a plural as well: Hales, Hayle
    return Link(form, target, kinds, odds)


def _is_satellite(form: Form, commonest: Sequence[Form]) -> bool:
    """Whether a far commoner value is one slip from this one, or starts with it."""
    far_commoner = takewhile(lambda other: other.rows >= 8 * form.rows, commonest)
    return any(
        other.key.startswith(form.key) or OSA.distance(form.key, other.key, score_cutoff=1) <= 1
        for other in far_commoner
    )


def _crowding(slips: list[Link], column: Column) -> float:
    """Log odds to take from a misspelling where well-used values, like first names, often lie one slip apart."""
    usual = max(3, column.forms[len(column.forms) // 4].rows) if column.forms else 0
    peers = {link.source for link in slips if link.source.rows >= usual and 8 * link.source.rows > link.target.rows}
    # Two slips of one common value are often one slip apart themselves, and that shows no crowd of real values.
    peers = {form for form in peers if not _is_satellite(form, column.forms[:_COMMONEST])}
    established = sum(form.rows >= usual for form in column.forms)
    return min(4.0, 60 * max(len(peers) - 1, 0) / (established + 20))


class Respelling:
    def __init__(self, column: Column) -> None:
        self.column = column
        self.neighbours = Neighbours(column.forms)
        self.found = self._find(column.roots())
        slips = [link for link in self.found if MISSPELLING in link.kinds]
        self.crowding = _crowding(slips, column)
        sure = [link for link in slips if link.odds - self._doubt(link) >= _SURE]
        self.often_mistyped = {link.target for link in sure}
        column.slips += len({link.source for link in sure})

    def _find(self, forms: Sequence[Form]) -> list[Link]:
        return list(filter(None, starmap(_explain, self.neighbours.pairs(forms))))

    def _doubt(self, link: Link) -> float:
        """A slip is seldom made twice. If it was, then among many values it is more likely a name of its own."""
        rows = max(link.source.rows, 1)
        closeness = max(0.0, 1 - math.log(max(link.target.rows, rows) / rows) / 6)
        return self.crowding + 0.6 * math.log(rows) * closeness * min(1.0, len(self.column.forms) / 50)

    def links(self, forms: Sequence[Form]) -> Iterator[Link]:
        are_ours = bool(forms) and forms[0].key in self.column.by_key
        typed = self.column.typed
        for link in self.found if are_ours else self._find(forms):
            if _REAL_WORD in link.kinds:
                if link.target not in self.often_mistyped:
                    continue
                link = link._replace(kinds=(MISSPELLING,), odds=link.odds - self.crowding)
            yield link._replace(odds=link.odds + typed - (self._doubt(link) if MISSPELLING in link.kinds else 0))
