"""The separator, quote and header of delimited text, judged from its first lines."""

import csv
import io
import re
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa

from mfdmatch.errors import MfdmatchError
from mfdmatch.tables.files import format_of
from mfdmatch.tables.layout import (
    SAMPLE_ROWS,
    filled,
    find_header,
    is_prose,
    is_record,
    is_remark,
    numbered_headers,
    usual_width,
)
from mfdmatch.tables.limits import MAX_CELL_BYTES, MIB, cell_too_long, check_column_count
from mfdmatch.tables.quoting import mend_quotes
from mfdmatch.tables.table import ReadOptions

NO_SEPARATOR = "\x1f"
_SEPARATORS = "\t;|,"  # rarest inside cells first
_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " ", "none": NO_SEPARATOR}
_NUMBER_WITH_COMMAS = r"(?<![\d,.])(\d[\d.]*,\d+|\d{1,3}(,\d{3})+(\.\d+)?)(?![\d.]|,\S)"
_SAMPLE_BYTES = 4 * MIB
_SAMPLE_LINES = 2 * SAMPLE_ROWS


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str  # empty for none
    headers: list[str]  # one for each cell of a row
    spare_cells: int  # cells beyond the header that every row has, and that must be empty
    title_lines: int
    first_line: int  # how many lines lie above the first record
    start: int  # and how many bytes


@dataclass(frozen=True)
class _Sample:
    separator: str
    rows: list[list[str]]
    starts: list[int]  # the line that each row starts on, and the line after the last


def find_dialect(data: pa.Buffer, name: str, options: ReadOptions) -> Dialect:
    stream = io.TextIOWrapper(pa.BufferReader(data[:_SAMPLE_BYTES]), "utf-8", "ignore", newline="")
    skipped = options.skip_lines or 0
    lines = list(islice(stream, skipped + _SAMPLE_LINES))
    separator = _character(options.separator, "--separator")
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?[,;\t]*\s*', lines[0], re.IGNORECASE)):
        separator, skipped = separator or _character(declared[1], "sep="), max(skipped, 1)
    if lines and len(lines[0]) > MAX_CELL_BYTES and not re.search("[,;|\t]", lines[0][:MAX_CELL_BYTES]):
        raise cell_too_long(f"{name}, line 1")
    top = lines[skipped:]
    quote = _character(options.quote, "--quote") or _find_quote(top[:SAMPLE_ROWS])
    quote = "" if quote == NO_SEPARATOR else quote
    if quote == separator:
        raise MfdmatchError("--quote and --separator are the same character; change one")
    glimpse = "".join(top[:SAMPLE_ROWS])
    candidates = separator or [candidate for candidate in _SEPARATORS if candidate in glimpse] or NO_SEPARATOR
    samples = [_parse(top, candidate, quote) for candidate in candidates]
    sample = max(samples, key=lambda sample: _fitness(sample, name))
    find_titles = options.skip_lines is None and options.header
    if not separator and _is_one_column(sample, name, find_titles):
        sample = _parse(top, NO_SEPARATOR, quote)
    used = [index for index, row in enumerate(sample.rows) if filled(row)]
    if not used:
        raise MfdmatchError(
            f"{name} is empty at the top, or its header has a cell of over {csv.field_size_limit():,} characters; "
            "start it with a line of column names, or give --skip-lines"
        )
    index = find_header(sample.rows) if find_titles else used[0]
    headers, below = sample.rows[index], [sample.rows[later] for later in used if later > index]
    check_column_count(len(headers), name)
    if "\0" in "".join(headers).rstrip("\0"):
        raise MfdmatchError(f"{name} is not a text table; give CSV, TSV, JSON Lines, Parquet or xlsx")
    if not options.header or (find_titles and is_record(headers, below, name)):
        headers, spare, after = numbered_headers(len(headers)), 0, index
    else:
        (headers, spare), after = _fit_to_rows(headers, below), index + 1
    first_line = skipped + sample.starts[after]
    start = len("".join(lines[:first_line]).encode())
    return Dialect(sample.separator, quote, headers, spare, skipped + sample.starts[index], first_line, start)


def _character(given: str | None, option: str) -> str:
    character = _NAMES.get(given.lower(), given) if given else ""
    if len(character) > 1 or not character.isascii() or character in ("\r", "\n", "\0"):
        raise MfdmatchError(f"{option} must be one ASCII character, tab, space or none, not {given!r}")
    return character


def _find_quote(lines: list[str]) -> str:
    """The double quote, unless most lines put single quotes around words and none uses double quotes."""
    quoted = re.compile(r"(?<![^,;|\t])'(?:[^'\\\n]|\\.|'')*+'(?![^,;|\t\r\n])")
    cells = [quoted.findall(line) for line in lines if "'" in line]
    needed = any(re.search("[ ,;]", cell) for found in cells for cell in found)
    if needed and 2 * sum(map(bool, cells)) >= len(lines) and not re.search('(?m)(^|[,;|\t])"', "".join(lines)):
        return "'"
    return '"'


def _parse(lines: list[str], separator: str, quote: str) -> _Sample:
    content = "".join(lines).encode()
    if quote and quote.encode() in content:
        content = mend_quotes(content, separator, quote)[0]
    text = io.StringIO(content.decode(), newline="")
    reader = csv.reader(text, delimiter=separator, quotechar=quote or None, quoting=0 if quote else csv.QUOTE_NONE)
    rows, starts = [], [0]
    try:
        for row in islice(reader, SAMPLE_ROWS):
            rows.append(row)
            starts.append(reader.line_num)
    except csv.Error:  # a cell past the csv module's own limit: the rows so far will do
        pass
    return _Sample(separator, rows, starts)


def _fitness(sample: _Sample, name: str) -> tuple[bool, bool, int, int]:
    """A separator is good if it splits the first row and most others into equally many cells."""
    rows = [row for row in sample.rows if filled(row) and not is_remark(row)]
    width, count = usual_width(rows)
    splits_first = bool(rows) and len(rows[0]) > 1
    promised = splits_first and sample.separator == "\t" and format_of(name) == "tsv"
    return promised, splits_first and 2 * count >= len(rows), count, 0 if _is_punctuation(sample) else width


def _is_punctuation(sample: _Sample) -> bool:
    """Whether a separator is mostly found where a cell would hold it: before a space, or inside a number."""
    mark = sample.separator
    within_cells = re.compile(re.escape(mark) + " " + (f"|{_NUMBER_WITH_COMMAS}" if mark == "," else ""))
    lines = [mark.join(row)[:1000] for row in sample.rows if len(row) > 1]
    return 2 * sum(mark not in within_cells.sub("", line) for line in lines) > len(lines)


def _is_one_column(sample: _Sample, name: str, find_titles: bool) -> bool:
    """A first line with no separator is the header of a single column, or else a title."""
    rows = [row for row in sample.rows if filled(row) and not is_remark(row)]
    width, count = usual_width(rows)
    if width == 1 or not find_titles:
        return width == 1 or len(rows[0]) == 1 or (2 * count <= len(rows) and is_prose(rows[0]))
    if len(rows[0]) > 1:
        return False
    split = [row for row in rows if len(row) > 1]
    if 2 * count <= len(rows) - rows.index(split[0]):
        return True
    header = find_header(sample.rows)
    if len(sample.rows[header]) > 1:
        return count == 1 < len(rows) - 1 and filled(sample.rows[header - 1]) > 0
    if count > 1 and count == len(rows) - 1 and not is_prose(split[0]) and not re.search(r"\d", "".join(split[0])):
        raise MfdmatchError(
            f"{name}: cannot tell whether {rows[0][0][:60]!r} is a title or the header of a single column; "
            "give --skip-lines 1 for a title, or --separator none"
        )
    return sample.separator != "\t"


def _fit_to_rows(headers: list[str], below: list[list[str]]) -> tuple[list[str], int]:
    """Allow for trailing separators on only the header, or on every row but the header."""
    widths = {len(row) for row in below if not is_remark(row)}
    if len(widths) != 1:
        return headers, 0
    (width,) = widths
    if filled(headers[width:]) or any(filled(row[len(headers) :]) for row in below):
        return headers, 0
    spare = max(width - len(headers), 0)
    return headers[:width] + [""] * spare, spare
