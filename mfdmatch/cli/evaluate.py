"""`mfdmatch evaluate`."""

from typing import Any

import click

from mfdmatch.cli.options import read_options


@click.command("evaluate", short_help="Measure a result against known answers.")
@click.argument("result")
@click.option("--truth", required=True, metavar="FILE", help="Columns id,entity, or the two ids of each true pair.")
@click.option(
    "--id",
    "ids",
    multiple=True,
    metavar="COLUMN",
    help="Id column of RESULT; give it twice if two files name it differently.  [default: id, or the row number]",
)
@click.option("--pairs", metavar="FILE", help="Sweep and calibrate the pairs that `link --pairs` wrote.")
@click.option("--worst", default=3, show_default=True, type=click.IntRange(0), help="Mistakes of each kind to list.")
@click.option("--mistakes", metavar="FILE", help="Also write the listed mistakes, with every column, to this file.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the report.")
@read_options
def command(
    result: str,
    truth: str,
    ids: tuple[str, ...],
    pairs: str | None,
    worst: int,
    mistakes: str | None,
    as_json: bool,
    read: Any,
) -> None:
    """Measure RESULT, the output of `mfdmatch link`, against the truth.

    Prints pairwise and B-cubed precision, recall and F1, a threshold sweep, the calibration of match_score and the
    worst mistakes. The options for reading a file apply to the truth.
    """
    import json

    import pyarrow as pa

    from mfdmatch.evaluation.api import evaluate
    from mfdmatch.tables import check_outputs, write_table

    check_outputs([mistakes] if mistakes else [], [path for path in (result, truth, pairs) if path])
    evaluation = evaluate(result, truth, id=ids, pairs=pairs, worst=worst, read=read)
    if mistakes:
        write_table(pa.Table.from_pandas(evaluation.mistakes, preserve_index=False), mistakes, for_review=True)
    click.echo(json.dumps(evaluation.to_dict(), indent=2) if as_json else evaluation, err=mistakes == "-")
