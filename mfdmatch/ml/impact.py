"""Is a column worth deduplicating for a model? Cross-validate with it raw, deduplicated and absent."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from mfdmatch._native import Array, use_threads
from mfdmatch.categories import duplicate_statistics, read_map
from mfdmatch.categories.estimator import CategoryDeduplicator
from mfdmatch.errors import MfdmatchError
from mfdmatch.inputs import FilePath, TableSource
from mfdmatch.ml.arguments import check_number, check_seed_and_threads, listed
from mfdmatch.ml.dataset import Dataset, prepare
from mfdmatch.ml.impact_result import ColumnStatistics, ImpactResult
from mfdmatch.ml.learners import Learner, choose_learners
from mfdmatch.ml.protocols import ENCODINGS, FAMILIES
from mfdmatch.ml.trial import METRICS, Version, trial
from mfdmatch.ml.workers import run_jobs
from mfdmatch.tables import ReadOptions, Table, read_table
from mfdmatch.terminal import progress

MAX_SIMILARITY_CELLS = 200_000_000
Split = tuple[Array, Array]  # training rows, test rows


def impact(
    source: TableSource,
    *,
    target: str,
    column: str,
    map: FilePath | Mapping[str, Any] | None = None,
    models: str | Iterable[str] | None = None,
    encodings: str | Iterable[str] | None = None,
    ignore: str | Iterable[str] = (),
    keep: str | Iterable[str] = (),
    classes: int | None = None,
    folds: int = 5,
    max_rows: int = 100_000,
    paper: bool = False,
    seed: int = 0,
    threads: int | None = None,
    read: ReadOptions | None = None,
) -> ImpactResult:
    """Measure what deduplicating `column` does to classifiers of `target`. Print the result for a report.

    `source` is a path or a pandas, polars or Arrow table. `map` is a map file, or a mapping from values to canonical
    values; without one, a map is fitted on each fold's training rows. The other columns are features, except those
    in `ignore`, and identifiers that are not in `keep`. `classes` keeps only that many of the commonest classes.
    `paper` tunes every model over the paper's grids.
    """
    check_seed_and_threads(seed, threads)
    check_number("folds", folds, 2, 100)
    check_number("max rows", max_rows, 100)
    if classes is not None:
        check_number("classes", classes, 2)
    learners = choose_learners(models, encodings, FAMILIES, ENCODINGS)
    table = read_table(source, read or ReadOptions())
    data = prepare(
        table,
        column,
        target,
        ignore=listed(ignore),
        keep=listed(keep),
        classes=classes,
        folds=folds,
        max_rows=max_rows,
        seed=seed,
    )
    if paper and any(learner.encoding == "similarity" for learner in learners):
        _check_similarity_fits(data)

    splits = list(StratifiedKFold(folds, shuffle=True, random_state=seed).split(data.labels, data.labels))
    if map is None:
        with use_threads(threads):
            fitted = [_fitted_version(data, train) for train, _ in splits]
            whole = _fitted_version(data, np.arange(len(data.labels)))  # describes the column; no model sees it
    else:
        canonical = _users_map(map, table, data)
        whole = _version(data, [canonical.get(value, value) for value in data.values])
        fitted = [whole] * folds
    return ImpactResult(
        column=data.column,
        target=data.target,
        folds=_cross_validate(data, learners, splits, fitted, paper, seed, threads),
        statistics=_statistics(data, whole, splits, fitted),
        notes=data.notes,
        sampled=data.sampled,
        own_map=map is not None,
    )


def _check_similarity_fits(data: Dataset) -> None:
    if len(data.labels) * len(data.values) > MAX_SIMILARITY_CELLS:
        raise MfdmatchError(
            f"the paper's similarity encoding of {len(data.labels):,} rows by {len(data.values):,} values is past the "
            f"limit of {MAX_SIMILARITY_CELLS:,} cells; lower --max-rows, choose another --encoder, or drop --paper"
        )


def _version(data: Dataset, canonical: Any) -> Version:
    """The column with each of its distinct values replaced by a canonical value."""
    places, values = pd.factorize(pd.Series(canonical, dtype=object).fillna("").map(str))
    return Version(values.to_numpy(object), places[data.codes])


def _fitted_version(data: Dataset, train: Array) -> Version:
    progress(f"deduplicating {data.column}")
    deduplicator = CategoryDeduplicator().fit(data.values[data.codes[train]][:, None])
    return _version(data, deduplicator.transform(data.values[:, None])[:, 0])


def _users_map(given: FilePath | Mapping[str, Any], table: Table, data: Dataset) -> Mapping[str, str]:
    found: Mapping[str, Any] = given if isinstance(given, Mapping) else read_map(given)
    if all(isinstance(entry, Mapping) for entry in found.values()):  # a map for each column
        name = next((name for name in found if _names_column(name, table, data.column)), None)
        if name is None:
            raise MfdmatchError(
                f"the map has no rows for {data.column}, only for: {', '.join(found) or 'nothing'}. "
                "Make a map of that column with `mfdmatch categories`, or drop --map"
            )
        found = found[name]
    canonical = {str(value): replacement for value, replacement in found.items()}
    if canonical.keys().isdisjoint(data.values):
        raise MfdmatchError(
            f"the map has none of the values of {data.column}; give a map from value to canonical value"
        )
    return canonical


def _names_column(name: str, table: Table, column: str) -> bool:
    try:
        return table.column_name(name) == column
    except MfdmatchError:  # a map may cover columns that this table lacks
        return False


def _cross_validate(
    data: Dataset,
    learners: list[Learner],
    splits: list[Split],
    fitted: list[Version],
    paper: bool,
    seed: int,
    threads: int | None,
) -> pd.DataFrame:
    """One row for each learner and fold. Its three trials share their rows and seed, so the lift is paired."""
    raw = Version(data.values, data.codes)
    jobs, plans = {}, {}
    for learner in learners:
        # With the column gone, there is nothing left for similarity to encode.
        plain = learner._replace(encoding="one-hot") if learner.encoding == "similarity" else learner
        for fold, (split, deduped) in enumerate(zip(splits, fitted, strict=True)):
            merges = len(deduped.values) < len(raw.values)
            plans[learner, fold] = [(learner, fold, "raw"), (learner, fold, "deduped" if merges else "raw")]
            plans[learner, fold].append((plain, fold, "without"))
            for key in plans[learner, fold]:
                version = {"raw": raw, "deduped": deduped, "without": None}[key[2]]
                jobs[key] = (data, version, key[0], *split, paper, seed)
    scores = dict(zip(jobs, run_jobs(trial, list(jobs.values()), threads, "training models"), strict=True))

    rows = []
    for (learner, fold), plan in plans.items():
        before, after, without = (scores[key] for key in plan)
        row = {**learner._asdict(), "fold": fold + 1, "lift": after["accuracy"] - before["accuracy"]}
        for metric in METRICS:
            row |= {f"{metric}_raw": before[metric], f"{metric}_deduped": after[metric]}
        row["relevancy_raw"] = before["accuracy"] - without["accuracy"]
        row["relevancy_deduped"] = after["accuracy"] - without["accuracy"]
        rows.append(row)
    return pd.DataFrame(rows)


def _statistics(data: Dataset, whole: Version, splits: list[Split], fitted: list[Version]) -> ColumnStatistics:
    counts = np.bincount(data.codes)
    entity_of = np.empty(len(data.values), np.int64)
    entity_of[data.codes] = whole.codes
    column = duplicate_statistics(
        dict(zip(data.values, counts.tolist(), strict=True)),
        dict(zip(data.values, whole.values[entity_of], strict=True)),
    )
    by_count = np.argsort(-counts, kind="stable")
    is_duplicate = np.ones(len(counts), bool)
    is_duplicate[by_count[np.unique(entity_of[by_count], return_index=True)[1]]] = False

    per_fold = []
    for (train, test), deduped in zip(splits, fitted, strict=True):
        unseen = np.setdiff1d(data.codes[test], data.codes[train])
        per_fold.append(
            [
                *(len(train) / len(np.unique(codes[train])) for codes in (data.codes, deduped.codes)),
                *(100 * np.mean(~np.isin(codes[test], codes[train])) for codes in (data.codes, deduped.codes)),
                100 * len(np.unique(entity_of[unseen[is_duplicate[unseen]]])) / column.entities,
            ]
        )
    features = 1 + len(data.categories) + len(data.numbers)
    return ColumnStatistics(column, features, int(data.labels.max()) + 1, *np.mean(per_fold, axis=0).tolist())
