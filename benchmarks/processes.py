"""Measure whole processes, and score the files that they write."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import click
import numpy as np
import pandas as pd

from benchmarks.folders import Folder, read_text
from mfdmatch.evaluation.metrics import pairwise

TIMEOUT_SECONDS = 1800.0
_STAGE = re.compile(r"^stage (.+) ([\d.]+)$", re.MULTILINE)


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: float
    stages: dict[str, float]


def link_command(folder: Folder, out: Path, rules: Path | None = None) -> list[str | Path]:
    options: list[str | Path] = ["--rules", rules] if rules else []
    return [sys.executable, "-m", "mfdmatch", "link", *folder.files, *options, "-o", out, "--timings"]


def measure(command: Sequence[str | Path], timeout: float = TIMEOUT_SECONDS) -> Run:
    stopwatch = Path(__file__).with_name("stopwatch.py")
    done = subprocess.run([sys.executable, "-I", stopwatch, str(timeout), *command], capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(f"{' '.join(map(str, command))} failed:\n{done.stderr[-2000:].strip()}")
    stages: dict[str, float] = defaultdict(float)
    for name, seconds in _STAGE.findall(done.stderr):
        stages[name] += float(seconds)
    return Run(**json.loads(done.stdout), stages=dict(stages))


def median_run(runs: list[Run]) -> Run:
    return Run(
        median(run.seconds for run in runs),
        median(run.cpu_seconds for run in runs),
        median(run.megabytes for run in runs),
        {name: median(run.stages.get(name, 0) for run in runs) for name in runs[0].stages},
    )


def describe_stages(run: Run) -> str:
    stages = run.stages | {"start-up and other": run.seconds - sum(run.stages.values())}
    return ", ".join(f"{name} {seconds:.2f}" for name, seconds in stages.items())


def f1_of(out: Path, folder: Folder) -> float:
    """The pairwise F1 of a CSV file with the columns id and cluster_id."""
    truth, found = folder.truth(), read_text(out, ["id", "cluster_id"])
    rows = truth.index.get_indexer(found["id"])
    if not np.array_equal(np.sort(rows), np.arange(len(truth))):
        raise click.ClickException(f"{out} does not hold each row of {folder.name} exactly once")
    side = found["id"].isin(read_text(folder.files[1], ["id"])["id"]).to_numpy() if len(folder.files) == 2 else None
    return pairwise(pd.factorize(found["cluster_id"])[0], truth.to_numpy()[rows], side).f1
