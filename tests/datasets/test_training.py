from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import mfdmatch
from benchmarks import folders, held_out
from benchmarks.training import cases, stages, tables
from datasets import people
from datasets.shape import Shape
from mfdmatch.evaluation.metrics import pairwise


@pytest.fixture
def root(tmp_path):
    for folder in ("town", "name_joins/task", "planted/list_pkg_a", "lookalikes/twins"):
        people.generate(Shape(rows=300)).write(tmp_path / folder)
    (tmp_path / "clean").mkdir()
    people.generate(Shape(rows=60, cluster_size=1)).tables[0].to_csv(tmp_path / "clean/list_pkg_a.csv", index=False)
    return tmp_path


def test_every_table_cut_from_a_dataset_is_held_out_with_it(root):
    family_of = {recipe.name: recipe.family for recipe in tables.recipes(root)}
    assert {family for name, family in family_of.items() if name.startswith("town")} == {"town"}
    assert {family for name, family in family_of.items() if "list_pkg" in name} == {"package_pkg"}
    assert set(family_of.values()) == {"town", "task", "package_pkg", tables.GENERATED}
    assert held_out.fold_of_families(root, 2).keys() == {"town", "task", "package_pkg", "twins"}
    assert folders.family_of("flights_blind--3") == folders.family_of("flights")


def test_networks_fitted_through_the_pipeline_find_duplicates(tmp_path, monkeypatch):
    def make(size, rng):
        return people.generate(Shape(rows=250, cluster_size=size), seed=int(rng.integers(99)))

    monkeypatch.setattr(stages, "SHAPES", {name: replace(shape, steps=300) for name, shape in stages.SHAPES.items()})
    paths = [cases.store(tables.Recipe(str(size), "", 1, partial(make, size)), tmp_path) for size in (1.3, 2, 3, 4)]
    stages.write_networks(stages.fit_networks({path: stages.first_examples(path) for path in paths}), tmp_path / "n")
    data = make(2.5, np.random.default_rng(0))
    with held_out.networks_in(tmp_path / "n"):
        assert pairwise(mfdmatch.link(*data.tables).cluster_ids, data.entity).f1 > 0.9
