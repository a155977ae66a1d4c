"""The simulation study of Shah, Parashos and Kumar: the accuracy that duplicates cost, one factor at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mfdmatch._native import Array
from mfdmatch.errors import MfdmatchError
from mfdmatch.ml.arguments import MAX_SEED, check_number, check_seed_and_threads, chosen
from mfdmatch.ml.encoders import close_domain, one_hot, side_by_side
from mfdmatch.ml.learners import Learner, Settings, choose_learners, fit
from mfdmatch.ml.scenarios import RELEVANT_COLUMNS, SCENARIOS, Setting, clean_table, with_duplicates
from mfdmatch.ml.simulation_result import SimulationResult
from mfdmatch.ml.workers import run_jobs

QUICK_RUNS, PAPER_RUNS = (5, 2), (100, 10)  # clean datasets, and dirty copies of each
MAX_RUNS = 100_000
ENCODINGS = ("one-hot", "string")
Scores = dict[tuple[Setting, int], dict[str, float]]  # by setting and copy

_ADAM = {"learning_rate_init": 0.01, "tol": 1e-3, "n_iter_no_change": 5}
MODELS: dict[str, tuple[str, Settings]] = {
    "lr": ("logistic", {}),
    "shallow-dt": ("tree", {"max_depth": 5}),
    "hicap-rf": ("forest", {"n_estimators": 50, "max_depth": 50}),
    "locap-mlp": ("mlp", {"hidden_layer_sizes": (5, 5), **_ADAM}),
    "hicap-mlp": ("mlp", {"hidden_layer_sizes": (100, 100), **_ADAM}),
}


class Sweep(NamedTuple):
    varies: str  # a field of Setting
    values: Sequence[float]
    label: str
    base: Setting = Setting()


_ENTITIES = ("entities", (10, 30, 60, 100), "% of entities with duplicates")
_OCCURRENCE = ("occurrence", (10, 25, 50), "% of an entity's rows in duplicates")
SWEEPS = {
    "rows": Sweep("rows", (1000, 3000, 5000, 10000), "training rows"),
    "entities": Sweep(*_ENTITIES),
    "occurrence": Sweep(*_OCCURRENCE),
    "set-size": Sweep("set_size", (1, 3, 10), "duplicates of an entity"),
    "zipf": Sweep("zipf", (0, 1, 3), "Zipf exponent of the set sizes"),
    "needle": Sweep("needle", (0.2, 0.5, 0.9), "probability of the first duplicate", Setting(zipf=2)),
    "test-entities": Sweep(*_ENTITIES, Setting(test_only=True)),
    "test-occurrence": Sweep(*_OCCURRENCE, Setting(test_only=True)),
    "relevant": Sweep(*_ENTITIES, Setting(rows=5000, noisy_column=True)),
    "noisy": Sweep(*_ENTITIES, Setting(rows=5000, noisy_column=True, dirty_column=RELEVANT_COLUMNS)),
}


def simulate(
    *,
    scenarios: str | Iterable[str] = "alla",
    sweeps: str | Iterable[str] = "rows",
    values: Iterable[float] | None = None,
    models: str | Iterable[str] | None = None,
    encodings: str | Iterable[str] | None = None,
    rows: int | None = None,
    entities: float | None = None,
    occurrence: float | None = None,
    set_size: int | None = None,
    datasets: int | None = None,
    copies: int | None = None,
    paper: bool = False,
    seed: int = 0,
    threads: int | None = None,
) -> SimulationResult:
    """Train models on clean synthetic tables and on copies with duplicates, and measure the drop in accuracy.

    Each of `sweeps` varies one factor over its own values, or over `values`. `rows`, `entities` (%), `occurrence`
    (%) and `set_size` fix the other factors. Every point has `datasets` clean tables and `copies` dirty copies of
    each: 5 x 2, or 100 x 10 with `paper`. A run depends only on `seed` and its own setting.
    """
    check_seed_and_threads(seed, threads)
    usual_datasets, usual_copies = PAPER_RUNS if paper else QUICK_RUNS
    datasets, copies = usual_datasets if datasets is None else datasets, usual_copies if copies is None else copies
    check_number("datasets", datasets, 1)
    check_number("copies", copies, 1)
    check_number("datasets x copies", datasets * copies, 1, MAX_RUNS)
    learners = choose_learners(models, encodings, {name: family for name, (family, _) in MODELS.items()}, ENCODINGS)
    fixed = {"rows": rows, "entities": entities, "occurrence": occurrence, "set_size": set_size}
    points = _points(chosen("sweep", sweeps, SWEEPS), values, {k: v for k, v in fixed.items() if v is not None})

    # Settings of one shape share their clean table, and so its model.
    shapes: dict[tuple[int, bool], list[Setting]] = {}
    for setting in dict.fromkeys(points.values()):
        shapes.setdefault((setting.rows, setting.noisy_column), []).append(setting)
    scenarios = chosen("scenario", scenarios, SCENARIOS)
    jobs = list(product(scenarios, range(datasets), learners, shapes.values(), [copies], [seed]))
    measured: dict[tuple[str, Learner, int], Scores] = {}
    for (scenario, dataset, learner, *_), found in zip(jobs, run_jobs(_run, jobs, threads, "simulating"), strict=True):
        measured.setdefault((scenario, learner, dataset), {}).update(found)

    runs = [
        {"scenario": scenario, "sweep": sweep, "value": value, **learner._asdict(), "dataset": dataset, "copy": copy}
        | measured[scenario, learner, dataset][setting, copy]
        for scenario, ((sweep, value), setting), learner in product(scenarios, points.items(), learners)
        for dataset, copy in product(range(datasets), range(copies))
    ]
    return SimulationResult(pd.DataFrame(runs), {name: sweep.label for name, sweep in SWEEPS.items()})


def _points(names: list[str], values: Iterable[float] | None, fixed: dict[str, Any]) -> dict[tuple[str, Any], Setting]:
    """The setting at each value of each sweep."""
    varied = {SWEEPS[name].varies for name in names}
    if values is not None:
        values = list(values)
        if not values or len(varied) > 1:
            raise MfdmatchError("values must be one or more numbers for one factor; choose a single sweep")
    points = {}
    for name in names:
        sweep = SWEEPS[name]
        own = [fixed[sweep.varies]] if sweep.varies in fixed else sweep.values
        if values and sweep.varies in fixed:
            raise MfdmatchError(f"the {name} sweep cannot both fix {sweep.varies} and vary it; give only the values")
        for value in values or own:
            changes: dict[str, Any] = {**fixed, sweep.varies: value}
            points[name, value] = replace(sweep.base, **changes)
    return points


def _run(scenario: str, dataset: int, learner: Learner, settings: list[Setting], copies: int, seed: int) -> Scores:
    """One learner on one clean table, and on the table's dirty copies under each setting."""
    rows = settings[0].rows
    rng = np.random.default_rng([seed, SCENARIOS.index(scenario), dataset])
    model_seed = int(rng.integers(MAX_SEED))
    clean, labels = clean_table(scenario, rows, settings[0].noisy_column, rng)
    clean_model = _train(learner, clean, labels, rows, model_seed)
    clean_accuracy, clean_gap = _score(clean_model, learner, clean, labels, rows)
    found = {}
    for setting, copy in product(settings, range(copies)):
        dirty = with_duplicates(clean, setting, np.random.default_rng([seed, dataset, copy, 1]))
        same_training = np.array_equal(dirty[:rows], clean[:rows])
        model = clean_model if same_training else _train(learner, dirty, labels, rows, model_seed)
        accuracy, gap = _score(model, learner, dirty, labels, rows)
        found[setting, copy] = {
            "clean_accuracy": clean_accuracy,
            "dirty_accuracy": accuracy,
            "drop": clean_accuracy - accuracy,
            "clean_gap": clean_gap,
            "dirty_gap": gap,
        }
    return found


def _encode(learner: Learner, codes: Array, rows: int) -> Array:
    train = np.arange(rows)
    closed = [close_domain(column, train) for column in codes.T]
    if learner.encoding == "string":
        return np.column_stack(closed)
    return side_by_side([one_hot(column, train) for column in closed], dense=True)


def _train(learner: Learner, codes: Array, labels: Array, rows: int, seed: int) -> Any:
    categorical = [True] * codes.shape[1] if learner.encoding == "string" else None
    return fit(*MODELS[learner.model], _encode(learner, codes, rows)[:rows], labels[:rows], seed, categorical)


def _score(model: Any, learner: Learner, codes: Array, labels: Array, rows: int) -> tuple[float, float]:
    """Test accuracy, and training accuracy less that, in %."""
    right = 100.0 * (model.predict(_encode(learner, codes, rows)) == labels)
    return right[rows:].mean(), right[:rows].mean() - right[rows:].mean()
