"""Time each tool of the review loop from Python, on a small table and a large one."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import click

import mfdmatch
from benchmarks import folders, markdown
from mfdmatch.review.doubts import questions
from mfdmatch.tables import write_table

NEW_ROWS = 100
WARM_UP_ROWS = 15_000  # enough to load the kernels of a large job too


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    answer = work()
    return time.perf_counter() - start, answer


def measure(file: Path, entity: Any, scratch: Path) -> dict[str, str]:
    figures = {}

    def step(name: str, work: Callable[[], Any]) -> Any:
        seconds, answer = timed(work)
        figures[name] = f"{seconds:.2f} s"
        return answer

    def link(**options: Any) -> Any:
        result = mfdmatch.link(file, **options)
        write_table(result.to_arrow(), scratch / ("again.csv" if options else "out.csv"))
        return result

    result = step("`link`, read to written file", link)
    ids = result.outcome.job.rows.ids
    step("`explain`, the first pair", lambda: result.explain(ids[0].as_py(), ids[1].as_py()))
    step("`explain`, a later pair", lambda: result.explain(ids[2].as_py(), ids[3].as_py()))
    step("`--report`", lambda: result.report(scratch / "report.html"))
    figures["`--report`"] += f", {(scratch / 'report.html').stat().st_size / 1e6:.1f} MB"
    step("`--pairs`", lambda: write_table(result.pair_tables(), scratch / "pairs.csv", for_review=True))
    step("`--merged`", lambda: write_table(result.merged_arrow(), scratch / "merged.csv"))
    for kind in ("parquet", "jsonl", "xlsx"):
        step(f"`-o OUT.{kind}`", lambda kind=kind: write_table(result.to_arrow(), scratch / f"out.{kind}"))
    step("`to_pandas()`", result.to_pandas)
    step("`to_polars()`", result.to_polars)
    step("`evaluate`", lambda: str(mfdmatch.evaluate(scratch / "out.csv", next(file.parent.glob("truth.csv*")))))
    step("`--save`", lambda: result.save(scratch / "model"))
    asked = result.outcome.job.row_of_record[questions(result.outcome, 50)].tolist()
    labels = [(ids[a].as_py(), ids[b].as_py(), "same" if entity[a] == entity[b] else "different") for a, b in asked]
    step("`link --labels`, 50 of them", lambda: link(labels=labels))
    step("`link --previous`", lambda: link(previous=scratch / "out.csv"))
    step("`link --model`", lambda: link(model=scratch / "model"))
    rules = step("`suggest`", lambda: mfdmatch.suggest(file))
    names = [f'"{name}"' for name in result.outcome.job.plan.names]
    rules += f"{names[0]}, {names[1]} -> {', '.join(names[2:])}\n"  # at least one dependency, and often broken
    step("`check`", lambda: write_table(mfdmatch.check(file, rules).violations, scratch / "odd.csv", for_review=True))
    matcher = step("`Matcher`, building", lambda: mfdmatch.Matcher(scratch / "out.csv", scratch / "model"))
    new_rows = result.outcome.job.rows.tables[0].text.slice(0, NEW_ROWS).to_pylist()
    misspelt = result.outcome.job.plan.names[0]
    new_rows = [row | {misspelt: f"{row[misspelt]}x"} for row in new_rows]
    seconds = median(timed(lambda row=row: matcher.match(row))[0] for row in new_rows)
    return figures | {"`Matcher`, one new row (median)": f"{1000 * seconds:.1f} ms"}


@click.command()
@click.argument("data_folder", type=folders.EXISTING_FOLDER)
@click.argument("names", nargs=-1)
def main(data_folder: Path, names: tuple[str, ...]) -> None:
    """Time the one-file datasets NAMES in DATA_FOLDER; by default flights and people_1m. Imports are not counted."""
    columns = {}
    with TemporaryDirectory() as directory:
        scratch = Path(directory)
        for folder in folders.find(data_folder, names or ("flights", "people_1m")):
            data = folder.load()
            if len(data.tables) > 1:
                raise click.UsageError(f"{folder.name} has two files; name datasets that have one")
            if not columns:
                few = data.tables[0][:WARM_UP_ROWS].rename_axis("id")
                few.to_csv(scratch / "few.csv")
                few.assign(entity=data.entity[: len(few)]).to_csv(scratch / "truth.csv", columns=["entity"])
                measure(scratch / "few.csv", data.entity, scratch)
            columns[f"{folder.name}, {len(data.entity):,} rows"] = measure(folder.files[0], data.entity, scratch)
    markdown.header("", *columns)
    for name in next(iter(columns.values())):
        markdown.row(name, *(figures[name] for figures in columns.values()))


if __name__ == "__main__":
    main()
