from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from rapidfuzz.distance import OSA

from benchmarks.folders import Folder
from datasets import citations, companies, flights, noise, payments, people, products
from datasets.generator import command
from datasets.shape import DISTRIBUTIONS, Shape
from mfdmatch.evaluation.metrics import pairwise

GENERATORS = [citations, companies, flights, payments, people, products]


@pytest.mark.parametrize("files", [1, 2])
@pytest.mark.parametrize("generator", GENERATORS)
def test_the_command_writes_what_the_seed_generates(generator, files, tmp_path):
    arguments = [str(tmp_path), "--rows", "150", "--files", str(files), "--seed", "3"]
    assert CliRunner().invoke(command(generator.generate, generator.SHAPE), arguments).exit_code == 0
    written, shape = Folder(tmp_path).load(), replace(generator.SHAPE, rows=150, files=files)
    again = generator.generate(shape, seed=3)
    assert [table.to_numpy().tolist() for table in written.tables] == [t.to_numpy().tolist() for t in again.tables]
    quality = pairwise(written.entity, again.entity, written.side)
    assert quality.f1 == 1 and quality.true_pairs > 0
    assert len(written.entity) == 150 and Folder(tmp_path).truth().index.is_unique
    assert not generator.generate(shape, seed=4).tables[0].equals(again.tables[0])


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_clusters_have_the_mean_size_asked_for(distribution):
    entity, _ = Shape(rows=50_000, cluster_size=4, distribution=distribution).draw(np.random.default_rng(0))
    assert np.bincount(entity).mean() == pytest.approx(4, rel=0.08)


def test_two_files_have_the_overlap_and_cardinality_asked_for():
    entity, side = Shape(rows=3000, files=2, cardinality="n:1", overlap=0.4, balance=4).draw(np.random.default_rng(0))
    left, right = entity[side == 0], entity[side == 1]
    assert len(set(left)) < len(left) and len(set(right)) == len(right)
    assert len(set(left) & set(right)) / len(set(left)) == pytest.approx(0.4, abs=0.01)


def test_a_typo_is_one_edit_and_spares_short_cells():
    words = ["Chicago", "", "ab", "20481"] * 200
    spoilt = noise.typos(noise.text(words), 1.0, np.random.default_rng(0)).to_pylist()
    assert list(map(OSA.distance, words, spoilt)) == [1, 0, 0, 1] * 200


def test_people_without_errors_are_exact_copies_among_households():
    data = people.generate(Shape(rows=2000), errors=0)
    distinct = data.tables[0].drop_duplicates()
    assert len(distinct) == len(set(data.entity))
    assert distinct.duplicated(["surname", "street"]).sum() > 100


def test_the_sample_flights_have_a_truth_for_each_row():
    sample, truth = (
        pd.read_csv(Path(flights.__file__).with_name(f"{name}.csv")) for name in ("flights", "flights_truth")
    )
    assert list(sample) == ["id", *flights.generate(Shape(rows=2)).tables[0]]
    assert sample["id"].equals(truth["id"])
