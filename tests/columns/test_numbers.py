import math
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mfdmatch._native import kernel
from mfdmatch.columns import numbers, shapes
from mfdmatch.columns.numbers import decimal_mark, kilometres, parse_numbers, parse_places
from tests.columns.cells import buffers

quick = settings(derandomize=True, deadline=None, database=None, max_examples=100)


def parse(*cells, decimal_comma=False):
    return parse_numbers(*buffers(cells), decimal_comma)


SPELLINGS = {
    1234.5: "1234.5|1234,50|1,234.5|1.234,5|1 234,5|1\u00a0234,5|1'234.5|1’234.50|+1234.5| 1234.5 |1.2345E+3",
    1234567: "1\u202f234\u202f567|1,234,567|1.234.567|1 234 567|12,34,567|1234567.0|１２３４５６７|$1.234567M|01234567",
    -12: "-12|\u221212|- 12|(12)|12-|-$12|$-12|($12)|$(12)|(12 €)|(12) €|-12%|(12%)|(12)%|USD -12|-12 EUR|-1.2e1",
    12: "$12|12€|£ 12|USD12|12 chf|US$12|R$ 12,00|12 zł|12円|12 %|12,- €|kr. 12|$12 USD",
    42310000: "$42.31M|$42310K|€42,31 Mio|USD 42.31 million|$0.04231B|42.31M €|4.231e7",
    1990: "1990.|1990,|1990;|(1990).",
    0.123: "0,123|0.123|.123|,123|123e-3",
    0: "0|-0|0.0|0,00",
}
NOT_NUMBERS = """\
| |-|.|$|e5|1e|nan|inf|1e999|n/a|12B|12M|5 kg|B12|A 1|ABC 123|about 12|1,23,4|12,3456.7|1234,567.8|1,234 567.5|1.2.3|1 2
555-1234|(312) 555-1234|312.555.1234|+14155551234|+33 612 345 678|012 345 678|2020-01-02|01.02.2020|1/2|10:30|3-4
--1|(12|12)|-(12)|-12-|+12-|$12%|$1e3M|0x1F|1_000|41.88, -87.63|1..2"""


@pytest.mark.parametrize(
    ("cell", "value"), [(cell, value) for value, cells in SPELLINGS.items() for cell in cells.split("|")]
)
def test_spellings_give_the_identical_float_under_either_mark(cell, value):
    assert parse(cell).tobytes() == parse(cell, decimal_comma=True).tobytes() == np.float64(value).tobytes()


@pytest.mark.parametrize("cell", NOT_NUMBERS.replace("\n", "|").split("|"))
def test_other_text_is_unparsed(cell):
    assert np.isnan(parse(cell, "1")[0])


def test_decimal_comma_settles_only_what_is_open():
    assert list(parse("1,234", "1.234", "1.5")) == [1234, 1.234, 1.5]
    assert list(parse("1,234", "1.234", "1.5", decimal_comma=True)) == [1.234, 1234, 1.5]


@pytest.mark.parametrize(
    ("cells", "mark"),
    [
        ([], "irrelevant"),
        (["12", "1,5", "2.5", "0,123", "text"], "irrelevant"),
        (["1,234", "12", "1990."], "ambiguous"),
        (["1,234", "1,5", "1.5"], "ambiguous"),
        (["1,234", "1,5"], "comma"),
        (["1.234", "1.234.567"], "comma"),
        (["1,234", "1,234,567"], "point"),
        (["1,234", "1,5", "1.5", "2.5", "3.5", "4.5"], "point"),
    ],
)
def test_decimal_mark(cells, mark):
    assert decimal_mark(*buffers(cells)) == mark


@quick
@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_float_round_trips(value):
    assert list(parse(repr(value), f"{value:.17E}")) == [value, value]


@quick
@given(st.decimals(-(10**15), 10**15, places=3))
def test_grouped_numbers_round_trip(value):
    english = f"{value:,f}"
    continental = english.translate(str.maketrans(",.", ".,"))
    assert set(parse(english, f"${english}", english.replace(",", "'"))) == {float(value)}
    assert set(parse(continental, continental.replace(".", "\u00a0") + " €", decimal_comma=True)) == {float(value)}


soup = st.lists(st.sampled_from([*"00119.,-+() '$%eM€", "000", "USD"]), max_size=10).map("".join)


@quick
@given(st.lists(soup | st.binary(max_size=130) | st.text("09", min_size=110, max_size=130), max_size=8))
def test_any_bytes_give_the_same_result_with_bounds_checked(cells):
    compiled = parse(*cells)
    decimal_mark(*buffers(cells))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shapes, "_reduce", shapes._reduce.function)
        patch.setattr(numbers, "_fill_templates", numbers._fill_templates.function)
        np.testing.assert_equal(parse(*cells), compiled)


def test_places():
    same = "41.88, -87.63", "(41.88 -87.63)", "[41.88;\u221287.63]", "41.88° N, 87.63° W", "POINT (-87.63 41.88)"
    others = "", "Chicago", "91, 0", "0, 181", "41.88", "41,88", "1, 2, 3"
    found = np.column_stack(parse_places(*buffers(others + same)))
    np.testing.assert_equal(found, [[math.nan] * 2] * len(others) + [[41.88, -87.63]] * len(same))
    assert [len(axis) for axis in parse_places(*buffers([]))] == [0, 0]
    assert np.isnan(parse_places(*buffers(["Chicago"]))).all()


@kernel
def distance(places, out):
    out[0] = kilometres(places[0], places[1], places[2], places[3])


@pytest.mark.parametrize(
    ("places", "expected"),
    [((51.5074, -0.1278, 48.8566, 2.3522), 343.6), ((0, 179.5, 0, -179.5), 111.2), ((10, 0, -10, 180), 20015.1)],
)
def test_kilometres(places, expected):
    out = np.zeros(1)
    distance(np.array(places, float), out)
    assert [out[0], kilometres(*places)] == pytest.approx([expected] * 2, abs=0.1)


def test_parsing_leaves_pandas_alone():
    program = """
import sys, numpy as np
from mfdmatch.columns import numbers, times
cells = np.array([0, 3, 9]), np.frombuffer(b"1,51/2/03", np.uint8)
numbers.parse_numbers(*cells, False), numbers.decimal_mark(*cells), times.day_order(*cells)
sys.exit("pandas" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
