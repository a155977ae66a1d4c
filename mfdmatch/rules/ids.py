"""Find the columns that rules and options name in a table, and each table's id column."""

from collections.abc import Sequence

import numpy as np

from mfdmatch.columns.distinct import Numbering, has_repeats, hash_cells
from mfdmatch.errors import MfdmatchError, did_you_mean
from mfdmatch.rules.statements import Rules, Word
from mfdmatch.tables import Table


def column_in(table: Table, name: str) -> str | None:
    try:
        return table.column_name(name)
    except MfdmatchError:
        return None


def named_column(table: Table, word: Word) -> str:
    if (name := column_in(table, word.text)) is None:
        raise word.error(f"no column {word.text} in {table.name}; {did_you_mean(word.text, table.text.column_names)}")
    return name


def _first_repeat(table: Table, name: str) -> tuple[int, int] | None:
    if not has_repeats(table.text[name]):
        return None
    ids = Numbering(hash_cells(table.text[name]))
    second = int(np.argmax(ids.codes != np.arange(len(ids.codes))))
    return int(ids.codes[second]), second


def find_ids(tables: Sequence[Table], rules: Rules, option: str | Sequence[str] | None = None) -> list[str | None]:
    """Each table's id column, or None where rows go by their numbers. One name may serve for all."""
    words = [word for rule in rules.of("id") for word in rule.columns]
    declared = [option] if isinstance(option, str) else list(option or [word.text for word in words])
    for at, name in enumerate(declared):
        if not any(column_in(table, name) for table in tables):
            _ = tables[0].column_name(name) if option else named_column(tables[0], words[at])
    ids = []
    for side, table in enumerate(tables):
        options = declared[side : side + 1] + declared
        found = next(filter(None, (column_in(table, name) for name in options)), None)
        if found and (repeat := _first_repeat(table, found)):
            raise MfdmatchError(
                f"{table.name}: the id {table.text[found][repeat[0]].as_py() or ''!r} in column {found} is on rows "
                f"{repeat[0] + 1} and {repeat[1] + 1}. Name a column of unique values, or none for row numbers."
            )
        compared = [column_in(table, word.text) for rule in rules.of("on", "pair") for word in rule.columns]
        plain = [name for name in table.text.column_names if name.casefold() == "id" and name not in compared]
        ids.append(found or next((name for name in plain if not _first_repeat(table, name)), None))
    return ids
