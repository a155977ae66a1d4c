"""What the networks see of each compared cell: how its two values agree, and what kind of column it is in.

Every such feature is laid out as a table of weights. A network's first layer then folds into one table for each
of its units, and costs a few additions a cell.
"""

from typing import Any, NamedTuple

import numpy as np

from mfdmatch._native import Array, in_chunks, kernel
from mfdmatch.comparing.compare import EDITS, GAP, WORDS, Compared
from mfdmatch.comparing.measures import (
    CONFLICTING_NUMBERS,
    CONTAINED,
    DETAIL,
    EQUAL,
    ESTABLISHED,
    FAR,
    LEVEL,
    LEVELS,
    ONE_EDIT,
    PREFIXED,
    RARITY,
    RENUMBERED,
    SAME_NUMBERS,
    SIMILARITY,
    SWAPPED,
    TWO_EDITS,
)
from mfdmatch.scoring.evidence import Evidence
from mfdmatch.scoring.sample import Sample
from mfdmatch.scoring.weights import DEPENDENCY_AT, DETAIL_AT, PER_RARITY, RARITY_AT, SIMILARITY_AT, WIDTH, Weights


class Cells(NamedTuple):
    tables: Array  # comparison, WIDTH, feature
    shares: Array  # comparison -> what its cell counts for in a sum over a pair, and in a mean


def describe_cells(sample: Sample, evidence: Evidence, weights: Weights | None) -> Cells:
    nats, count = -evidence.prior, len(evidence.table)
    by_words, by_edits, by_gap = (sample.comparators == way for way in (WORDS, EDITS, GAP))

    def on(places: Any, values: Array | float = 1.0) -> Array:
        table = np.zeros((count, WIDTH), np.float32)
        table[:, places] = np.reshape(values, (-1, 1)) if np.ndim(values) < 2 else values
        return table

    present = slice(1, LEVELS)
    of_column = [
        1.0,
        by_words,
        by_gap,
        sample.weights == 0,
        evidence.information / nats,
        evidence.importance / nats,
        evidence.independence,
        *evidence.profiles,
    ]
    of_cell = [
        *(on([level]) for level in (EQUAL, ONE_EDIT, TWO_EDITS)),
        on([SIMILARITY_AT]),
        on([SIMILARITY_AT], by_gap),
        on([SIMILARITY_AT], by_words),
        on([SIMILARITY_AT], evidence.profiles[1]),
        on([RARITY_AT], 1 / nats),
        on(DETAIL_AT + ESTABLISHED, by_edits),
        on(DETAIL_AT + PREFIXED, by_edits),
        on(DETAIL_AT + RENUMBERED, by_edits),
        on(DETAIL_AT + CONTAINED, by_words),
        on(DETAIL_AT + SAME_NUMBERS, by_words),
        on(DETAIL_AT + CONFLICTING_NUMBERS, by_words),
        on([DETAIL_AT + SWAPPED]),
        on(present, np.log(evidence.matches[:, present]) / 4),
        evidence.table / nats,
    ]
    if weights is not None:
        of_cell.append((weights.table - on(present, weights.table[:, FAR])) / 6)  # against a plain disagreement
    tables = np.stack([*(on(present, values) for values in of_column), *of_cell], axis=2).astype(np.float32)
    own = np.where(sample.weights == 0, 0.5, sample.weights * evidence.independence)
    return Cells(
        tables, np.stack([own / 4, own * (evidence.information / evidence.independence + 1)], axis=1).astype(np.float32)
    )


@kernel
def _pool(compared: Compared, cells: Cells, start: int, stop: int, sums: Array, out: Array) -> None:
    units = cells.tables.shape[2]
    for pair in range(start, stop):
        total = np.float32(1e-6)
        for unit in range(units):
            sums[unit] = 0
        for at in range(len(cells.tables)):
            facets, table = compared.facets[pair, at], cells.tables[at]
            if facets[LEVEL]:
                level, detail = table[facets[LEVEL]], table[DETAIL_AT + facets[DETAIL]]
                dependency = table[DEPENDENCY_AT + compared.dependencies[pair, at]]
                by_rarity, by_similarity = table[RARITY_AT], table[SIMILARITY_AT]
                similarity = np.float32(facets[SIMILARITY])
                rarity, similarity = PER_RARITY * np.float32(facets[RARITY]) * similarity, similarity / np.float32(255)
                summed, averaged = cells.shares[at, 0], cells.shares[at, 1]
                total += averaged
                for unit in range(units):
                    value = level[unit] + detail[unit] + dependency[unit]
                    value += rarity * by_rarity[unit] + similarity * by_similarity[unit]
                    sums[unit] += max(value, np.float32(0)) * (averaged if unit & 1 else summed)
        for unit in range(units):
            out[unit, pair] = sums[unit] / total if unit & 1 else sums[unit]


def write_pooled(compared: Compared, cells: Cells, layer: Array, out: Array) -> None:
    """Write a row of `out` for each unit of the layer: even units summed over a pair's cells, odd ones averaged."""
    folded = Cells((cells.tables.astype(np.float64) @ layer.T).astype(np.float32), cells.shares)
    in_chunks(
        lambda start, stop: _pool(compared, folded, start, stop, np.empty(len(layer), np.float32), out),
        out.shape[1],
        16_384,
    )
