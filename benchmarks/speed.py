"""The race with Splink: whole processes, from reading the input to the written result."""

import compileall
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click

import mfdmatch
from benchmarks import folders, markdown
from benchmarks.processes import Run, describe_stages, f1_of, link_command, measure, median_run

RACES = ["people_1m", "people_100k", "historical_50k", "transactions", "flights_20_days", "flights"]
_OWN_PEER = Path(__file__).with_name("splink_peer.py")


def race(folder: folders.Folder, peer: Path, repeats: int, out: Path) -> list[tuple[Run, float]]:
    """The median run and F1 of mfdmatch, then of the peer. They take turns, so that both meet the same noise."""
    commands: list[list[str | Path]] = [
        link_command(folder, out, folder.rules),
        [sys.executable, peer, folder.name, folder.path, out],
    ]
    runs: list[list[tuple[Run, float]]] = [[], []]
    for lap in range(repeats + 1):
        for command, results in zip(commands, runs, strict=True):
            out.unlink(missing_ok=True)
            run = measure(command)
            if lap:  # the first lap compiles kernels and fills the file cache
                results.append((run, f1_of(out, folder)))
    return [(median_run([run for run, _ in results]), median(f1 for _, f1 in results)) for results in runs]


@click.command()
@click.argument("data_folder", type=folders.EXISTING_FOLDER)
@click.argument("names", nargs=-1)
@click.option("--repeats", default=5, show_default=True, type=click.IntRange(1), help="Timed runs of each.")
@click.option(
    "--peer",
    default=_OWN_PEER,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Race this script, run as `python SCRIPT NAME DATASET_FOLDER OUT.csv`; OUT has id and cluster_id.",
)
def main(data_folder: Path, names: tuple[str, ...], repeats: int, peer: Path) -> None:
    """Race Splink on the datasets in DATA_FOLDER that it has a setup for, or on NAMES, and print medians."""
    found = {folder.name: folder for folder in folders.find(data_folder, names)}
    names = names or tuple(name for name in RACES if name in found)
    if not names:
        raise click.UsageError(f"{data_folder} has none of {', '.join(RACES)}")
    markdown.header(
        "dataset", "rules", "seconds", "Splink", "speed-up", "peak MB", "Splink", "memory ratio", "F1", "Splink"
    )
    compileall.compile_dir(Path(mfdmatch.__file__).parent, quiet=1)  # as pip does, and has done for the peer
    stages = {}
    with TemporaryDirectory() as scratch:
        for name in names:
            (ours, our_f1), (theirs, their_f1) = race(found[name], peer, repeats, Path(scratch, "out.csv"))
            times = f"{ours.seconds:.2f}", f"{theirs.seconds:.2f}", f"{theirs.seconds / ours.seconds:.2f}x"
            memory = f"{ours.megabytes:,.0f}", f"{theirs.megabytes:,.0f}", f"{ours.megabytes / theirs.megabytes:.2f}"
            markdown.row(
                name, "yes" if found[name].rules else "none", *times, *memory, f"{our_f1:.4f}", f"{their_f1:.4f}"
            )
            stages[name] = describe_stages(ours)
    click.echo("\nSeconds by stage:\n")
    for name, description in stages.items():
        click.echo(f"- {name}: {description}")


if __name__ == "__main__":
    main()
