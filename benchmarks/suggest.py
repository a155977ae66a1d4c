"""F1 with no rules, with those of `mfdmatch.suggest`, and with the project's own."""

import time
from contextlib import nullcontext
from pathlib import Path

import click
import numpy as np

import mfdmatch
from benchmarks import folders, markdown
from benchmarks.held_out import FOLDS, fold_file, fold_of_families, networks_in
from mfdmatch.evaluation import metrics
from mfdmatch.rules.parse import parse_rules


def _measure(folder: folders.Folder) -> tuple[str, list[object]]:
    data, started = folder.load(), time.process_time()
    text = mfdmatch.suggest(*folder.files)
    seconds = time.process_time() - started
    on = parse_rules(text).of("ignore", "require", "match_when", "dependency", "weight")
    plain, suggested, *ours = (
        metrics.pairwise(np.asarray(mfdmatch.link(*folder.files, rules=rules).cluster_ids), data.entity, data.side).f1
        for rules in [None, text, *filter(None, [folder.rules])]
    )
    return text, [f"{plain:.3f}", f"{suggested:.3f}", f"{ours[0]:.3f}" if ours else "", len(on), f"{seconds:.1f}"]


@click.command()
@click.argument("data_folder", type=folders.EXISTING_FOLDER)
@click.argument("names", nargs=-1)
@click.option("--work", type=folders.EXISTING_FOLDER, help="That of benchmarks.training, to use the held-out networks.")
@click.option("--show", is_flag=True, help="Print each suggested file too.")
def main(data_folder: Path, names: tuple[str, ...], work: Path | None, show: bool) -> None:
    """Suggest rules for each dataset in DATA_FOLDER, or only NAMES, and link with them."""
    markdown.header("dataset", "no rules", "suggested", "our rules", "rules on", "CPU seconds")
    fold_of = fold_of_families(data_folder, FOLDS) if work else {}
    for folder in folders.find(data_folder, names):
        with networks_in(fold_file(work, fold_of[folder.family], FOLDS)) if work else nullcontext():
            text, figures = _measure(folder)
        markdown.row(folder.name, *figures)
        if show:
            click.echo(text)


if __name__ == "__main__":
    main()
