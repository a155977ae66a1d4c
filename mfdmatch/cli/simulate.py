"""`mfdmatch simulate`"""

from typing import Any

import click

from mfdmatch.cli.impact import run_study, study_options


def _numbers(context: click.Context, parameter: click.Parameter, text: str | None) -> list[float] | None:
    if text is None:
        return None
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a list of numbers, such as 1000,3000") from None
    return [int(number) if number.is_integer() else number for number in numbers]


@click.command(short_help="Simulate what duplicate categories cost a classifier.")
@click.option(
    "--scenario",
    "scenarios",
    multiple=True,
    default=["alla"],
    show_default=True,
    metavar="NAME",
    help="alla (a random rule on all columns), hyperplane or all; repeatable.",
)
@click.option(
    "--sweep",
    "sweeps",
    multiple=True,
    default=["rows"],
    show_default=True,
    metavar="NAME",
    help="The factor to vary: rows, entities, occurrence, set-size, zipf, needle, "
    "test-entities, test-occurrence, relevant, noisy or all; repeatable.",
)
@click.option("--values", callback=_numbers, metavar="X,Y,...", help="The values to sweep over.")
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="NAME",
    help="lr, shallow-dt, hicap-rf, locap-mlp or hicap-mlp; repeatable.  [default: all]",
)
@click.option("--encoder", "encodings", multiple=True, metavar="NAME", help="one-hot or string.  [default: both]")
@click.option("--rows", type=int, metavar="N", help="Training rows.  [default: 3000]")
@click.option("--entities", type=float, metavar="PERCENT", help="Entities that have duplicates.  [default: 30]")
@click.option("--occurrence", type=float, metavar="PERCENT", help="Their rows that are duplicates.  [default: 25]")
@click.option("--set-size", type=int, metavar="N", help="Duplicates of each such entity.  [default: 1]")
@click.option("--datasets", type=int, metavar="N", help="Clean tables at each point.  [default: 5]")
@click.option("--copies", type=int, metavar="N", help="Dirty copies of each clean table.  [default: 2]")
@click.option("--paper", is_flag=True, help="The paper's 100 clean tables with 10 dirty copies each.")
@study_options
def command(output: str | None, plot: str | None, **options: Any) -> None:
    """Train models on synthetic tables with and without duplicate categories, and show the accuracy lost."""
    from mfdmatch.ml.simulation import simulate

    run_study(lambda: simulate(**options), output, plot, [])
