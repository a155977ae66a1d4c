"""What `link` returns. Each way of looking at it is imported on first use, so a plain run pays for none."""

import os
from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array, at_once
from mfdmatch.columns.codes import counts_of, looked_up
from mfdmatch.display import SHOWN_ROWS, as_html
from mfdmatch.errors import MfdmatchError
from mfdmatch.inputs import FilePath
from mfdmatch.pipeline.job import Labels, no_pairs
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.pipeline.timing import Stages
from mfdmatch.results.frames import beside, library_of, made_way, to_polars
from mfdmatch.results.summary import as_text, summary_lines
from mfdmatch.tables import check_outputs, stack
from mfdmatch.tables.arrow import strings, to_arrow

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    from mfdmatch.categories.categorymap import CategoryMap
    from mfdmatch.results.frozen import Frozen
    from mfdmatch.results.pairs import Pairs
    from mfdmatch.results.previous import Previous
    from mfdmatch.results.succession import Succession
    from mfdmatch.review.explain import Explanation


def refuse_model(method: str) -> MfdmatchError:
    return MfdmatchError(f"only method auto has a model to save or reuse, and {method} fits none. Use method auto.")


def check_frozen(frozen: bool, previous: object) -> None:
    if frozen and previous is None:
        raise MfdmatchError("frozen keeps the clusters of an earlier output; name that with --previous")


def match_scores(strengths: Array, copies: Array) -> Array:
    """Of records. One that is alone, but stands for several rows, is a sure cluster."""
    return np.where(np.isnan(strengths) & (copies > 1), 1.0, strengths).round(4)


class Result:
    """The clusters of one `link` job. Arrays follow the input's rows: one table's after another's."""

    def __init__(
        self,
        outcome: Outcome,
        stages: Stages,
        *,
        labels: Labels | None = None,
        previous: "Previous | None" = None,
    ) -> None:
        self.outcome, self.stages = outcome, stages
        self.labels = labels or Labels.none()  # as pairs of rows
        self._previous = previous

    @cached_property
    def cluster_ids(self) -> Array:
        """Numbered from 1, in order of first appearance; after a `previous` result, its ids are kept."""
        return self._succession.cluster_ids if self._previous else self._numbers

    @cached_property
    def _numbers(self) -> Array:
        if self._frozen:
            return self._frozen.numbers
        clusters = looked_up(self.outcome.clustering.cluster_of, self.outcome.job.record_of_row)
        rows = np.arange(len(clusters), dtype=np.int32)
        first_row = np.empty(self.outcome.job.records.size, np.int32)
        first_row[clusters[::-1]] = rows[::-1]
        firsts = looked_up(first_row, clusters)
        return np.cumsum(firsts == rows)[firsts]

    @cached_property
    def match_scores(self) -> Array:
        """How strongly each row belongs to the rest of its cluster; NaN for a row alone."""
        record_of_row, strengths = self.outcome.job.record_of_row, self.outcome.clustering.strengths
        scores = match_scores(strengths, counts_of(record_of_row, len(strengths))).take(record_of_row)
        return self._frozen.scores(scores) if self._frozen else scores

    def _added_columns(self) -> dict[str, pa.Array]:
        rows, added = self.outcome.job.rows, {}
        if len(rows.tables) > 1:
            added["source_file"] = rows.file_cells(np.arange(sum(rows.sizes)))
        ids, scores = at_once(lambda: self.cluster_ids, lambda: self.match_scores)
        return added | {"cluster_id": to_arrow(ids), "match_score": to_arrow(scores, np.isnan(scores))}

    def to_arrow(self) -> pa.Table:
        """Every input row, unchanged, plus `cluster_id`, `match_score` and, for several tables, `source_file`."""
        tables, added = self.outcome.job.rows.tables, self._added_columns()
        cells = stack(tables) if len(tables) > 1 else tables[0].cells
        return pa.Table.from_arrays([*cells.columns, *added.values()], [*made_way(cells.column_names, added), *added])

    def to_pandas(self) -> "pd.DataFrame":
        """The same as a DataFrame. One that came from pandas keeps its index and dtypes."""
        import pandas as pd

        frames = [table.frame for table in self.outcome.job.rows.tables]
        if not all(
            isinstance(frame, pd.DataFrame) and (frame.columns.is_unique or len(frames) == 1) for frame in frames
        ):
            return self.to_arrow().to_pandas()
        added, frame = self._added_columns(), pd.concat(frames)
        if any(name in frame.columns for name in added):
            frame.columns = made_way(list(frame.columns), added)
        return frame.assign(**{name: column.to_numpy(zero_copy_only=False) for name, column in added.items()})

    def to_polars(self) -> "pl.DataFrame":
        """The same as a polars DataFrame. One that came from polars keeps its dtypes."""
        first, *others = self.outcome.job.rows.tables
        if others or library_of(first.frame) != "polars":
            return to_polars(self.to_arrow())
        return beside(first, pa.table(self._added_columns())).lazy().collect()

    @cached_property
    def overruled(self) -> pa.Table:
        """Each pair of rows on which a rule, or the scores, gave way: left_id, right_id, overruled, by."""
        job, entries = self.outcome.job, self.outcome.clustering.overruled
        rows = job.row_of_record[np.concatenate([no_pairs(), *(entry.pairs for entry in entries)])]
        which = to_arrow(np.repeat(np.arange(len(entries)), [len(entry.pairs) for entry in entries]))
        ids = [job.rows.ids.take(to_arrow(side)) for side in rows.T]
        reasons = [strings(str(entry[at]) for entry in entries).take(which) for at in (0, 1)]
        return pa.Table.from_arrays([*ids, *reasons], ["left_id", "right_id", "overruled", "by"])

    @cached_property
    def _frozen(self) -> "Frozen | None":
        if not (self._previous and self._previous.frozen):
            return None
        from mfdmatch.results.frozen import Frozen

        return Frozen(self.outcome, self._previous)

    @cached_property
    def _succession(self) -> "Succession | Frozen":
        from mfdmatch.results.succession import Succession

        if self._previous is None:
            raise MfdmatchError("changes are counted from an earlier output; give it to `link` as `previous`")
        return self._frozen or Succession(self._previous, self._numbers)

    @cached_property
    def changes(self) -> pa.Table:
        """Each merge and split since `previous`, a row for each part: change, previous_cluster_id, cluster_id, rows."""
        return self._succession.changes.table()

    @cached_property
    def _pairs(self) -> "Pairs":
        from mfdmatch.results.pairs import Pairs, mention_cut

        pairs = Pairs(self.outcome, self._numbers, self.cluster_ids)
        mention_cut(pairs.cut)
        return pairs

    def pair_tables(self) -> Iterator[pa.Table]:
        """`pairs` as Arrow tables, a part at a time."""
        return self._pairs.tables()

    @cached_property
    def pairs(self) -> "pd.DataFrame":
        """Every two rows that share a cluster: left_id, right_id, match_score, their cells side by side, cluster_id."""
        return pa.concat_tables(self.pair_tables()).to_pandas()

    def merged_arrow(self) -> pa.Table:
        """`merged()` as an Arrow table."""
        from mfdmatch.results.merge import merged_table

        return merged_table(self.outcome.job, self._numbers, self.cluster_ids)

    def merged(self) -> "pd.DataFrame":
        """One row for each cluster, with cluster_id and cluster_size. The rules' `merge` lines choose its cells."""
        return self.merged_arrow().to_pandas()

    def explain(self, a: Hashable, b: Hashable, *, index: bool | None = None) -> "Explanation":
        """Why two rows are together or apart. With two tables, `a` is in the first.

        They are named by their ids or, with `index`, by their labels in a pandas index. By default the index serves
        unless there is an id column that has them, or it is the plain 0, 1, 2, ...
        """
        from mfdmatch.results.ids import find_pair
        from mfdmatch.review.explain import explain
        from mfdmatch.review.reasons import Reasons

        reasons = Reasons(self.outcome, find_pair(self.outcome.job.rows, a, b, index))
        if self._frozen and (held := self._frozen.reason(*reasons.rows, reasons.together)):
            reasons.together = bool(np.equal(*self.cluster_ids[list(reasons.rows)]))
            reasons.sentence = lambda: held  # type: ignore[method-assign]
        return explain(self.outcome, self.cluster_ids, reasons)

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML page, which works offline, to look through the clusters and label the least certain pairs."""
        from mfdmatch.review.report.page import check_report_name, write_report

        check_report_name(path)
        check_outputs([], self.outcome.job.rows.tables, others=[path])
        lines = list(self._succession.changes.summary_lines()) if self._previous else []
        write_report(path, self.outcome, self._numbers, self.cluster_ids, self.match_scores, self.labels, lines)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Store what was fitted, for `link(model=path)` and `Matcher`."""
        from mfdmatch.results.store import save_model

        if self.outcome.model is None:
            raise refuse_model(self.outcome.method)
        check_outputs([], [*self.outcome.job.rows.tables, self.outcome.job.rules.file], others=[path])
        save_model(self.outcome.model, path)

    def category_map(self, column: str) -> "CategoryMap":
        """Each value of a column with its canonical value, where the clusters show two to be spellings of one."""
        from mfdmatch.categories import map_from_clusters
        from mfdmatch.results.fields import cells_of, find_column

        job = self.outcome.job
        return map_from_clusters(cells_of(job, find_column(job, column)).to_pylist(), self._numbers.tolist()).of(column)

    @cached_property
    def summary(self) -> str:
        later = self._succession.changes.summary_lines() if self._previous else ()
        return as_text([*summary_lines(self.outcome, self._numbers), *later])

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        """For notebooks: the summary, and the rows of the first clusters that have duplicates."""
        numbers, cells = self._numbers, self.to_arrow()
        rows = np.flatnonzero(np.bincount(numbers)[numbers] > 1)
        first = rows[np.argsort(numbers[rows], kind="stable")[:SHOWN_ROWS]]
        shown = [[column[row].as_py() for column in cells.columns] for row in first.tolist()]
        return as_html(self.summary, cells.column_names, shown, len(rows))


ModelSource: TypeAlias = FilePath | Result | Model


def model_from(source: ModelSource) -> Model:
    if isinstance(source, Result):
        if source.outcome.model is None:
            raise refuse_model(source.outcome.method)
        return source.outcome.model
    if isinstance(source, str | os.PathLike):
        from mfdmatch.results.store import load_model

        return load_model(source)
    if not isinstance(source, Model):
        raise MfdmatchError(
            f"a {type(source).__name__} is no model; give the path of a saved one, or an earlier result"
        )
    return source
