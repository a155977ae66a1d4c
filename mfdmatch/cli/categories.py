"""mfdmatch categories"""

import shlex
from itertools import count
from pathlib import Path
from typing import Any

import click

from mfdmatch.cli.options import read_options, stem_of
from mfdmatch.terminal import counted, say


def _unused_name(file: str) -> str:
    """An earlier map may hold someone's edits, so the default name never replaces one."""
    names = (f"{stem_of(file)}.map{'' if number == 1 else f'-{number}'}.csv" for number in count(1))
    return next(name for name in names if not Path(name).exists())


@click.command()
@click.argument("file")
@click.option("--column", "-c", "columns", multiple=True, help="A column; repeatable.  [default: the categorical ones]")
@click.option("--output", "-o", metavar="MAP", help="Where to write the map.  [default: FILE's stem + .map.csv]")
@click.option("--rules", metavar="R.mfd", help="Aliases, and dependencies such as `zip -> state`, as evidence.")
@click.option("--clusters", metavar="COLUMN", help="Merge only what this column's clusters show, as in link's output.")
@read_options
def command(
    file: str, columns: tuple[str, ...], output: str | None, rules: str | None, clusters: str | None, read: Any
) -> None:
    """Find the spellings of each category, and write a map that you can edit and `apply`."""
    from mfdmatch.categories import dedupe_table, write_map
    from mfdmatch.categories.summary import describe_maps, some_columns
    from mfdmatch.tables import check_outputs, read_table

    output = output or _unused_name(file)
    check_outputs([output], [file, rules])
    table = read_table(file, read)
    maps = dedupe_table(table, columns, rules=None if rules is None else Path(rules), clusters=clusters)
    write_map(maps, output)
    for line in describe_maps(maps):
        say(line)
    if not columns and (others := [name for name in table.text.column_names if name not in maps]):
        say(f"passed over as not categorical (name one with --column): {some_columns(others)}")
    merged = sum(len(found.merges) for found in maps.values())
    suggested = sum(len(found.suggestions) for found in maps.values())
    where = "standard output" if output == "-" else output
    say(f"wrote {where}: {counted(merged, 'merge')}, and {counted(suggested, 'suggestion')} not applied")
    if (merged or suggested) and "-" not in (file, output):
        apply = shlex.join(["mfdmatch", "apply", file, "--map", output])
        say(f"next: check it, by hand or with `mfdmatch review --column`, then run {apply}")
