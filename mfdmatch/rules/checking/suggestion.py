"""`mfdmatch.suggest`: draft rules from a first link, and try them before switching them on."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mfdmatch._native import Array
from mfdmatch.api import link
from mfdmatch.columns.meaning import ABOUT_THE_ROW, OTHER
from mfdmatch.columns.records import TEXT
from mfdmatch.evaluation.metrics import pairwise
from mfdmatch.inputs import Columns, TableSource
from mfdmatch.options import OUTPUT_COLUMNS
from mfdmatch.pipeline.job import Job
from mfdmatch.result import Result
from mfdmatch.rules.checking.agreement import Agreement
from mfdmatch.rules.checking.dependencies import Found, discover
from mfdmatch.rules.checking.partitions import pairing, parsed_codes
from mfdmatch.rules.checking.spelling import names
from mfdmatch.tables import ReadOptions
from mfdmatch.terminal import printable, progress

_CONFIDENT = 0.9
_MOST_DEPENDENCIES = 6
_WITHIN_GAIN = 0.05  # rules of unknown worth may change this share of what a guarantee did, and else nothing
_LEAST_RECALL, _LEAST_PRECISION = 0.975, 0.92  # of the clusters under a guarantee, against those expected


@dataclass
class Draft:
    rule: str
    reason: str
    on: bool = False
    change: float = 0.0  # the share of matched pairs that it changed when it was tried

    def lines(self) -> Iterator[str]:
        yield from _comment(self.reason)
        yield self.rule if self.on else f"# {self.rule}   # off: it changes {_share(self.change)} of the matched pairs"


def _comment(text: str) -> list[str]:
    return textwrap.wrap(printable(text), 118, initial_indent="# ", subsequent_indent="# ")


def _share(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.001 else f"{share:.1%}".replace(".0%", "%")


def _declarations(job: Job) -> Iterator[str]:
    """What `link` worked out by itself, written down so that it can be corrected."""
    if any(job.rows.id_columns):
        yield f"id {names(dict.fromkeys(filter(None, job.rows.id_columns)))}"
    by_kind, by_meaning, unused = defaultdict(list), defaultdict(list), []
    for field in job.schema:
        for other in list(dict.fromkeys(filter(None, field.sources)))[1:]:
            yield f"pair {names([field.name])} with {names([other])}"
        if field.role == "evidence":
            by_kind[field.readings[0].kind].append(field.name)
            if field.meaning != OTHER:
                by_meaning[field.meaning].append(field.name)
        elif field.role in ("empty", "constant") and field.name not in OUTPUT_COLUMNS:
            unused.append(field.name)
    for kind, columns in (by_kind | by_meaning).items():
        for start in range(0, len(columns), 6):
            yield f"column {names(columns[start : start + 6])}: {kind}"
    for field in job.schema:
        for ways in {way.undecided for way in field.readings if way.undecided and field.role == "evidence"}:
            yield from _comment(f"The cells of {field.name} leave their spelling open. Switch on the right one:")
            yield from (f"# column {names([field.name])}: {field.kind} {way}" for way in ways.split(" or "))
    if unused:
        yield from _comment(f"Not used, as they are constant or nearly empty: {', '.join(unused)}.")


def _dependency(job: Job, found: Found) -> Draft:
    left, right = (names(job.plan.names[at] for at in side) for side in (found.left, [found.limit.column]))
    pairs = "the pairs that are equal on the left" if found.left else "the confident matches"
    return Draft(
        f"{left} -> {right}{' within ' * bool(found.tolerance)}{found.tolerance}".lstrip(),
        f"Support: {_share(found.support)} of {pairs}; {_share(found.by_chance)} of any two rows.",
    )


class _Trials:
    """Links the table under more and more rules, and switches on those that do no harm."""

    def __init__(self, first: Result, head: list[str]) -> None:
        self._rows, self._rules, self._clusters = first.outcome.job.rows, list(head), first.cluster_ids
        self._side = np.repeat([0, 1], self._rows.sizes) if len(self._rows.sizes) == 2 else None
        self._allowed = 0.0

    def _link(self, drafts: Sequence[Draft]) -> Array:
        progress(f"trying {'; '.join(draft.rule for draft in drafts)[:80]}")
        return link(
            *self._rows.tables, rules="\n".join([*self._rules, *(draft.rule for draft in drafts), ""])
        ).cluster_ids

    def _change(self, clusters: Array) -> float:
        return 1 - pairwise(clusters, self._clusters, self._side).f1

    def _switch_on(self, drafts: Sequence[Draft]) -> None:
        for draft in drafts:
            draft.on = True
            self._rules.append(draft.rule)

    def guarantees(self, drafts: Sequence[Draft], expected: Array) -> bool:
        """These are meant to change the clusters, but must leave together what is `expected` to stay so."""
        clusters = self._link(drafts)
        change, quality = self._change(clusters), pairwise(clusters, expected, self._side)
        if kept := quality.recall >= _LEAST_RECALL and quality.precision >= _LEAST_PRECISION:
            self._switch_on(drafts)
            self._clusters, self._allowed = clusters, _WITHIN_GAIN * change
        for draft in drafts:
            draft.change = change
        return kept

    def evidence(self, draft: Draft) -> None:
        """Without the truth, nothing tells a change for the better from one for the worse."""
        draft.change = self._change(self._link([draft]))
        if draft.change <= self._allowed:
            self._switch_on([draft])


def _about_the_row(job: Job, seen: dict[int, Agreement]) -> Iterator[Draft]:
    """Columns that look so by their meaning, unless their values have already told what they are."""
    for at, meaning in enumerate(job.plan.meanings):
        told = at in seen and (seen[at].says_nothing or seen[at].divides)
        if meaning == ABOUT_THE_ROW and not told and job.plan.evidence > 1:
            reason = "It looks to be about the row, as a source or an import date is, and not about the thing in it."
            yield Draft(f"ignore {names([job.plan.names[at]])}", reason)


def _ignoring(job: Job, seen: dict[int, Agreement]) -> Iterator[Draft]:
    for at, column in seen.items():
        if column.says_nothing:
            reason = f"Equal in {_share(column.among_matches)} of matches; {_share(column.by_chance)} of any two rows."
            yield Draft(f"ignore {names([job.plan.names[at]])}", reason)


def _requiring(job: Job, seen: dict[int, Agreement], columns: list[int]) -> Draft:
    loners, crowded, divided = (
        max(getattr(seen[at], name) for at in columns) for name in ("loners", "crowded", "divided")
    )
    return Draft(
        f"require {names(job.plan.names[at] for at in columns)}",
        f"Hardly ever miswritten: {loners:,} of {crowded:,} rows differ alone from their cluster. "
        f"So the {divided:,} clusters that fall into camps are several things each.",
    )


def _sections(first: Result) -> Iterator[tuple[str, list[str]]]:
    job, clustering = first.outcome.job, first.outcome.clustering
    head = list(_declarations(job))
    yield "Columns, as they were read", head
    if job.records.size < 2:
        return
    trials, shared = _Trials(first, head), [at for at in range(job.plan.evidence) if job.plan.shared[at]]
    # Two files each have their own spellings, and clusters too small to show camps.
    texts = {
        at: parsed_codes(job.records, at)[job.record_of_row]
        for at in shared
        if job.records.engines[at] == TEXT and not job.records.two_files
    }
    seen = {at: Agreement.of(values, first.cluster_ids) for at, values in texts.items()}
    ignoring, requiring = list(_ignoring(job, seen))[:3], []
    if dividing := [at for at, column in seen.items() if column.divides]:
        expected = first.cluster_ids
        for at in dividing:
            expected = pairing(expected, texts[at].astype(np.uint64)).codes
        requiring = [_requiring(job, seen, dividing)]
        for also in [ignoring, []] if ignoring else [[]]:
            if trials.guarantees([*also, *requiring], expected):
                break

    pairs, scores = clustering.scored
    matches = np.sort(
        pairs[(scores >= _CONFIDENT) & (clustering.cluster_of[pairs[:, 0]] == clustering.cluster_of[pairs[:, 1]])]
    )
    telling = [at for at in shared if not (at in seen and seen[at].says_nothing)]
    dependencies = [_dependency(job, found) for found in discover(job, telling, matches)[:_MOST_DEPENDENCIES]]
    ignoring += list(_about_the_row(job, seen))[:3]
    for draft in [*ignoring, *dependencies]:
        if not draft.on:
            trials.evidence(draft)
    for title, drafts in (
        ("Columns to ignore", ignoring),
        ("Guarantees", requiring),
        ("Dependencies", dependencies),
    ):
        yield title, [line for draft in drafts for line in draft.lines()]


def suggest(
    left: TableSource,
    right: TableSource | None = None,
    *more: TableSource,
    id: Columns | None = None,
    read: ReadOptions | None = None,
) -> str:
    """The text of a commented rules file for one table, or for linking several.

    >>> import pandas as pd
    >>> print(suggest(pd.DataFrame({"id": [1, 2], "born": ["1815-12-10", "1912-06-23"]})).split("\\n\\n")[1])
    # Columns, as they were read
    id id
    column born: date
    column born: birth date
    <BLANKLINE>
    """
    first = link(left, right, *more, id=id, read=read)
    files = " and ".join(table.name for table in first.outcome.job.rows.tables)
    opening = _comment(
        f"Suggested by mfdmatch for {files}. Each rule was tried. One that changes the clusters in a way that the data "
        "cannot vouch for is off: remove the # before it if it is true of your data."
    )
    parts = [opening, *([f"# {title}", *lines] for title, lines in _sections(first) if lines)]
    return "\n\n".join(map("\n".join, parts)) + "\n"
