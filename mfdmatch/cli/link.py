"""mfdmatch link"""

import glob
from pathlib import Path
from typing import Any

import click

from mfdmatch import terminal
from mfdmatch.cli.options import read_options
from mfdmatch.options import BLOCKERS, CARDINALITIES, METHODS


def _default_output(file: str) -> str:
    path = Path(file.removesuffix(".gz"))
    stem = (
        "stdin"
        if file == "-"
        else path.absolute().parent.name
        if glob.has_magic(path.name) and not path.exists()
        else path.stem
    )
    return f"{stem}.linked.csv"


@click.command("link")
@click.argument("file")
@click.argument("file2", required=False)
@click.option("--rules", metavar="R.mfd", help="A rules file.")
@click.option("-o", "--output", metavar="OUT", help="Where to write; - for stdout.  [default: <stem>.linked.csv]")
@click.option("--id", multiple=True, metavar="COLUMN", help="The id column; twice if two files name it differently.")
@click.option("--method", type=click.Choice(METHODS), default="auto", help="How pairs are scored.")
@click.option("--blocker", type=click.Choice(BLOCKERS), default="auto", help="How candidate pairs are found.")
@click.option("--threshold", type=click.FloatRange(0, 1), help="The score at which clusters merge.")
@click.option(
    "--cardinality",
    type=click.Choice(CARDINALITIES),
    default="auto",
    help="Rows of FILE : rows of FILE2 that one cluster may have.",
)
@click.option("--overruled", metavar="O.csv", help="List the pairs on which a rule or the scores gave way.")
@click.option("--threads", type=click.IntRange(1), metavar="N", help="[default: all cores]")
@click.option("--timings", is_flag=True, help="Print the seconds that each stage took.")
@read_options
def command(
    file: str, file2: str | None, output: str | None, overruled: str | None, timings: bool, **options: Any
) -> None:
    """Find the rows that are the same thing, in one file or between two.

    Writes every row, unchanged and in order, with its cluster_id and match_score.
    """
    from mfdmatch.api import link
    from mfdmatch.native import use_threads
    from mfdmatch.tables import check_outputs, write_table

    output = output or _default_output(file)
    check_outputs([output, overruled], [file, file2, options["rules"]])
    with use_threads(options["threads"]):
        result = link(file, file2, **options)
        with result.stages("write", "writing"):
            write_table(result.to_arrow(), output)
            if overruled:
                write_table(result.overruled, overruled, for_review=True)
        terminal.say(result.summary)
    terminal.say(f"{'wrote':10}{', '.join(filter(None, [output, overruled]))}")
    for name, seconds in result.stages.items() if timings else ():
        terminal.say(f"stage {name} {seconds:.3f}")
