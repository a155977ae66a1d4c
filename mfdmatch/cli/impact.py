"""`mfdmatch impact`"""

from collections.abc import Callable
from typing import Any

import click

from mfdmatch import terminal
from mfdmatch.cli.options import read_options


def study_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The options that `impact` and `simulate` share."""
    options = [
        click.option("-o", "--output", metavar="OUT.csv", help="Write the figures as a table; - is stdout."),
        click.option("--plot", metavar="PLOT.png", help="Draw them, as PNG, SVG or PDF."),
        click.option("--seed", type=int, default=0, show_default=True, metavar="N", help="Seed of all random choices."),
        click.option("--threads", type=int, metavar="N", help="Models trained at once.  [default: all cores]"),
    ]
    for option in reversed(options):
        option(command)
    return command


def run_study(study: Callable[[], Any], output: str | None, plot: str | None, inputs: list[str | None]) -> None:
    """Check the outputs before the long work; then print the report and write them."""
    from mfdmatch.ml.output import check_study_outputs

    check_study_outputs(output, plot, inputs)
    result = study()
    click.echo(result, err=output == "-")
    for path, write in ((output, result.to_csv), (plot, result.plot)):
        if path is not None:
            write(path)
            if path != "-":
                terminal.say(f"wrote {path}")


@click.command(short_help="Measure whether a column is worth deduplicating for a model.")
@click.argument("file")
@click.option("--target", required=True, metavar="COLUMN", help="The class labels to predict.")
@click.option("--column", required=True, metavar="COLUMN", help="The categories that may have duplicates.")
@click.option("--map", metavar="MAP.csv", help="Your own map.  [default: fitted on each fold's training rows]")
@click.option("--model", "models", multiple=True, metavar="NAME", help="lr, rf or mlp; repeatable.  [default: all]")
@click.option(
    "--encoder",
    "encodings",
    multiple=True,
    metavar="NAME",
    help="one-hot, similarity or string; repeatable.  [default: all]",
)
@click.option("--ignore", multiple=True, metavar="COLUMN", help="Not a feature; repeatable.")
@click.option("--keep", multiple=True, metavar="COLUMN", help="A feature, though it looks like an id; repeatable.")
@click.option("--classes", type=int, metavar="N", help="Use only the rows of the N commonest classes.")
@click.option("--folds", type=int, default=5, show_default=True, metavar="N", help="Folds of cross-validation.")
@click.option("--max-rows", type=int, default=100_000, show_default=True, metavar="N", help="Sample larger tables.")
@click.option("--paper", is_flag=True, help="Tune every model over the paper's grids. Much slower.")
@study_options
@read_options
def command(file: str, output: str | None, plot: str | None, **options: Any) -> None:
    """Is a column of FILE worth deduplicating for your model?

    Cross-validates classifiers of the target with the column raw, deduplicated and absent, and ends with a verdict.
    """
    from mfdmatch.ml.impact import impact

    run_study(lambda: impact(file, **options), output, plot, [file, options["map"]])
