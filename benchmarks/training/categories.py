"""Fit the weights that turn the findings about two category values into a probability."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import click
import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.category_columns import SMALL, KnownColumn, known_columns
from benchmarks.folders import EXISTING_FOLDER
from mfdmatch.categories.confidence import WEIGHTS_FILE, inputs
from mfdmatch.categories.entities import Entities
from mfdmatch.categories.forms import Link

FOLDS = 5
_PENALTY = 0.1  # weak, as some patterns have only a few examples
_UNMARKED = 0.4  # the weight of a pair that public labels leave apart, as they miss many plain duplicates
_NEVER_FOR = "more edits"
_SURE = 5.0  # log odds
Weights = dict[str, float]


class Example(NamedTuple):
    family: str
    inputs: dict[str, float]
    is_same: bool
    weight: float


def examples_in(column: KnownColumn) -> list[Example]:
    """The truth decides each link as the matchers run, so no example depends on an earlier fit."""
    seen: list[tuple[Link, dict[str, float], bool]] = []

    def by_truth(link: Link, typed: float) -> float:
        is_same = column.entity[link.source.text] == column.entity[link.target.text]
        seen.append((link, inputs(link, typed), is_same))
        return _SURE if is_same else -_SURE

    Entities(column.counts, odds=by_truth)
    # Two slips of one value would teach that rare values one edit apart are the same; a form needs only its best link.
    best = {found.source: found for found, _, same in sorted(seen, key=lambda pair: -pair[0].target.rank) if same}
    seen = [(found, own, same) for found, own, same in seen if not same or best[found.source] is found]
    # One column's pairs are not independent: a hundred count as ten.
    sizes = Counter(found.pattern for found, _, _ in seen)
    apart = 1.0 if column.source == SMALL else _UNMARKED
    return [
        Example(column.family, own, same, (1.0 if same else apart) / sizes[found.pattern] ** 0.5)
        for found, own, same in seen
    ]


def fit(examples: Sequence[Example]) -> Weights:
    """Ridge logistic regression."""
    places = {name: at for at, name in enumerate(sorted({name for example in examples for name in example.inputs}))}
    cells = [
        (float(amount), row, places[name]) for row, own in enumerate(examples) for name, amount in own.inputs.items()
    ]
    amounts, rows, columns = zip(*cells, strict=True)
    matrix = sparse.csr_array((amounts, (rows, columns)))
    truth, shares = np.array([(example.is_same, example.weight) for example in examples], float).T

    def loss_and_slope(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = matrix @ weights
        loss = shares @ (np.logaddexp(0, odds) - truth * odds) + _PENALTY / 2 * weights @ weights
        return loss, matrix.T @ (shares * (expit(odds) - truth)) + _PENALTY * weights

    bounds = [(None, 0 if name.endswith(_NEVER_FOR) else None) for name in places]
    weights = minimize(loss_and_slope, np.zeros(len(places)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return dict(zip(places, (weights.round(2) + 0.0).tolist(), strict=True))


def left_out(columns: Sequence[KnownColumn], examples: Sequence[Example]) -> list[Weights]:
    """For each column, weights that were fitted without its family."""

    def fold_of(family: str) -> int:
        return crc32(family.encode()) % FOLDS

    fits = [fit([example for example in examples if fold_of(example.family) != fold]) for fold in range(FOLDS)]
    return [fits[fold_of(column.family)] for column in columns]


def save(weights: Weights) -> None:
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=1) + "\n", "utf-8")


@click.command(help=__doc__)
@click.argument("folder", type=EXISTING_FOLDER)
def main(folder: Path) -> None:
    examples = [example for column in known_columns(folder) for example in examples_in(column)]
    save(fit(examples))
    click.echo(f"fitted {WEIGHTS_FILE} to {len(examples):,} pairs")


if __name__ == "__main__":
    main()
