"""F1 with no rules, with those of `mfdmatch.suggest`, and with the project's own."""

import time
from pathlib import Path

import click
import numpy as np

import mfdmatch
from benchmarks import folders, markdown
from mfdmatch.evaluation import metrics
from mfdmatch.rules.parse import parse_rules


@click.command()
@click.argument("data_folder", type=folders.EXISTING_FOLDER)
@click.argument("names", nargs=-1)
@click.option("--show", is_flag=True, help="Print each suggested file too.")
def main(data_folder: Path, names: tuple[str, ...], show: bool) -> None:
    """Suggest rules for each dataset in DATA_FOLDER, or only NAMES, and link with them."""
    markdown.header("dataset", "no rules", "suggested", "change", "our rules", "rules on", "CPU seconds")
    for folder in folders.find(data_folder, names):
        data, started = folder.load(), time.process_time()
        text = mfdmatch.suggest(*folder.files)
        seconds, on = time.process_time() - started, parse_rules(text).of("ignore", "require", "dependency")
        plain, suggested, *ours = (
            metrics.pairwise(
                np.asarray(mfdmatch.link(*folder.files, rules=rules).cluster_ids), data.entity, data.side
            ).f1
            for rules in [None, text, *filter(None, [folder.rules])]
        )
        scores = (f"{plain:.4f}", f"{suggested:.4f}", f"{suggested - plain:+.4f}", f"{ours[0]:.4f}" if ours else "")
        markdown.row(folder.name, *scores, len(on), f"{seconds:.1f}")
        if show:
            click.echo(text)


if __name__ == "__main__":
    main()
