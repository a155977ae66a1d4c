"""One row for each cluster, each cell chosen from the cluster's rows by its column's policy."""

import re
from collections.abc import Callable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mfdmatch._native import Array, in_parallel, kernel
from mfdmatch.columns.column import TIME_KINDS, Cells, Column, Reading, encode, text_column
from mfdmatch.columns.distinct import Numbering, mix, packed_keys, running_total
from mfdmatch.columns.normalise import MARKERS
from mfdmatch.columns.times import time_gap
from mfdmatch.pipeline.job import Job
from mfdmatch.results.fields import Shown, cells_of, shown_columns
from mfdmatch.results.frames import made_way
from mfdmatch.results.many_files import with_ids_apart
from mfdmatch.rules.bind import read_columns
from mfdmatch.tables.arrow import one_array, strings, to_arrow, to_numpy
from mfdmatch.tables.values import as_text

Count = Callable[[int, Array], Array]  # how many rows have each of these keys, in a column of the merged table

_ORDERED = ("number", *TIME_KINDS)
_NEEDS = dict.fromkeys(["median", "min", "max"], _ORDERED) | dict.fromkeys(["mean", "sum"], ("number",))
_SEPARATOR = " | "
_PART_END = "[,;|]"
_NO_PART = rf"[^\pL\pN,;|]*(?i:{'|'.join(map(re.escape, MARKERS))})[^\pL\pN,;|]*"
_HAS_GAP = f"{_PART_END}{_NO_PART}$|(?:^|{_PART_END}){_NO_PART}{_PART_END}"


def check_policies(job: Job) -> None:
    for rule in job.rules.of("merge"):
        for word in rule.columns:
            field = job.schema[job.schema.find(word)]
            if not field.sources:
                raise word.error(f"{word.text} is derived, and the merged table has only the input's columns.")
            if rule.choice in _NEEDS and field.role == "id":
                raise word.error(f"`{rule.choice}` does not fit {word.text}, which is the id. Use first, last or all.")
            if field.kind not in _NEEDS.get(rule.choice, [field.kind]) and field.role != "empty":
                wanted = "numbers or times" if len(_NEEDS[rule.choice]) > 1 else "numbers"
                advice = (
                    "Use median, min or max."
                    if field.kind in TIME_KINDS
                    else f"Use commonest or longest, or declare its type: `column {word.text}: number`."
                )
                raise word.error(f"`{rule.choice}` needs {wanted}, and {word.text} is a {field.kind} column. {advice}")


@kernel
def _keep_best(cluster_of: Array, merit: Array, places: Array) -> int:
    """Move to the front the places that have their cluster's highest merit, and count them."""
    kept, start, cluster, most = 0, 0, -1, 0.0
    for at in range(len(places)):
        place = places[at]
        if cluster_of[place] != cluster:
            cluster, start, most = cluster_of[place], kept, merit[place]
        if merit[place] > most:
            kept, most = start, merit[place]
        if not merit[place] < most:
            places[kept], kept = place, kept + 1
    return kept


class _Clusters:
    """The rows in order of cluster. Arrays here follow that order, and a place is a position in it."""

    def __init__(self, numbers: Array) -> None:
        self.rows = np.argsort(numbers, kind="stable")
        self.of, self.sizes = numbers[self.rows] - 1, np.bincount(numbers)[1:]
        self.starts = running_total(self.sizes)[:-1]

    def best(self, *merits: Array) -> Array:
        """Each cluster's place with the most of the first merit, then of the next; the earliest of equals."""
        places = np.arange(len(self.of))
        for merit in (*merits, -places):
            if len(places) > len(self.sizes):
                places = places[: _keep_best(self.of, merit.astype(np.float64), places)]
        return places

    def numbered(self, codes: Array) -> Numbering:
        return Numbering(mix(packed_keys(self.of, codes + 1).view(np.uint64), 0))

    def repeats(self, codes: Array) -> Array:
        """How often each place's code occurs in its cluster."""
        within = self.numbered(codes).codes
        return np.bincount(within)[within]


@kernel
def _time_gaps(
    number: Array, second: Array, parts: Array, origins: Array, codes: Array, clock: int, out: Array
) -> None:
    for at in range(len(out)):
        a, b = origins[at], codes[at]
        if a >= 0 and b >= 0:
            out[at] = time_gap(number[a], second[a], parts[a], number[b], second[b], parts[b], clock == 1)


class _Candidates:
    """The cells of one column, as candidates for their clusters."""

    def __init__(self, clusters: _Clusters, written: Cells, column: Column, counts: Array | None) -> None:
        """`counts` has how many rows of the table have each value, where these rows are only some."""
        self.clusters, self.written, self.column = clusters, written, column
        self.spellings, self.codes = written.codes[clusters.rows], column.parsed_codes()[clusters.rows]
        self.counts = np.bincount(self.codes + 1) if counts is None else np.append(0, counts)
        self.bytes = np.diff(written.values.offsets)[self.spellings]
        self.worth = np.where(self.codes >= 0, 3, self.bytes > 0)  # a value, a stopgap, a placeholder, then nothing
        if column.is_text and column.kind != "code":
            self.worth[self._stopgaps()] = 2

    def _stopgaps(self) -> Array:
        """The places of values with a placeholder for a part, as in `- , SD`, whose cluster has a fuller value."""
        text, is_value = self.written.values.to_arrow(), self.codes >= 0
        doubtful = to_numpy(pc.match_substring_regex(text, _HAS_GAP))[self.spellings] & is_value
        places = np.flatnonzero(np.isin(self.clusters.of, self.clusters.of[doubtful]) & is_value)
        if not len(places):
            return places
        parts = pc.split_pattern_regex(text.take(to_arrow(self.spellings[places])), _PART_END)
        is_filled = ~to_numpy(pc.match_substring_regex(parts.flatten(), f"^{_NO_PART}$"))
        fullness = np.bincount(to_numpy(pc.list_parent_indices(parts)), is_filled) - 0.5 * doubtful[places]
        fullest = np.zeros(len(self.clusters.sizes))
        np.maximum.at(fullest, self.clusters.of[places], fullness)
        return places[doubtful[places] & (fullness < fullest[self.clusters.of[places]])]

    @cached_property
    def repeats(self) -> Array:
        return self.clusters.repeats(self.codes)

    def choose(self, *merits: Array) -> Array:
        """Ties go to the cluster's commonest value and spelling, then to the column's, since a typo is rare."""
        in_column = self.counts[self.codes + 1]
        usual = self.repeats, self.clusters.repeats(self.spellings), in_column, self.bytes
        return self.clusters.best(self.worth, *merits, *usual, self.written.hashes[self.spellings])

    def quantities(self) -> Array:
        """Numbers, or the seconds from each cluster's fullest time: 23:58 then comes just before 00:03."""
        column, codes = self.column, self.codes
        if column.kind == "number":
            return np.append(column.number, np.nan)[codes]
        fullness, keys = np.append(column.parts, 0)[codes], np.append(column.keys, np.uint64(0))[codes]
        origins = codes[self.clusters.best(self.worth, np.bitwise_count(fullness), keys)][self.clusters.of]
        gaps = np.full(len(codes), np.nan)
        _time_gaps(column.number, column.second, column.parts, origins, codes, int(column.kind == "time"), gaps)
        return gaps

    def median(self) -> Array:
        """A cell that was written, never a mean of two: of two middle values, the commoner, or else the lower."""
        clusters, values = self.clusters, self.quantities()
        counts, ordered = np.bincount(clusters.of, ~np.isnan(values)).astype(np.int64), values.copy()
        several = np.flatnonzero(clusters.sizes[clusters.of] > 1)
        ordered[several] = values[several][np.lexsort((values[several], clusters.of[several]))]
        low, high = (ordered[clusters.starts + middle][clusters.of] for middle in (abs(counts - 1) // 2, counts // 2))
        return self.choose((values == low) | (values == high), self.repeats, values == low)

    def chosen(self, policy: str) -> Array:
        """Each cluster's place."""
        if policy == "median":
            return self.median()
        if policy in ("min", "max"):
            return self.choose(np.nan_to_num(self.quantities() * (1 if policy == "max" else -1), nan=-np.inf))
        if policy in ("longest", "shortest"):
            lengths = to_numpy(pc.utf8_length(self.written.values.to_arrow()))[self.spellings]
            return self.choose(lengths if policy == "longest" else -lengths)
        if policy in ("first", "last"):
            return self.clusters.best(self.worth, np.arange(len(self.codes)) * (policy == "last"))
        return self.choose()

    def joined(self) -> pa.Array:
        """Each cluster's different values, in the order of their rows."""
        clusters = self.clusters
        places = clusters.numbered(self.codes).firsts
        places = places[self.codes[places] >= 0]
        offsets = running_total(np.bincount(clusters.of[places], minlength=len(clusters.sizes)))
        lists = pa.LargeListArray.from_arrays(
            to_arrow(offsets), self.written.values.take(self.spellings[places]).to_arrow()
        )
        return pc.binary_join(lists, strings([_SEPARATOR]).cast(pa.large_string())[0])

    def total(self, mean: bool) -> Array:
        values = self.quantities()
        counts = np.maximum(np.bincount(self.clusters.of, ~np.isnan(values)), 1) if mean else 1
        totals = np.bincount(self.clusters.of, np.nan_to_num(values)) / counts
        with np.errstate(all="ignore"):  # 15 digits, so that 0.1 + 0.2 is 0.3
            scale = 10.0 ** np.clip(14 - np.floor(np.log10(np.abs(totals))), 0, 22)
            return np.where(scale > 1, np.round(totals * scale) / scale, totals)


def _merged_column(candidates: _Candidates, cells: pa.ChunkedArray, policy: str) -> pa.Array | pa.ChunkedArray:
    places = candidates.chosen(policy)
    chosen = cells.take(to_arrow(candidates.clusters.rows[places]))
    if policy not in ("all", "mean", "sum"):
        return chosen
    has_value = candidates.codes[places] >= 0
    if policy == "all":
        joined = pc.if_else(to_arrow(has_value), candidates.joined(), one_array(as_text(chosen)))
        return as_text(pa.chunked_array([joined]))
    totals = candidates.total(policy == "mean")
    if pa.types.is_integer(cells.type) and policy == "sum" and np.abs(totals).max() < 2**53:
        return to_arrow(totals.astype(np.int64), ~has_value)
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return to_arrow(totals, ~has_value)
    return pc.if_else(to_arrow(has_value), as_text(pa.chunked_array([to_arrow(totals)])), as_text(chosen))


def _policy(job: Job, shown: Shown, is_id: bool, kind: str) -> str:
    for rule in reversed(job.rules.of("merge")):
        for field in (job.schema[job.schema.find(word)] for word in rule.columns):
            is_named = field.role == "id" and is_id or shown.field is not None and field is job.schema[shown.field]
            if is_named and kind in _NEEDS.get(rule.choice, [kind]):
                return rule.choice
    return "first" if is_id else "median" if kind in _ORDERED else "commonest"


def _as_id(written: Cells) -> Column:
    """Ids are taken as written: `0` and `none` are ids like any other."""
    codes = np.where(np.diff(written.values.offsets)[written.codes] > 0, written.codes, -1)
    return text_column("code", codes, written.hashes, written.values)


class Merging:
    """The columns of the merged table."""

    def __init__(self, job: Job) -> None:
        self._job = job = with_ids_apart(job)
        self._rows, self._columns = job.rows, read_columns(job.rows.tables, job.rules, job.schema)
        self._ids = [
            Shown(tuple(name if at == side else None for at in range(len(job.rows.tables))), None)
            for side, name in enumerate(job.rows.id_columns)
            if name
        ]
        self.shown = self._ids + shown_columns(job)
        if len(job.rows.tables) == 1:
            self.shown.sort(key=lambda column: job.rows.tables[0].text.column_names.index(column.name))

    def values(self, column: Shown) -> tuple[Cells, Column]:
        written = Cells.of(cells_of(self._job, column))
        if column in self._ids:
            return written, _as_id(written)
        return written, encode(written, Reading("text")) if column.field is None else self._columns[column.field]

    def cells(self, column: Shown, clusters: _Clusters, count: Count | None) -> pa.Array:
        if not len(cells := cells_of(self._job, column, typed=True)):
            return one_array(cells)
        written, values = self.values(column)
        counts = count(self.shown.index(column), values.keys) if count else None
        policy = _policy(self._job, column, column in self._ids, values.kind)
        return _merged_column(_Candidates(clusters, written, values, counts), cells, policy)

    def header(self, column: Shown) -> str:
        side = column.sources.index(column.name)
        if column in self._ids and sum(other.name == column.name for other in self.shown) > 1:
            return f"{('left', 'right')[side]}_{column.name}"
        table = self._rows.tables[side]
        return table.cells.column_names[table.text.column_names.index(column.name)]


def merged_table(job: Job, numbers: Array, cluster_ids: Array, count: Count | None = None) -> pa.Table:
    """`numbers` count the clusters from 1. Only some of a table's clusters need `count`, to break ties as in all."""
    merging, clusters = Merging(job), _Clusters(numbers)
    columns = in_parallel(lambda column: merging.cells(column, clusters, count), merging.shown)
    added = {"cluster_id": cluster_ids[clusters.rows[clusters.starts]], "cluster_size": clusters.sizes}
    headers = made_way(list(map(merging.header, merging.shown)), added)
    return pa.Table.from_arrays([*columns, *map(to_arrow, added.values())], [*headers, *added])
