"""The option `on`, which says in short what the rules `on` and `pair` do. As rules, a saved model keeps it."""

from collections.abc import Mapping, Sequence

from mfdmatch.errors import MfdmatchError, did_you_mean
from mfdmatch.inputs import On
from mfdmatch.rules.ids import column_in
from mfdmatch.rules.parse import parse_rules
from mfdmatch.rules.statements import Rules, as_written
from mfdmatch.tables import Table


def _entries(on: On, tables: Sequence[Table]) -> list[tuple[str, ...]]:
    """Each column's name or its two names. A header that has a comma or an equals sign is taken whole."""
    if isinstance(on, Mapping):
        return [(str(first), str(second)) for first, second in on.items()]

    def split(text: str, mark: str) -> list[str]:
        return [text] if any(column_in(table, text) for table in tables) else list(map(str.strip, text.split(mark)))

    given = [on] if isinstance(on, str | int) else list(on)
    return [tuple(split(part, "=")) for entry in given for part in split(str(entry), ",")]


def _header(name: str, tables: Sequence[Table], rules: Rules) -> str:
    derived = [rule.columns[0].text for rule in rules.of("let")]
    if found := name if name in derived else next(filter(None, (column_in(table, name) for table in tables)), None):
        return as_written(found)
    choices = [*(column for table in tables for column in table.text.column_names), *derived]
    files = " or ".join(dict.fromkeys(table.name for table in tables))
    raise MfdmatchError(f"there is no column {name!r} to match on in {files}; {did_you_mean(name, choices)}")


def with_on(rules: Rules, on: On, tables: Sequence[Table]) -> Rules:
    """The rules, and after them those that `on` stands for."""
    entries, lines, columns = _entries(on, tables), [], []
    if not entries:
        raise MfdmatchError("`on` names no column. Name one or more, or leave it out to use them all.")
    for names in entries:
        if len(names) > 2 or (len(names) == 2 and len(tables) == 1):
            raise MfdmatchError(f"{'='.join(names)} is no column. A=B pairs a column of one file with one of another.")
        headers = [_header(name, tables, rules) for name in names]
        if len(set(headers)) == 2:
            lines.append(f"pair {headers[0]} with {headers[1]}")
        columns.append(headers[0])
    lines.append(f"on {', '.join(columns)}")
    known = {rule.source for rule in rules.statements}
    return parse_rules("\n".join([rules.text, *(line for line in lines if line not in known)]), rules.file)
