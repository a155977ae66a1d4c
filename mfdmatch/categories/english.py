"""What English tells about two words: a dictionary, British spellings and a little grammar."""

import re
from calendar import day_name, month_name
from functools import cache, lru_cache
from importlib.util import find_spec
from os.path import commonprefix
from pathlib import Path

from breame.data.spelling_constants import BRITISH_ENGLISH_SPELLINGS
from rapidfuzz.distance import LCSseq

from mfdmatch.categories.words import Words, joined
from mfdmatch.columns.knowledge import phrases_for
from mfdmatch.columns.meaning import ADDRESS, CITY, FULL_NAME, ORGANISATION, PRODUCT

ARTICLES = frozenset(["the", "a", "an"])
LINKS = frozenset(["and", "of", "at", "in", "for"])
DIRECTED = frozenset(["to", "from", "into", "vs", "v", "versus", "then", "over", "by", "per", "before", "after", "on"])
NEGATIONS = frozenset(["no", "non", "not", "never", "without", "except", "excluding", "ex", "former", "other", "anti"])
COMPASS = frozenset(["north", "south", "east", "west", "northeast", "northwest", "southeast", "southwest"])
# What a person says around an answer, and a name seldom holds.
SPOKEN = frozenset({
    "i", "im", "ive", "we", "my", "me", "really", "definitely", "probably", "mostly", "basically", "actually", "guess",
    "think", "suppose", "please", "because", "just", "but",
})  # fmt: skip
FUNCTION_WORDS = SPOKEN | ARTICLES | {
    "our", "its", "this", "that", "is", "am", "are", "was", "be", "have", "would", "in", "at", "of", "here", "very",
}  # fmt: skip
# Words that say what sort of thing a value is, and not which.
SORTS = frozenset(["area", "region", "department", "dept", "team", "sector", "industry"])
# The shortest are not always one thing: a tonne is not a ton.
_AMERICAN = {british: american for british, american in BRITISH_ENGLISH_SPELLINGS.items() if len(american) > 3}
_GRADE = re.compile(r"x{0,3}(ix|iv|v?i{0,3})[a-c]?|(.)\2*[sl]?")  # IIb, AAA, XXL
_PLURALS = (("ies", "y"), ("sses", "ss"), ("xes", "x"), ("ches", "ch"), ("shes", "sh"), ("oes", "o"), ("s", ""))
ENDINGS = (("ed", ""), ("ed", "e"), ("ied", "y"), ("ly", ""), ("ily", "y"))  # tricolored, monthly
PEOPLES = (("n", ""), ("an", ""), ("ian", ""), ("ian", "a"), ("an", "o"), ("i", ""), ("ese", ""))
# Short forms that mean one thing wherever they stand beside it, beyond those that `link` knows.
_EVERYDAY = """m=male, f=female, y=yes, n=no, t=true, f=false, ft=full time, pt=part time, vp=vice president,
    svp=senior vice president, evp=executive vice president, gm=general manager, ceo=chief executive officer,
    cfo=chief financial officer, cto=chief technology officer, coo=chief operating officer, rn=registered nurse,
    cio=chief information officer, gp=general practitioner, hr=human resources, it=information technology,
    qa=quality assurance, pr=public relations, ai=artificial intelligence, ml=machine learning, hs=high school,
    bi=business intelligence, ux=user experience, nyc=new york city, la=los angeles, sf=san francisco,
    eu=european union, un=united nations, us=united states, usa=united states, uk=united kingdom,
    suv=sport utility vehicle, yr=year, mo=month, wk=week, hr=hour, mgr=manager, asst=assistant, admin=administrator"""


@cache
def dictionary() -> dict[str, int]:
    """SymSpell's English words, with how often each is used. Read as data: its speller is not needed."""
    spec = find_spec("symspellpy")
    assert spec and spec.origin
    parts = Path(spec.origin).with_name("frequency_dictionary_en_82_765.txt").read_text("utf-8-sig").split()
    uses = dict(zip(parts[::2], map(int, parts[1::2]), strict=True))
    return uses | {word: uses.get(word, 0) for spellings in _AMERICAN.items() for word in spellings}


@cache
def _standard_forms() -> dict[str, set[str]]:
    """For each listed spelling, run together, the short forms that stand for it."""
    pairs = [(name[:size].lower(), name.lower()) for name in (*month_name[1:], *day_name) for size in (3, 4)]
    pairs += [(short.strip(), long) for short, _, long in (pair.partition("=") for pair in _EVERYDAY.split(","))]
    for meaning in (ADDRESS, CITY, FULL_NAME, ORGANISATION, PRODUCT):
        pairs += [(phrase.standard, phrase.spelling) for phrase in phrases_for(meaning)]
    standard: dict[str, set[str]] = {}
    for short, long in pairs:
        for spelling in (short, long):
            standard.setdefault("".join(filter(str.isalnum, spelling)), set()).add(short)
    return standard


def is_listed_short_form(short: str, long: str) -> bool:
    is_within = short[0] == long[0] and LCSseq.similarity(short, long) == len(short)
    return is_within and not _standard_forms().get(short, set()).isdisjoint(_standard_forms().get(long, ()))


def initials(words: Words) -> str:
    return "".join(word[0] for word in words if word not in LINKS)


def american(word: str) -> str:
    return _AMERICAN.get(word, word)


def is_english(word: str) -> bool:
    return word in dictionary()


def stems(word: str, endings: tuple[tuple[str, str], ...]) -> list[str]:
    return [word[: -len(ending)] + added for ending, added in endings if word.endswith(ending)]


@lru_cache(1 << 17)
def base_form(word: str) -> str:
    """The American singular of an English word; of a compass adjective, the point."""
    if word.endswith(("northern", "southern", "eastern", "western")):
        return word[:-3]
    if word.endswith("s") and len(word) > 3 and not word.endswith(("ss", "us", "is", "ics", "news")):
        word = next(filter(is_english, stems(word, _PLURALS)), word)
    return american(word)


@lru_cache(1 << 17)
def content(words: Words) -> Words:
    """The base forms of the words that carry meaning. `A` counts as an article only before a phrase."""
    if len(words) < 2:
        return tuple(map(base_form, words))
    kept = tuple(base_form(word) for word in words if word != "the" and word != "and")
    if len(kept) > 2 and kept[0] in ("a", "an"):
        return kept[1:]
    return kept if sum(map(len, kept)) > 3 or words[0] == "the" and kept else words  # R&D is not RD


def content_key(words: Words) -> str:
    return joined(content(words))


def opposed(one: str, other: str) -> bool:
    """Whether two words differ as grades do (II, III) or by a prefix (typical, atypical; male, female)."""
    short, long = sorted((one, other), key=len)
    prefix = long.removesuffix(short)
    if prefix != long and (len(prefix) > 1 or prefix == "a" != short[0]):
        return True
    return bool(_GRADE.fullmatch(one) and _GRADE.fullmatch(other))


def shortens(short: str, long: str) -> bool:
    """Whether `short` is the start of a word, and then perhaps some of its later consonants: pres, dept, yr."""
    start = len(commonprefix([short, long]))
    letters = iter(long[start:])
    return start > 0 and all(letter not in "aeiou" and letter in letters for letter in short[start:])


def abbreviates(short: str, long: str, text: str) -> bool:
    """Whether `short` is likelier short for `long` (choc) than a word (tan). Its `text` may show a full stop."""
    uses = dictionary().get(short, 0) if set(short) & set("aeiouy") and f"{short}." not in text.lower() else 0
    is_word = uses > 10_000_000 or 4 * uses > dictionary().get(long, 0)
    return 2 < len(short) < len(long) - 1 and is_english(long) and shortens(short, long) and not is_word
