"""Numbers and places, however spelled, as floats."""

import math
import re
from functools import cache, lru_cache
from typing import Literal

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array, helper, kernel
from mfdmatch.columns.shapes import Shapes, Vocabulary, clear_winner, over_shapes, vocabulary
from mfdmatch.tables.arrow import cast

_CURRENCIES = """
    usd eur gbp jpy cny rmb chf cad aud nzd sek nok dkk pln czk huf ron bgn rub uah try inr pkr brl mxn ars clp cop
    zar ngn kes egp aed sar ils krw hkd sgd twd thb idr myr php vnd kr zł kč руб euro euros dollar dollars
"""
_POWERS = {
    "K": ("k thousand", 3),
    "M": ("m mm mn mio million", 6),
    "B": ("b bn billion", 9),
    "T": ("t tn trillion", 12),
}
_WORTH_A_LOOK = re.compile(r"[-+(.,$Cc ]*[09]++(?:[.,' ]999?+(?!9))*+(?:[.,][09]++)?(?:e[-+]?9+)?[-$C%KMBT).,;: ]*")
_NUMBER = r"""
    (?P<before>[-+($C ]*)
    (?P<whole>[09]9*|99?9?(?P<group>[ ',])999(?:(?P=group)999)*|99?(?:,99)+,999)?
    (?:\.(?P<fraction>[09]9*))?
    (?:e(?P<exponent>[-+]?9{1,3}))?
    (?P<after>[-$C%KMBT) ]*)
    (?P<stop>[.,;:]?)
"""
_AFFIXES = re.compile(r"(?:[-+]?C?\$?|C?\$?[-+]|C?\$?\(C?\$?)#(?:\)?%|[KMBT]?\)?\$?C?)\)?-?")
_OTHER_MARK = str.maketrans(".,", ",.")
_NOT_A_NUMBER = "nan"
_DIGIT = ord("#")
_EARTH_DIAMETER_KM = 2 * 6371.0088
_PLACE = (
    r"^\s*[(\[]?\s*(?P<latitude>{0})\s*°?\s*(?P<south>[NSns]?)(?:\s*[,;/]\s*|\s+)"
    r"(?P<longitude>{0})\s*°?\s*(?P<west>[EWew]?)\s*[)\]]?\s*$"
).format(r"[-+]?\d{1,3}(?:\.\d+)?")


def parse_numbers(offsets: Array, data: Array, decimal_comma: bool) -> Array:
    """Parse UTF-8 cells; NaN when unparsed. `decimal_comma` settles only those that could be read either way."""

    def parse(shapes: Shapes, spellings: list[str]) -> Array:
        readings = map(_readings, spellings)
        templates = [
            (comma or point if decimal_comma else point or comma) or _NOT_A_NUMBER for point, comma in readings
        ]
        if set(templates) == {_NOT_A_NUMBER}:
            return np.full(len(shapes.ids), np.nan)
        return _to_floats(shapes, templates)

    return np.concatenate(over_shapes(offsets, data, _number_words(), parse))


def decimal_mark(offsets: Array, data: Array) -> Literal["comma", "point", "ambiguous", "irrelevant"]:
    """A column's decimal mark, by its cells that read one way only; irrelevant when none reads two ways."""

    def count(shapes: Shapes, spellings: list[str]) -> Array:
        kinds = [bool(point) + 2 * bool(comma) if point != comma else 0 for point, comma in map(_readings, spellings)]
        return np.bincount(np.array(kinds)[shapes.ids], minlength=4)

    _, point_only, comma_only, either = np.sum(over_shapes(offsets, data, _number_words(), count), axis=0)
    if not either:
        return "irrelevant"
    winner = clear_winner(point_only, comma_only)
    return "ambiguous" if winner is None else "comma" if winner else "point"


@cache
def _number_words() -> Vocabulary:
    """Symbols: C a currency's code, c the country before a dollar sign, e an exponent, and K M B T."""
    powers = [(words, symbol, 0) for symbol, (words, _) in _POWERS.items()]
    return vocabulary([(_CURRENCIES, "C", 0), ("us a au c ca nz hk r s mx", "c", 0), ("e", "e", 0), *powers], 0)


def _readings(shape: str) -> tuple[str, str]:
    """A shape's templates with a decimal point and with a decimal comma."""
    if not _WORTH_A_LOOK.fullmatch(shape):
        return "", ""
    shape = re.sub(r"c(?=\$)|(?<=^C)\.(?= )|(?<=[09])[.,]-(?= ?[$C]| $)", "", shape)  # `US$`, `kr. 12` and `12,- €`
    return _template(shape), _template(shape.translate(_OTHER_MARK))


@lru_cache(maxsize=1 << 12)
def _template(shape: str) -> str:
    """The plain spelling of a shape that has a decimal point, with # for each digit; "" if it is no number."""
    found = re.fullmatch(_NUMBER, shape, re.VERBOSE)
    if not found:
        return ""
    whole, fraction, exponent = (found[name] or "" for name in ("whole", "fraction", "exponent"))
    affixes = f"{found['before']}#{found['after']}".replace(" ", "")
    brackets, money = affixes.count("("), "$" in affixes or "C" in affixes
    power = next((f"e{power}" for symbol, (_, power) in _POWERS.items() if symbol in affixes), "")
    if not _AFFIXES.fullmatch(affixes) or brackets != affixes.count(")") or len(re.findall("[-+(]", affixes)) > 1:
        return ""
    if not (whole or fraction) or (exponent and (power or found["group"])):
        return ""
    if (power and not money) or (money and "%" in affixes):
        return ""
    if affixes == "+#" and not fraction and (len(whole) > 9 if whole.isdigit() else found["group"] == " "):
        return ""  # a phone number
    # Brackets before a full stop belong to a sentence, as with a citation's `(1990).`
    negative = "-" in affixes or (brackets and not found["stop"])
    digits = re.sub("[ ',]", "", f"{whole}.{fraction}".rstrip(".")) + (exponent and f"e{exponent}")
    return "-" * negative + re.sub("[09]", "#", digits) + power


def _to_floats(shapes: Shapes, templates: list[str]) -> Array:
    """Spell each cell plainly and let Arrow round it, so that equal numbers give equal floats."""
    bounds = np.cumsum([0, *map(len, templates)])
    offsets = np.zeros(len(shapes.ids) + 1, np.int64)
    np.cumsum(np.diff(bounds)[shapes.ids], out=offsets[1:])
    plain = np.empty(offsets[-1], np.uint8)
    _fill_templates(shapes, np.frombuffer("".join(templates).encode(), np.uint8), bounds, plain)
    floats = _as_floats(_as_text(offsets, plain))
    return np.where(np.isinf(floats), np.nan, floats + 0.0)  # adding zero turns -0 into 0


@kernel
def _fill_templates(shapes: Shapes, templates: Array, bounds: Array, plain: Array) -> None:
    ids, starts, values = shapes
    end = 0
    for row in range(len(ids)):
        digit = starts[row]
        for at in range(bounds[ids[row]], bounds[ids[row] + 1]):
            plain[end] = templates[at]
            if templates[at] == _DIGIT and digit < starts[row + 1]:
                plain[end] = values[digit] + 48
                digit += 1
            end += 1


def _as_text(offsets: Array, data: Array) -> pa.Array:
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)])


def _as_floats(text: pa.Array) -> Array:
    return np.frombuffer(cast(text, pa.float64()).buffers()[1], np.float64, len(text))


def parse_places(offsets: Array, data: Array) -> tuple[Array, Array]:
    """Latitudes and longitudes, in degrees, of cells such as `41.88, -87.63`; NaN when unparsed."""
    import pyarrow.compute as pc

    text = pc.replace_substring(_as_text(offsets, data), "\u2212", "-")
    text = pc.replace_substring_regex(text, r"^(?i:point) ?\((\S+) (\S+)\)$", r"\2 \1")  # WKT puts longitude first
    found = pc.extract_regex(pc.replace_substring_regex(text, r"^\s*-?\d+,\d+\s*$", ""), _PLACE)  # not `41,88`
    rows = pc.indices_nonzero(found.is_valid())
    found, degrees = found.take(rows), np.full((2, len(offsets) - 1), np.nan)
    for axis, (name, side) in enumerate((("latitude", "south"), ("longitude", "west"))):
        flipped = pc.match_substring(found.field(side), side[0], ignore_case=True).to_numpy(zero_copy_only=False)
        value = _as_floats(found.field(name))
        degrees[axis, rows.to_numpy()] = np.where(flipped, -np.abs(value), value)
    degrees[:, (np.abs(degrees[0]) > 90) | (np.abs(degrees[1]) > 180)] = np.nan
    return degrees[0], degrees[1]


@helper
def kilometres(lat_a: float, lon_a: float, lat_b: float, lon_b: float) -> float:
    """The great-circle distance between two places given in degrees."""
    radians = math.pi / 180
    north, east = math.sin((lat_b - lat_a) * radians / 2), math.sin((lon_b - lon_a) * radians / 2)
    haversine = north * north + math.cos(lat_a * radians) * math.cos(lat_b * radians) * east * east
    return _EARTH_DIAMETER_KM * math.asin(math.sqrt(1.0 if haversine > 1 else haversine))
