"""What turns one run of words into another: a misspelling, an abbreviation or grammar."""

import re
from typing import NamedTuple

from rapidfuzz.distance import OSA

from mfdmatch.categories import english
from mfdmatch.categories.english import LINKS, is_english
from mfdmatch.categories.forms import ABBREVIATION, GRAMMAR, MISSPELLING
from mfdmatch.categories.places import places_named
from mfdmatch.categories.words import Words
from mfdmatch.columns.grams import DENSE_SCRIPTS
from mfdmatch.columns.knowledge import given_names

SLIP, REAL_WORD, INITIALS, LISTED = "slip", "one word for another", "initials in a phrase", "listed short form"
DOING = "-ing"
_DOUBLED = re.compile(r"(.)\1+")
_VOWELS = re.compile("(?<=.)[aeiouy]")


class Change(NamedTuple):
    kind: str
    pattern: str
    findings: dict[str, float]


def _misspelling(rare: str, common: str, in_phrase: bool) -> Change | None:
    size, edits = max(len(rare), len(common)), OSA.distance(rare, common, score_cutoff=4)
    shortest = 4 - in_phrase + (not common.isascii())  # in other scripts a character may be a syllable
    allowed = (size >= shortest) + (size >= 7) + (size >= 12)
    if edits > allowed + 1 or min(len(rare), len(common)) < 3 - in_phrase or english.opposed(rare, common):
        return None
    sounds_alike = _VOWELS.sub("", rare) == _VOWELS.sub("", common)
    rare_is_word, common_is_word = (is_english(word) or bool(places_named((word,))) for word in (rare, common))
    if rare_is_word and common_is_word:
        is_near = (edits == 1 or sounds_alike) and rare[0] == common[0] and size > 3 and edits < 3
        return Change(MISSPELLING, REAL_WORD, {"more edits": edits - 1}) if is_near else None
    if size < 5 and not common_is_word:  # codes, which lie one letter apart by design
        return None
    if edits > allowed + (sounds_alike and size > 5 and common_is_word) or ord(max(common)) >= DENSE_SCRIPTS:
        return None
    is_fumbled = _DOUBLED.sub(r"\1", rare) == _DOUBLED.sub(r"\1", common) or sorted(rare) == sorted(common)
    findings = {
        "length": (min(size, 10) - 7) / 2,
        "more edits": edits - 1,
        "the commoner is a word": common_is_word,
        "the rarer is a word": rare_is_word,
        "given names": rare in given_names() and common in given_names(),
        "in a phrase": in_phrase,
        "doubled or swapped": is_fumbled,
        "letters replaced": len(rare) == len(common) and not is_fumbled,
        "first letter": rare[0] != common[0],
        "last letter": rare[-1] != common[-1],
    }
    return Change(MISSPELLING, SLIP, findings)


def _word_change(rare: str, common: str, in_phrase: bool, texts: str) -> Change | None:
    short, long = sorted((rare, common), key=len)
    if in_phrase and english.is_listed_short_form(short, long):
        return Change(ABBREVIATION, LISTED, {})
    if english.inflects(long, short) or (long == short + "s" and len(short) > 3 and not is_english(long)):
        return Change(GRAMMAR, "ending", {"plural": long == short + "s"})
    if english.is_doing(long, short) and is_english(long) and is_english(short):
        return Change(GRAMMAR, DOING, {})
    if in_phrase and english.names_people_of(long, short) and places_named((short,)):
        return Change(GRAMMAR, "a place's people", {})
    if in_phrase and 1 < len(short) <= min(len(long) - 2, 6) and is_english(long) and english.shortens(short, long):
        has_full_stop = f"{short}." in texts
        if (has_full_stop or not english.is_plain_word(short, long)) and not english.is_spoken_for(short):
            return Change(ABBREVIATION, "short word", {"two letters": len(short) == 2})
    return _misspelling(rare, common, in_phrase)


def changes_in(rare: Words, common: Words, in_phrase: bool, texts: str) -> list[Change | None]:
    """None stands for a difference that nothing explains. `texts` has both values, to show their full stops."""
    if LINKS.issuperset(rare + common):
        return [Change(GRAMMAR, "small word", {"replaced": bool(rare and common)}) if in_phrase else None]
    if len(rare) == len(common):
        return [_word_change(a, b, in_phrase, texts) for a, b in zip(rare, common, strict=True) if a != b]
    few, many = sorted((rare, common), key=len)
    if len(few) != 1:
        return [None]
    if few[0] == "".join(many):
        return []
    if in_phrase and len(few[0]) > 1 and few[0] == english.initials(many):
        is_listed = english.is_listed_short_form(few[0], "".join(many))
        return [Change(ABBREVIATION, LISTED if is_listed else INITIALS, {})]
    # A slip as well as a space: `Tri colr` and `Tricolor`. A whole word more is no slip: `Vitamin D`.
    if len(many) > 2 or few[0] in many or all(map(is_english, rare + common)):
        return [None]
    return [_misspelling("".join(rare), "".join(common), in_phrase)]
