"""What the rules and the schema ask of the later stages, and the records that they work on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mfdmatch._native import Array
from mfdmatch.columns.column import TEXT_KINDS, Column
from mfdmatch.columns.distinct import told_apart
from mfdmatch.columns.records import Records, distinct_rows, pack, row_hashes
from mfdmatch.rules.bind import Schema
from mfdmatch.rules.derive import combined
from mfdmatch.rules.limits import DISTINCT, Limit, Limits, bind_limit
from mfdmatch.rules.statements import Rules, Statement

_DEFAULT_COMPARATOR = {"text": "words", "name": "edits", "code": "edits", "category": "edits"}


@dataclass(frozen=True)
class Dependency:
    """One right-hand column of an MFD."""

    rule: Statement
    left: tuple[int, ...]
    limit: Limit


@dataclass(frozen=True)
class Plan:
    """Columns are numbered as in Records: first the evidence, then those that only rules name."""

    fields: list[tuple[int, ...]]  # each column's position in the schema; several for a combination
    names: list[str]
    evidence: int  # how many columns are evidence
    comparators: list[str]  # from here on, for each column of evidence
    meanings: list[str]
    weights: list[float]
    shared: list[bool]  # whether every file has it
    swaps: list[tuple[int, int]]
    dependencies: list[Dependency]  # tightest first
    guarantees: list[tuple[Statement, Limit]]  # require and unique
    matches: list[tuple[Statement, int]]  # match when, and its column

    @property
    def guards(self) -> Limits:
        return Limits.of([limit for _, limit in self.guarantees])


def make_plan(schema: Schema, rules: Rules, two_files: bool) -> Plan:
    evidence = [at for at, field in enumerate(schema) if field.role == "evidence"]
    evidence.sort(key=lambda at: schema[at].order)
    fields: list[tuple[int, ...]] = [(at,) for at in evidence]

    def column_of(*positions: int) -> int:
        if positions not in fields:
            fields.append(positions)
        return fields.index(positions)

    def limits(rule: Statement) -> list[Limit]:
        found = [(word, schema.find(word)) for word in rule.columns]
        return [bind_limit(rule, word, column_of(at), schema[at].kind, two_files) for word, at in found]

    def last(at: int, verb: str) -> Statement | None:
        return next(reversed(schema.about(at, rules.of(verb))), None)

    dependencies = [
        Dependency(rule, tuple(column_of(schema.find(word)) for word in rule.inputs), limit)
        for rule in rules.of("dependency")
        for limit in limits(rule)
    ]
    dependencies.sort(key=lambda dependency: (dependency.limit.mode, dependency.limit.high - dependency.limit.low))
    guarantees = [(rule, limit) for rule in rules.of("require") for limit in limits(rule)]
    for rule in rules.of("unique"):
        guarantees.append((rule, Limit(column_of(*map(schema.find, rule.columns)), DISTINCT, 0.0, 0.0)))
    matches = [(rule, column_of(*map(schema.find, rule.columns))) for rule in rules.of("match_when")]
    for rule in rules.of("compare", "swap", "alias"):
        for word in rule.columns:
            if (kind := schema[schema.find(word)].kind) not in TEXT_KINDS and rule.choice != "equality":
                raise word.error(f"`{rule.verb}` is for text, and {word.text} is a {kind} column. Declare it as text.")
    swapped = [[schema.find(word) for word in rule.columns] for rule in rules.of("swap")]
    return Plan(
        fields=fields,
        names=[", ".join(schema[at].name for at in positions) for positions in fields],
        evidence=len(evidence),
        comparators=[
            said.choice if (said := last(at, "compare")) else _DEFAULT_COMPARATOR.get(schema[at].kind, "gap")
            for at in evidence
        ],
        meanings=[schema[at].meaning for at in evidence],
        weights=[said.number if (said := last(at, "weight")) else 1.0 for at in evidence],
        shared=[schema[at].in_every_file for at in evidence],
        swaps=[(column_of(a), column_of(b)) for a, b in swapped if a in evidence and b in evidence],
        dependencies=dependencies,
        guarantees=guarantees,
        matches=matches,
    )


def make_records(
    schema: Schema,
    plan: Plan,
    columns: Sequence[Column],
    file_rows: Sequence[int],
    separate: Array,
    id_order: Callable[[Array], Array],
) -> tuple[Records, Array]:
    """The records, and each row's record. Identical rows are one record, unless something may part them.

    That is `unique`, having no values at all, or being marked in `separate`. `id_order` sorts rows by their ids.
    """
    used = [columns[at[0]] if len(at) == 1 else combined([columns[part] for part in at]) for at in plan.fields]
    hashes = row_hashes(used, len(separate))
    blank = row_hashes(used[: plan.evidence], len(separate)) == 0 if len(used) > plan.evidence else hashes == 0
    if blank.any():  # columns too poor to be evidence still tell whether such rows are identical
        poor = row_hashes(
            [columns[at] for at, field in enumerate(schema) if field.role in ("empty", "constant")], len(blank)
        )
        hashes[blank] += poor[blank]
        separate = separate | (blank & (poor == 0))
    for _, limit in plan.guarantees:
        if limit.mode == DISTINCT:
            separate = separate | (used[limit.column].codes >= 0)
    if separate.any():
        hashes[file_rows[0] :] += np.uint64(1)
        apart = id_order(np.flatnonzero(separate))
        hashes[apart] = told_apart(hashes[apart])
    rows, record_of_row = distinct_rows(hashes, file_rows[0])
    return pack(used, rows, int((rows < file_rows[0]).sum()), len(file_rows) == 2), record_of_row
