"""mfdmatch link"""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from mfdmatch import terminal
from mfdmatch.cli.options import read_options, stem_of
from mfdmatch.errors import MfdmatchError
from mfdmatch.options import BLOCKERS, CARDINALITIES, METHODS

_MATCHING_OPTIONS = [
    click.option("--rules", metavar="R.mfd", help="A rules file."),
    click.option(
        "--id", multiple=True, metavar="COLUMN", help="The id column; twice if two files name it differently."
    ),
    click.option("--method", type=click.Choice(METHODS), default="auto", help="How pairs are scored."),
    click.option("--blocker", type=click.Choice(BLOCKERS), default="auto", help="How candidate pairs are found."),
    click.option("--threshold", type=click.FloatRange(0, 1), help="The score at which clusters merge."),
    click.option(
        "--cardinality",
        type=click.Choice(CARDINALITIES),
        default="auto",
        help="Rows of FILE : rows of FILE2 that one cluster may have.",
    ),
    click.option("--labels", metavar="L.csv", help="Pairs marked same or different: left_id,right_id,label."),
    click.option("--model", metavar="MODEL", help="Use a saved model and its rules, and fit nothing."),
    click.option("--previous", metavar="OUT", help="Keep the cluster ids of an earlier output."),
    click.option("--threads", type=click.IntRange(1), metavar="N", help="[default: all cores]"),
]
# For each option that names an output: how to write it, given the result and `write_table`.
_WRITERS: dict[str, Callable[[Any, Any, str], object]] = {
    "output": lambda result, write, path: write(result.to_arrow(), path),
    "pairs": lambda result, write, path: write(result.pair_tables(), path, for_review=True),
    "merged": lambda result, write, path: write(result.merged_arrow(), path),
    "overruled": lambda result, write, path: write(result.overruled, path, for_review=True),
    "changes": lambda result, write, path: write(result.changes, path),
    "report": lambda result, write, path: result.report(path),
    "save": lambda result, write, path: result.save(path),
}


def matching_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that decide the clusters."""
    for option in reversed(_MATCHING_OPTIONS):
        option(command)
    return command


def _given(options: dict[str, Any]) -> dict[str, Any]:
    from mfdmatch.tables import ReadOptions

    source_of, read = click.get_current_context().get_parameter_source, options.pop("read")
    given = {
        name: value for name, value in options.items() if source_of(name) is click.core.ParameterSource.COMMANDLINE
    }
    return given if read == ReadOptions() else given | {"read": read}


def _check(paths: dict[str, str], files: list[str], options: dict[str, Any]) -> None:
    from mfdmatch.result import refuse_model
    from mfdmatch.tables import check_outputs
    from mfdmatch.tables.outputs import output_format

    if "save" in paths and options["method"] != "auto":
        raise refuse_model(options["method"])
    if paths.get("save") == "-":
        raise MfdmatchError("a model cannot go to standard output; give --save the name of a file")
    if "changes" in paths and options["previous"] is None:
        raise MfdmatchError("--changes lists the merges and splits since an earlier output; name that with --previous")
    if "report" in paths:
        from mfdmatch.review.report.page import check_report_name

        check_report_name(paths["report"])
    inputs = [*files, *(options[name] for name in ("rules", "labels", "model", "previous"))]
    if inputs.count("-") > 1:
        raise MfdmatchError("standard input (-) is named for two inputs; put one of them in a file")
    check_outputs([], inputs, others=paths.values())
    for name in paths.keys() - {"report", "save"}:
        output_format(paths[name])


def _write(result: Any, paths: dict[str, str]) -> None:
    from mfdmatch.tables import write_table

    if len(paths) == 1:
        write_table(result.to_arrow(), paths["output"])
        return
    from mfdmatch.results.together import write_together

    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: terminal.say(f"{'note':10}{message}")
        write_together([(path, partial(_WRITERS[name], result, write_table)) for name, path in paths.items()])


@click.command("link")
@click.argument("file")
@click.argument("file2", required=False)
@click.option("-o", "--output", metavar="OUT", help="Where to write; - for stdout.  [default: <stem>.linked.csv]")
@matching_options
@click.option("--report", metavar="R.html", help="A page to browse the clusters and label the least certain pairs.")
@click.option("--pairs", metavar="P.csv", help="List the matched rows in pairs, side by side.")
@click.option("--merged", metavar="M.csv", help="Write one row for each cluster.")
@click.option("--overruled", metavar="O.csv", help="List the pairs on which a rule or the scores gave way.")
@click.option("--changes", metavar="C.csv", help="List every merge and split since --previous.")
@click.option("--save", metavar="MODEL", help="Store what was fitted, for --model.")
@click.option("--scheduler", metavar="ADDRESS", help="Spread the job over a Dask cluster.")
@click.option("--timings", is_flag=True, help="Print the seconds that each stage took.")
@read_options
def command(file: str, file2: str | None, output: str | None, scheduler: str | None, **options: Any) -> None:
    """Find the rows that are the same thing, in one file or between two.

    Writes every row, unchanged and in order, with its cluster_id and match_score.
    """
    files, output = [file] if file2 is None else [file, file2], output or f"{stem_of(file)}.linked.csv"
    if scheduler is not None:
        from mfdmatch.distributed import link_files

        terminal.say(link_files(files, output, scheduler, **_given(options)))
        return
    from mfdmatch._native import use_threads
    from mfdmatch.api import link

    timings, options["output"] = options.pop("timings"), output
    paths = {name: path for name in _WRITERS if (path := options.pop(name)) is not None}
    _check(paths, files, options)
    with use_threads(options["threads"]):
        result = link(*files, **options)
        with result.stages("write", "writing"):
            _write(result, paths)
        terminal.say(result.summary)
    terminal.say(f"{'wrote':10}{', '.join(paths.values())}")
    for name, seconds in result.stages.items() if timings else ():
        terminal.say(f"stage {name} {seconds:.3f}")
