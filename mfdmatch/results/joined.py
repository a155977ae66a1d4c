"""The tables and the summary of a `join`."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from mfdmatch._native import Array
from mfdmatch.pipeline.outcome import Outcome
from mfdmatch.results.fields import typed_cells
from mfdmatch.results.partners import Choice, Partners
from mfdmatch.results.summary import Line, as_text, job_lines
from mfdmatch.tables.arrow import to_arrow
from mfdmatch.tables.table import unique_names
from mfdmatch.terminal import counted

_LISTED = 5


class Joined:
    def __init__(self, outcome: Outcome, partners: Partners) -> None:
        self.outcome, self._partners, self._rows = outcome, partners, outcome.job.rows
        self._tied = np.flatnonzero(partners.tied_with.rows >= 0)

    def _ids(self, side: int, rows: Array) -> pa.Array | pa.ChunkedArray:
        if name := self._rows.id_columns[side]:
            return typed_cells(self._rows.tables[side], name).take(to_arrow(rows, rows < 0))
        return to_arrow(rows.astype(np.int64) + 1, rows < 0)

    def _cells(self, side: int, rows: Array) -> list[tuple[str, pa.ChunkedArray]]:
        table, places = self._rows.tables[side], to_arrow(rows, rows < 0)
        names = zip(table.cells.column_names, table.text.column_names, strict=False)
        return [(header or name, typed_cells(table, name).take(places)) for header, name in names]

    def _shown(self, prefix: str, choice: Choice) -> dict[str, pa.Array]:
        scores = to_arrow(choice.scores.round(4), choice.rows < 0)
        return {f"{prefix}_id": self._ids(1, choice.rows), f"{prefix}_score": scores}

    def added(self) -> pa.Table:
        """The columns that follow the first table's."""
        match, runner_up, _ = self._partners
        columns, own = self._shown("match", match) | self._shown("runner_up", runner_up), self._cells(1, match.rows)
        taken = set(self._rows.tables[0].cells.column_names)
        for header, cells in own:
            name = header
            while name in columns or name in taken or (name != header and name in dict(own)):
                name += "_right"
            columns[name] = cells
        return pa.Table.from_arrays(list(columns.values()), list(columns))

    def ties(self) -> pa.Table:
        """Two lines for each row whose best candidates tie: the row beside each of them."""
        _, first, second = (choice.take(self._tied) for choice in self._partners)
        lefts, rights = np.repeat(self._tied, 2), np.stack([first.rows, second.rows], axis=1).ravel()
        scores = np.stack([first.scores, second.scores], axis=1).ravel().round(4)
        columns = [
            ("left_id", self._ids(0, lefts)),
            ("right_id", self._ids(1, rights)),
            ("match_score", to_arrow(scores)),
        ]
        for side, (prefix, rows) in enumerate((("left", lefts), ("right", rights))):
            own = self._cells(side, rows)
            columns += [(f"{prefix}_{name}", cells) for name, cells in own if name != self._rows.id_columns[side]]
        return pa.Table.from_arrays([cells for _, cells in columns], unique_names(name for name, _ in columns))

    def _lines(self) -> Iterator[Line]:
        match, first, second = self._partners
        matched, total = int((match.rows >= 0).sum()), len(match.rows)
        yield from (line for line in job_lines(self.outcome) if line[0] != "linking")  # rows may share a match anyway
        yield "joined", f"{matched:,} of {counted(total, 'row')}; {total - matched:,} with no match"
        if len(shown := self._tied[:_LISTED]):
            ids = [
                self._ids(side, rows).to_pylist()
                for side, rows in ((0, shown), (1, first.rows[shown]), (1, second.rows[shown]))
            ]
            listed = "; ".join(f"{row} could be {a} or {b}" for row, a, b in zip(*ids, strict=True))
            more = "; ..." * (len(self._tied) > _LISTED)
            yield "ties", f"{counted(len(self._tied), 'row')} left unmatched: {listed}{more}. --ties T.csv lists them."

    @property
    def summary(self) -> str:
        return as_text(self._lines())
