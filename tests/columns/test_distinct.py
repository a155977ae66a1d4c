import numpy as np
import pyarrow as pa
import pytest

from mfdmatch._native import use_threads
from mfdmatch.columns.codes import counts_of, looked_up
from mfdmatch.columns.column import Cells, Reading, encode
from mfdmatch.columns.distinct import sort
from mfdmatch.columns.edits import LONGEST
from mfdmatch.columns.infer import infer_readings
from mfdmatch.columns.records import distinct_rows


def test_codes_are_counted_and_looked_up_as_numpy_would():
    codes = np.random.default_rng(0).choice([-1, 10, 11, 13], (200, 3)).astype(np.int32)
    table, own = np.array([0.5, 1.5, 2.5, 3.5], np.float32), codes[:, 1]
    assert counts_of(codes, 4, 1, 10).tolist() == np.bincount(own[own >= 0] - 10).tolist()
    assert looked_up(table, codes, -2, 1, 10).tolist() == np.where(own < 0, -2, table[own % 10 % 4]).tolist()


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_sorting_on_several_cores(threads):
    values = np.random.default_rng(0).integers(0, 50_000, 600_001)
    expected = np.sort(values)
    with use_threads(threads):
        sort(values)
    np.testing.assert_array_equal(values, expected)


def test_rows_whose_hashes_differ_only_in_their_low_bits_are_ordered_by_them():
    rows, record_of_row = distinct_rows(np.array([6, 2, 6, 4, 1 << 40, 2], np.uint64), 6)
    assert (rows.tolist(), record_of_row.tolist()) == ([1, 3, 0, 4], [2, 0, 2, 1, 3, 0])


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string()])
def test_chunks_and_slices_give_the_values_of_one_array(kind):
    whole = pa.array(["x", "b", None, "añ", "b", "", "c", "añ", "x"], kind)
    cells = Cells.of(pa.chunked_array([whole[1:3], whole[:0], whole[3:5], whole[5:8], whole[4:5]]))
    assert cells.values.to_arrow().to_pylist() == ["b", "", "añ", "c"]
    assert cells.codes.tolist() == [0, 1, 2, 0, 1, 3, 2, 0]
    assert Cells.of(pa.chunked_array([], kind)).values.size == 0


def test_long_text_is_cut_but_equal_only_if_all_of_it_is():
    start = "слово " * 400
    cells = Cells.of(pa.array([start + "one", start + "two", start.upper() + "One!", "short"]))
    cut, whole = (encode(cells, Reading("text"), whole=whole) for whole in (False, True))
    assert cut.codes.tolist() == [0, 1, 0, 2] and cut.keys.tolist() == whole.keys.tolist()
    assert cut.text.to_arrow().to_pylist() == [start[:LONGEST], start[:LONGEST], "short"]


def test_no_two_times_in_different_zones_share_a_key():
    zones = ["", "Z", "+01:00", "+02:00", "-02:00", "-06:00"]
    times = [f"2011-12-05T09:{second // 60:02}:{second % 60:02}{zone}" for zone in zones for second in range(1800)]
    cells = Cells.of(pa.array(times))
    assert len(encode(cells, *infer_readings([cells])).keys) == len(times)
