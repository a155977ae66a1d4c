"""Tables with known answers, prepared as `link` prepares them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from zlib import crc32

import numpy as np
import pandas as pd

from benchmarks import folders, growth
from benchmarks.training.small_tables import families, few_dirty, handful, numbered
from datasets import citations, companies, flights, payments, people, products
from datasets.invented import table as invented
from datasets.invented.themes import THEMES
from datasets.layout import Dataset
from mfdmatch import MfdmatchError
from mfdmatch.evaluation.metrics import pairwise
from mfdmatch.pipeline.corpus import Corpus, has_pairs
from mfdmatch.pipeline.fit import training_sample
from mfdmatch.pipeline.job import Job, Labels, Rows, prepare
from mfdmatch.rules.parse import parse_rules
from mfdmatch.scoring.sample import Sample
from mfdmatch.tables import read_table

_TOLERANCES = {
    "number": ["2%", "10%", "30%"],
    "date": ["3 days", "30 days"],
    "time": ["15 min", "45 min"],
    "datetime": ["15 min", "45 min"],
}
_MOST_CLUSTERED = 110_000  # rows; larger tables only train the teacher, which sees a sample
_HANDFULS, _NUMBERED, _LOPSIDED, _SPARSE, _LARGE_ROWS = 3, 120, 30, 70, 120_000
# One customer's orders are no duplicates, yet one company's yearly figures are. Users bring more of the second kind.
_EVENTS = ("invented_orders", "invented_invoices", "invented_readings")


@dataclass
class Case:
    family: str
    weight: float
    corpus: Corpus | None  # None if it is too large to cluster here
    sample: Sample
    swaps: list[tuple[int, int]]
    entity: np.ndarray  # for each record
    has_duplicates: bool

    def worth(self, matches: float, records: int) -> float:
        """The weight of one pair, so that each table counts alike whatever its size."""
        least = 0.5 if self.has_duplicates or self.family.startswith("invented") else 0.04
        records = min(records, 2000) if self.sample.sought_out else records
        return self.weight / max(min(matches, 15 * records), least * records, 10)


def _random_rules(job: Job, rng: np.random.Generator) -> str:
    fields = [field for field in job.schema if field.role == "evidence" and field.in_every_file]
    texts, lines = [field for field in fields if field.kind in ("text", "name", "code")], []
    for field in fields:
        if field.kind in _TOLERANCES and rng.random() < 0.7:
            left = f'"{texts[rng.integers(len(texts))].name}"' if texts and rng.random() < 0.6 else ""
            lines.append(f'{left} -> "{field.name}" within {rng.choice(_TOLERANCES[field.kind])}')
        if field.kind in ("text", "code") and rng.random() < 0.3:
            lines.append(f'let piece{len(lines)} = {rng.choice(["number", "part 1", "part 2"])} of "{field.name}"')
    return "\n".join(lines)


def _case(data: Dataset | None, family: str, weight: float, rules: str | np.random.Generator = "") -> Case | None:
    if data is None:
        return None
    rows = Rows([read_table(table) for table in data.tables], [None] * len(data.tables))
    try:
        if not isinstance(rules, str):
            rules = _random_rules(prepare(rows, parse_rules(""), Labels.none()), rules)
        job = prepare(rows, parse_rules(rules), Labels.none())
        if not has_pairs(job):
            return None
        corpus = Corpus(job)
        sample, swaps = training_sample(corpus)
    except MfdmatchError:  # random rules that do not fit, or files with nothing in common
        return None
    corpus.drop_index()
    # Thousands of tables are held at once, and these counts have done their work.
    counts = [replace(column, grams=column.grams[:0].copy()) for column in corpus.frequencies.counts]
    corpus.frequencies = replace(corpus.frequencies, counts=counts)
    corpus.job = replace(job, rows=Rows([], []))
    duplicates = pairwise(data.entity, data.entity, data.side).true_pairs > 0
    kept = corpus if len(data.entity) <= _MOST_CLUSTERED else None
    weight *= 0.4 if family in _EVENTS else 1
    return (
        Case(family, weight, kept, sample, swaps, data.entity[job.row_of_record], duplicates)
        if len(sample.anchored)
        else None
    )


def family_of(folder: folders.Folder) -> str:
    return "people" if folder.name.startswith("people") else folder.family


def _from_folder(folder: folders.Folder, weight: float, whole: bool) -> list[Case | None]:
    data, family, rng = folder.load(), family_of(folder), np.random.default_rng(crc32(folder.name.encode()))
    if whole:
        with_rules = [_case(data, family, weight / 2, folder.rules.read_text())] if folder.rules else []
        return [_case(data, family, weight), *with_rules]
    cases = [_case(data, family, weight, rng if weight == 1 and rng.random() < 0.3 else "")]
    return cases + [_case(handful(data, rng), family, 0.25) for _ in range(_HANDFULS)]


def _large(generator) -> list[Case | None]:
    data = generator.generate(replace(generator.SHAPE, rows=_LARGE_ROWS), seed=5)
    return [_case(data, f"synthetic_{generator.__name__.split('.')[1]}", 2)]


def _lopsided(seed: int) -> list[Case | None]:
    """A table in which one entity has a large share of the rows, and one in which one value has."""
    rng, generator = np.random.default_rng(seed), (people, companies, citations, people, flights)[seed % 5]
    rows = int(np.exp(rng.uniform(5, 10.3)))
    copies = int(rows * rng.uniform(0.05, 0.9))
    others = generator.generate(replace(generator.SHAPE, rows=rows - copies + 5), seed=seed)
    one = replace(generator.SHAPE, rows=copies, cluster_size=copies, distribution="fixed")
    giant = generator.generate(one, rng.uniform(0.7, 2), seed + 1000)
    table = pd.concat([*others.tables, *giant.tables], ignore_index=True)
    both = Dataset([table], [np.concatenate([others.entity, np.full(copies, rows + 5)])])
    return [_case(both, "lopsided", 1), _case(growth.skewed(rows, rng), "lopsided", 1) if seed % 3 == 0 else None]


def _sparse(seed: int) -> list[Case | None]:
    """A table of some size with few duplicates or none, as most working tables are."""
    rng = np.random.default_rng(seed)
    rows, generator = (
        int(np.exp(rng.uniform(9.2, 10.8))),
        (people, companies, people, products, citations, payments)[seed // 2 % 6],
    )
    if seed % 2:
        data = invented.generate(sorted(THEMES)[seed // 2 % len(THEMES)], rows, 5000 + seed)
    else:
        data = generator.generate(
            replace(generator.SHAPE, rows=rows, files=1, cluster_size=1.5), rng.uniform(0.4, 1.5), seed
        )
    repeated = rng.random(data.entity.max() + 1) < rng.choice([0, 0.005, 0.01, 0.03, 0.06, 0.15])
    kept = np.flatnonzero(repeated[data.entity] | ~pd.Series(data.entity).duplicated())
    return [_case(data.take([kept]), "invented_sparse" if seed % 2 else "sparse", 2)]


def case_makers(real: Path, stress: Path, training: Path) -> Iterator[Callable[[], list[Case | None]]]:
    """Real tables are few, so each counts for many generated ones."""
    for root, weight in ((real, 36), (stress, 2), (training, 1)):
        for folder in folders.find(root):
            if not folder.name.endswith("--whole"):
                yield partial(_from_folder, folder, weight, root is real)
    for generator in (citations, companies, flights, payments, people, products):
        yield partial(_large, generator)
    yield from (partial(_lopsided, seed) for seed in range(_LOPSIDED))
    yield from (partial(_sparse, seed) for seed in range(_SPARSE))
    for seed in range(_NUMBERED):
        yield lambda seed=seed: [_case(numbered(np.random.default_rng(seed)), "numbered", 0.25)]
        yield lambda seed=seed: [_case(few_dirty(np.random.default_rng(seed)), "few_dirty", 0.6)]
        yield lambda seed=seed: [_case(families(np.random.default_rng([seed, at])), "families", 0.4) for at in (0, 1)]
