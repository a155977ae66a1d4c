"""Deduplicate the categorical columns of a table, under its rules."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow.compute as pc

from mfdmatch._native import Array
from mfdmatch.categories.categorymap import CategoryMap
from mfdmatch.categories.clusters import cluster_witness
from mfdmatch.categories.entities import TEXT_MATCHERS, Entities, Witness
from mfdmatch.categories.forms import Column
from mfdmatch.categories.witnesses import Consequences, Rows, SharedKeys
from mfdmatch.columns.column import TEXT_KINDS, Cells, Reading
from mfdmatch.columns.edits import new_scratch
from mfdmatch.columns.headers import meaning_of_header
from mfdmatch.columns.infer import infer_readings
from mfdmatch.columns.meaning import EMAIL, PERSON_NAMES, PHONE, URL
from mfdmatch.columns.recognise import Glance, recognise
from mfdmatch.columns.records import pack
from mfdmatch.rules.bind import fit_schema
from mfdmatch.rules.derive import combined
from mfdmatch.rules.limits import BROKEN, Limits, bind_limit, judge
from mfdmatch.rules.parse import load_rules
from mfdmatch.rules.statements import Rules, Statement, Word
from mfdmatch.tables import Table, read_table
from mfdmatch.tables.arrow import one_array, to_numpy
from mfdmatch.terminal import progress

_TOO_FEW_TO_REPEAT = 30  # rows
_MOST_CATEGORIES = 10_000  # more are names or addresses, unless the user says otherwise
_LONGEST_TYPICAL = 100  # bytes
_PERSONAL = (*PERSON_NAMES, EMAIL, PHONE, URL)  # a letter's difference makes another person


def encoded(table: Table, name: str) -> tuple[list[str], Array]:
    """A column's distinct values, and for each row its value. An empty cell is ""."""
    column = pc.dictionary_encode(one_array(table.text[name]))
    values = column.dictionary.to_pylist()
    if column.null_count and "" not in values:
        values.append("")
    return values, to_numpy(column.indices, values.index("") if column.null_count else 0)


def _repeats_short_texts(cells: Cells, reading: Reading) -> bool:
    sizes = np.diff(cells.values.offsets)[cells.codes]
    sizes, distinct = sizes[sizes > 0], cells.values.size
    if not 2 <= distinct <= _MOST_CATEGORIES or not len(sizes) or np.median(sizes) > _LONGEST_TYPICAL:
        return False
    is_small = len(sizes) < _TOO_FEW_TO_REPEAT and reading.kind != "code"
    return reading.kind in TEXT_KINDS and not reading.numeric and (is_small or distinct <= 0.7 * len(sizes))


def categorical_columns(table: Table) -> set[str]:
    """Short texts that repeat; not numbers, times, ids, prose, or people and the ways to reach them."""
    glances, repeating = [], set()
    for name in table.text.column_names if table.text.num_rows else ():
        cells = Cells.of(table.text[name])
        reading = infer_readings([cells])[0]
        glances.append(Glance.at(name, reading.kind, [cells]))
        if _repeats_short_texts(cells, reading) and meaning_of_header(name) not in PERSON_NAMES:
            repeating.add(name)
    meanings = zip(glances, recognise(glances), strict=True)
    return repeating - {glance.header for glance, meaning in meanings if meaning in _PERSONAL}


class _Evidence:
    """A table's rules, as they bear on each of its columns. Only columns that a rule names are evidence."""

    def __init__(self, table: Table, rules: Rules) -> None:
        self.rules, self.rows = rules, table.text.num_rows
        self.schema, self.columns = fit_schema([table], rules, [None])
        self.positions = {field.name: at for at, field in enumerate(self.schema)}
        self.ignored = {at for at, field in enumerate(self.schema) if field.role == "ignored"}

    def about(self, name: str, verb: str) -> list[Statement]:
        return self.schema.about(self.positions[name], self.rules.of(verb))

    def _breaks(self, rule: Statement, word: Word) -> Callable[[Array], Array]:
        at = self.schema.find(word)
        records = pack([self.columns[at]], np.arange(self.rows), self.rows, False)
        limits, scratch = Limits.of([bind_limit(rule, word, 0, self.schema[at].kind, False)]), new_scratch()
        return lambda pairs: judge(records, limits, pairs, scratch)[:, 0] == BROKEN

    def witnesses(self, name: str, values: list[str], codes: Array) -> Iterator[Callable[[Column], Witness]]:
        at = self.positions[name]
        for rule in self.rules.of("dependency"):
            left, right = ({self.schema.find(word): word for word in side} for side in (rule.inputs, rule.columns))
            if not left or at not in left | right or not self.ignored.isdisjoint(left.keys() - {at}):
                continue
            others = [self.columns[other] for other in left if other != at]
            rows = Rows(values, codes, (combined(others).codes if others else np.zeros(self.rows)).astype(np.int64))
            if at not in left:
                yield partial(SharedKeys, rows=rows, reason=rule.source)
            for other in sorted(right.keys() - self.ignored - {at}) if at in left else ():
                content, breaks = self.columns[other].row_keys(), self._breaks(rule, right[other])
                yield partial(Consequences, rows=rows, content=content, breaks=breaks, reason=rule.source)


def dedupe_table(
    source: Any, columns: Sequence[str] | str | None = None, *, rules: Any = None, clusters: str | None = None
) -> dict[str, CategoryMap]:
    """A map for each of the named columns of a file or data frame, or else for each categorical one.

    `rules` is a rules file or its text. Its aliases are merged, and its dependencies support and veto merges.
    `clusters` names a column of cluster ids; text alone then merges nothing but capitals and special characters.
    """
    table, rules = read_table(source), load_rules(rules)
    evidence = _Evidence(table, rules) if rules.statements else None
    clusters = clusters and table.column_name(clusters)
    named = [columns] if isinstance(columns, str) else columns
    categorical = set() if named else categorical_columns(table)

    def is_wanted(name: str) -> bool:
        if name == clusters or evidence and (evidence.about(name, "ignore") or evidence.about(name, "id")):
            return False
        declared = evidence.about(name, "declare") if evidence else []
        return declared[-1].choice == "category" if declared else name in categorical

    maps = {}
    for name in dict.fromkeys(map(table.column_name, named) if named else filter(is_wanted, table.text.column_names)):
        progress(f"comparing the values of {name}")
        values, codes = encoded(table, name)
        counts = dict(zip(values, np.bincount(codes, minlength=len(values)).tolist(), strict=True))
        counts.pop("", None)
        aliases = [rule.texts for rule in evidence.about(name, "alias")] if evidence else []
        witnesses = list(evidence.witnesses(name, values, codes)) if evidence else []
        if clusters:
            witnesses.append(cluster_witness(values, codes, *encoded(table, clusters)))
        maps[name] = Entities(counts, aliases, witnesses, () if clusters else TEXT_MATCHERS).map
    return maps
