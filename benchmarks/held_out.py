"""Accuracy on tables that the networks never saw, with the folds that benchmarks.training fitted."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import click
import numpy as np

import mfdmatch
from benchmarks import folders, markdown
from mfdmatch.evaluation import metrics
from mfdmatch.scoring.network import networks_from, shipped_networks

FOLDS = 5
SUITES = ("labelled", "with rules", "name_joins", "planted", "clean", "lookalikes")


@dataclass(frozen=True)
class Trial:
    suite: str
    path: Path  # a dataset's folder, or the file of a table with no duplicates

    @property
    def family(self) -> str:
        return folders.family_of(self.path.stem)

    def link(self, **options):
        if self.suite == "clean":
            return mfdmatch.link(self.path, **options)
        folder = folders.Folder(self.path)
        return mfdmatch.link(*folder.files, rules=folder.rules if self.suite == "with rules" else None, **options)

    def score(self, clusters: np.ndarray) -> dict[str, float]:
        if self.suite == "clean":
            return {"lost": metrics.merged_per_1000(clusters) / 1000}
        folder = folders.Folder(self.path)
        data = folder.load()
        quality = metrics.pairwise(clusters, data.entity, data.side)
        figures = {"precision": quality.precision, "recall": quality.recall, "f1": quality.f1}
        if self.suite == "lookalikes":
            pairs, cluster = (
                folders.read_text(self.path / "expect.csv"),
                dict(zip(folders.read_text(folder.files[0])["id"], clusters, strict=True)),
            )
            joined = (pairs["left_id"].map(cluster) == pairs["right_id"].map(cluster)).groupby(pairs["label"]).mean()
            figures |= {"found": joined["same"], "joined": joined["different"]}
        return figures

    def run(self) -> dict:
        result = self.link(threads=1)
        verdict = {f"said {name}": float(value) for name, value in result.outcome.verdict._asdict().items()}
        return {"suite": self.suite, "name": self.path.stem, **self.score(result.cluster_ids), **verdict}


def trials(root: Path) -> Iterator[Trial]:
    for folder in folders.find(root):
        yield from [Trial("labelled", folder.path), Trial("with rules", folder.path)][: 1 + bool(folder.rules)]
    for suite in ("name_joins", "planted", "lookalikes"):
        yield from (Trial(suite, folder.path) for folder in folders.find(root / suite))
    yield from (Trial("clean", path) for path in sorted((root / "clean").glob("*.csv")))


def fold_of_families(root: Path, folds: int) -> dict[str, int]:
    """Each suite's families are dealt out in turn."""
    families = dict.fromkeys(trial.family for trial in trials(root))
    return {family: at % folds for at, family in enumerate(families)}


def fold_file(work: Path, fold: int, folds: int) -> Path:
    return work / f"without-{fold}-of-{folds}.json"


@contextmanager
def networks_in(path: Path) -> Iterator[None]:
    with patch.dict(shipped_networks(), networks_from(json.loads(path.read_text()))):
        yield


def score_fold(root: Path, work: Path, fold: int, folds: int) -> list[dict]:
    fold_of = fold_of_families(root, folds)
    with networks_in(fold_file(work, fold, folds)):
        return [trial.run() for trial in trials(root) if fold_of[trial.family] == fold]


def report(runs: list[dict]) -> None:
    of = {
        suite: sorted((run for run in runs if run["suite"] == suite), key=lambda run: run["name"]) for suite in SUITES
    }
    ruled = {run["name"]: f"{run['f1']:.4f}" for run in of["with rules"]}
    markdown.header("dataset", "precision", "recall", "F1", "F1 with rules")
    for run in of["labelled"]:
        markdown.row(
            run["name"], *(f"{run[key]:.3f}" for key in ("precision", "recall", "f1")), ruled.get(run["name"], "")
        )
    for suite in ("labelled", "name_joins", "planted"):
        precision, recall, f1 = (mean(run[key] for run in of[suite]) for key in ("precision", "recall", "f1"))
        click.echo(f"{suite}: mean F1 {f1:.3f} over {len(of[suite])} (precision {precision:.3f}, recall {recall:.3f})")
    lost = sorted(((run["lost"], run["name"]) for run in of["clean"] if run["lost"] > 0.01), reverse=True)
    click.echo(
        f"clean: {len(lost)} of {len(of['clean'])} lose over 1%: "
        + ", ".join(f"{name} {share:.1%}" for share, name in lost)
    )
    for key in ("found", "joined"):
        each = ", ".join(f"{run['name']} {run[key]:.0%}" for run in of["lookalikes"])
        click.echo(f"lookalikes {key}: mean {mean(run[key] for run in of['lookalikes']):.1%}; {each}")
    for label, suites in (("labelled", SUITES[:1]), ("all", SUITES)):
        scored = [run for suite in suites for run in of[suite] if "f1" in run]
        bad, good = (
            [run["said doubtful"] for run in scored if test(run["f1"])] for test in ((0.7).__gt__, (0.9).__lt__)
        )
        click.echo(
            f"verdict, {label}: flags {sum(bad):.0f} of {len(bad)} under .7, and {sum(good):.0f} of {len(good)} over .9"
        )
