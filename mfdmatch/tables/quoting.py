"""Quotes in delimited text. Arrow's parser accepts any, and silently joins rows or drops quotes when they are off."""

import re

import pyarrow as pa

from mfdmatch.tables.decoding import as_one_value


def _escapes(separator: str, quote: str) -> tuple[str, str]:
    return f"\\x{ord(separator):02x}", f"\\x{ord(quote):02x}"


def has_standard_quotes(data: pa.Buffer, separator: str, quote: str) -> bool:
    """Whether every cell that starts with a quote is quoted as RFC 4180 has it."""
    import pyarrow.compute as pc

    s, q = _escapes(separator, quote)
    spaces = "" if separator == " " else " *"
    cell = rf"(?:{q}(?:[^{q}]|{q}{q})*{q}|{spaces}(?:[^ {q}{s}\r\n][^{s}\r\n]*)?)"
    whole = rf"\A(?:{cell}[{s}\r\n])*{cell}\z"
    return pc.match_substring_regex(as_one_value(data, pa.large_binary()), whole)[0].as_py()


def mend_quotes(content: bytes, separator: str, quote: str) -> tuple[bytes, int | None]:
    """The same cells, on the same lines, with standard quotes; and where the first hopeless quote opens, if any.

    Spaces around a quoted cell go, backslash escapes are undone, and `"Big" Al` is taken as written.
    """
    s, q = _escapes(separator, quote)
    spaces, end = "" if separator == " " else " *+", rf"(?![^{s}\r\n])"
    pattern = (
        rf"(?<![^{s}\r\n]){spaces}{q}(?:"
        rf"(?P<standard>(?:[^{q}]++|{q}{q})*+){q}{spaces}{end}"
        rf"|(?P<escaped>(?:[^{q}\\]++|\\.)*+){q}{spaces}{end}"
        rf"|[^{s}\r\n]*+)"
    )
    mark = quote.encode()
    faults: list[int] = []

    def mend(cell: re.Match[bytes]) -> bytes:
        if cell["standard"] is not None:
            return mark + cell["standard"] + mark
        if cell["escaped"] is not None:
            value = re.sub(rf"\\([{q}\\])".encode(), rb"\1", cell["escaped"])
        else:
            value = cell[0]
            # Tab-separated files often have no quoting at all, so there a lone quote is a fault only at the very end.
            if value.count(mark) % 2 and not faults and (separator != "\t" or cell.end() == len(content)):
                faults.append(cell.start())
        return mark + value.replace(mark, mark * 2) + mark

    return re.sub(pattern.encode(), mend, content), faults[0] if faults else None


def record_pattern(separator: str, quote: str) -> re.Pattern[bytes]:
    """Matches each row of text with standard quotes, passing over empty lines."""
    if not quote:
        return re.compile(rb"[^\r\n]+")
    s, q = _escapes(separator, quote)
    return re.compile(rf"(?:[^{q}\r\n]++|(?<![^{s}\r\n])(?:{q}[^{q}]*+{q})++|{q})++".encode())
