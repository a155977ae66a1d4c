"""mfdmatch review"""

import os
import shlex
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from mfdmatch import terminal
from mfdmatch.cli.link import matching_options
from mfdmatch.cli.options import read_options, stem_of
from mfdmatch.errors import MfdmatchError

if TYPE_CHECKING:
    from flask import Blueprint

    from mfdmatch.pipeline.job import Labels
    from mfdmatch.pipeline.outcome import Outcome
    from mfdmatch.review.app.server import LocalServer
    from mfdmatch.review.app.session import Session
    from mfdmatch.review.app.snapshot import LinkResult

_LONGEST_STEM = 120
_BEYOND_RELINK = ("method", "model", "previous")  # with any of these, each answer runs the whole job again
_ONLY_FOR_ROWS = (*_BEYOND_RELINK, "on", "id", "blocker", "threshold", "cardinality", "labels", "frozen", "threads")


def _default_labels(files: tuple[str, ...]) -> str:
    """Named after every file, so that another job in this folder never takes up these answers."""
    stem = "+".join(map(stem_of, files))
    if "-" in files or len(stem.encode(errors="replace")) > _LONGEST_STEM:
        raise MfdmatchError("name the file that your answers are to be saved in, with --labels L.csv")
    return f"{stem}.labels.csv"


def _get_ready(outcome: "Outcome") -> None:
    if outcome.teaching:
        outcome.teaching.prepare()


def open_session(files: tuple[str, ...], labels: str, rules: Any, model: Any, read: Any, **options: Any) -> "Session":
    from mfdmatch._native import use_threads
    from mfdmatch.api import link, read_rows
    from mfdmatch.pipeline.options import Options
    from mfdmatch.pipeline.relink import relink
    from mfdmatch.pipeline.timing import Stages
    from mfdmatch.result import Result
    from mfdmatch.review.app.answer_file import AnswerFile, check_labels_name
    from mfdmatch.review.app.session import Session
    from mfdmatch.review.labels import as_triples
    from mfdmatch.tables import check_outputs, read_table

    check_labels_name(labels)
    check_outputs([labels], [*files, rules, model, options["previous"]])
    with use_threads(options["threads"]):
        rows, rules, options["model"] = read_rows(files, rules, options["id"], model, read, options["on"])
        answers = AnswerFile(labels, rows)
        options["previous"] = options["previous"] and read_table(options["previous"])

        can_relink = all(options[name] in (None, "auto") for name in _BEYOND_RELINK)

        def link_anew(marked: "Labels") -> Result:
            return link(*rows.tables, rules=rules, labels=as_triples(marked, rows), **options)

        def link_again(result: "LinkResult", marked: "Labels") -> Result:
            if not can_relink:
                return link_anew(marked)
            with use_threads(options["threads"]):
                _get_ready(result.outcome)  # again, if an answer parted identical rows
                chosen, stages = Options(**{own.name: options[own.name] for own in fields(Options)}), Stages()
                return Result(relink(result.outcome, marked, chosen, stages), stages, labels=marked)

        result = link_anew(answers.labels)
        if can_relink:
            terminal.progress("getting ready to link again")
            _get_ready(result.outcome)
        terminal.progress("indexing the rows")
        return Session(result, answers, link_again)


def _refuse_unused(is_for_map: bool) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        if context.get_parameter_source(option.name or "") is not ParameterSource.COMMANDLINE:
            continue
        if is_for_map and option.name in _ONLY_FOR_ROWS:
            raise MfdmatchError(f"{option.opts[0]} is for reviewing rows; leave it out, or leave out --column")
        if not is_for_map and option.name == "map_file":
            raise MfdmatchError("--map is for reviewing categories; name their column with --column")


def _serve(server: "LocalServer", routes: "Blueprint", saving: str, no_browser: bool) -> None:
    terminal.hide_progress()
    terminal.say(f"{'review':10}{server.address}")
    terminal.say(f"{'answers':10}{saving}; Ctrl-C stops")
    if not no_browser:
        server.open_browser()
    server.serve(routes)


def _review_map(
    files: tuple[str, ...], columns: tuple[str, ...], path: str | None, port: int, no_browser: bool, options: Any
) -> None:
    from mfdmatch.categories import dedupe_table
    from mfdmatch.review.app.map_routes import map_routes
    from mfdmatch.review.app.map_session import MapSession
    from mfdmatch.review.app.server import LocalServer
    from mfdmatch.tables import check_outputs, read_table

    if len(files) > 1:
        raise MfdmatchError("--column reviews the categories of one file; name one, or a pattern such as 'data/*.csv'")
    file, rules = files[0], options["rules"]
    if path == "-" or (file == "-" and not path):
        raise MfdmatchError("name the file that the map is to be saved in, with --map MAP.csv")
    path = path or f"{stem_of(file)}.map.csv"
    check_outputs([path], [file, rules])
    with LocalServer(port) as server:
        table = read_table(file, options["read"])
        session = MapSession(dedupe_table(table, columns, rules=rules and Path(rules)), path, table.column_name)
        saving = f"{'carrying on from' if session.is_saved else 'will be saved to'} {path}"
        _serve(server, map_routes(session, Path(table.name).name), saving, no_browser)
    if session.is_saved:
        terminal.say(f"{'saved':10}{path}; next, run {shlex.join(['mfdmatch', 'apply', file, '--map', path])}")


@click.command("review")
@click.argument("files", nargs=-1, required=True, metavar="FILE [FILE ...]")
@matching_options
@click.option("--column", "-c", "columns", multiple=True, help="Review this column's categories instead; repeatable.")
@click.option("--map", "map_file", metavar="MAP", help="With --column, the map.  [default: FILE's stem + .map.csv]")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="[default: any free port]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@read_options
def command(
    files: tuple[str, ...],
    labels: str | None,
    columns: tuple[str, ...],
    map_file: str | None,
    port: int,
    no_browser: bool,
    **options: Any,
) -> None:
    """Check and correct the clusters, or a column's categories, in your browser.

    Runs the same job as `link`, and links again as you answer. Each answer is saved at once to --labels, by default
    <stem>.labels.csv, and the same command carries on from there. The app serves only this machine.

    With --column it shows what `categories` would merge, to accept, refuse or rename, and saves a map for `apply`.
    """
    _refuse_unused(bool(columns))
    if columns:
        return _review_map(files, columns, map_file, port, no_browser, options)
    from mfdmatch.review.app.routes import linking_routes
    from mfdmatch.review.app.server import LocalServer

    labels = labels or _default_labels(files)
    with LocalServer(port) as server:
        session = open_session(files, labels, **options)
        routes = linking_routes(session, stem_of(files[0]))
        so_far = f"carrying on from the {terminal.counted(len(session.answers), 'label')} in"
        _serve(server, routes, f"{so_far if len(session.answers) else 'will be saved to'} {labels}", no_browser)
    if saved := len(session.answers):
        terminal.say(f"{'saved':10}{terminal.counted(saved, 'label')}; give `link` --labels {shlex.quote(labels)}")
    if session.is_linking:
        os._exit(0)  # a normal exit would wait for running kernels
