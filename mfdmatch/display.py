"""Tables for notebooks. Cells are escaped, so that users' text stays text."""

from collections.abc import Iterable, Sequence
from html import escape

SHOWN_ROWS = 12
_WIDEST_CELL = 80


def _row(cells: Iterable[object], tag: str) -> str:
    texts = ("" if cell is None else str(cell) for cell in cells)
    shown = (escape(text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 1] + "…") for text in texts)
    return "<tr>" + "".join(f'<{tag} style="text-align: left">{text}</{tag}>' for text in shown) + "</tr>"


def as_html(text: str, headers: Sequence[str], rows: Sequence[Iterable[object]], total: int) -> str:
    """Some lines of text above the first `rows` of a table that has `total`."""
    body = "".join(_row(row, "td") for row in rows)
    table = f"<table><thead>{_row(headers, 'th')}</thead><tbody>{body}</tbody></table>" if rows else ""
    more = f"<p>and {total - len(rows):,} more</p>" if total > len(rows) else ""
    # The classes keep MathJax from reading the text between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore"><pre>{escape(text)}</pre>{table}{more}</div>'
