"""How time and memory grow with the rows, on generated people and on hard shapes."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import pandas as pd
from faker.providers.lorem.en_US import Provider as Words

from benchmarks import markdown
from benchmarks.folders import Folder
from benchmarks.processes import TIMEOUT_SECONDS, Run, describe_stages, f1_of, link_command, measure, median_run
from datasets import noise, people
from datasets.layout import Dataset

Rng = np.random.Generator
_COLUMNS = 200
_CELL_BYTES = 5000


def plain(rows: int, rng: Rng) -> Dataset:
    return people.generate(replace(people.SHAPE, rows=rows))


def skewed(rows: int, rng: Rng) -> Dataset:
    """Half of the rows have one surname, one city and one phone number."""
    data = plain(rows, rng)
    common = (rng.random(rows) < 0.5)[data.entity]
    data.tables[0].loc[common, ["surname", "city", "phone"]] = ["Smith", "Springfield", "2025550143"]
    return data


def giant_cluster(rows: int, rng: Rng) -> Dataset:
    """Half of the rows are one person, each with slips of its own."""
    others, copies = plain(rows - rows // 2, rng), rows // 2
    person = people.generate(
        replace(people.SHAPE, rows=copies, cluster_size=copies, distribution="fixed"), 2, 1, moves=0
    )
    table = pd.concat([*others.tables, *person.tables], ignore_index=True)
    return Dataset([table], [np.concatenate([others.entity, np.full(copies, rows)])]).shuffled(rng)


def wide(rows: int, rng: Rng) -> Dataset:
    """200 columns of numbers, words and codes, with from 2 to a million values each."""
    data = plain(rows, rng)
    words, extra = noise.text(Words.word_list), {}
    for number in range(_COLUMNS - data.tables[0].shape[1]):
        values = rng.integers(0, int(2 * 500_000 ** rng.random()), rows)[data.entity]
        if number % 3 == 0:
            column = noise.text(values)
        else:
            column = words.take(values % len(words)) if number % 3 == 1 else noise.join("K-", noise.digits(values, 6))
        extra[f"field_{number}"] = noise.spoil(column, 0.03, 0.2, rng).to_pandas()
    return replace(data, tables=[pd.concat([data.tables[0], pd.DataFrame(extra)], axis=1)])


def long_text(rows: int, rng: Rng) -> Dataset:
    """A note of 5 kB in each row; duplicates share nine tenths of theirs."""
    data = plain(rows, rng)
    sentences = noise.text([" ".join(rng.choice(Words.word_list, 20))[:99] + "." for _ in range(20_000)])
    parts = []
    for _ in range(_CELL_BYTES // 100):
        own, other = rng.integers(0, len(sentences), (2, rows))
        parts.append(sentences.take(np.where(rng.random(rows) < 0.05, other, own[data.entity])))
    return replace(data, tables=[data.tables[0].assign(notes=noise.join(*parts).to_pandas())])


def unequal_files(rows: int, rng: Rng) -> Dataset:
    """A file of 1,000 rows, and one of all the rest."""
    small = min(1000, rows)
    return people.generate(replace(people.SHAPE, rows=small + rows, files=2, balance=rows / small))


SHAPES: dict[str, tuple[Callable[[int, Rng], Dataset], tuple[int, ...]]] = {
    "people": (plain, (100_000, 1_000_000, 10_000_000)),
    "skewed": (skewed, (100_000, 1_000_000)),
    "giant_cluster": (giant_cluster, (20_000, 200_000)),
    "wide": (wide, (10_000, 100_000)),
    "long_text": (long_text, (10_000, 100_000)),
    "unequal_files": (unequal_files, (100_000, 1_000_000)),
}


def generated(shape: str, rows: int, cache: Path) -> Folder:
    path = cache / f"{shape}_{rows}"
    if not path.exists():
        partial = path.with_suffix(".partial")  # an interrupted run must not leave half a dataset in the cache
        SHAPES[shape][0](rows, np.random.default_rng(1)).write(partial)
        partial.rename(path)
    return Folder(path)


@click.command()
@click.option("--shape", "shapes", multiple=True, type=click.Choice(list(SHAPES)), help="Repeatable.  [default: all]")
@click.option("--rows", "sizes", multiple=True, type=click.IntRange(10), help="Repeatable.  [default: by shape]")
@click.option("--cache", type=click.Path(file_okay=False, path_type=Path), help="Keep the generated files here.")
@click.option("--repeats", default=1, show_default=True, type=click.IntRange(1), help="Timed runs of each.")
@click.option("--timeout", default=TIMEOUT_SECONDS, show_default=True, help="Seconds after which a run has failed.")
def main(shapes: tuple[str, ...], sizes: tuple[int, ...], cache: Path | None, repeats: int, timeout: float) -> None:
    """Link each shape at each size, and print time and peak memory, with their ratios to the size before."""
    markdown.header("shape", "rows", "seconds", "time ratio", "peak MB", "memory ratio", "F1")
    notes, failures = [], []
    with TemporaryDirectory() as scratch:
        out, cache = Path(scratch, "out.csv"), cache or Path(scratch)
        for shape in shapes or SHAPES:
            measure(link_command(generated(shape, 2000, cache), out), timeout)  # compiles the kernels
            before: Run | None = None
            for rows in sorted(sizes) or SHAPES[shape][1]:
                folder = generated(shape, rows, cache)
                try:
                    run = median_run([measure(link_command(folder, out), timeout) for _ in range(repeats)])
                except click.ClickException as failure:
                    markdown.row(shape, f"{rows:,}", "failed", "", "", "", "")
                    failures.append(failure.message)
                    break
                slower = f"{run.seconds / before.seconds:.1f}x" if before else ""
                larger = f"{run.megabytes / before.megabytes:.1f}x" if before else ""
                f1 = f"{f1_of(out, folder):.4f}"
                markdown.row(shape, f"{rows:,}", f"{run.seconds:.2f}", slower, f"{run.megabytes:,.0f}", larger, f1)
                notes.append(f"- {shape}, {rows:,} rows: {describe_stages(run)}")
                before = run
    click.echo("\n".join(["\nSeconds by stage:\n", *notes]))
    if failures:
        raise click.ClickException("\n".join(failures))


if __name__ == "__main__":
    main()
