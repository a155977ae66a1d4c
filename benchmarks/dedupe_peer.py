"""dedupe 3 with its own active learning: `python dedupe_peer.py DATASET_FOLDER OUT.csv QUESTIONS MEGABYTES SECONDS`.

The truth answers its questions, and is read for nothing else. It gets its default settings, and every column as the
type that its values suggest. This file imports nothing of the project's, so it can run in another environment.
"""

import csv
import math
import random
import resource
import signal
import sys
from pathlib import Path
from statistics import mean
from typing import Any

import dedupe
import joblib
import numpy as np
from dedupe import variables

Rows = dict[str, dict[str, Any]]  # by id
_LONG_TEXT = 60  # mean characters from which a column is compared by words


def read(path: Path) -> Rows:
    with path.open(newline="", encoding="utf-8") as file:
        return {
            row.pop("id"): {name: " ".join(cell.lower().split()) or None for name, cell in row.items()}
            for row in csv.DictReader(file)
        }


def _is_amount(cell: str) -> bool:
    try:
        return 0 < float(cell) < math.inf
    except ValueError:
        return False


def variable_for(name: str, rows: list[dict[str, Any]]) -> Any:
    """Amounts become numbers in `rows`."""
    cells = [row[name] for row in rows if row[name]]
    has_missing = len(cells) < len(rows)
    if all(map(_is_amount, cells)) and any("." in cell for cell in cells):
        for row in rows:
            row[name] = row[name] and float(row[name])
        return variables.Price(name, has_missing=has_missing)
    if mean(map(len, cells)) > _LONG_TEXT:
        return variables.Text(name, corpus=cells, has_missing=has_missing)
    return variables.String(name, has_missing=has_missing)


def teach(matcher: Any, entity_of: dict[str, str], questions: int) -> None:
    for _ in range(questions):
        a, b = pair = matcher.uncertain_pairs().pop()
        same = entity_of[a["id"]] == entity_of[b["id"]]
        matcher.mark_pairs({"match": [pair] * same, "distinct": [pair] * (not same)})
    matcher.train()


def clusters_of(folder: Path, questions: int) -> dict[str, str]:
    tables = [read(path) for stem in ("records", "left", "right") if (path := folder / f"{stem}.csv").exists()]
    rows = {key: row for table in tables for key, row in table.items()}
    names = [name for name in next(iter(rows.values())) if all(any(r.get(name) for r in t.values()) for t in tables)]
    fields = [variable_for(name, list(rows.values())) for name in names]
    for key, row in rows.items():
        row["id"] = key  # not compared: it tells the judge which rows it is asked about
    matcher = (dedupe.Dedupe if len(tables) == 1 else dedupe.RecordLink)(fields, num_cores=0)
    matcher.prepare_training(*tables)
    teach(matcher, {key: row["entity"] for key, row in read(folder / "truth.csv").items()}, questions)
    found = matcher.partition(*tables) if len(tables) == 1 else matcher.join(*tables)
    return {key: key for key in rows} | {str(key): str(members[0]) for members, _ in found for key in members}


if __name__ == "__main__":
    folder, out, questions, megabytes, seconds = Path(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:])
    signal.signal(signal.SIGXCPU, lambda *_: sys.exit("out of time"))
    resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 5))
    random.seed(0)
    np.random.seed(0)
    with joblib.parallel_config(backend="sequential"):  # its workers would escape the caps
        clusters = clusters_of(folder, questions)
    with out.open("w", newline="") as file:
        csv.writer(file).writerows([("id", "cluster_id"), *clusters.items()])
