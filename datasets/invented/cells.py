"""Kinds of cell: the ways a source may format one, and the ways a copy may stray from it."""

import re
import string
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from datasets.generator import Dice

Format = Callable[[str], str]
Change = Callable[[str, Dice], str]

_CONFUSED = [
    *zip("mnolisuvckbdaeiy015836", "nm01lzvukcdbeayiol6385", strict=True),
    *[("ph", "f"), ("ck", "k"), ("ll", "l"), ("tt", "t"), ("ie", "ei"), ("ee", "ea"), ("rn", "m"), ("son", "sen")],
]
_SHORT = {
    "Street": "St", "Road": "Rd", "Avenue": "Ave", "Drive": "Dr", "Lane": "Ln", "Court": "Ct", "Place": "Pl",
    "Boulevard": "Blvd", "Highway": "Hwy", "Suite": "Ste", "Corporation": "Corp", "Incorporated": "Inc",
    "Limited": "Ltd", "Company": "Co", "International": "Intl", "University": "Univ", "Department": "Dept",
    "Institute": "Inst", "Proceedings": "Proc", "Conference": "Conf", "Journal": "J", "and": "&", "Part": "Pt",
    "Volume": "Vol", "Technologies": "Tech", "Black": "Blk", "White": "Wht", "Edition": "Ed",
}  # fmt: skip
LEGAL_FORMS = ("Incorporated", "Limited", "LLC", "Corporation", "Company", "GmbH", "S.A.", "PLC", "AG", "B.V.")
_REMARKS = ("(new)", "[import]", "- official", "(copy)", "*", "(unverified)", "- see notes", "[EN]", "(original)")


def typo(value: str, dice: Dice) -> str:
    """One slip of the hand, ear or scanner, in text of any alphabet."""
    if len(value) < 3:
        return value
    at, kind = dice.between(0 if dice.chance(0.3) else 1, len(value) - 2), dice.random.random()
    if kind < 0.25 and (confusions := [pair for pair in _CONFUSED if pair[0] in value]):
        return value.replace(*dice.pick(confusions), 1)
    here, after = value[at], value[at + 1]
    other = dice.pick(string.digits if here.isdigit() else string.ascii_lowercase)
    middle = dice.pick([other + after, other + after, after, after + here, here + dice.pick([here, other]) + after])
    return value[:at] + middle + value[at + 2 :]


def _shorten(value: str) -> str:
    return " ".join(_SHORT.get(word, word) for word in value.split())


def _plain(value: str) -> str:
    return re.sub(r"[^\w ]", "", unicodedata.normalize("NFKD", value))


def _initials(value: str) -> str:
    return "".join(word[0] for word in value.split() if word[0].isupper()) if value.count(" ") > 1 else value


def _drop_word(value: str, dice: Dice) -> str:
    """Never a number, which is often all that tells siblings apart."""
    words = value.split()
    if len(words) > 2 and words[at := dice.between(0, len(words) - 1)].isalpha():
        del words[at]
    return " ".join(words)


def _clip_word(value: str, dice: Dice) -> str:
    words = value.split()
    if len(words) > 1 and len(word := dice.pick(words)) > 6 and word.isalpha():
        return value.replace(word, word[: dice.between(3, 5)] + dice.pick(["", "."]))
    return _shorten(value)


def _rotate(value: str, dice: Dice) -> str:
    words = value.split()
    at = dice.between(0, len(words))
    return " ".join(words[at:] + words[:at])


def _truncate(value: str, dice: Dice) -> str:
    return value[: max(dice.between(len(value) * 2 // 3, len(value)), 12)].rstrip()


def _remark(value: str, dice: Dice) -> str:
    return f"{value} {dice.popular(_REMARKS)}"


def _excerpt(value: str, dice: Dice) -> str:
    parts = value.split(", ")
    return ", ".join(dice.random.sample(parts, dice.between(1, len(parts))))


def _other_legal_form(value: str, dice: Dice) -> str:
    stem, _, last = value.rpartition(" ")
    return (stem if last in LEGAL_FORMS else value) + dice.pick(["", "", f" {dice.popular(LEGAL_FORMS)}"])


def _people(pattern: str, separator: str = ", ") -> Format:
    def spell(value: str) -> str:
        names = (name.partition(" ") for name in value.split(", "))
        return separator.join(pattern.format(first, last, first[:1]) for first, _, last in names)

    return spell


def _pattern(pattern: str, replacement: str) -> Format:
    compiled = re.compile(pattern)
    return lambda value: compiled.sub(replacement, value)


def _numbers(*patterns: str) -> tuple[Format, ...]:
    return tuple(lambda value, p=pattern: p.format(float(value)) for pattern in patterns)  # type: ignore[misc]


def _dates(*patterns: str) -> tuple[Format, ...]:
    return tuple(lambda value, p=p: datetime.fromisoformat(value).strftime(p) for p in patterns)  # type: ignore[misc]


def _drift(spread: float, decimals: int) -> Change:
    return lambda value, dice: f"{float(value) * dice.random.lognormvariate(0, spread * dice.errors):.{decimals}f}"


def _later(seconds: int) -> Change:
    return lambda value, dice: str(datetime.fromisoformat(value) + timedelta(0, dice.between(0, seconds) * dice.errors))


@dataclass(frozen=True)
class Kind:
    formats: tuple[Format, ...] = (str,)
    changes: tuple[Change, ...] = ()  # made before formatting, so they keep the value well formed
    typos: float = 1.0  # factor on the table's rate of typos
    drifts: bool = False  # changes are the rule, so the value does not tell entities apart


_WORDING = (_drop_word, _drop_word, _clip_word, _truncate, _remark)
_PHONE = r"(...)(...)(....)"
WORD = Kind((str, str, _plain))
GIVEN = Kind((str, _plain), (lambda v, d: v[0], lambda v, d: v[:3], lambda v, d: v[:4] + "y", lambda v, d: v[:4]))
PEOPLE = Kind(
    (str, str, _people("{2}. {1}"), _people("{1}, {0}", "; "), _people("{1}, {2}.", " and "), _people("{2} {1}")),
    (_excerpt, lambda v, d: v.split(", ")[0]),
)
PERSON = Kind(
    (str, str, _plain, _people("{1}, {0}"), _people("{1} {0}")),
    (lambda v, d: _people("{2}. {1}")(v), lambda v, d: v.replace(" ", f" {d.pick(string.ascii_uppercase)}. ", 1)),
)
TITLE = Kind((str, str.capitalize, _plain, _shorten), (*_WORDING, lambda v, d: v.split(": ")[0]))
LISTING = Kind((str, _shorten, _pattern("-", ""), _pattern(r"(\d)([a-zA-Z]+) ", r"\1 \2 ")), (*_WORDING, _rotate))
PROSE = Kind((str, str.capitalize, _pattern(", ", " / ")), (_excerpt, _truncate, _drop_word), drifts=True)
FIRM = Kind((str, _shorten, _shorten, _plain), (_other_legal_form,) * 4 + (_clip_word, _drop_word, _truncate))
VENUE = Kind((str, _shorten, _initials), (_drop_word, _clip_word, _truncate))
STREET = Kind(
    (str, _shorten, _shorten, _pattern(r"^(\d+) (.*)", r"\2 \1")),
    (_clip_word, _drop_word, lambda v, d: f"{v} #{d.between(1, 40)}", lambda v, d: v.split(" ", 1)[-1]),
)
EXACT_STREET = Kind(STREET.formats, (_clip_word,), 0.5)  # where only its numbers tell neighbours apart
CATEGORY = Kind((str, str, lambda v: v[:3], lambda v: v.split()[0]), typos=0.15)
SEX = Kind((str, lambda v: v[0]), typos=0)
CODE = Kind((str, str, _pattern("-", ""), _pattern("-", " ")), typos=0.5)
EMAIL = Kind(changes=(lambda v, d: v.split("@")[0] + "@" + d.fake.free_email_domain(),), typos=0.4)
PHONE = Kind((str, *(_pattern(_PHONE, p) for p in (r"\1-\2-\3", r"(\1) \2-\3", r"+1 \1 \2 \3", r"\2-\3"))), typos=0.4)
COUNT = Kind((str, str, *_numbers("{:02.0f}", "{:.1f}")), typos=0)
YEAR = Kind((str, str, str, "({})".format, lambda v: f"'{v[2:]}"), (lambda v, d: str(int(v) + d.pick([-1, 1])),), 0.1)
DATE = Kind(
    _dates("%Y-%m-%d", "%Y-%m-%d", "%m/%d/%Y", "%Y%m%d", "%d %b %Y", "%b %d, %Y"),
    (lambda v, d: v[:4] + "-01-01", lambda v, d: f"{v[:8]}{d.between(1, 28):02}"),
    typos=0.3,
)
POSTED = Kind(DATE.formats, (_later(2 * 86_400),), 0, drifts=True)
MOMENT = Kind(
    _dates("%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M %p", "%d %b %Y %H:%M"), (_later(90),), 0, True
)
AMOUNT = Kind(_numbers("{:.2f}", "{:.2f}", "${:,.2f}", "{:g}"), (_drift(0.005, 2),), 0)
PRICE = Kind(AMOUNT.formats, (_drift(0.12, 2),), 0, drifts=True)
SIZE = Kind(_numbers("{:.0f}", "{:,.0f}"), (_drift(0.15, 0),), 0, drifts=True)
LENGTH = Kind(
    (str, lambda v: f"{int(v) // 60}:{int(v) % 60:02}", "{}000".format, lambda v: f"{int(v) / 60:.2f}"),
    (_drift(0.008, 0),), 0.05, drifts=True,
)  # fmt: skip
DEGREES = Kind(
    _numbers("{:.6f}", "{:.5f}", "{:.3f}"), (lambda v, d: str(float(v) + d.random.gauss(0, 4e-4 * d.errors)),), 0, True
)
