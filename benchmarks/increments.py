"""What a few rows cost beside many, as ratios from one run: `join`, and `link --frozen`. RECORDS is a CSV file."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import click

_JOINED, _NEW = 10_000, 1000
_READ_AND_INDEX = """
import sys
from mfdmatch.api import read_rows
from mfdmatch.pipeline.corpus import Corpus
from mfdmatch.pipeline.job import Labels, prepare
rows, rules, _ = read_rows(sys.argv[1:], None, None, None, None)
Corpus(prepare(rows, rules, Labels.none())).index
"""


def _timed(repeats: int, *arguments: object) -> dict[str, float]:
    command = [sys.executable, "-m", "benchmarks.stopwatch", "600", sys.executable, *map(str, arguments)]
    runs = [json.loads(subprocess.run(command, capture_output=True, check=True).stdout) for _ in range(repeats)]
    return {name: min(run[name] for run in runs) for name in ("seconds", "cpu_seconds")}


def _show(name: str, own: dict[str, float], base: dict[str, float]) -> None:
    ratios = (f"{own[kind]:.2f} / {base[kind]:.2f} s = {own[kind] / base[kind]:.2f}" for kind in own)
    click.echo(f"| {name} | {' | '.join(ratios)} |")


@click.command(help=__doc__)
@click.argument("records", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--repeats", default=2, help="The best of this many runs counts.")
def main(records: Path, repeats: int) -> None:
    header, *lines = records.read_bytes().splitlines(keepends=True)
    with tempfile.TemporaryDirectory() as scratch:
        left, right, old, model, earlier, out = (
            Path(scratch, name) for name in ("l.csv", "r.csv", "old.csv", "model", "earlier.csv", "out.csv")
        )
        for path, part in ((left, lines[:_JOINED]), (right, lines[_JOINED:]), (old, lines[:-_NEW])):
            path.write_bytes(b"".join([header, *part]))
        click.echo("| | wall time | CPU time |\n|---|---:|---:|")
        joined = _timed(repeats, "-m", "mfdmatch", "join", left, right, "-o", out)
        _show("join / reading and indexing", joined, _timed(repeats, "-c", _READ_AND_INDEX, right))

        link = ["-m", "mfdmatch", "link"]
        _timed(1, *link, old, "-o", earlier, "--save", model)
        again = [*link, records, "-o", out, "--previous", earlier]
        frozen = _timed(repeats, *again, "--frozen", "--model", model)
        _show("frozen / a full run", frozen, _timed(repeats, *link, records, "-o", out))
        _show("frozen / a full run with --previous", frozen, _timed(repeats, *again))


if __name__ == "__main__":
    main()
