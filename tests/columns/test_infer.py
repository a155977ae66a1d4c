import pytest

from mfdmatch.columns.column import Cells, encode
from mfdmatch.columns.infer import infer_readings
from mfdmatch.tables.arrow import strings


def read(values, **options):
    cells = Cells.of(strings(values))
    (reading,) = infer_readings([cells], **options)
    return reading, encode(cells, reading)


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("number", ["12.5", "$1,200.00", "7", "n/a"]),
        ("number", ["1999", "2004", "2011"]),
        ("code", ["60608", "60653", "02139"]),
        ("code", ["AA-1007", "UA-12", "CO-4473"]),
        ("date", ["19850203", "19901224", "20010101"]),
        ("date", ["2020-01-05 00:00:00", "2020-03-15 00:00:00"]),
        ("time", ["13:55", "2:07 PM", "3:03PM"]),
        ("datetime", ["2011-12-01 13:55", "2:07 PMDec 01", "Contact Airline"]),
        ("name", ["Ada", "Alan", "Grace"]),
        ("text", ["The Piazza peer data project", "An overview of warehousing"]),
    ],
)
def test_kinds(kind, values):
    assert read(values)[0].kind == kind


def test_an_impossible_date_is_counted_and_shown():
    _, column = read(["19850203", "19901224", "20010101", "19770707", "19850230", ""])
    assert (column.unparsed, column.unparsed_examples) == (1, ["19850230"])


@pytest.mark.parametrize(
    "values",
    [
        ["1.234,50", "1234,5", "7,25"],
        ["25/12/2020", "2020-12-25", "01/02/2020"],
        ["12,345", "12345", "54321"],
        ["00:00", "12:00 AM", "1:00"],
    ],
)
def test_two_spellings_become_one_value(values):
    first, second, third = read(values)[1].codes
    assert 0 <= first == second != third


def test_day_order_that_the_cells_leave_open_is_flagged_and_can_be_declared():
    values = ["01/02/2020", "03/04/2020"]
    assert read(values)[0].undecided == "day first or month first"
    reading, column = read(values, declared="date", spelling="day first")
    assert not reading.undecided
    assert column.text.text(column.codes[0]) == "20200201"
