"""What turns one run of words into another: a misspelling, an abbreviation or grammar."""

import re
from typing import NamedTuple

from rapidfuzz.distance import OSA

from mfdmatch.categories import english
from mfdmatch.categories.english import ENDINGS, LINKS, PEOPLES, is_english
from mfdmatch.categories.forms import ABBREVIATION, GRAMMAR, MISSPELLING
from mfdmatch.categories.places import places_named
from mfdmatch.categories.words import Words
from mfdmatch.columns.grams import DENSE_SCRIPTS

SLIP, REAL_WORD, INITIALS, LISTED = "slip", "one word for another", "initials in a phrase", "listed short form"
_VOWELS = re.compile("(?<=.)[aeiouy]")


class Change(NamedTuple):
    kind: str
    pattern: str
    findings: dict[str, float]


def _misspelling(rare: str, common: str, in_phrase: bool) -> Change | None:
    size, edits = max(len(rare), len(common)), OSA.distance(rare, common, score_cutoff=4)
    if edits > 3 or min(len(rare), len(common)) < 3 - in_phrase or english.opposed(rare, common):
        return None
    rare_is_word, common_is_word = (is_english(word) or bool(places_named((word,))) for word in (rare, common))
    shortest = 4 - in_phrase if common_is_word else 5  # codes lie one letter apart by design
    sounds_alike = common_is_word and _VOWELS.sub("", rare) == _VOWELS.sub("", common)
    # Names that no list knows, such as those of drugs, often lie two edits apart.
    allowed = 1 + (rare[0] == common[0]) * ((common_is_word and size >= 7 or sounds_alike) + (size >= 12))
    if size < shortest or edits > allowed or ord(max(common)) >= DENSE_SCRIPTS:
        return None
    if rare_is_word and common_is_word:
        return Change(MISSPELLING, REAL_WORD, {}) if rare[0] == common[0] and (edits == 1 or sounds_alike) else None
    findings = {
        "length": (min(size, 10) - 7) / 2,
        "more edits": edits - 1,
        "the commoner is a word": common_is_word,
        "the rarer is a word": rare_is_word,
        "in a phrase": in_phrase,
        "first letter": rare[0] != common[0],
    }
    return Change(MISSPELLING, SLIP, findings)


def _word_change(rare: str, common: str, in_phrase: bool, texts: str) -> Change | None:
    short, long = sorted((rare, common), key=len)
    if in_phrase and english.is_listed_short_form(short, long):
        return Change(ABBREVIATION, LISTED, {})
    is_unlisted_plural = long == short + "s" and not is_english(long)
    if len(short) > 3 and (is_unlisted_plural or short in map(english.american, english.stems(long, ENDINGS))):
        return Change(GRAMMAR, "ending", {})
    if in_phrase and len(short) > 3 and short in english.stems(long, PEOPLES) and places_named((short,)):
        return Change(GRAMMAR, "a place's people", {})
    if in_phrase and len(short) <= 6 and english.abbreviates(short, long, texts):
        return Change(ABBREVIATION, "short word", {})
    return _misspelling(rare, common, in_phrase)


def changes_in(rare: Words, common: Words, in_phrase: bool, texts: str) -> list[Change | None]:
    """None stands for a difference that nothing explains. `texts` has both values, to show their full stops."""
    if LINKS.issuperset(rare + common):
        return [Change(GRAMMAR, "small word", {}) if in_phrase else None]
    if len(rare) == len(common):
        return [_word_change(a, b, in_phrase, texts) for a, b in zip(rare, common, strict=True) if a != b]
    few, many = sorted((rare, common), key=len)
    if few == ("".join(many),):
        return []
    if in_phrase and few == (english.initials(many),) and len(few[0]) > 1:
        is_listed = english.is_listed_short_form(few[0], "".join(many))
        return [Change(ABBREVIATION, LISTED if is_listed else INITIALS, {})]
    return [None]
