"""Find a clock, a zone and a date in a shape, and say which field each of its values belongs to.

Symbols, besides those of every shape: M month, W weekday, A am or pm, a its first letter alone, m the letter m,
B and Q am and pm joined to a month, R a month that is also a common word, Z zone, T the letter T,
o ordinal ending, f filler such as `of`, and Y L D H I S the signs for year, month, day, hour, minute, second.
"""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from mfdmatch.columns.time_words import AM, PM, VALUED_SYMBOLS

HAS_CLOCK, HAS_DATE, HAS_YEAR = 1, 2, 4
MISSING_YEAR = 2000  # a leap year, so that 29 February needs no year

# Fields that values are read into, then facts that hold for a whole shape.
_GROUPS = ("", "year", "month", "day", "hour", "minute", "second", "fraction", "half", "zone", "hours", "minutes")
UNUSED, YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, FRACTION, HALF, ZONE, ZONE_HOURS, ZONE_MINUTES = range(12)
PARTS, EITHER_ORDER, FIRST_YEAR, LAST_YEAR, FRACTION_SCALE, ZONE_SIGN = range(12, 18)
FIELD_COUNT = 18

_YEARS, _SHORT_YEARS = (1000, 2199), (0, 99)
_YEARS_IN_BARE_DIGITS = (1800, 2099)  # narrower, since codes look the same

_WORTH_A_LOOK = re.compile(r"[MBQRAHL]|9:99|9{8}|9 ?a|9[-/. ]+99?[-/. ]+9|^9999[-/]99$|^99?/9999$")
_HOUR, _MINUTE = r"(?<!9)(?P<hour>99?)", r"(?P<minute>99)"
_SECOND = r"(?P<second>99)(?:[.,](?P<fraction>9{1,9})9*)?"
_HALF = r" ?(?P<half>[Aa])(?:\.? ?m)?\.?"
_ZONE = r"(?!9)(?: ?(?P<open>\()?(?P<zone>Z)?(?: ?(?P<sign>[-+])(?P<hours>99?)(?::?(?P<minutes>99))?(?![-/:9]))?)?"
_CLOCKS = (
    rf"(?P<half>A) ?{_HOUR}(?::|H ?)(?P<minute>99?)I?(?:[: ]?(?P<second>99?)S?)?",
    rf"{_HOUR}:{_MINUTE}(?::{_SECOND})?(?: ?H|{_HALF})?",
    rf"(?<![-/.,]){_HOUR}(?:\.{_MINUTE})?(?= ?(?:A|a\.? ?m)){_HALF}",
    rf"(?<![-/.]){_HOUR}\.{_MINUTE} H",
    rf"(?<=9[ T]){_HOUR}\.{_MINUTE}(?:\.{_SECOND})?(?:{_HALF})?",
    rf"{_HOUR}H ?(?P<minute>99?)I(?: ?(?P<second>99?)S)?",
    rf"{_HOUR} ?H ?{_MINUTE}",
    rf"(?:(?<=^9{{8}}[T _-])|(?<=^9999-99-99[T ])|(?<=^9{{8}})(?=9{{6}}))(?P<hour>99){_MINUTE}(?:{_SECOND})?",
)
_GAP = r"(?:[-/., ]|f)*"
_DAY, _NAME = r"(?P<day>99?)o?", r"(?P<month>[MBQ])"
_ANY_YEAR = r"'?(?P<year>9999|99)"
_NUMERIC_PAIR = r"(?P<month>99?)/(?P<day>99?)"
_DATES_IN_EITHER_ORDER = (
    r"(?P<month>99?)(?P<mark>[-/. ]|\. | [-/] )(?P<day>99?)(?P=mark) *(?P<year>9999)",
    r"(?P<month>99?)(?P<mark>[-/])(?P<day>99?)(?P=mark)(?P<year>99)",
    r"(?P<month>99)\.(?P<day>99)\.(?P<year>99)",  # not `3.11.12`, which is a version
    _NUMERIC_PAIR,
)
_DATES_IN_BARE_DIGITS = (
    r"(?P<year>9999)(?P<month>99)(?P<day>99)",
    r"^(?P<year>9999)[-/](?P<month>99)$",
    r"^(?P<month>99?)/(?P<year>9999)$",
)
_DATES = (
    r"(?P<year>9999)(?P<mark>[-/. ]|\. | [-/] )(?P<month>99?)(?P=mark)(?P<day>99?)",
    rf"(?P<year>9999){_GAP}{_NAME}(?:{_GAP}{_DAY})?",
    rf"{_DAY}{_GAP}{_NAME}(?:{_GAP}{_ANY_YEAR})?",
    rf"{_NAME}{_GAP}{_DAY}(?:(?!9){_GAP}{_ANY_YEAR})?",
    rf"{_NAME}{_GAP}(?P<year>9999)",
    r"(?:(?P<year>9999|99) ?Y ?)?(?P<month>99?) ?L ?(?P<day>99?) ?D(?: ?\([LDw]\))?",
    r"(?P<year>9999) ?Y ?(?P<month>99?) ?L",
    *_DATES_IN_BARE_DIGITS,
    *_DATES_IN_EITHER_ORDER,
)
_CLOCK_MARK, _DATE_MARK = "\x01", "\x02"


class Plan(NamedTuple):
    targets: bytes  # the field for each value of the shape
    fields: tuple[int, ...]  # the fields before any value is read


NOT_A_TIME = Plan(b"", (0,) * FIELD_COUNT)


def plan(shape: str) -> Plan:
    shape = shape.replace("0", "9")
    if not _WORTH_A_LOOK.search(shape):
        return NOT_A_TIME
    if "R" in shape and not re.search(r"9[-/. f]*R[-/. f]*9", shape):
        return NOT_A_TIME
    return _plan(shape.replace("R", "M"))


@cache
def _clock_pattern(clock: str) -> re.Pattern[str]:
    return re.compile(clock + _ZONE)


@cache
def _date_pattern(date: str) -> re.Pattern[str]:
    """The date, in a shape that holds no other digit or month."""
    return re.compile(rf"[^9MBQ]*?(?P<date>{date})[^9MBQ]*")


@lru_cache(maxsize=1 << 12)
def _plan(shape: str) -> Plan:
    clock = next(filter(None, (_clock_pattern(pattern).search(shape) for pattern in _CLOCKS)), None)
    rest = _masked(shape, clock.span(), " ") if clock else shape
    date, pattern = None, ""
    if re.search("[9MBQ]", rest):
        for pattern in _DATES:
            if date := _date_pattern(pattern).fullmatch(rest):
                break
        else:
            return NOT_A_TIME
    spans = {
        name: match.span(name) for match in (clock, date) if match for name, text in match.groupdict().items() if text
    }
    around = _masked(shape, clock.span(), _CLOCK_MARK) if clock else shape
    around = _masked(around, date.span("date"), _DATE_MARK) if date else around
    if not _is_plausible(around, set(spans), shape) or (pattern == _NUMERIC_PAIR and not clock):
        return NOT_A_TIME

    fields = [0] * FIELD_COUNT
    width = {name: stop - start for name, (start, stop) in spans.items()}
    fields[PARTS] = HAS_CLOCK * bool(clock) | HAS_DATE * bool(date) | HAS_YEAR * ("year" in spans)
    fields[YEAR] = 0 if "year" in spans else MISSING_YEAR if date else 1970
    fields[MONTH], fields[DAY] = "month" not in spans, "day" not in spans
    fields[EITHER_ORDER] = pattern in _DATES_IN_EITHER_ORDER
    years = _YEARS_IN_BARE_DIGITS if pattern in _DATES_IN_BARE_DIGITS else _YEARS
    fields[FIRST_YEAR], fields[LAST_YEAR] = _SHORT_YEARS if width.get("year") == 2 else years
    fields[FRACTION_SCALE] = 10 ** width.get("fraction", 0)
    if "half" not in spans:
        fields[HALF] = AM if "B" in shape else PM if "Q" in shape else 0
    if "sign" in spans:
        fields[ZONE_SIGN] = -1 if shape[spans["sign"][0]] == "-" else 1
    field_at = {at: field for field, name in enumerate(_GROUPS) if name in spans for at in range(*spans[name])}
    targets = bytes(field_at.get(at, UNUSED) for at, symbol in enumerate(shape) if symbol in VALUED_SYMBOLS)
    return Plan(targets, tuple(fields))


def _masked(shape: str, span: tuple[int, int], mark: str) -> str:
    return shape[: span[0]] + mark * (span[1] - span[0]) + shape[span[1] :]


def _is_plausible(around: str, found: set[str], shape: str) -> bool:
    """Whether what surrounds the clock and the date leaves the cell a time, rather than text that holds one."""
    if not found or re.search(r"[$%#=A]|[wo][\x01\x02]|\x02[wo]", around):
        return False
    if "hour" not in found:
        if "day" not in found or "year" not in found:  # `12 May Street`
            return not re.search(r"[^-.,;()* Wf\x02]", around)
        return not re.search(r"[^-.,;:()\[\]'\"*? WfZ\x02]", re.sub(r"\([^\x02]*\)$", "", around))
    if "date" not in found and re.search(r"^99?:99 ?-", shape) and not {"zone", "open"} & found and "sign" in found:
        return False  # `10:00-11:00` is a span of time
    leading = re.split(r"[\x01\x02]", around)[0].count("w")
    return leading <= (2 if {"date", "half", "zone"} & found else 0)  # `John 3:16`
