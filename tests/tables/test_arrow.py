import numpy as np
import pyarrow as pa
import pytest

from mfdmatch.tables import stack
from mfdmatch.tables.arrow import one_array, strings, to_arrow, to_numpy
from mfdmatch.tables.values import as_text


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int32, np.int64, np.float32, np.float64])
def test_numbers_both_ways(dtype):
    values, missing = (np.arange(40) % 5).astype(dtype)[::2], np.arange(20) % 3 == 0
    array = to_arrow(values, missing)
    assert array == pa.array(values, mask=missing)
    pieces = pa.chunked_array([array[:4], array[4:]])
    for column, start in ((array[11:], 11), (pieces, 0), (array[20:], 20)):
        assert to_numpy(column, fill=1).tolist() == np.where(missing, 1, values)[start:].tolist()
        assert to_numpy(column).dtype == dtype


def test_missing_floats_are_nan():
    assert np.isnan(to_numpy(pa.array([1.0, None]))).tolist() == [False, True]


@pytest.mark.parametrize("texts", [[], [""], ["é", None, "", "岗"]])
def test_strings(texts):
    assert strings(texts) == pa.array(texts, pa.string())


def test_text_past_what_one_array_holds(monkeypatch):
    monkeypatch.setattr("mfdmatch.tables.arrow.STRING_BYTES", 10)
    column = pa.chunked_array([["abcd", None], ["efghij", "klm", "no"]])
    assert one_array(column).type == stack([pa.table({"c": column})])["c"].type == pa.large_string()
    text = as_text(pa.chunked_array([one_array(column)]))
    assert text == column and [len(chunk) for chunk in text.chunks] == [3, 2]
