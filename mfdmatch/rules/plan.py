"""What the rules and the schema ask of the later stages, and the records that they work on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mfdmatch._native import Array, in_parallel
from mfdmatch.columns.column import TEXT_KINDS, Column
from mfdmatch.columns.distinct import Numbering, told_apart
from mfdmatch.columns.edits import new_scratch
from mfdmatch.columns.records import Records, distinct_rows, pack, row_hashes
from mfdmatch.rules.bind import Schema
from mfdmatch.rules.derive import combined
from mfdmatch.rules.exact import is_read_exactly
from mfdmatch.rules.limits import DISTINCT, KEPT, Limit, Limits, bind_limit, judge
from mfdmatch.rules.similar import Alike, find_alike
from mfdmatch.rules.statements import Rules, Statement, Word

_DEFAULT_COMPARATOR = {"text": "words", "name": "edits", "code": "edits", "category": "edits"}


@dataclass(frozen=True)
class Dependency:
    """One right-hand column of an MFD."""

    rule: Statement
    left: tuple[int, ...]
    limit: Limit
    similar: tuple[Limit, ...] = ()  # the columns of the left side that are marked `similar`, which `left` lacks


@dataclass(frozen=True)
class NearMatch:
    """A `match when` with columns that need only be similar."""

    rule: Statement
    column: int | None  # the combination of those that must be equal, if any
    limits: list[Limit]

    def joins(self, records: Records, pairs: Array) -> Array:
        """Whether the rule joins each of these pairs."""
        similar = (judge(records, Limits.of(self.limits), pairs, new_scratch()) == KEPT).all(axis=1)
        if self.column is None:
            return similar
        first, second = records.codes[pairs, self.column].T
        return similar & (first == second) & (first >= 0)

    def alike(self, records: Records) -> Alike:
        equal = np.zeros(records.size, np.int32) if self.column is None else records.codes[:, self.column]
        return find_alike(records, equal, self.limits, self.rule)


@dataclass(frozen=True)
class Plan:
    """Columns are numbered as in Records: first the evidence, then those that only rules name."""

    fields: list[tuple[int, ...]]  # each column's position in the schema; several for a combination
    exact: list[bool]  # whether it is read as guarantees read it; see columns.exact
    names: list[str]
    evidence: int  # how many columns are evidence
    comparators: list[str]  # from here on, for each column of evidence
    meanings: list[str]
    weights: list[float]
    shared: list[bool]  # whether both of two files have it
    swaps: list[tuple[int, int]]
    dependencies: list[Dependency]  # tightest first
    guarantees: list[tuple[Statement, Limit]]  # require and unique
    matches: list[tuple[Statement, int]]  # match when, and its column
    near_matches: list[NearMatch]

    @property
    def guards(self) -> Limits:
        return Limits.of([limit for _, limit in self.guarantees])


def make_plan(schema: Schema, rules: Rules, two_files: bool) -> Plan:
    evidence = [at for at, field in enumerate(schema) if field.role == "evidence"]
    evidence.sort(key=lambda at: schema[at].order)
    columns: list[tuple[tuple[int, ...], bool]] = [((at,), False) for at in evidence]

    def column_of(*positions: int, exact: bool = False) -> int:
        column = positions, exact and any(is_read_exactly(schema, at) for at in positions)
        if column not in columns:
            columns.append(column)
        return columns.index(column)

    def limits(rule: Statement, words: Sequence[Word], exact: bool) -> list[Limit]:
        found = []
        for word in words:
            at = schema.find(word)
            measured = rule.tolerance is not None and schema[at].kind not in TEXT_KINDS
            column = column_of(at, exact=exact and not measured)
            found.append(bind_limit(rule, word, column, schema[at].kind, two_files))
        return found

    def equal_in(words: Sequence[Word]) -> list[int]:
        return [schema.find(word) for word in words if not word.similar]

    def similar_in(rule: Statement, words: Sequence[Word], exact: bool) -> list[Limit]:
        return limits(rule, [word for word in words if word.similar], exact)

    def last(at: int, verb: str) -> Statement | None:
        return next(reversed(schema.about(at, rules.of(verb))), None)

    dependencies = [
        Dependency(
            rule,
            tuple(column_of(at, exact=rules.checking) for at in equal_in(rule.inputs)),
            limit,
            tuple(similar_in(rule, rule.inputs, rules.checking)),
        )
        for rule in rules.of("dependency")
        for limit in limits(rule, rule.columns, rules.checking)
    ]
    dependencies.sort(key=lambda dependency: (dependency.limit.mode, dependency.limit.high - dependency.limit.low))
    guarantees = [(rule, limit) for rule in rules.of("require") for limit in limits(rule, rule.columns, True)]
    for rule in rules.of("unique"):
        guarantees.append((rule, Limit(column_of(*equal_in(rule.columns), exact=True), DISTINCT, 0.0, 0.0)))
    matches, near_matches = [], []
    for rule in rules.of("match_when"):
        equal, similar = equal_in(rule.columns), similar_in(rule, rule.columns, True)
        if similar:
            near_matches.append(NearMatch(rule, column_of(*equal, exact=True) if equal else None, similar))
        else:
            matches.append((rule, column_of(*equal, exact=True)))
    for rule in rules.of("compare", "swap", "alias"):
        for word in rule.columns:
            if (kind := schema[schema.find(word)].kind) not in TEXT_KINDS and rule.choice != "equality":
                raise word.error(f"`{rule.verb}` is for text, and {word.text} is a {kind} column. Declare it as text.")
    fields = [positions for positions, _ in columns]
    swapped = [[schema.find(word) for word in rule.columns] for rule in rules.of("swap")]
    return Plan(
        fields=fields,
        exact=[exact for _, exact in columns],
        names=[", ".join(schema[at].name for at in positions) for positions in fields],
        evidence=len(evidence),
        comparators=[
            said.choice if (said := last(at, "compare")) else _DEFAULT_COMPARATOR.get(schema[at].kind, "gap")
            for at in evidence
        ],
        meanings=[schema[at].meaning for at in evidence],
        weights=[said.number if (said := last(at, "weight")) else 1.0 for at in evidence],
        shared=[schema[at].in_every_file or not two_files for at in evidence],
        swaps=[(column_of(a), column_of(b)) for a, b in swapped if a in evidence and b in evidence],
        dependencies=dependencies,
        guarantees=guarantees,
        matches=matches,
        near_matches=near_matches,
    )


def make_records(
    schema: Schema,
    plan: Plan,
    columns: Sequence[Column],
    read_exactly: Callable[[int], Column],
    file_rows: Sequence[int],
    separate: Array,
    id_order: Callable[[Array], Array],
) -> tuple[Records, Array, Array]:
    """The records, each row's record, and its hash. Identical rows are one record, unless something may part them.

    That is `unique`, having no values at all, or being marked in `separate`. `id_order` sorts rows by their ids.
    """
    ruled = {at for own, exact in zip(plan.fields, plan.exact, strict=True) for at in own if exact}
    again = [at for at in ruled if is_read_exactly(schema, at)]
    exactly, used = dict(zip(again, in_parallel(read_exactly, again), strict=True)), []
    for own, exact in zip(plan.fields, plan.exact, strict=True):
        parts = [exactly.get(at, columns[at]) if exact else columns[at] for at in own]
        used.append(parts[0] if len(parts) == 1 else combined(parts))
    first_file = file_rows[0] if len(file_rows) == 2 else len(separate)  # more than two files are as one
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
        alike = Numbering(hashes).codes  # a row with no copy keeps its hash, and so its place among the records
        separate = separate & (np.bincount(alike)[alike] > 1)
        hashes[first_file:] += np.uint64(1)
        apart = id_order(np.flatnonzero(separate))
        hashes[apart] = told_apart(hashes[apart])
    rows, record_of_row = distinct_rows(hashes, first_file)
    return pack(used, rows, int((rows < first_file).sum()), len(file_rows) == 2), record_of_row, hashes
