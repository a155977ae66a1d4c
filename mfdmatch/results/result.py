"""What `link` returns."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from mfdmatch.native import Array
from mfdmatch.pipeline import Outcome
from mfdmatch.results.summary import summarise
from mfdmatch.tables import stack
from mfdmatch.tables.arrow import strings, to_arrow
from mfdmatch.timing import Stages

if TYPE_CHECKING:
    import pandas as pd


def _made_way(headers: list[object], added: dict[str, pa.Array]) -> list[object]:
    """The headers, with any that one of ours would hide renamed: `cluster_id` becomes `input_cluster_id`."""
    renamed = []
    for header in headers:
        if header in added:
            while header in added or header in headers or header in renamed:
                header = f"input_{header}"
        renamed.append(header)
    return renamed


class Result:
    """The clusters of one `link` job. Arrays follow the input's rows: the first table's, then the second's."""

    def __init__(self, outcome: Outcome, stages: Stages) -> None:
        self.outcome, self.stages = outcome, stages

    @cached_property
    def cluster_ids(self) -> Array:
        """Numbered from 1, in order of first appearance."""
        clusters = self.outcome.settled.cluster_of[self.outcome.job.record_of_row]
        rows = np.arange(len(clusters), dtype=np.int32)
        first_row = np.empty(self.outcome.job.records.size, np.int32)
        first_row[clusters[::-1]] = rows[::-1]
        firsts = first_row[clusters]
        return np.cumsum(firsts == rows)[firsts]

    @cached_property
    def match_scores(self) -> Array:
        """How strongly each row belongs to the rest of its cluster; NaN for a row alone."""
        record_of_row, strengths = self.outcome.job.record_of_row, self.outcome.settled.strengths
        repeated = np.bincount(record_of_row, minlength=len(strengths)) > 1
        return np.where(np.isnan(strengths) & repeated, 1.0, strengths).round(4)[record_of_row]

    def _added_columns(self) -> dict[str, pa.Array]:
        rows, added = self.outcome.job.rows, {}
        if len(rows.tables) == 2:
            names = [table.name for table in rows.tables]
            names = names if names[0] != names[1] else ["left", "right"]
            added["source_file"] = strings(names).take(to_arrow(np.repeat(np.int8([0, 1]), rows.sizes)))
        scores = self.match_scores
        return added | {"cluster_id": to_arrow(self.cluster_ids), "match_score": to_arrow(scores, np.isnan(scores))}

    def to_arrow(self) -> pa.Table:
        """Every input row with its cells unchanged, plus `cluster_id`, `match_score` and, for two tables, `source_file`."""
        tables, added = self.outcome.job.rows.tables, self._added_columns()
        cells = stack(tables) if len(tables) > 1 else tables[0].cells
        return pa.Table.from_arrays([*cells.columns, *added.values()], [*_made_way(cells.column_names, added), *added])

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
            frame.columns = _made_way(list(frame.columns), added)
        return frame.assign(**{name: column.to_numpy(zero_copy_only=False) for name, column in added.items()})

    @cached_property
    def overruled(self) -> pa.Table:
        """Each pair of rows on which a rule, or the scores, gave way: left_id, right_id, overruled, by."""
        job, entries = self.outcome.job, self.outcome.settled.overruled
        rows = job.row_of_record[np.concatenate([np.empty((0, 2), np.int32), *(entry.pairs for entry in entries)])]
        which = to_arrow(np.repeat(np.arange(len(entries)), [len(entry.pairs) for entry in entries]))
        ids = [job.rows.ids.take(to_arrow(side)) for side in rows.T]
        reasons = [strings(entry[at] for entry in entries).take(which) for at in (0, 1)]
        return pa.Table.from_arrays([*ids, *reasons], ["left_id", "right_id", "overruled", "by"])

    @cached_property
    def summary(self) -> str:
        return summarise(self.outcome, self.cluster_ids)

    def __repr__(self) -> str:
        return self.summary
