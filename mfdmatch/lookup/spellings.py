"""Part the new rows that would lend each other a spelling.

Reading keeps one spelling for values that are equal, such as `Anne Marie` and `Annemarie`. Read together, two such
rows would both be compared under the spelling of one.
"""

from collections.abc import Iterator

import numpy as np

from mfdmatch._native import Array
from mfdmatch.columns.distinct import Numbering, hash_cells, mix
from mfdmatch.columns.records import TEXT
from mfdmatch.pipeline.job import Job
from mfdmatch.rules.bind import read_columns
from mfdmatch.rules.derive import TEXT_FORMULAS


def _as_written(job: Job, field: int) -> Array:
    """For each row, a hash of the cells that a field comes from."""
    table, formulas = job.rows.tables[-1], job.rules.of("let")
    if not (sources := job.schema[field].sources):
        inputs = formulas[field - len(job.schema)].inputs
        return np.sum([mix(_as_written(job, job.schema.find(word)), at) for at, word in enumerate(inputs)], axis=0)
    if sources[-1] is None:
        return np.zeros(table.text.num_rows, np.uint64)
    return hash_cells(table.text[sources[-1]])


def _spelled_here(job: Job, is_novel: Array) -> Iterator[tuple[int, Array]]:
    """Fields, each with its rows' values where the known table does not settle their spelling, and else -1."""
    records, schema = job.records, job.schema
    for column, (field, *others) in enumerate(job.plan.fields):
        if records.engines[column] == TEXT and not others:
            codes = records.codes[job.record_of_row, column]
            yield field, np.where(np.append(is_novel, False)[codes], codes, -1)
    built_on = {  # a piece of a file's column is cut from the cell as written
        field
        for rule in job.rules.of("let")
        for field in map(schema.find, rule.inputs)
        if rule.choice not in TEXT_FORMULAS or not schema[field].sources
    }
    columns = read_columns(job.rows.tables, job.rules, schema) if built_on else []
    yield from ((field, columns[field].codes) for field in built_on if columns[field].is_text)


def turns(job: Job, is_novel: Array) -> Array:
    """For each row, from 0, the group to read it in. `is_novel` says which values the known table lacks."""
    fields = [
        (codes, _as_written(job, field))
        for field, codes in _spelled_here(job, is_novel)
        if np.bincount(codes[codes >= 0]).max(initial=0) > 1
    ]
    turn_of_row, waiting = np.zeros(len(job.record_of_row), np.int64), np.arange(len(job.record_of_row))
    while len(waiting):
        clashes = np.zeros(len(waiting), np.bool_)
        for codes, written in fields:
            values = Numbering(mix(codes[waiting].astype(np.uint64), 0))
            clashes |= (codes[waiting] >= 0) & (written[waiting] != written[waiting[values.firsts[values.codes]]])
        waiting = waiting[clashes]
        turn_of_row[waiting] += 1
    return turn_of_row
