"""The accuracy table: `mfdmatch.link` at its defaults, with no rules and with the project's rules."""

from pathlib import Path
from statistics import mean

import click
import numpy as np

import mfdmatch
from benchmarks import folders, markdown
from mfdmatch.evaluation import metrics


@click.command()
@click.argument("data_folder", type=folders.EXISTING_FOLDER)
@click.argument("names", nargs=-1)
def main(data_folder: Path, names: tuple[str, ...]) -> None:
    """Link each dataset in DATA_FOLDER, or only NAMES, and print a markdown table of pairwise quality."""
    found = folders.find(data_folder, names)
    markdown.header("dataset", "rows", "rules", "precision", "recall", "F1", "calibration error")
    unaided: dict[str, float] = {}
    harm = []
    for folder in found:
        data = folder.load()
        for rules in dict.fromkeys([None, folder.rules]):
            result = mfdmatch.link(*folder.files, rules=rules)
            clusters, rows = np.asarray(result.cluster_ids), f"{len(data.entity):,}"
            quality = metrics.pairwise(clusters, data.entity, data.side)
            if not quality.true_pairs:
                harm.append(
                    (folder.name, rows, rules.name if rules else "none", f"{metrics.merged_per_1000(clusters):.1f}")
                )
                continue
            calibration = metrics.row_calibration(
                np.asarray(result.match_scores, float), clusters, data.entity, data.side
            )
            shares = (f"{share:.4f}" for share in (quality.precision, quality.recall, quality.f1))
            error = f"{calibration.error:.3f}" if calibration else ""
            markdown.row(folder.name, rows, rules.name if rules else "none", *shares, error)
            if not rules:
                unaided[folder.name] = quality.f1
    if unaided:
        lowest = min(unaided, key=unaided.__getitem__)
        click.echo(f"\nF1 with no rules: mean {mean(unaided.values()):.3f}, lowest {unaided[lowest]:.3f} ({lowest}).")
    if harm:
        click.echo()
        markdown.header("dataset with no duplicates", "rows", "rules", "rows merged per 1,000")
        for cells in harm:
            markdown.row(*cells)


if __name__ == "__main__":
    main()
