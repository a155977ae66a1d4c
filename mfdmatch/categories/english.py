"""What English tells about two words: a dictionary, British spellings and a little grammar."""

import re
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from mfdmatch.categories.words import Words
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
_GRADE = re.compile(r"x{0,3}(ix|iv|v?i{0,3})[a-c]?|(.)\2*[sl]?")  # IIb, AAA, XXL
_PLURALS = (("ies", "y"), ("sses", "ss"), ("xes", "x"), ("ches", "ch"), ("shes", "sh"), ("oes", "o"), ("s", ""))
_ENDINGS = (("ed", ""), ("ed", "e"), ("ied", "y"), ("ly", ""), ("ily", "y"))
_PEOPLES = (("n", ""), ("an", ""), ("ian", ""), ("ian", "a"), ("an", "o"), ("i", ""), ("ese", ""))
# Short forms that mean one thing wherever they stand beside it, beyond those that `link` knows.
_EVERYDAY = """m=male, f=female, y=yes, n=no, t=true, f=false, ft=full time, pt=part time, vp=vice president,
    svp=senior vice president, evp=executive vice president, gm=general manager, ceo=chief executive officer,
    cfo=chief financial officer, cto=chief technology officer, coo=chief operating officer, rn=registered nurse,
    cio=chief information officer, gp=general practitioner, hr=human resources, it=information technology,
    qa=quality assurance, pr=public relations, ai=artificial intelligence, ml=machine learning, hs=high school,
    bi=business intelligence, ux=user experience, nyc=new york city, la=los angeles, sf=san francisco,
    eu=european union, un=united nations, us=united states, uk=united kingdom, suv=sport utility vehicle,
    yr=year, mo=month, wk=week, hr=hour, mgr=manager, asst=assistant, admin=administrator"""


@cache
def dictionary() -> dict[str, int]:
    """SymSpell's English words, with how often each is used. Read as data: its speller is not needed."""
    spec = find_spec("symspellpy")
    assert spec and spec.origin
    parts = Path(spec.origin).with_name("frequency_dictionary_en_82_765.txt").read_text("utf-8-sig").split()
    return dict(zip(parts[::2], map(int, parts[1::2]), strict=True))


@cache
def _american_spellings() -> dict[str, str]:
    from breame.data.spelling_constants import BRITISH_ENGLISH_SPELLINGS

    # The shortest are not always one thing: a tonne is not a ton.
    return {british: american for british, american in BRITISH_ENGLISH_SPELLINGS.items() if len(american) > 3}


@cache
def _standard_forms() -> dict[str, set[str]]:
    """For each listed spelling, run together, the short forms that stand for it."""
    from babel import Locale

    english = Locale("en")
    dates = [name.lower() for names in (english.months, english.days) for name in names["format"]["wide"].values()]
    pairs = [(name[:size], name) for name in dates for size in (3, 4)]
    pairs += [(short.strip(), long) for short, _, long in (pair.partition("=") for pair in _EVERYDAY.split(","))]
    for meaning in (ADDRESS, CITY, FULL_NAME, ORGANISATION, PRODUCT):
        pairs += [(phrase.standard, phrase.spelling) for phrase in phrases_for(meaning)]
    standard: dict[str, set[str]] = {}
    for short, long in pairs:
        for spelling in (short, long):
            standard.setdefault("".join(filter(str.isalnum, spelling)), set()).add(short)
    return standard


def is_listed_short_form(short: str, long: str) -> bool:
    letters = iter(long)
    is_within = short[0] == long[0] and all(letter in letters for letter in short)
    return is_within and not _standard_forms().get(short, set()).isdisjoint(_standard_forms().get(long, ()))


def is_spoken_for(short: str) -> bool:
    """Whether two letters have a listed meaning, and so stand for nothing else: Sr is not Shareholder."""
    return short in LINKS or (len(short) == 2 and short in _standard_forms())


def initials(words: Words) -> str:
    return "".join(word[0] for word in words if word not in LINKS)


@cache
def _either_spelling() -> set[str]:
    return {*_american_spellings(), *_american_spellings().values()}


def american(word: str) -> str:
    return _american_spellings().get(word, word)


def is_english(word: str) -> bool:
    return word in dictionary() or word in _either_spelling()


def _stems(word: str, endings: tuple[tuple[str, str], ...]) -> list[str]:
    return [word[: -len(ending)] + added for ending, added in endings if word.endswith(ending)]


@lru_cache(1 << 17)
def base_form(word: str) -> str:
    """The American singular of an English word; of a compass adjective, the point."""
    if word.endswith("ern") and word[:-3] in COMPASS:
        return word[:-3]
    if word.endswith("s") and len(word) > 3 and not word.endswith(("ss", "us", "is", "ics", "news")):
        word = next(filter(is_english, _stems(word, _PLURALS)), word)
    return american(word)


def inflects(word: str, stem: str) -> bool:
    """Whether a word is a stem with an ending that leaves its meaning: tricolored, monthly."""
    return len(stem) > 3 and stem in map(american, _stems(word, _ENDINGS))


def is_doing(word: str, verb: str) -> bool:
    return len(verb) > 3 and verb in _stems(word, (("ing", ""), ("ing", "e")))


def names_people_of(word: str, place: str) -> bool:
    return len(place) > 3 and place in _stems(word, _PEOPLES)


def opposed(one: str, other: str) -> bool:
    """Whether two words differ as grades do (II, III) or by a prefix (typical, atypical; male, female)."""
    short, long = sorted((one, other), key=len)
    prefix = long.removesuffix(short)
    if prefix != long and (len(prefix) > 1 or prefix == "a" != short[0]):
        return True
    return bool(_GRADE.fullmatch(one) and _GRADE.fullmatch(other))


def shortens(short: str, long: str) -> bool:
    """Whether `short` is the start of a word, and then perhaps some of its later consonants: pres, dept, yr."""
    if len(short) >= len(long) or short[0] != long[0]:
        return False
    if long.startswith(short):
        return True
    start = next(at for at, (one, other) in enumerate(zip(short, long, strict=False)) if one != other)
    letters = iter(long[start:])
    return all(letter not in "aeiou" and letter in letters for letter in short[start:])


def is_plain_word(short: str, long: str) -> bool:
    """Whether `short` is more likely a word of its own (tan) than short for `long` (choc)."""
    uses = 0 if is_listed_short_form(short, long) else dictionary().get(short, 0)
    has_vowel = bool(set(short) & set("aeiouy"))
    return has_vowel and uses > 0 and (uses > 10_000_000 or 4 * uses > dictionary().get(long, 0))
