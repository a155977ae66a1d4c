"""Category deduplication: accuracy on columns left out of the fit, beside the peers, and speed."""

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
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks import markdown
from benchmarks.category_columns import LABELLED, KnownColumn, known_columns
from benchmarks.folders import EXISTING_FOLDER
from benchmarks.processes import measure
from benchmarks.training.categories import examples_in, left_out
from mfdmatch import dedupe_categories
from mfdmatch.categories import CategoryMap, Merge
from mfdmatch.categories.confidence import log_odds
from mfdmatch.categories.english import dictionary
from mfdmatch.categories.entities import Entities
from mfdmatch.evaluation.metrics import pairwise

Method = Callable[[list[str], list[int]], Sequence[object]]  # values and counts to a group for each value

_QUALITY = ("precision", "recall", "F1", "wrongly merged per 1,000")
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


PEERS: dict[str, Method] = {
    "trim and casefold": by_key(lambda value: value.strip().casefold()),
    "key fingerprint": by_key(key_fingerprint),
    "2-gram fingerprint": by_key(bigram_fingerprint),
    "string_grouper": string_grouper,
    "skrub": skrub,
}


def _is_missing(name: str) -> bool:
    return name in ("string_grouper", "skrub") and find_spec(name) is None


def _quality(columns: Sequence[KnownColumn], groups: Sequence[Sequence[object]]) -> list[str]:
    """Mean precision, recall and F1 where there are duplicates, and wrong merges per 1,000 values elsewhere."""
    dirty, merged, clean_values = [], 0, 0
    for column, own in zip(columns, groups, strict=True):
        found, truth = (pd.factorize(np.array(labels, object))[0] for labels in (own, list(column.entity.values())))
        if column.has_duplicates:
            quality = pairwise(found, truth)
            dirty.append((quality.precision, quality.recall, quality.f1))
        else:
            merged, clean_values = merged + len(found) - len(set(found)), clean_values + len(found)
    means = [f"{mean:.3f}" for mean in np.mean(dirty, 0)] if dirty else [""] * 3
    return [*means, f"{1000 * merged / clean_values:.1f}" if clean_values else ""]


def peers(columns: Sequence[KnownColumn], names: Sequence[str]) -> None:
    markdown.header("method", *_QUALITY, "columns that raised")
    for name in names:
        if _is_missing(name):
            markdown.row(name, "not installed", *[""] * 4)
            continue
        groups, raised = [], 0
        for column in columns:
            try:
                groups.append(PEERS[name](list(column.counts), list(column.counts.values())))
            except Exception:  # a column that a peer fails on stays as it is
                groups.append(list(column.counts))
                raised += 1
        markdown.row(name, *_quality(columns, groups), raised)


def _agreement(
    heading: str, maps: Sequence[tuple[KnownColumn, CategoryMap]], groups_of: Callable[[Merge], list[str]]
) -> None:
    made: Counter[str] = Counter()
    right: Counter[str] = Counter()
    for column, found in maps:
        for merge in (*found.merges.values(), *found.suggestions.values()):
            made.update(groups_of(merge))
            right.update(groups_of(merge) if column.entity[merge.value] == column.entity[merge.canonical] else ())
    click.echo()
    markdown.header(heading, "values", "the labels agree")
    for group in sorted(made):
        markdown.row(group, made[group], f"{right[group] / made[group]:.0%}")


def _band(merge: Merge) -> list[str]:
    return [f"from {max(low for low in (0.3, 0.5, 0.7, 0.9) if low <= max(merge.confidence, 0.3))}"]


def accuracy(columns: Sequence[KnownColumn]) -> None:
    """Each column is mapped with weights that were fitted without its family."""
    weights = left_out(columns, [example for column in columns for example in examples_in(column)])
    maps = [
        (column, Entities(column.counts, odds=partial(log_odds, weights=own)).map)
        for column, own in zip(columns, weights, strict=True)
    ]
    markdown.header("mfdmatch on", "columns", *_QUALITY)
    for source in dict.fromkeys(column.source for column in columns):
        own, found = zip(*(pair for pair in maps if pair[0].source == source), strict=True)
        markdown.row(source, len(own), *_quality(own, [list(canonical.values()) for canonical in found]))
    labelled = [pair for pair in maps if pair[0].source == LABELLED]
    _agreement("kind", labelled, lambda merge: merge.reason.split(", ") if merge.confidence >= 0.7 else [])
    _agreement("confidence", maps, _band)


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


def speed(columns: list[KnownColumn]) -> None:
    markdown.header("job", "measured", "target")
    counts = [column.counts for column in columns]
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
@click.option("--only", type=click.Choice(["accuracy", "peers", "speed"]), help="Run one part.")
@click.option("--method", "names", multiple=True, type=click.Choice(list(PEERS)), help="Score only these peers.")
def main(folder: Path, only: str | None, names: tuple[str, ...]) -> None:
    columns = known_columns(folder)
    labelled = [column for column in columns if column.source == LABELLED]
    warnings.simplefilter("ignore")  # the peers warn on most columns
    parts: dict[str, Callable[[], None]] = {
        "accuracy": lambda: accuracy(columns),
        "peers": lambda: peers(labelled, names or list(PEERS)),
        "speed": lambda: speed(labelled),
    }
    for part in [only] if only else parts:
        parts[part]()
        click.echo()


if __name__ == "__main__":
    main()
