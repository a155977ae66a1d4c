"""mfdmatch apply"""

from typing import Any

import click

from mfdmatch.cli.options import read_options, stem_of
from mfdmatch.terminal import counted, say


@click.command()
@click.argument("file")
@click.option("--map", "map_path", required=True, metavar="MAP", help="A map from `categories`, edited or not.")
@click.option("--output", "-o", metavar="OUT", help="Where to write the table.  [default: FILE's stem + .mapped.csv]")
@read_options
def command(file: str, map_path: str, output: str | None, read: Any) -> None:
    """Replace each value by its canonical value in a map. All other cells stay as they are."""
    from mfdmatch.categories import read_map
    from mfdmatch.categories.apply import apply_map
    from mfdmatch.categories.summary import describe_applied
    from mfdmatch.tables import check_outputs, read_table, write_table

    output = output or f"{stem_of(file)}.mapped.csv"
    check_outputs([output], [file, map_path])
    maps = read_map(map_path)
    table = read_table(file, read)
    cells, report = apply_map(table, maps)
    write_table(cells, output)
    for line in describe_applied(report):
        say(line)
    if table.skipped_lines:
        say(f"left out {counted(table.skipped_lines, 'line')}: titles and empty rows")
    changed = counted(sum(done.cells for done in report), "cell")
    say(f"wrote {'standard output' if output == '-' else output}: {counted(cells.num_rows, 'row')}, {changed} changed")
