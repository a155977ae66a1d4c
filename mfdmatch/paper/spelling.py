"""Every value as text, because these methods know no units. A quantity gets one spelling: 2:07 PM is 1407."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mfdmatch._native import Array
from mfdmatch.columns.distinct import Strings, from_arrow, join_strings
from mfdmatch.columns.records import NUMBER, PLACE, TEXT, Records
from mfdmatch.columns.times import HAS_CLOCK, HAS_DATE, HAS_YEAR
from mfdmatch.tables.arrow import strings, to_arrow


def _decimal(numbers: Array) -> pa.Array:
    return to_arrow(numbers).cast(pa.string())


def _two_words(first: pa.Array, second: pa.Array) -> pa.Array:
    return pc.ascii_trim_whitespace(pc.binary_join_element_wise(first, second, strings([" "])[0]))


def _times(seconds: Array, parts: Array) -> pa.Array:
    """Such as `20111201 1407`, with only the parts that are known, and seconds unless they are 00."""
    written = to_arrow(seconds.astype(np.int64)).cast(pa.timestamp("s")).cast(pa.string())
    digits = pc.replace_substring_regex(written, "-|:00$|:", "")

    def piece(part: int, start: int, stop: int) -> pa.Array:
        return pc.if_else(to_arrow(parts & part > 0), pc.utf8_slice_codeunits(digits, start, stop), strings([""])[0])

    date = pc.binary_join_element_wise(piece(HAS_YEAR, 0, 4), piece(HAS_DATE, 4, 8), strings([""])[0])
    return _two_words(date, piece(HAS_CLOCK, 9, 15))


def _spell_column(records: Records, column: int) -> Strings:
    values, engine = records.values(column), records.engines[column]
    text = Strings(records.text.offsets[values.start : values.stop + 1], records.text.data)
    if engine == TEXT:
        return text
    unparsed, numbers = np.isnan(records.number[values]), np.nan_to_num(records.number[values])
    if engine == NUMBER:
        spelled = _decimal(numbers)
    elif engine == PLACE:
        spelled = _two_words(_decimal(numbers), _decimal(records.second[values]))
    else:
        spelled = _times(numbers, records.parts[values])
    return join_strings([from_arrow(spelled), text]).take(np.arange(text.size) + text.size * unparsed)


def spell_values(records: Records, columns: int) -> Strings:
    """The text of each value of the first columns."""
    return join_strings([_spell_column(records, column) for column in range(columns)])
