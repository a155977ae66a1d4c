"""The order of dates and the decimal mark, settled by all of a column's values, since a few cells can decide them."""

from dataclasses import replace

import pyarrow as pa
from dask.delayed import Delayed

from mfdmatch.columns.column import Cells
from mfdmatch.columns.infer import is_spelled_two_ways, spelled_as
from mfdmatch.distributed.sizes import Sizes
from mfdmatch.distributed.survey import Place, Survey
from mfdmatch.distributed.tasks import merged_by, values
from mfdmatch.rules.bind import Schema, declared_spelling
from mfdmatch.rules.statements import Rules
from mfdmatch.tables import Table

Distinct = dict[str, pa.Array | None]  # by column; None if there are too many
_MERGED_AT_ONCE = 8


def _unless_many(parts: list[pa.Array | None], most_bytes: int) -> pa.Array | None:
    if any(part is None for part in parts):
        return None
    distinct = pa.chunked_array(parts).unique()
    return distinct if distinct.nbytes <= most_bytes else None


def _distinct(table: Table, place: Place, names: tuple[str, ...], most_bytes: int) -> Distinct:
    return {name: _unless_many([table.text[table.column_name(name)].unique()], most_bytes) for name in names}


def _merged(parts: list[Distinct], most_bytes: int) -> Distinct:
    return {name: _unless_many([part[name] for part in parts], most_bytes) for name in parts[0]}


def _of_file(survey: Survey, side: int, names: tuple[str, ...], most_bytes: int) -> Delayed:
    return merged_by(_merged, survey.each(_distinct, names, most_bytes, side=side), _MERGED_AT_ONCE, most_bytes)


def read_as_a_whole(survey: Survey, schema: Schema, rules: Rules, sizes: Sizes) -> Schema:
    """`schema` was fitted on a sample. A column with too many values to gather keeps what that gave."""
    fields = list(schema)
    open_fields = [
        at
        for at, field in enumerate(schema)
        if field.sources and field.readings and is_spelled_two_ways(field.readings[0])
        if not declared_spelling(schema, at, rules) and field.name != "source_file"  # which no file may hold
    ]
    if not open_fields or survey.sampled_share(sizes) >= 1:
        return schema
    most_bytes, sides = sizes.sample_bytes // min(len(open_fields), 4), range(len(survey.files.witnesses))
    names = [tuple(filter(None, (schema[at].sources[side] for at in open_fields))) for side in sides]
    found = values("reading dates and numbers", [_of_file(survey, side, names[side], most_bytes) for side in sides])
    for at in open_fields:
        files = [distinct[name] for distinct, name in zip(found, schema[at].sources, strict=True) if name]
        if all(own is not None for own in files):
            readings = spelled_as(schema[at].readings[0].kind, list(map(Cells.of, files)))
            fields[at] = replace(schema[at], readings=tuple(readings))
    return Schema(fields)
