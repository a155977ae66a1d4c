"""What dedupe 3 makes of the answers that benchmarks.labels gives mfdmatch."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks import folders, markdown, processes

_PEER = Path(__file__).with_name("dedupe_peer.py")


@click.command()
@click.argument("root", type=folders.EXISTING_FOLDER)
@click.argument("names", nargs=-1)
@click.option("--python", default=sys.executable, help="An interpreter that has dedupe.")
@click.option("--questions", default=30, show_default=True)
@click.option("--megabytes", default=4000, show_default=True, help="The cap on dedupe's address space.")
@click.option("--seconds", default=90, show_default=True, help="The cap on its CPU time for a dataset.")
def main(root: Path, names: tuple[str, ...], python: str, questions: int, megabytes: int, seconds: int) -> None:
    """Let the truth answer dedupe's questions about each dataset in ROOT, or only NAMES."""
    markdown.header("dataset", f"dedupe's F1 with {questions} answers", "CPU seconds", "MB")
    for folder in folders.find(root, names):
        with TemporaryDirectory() as scratch:
            out = Path(scratch, "out.csv")
            try:
                run = processes.measure([python, _PEER, folder.path, out, *map(str, (questions, megabytes, seconds))])
            except click.ClickException as error:
                markdown.row(folder.name, "; ".join(error.message.splitlines()[-2:]), "", "")
                continue
            f1 = processes.f1_of(out, folder)
        markdown.row(folder.name, f"{f1:.3f}", f"{run.cpu_seconds:.0f}", f"{run.megabytes:.0f}")


if __name__ == "__main__":
    main()
