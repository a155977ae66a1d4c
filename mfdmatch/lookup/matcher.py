"""`mfdmatch.Matcher`."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any, TypeVar, overload

import numpy as np
import pyarrow as pa

from mfdmatch._native import in_chunks, use_threads
from mfdmatch.errors import MfdmatchError
from mfdmatch.inputs import Columns, FilePath, Frame, TableSource
from mfdmatch.lookup.placing import Placed, Placer
from mfdmatch.lookup.spellings import turns
from mfdmatch.pipeline.clusters import THRESHOLD
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.job import Job, Labels, Rows, prepare, with_source_file
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.options import Options
from mfdmatch.pipeline.run import run
from mfdmatch.pipeline.timing import Stages
from mfdmatch.result import ModelSource, Result, model_from
from mfdmatch.results.fields import Shown, cells_of
from mfdmatch.results.frames import like
from mfdmatch.results.reuse import ids_for
from mfdmatch.tables import ReadOptions, Table, read_table
from mfdmatch.tables.arrow import one_array, strings, to_arrow
from mfdmatch.tables.linked import Linked
from mfdmatch.tables.values import text_of
from mfdmatch.terminal import counted

_ROWS_AT_ONCE = 256
_Frame = TypeVar("_Frame", bound=Frame)


def _table(name: str, text: pa.Table) -> Table:
    return Table(name, text, text)


def _no_rows(model: Model, side: int) -> Table:
    names = list(dict.fromkeys(field.sources[side] for field in model.schema if field.sources and field.sources[side]))
    return _table("no rows", pa.Table.from_arrays([strings([])] * len(names), names))


def _as_written(table: Table, name: str) -> pa.Array:
    return one_array(table.cells.column(table.text.column_names.index(name)))


def _from_dicts(rows: Sequence[Any]) -> Table:
    if not all(isinstance(row, Mapping) for row in rows):
        raise MfdmatchError("a list of new rows holds a dict for each, from column name to value")
    keys = list(dict.fromkeys(key for row in rows for key in row))
    columns = [strings(text_of(row.get(key)) for row in rows) for key in keys]
    return _table("the new rows", pa.Table.from_arrays(columns, list(map(str, keys))))


class Matcher:
    """Finds the known cluster that each new row belongs to. Building one indexes the known rows; then it is quick.

    `known` is a path, or a pandas, polars or Arrow table. Its clusters are those of its `cluster_id` column; if it has
    none, it is linked first. `model` is the path of a saved model, or the result of `link`.

    >>> import mfdmatch, pandas as pd
    >>> people = pd.DataFrame({"id": ["a", "b"], "name": ["Ada Lovelace", "Alan Turing"]})
    >>> Matcher(people, mfdmatch.link(people)).match({"name": "ALAN TURING"})
    {'match_id': 'b', 'cluster_id': 2, 'match_score': 1.0}
    """

    def __init__(
        self,
        known: TableSource,
        model: ModelSource,
        *,
        id: Columns | None = None,
        threshold: float = THRESHOLD,
        read: ReadOptions | None = None,
    ) -> None:
        if not 0 <= threshold <= 1:
            raise MfdmatchError(f"the threshold is a score from 0 to 1, not {threshold}")
        self._model, self._read = model_from(model), read or ReadOptions()
        self._new_side = len(self._model.schema[0].sources) - 1
        self._before = [_no_rows(self._model, side) for side in range(self._new_side)]
        table = read_table(known, self._read)
        if not table.text.num_rows:
            raise MfdmatchError(f"{table.name} has no rows to match against. Give the table of known rows.")
        linked = Linked(table)
        given = linked.files if self._new_side else [table]
        empty = [_no_rows(self._model, side) for side in range(len(given), self._new_side + 1)]
        tables = with_source_file([*given, *empty], self._model.rules)
        ids = ids_for(self._model, tables, id)
        job = self._job(tables, ids)
        if not linked.has_clusters:
            result = Result(run(job, Options(threshold=threshold), Stages(), self._model), Stages())
            corpus, clusters, self._cluster_ids = (
                result.outcome.corpus,
                result.cluster_ids,
                to_arrow(result.cluster_ids),
            )
        else:
            corpus = Corpus(job, self._model.frequencies)
            clusters = linked.clusters_by_file() if self._new_side else linked.clusters()
            self._cluster_ids = one_array(
                cells_of(job, Shown(("cluster_id",) * len(given) + (None,) * len(empty), None), typed=True)
            )
        self._ids = _as_written(given[0], ids[0]) if ids[0] else to_arrow(np.arange(job.rows.sizes[0]) + 1)
        self._ids = one_array(job.rows.ids) if len(tables) > 2 else self._ids
        self._placer = Placer(corpus, self._model, clusters, threshold)

    def __repr__(self) -> str:
        return f"<Matcher: {counted(len(self._ids), 'known row')}>"

    def _job(self, tables: Sequence[Table], ids: Sequence[str | None]) -> Job:
        model = self._model
        return prepare(Rows(tables, ids), model.rules, Labels.none(), model.cardinality, model.schema)

    def _completed(self, table: Table, sparse: bool) -> pa.Table:
        """The model's columns. Those that are no evidence may be left out and, from `sparse` rows, any."""
        columns, lacking, spare = {}, [], set(table.text.column_names)
        for field in self._model.schema:
            if field.sources and (name := field.sources[self._new_side]):
                try:
                    own = table.column_name(name)
                    columns[name] = table.text[own]
                    spare.discard(own)
                except MfdmatchError:
                    columns[name] = pa.nulls(table.text.num_rows, pa.string())
                    lacking += [name] * (field.role == "evidence")
        unrelated = len(spare) == table.text.num_columns > 0
        for name in lacking:
            if not sparse or unrelated or get_close_matches(name.casefold(), list(map(str.casefold, spare)), 1, 0.75):
                raise MfdmatchError(
                    f"the new rows have no column {name}, which the model compares; they have "
                    f"{', '.join(table.text.column_names[:20])}. Rename it, or add it empty."
                )
        return pa.Table.from_arrays(list(columns.values()), list(columns))

    def _new_job(self, text: pa.Table) -> Job:
        return self._job([*self._before, _table("the new rows", text)], [None] * (len(self._before) + 1))

    def _place(self, text: pa.Table) -> Placed:
        placed = Placed(np.empty(text.num_rows, np.int64), np.empty(text.num_rows))

        def place(start: int, stop: int) -> None:
            with use_threads(1):  # starting threads would take longer than a few rows do
                job, turn_of_row = self._new_job(text.slice(start, stop - start)), np.zeros(stop - start, np.int64)
                if stop - start > 1:
                    turn_of_row = turns(job, self._placer.excerpts.known_values(job.records) < 0)
                for turn in range(turn_of_row.max(initial=-1) + 1):
                    rows = start + np.flatnonzero(turn_of_row == turn)
                    job = self._new_job(text.take(to_arrow(rows))) if turn_of_row.any() else job
                    for whole, part in zip(placed, self._placer.place(job), strict=True):
                        whole[rows] = part[job.record_of_row]

        in_chunks(place, text.num_rows, _ROWS_AT_ONCE)
        return placed

    @overload
    def match(self, new_rows: Mapping[str, object]) -> dict[str, object]: ...
    @overload
    def match(self, new_rows: FilePath) -> pa.Table: ...
    @overload
    def match(self, new_rows: Sequence[Mapping[str, object]]) -> list[dict[str, object]]: ...
    @overload
    def match(self, new_rows: _Frame) -> _Frame: ...
    def match(self, new_rows: Any) -> Any:
        """For each new row: `match_id`, its best known row; that row's `cluster_id`; and `match_score`.

        All three are null where there is no match. A dict gives a dict, a list of dicts a list, a pandas or polars
        table its like, and a path or an Arrow table an Arrow table. New rows are not matched with each other.
        """
        if isinstance(new_rows, Mapping):
            return self.match([new_rows])[0]
        listed = isinstance(new_rows, list | tuple)
        table = _from_dicts(new_rows) if listed else read_table(new_rows, self._read)
        if listed and not table.text.num_columns:
            return [dict.fromkeys(["match_id", "cluster_id", "match_score"]) for _ in new_rows]
        rows, scores = self._place(self._completed(table, listed))
        best = to_arrow(rows, rows < 0)
        columns = [self._ids.take(best), self._cluster_ids.take(best), to_arrow(scores.round(4), rows < 0)]
        found = pa.Table.from_arrays(columns, ["match_id", "cluster_id", "match_score"])
        return found.to_pylist() if listed else like(new_rows, found)
