"""Columns whose true categories are known, to fit and to score category maps."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click
import pandas as pd

from benchmarks.folders import Folder, read_text

LABELLED, CLUSTERS, LISTS, SMALL = "labelled columns", "spellings in true clusters", "clean lists", "small columns"
# Columns in which the rows of one cluster spell one category. In the first two, the category is the cluster.
_NAMED_BY_CLUSTER = {"dutch_towns": "name", "affiliations": "affiliation"}
_SPELT_IN_CLUSTERS = {
    "census_winkler": ["street"],
    "febrl3": ["suburb", "state"],
    "flights": ["DEP_CTY"],
    "reviews_digital_work": ["journal"],
    "reviews_respiratory": ["journal"],
}


class KnownColumn(NamedTuple):
    source: str
    family: str  # columns of one family are left out of a fit together
    name: str
    counts: dict[str, int]
    entity: dict[str, str]

    @property
    def has_duplicates(self) -> bool:
        return len(set(self.entity.values())) < len(self.entity)


def _labelled(root: Path) -> Iterator[KnownColumn]:
    if not (path := next(root.rglob("labelled_columns.csv"), None)):
        raise click.UsageError(f"{root} holds no labelled_columns.csv (column,value,count,entity)")
    columns: dict[str, KnownColumn] = {}
    for name, value, count, entity in read_text(path)[["column", "value", "count", "entity"]].to_numpy().tolist():
        if name not in columns:
            columns[name] = KnownColumn(LABELLED, name.partition("/")[0], name, {}, {})
        columns[name].counts[value], columns[name].entity[value] = int(count), entity
    # Several files are releases of one table, and show it by the header of a column with duplicates.
    first_file: dict[str, str] = {}
    family = {
        column.family: first_file.setdefault(name.partition("/")[2], column.family)
        for name, column in columns.items()
        if column.has_duplicates
    }
    return (column._replace(family=family.get(column.family, column.family)) for column in columns.values())


def _by_consensus(values: pd.Series, clusters: pd.Series) -> tuple[dict[str, int], dict[str, str]]:
    """A value is what most of its rows' clusters call it. A row with no mate tells nothing, and is left out."""
    members = defaultdict(list)
    for value, cluster in zip(values.tolist(), clusters.tolist(), strict=True):
        members[cluster] += [value] * bool(value.strip())
    groups = [group for group in members.values() if len(group) > 1]
    counts = Counter(value for group in groups for value in group)
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for group in groups:
        usual = max(set(group), key=lambda value: (group.count(value), counts[value], value))
        for value in group:
            votes[value][usual] += 1
    entity = {value: max(own, key=lambda name: (own[name], name)) for value, own in votes.items()}
    return dict(counts), {value: entity[name] for value, name in entity.items()}


def _in_clusters(root: Path) -> Iterator[KnownColumn]:
    for dataset, names in ({name: [column] for name, column in _NAMED_BY_CLUSTER.items()} | _SPELT_IN_CLUSTERS).items():
        if not (folder := Folder(root / dataset)).files:
            continue
        rows = pd.concat([read_text(path, ["id", *names]) for path in folder.files])
        clusters = rows["id"].map(folder.truth())
        for name in names:
            if dataset in _NAMED_BY_CLUSTER:
                known = dict(Counter(rows[name])), dict(zip(rows[name], clusters.astype(str), strict=True))
            else:
                known = _by_consensus(rows[name], clusters)
            yield KnownColumn(CLUSTERS, dataset.partition("_")[0], f"{dataset}/{name}", *known)


def _lists(root: Path) -> Iterator[KnownColumn]:
    """The column that names each row of a table with no duplicates."""
    for path in sorted(root.glob("clean/list_*.csv")):
        for name, cells in read_text(path).items():
            values = cells.tolist()
            if len(set(values)) == len(values) and 2 * sum(value[:1].isalpha() for value in values) > len(values):
                family, entity = path.stem.split("_")[1], dict(zip(values, values, strict=True))
                yield KnownColumn(LISTS, family, f"{path.stem}/{name}", dict.fromkeys(values, 1), entity)
                break


def _small() -> Iterator[KnownColumn]:
    for line in Path(__file__).with_name("small_columns.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            column = KnownColumn(SMALL, line, line[:40], {}, {})
            for category in line.split(" ; "):
                for value, _, rows in (spelling.partition("*") for spelling in category.split(" = ")):
                    column.counts[value], column.entity[value] = int(rows or 1), category
            yield column


def known_columns(root: Path) -> list[KnownColumn]:
    return [*_labelled(root), *_in_clusters(root), *_lists(root), *_small()]
