import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from benchmarks import folders, training_tables
from datasets import people
from datasets.invented import mess
from datasets.invented.table import generate
from datasets.invented.themes import THEMES
from datasets.layout import Dataset
from datasets.shape import Shape


@pytest.mark.parametrize("theme", THEMES)
def test_strangers_are_hardly_ever_identical(theme):
    data = generate(theme, 300, seed=list(THEMES).index(theme), duplicates=False)
    assert len(set(data.entity)) == len(data.tables[0]) == 300
    assert data.tables[0].duplicated().mean() < 0.02


def test_the_seed_fixes_the_table():
    first, again, other = (generate("tracks", 100, seed).tables[0] for seed in (1, 1, 2))
    assert first.equals(again) and not first.equals(other)


def test_two_files_share_columns_and_entities():
    data = generate("products", 400, seed=3, files=2)
    assert list(data.tables[0]) == list(data.tables[1])
    assert np.isin(*data.entities).any()


def test_misplacing_loses_no_word():
    table = pd.DataFrame({"title": ["one two"] * 200, "artist": ["three"] * 200})
    moved = mess.misplaced(Dataset([table], [np.arange(200)]), np.random.default_rng(0), "title").tables[0]
    assert not moved.equals(table)
    assert all(sorted(" ".join(row).split()) == ["one", "three", "two"] for row in moved.to_numpy())


def test_the_command_writes_loadable_folders_of_each_origin(tmp_path, monkeypatch):
    people.generate(Shape(rows=400)).write(tmp_path / "data" / "town")
    small = {"MOST_ROWS": 120, "PER_GENERATOR": 1, "PER_THEME": 1, "THEMES": ["beers"]}
    for name, value in (small | {"CORES": {"town": [["surname", "first_name", "dob"]]}}).items():
        monkeypatch.setattr(training_tables, name, value)
    result = CliRunner().invoke(training_tables.main, [str(tmp_path / "data"), str(tmp_path / "out")])
    assert result.exit_code == 0, result.output
    written = folders.find(tmp_path / "out")
    assert {"town", "synthetic_people", "invented_beers"} <= {folder.family for folder in written}
    assert all(30 <= len(folder.load().entity) <= 120 for folder in written)
