"""A workbook's header of several rows, which merged cells hold together."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from mfdmatch.tables.layout import Row, filled, find_header, holds_labels, stands_out

_MOST_ROWS = 4


class Merge(NamedTuple):
    rows: range
    columns: range


def merged_header(rows: Sequence[Row], merges: Sequence[Merge]) -> tuple[list[str], int] | None:
    """The names of the columns and the index of the header's last row, if the header has several."""
    plain = find_header(rows)
    first_wide = next((at for at in range(plain, len(rows)) if filled(rows[at]) > 1), plain)
    for first in range(first_wide + 1):
        last = first
        while last + 1 < min(len(rows), first + _MOST_ROWS) and _goes_on(rows, merges, first, last):
            last += 1
        if last > first and last >= plain:
            return _names(rows, merges, range(first, last + 1)), last
    return None


def _goes_on(rows: Sequence[Row], merges: Sequence[Merge], first: int, last: int) -> bool:
    """Whether the row after `last` is header too: a name reaches down into it, or it names the parts of groups."""
    row, under = rows[last], rows[last + 1]
    if filled(rows[first]) < 2 or not holds_labels(rows[first]):
        return False
    if any(first <= merge.rows[0] <= last < merge.rows[-1] for merge in merges):
        return True
    groups = [merge.columns for merge in merges if merge.rows[0] == last]
    grouped = [any(column in group for group in groups) for column in range(len(row))]
    columns = list(zip(grouped, map(str.strip, row), map(str.strip, under), strict=True))
    if not any(grouped) or not holds_labels(under) or not all(part for is_grouped, _, part in columns if is_grouped):
        return False
    is_only_under_groups = not any(name and part for is_grouped, name, part in columns if not is_grouped)
    return is_only_under_groups or stands_out(under, list(filter(filled, rows[last + 2 :])))


def _names(rows: Sequence[Row], merges: Sequence[Merge], block: range) -> list[str]:
    """Each column's lowest label; where that repeats, with those of its groups: `Billing city`."""
    labels = {at: list(rows[at]) for at in block}
    for merge in merges:
        if (row := labels.get(merge.rows[0])) is not None:
            for column in range(merge.columns.start, min(merge.columns.stop, len(row))):
                row[column] = row[merge.columns.start]
    paths = [[label for label in column if label.strip()] or [""] for column in zip(*labels.values(), strict=True)]
    uses = Counter(path[-1] for path in paths)
    return [path[-1] if uses[path[-1]] == 1 else " ".join(path) for path in paths]
