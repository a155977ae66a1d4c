"""`mfdmatch.suggest`: draft rules from a first link, and switch on those that the data vouches for."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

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
from mfdmatch.rules.checking.agreement import Agreement, count_pairs
from mfdmatch.rules.checking.bursts import find_bursts
from mfdmatch.rules.checking.dependencies import Found, discover
from mfdmatch.rules.checking.drafts import DEPENDENCIES, GUARANTEES, IGNORED, SECTIONS, Draft, comment, percent
from mfdmatch.rules.checking.partitions import pairing, parsed_codes
from mfdmatch.rules.checking.reports import by_bursts, by_keys
from mfdmatch.rules.checking.sources import Source
from mfdmatch.rules.checking.spelling import names
from mfdmatch.tables import ReadOptions
from mfdmatch.terminal import progress

_CONFIDENT = 0.9
_MOST_DEPENDENCIES, _MOST_IGNORED = 6, 3
_LEAST_RECALL, _LEAST_PRECISION = 0.975, 0.92  # of the clusters under a guarantee, against those expected
_LEAST_RIGHT = 0.5  # of the first link's pairs, going by a column, for that to be the source
_MOST_COMPARED = 15_000  # pairs, in a job that is quick enough to run again for each rule
_MOST_STEADY_PAIRS = 200  # among more matched pairs than this, any rule changes a few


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
            yield from comment(f"The cells of {field.name} leave their spelling open. Switch on the right one:")
            yield from (f"# column {names([field.name])}: {field.kind} {way}" for way in ways.split(" or "))
    if unused:
        yield from comment(f"Not used, as they are constant or nearly empty: {', '.join(unused)}.")


def _dependency(job: Job, found: Found) -> Draft:
    left, right = (names(job.plan.names[at] for at in side) for side in (found.left, [found.limit.column]))
    pairs = "the pairs that are equal on the left" if found.left else "the confident matches"
    return Draft(
        DEPENDENCIES,
        f"{left} -> {right}{' within ' * bool(found.tolerance)}{found.tolerance}".lstrip(),
        f"Support: {percent(found.support)} of {pairs}; {percent(found.by_chance)} of any two rows.",
    )


class _Drafter:
    """Drafts rules for one job, and links it again under those that the data can judge. Clusters are of records."""

    def __init__(self, first: Result, head: list[str]) -> None:
        self._job, self._rules, self._first = first.outcome.job, list(head), first.outcome.clustering
        job, self._clusters = self._job, self._first.cluster_of
        self._shared = [at for at in range(job.plan.evidence) if job.plan.shared[at]]
        # Two files each have their own spellings, and clusters too small to show camps.
        self._texts = {
            at: parsed_codes(job.records, at)
            for at in self._shared
            if job.records.engines[at] == TEXT and not job.records.two_files
        }
        self._seen = {
            at: Agreement.of(values[job.record_of_row], first.cluster_ids) for at, values in self._texts.items()
        }
        self._rows_before, self._compared = first.cluster_ids, first.outcome.compared

    def _tried(self, drafts: Sequence[Draft], is_good: Callable[[Array], bool]) -> bool:
        """Switch these on if the clusters of rows that they give are good."""
        progress(f"trying {'; '.join(draft.rule for draft in drafts)[:80]}")
        rules = "\n".join([*self._rules, *(draft.rule for draft in drafts), ""])
        kept = is_good(link(*self._job.rows.tables, rules=rules).cluster_ids)
        for draft in drafts:
            draft.why_off = None if kept else "in a trial, the clusters changed and not clearly for the better"
        self._rules += [draft.rule for draft in drafts if kept]
        return kept

    def _ignoring(self, at: int, reason: str) -> Draft:
        return Draft(IGNORED, f"ignore {names([self._job.plan.names[at]])}", reason)

    def _silent_columns(self) -> Iterator[Draft]:
        for at, column in self._seen.items():
            if column.says_nothing:
                shares = percent(column.among_matches), percent(column.by_chance)
                yield self._ignoring(at, f"Equal in {shares[0]} of matches; {shares[1]} of any two rows.")

    def _about_the_row(self) -> Iterator[Draft]:
        """Columns that look so by their meaning, unless their values have already told what they are."""
        reason = "It looks to be about the row, as a source or an import date is, and not about the thing in it."
        for at, meaning in enumerate(self._job.plan.meanings):
            told = at in self._seen and (self._seen[at].says_nothing or self._seen[at].divides)
            if meaning == ABOUT_THE_ROW and not told and self._job.plan.evidence > 1:
                yield self._ignoring(at, reason)

    def _requiring(self, columns: list[int]) -> Draft:
        loners, crowded, divided = (
            max(getattr(self._seen[at], name) for at in columns) for name in ("loners", "crowded", "divided")
        )
        return Draft(
            GUARANTEES,
            f"require {names(self._job.plan.names[at] for at in columns)}",
            f"Hardly ever miswritten: {loners:,} of {crowded:,} rows differ alone from their cluster."
            + f" So the {divided:,} clusters that fall into camps are several things each." * bool(divided),
        )

    def _for_reports(self) -> list[Draft]:
        """Rules that a column of sources vouches for, or none."""
        job, clusters = self._job, self._clusters
        sources = [source for at, values in self._texts.items() if (source := Source.of(at, values))]
        avoided = [source for source in sources if source.tally(clusters).is_right(_LEAST_RIGHT)]

        def is_better(source: Source, drafts: list[Draft]) -> bool:
            drafts.insert(0, self._ignoring(source.column, "It names the source, which reports each thing about once."))
            before = source.tally(clusters)
            return self._tried(drafts, lambda after: source.tally(after[job.row_of_record]).beats(before))

        if (bursts := find_bursts(job.records, sources)) and is_better(bursts.source, drafts := by_bursts(job, bursts)):
            return drafts
        if avoided:
            source = max(avoided, key=lambda source: source.tally(clusters).right)
            steady = [
                at for at, column in self._seen.items() if column.divides or (column.is_steady and column.is_label)
            ]
            drafts = [
                *([self._requiring(steady)] if steady else []),
                *by_keys(job, self._rules, source, steady, clusters),
            ]
            if drafts and is_better(source, drafts):
                return drafts
        return []

    def _for_camps(self, ignoring: list[Draft]) -> list[Draft]:
        """A guarantee that is meant to part the camps in some clusters, and must leave the rest together."""
        if not (dividing := [at for at, column in self._seen.items() if column.divides]):
            return []
        expected, requiring = self._rows_before, self._requiring(dividing)
        for at in dividing:
            expected = pairing(expected, self._texts[at][self._job.record_of_row]).codes

        def is_as_expected(clusters: Array) -> bool:
            quality = pairwise(clusters, expected)
            return quality.recall >= _LEAST_RECALL and quality.precision >= _LEAST_PRECISION

        for also in [ignoring, []] if ignoring else [[]]:
            if self._tried([*also, requiring], is_as_expected):
                break
        return [requiring]

    def _dependencies(self) -> list[Draft]:
        pairs, scores = self._first.scored
        matches = np.sort(pairs[(scores >= _CONFIDENT) & np.equal(*self._clusters[pairs.T])])
        telling = [at for at in self._shared if not (at in self._seen and self._seen[at].says_nothing)]
        return [_dependency(self._job, found) for found in discover(self._job, telling, matches)[:_MOST_DEPENDENCIES]]

    def _worth_trying(self, drafts: list[Draft]) -> list[list[Draft]]:
        """Rules of unknown worth are on only if they change nothing, and a large job seldom repays the trial."""
        if self._compared <= _MOST_COMPARED:
            return [[draft] for draft in drafts]
        return [drafts] if drafts and count_pairs(np.bincount(self._clusters)) <= _MOST_STEADY_PAIRS else []

    def drafts(self) -> list[Draft]:
        ignoring = list(self._silent_columns())[:_MOST_IGNORED]
        judged = self._for_reports() or self._for_camps(ignoring)
        others = [*ignoring, *list(self._about_the_row())[:_MOST_IGNORED], *self._dependencies()]
        others = [draft for draft in others if draft.rule not in {own.rule for own in judged}]
        for together in [] if judged else self._worth_trying(others):
            self._tried(together, lambda clusters: np.array_equal(clusters, self._rows_before))
        return [*judged, *others]


def _sections(first: Result) -> Iterator[tuple[str, list[str]]]:
    head = list(_declarations(first.outcome.job))
    yield "Columns, as they were read", head
    drafts = _Drafter(first, head).drafts() if first.outcome.job.records.size > 1 else []
    for section in SECTIONS:
        yield section, [line for draft in drafts if draft.section == section for line in draft.lines()]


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
    opening = comment(
        f"Suggested by mfdmatch for {files}. A rule that may change the clusters in a way that the data cannot vouch "
        "for is off: remove the # before it if it is true of your data."
    )
    parts = [opening, *([f"# {title}", *lines] for title, lines in _sections(first) if lines)]
    return "\n\n".join(map("\n".join, parts)) + "\n"
