import math
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mfdmatch._native import kernel
from mfdmatch.columns import shapes, times
from mfdmatch.columns.times import HAS_CLOCK, HAS_DATE, HAS_YEAR, day_order, parse_times, time_gap
from tests.columns.cells import buffers

quick = settings(derandomize=True, deadline=None, database=None, max_examples=100)
HOUR, DAY = 3600, 86400


def parse(*cells, day_first=False):
    return parse_times(*buffers(cells), day_first)


def epoch(moment):
    return moment.replace(tzinfo=UTC).timestamp()


SPELLINGS = {
    ("2011-12-25", HAS_DATE | HAS_YEAR): """
        2011-12-25|2011/12/25|2011.12.25|20111225|25/12/2011|12/25/2011|25.12.2011|25.12.11|25-12-11|12/25/11
        25. 12. 2011|2011. 12. 25.|25 12 2011|25 Dec 2011|25-Dec-11|25DEC2011|Dec 25, 2011|December 25th, 2011
        Sunday, the 25th of December 2011|Dec. 25, '11|2011-Dec-25|25. Dezember 2011|dimanche 25 décembre 2011
        25 de\u0301cembre 2011|25 DÉCEMBRE 2011|25 de diciembre de 2011|25 декабря 2011 г.
        2011年12月25日|2011년 12월 25일|2011年12月25日(日)|２０１１－１２－２５|٢٠١١/١٢/٢٥
        2011\u201312\u201325|\u200e25\u00a0Dec\u00a02011 |2011-12-25 (approx)
    """,
    ("2011-09-03", HAS_DATE | HAS_YEAR): "3 set 2011|3-Sept-2011|2011-9-3",
    ("2011-12-01", HAS_DATE | HAS_YEAR): "Dec 2011|2011-12|12/2011|2011年12月|1er décembre 2011",
    ("1955-03-04", HAS_DATE | HAS_YEAR): "4 Mar 55",
    ("2000-02-29", HAS_DATE): "Feb 29|29 February|Tue, Feb 29|2月29日",
    ("2011-12-25T14:07", HAS_CLOCK | HAS_DATE | HAS_YEAR): """
        2011-12-25T14:07|2011-12-25 14:07:00.000|2011-12-25  2:07P|12/25/11 2:07 PM|02:07 PM  Sun 25-Dec-2011
        Sun., Dec.25, 2011 2:07 p.m.|2:07P 12-25-11|2011-12-25 2:07 PM (Estimated runway)|20111225T140700
        20111225140700|20111225 1407|25DEC2011:14:07:00|25-DEC-11 02.07.00.000000 PM|Sun Dec 25 14:07:00 2011
        25.12.2011, 14.07 Uhr|25.12.2011 14.07|25/12/2011 à 14h07|2011年12月25日 14時07分|2011年12月25日 下午2:07
        Dec 25, 2011 at 2:07\u202fPM|2011-12-25 14:07 IST
    """,
    ("2000-12-01T14:07", HAS_CLOCK | HAS_DATE): """
        2:07 PMDec 01|2:07pDec 1|2:07 pmdec 1|Dec 01 - 2:07pm*|2:07 PM, Dec 01&nbsp(Estimated)|12/1 14:07
        Thu, Dec 1 2:07 PM            On Time|Delayed 2:07 PM Dec 1
    """,
    ("1970-01-01T14:07", HAS_CLOCK): "14:07|2:07pm|2:07 P.M.|2.07 pm|14h07|14:07:00|14:07 Delayed|午後2時7分|14:07 PM",
    ("1970-01-01T12:00", HAS_CLOCK): "12 pm|12:00noon|12 noon|12 p.m.",
    ("1970-01-01T00:00", HAS_CLOCK): "12am|12:00 midnight|0:00|12:00a",
    ("2011-12-26T00:00", HAS_CLOCK | HAS_DATE | HAS_YEAR): "2011-12-25 24:00",
}
NOT_TIMES = """
    | |Contact Airline|Dec 23 - Contact Airline|19850230|2019-02-29|1900-02-29|2020-13-01|31/04/2020
    0000-00-00|9999-12-31
    1990|12|3.14|1,234|10.30|12345678|123456|1324512000|555-123-4567|(312) 555-1234|+33 1 23 45 67 89|12-34-5678
    12 May Street|3 March Road|3 March Rd|12 May St|May|Gen 2|Set 10|1.2.3|3.11.12|v10.12.11|10.0.19041|192.168.1.10
    1/2|3-4|12A|5p|4h|25:00|10:61|13:00 AM|24:01|10:00-11:00|9:00 - 17:00|John 3:16|16:9|00:11:22:33:44:55|$10:30
    Invoice 2020-01-02|2020-01-02 to 2020-01-05|AB-2020-01-02|2020-01-02T10:00+25:00|2020-01/02|\U0002003120-01-01
    We will meet you there at 10:30 am|AA-2264-LAX-BOS
"""


def listed(cells):
    return [cell for line in cells.strip("\n").splitlines() for cell in line.lstrip().split("|") if line.strip()]


@pytest.mark.parametrize(
    ("cell", "moment", "parts"), [(cell, *key) for key, cells in SPELLINGS.items() for cell in listed(cells)]
)
def test_spellings(cell, moment, parts):
    found = parse(cell)
    assert (found.seconds[0], found.parts[0]) == (epoch(datetime.fromisoformat(moment)), parts)
    assert np.isnan(found.offset[0])


@pytest.mark.parametrize("cell", listed(NOT_TIMES))
def test_other_text_is_unparsed(cell):
    found = parse(cell)
    assert np.isnan(found.seconds[0]) and np.isnan(found.offset[0]) and found.parts[0] == 0


@pytest.mark.parametrize(
    ("cell", "hours"),
    [
        ("2011-12-25T14:07Z", 0),
        ("20111225T140700+0530", 5.5),
        ("2011-12-25 14:07:00\u221203", -3),
        ("12/25/11 2:07 PM (-05:00)", -5),
        ("12/25/2011 2:07PM AKST", -9),
        ("Sun Dec 25 14:07:00 CET 2011", 1),
        ("Sun, 25 Dec 2011 14:07:00 -0800 (PST)", -8),
        ("Sun Dec 25 2011 14:07:00 GMT+0100 (Central European Standard Time)", 1),
        ("25/Dec/2011:14:07:00 -0700", -7),
        ("2011-12-25 14:07 UTC-5", -5),
    ],
)
def test_offsets_leave_the_wall_clock_alone(cell, hours):
    found = parse(cell)
    assert (found.seconds[0], found.offset[0]) == (epoch(datetime(2011, 12, 25, 14, 7)), hours * HOUR)


def test_day_first_settles_only_what_is_open():
    cells = "01/02/2020", "25/12/2020", "12/25/2020", "2020-01-02", "Jan 2 2020"
    assert list(parse(*cells, day_first=True).seconds - parse(*cells).seconds) == [30 * DAY, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("cells", "order"),
    [
        ([], "irrelevant"),
        (["2020-01-02", "25/12/2020", "3/3/2020", "text"], "irrelevant"),
        (["1/2/2020", "3/4/2020"], "ambiguous"),
        (["1/2/2020", "25/12/2020"], "day first"),
        (["1/2/2020", "12/25/2020"], "month first"),
        (["1/2/2020", "25/12/2020", "12/25/2020"], "ambiguous"),
        (["1/2/2020", "21/1/2020", *(f"1/{day}/2020" for day in range(13, 20))], "month first"),
        (["12/1/11", "Dec 01"], "month first"),
        (["12/1/11", "2011-12-02"], "month first"),
        (["12/1/11", "2011-01-12"], "day first"),
        (["12/1/11", "2011-01-12", "2011-12-01"], "ambiguous"),
        (["12/1/11", "1987-12-01", "2011-06-01", "10:30"], "ambiguous"),
    ],
)
def test_day_order(cells, order):
    assert day_order(*buffers(cells)) == order


@kernel
def gap_of_first_two(moments, wraps, out):
    seconds, offset, parts = moments
    out[0] = time_gap(seconds[0], offset[0], parts[0], seconds[1], offset[1], parts[1], wraps != 0)


@pytest.mark.parametrize(
    ("a", "b", "wraps", "gap"),
    [
        ("23:55", "00:05", False, 600),
        ("2020-01-01 23:55", "2020-01-01 00:05", True, 600),
        ("2020-01-01 23:55", "2020-01-01 00:05", False, 600 - DAY),
        ("1950-01-01 23:55", "00:05", False, 600),
        ("2020-01-01 10:00 EST", "2020-01-01 15:00Z", False, 0),
        ("2020-01-01 10:00 EST", "2020-01-01 15:00", False, 5 * HOUR),
        ("22:00 EST", "03:10 UTC", True, 600),
        ("Dec 31 23:55", "2012-01-01 00:05", False, 600),
        ("Jan 1 00:05", "2012-12-31 23:55", False, -600),
        ("Dec 31 23:55", "Jan 1 00:05", False, 600),
        ("Feb 28", "2011-03-01", False, DAY),
        ("Feb 28", "2012-03-01", False, 2 * DAY),
        ("1960-01-01", "1960-01-02 23:59 PST", False, DAY),
        ("2020-01-01", "10:00", False, math.nan),
        ("2020-01-01", "2020-01-01 10:00", True, math.nan),
        ("soon", "10:00", True, math.nan),
    ],
)
def test_gap(a, b, wraps, gap):
    for cells, expected in (((a, b), gap), ((b, a), -gap)):
        for run in (gap_of_first_two, gap_of_first_two.function):
            out = np.zeros(1)
            run(parse(*cells), wraps, out)
            np.testing.assert_equal(out[0] + 0.0, expected + 0.0)


moments = st.datetimes(datetime(1000, 1, 1), datetime(2199, 12, 1))


@quick
@given(moments, st.integers(-150 * 1440, 29 * 1440))
def test_a_missing_year_is_the_closest(moment, minutes):
    a = moment.replace(second=0, microsecond=0)
    b = max(a + timedelta(minutes=minutes), datetime(1000, 1, 1))
    found = zip(*parse(f"{a:%b %d %H:%M}", b.isoformat()), strict=True)
    assert time_gap(*next(found), *next(found), False) == (b - a).total_seconds()


@quick
@given(moments, st.integers(-48, 56))
def test_formatted_moments_round_trip(moment, quarters):
    zoned = moment.replace(tzinfo=timezone(timedelta(minutes=15 * quarters)))
    whole = "%d/%m/%Y %H:%M:%S", "%A, %B %d, %Y %I:%M:%S %p", "%I:%M:%S%p %d-%b-%Y", "%a %b %d %H:%M:%S %z %Y"
    found = parse(zoned.isoformat(), *map(zoned.strftime, whole), day_first=True)
    assert found.seconds[0] == pytest.approx(epoch(moment), abs=1e-5, rel=0)
    assert set(found.seconds[1:]) == {epoch(moment.replace(microsecond=0))}
    assert found.offset[0] == found.offset[-1] == 900 * quarters


pieces = st.sampled_from([*"0129:-/.,+( TZ年月日", "12", "2020", "Dec", "pm", "pDec", "gen", "EST", "10:30", "1/2/03"])
soup = st.lists(pieces, max_size=12).map("".join) | st.binary(max_size=130) | st.text("9", min_size=110, max_size=130)


@quick
@given(st.lists(soup, max_size=8))
def test_any_bytes_give_the_same_result_with_bounds_checked(cells):
    compiled = parse(*cells)
    day_order(*buffers(cells))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shapes, "_reduce", shapes._reduce.function)
        patch.setattr(times, "_assemble", times._assemble.function)
        np.testing.assert_equal(tuple(parse(*cells)), tuple(compiled))
    assert list(np.isnan(compiled.seconds)) == list(compiled.parts == 0)


def test_chunks_and_slices_change_nothing(monkeypatch):
    cells = [cell for spellings in SPELLINGS.values() for cell in listed(spellings)] + listed(NOT_TIMES)
    whole = parse(*cells)
    monkeypatch.setattr(shapes, "_CHUNK", 7)
    offsets, data = buffers(cells)
    np.testing.assert_equal(tuple(parse_times(offsets[3:], data, False)), tuple(part[3:] for part in whole))
