"""`mfdmatch.evaluate`."""

from typing import Protocol, runtime_checkable

import numpy as np
import pandas as pd
import pyarrow as pa

from mfdmatch.errors import MfdmatchError
from mfdmatch.evaluation import metrics
from mfdmatch.evaluation.mistakes import Mistake, worst_mistakes
from mfdmatch.evaluation.report import MISTAKE_COLUMNS, Evaluation
from mfdmatch.evaluation.rows import ResultRows, result_rows
from mfdmatch.evaluation.sweep import sweep_pairs, sweep_rows
from mfdmatch.evaluation.truth import Truth, read_truth
from mfdmatch.inputs import Columns, TableSource
from mfdmatch.tables import ReadOptions, Table, read_table
from mfdmatch.tables.linked import read_scores, trimmed
from mfdmatch.tables.table import unique_names


@runtime_checkable
class LinkResult(Protocol):
    """What `link` returns."""

    @property
    def cluster_ids(self) -> np.ndarray: ...

    def to_arrow(self) -> pa.Table: ...


def evaluate(
    result: LinkResult | TableSource,
    truth: TableSource,
    *,
    id: Columns = (),
    pairs: TableSource | None = None,
    worst: int = 3,
    read: ReadOptions | None = None,
) -> Evaluation:
    """Compare the clusters of `result` with `truth`. Print the answer for a report.

    result: what `link` returned, or its output as a path or a DataFrame.
    truth: a path or a DataFrame, with columns id and entity, or with the two ids of each true pair.
    id: the result's id column, or one for each of two files. By default `id`, or else the row number from 1.
    pairs: scored pairs (left_id, right_id, match_score), to sweep and calibrate in place of the rows' scores.
    worst: how many wrong merges, and how many wrong splits, to list.
    read: how to read the truth, if it is a file.
    """
    if worst < 0:
        raise MfdmatchError(f"worst is {worst}; give 0 or more")
    table = read_table(result.to_arrow() if isinstance(result, LinkResult) else result)
    linked = result_rows(table, [id] if isinstance(id, str) else id or ())
    known = read_truth(read_table(truth, read or ReadOptions()), linked)
    scores, clusters, entities = linked.scores[known.rows], linked.clusters[known.rows], known.entities
    side = None if linked.side is None else linked.side[known.rows]
    pairwise = metrics.pairwise(clusters, entities, side)
    if pairs is None:
        sweep = sweep_rows(scores, clusters, entities, side)
        calibration = metrics.row_calibration(scores, clusters, entities, side)
    else:
        pair_scores, right = _judge_pairs(read_table(pairs), linked, known)
        sweep, calibration = (
            sweep_pairs(pair_scores, right, pairwise.true_pairs),
            metrics.calibration(pair_scores, right),
        )
    return Evaluation(
        rows=len(clusters),
        rows_without_truth=len(linked.clusters) - len(clusters),
        clusters=int(np.count_nonzero(np.bincount(clusters))),
        entities=int(np.count_nonzero(np.bincount(entities))),
        truth_form=known.form,
        id_source=linked.id_source,
        across_files=side is not None,
        pairwise=pairwise,
        bcubed=metrics.bcubed(clusters, entities, side),
        sweep=sweep,
        calibration=calibration,
        mistakes=_with_rows(worst_mistakes(scores, clusters, entities, side, worst), linked, known),
    )


def _judge_pairs(table: Table, linked: ResultRows, known: Truth) -> tuple[np.ndarray, np.ndarray]:
    """The score of each distinct pair that counts, and whether it is a true one."""
    columns = [table.column_name(name) for name in ("left_id", "right_id", "match_score")]
    left, right = linked.find_pairs(table, trimmed(table, columns[0]), trimmed(table, columns[1]))
    entity = np.full(len(linked.ids), -1)
    entity[known.rows] = known.entities
    apart = left != right if linked.side is None else linked.side[left] != linked.side[right]
    counted = np.flatnonzero(apart & (entity[left] >= 0) & (entity[right] >= 0))
    keys = np.minimum(left, right) * len(entity) + np.maximum(left, right)
    counted = counted[np.unique(keys[counted], return_index=True)[1]]
    return read_scores(table, columns[2])[counted], (entity[left] == entity[right])[counted]


def _with_rows(mistakes: list[Mistake], linked: ResultRows, known: Truth) -> pd.DataFrame:
    facts = [(n, m.kind, m.pairs, m.size, m.parts) for n, m in enumerate(mistakes, 1) for _ in m.rows]
    places = np.concatenate([np.zeros(0, int), *(mistake.rows for mistake in mistakes)])
    rows = known.rows[places]
    records = linked.table.text.take(rows).to_pandas().fillna("")
    first = [name for name in ("cluster_id", "match_score", "source_file") if name in records]
    records = records[first + [name for name in records if name not in first]]
    if "row numbers" in linked.id_source:
        records.insert(len(first), "row", linked.ids.take(rows).to_pylist(), allow_duplicates=True)
    frame = pd.DataFrame(facts, columns=MISTAKE_COLUMNS).assign(true_entity=known.names.take(places).to_pylist())
    frame = pd.concat([frame, records], axis=1)
    return frame.set_axis(unique_names(list(frame.columns)), axis=1)
