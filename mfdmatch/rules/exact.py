"""Read the fields that guarantees name again, from their cells as written."""

from collections.abc import Sequence
from itertools import cycle

import pyarrow as pa

from mfdmatch.columns.column import TEXT_KINDS, Cells, Column, Reading, absent_column, stacked
from mfdmatch.columns.normalise import normalise
from mfdmatch.rules import derive
from mfdmatch.rules.bind import Schema
from mfdmatch.rules.statements import Rules, Statement
from mfdmatch.tables import Table
from mfdmatch.tables.arrow import strings, to_arrow


def is_read_exactly(schema: Schema, at: int) -> bool:
    """Whether the field's ordinary column may take two different values for one."""
    return schema[at].kind in TEXT_KINDS or (schema[at].kind == "number" and bool(schema[at].readings))


class ExactReader:
    def __init__(self, tables: Sequence[Table], rules: Rules, schema: Schema) -> None:
        self._tables, self._rules, self._schema = tables, rules, schema
        formulas = rules.of("let")
        self._formulas = dict(enumerate(formulas, len(schema) - len(formulas)))

    def _texts(self, at: int, verb: str) -> list[tuple[str, ...]]:
        return [rule.texts for rule in self._schema.about(at, self._rules.of(verb))]

    def _markers(self, at: int) -> tuple[str, ...]:
        return tuple(text for texts in self._texts(at, "missing") for text in texts)

    def _present(self, at: int, side: int) -> pa.Array:
        """Each row's cell; null where it is missing."""
        cells = self._written(at, side)
        missing = normalise(cells.values, self._markers(at))[2]
        return cells.values.to_arrow().take(to_arrow(cells.codes, missing[cells.codes]))

    def _derived(self, rule: Statement, side: int) -> Cells:
        import pyarrow.compute as pc

        inputs = [self._schema.find(word) for word in rule.inputs]
        if rule.choice in derive.TEXT_FORMULAS:
            return derive.piece_of(self._written(inputs[0], side), rule)
        parts = [self._present(at, side) for at in inputs]
        if rule.choice == "joined":
            space = strings([" "]).cast(pa.large_string())[0]
            return Cells.of(pc.binary_join_element_wise(*parts, space, null_handling="replace"))
        if rule.choice == "first_present":
            return Cells.of(pc.coalesce(*parts))
        return Cells.of(pa.nulls(len(parts[0]), pa.string()))

    def _written(self, at: int, side: int) -> Cells:
        table, sources = self._tables[side], self._schema[at].sources
        if not sources:
            return self._derived(self._formulas[at], side)
        name = sources[side]
        return Cells.of(table.text[table.column_name(name)] if name else pa.nulls(table.text.num_rows, pa.string()))

    def column(self, at: int) -> Column:
        from mfdmatch.columns.exact import encode_exactly

        field = self._schema[at]
        inputs = [] if field.sources else [self._schema.find(word) for word in self._formulas[at].inputs]
        aliases = [alias for own in (at, *inputs) for alias in self._texts(own, "alias")]
        sides = [side for side in range(len(self._tables)) if not field.sources or field.sources[side]]
        readings, parts = dict(zip(sides, cycle(field.readings or [Reading(field.kind)]), strict=False)), []
        for side, table in enumerate(self._tables):
            parts.append(
                encode_exactly(self._written(at, side), readings[side], field.meaning, self._markers(at), aliases)
                if side in readings
                else absent_column("code", table.text.num_rows)
            )
        return stacked(parts)
