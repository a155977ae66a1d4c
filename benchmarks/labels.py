"""F1 after a few answers, with the truth as the judge, and networks that never saw the dataset's family."""

import time
from pathlib import Path
from statistics import mean

import click
import numpy as np

from benchmarks import folders, held_out, markdown


@click.command()
@click.argument("root", type=folders.EXISTING_FOLDER)
@click.argument("work", type=folders.EXISTING_FOLDER)
@click.argument("names", nargs=-1)
@click.option("--folds", default=held_out.FOLDS, help="As given to benchmarks.training, which filled WORK.")
@click.option("--questions", default=30, show_default=True)
def main(root: Path, work: Path, names: tuple[str, ...], folds: int, questions: int) -> None:
    """Answer the questions about each dataset in ROOT, or only NAMES."""
    fold_of, rows = held_out.fold_of_families(root, folds), []
    markdown.header("dataset", "F1", f"with {questions} answers", "of which same", "seconds")
    for folder in folders.find(root, names):
        trial, truth = held_out.Trial("labelled", folder.path), folder.truth()
        with held_out.networks_in(held_out.fold_file(work, fold_of[trial.family], folds)):
            start = time.perf_counter()
            result = trial.link(judge=lambda a, b, of=truth: of[str(a["id"])] == of[str(b["id"])], questions=questions)
        seconds, unanswered = time.perf_counter() - start, result.outcome.teaching.unanswered
        before = unanswered.clustering.cluster_of[unanswered.job.record_of_row]
        rows.append([trial.score(np.asarray(clusters))["f1"] for clusters in (before, result.cluster_ids)])
        markdown.row(folder.name, *(f"{f1:.3f}" for f1 in rows[-1]), str(len(result.labels.same)), f"{seconds:.1f}")
    markdown.row("mean", *(f"{mean(column):.3f}" for column in zip(*rows, strict=True)), "", "")


if __name__ == "__main__":
    main()
