"""mfdmatch suggest"""

import sys
from typing import Any

import click

from mfdmatch import terminal
from mfdmatch.cli.options import read_options


@click.command("suggest", short_help="Draft a rules file from the data.")
@click.argument("files", nargs=-1, required=True, metavar="FILE [FILE ...]")
@click.option("-o", "--output", metavar="R.mfd", default="-", help="Where to write.  [default: stdout]")
@click.option("--id", multiple=True, metavar="COLUMN", help="The id column; twice if two files name it differently.")
@read_options
def command(files: tuple[str, ...], output: str, **options: Any) -> None:
    """Draft a commented rules file: types, columns to ignore, guarantees, and dependencies with their support.

    A rule is left switched off unless the data shows that it does the clusters no harm.
    """
    from mfdmatch.rules.checking.suggestion import suggest
    from mfdmatch.tables import atomic_path, check_outputs

    check_outputs([], files, others=[output])
    text = suggest(*files, **options)
    if output == "-":
        click.echo(terminal.printable(text) if sys.stdout.isatty() else text.encode(), nl=False)
        return
    with atomic_path(output) as partial:
        partial.write_bytes(text.encode())
    terminal.say(f"{'wrote':10}{output}; read it, then pass it to `link` or `check` with --rules")
