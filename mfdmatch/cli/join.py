"""mfdmatch join"""

from typing import Any

import click

from mfdmatch import terminal
from mfdmatch.cli.link import check_paths, chosen_options, say_written, write_all
from mfdmatch.cli.options import read_options, stem_of


@click.command("join", short_help="Add to each row the columns of its best match in another file.")
@click.argument("left")
@click.argument("right")
@click.option("-o", "--output", metavar="OUT", help="Where to write; - for stdout.  [default: <stem>.joined.csv]")
@chosen_options("on", "rules", "id", "threshold", "cardinality", "labels", "model", "threads")
@click.option("--ties", metavar="T.csv", help="List the rows whose two best candidates tie, beside both.")
@click.option("--report", metavar="R.html", help="A page to browse the matches and label the least certain pairs.")
@click.option("--save", metavar="MODEL", help="Store what was fitted, for --model.")
@click.option("--timings", is_flag=True, help="Print the seconds that each stage took.")
@read_options
def command(left: str, right: str, timings: bool, **options: Any) -> None:
    """The fuzzy left join: every row of LEFT once, with the columns of its best match in RIGHT.

    Adds match_id, match_score, runner_up_id and runner_up_score. Two candidates that tie give no match.
    """
    from mfdmatch._native import use_threads
    from mfdmatch.joining import run_join
    from mfdmatch.results.frames import beside
    from mfdmatch.tables import write_table
    from mfdmatch.tables.outputs import fitting_inputs

    options["output"] = options["output"] or f"{stem_of(left)}.joined.csv"
    paths = {name: path for name in ("output", "ties", "report", "save") if (path := options.pop(name)) is not None}
    check_paths(paths, [left, right], options)
    with use_threads(options["threads"]):
        (first,) = fitting_inputs(paths["output"], [left], options["read"])
        joined, linked = run_join(first, right, **options)
        writers = {
            "output": lambda path: write_table(beside(joined.outcome.job.rows.tables[0], joined.added()), path),
            "ties": lambda path: write_table(joined.ties(), path, for_review=True),
            "report": linked.report,
            "save": linked.save,
        }
        with linked.stages("write", "writing"):
            write_all([(path, writers[name]) for name, path in paths.items()])
        terminal.say(joined.summary)
    say_written(paths, linked.stages if timings else {})
