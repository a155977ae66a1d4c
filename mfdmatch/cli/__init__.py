"""The command line. Each command is `command` in a module here, and imports its work only when run."""

import sys
from contextlib import nullcontext
from importlib import import_module
from typing import Any

import click

from mfdmatch import __version__, terminal
from mfdmatch.cli import failures
from mfdmatch.cli.process import one_job

COMMANDS = [
    "link",
    "join",
    "review",
    "explain",
    "check",
    "suggest",
    "evaluate",
    "categories",
    "apply",
    "impact",
    "simulate",
]


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"mfdmatch.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # caught here, before click turns it into its own exit
            failures.stop()

    def main(self, *arguments: Any, **options: Any) -> Any:  # type: ignore[override]
        with failures.reported():
            return super().main(*arguments, **options)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="mfdmatch")
def cli() -> None:
    """Find duplicate rows and duplicate categories, with no labels."""


def main() -> None:
    is_local = not any(word.startswith("--scheduler") for word in sys.argv)
    with one_job() if is_local and sys.argv[1:2] in (["link"], ["join"], ["categories"]) else nullcontext():
        terminal.show_progress()
        terminal.print_any_text()
        failures.unwind_on_signals()
        cli(prog_name="mfdmatch", windows_expand_args=False)  # a pattern is one table, and `*` may be a column's name
