"""mfdmatch check"""

import sys
from typing import Any

import click

from mfdmatch import terminal
from mfdmatch.cli.options import read_options

_SHOWN_PER_RULE = 5
_WIDEST_CELL = 40


def _show_some(violations: Any) -> None:
    """The first few rows of each rule, for a person at a terminal."""
    import numpy as np

    from mfdmatch.columns.column import Cells

    rules = Cells.of(violations["rule"])
    for at in range(rules.values.size):
        places = np.flatnonzero(rules.codes == at)
        click.echo(terminal.printable(rules.values.text(at)))
        for place in places[:_SHOWN_PER_RULE]:
            row = {
                name: " ".join((cell or "").split())[:_WIDEST_CELL]
                for name, cell in violations.slice(place, 1).to_pylist()[0].items()
            }
            gap = f", {row['gap']}{' apart' * ('similar' not in row['gap'])}" if row["gap"] else ""
            line = "  {id} ({group}): {column} is {value}; {other_id} has {other_value}".format(**row)
            click.echo(terminal.printable(line + gap))
        if len(places) > _SHOWN_PER_RULE:
            click.echo(f"  ... and {len(places) - _SHOWN_PER_RULE:,} more; list them all with -o violations.csv")


@click.command("check", short_help="List the rows that break the rules.")
@click.argument("file")
@click.option("--rules", required=True, metavar="R.mfd", help="A rules file.")
@click.option("-o", "--output", metavar="OUT", help="Where to list the rows.  [default: stdout]")
@click.option("--id", multiple=True, metavar="COLUMN", help="The id column.  [default: id, or the row number]")
@read_options
def command(file: str, rules: str, output: str | None, **options: Any) -> None:
    """Verify the FDs and MFDs of a rules file, and list the odd rows out. Exits with 1 if there are any.

    If FILE has a cluster_id column, `require`, `unique` and `match when` are verified too. Stdout gets every row
    as CSV; a terminal, a few for each rule.
    """
    from mfdmatch.rules.checking.verify import check
    from mfdmatch.tables import check_outputs, write_table

    check_outputs([output or "-"], [file, rules])
    result = check(file, rules, **options)
    if output or not (result.passed or sys.stdout.isatty()):
        write_table(result.violations, output or "-", for_review=True)
    elif not result.passed:
        _show_some(result.violations)
    terminal.say(result.summary)
    if output:
        terminal.say(f"{'wrote':10}{output}")
    click.get_current_context().exit(0 if result.passed else 1)
