"""Time the review app as its page uses it: over HTTP, against a running `mfdmatch review`."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

import click
import numpy as np

from benchmarks import folders, markdown
from benchmarks.features import timed

SEARCHES, ANSWERS = 200, 10
_DIRECT = build_opener(ProxyHandler({}))


@contextmanager
def running(files: list[Path], labels: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "mfdmatch", "review", *map(str, files), "--labels", str(labels), "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield next(found[0] for line in process.stderr or () if (found := re.search(r"http://\S+", line)))
        finally:
            process.terminate()


def ask(address: str, path: str, body: Any = None, **parameters: Any) -> Any:
    sent = None if body is None else json.dumps(body).encode()
    request = Request(
        f"{address}{path}?{urlencode(parameters, doseq=True)}", sent, {"Content-Type": "application/json"}
    )
    with _DIRECT.open(request) as response:
        return json.load(response)


def spread(seconds: list[float]) -> str:
    return f"{1000 * median(seconds):,.0f} ms; at most {1000 * max(seconds):,.0f}"


def time_searches(address: str, data: Any) -> dict[str, str]:
    """Three words of a random row in a random order, and then the same as they are typed, a letter at a time."""
    random, table, whole, typed = np.random.default_rng(0), data.tables[0], [], []
    for turn, row in enumerate(random.integers(len(table), size=SEARCHES)):
        query = " ".join(random.permutation(" ".join(table.iloc[row]).split())[:3])
        seconds, found = timed(lambda query=query: ask(address, "clusters", query=query))
        if not found["found"] and re.search(r"\w", query):
            raise click.ClickException(f"row {row + 1} was not found by {query!r}")
        whole.append(seconds)
        for length in range(1, len(query)) if turn % 10 == 0 else ():
            typed.append(timed(lambda start=query[:length]: ask(address, "clusters", query=start))[0])
    return {"search, three words": spread(whole), "search, each letter typed": spread(typed)}


def time_answers(address: str, entity: Any) -> dict[str, str]:
    saved, shown, linked = [], [], []
    for _ in range(ANSWERS):
        a, b = ask(address, "state")["overview"]["questions"][0]
        shown.append(timed(lambda rows=(a, b): ask(address, "pair", row=rows))[0])
        change = {"rows": [a, b], "before": None, "after": "same" if entity[a] == entity[b] else "different"}
        start = time.perf_counter()
        ask(address, "marks", {"changes": [change]})
        ask(address, "state")
        saved.append(time.perf_counter() - start)
        while ask(address, "state")["linking"]:
            time.sleep(0.08)
        linked.append(time.perf_counter() - start)
    return {
        "a question with its evidence": spread(shown),
        "an answer saved, with its direct effect": spread(saved),
        "an answer relinked, with its whole effect": spread(linked),
    }


def measure(folder: folders.Folder, data: Any) -> dict[str, str]:
    start = time.perf_counter()
    with TemporaryDirectory() as scratch, running(folder.files, Path(scratch, "labels.csv")) as address:
        figures = {"start": f"{time.perf_counter() - start:.1f} s"}
        return figures | time_searches(address, data) | time_answers(address, data.entity)


@click.command()
@click.argument("paths", nargs=-1, required=True, type=folders.EXISTING_FOLDER)
def main(paths: tuple[Path, ...]) -> None:
    """Time the app on each dataset folder. Figures are the median and the slowest."""
    columns = {}
    for folder in (folder for path in paths for folder in folders.find(path)):
        data = folder.load()
        columns[f"{folder.name}, {len(data.entity):,} rows"] = measure(folder, data)
    markdown.header("", *columns)
    for name in next(iter(columns.values())):
        markdown.row(name, *(figures[name] for figures in columns.values()))


if __name__ == "__main__":
    main()
