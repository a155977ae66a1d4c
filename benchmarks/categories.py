"""Category deduplication: accuracy beside the peers on labelled columns, and speed."""

import json
import random
import re
import sys
import tempfile
import time
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks import markdown
from benchmarks.folders import EXISTING_FOLDER, read_text
from benchmarks.processes import measure
from mfdmatch import dedupe_categories
from mfdmatch.categories.english import dictionary
from mfdmatch.evaluation.metrics import pairwise

Method = Callable[[list[str], list[int]], Sequence[object]]  # values and counts to a group for each value

_DEDUPE_FILE = "import json, sys, mfdmatch; [*map(mfdmatch.dedupe_categories, json.load(open(sys.argv[1])))]"


def ours(values: list[str], counts: list[int]) -> list[str]:
    canonical = dedupe_categories(values, counts)
    return [canonical[value] for value in values]


def _plain(value: str) -> str:
    return re.sub(r"[^\w\s]", "", unicodedata.normalize("NFKD", value.casefold()))


def key_fingerprint(value: str) -> str:
    return " ".join(sorted(set(_plain(value).split())))


def bigram_fingerprint(value: str) -> str:
    letters = "".join(_plain(value).split())
    return "".join(sorted({letters[at : at + 2] for at in range(len(letters) - 1)})) or letters


def by_key(key: Callable[[str], str]) -> Method:
    return lambda values, counts: [key(value) for value in values]


def string_grouper(values: list[str], counts: list[int]) -> list[object]:
    from string_grouper import group_similar_strings

    return list(group_similar_strings(pd.Series(values), ignore_index=True))


def skrub(values: list[str], counts: list[int]) -> list[object]:
    """Counts only choose skrub's canonical value, so the distinct values give the same groups."""
    from skrub import deduplicate

    return list(deduplicate(values))


METHODS: dict[str, Method] = {
    "trim and casefold": by_key(lambda value: value.strip().casefold()),
    "key fingerprint": by_key(key_fingerprint),
    "2-gram fingerprint": by_key(bigram_fingerprint),
    "string_grouper": string_grouper,
    "skrub": skrub,
    "mfdmatch": ours,
}


def _is_missing(name: str) -> bool:
    return name in ("string_grouper", "skrub") and find_spec(name) is None


def _score(method: Method, columns: list[pd.DataFrame]) -> list[object]:
    dirty, merged, clean_values, raised = [], 0, 0, 0
    for column in columns:
        values = column["value"].tolist()
        try:
            groups = method(values, column["count"].tolist())
        except Exception:
            if method is ours:
                raise
            groups, raised = values, raised + 1  # a column that a peer fails on stays as it is
        found, truth = pd.factorize(np.array(groups, object))[0], pd.factorize(column["entity"])[0]
        if truth.max() + 1 < len(values):
            quality = pairwise(found, truth)
            dirty.append((quality.precision, quality.recall, quality.f1))
        else:
            merged, clean_values = merged + len(values) - len(set(found)), clean_values + len(values)
    return [*(f"{mean:.3f}" for mean in np.mean(dirty, 0)), f"{1000 * merged / clean_values:.1f}", raised]


def accuracy(columns: list[pd.DataFrame], names: Sequence[str]) -> None:
    markdown.header("method", "precision", "recall", "F1", "wrongly merged per 1,000", "columns that raised")
    for name in names:
        markdown.row(name, *(["not installed", *[""] * 4] if _is_missing(name) else _score(METHODS[name], columns)))


def kinds(columns: list[pd.DataFrame]) -> None:
    """Our merges by reason. A merge with two reasons counts under both."""
    made: Counter[str] = Counter()
    right: Counter[str] = Counter()
    for column in columns:
        entity = dict(zip(column["value"], column["entity"], strict=True))
        for merge in dedupe_categories(column["value"], column["count"]).merges.values():
            made.update(merge.reason.split(", "))
            right.update(merge.reason.split(", ") if entity[merge.value] == entity[merge.canonical] else ())
    markdown.header("kind", "values merged", "the labels agree")
    for kind, count in made.most_common():
        markdown.row(kind, count, f"{right[kind] / count:.0%}")


def typed_column(size: int) -> dict[str, int]:
    """Phrases of one to four words with skewed counts; a fifth also come misspelt or in capitals."""
    chance, words = random.Random(0), list(dictionary())[:30_000]
    counts: dict[str, int] = {}
    while len(counts) < size:
        value = " ".join(chance.choices(words, k=chance.randint(1, 4))).title()
        counts[value] = int(chance.paretovariate(1))
        if chance.random() < 0.2 and len(counts) < size:
            at = chance.randrange(len(value))
            counts.setdefault(chance.choice([value.upper(), value[:at] + value[at + 1 :]]), 1)
    return counts


def _whole_process(name: str, columns: list[dict[str, int]], target: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "columns.json")
        path.write_text(json.dumps(columns))
        run = measure([sys.executable, "-c", _DEDUPE_FILE, path])
    markdown.row(name, f"{run.seconds:.1f} s ({run.cpu_seconds:.1f} s CPU), {run.megabytes:.0f} MB", target)


def _seconds(method: Method, counts: dict[str, int]) -> float:
    method(list(counts)[:20], list(counts.values())[:20])  # imports and reference lists are not timed
    start = time.perf_counter()
    method(list(counts), list(counts.values()))
    return time.perf_counter() - start


def speed(columns: list[pd.DataFrame]) -> None:
    markdown.header("job", "measured", "target")
    counts = [dict(zip(column["value"], column["count"].tolist(), strict=True)) for column in columns]
    _whole_process(f"{len(columns)} columns, whole process", counts, "10 s")
    _whole_process("100,000 distinct values, whole process", [typed_column(100_000)], "10 s, 1,000 MB")
    thousand = typed_column(1000)
    seconds, comparison = _seconds(ours, thousand), "skrub is not installed"
    if not _is_missing("skrub"):
        theirs = _seconds(skrub, thousand)
        comparison = f"skrub {theirs:.1f} s: {theirs / seconds:.0f}x"
    markdown.row("1,000 values", f"{seconds:.3f} s; {comparison}", "10x")


@click.command(help=__doc__)
@click.argument("folder", type=EXISTING_FOLDER)
@click.option("--only", type=click.Choice(["accuracy", "speed"]), help="Run one part.")
@click.option("--method", "names", multiple=True, type=click.Choice(list(METHODS)), help="Score only these.")
def main(folder: Path, only: str | None, names: tuple[str, ...]) -> None:
    if not (path := next(folder.rglob("labelled_columns.csv"), None)):
        raise click.UsageError(f"{folder} holds no labelled_columns.csv (column,value,count,entity)")
    columns = [column for _, column in read_text(path).astype({"count": int}).groupby("column")]
    warnings.simplefilter("ignore")  # the peers warn on most columns
    if only != "speed":
        accuracy(columns, names or list(METHODS))
        click.echo()
        kinds(columns)
        click.echo()
    if only != "accuracy":
        speed(columns)


if __name__ == "__main__":
    main()
