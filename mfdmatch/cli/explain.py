"""mfdmatch explain"""

from typing import Any

import click

from mfdmatch.cli.link import matching_options
from mfdmatch.cli.options import read_options


@click.command("explain")
@click.argument("arguments", nargs=-1, metavar="FILE [FILE ...] ID1 ID2")
@matching_options
@read_options
def command(arguments: tuple[str, ...], rules: Any, model: Any, read: Any, **options: Any) -> None:
    """Say why two rows are together or apart.

    Runs the same job as `link`, so give it the same options. With two files, ID1 is in the first and ID2 in the
    second. Where more files share ids, write one like north.csv:17.
    """
    if len(arguments) < 3:
        raise click.UsageError("give the files, then the ids of two rows")
    from mfdmatch._native import use_threads
    from mfdmatch.api import link, read_rows
    from mfdmatch.results.ids import find_pair

    *files, first, second = arguments
    with use_threads(options["threads"]):
        rows, rules, model = read_rows(files, rules, options["id"], model, read, options["on"])
        find_pair(rows, first, second)  # a wrong id is refused before the work
        click.echo(link(*rows.tables, rules=rules, model=model, **options).explain(first, second))
