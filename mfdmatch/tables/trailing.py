"""Rows of delimited text that end in different numbers of separators."""

import re

from mfdmatch.tables.quoting import record_pattern


def with_even_ends(content: bytes, separator: str, quote: str, headers: list[str]) -> bytes:
    """Text with standard quotes, in which each row that is empty past the named columns is as wide as the header."""
    named = max((at for at, header in enumerate(headers, 1) if header.strip()), default=len(headers))
    s, q = re.escape(separator), re.escape(quote)
    quoted = rf"(?:{q}[^{q}]*+{q})++|" if quote else ""
    # In `4,Lee, Ann,` the comma of a cell has shifted the others, unless the header has such spaces too.
    unshifted = "" if any(header.startswith(" ") for header in headers) else rf"(?! +[^ {s}])"
    cell = rf"(?>{quoted}[^{s}\r\n]*+)"
    row = re.compile(rf"({cell}(?:{s}{unshifted}{cell}){{{named - 1}}})[{s} ]*+".encode())
    padding = separator.encode() * (len(headers) - named)

    def evened(record: re.Match[bytes]) -> bytes:
        return found[1] + padding if (found := row.fullmatch(record[0])) else record[0]

    return record_pattern(separator, quote).sub(evened, content)
