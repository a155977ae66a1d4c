"""Which column of each file is which field: as `pair` rules say, and otherwise by name, meaning and content."""

from collections.abc import Sequence

from mfdmatch.columns.column import Cells
from mfdmatch.columns.pairing import pair_columns, plain_name
from mfdmatch.errors import did_you_mean
from mfdmatch.rules.ids import column_in, named_column
from mfdmatch.rules.statements import Rules
from mfdmatch.tables import Table

Sources = tuple[str | None, ...]  # a field's column in each file


def _check_pairs(tables: Sequence[Table], rules: Rules) -> None:
    for rule in rules.of("pair"):
        if len(tables) == 1:
            raise rule.line.error("`pair` matches up the columns of two files. Give a second file, or remove it.")
        first, second = rule.columns
        if len(tables) == 2:
            if not column_in(tables[0], first.text) and column_in(tables[1], first.text):
                first, second = second, first
            named_column(tables[0], first), named_column(tables[1], second)
        for word in rule.columns:
            if not any(column_in(table, word.text) for table in tables):
                names = [name for table in tables for name in table.text.column_names]
                raise word.error(f"no file has a column {word.text}; {did_you_mean(word.text, names)}")


def _declared(tables: Sequence[Table], fields: list[Sources], rules: Rules) -> dict[int, str]:
    """For the fields of the earlier tables, the columns of the last that rules pair with them."""
    declared = {}
    for rule in rules.of("pair"):
        for earlier, own in (rule.columns, rule.columns[::-1]):
            names = [column_in(table, earlier.text) for table in tables[:-1]]
            found = [
                at for at, field in enumerate(fields) if any(a and a == b for a, b in zip(names, field, strict=True))
            ]
            if found and (column := column_in(tables[-1], own.text)):
                declared[found[0]] = column
                break
    return declared


def _named_alike(fields: list[Sources], names: Sequence[str]) -> dict[int, str]:
    """For each field, the column that has a name which any earlier file gives it."""
    paired: dict[int, str] = {}
    for spelling in (str, plain_name):
        free = {spelling(name): name for name in names if name not in paired.values()}
        for at, field in enumerate(fields):
            if at not in paired and (known := [key for name in field if name and (key := spelling(name)) in free]):
                paired[at] = free.pop(known[0])
    return paired


def paired_sources(tables: Sequence[Table], cells: Sequence[dict[str, Cells]], rules: Rules) -> list[Sources]:
    """Each file in turn is paired with the fields of those before it. `cells` has the columns that may be paired."""
    _check_pairs(tables, rules)
    fields: list[Sources] = [(name,) for name in cells[0]]
    for side, own in enumerate(cells[1:], 1):
        paired = {at: name for at, name in _declared(tables[: side + 1], fields, rules).items() if name in own}
        open_fields = [() if at in paired else field for at, field in enumerate(fields)]
        paired |= _named_alike(open_fields, [name for name in own if name not in paired.values()])
        firsts = {at: next((file, name) for file, name in enumerate(field) if name) for at, field in enumerate(fields)}
        left = {at: (name, cells[file][name]) for at, (file, name) in firsts.items() if at not in paired}
        right = {name: column for name, column in own.items() if name not in paired.values()}
        paired |= pair_columns(left, right, last_resort=not paired)
        fields = [(*field, paired.get(at)) for at, field in enumerate(fields)]
        fields += [(*[None] * side, name) for name in own if name not in paired.values()]
    return fields
