"""Tables with known answers, taken through the pipeline as far as no network is needed, and kept on disk."""

import pickle
from dataclasses import dataclass, replace
from pathlib import Path
from zlib import crc32

import numpy as np

from benchmarks.training.tables import Recipe
from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.candidates import Blockers, find_candidates
from mfdmatch.pipeline.corpus import Corpus, has_pairs
from mfdmatch.pipeline.fit import training_sample
from mfdmatch.pipeline.job import Job, Labels, Rows, prepare
from mfdmatch.rules.parse import parse_rules
from mfdmatch.scoring.sample import Sample
from mfdmatch.scoring.teacher import Belief, has_large_clusters, match_rates_of
from mfdmatch.tables import read_table

_TOLERANCES = {
    "number": ["2%", "10%", "30%"],
    "date": ["3 days", "30 days"],
    "time": ["15 min", "45 min"],
    "datetime": ["15 min", "45 min"],
}
_MOST_CLUSTERED = 9500  # records; larger tables only train the networks that see a sample


@dataclass
class Case:
    name: str
    weight: float
    sample: Sample
    seeds: Belief
    entity: np.ndarray  # for each record
    corpus: Corpus | None  # only for the tables that are also clustered
    candidates: np.ndarray | None

    def worth(self, matches: float, records: int) -> float:
        """The weight of one pair, so that each table counts alike whatever its size, as it does in a mean F1."""
        return self.weight / max(min(matches, 15 * records), 0.03 * records, 4)


def _random_rules(job: Job, rng: np.random.Generator) -> str:
    fields = [field for field in job.schema if field.role == "evidence" and field.in_every_file]
    texts, lines = [field for field in fields if field.kind in ("text", "name", "code")], []
    for field in fields:
        if field.kind in _TOLERANCES and rng.random() < 0.7:
            left = f'"{texts[rng.integers(len(texts))].name}"' if texts and rng.random() < 0.6 else ""
            lines.append(f'{left} -> "{field.name}" within {rng.choice(_TOLERANCES[field.kind])}')
        if field.kind in ("text", "code") and rng.random() < 0.3:
            lines.append(f'let piece{len(lines)} = {rng.choice(["number", "part 1", "part 2"])} of "{field.name}"')
    if texts and rng.random() < 0.3:
        lines.append(f'weight "{texts[rng.integers(len(texts))].name}": {rng.choice([0.5, 1.5, 2])}')
    return "\n".join(lines)


def _case(recipe: Recipe) -> Case | None:
    rng = np.random.default_rng(crc32(recipe.name.encode()))
    if (data := recipe.make(rng)) is None:
        return None
    try:
        rows = Rows([read_table(table) for table in data.tables], [None] * len(data.tables))
        job = prepare(rows, parse_rules(recipe.rules.read_text() if recipe.rules else ""), Labels.none())
        if recipe.may_have_rules and rng.random() < 0.15:
            job = prepare(rows, parse_rules(_random_rules(job, rng)), Labels.none())
        if not has_pairs(job):
            return None
        sample, seeds = training_sample(corpus := Corpus(job))
    except MfdmatchError:  # random rules that do not fit, or files with nothing in common
        return None
    case = Case(recipe.name, recipe.weight, sample, seeds, data.entity[job.row_of_record], None, None)
    if job.records.size <= _MOST_CLUSTERED:
        case.corpus = corpus
        partners = np.bincount(case.entity)[case.entity] - 1.0
        kmeans = has_large_clusters(match_rates_of(partners, np.zeros(len(partners), bool)))
        if kmeans or sample.anchors < job.records.size:
            case.candidates = find_candidates(corpus, Blockers(neighbours=True, kmeans=kmeans))
        corpus.drop_index()
        # These have done their work, and would be most of the file.
        corpus.job, corpus.frequencies = replace(job, rows=Rows([], [])), replace(corpus.frequencies, counts=[])
    return case if len(sample.anchored) else None


def store(recipe: Recipe, folder: Path) -> Path | None:
    """The file of a recipe's case, which is made unless it is there; None if the recipe gives no usable table."""
    path = folder / f"{recipe.name}.pickle"
    if not path.exists():
        case = _case(recipe)
        path.write_bytes(pickle.dumps(case, pickle.HIGHEST_PROTOCOL) if case else b"")
    return path if path.stat().st_size else None


def load(path: Path) -> Case:
    return pickle.loads(path.read_bytes())
