"""Markdown tables, printed a row at a time so that a long run shows its progress."""

import click


def header(*names: str) -> None:
    row(*names)
    row("---", *["---:"] * (len(names) - 1))


def row(*cells: object) -> None:
    click.echo("| " + " | ".join(map(str, cells)) + " |")
