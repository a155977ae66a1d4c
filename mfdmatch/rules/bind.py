"""Bind rules to tables: find the ids, pair and type the columns, and build the derived ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mfdmatch._native import in_parallel
from mfdmatch.columns.column import Cells, Column, Reading, absent_column, encode, measured_column, stacked
from mfdmatch.columns.infer import infer_readings
from mfdmatch.columns.meaning import BIRTH_DATE, CODES, ITS_OWN, LATITUDE, LONGITUDE, MONEY, NAMES_IT, OTHER, bearings
from mfdmatch.columns.pairing import plain_name
from mfdmatch.columns.recognise import Glance, recognise
from mfdmatch.errors import MfdmatchError, did_you_mean
from mfdmatch.options import OUTPUT_COLUMNS
from mfdmatch.rules import derive
from mfdmatch.rules.pairs import paired_sources
from mfdmatch.rules.statements import SECONDS, Rules, Statement, Word, as_written
from mfdmatch.tables import Table

MOST_EVIDENCE = 32  # columns; of more, the most telling are used
_NEARLY_EMPTY = 0.01  # a column that is filled in fewer rows than this is no evidence
# A value that all rows have may be what shows a few to be one thing. From this many, it is too common to count at all.
_CONSTANT_FROM = 160
_KIND_FOR_MEANING = {BIRTH_DATE: "datetime", **dict.fromkeys((MONEY, LATITUDE, LONGITUDE), "number")}
_SPELLINGS = (str, str.casefold, plain_name)
_WANTED_KIND = {"": "number", "%": "number", "km": "place", "edits": "", **dict.fromkeys(SECONDS, "datetime")}


@dataclass(frozen=True)
class Field:
    """One thing that rows say, whatever each file calls it."""

    name: str
    sources: tuple[str | None, ...]  # its column in each file; empty for a derived column
    readings: tuple[Reading, ...] = ()  # for each file
    kind: str = "text"
    role: str = "evidence"  # or why it is not: id, ignored, empty, constant, surplus
    meaning: str = OTHER
    order: int = 0  # its place among the columns of evidence: by name, so that the input's order changes nothing

    @property
    def in_every_file(self) -> bool:
        return None not in self.sources


class Schema(tuple[Field, ...]):
    """The fields of a job. It is fitted once, and can then read other tables with the same columns."""

    @cached_property
    def _positions(self) -> list[dict[str, int]]:
        names = [(name, at) for at, field in enumerate(self) for name in (field.name, *field.sources) if name]
        return [{spelling(name): at for name, at in reversed(names)} for spelling in _SPELLINGS]

    def find(self, word: Word) -> int:
        """The position of the field that a rule names."""
        for spelling, positions in zip(_SPELLINGS, self._positions, strict=True):
            if (at := positions.get(spelling(word.text))) is not None:
                return at
        raise word.error(f"no column {word.text}; {did_you_mean(word.text, reversed(self._positions[0]))}")

    def about(self, at: int, statements: Iterable[Statement]) -> list[Statement]:
        """Those statements that name this field, or name none and so hold for all."""
        return [rule for rule in statements if not rule.columns or at in map(self.find, rule.columns)]


def _table_fields(
    tables: Sequence[Table], cells: list[dict[str, Cells]], ids: Sequence[str | None], rules: Rules
) -> list[Field]:
    fields = [Field(next(filter(None, sources)), sources) for sources in paired_sources(tables, cells, rules)]
    for side, name in enumerate(ids):
        if name:
            fields.append(Field(name, tuple(name if at == side else None for at in range(len(ids))), role="id"))
    return fields


def _declared_meaning(schema: Schema, at: int, rules: Rules) -> str:
    return next((rule.choice for rule in reversed(schema.about(at, rules.of("mean")))), "")


def declared_spelling(schema: Schema, at: int, rules: Rules) -> str:
    return next(("".join(rule.texts) for rule in reversed(schema.about(at, rules.of("declare")))), "")


def _readings(schema: Schema, at: int, files: list[Cells], rules: Rules, meaning: str) -> tuple[Reading, ...]:
    declared = schema.about(at, rules.of("declare"))
    measured = [rule.tolerance for rule in schema.about(at, rules.of("dependency", "require")) if rule.tolerance]
    computed = any(
        at in map(schema.find, rule.inputs) for rule in rules.of("let") if rule.choice not in derive.TEXT_FORMULAS
    )
    readings = infer_readings(
        files,
        declared[-1].choice if declared else "code" if meaning in CODES and not (measured or computed) else "",
        declared_spelling(schema, at, rules),
        _markers(schema, at, rules),
        _WANTED_KIND[measured[0].unit.text] if measured else _KIND_FOR_MEANING.get(meaning, ""),
    )
    for reading in readings:
        if reading.undecided and (measured or computed):
            name = as_written(schema[at].name)
            options = " or ".join(f"`column {name}: {reading.kind} {way}`" for way in reading.undecided.split(" or "))
            raise MfdmatchError(f"column {name} could be {reading.undecided}, and a rule measures it. Add {options}.")
    return tuple(readings)


def _markers(schema: Schema, at: int, rules: Rules) -> tuple[str, ...]:
    return tuple(text for rule in schema.about(at, rules.of("missing")) for text in rule.texts)


def _role(field: Field, column: Column, ignored: bool, named: bool) -> str:
    if field.role == "id" or ignored:
        return "ignored" if field.role != "id" else "id"
    present = np.count_nonzero(column.codes >= 0)
    if present < max(1, 0 if named else _NEARLY_EMPTY * len(column.codes)):
        return "empty"
    is_constant = np.count_nonzero(column.codes == column.codes.max()) == present
    return "constant" if is_constant and len(column.codes) >= _CONSTANT_FROM else "evidence"


def _tellingness(column: Column, bearing: str) -> tuple[bool, bool, float]:
    """Lowest for a column that names the thing or may do so, and then for those whose values vary most."""
    counts = np.sort(np.bincount(column.codes + 1)[1:])
    counts = counts[counts > 0]
    may_name = bearing == ITS_OWN or (column.is_text and 2 * len(counts) > counts.sum())
    return bearing != NAMES_IT, not may_name, -float(counts @ np.log(len(column.codes) / counts))


class _Seen(NamedTuple):
    written: list[Cells | None]  # in each file
    first_look: tuple[tuple[Reading, ...], Glance] | None  # None for a field that is understood already


class _Binder:
    def __init__(self, tables: Sequence[Table], rules: Rules) -> None:
        self.tables, self.rules = tables, rules
        self.cells: list[dict[str, Cells]] = [{} for _ in tables]
        self.columns: dict[int, Column] = {}
        self.bounds = np.cumsum([0, *(table.text.num_rows for table in tables)])

    def source(self, side: int, name: str) -> Cells:
        table = self.tables[side]
        return self.cells[side].get(name) or Cells.of(table.text[table.column_name(name)])

    def written(self, schema: Schema, at: int) -> list[Cells | None]:
        """A field's cells in each file."""
        if schema[at].sources:
            return [None if name is None else self.source(side, name) for side, name in enumerate(schema[at].sources)]
        cells = derive.as_cells(self.columns[at])
        return [cells._replace(codes=codes) for codes in np.split(cells.codes, self.bounds[1:-1])]

    def seen(self, schema: Schema, at: int, written: list[Cells | None]) -> _Seen:
        if schema[at].readings:
            return _Seen(written, None)
        files = [cells for cells in written if cells]
        readings = _readings(schema, at, files, self.rules, _declared_meaning(schema, at, self.rules))
        return _Seen(written, (readings, Glance.at(schema[at].name, readings[0].kind, files)))

    def understood(self, schema: Schema, seen: dict[int, _Seen]) -> Schema:
        """The schema with a meaning and readings for those of these fields that have none yet."""
        new, fields = {at: own.first_look for at, own in seen.items() if own.first_look}, list(schema)
        if not new:
            return schema
        for (at, (readings, _)), shown in zip(new.items(), recognise([own for _, own in new.values()]), strict=True):
            meaning = _declared_meaning(schema, at, self.rules) or (shown if self.rules.recognising else OTHER)
            if meaning in CODES and readings[0].kind != "code":
                readings = _readings(schema, at, list(filter(None, seen[at].written)), self.rules, meaning)
            fields[at] = replace(schema[at], readings=readings, meaning=meaning)
        return Schema(fields)

    def read(self, schema: Schema, at: int, files: list[Cells | None]) -> Field:
        field, readings = schema[at], schema[at].readings
        aliases = [rule.texts for rule in schema.about(at, self.rules.of("alias"))]
        ways, markers = iter(readings), _markers(schema, at, self.rules)
        in_formulas = {schema.find(word) for rule in self.rules.of("let") for word in (*rule.columns, *rule.inputs)}
        whole = at in in_formulas or not self.rules.recognising  # the paper's methods read every word
        parts = [
            encode(cells, next(ways), markers, aliases, field.meaning, whole)
            if cells
            else absent_column(readings[0].kind, rows)
            for cells, rows in zip(files, np.diff(self.bounds), strict=True)
        ]
        self.columns[at] = stacked(parts)
        return replace(field, kind=readings[0].kind)

    def derived(self, schema: Schema, at: int, rule: Statement) -> Field:
        inputs = [schema.find(word) for word in rule.inputs]
        for word, source in zip(rule.inputs, inputs, strict=True):
            if source >= at:
                raise word.error(f"{word.text} is not defined yet. Move its `let` above this one.")
        if rule.choice in derive.TEXT_FORMULAS:
            files = [cells and derive.piece_of(cells, rule) for cells in self.written(schema, inputs[0])]
            return self.read(self.understood(schema, {at: self.seen(schema, at, files)}), at, files)
        self.columns[at] = derive.compute(rule, [self.columns[source] for source in inputs])
        return replace(schema[at], kind=self.columns[at].kind)

    def _join_coordinates(self, schema: Schema, fields: list[Field]) -> None:
        """Read the one latitude with the one longitude as a place, unless a rule is about either as a number."""
        about = [rule for rule in self.rules.statements if rule.verb not in ("declare", "mean", "pair", "merge")]
        ruled = {schema.find(word) for rule in about if rule.verb != "id" for word in (*rule.columns, *rule.inputs)}
        found = [
            [at for at, field in enumerate(fields) if (field.meaning, field.kind) == (meaning, "number")]
            for meaning in (LATITUDE, LONGITUDE)
        ]
        if all(len(own) == 1 and own[0] not in ruled for own in found):
            (north,), (east,) = found
            latitudes, longitudes = self.columns[north].numbers(), self.columns[east].numbers()
            on_earth = (np.abs(latitudes) <= 90) & (np.abs(longitudes) <= 360)
            rows = np.arange(len(on_earth), dtype=np.int32)
            self.columns[north] = measured_column("place", rows, np.where(on_earth, latitudes, np.nan), longitudes)
            fields[north] = replace(fields[north], kind="place")

    def build(self, schema: Schema) -> tuple[Schema, list[Column]]:
        used = {
            schema.find(word)
            for rule in self.rules.statements
            if rule.verb not in ("id", "ignore")
            for word in (*rule.columns, *rule.inputs)
        }

        needed = [at for at, field in enumerate(schema) if field.sources and (field.role != "id" or at in used)]
        # Looking at a column is mostly Python, so one core does that while the others hash more columns.
        found = in_parallel(lambda at: self.seen(schema, at, self.written(schema, at)), needed)
        schema = self.understood(schema, dict(zip(needed, found, strict=True)))
        written = {at: own.written for at, own in zip(needed, found, strict=True)}
        del found

        def read(at: int) -> Field:
            if at not in needed:
                self.columns[at] = absent_column("text", self.bounds[-1])
                return schema[at]
            return self.read(schema, at, written.pop(at))

        stored = [at for at, field in enumerate(schema) if field.sources]
        sizes = [sum(len(cells.values.data) for cells in written.get(at, ()) if cells) for at in stored]
        fields = in_parallel(read, stored, sizes)
        fields += [self.derived(schema, at, rule) for at, rule in enumerate(self.rules.of("let"), len(fields))]
        self._join_coordinates(schema, fields)
        return Schema(fields), [self.columns[at] for at in range(len(fields))]


def _check_overlap(tables: Sequence[Table], schema: Schema, rules: Rules) -> None:
    """Each of several files needs a column that another has too, or none of its rows could be compared."""
    shared = [
        field.sources for field in schema if sum(map(bool, field.sources)) > 1 and field.name not in OUTPUT_COLUMNS
    ]
    filled = [side for side, table in enumerate(tables) if table.text.num_rows]
    for side in filled[::-1] if len(filled) > 1 and not rules.of("let") else ():
        if not any(sources[side] for sources in shared):
            others = " or ".join(table.name for at, table in enumerate(tables) if at != side)
            raise MfdmatchError(
                f"{tables[side].name} has no column in common with {others}. Say which go together: --on A=B, "
                "or the rule `pair A with B`."
            )


def _chosen(schema: Schema, rules: Rules, ignored: set[int]) -> set[int]:
    """The fields that `on` makes the only evidence."""
    words = {schema.find(word): word for rule in rules.of("on") for word in rule.columns}
    for at, word in words.items():
        if at in ignored or schema[at].role == "id":
            what = "ignored by the rules" if at in ignored else "the id"
            raise MfdmatchError(f"cannot match on {word.text}, which is {what}. Choose one use for it.")
    if len(schema[0].sources) == 2 and not any(schema[at].in_every_file for at in words):
        name = next(iter(words.values())).text
        raise MfdmatchError(
            f"only one file has a column {name}. Say what the other calls it: --on FIRST=SECOND, or in Python "
            'on={"FIRST": "SECOND"}.'
        )
    return set(words)


def fit_schema(tables: Sequence[Table], rules: Rules, ids: Sequence[str | None]) -> tuple[Schema, list[Column]]:
    """Work out the fields of these tables, and read them: one column for each, the files' rows one after another."""
    binder = _Binder(tables, rules)
    for side, table in enumerate(tables):
        names = [name for name in table.text.column_names if name != ids[side]]
        paired_by_content = (
            in_parallel(Cells.of, [table.text[name] for name in names]) if len(tables) > 1 else [None] * len(names)
        )
        binder.cells[side] = dict(zip(names, paired_by_content, strict=True))  # type: ignore[arg-type]
    fields = _table_fields(tables, binder.cells, ids, rules)
    for rule in rules.of("let"):
        name = rule.columns[0]
        if any(name.text in (field.name, *field.sources) for field in fields):
            raise name.error(f"there is already a column {name.text}. Give this one another name.")
        fields.append(Field(name.text, ()))
    schema = Schema(fields)
    ignored = {schema.find(word) for rule in rules.of("ignore") for word in rule.columns}
    named = {schema.find(word) for rule in rules.of("on", "dependency", "weight", "compare") for word in rule.columns}
    if rules.of("on"):
        ignored |= set(range(len(schema))) - _chosen(schema, rules, ignored)
    _check_overlap(tables, schema, rules)
    schema, columns = binder.build(schema)
    ignored |= {at for at, field in enumerate(schema) if field.name in OUTPUT_COLUMNS} - named  # an earlier result
    roles = [_role(field, columns[at], at in ignored, at in named) for at, field in enumerate(schema)]
    evidence = [at for at, role in enumerate(roles) if role == "evidence"]
    if not evidence:
        roles = ["evidence" if role == "constant" else role for role in roles]
    if len(evidence) > MOST_EVIDENCE:
        bearing = bearings([field.meaning for field in schema])
        evidence.sort(key=lambda at: (at not in named, *_tellingness(columns[at], bearing[at]), schema[at].name))
        roles = ["surplus" if at in evidence[MOST_EVIDENCE:] else role for at, role in enumerate(roles)]
    order = np.argsort(np.argsort([field.name for field in schema], kind="stable")).tolist()
    return Schema(replace(field, role=roles[at], order=order[at]) for at, field in enumerate(schema)), columns


def read_columns(tables: Sequence[Table], rules: Rules, schema: Schema) -> list[Column]:
    """Read tables with a schema that was fitted before."""
    return _Binder(tables, rules).build(schema)[1]
