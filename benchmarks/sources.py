"""Time `mfdmatch.link` on one table given as each kind of source."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import polars as pl
import pyarrow.parquet as pq

import mfdmatch
from benchmarks import markdown
from mfdmatch.tables import read_table


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
def main(file: str) -> None:
    """Link FILE, a CSV file, from Python as each kind of source, up to the result as a table. The best of two runs."""
    cells = read_table(file).cells
    markdown.header("source", "seconds", "against CSV")
    with TemporaryDirectory() as scratch:
        parquet = Path(scratch, "table.parquet")
        pq.write_table(cells, parquet)
        sources = {"CSV": file, "Parquet": parquet, "Arrow": cells, "polars": pl.from_arrow(cells)}
        sources |= {"pandas": cells.to_pandas(), "pandas, object columns": cells.to_pandas().astype(object)}
        best: dict[str, float] = {}
        for name, source in sources.items():
            for _ in range(2):
                start = time.perf_counter()
                result = mfdmatch.link(source)
                (result.to_pandas if "pandas" in name else result.to_arrow)()
                best[name] = min(best.get(name, float("inf")), time.perf_counter() - start)
                del result
            markdown.row(name, f"{best[name]:.2f}", f"{best[name] / best['CSV']:.2f}x")


if __name__ == "__main__":
    main()
