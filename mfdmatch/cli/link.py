"""mfdmatch link"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import click

from mfdmatch import terminal
from mfdmatch.cli.options import read_options, stem_of
from mfdmatch.errors import MfdmatchError
from mfdmatch.options import BLOCKERS, CARDINALITIES, METHODS


def _or_none(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...] | None:
    return values or None


_MATCHING_OPTIONS = {
    "on": click.option(
        "--on",
        multiple=True,
        callback=_or_none,
        metavar="COLUMN",
        help="Only these columns are evidence; repeatable. A=B if two files name one differently.",
    ),
    "rules": click.option("--rules", metavar="R.mfd", help="A rules file."),
    "id": click.option(
        "--id", multiple=True, metavar="COLUMN", help="The id column; once for each file if they name it differently."
    ),
    "method": click.option("--method", type=click.Choice(METHODS), default="auto", help="How pairs are scored."),
    "blocker": click.option(
        "--blocker", type=click.Choice(BLOCKERS), default="auto", help="How candidate pairs are found."
    ),
    "threshold": click.option("--threshold", type=click.FloatRange(0, 1), help="The score at which clusters merge."),
    "cardinality": click.option(
        "--cardinality",
        type=click.Choice(CARDINALITIES),
        default="auto",
        help="With two files, the rows of the first : of the second that one cluster may have.",
    ),
    "labels": click.option("--labels", metavar="L.csv", help="Pairs marked same or different: left_id,right_id,label."),
    "model": click.option("--model", metavar="MODEL", help="Use a saved model and its rules, and fit nothing."),
    "previous": click.option("--previous", metavar="OUT", help="Keep the cluster ids of an earlier output."),
    "frozen": click.option(
        "--frozen", is_flag=True, help="Rows of --previous keep their cluster_id without exception."
    ),
    "threads": click.option("--threads", type=click.IntRange(1), metavar="N", help="[default: all cores]"),
}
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


def chosen_options(*names: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Add some of the options that decide the clusters."""

    def add(command: Callable[..., Any]) -> Callable[..., Any]:
        for name in reversed(names):
            _MATCHING_OPTIONS[name](command)
        return command

    return add


matching_options = chosen_options(*_MATCHING_OPTIONS)


def _given(options: dict[str, Any]) -> dict[str, Any]:
    from mfdmatch.tables import ReadOptions

    source_of, read = click.get_current_context().get_parameter_source, options.pop("read")
    given = {
        name: value for name, value in options.items() if source_of(name) is click.core.ParameterSource.COMMANDLINE
    }
    return given if read == ReadOptions() else given | {"read": read}


def check_paths(paths: dict[str, str], files: Sequence[str], options: dict[str, Any]) -> None:
    """Refuse, before the work, the outputs that could not be written after it."""
    from mfdmatch.result import refuse_model
    from mfdmatch.tables import check_outputs
    from mfdmatch.tables.outputs import output_format

    if "save" in paths and options.get("method", "auto") != "auto":
        raise refuse_model(options["method"])
    if paths.get("save") == "-":
        raise MfdmatchError("a model cannot go to standard output; give --save the name of a file")
    if "changes" in paths and options["previous"] is None:
        raise MfdmatchError("--changes lists the merges and splits since an earlier output; name that with --previous")
    if "report" in paths:
        from mfdmatch.review.report.page import check_report_name

        check_report_name(paths["report"])
    inputs = [*files, *(options.get(name) for name in ("rules", "labels", "model", "previous"))]
    if inputs.count("-") > 1:
        raise MfdmatchError("standard input (-) is named for two inputs; put one of them in a file")
    check_outputs([], inputs, others=paths.values())
    for name in paths.keys() - {"report", "save"}:
        output_format(paths[name])


@contextmanager
def _notes_shown() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: terminal.say(f"{'note':10}{message}")
        yield


def write_all(writers: list[tuple[str, Callable[[str], object]]]) -> None:
    """Write each path with its writer: all of them or none."""
    if len(writers) == 1:
        writers[0][1](writers[0][0])
        return
    from mfdmatch.results.together import write_together

    with _notes_shown():
        write_together(writers)


def say_written(paths: dict[str, str], stages: dict[str, float]) -> None:
    terminal.say(f"{'wrote':10}{', '.join(paths.values())}")
    for name, seconds in stages.items():
        terminal.say(f"stage {name} {seconds:.3f}")


@click.command("link")
@click.argument("files", nargs=-1, required=True, metavar="FILE [FILE ...]")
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
def command(files: tuple[str, ...], output: str | None, scheduler: str | None, **options: Any) -> None:
    """Find the rows that are the same thing, in one file, between two, or within and across more.

    Writes every row, unchanged and in order, with its cluster_id and match_score.
    """
    output = output or f"{stem_of(files[0])}.linked.csv"
    if scheduler is not None:
        from mfdmatch.distributed import link_files

        given = _given(options)
        check_paths({name: given[name] for name in _WRITERS if name in given}, files, options)
        with _notes_shown():
            terminal.say(link_files(list(files), output, scheduler, **given))
        return
    from mfdmatch._native import use_threads
    from mfdmatch.api import link
    from mfdmatch.tables import write_table
    from mfdmatch.tables.outputs import fitting_inputs

    timings, options["output"] = options.pop("timings"), output
    paths = {name: path for name in _WRITERS if (path := options.pop(name)) is not None}
    check_paths(paths, files, options)
    with use_threads(options["threads"]):
        result = link(*fitting_inputs(output, files, options["read"]), **options)
        with result.stages("write", "writing"):
            write_all([(path, partial(_WRITERS[name], result, write_table)) for name, path in paths.items()])
        terminal.say(result.summary)
    say_written(paths, result.stages if timings else {})
