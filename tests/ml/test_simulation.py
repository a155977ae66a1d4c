import pandas as pd
import pytest
from click.testing import CliRunner

import mfdmatch
from mfdmatch.cli import cli
from mfdmatch.ml.simulation import MODELS, SWEEPS

ONE_RUN = {"datasets": 1, "copies": 1, "threads": 1}


def test_the_forest_loses_about_two_points_and_more_rows_cure_it():
    result = mfdmatch.simulate(
        models=["hicap-rf", "lr"], encodings="one-hot", values=[3000, 10000], datasets=3, copies=1, threads=1
    )
    drop = result.summary.set_index(["model", "value"])["median_drop"]
    assert 1.2 < drop["hicap-rf", 3000] < 3.2
    assert 0 < drop["hicap-rf", 10000] < 0.7
    assert abs(drop["lr", 3000]) < 1


def test_no_duplicates_cost_every_model_nothing():
    runs = mfdmatch.simulate(values=[120], entities=0, **ONE_RUN).runs
    assert set(runs["model"]) == set(MODELS)
    assert (runs["drop"] == 0).all()


def test_duplicates_hurt_in_a_relevant_column_and_not_in_a_noisy_one():
    result = mfdmatch.simulate(
        sweeps=["relevant", "noisy"], values=[100], models="hicap-rf", encodings="one-hot", **ONE_RUN
    )
    relevant, noisy = result.runs["drop"]
    assert relevant > 4 and abs(noisy) < 2


def test_a_run_depends_only_on_its_seed_and_setting():
    options = {"models": "lr", "rows": 300, "datasets": 2, "copies": 2}
    every = mfdmatch.simulate(scenarios="all", sweeps="all", threads=1, **options).runs
    assert set(every["sweep"]) == set(SWEEPS)
    alone = mfdmatch.simulate(scenarios="hyperplane", sweeps="zipf", threads=2, **options).runs
    same = every.query("scenario == 'hyperplane' and sweep == 'zipf'").reset_index(drop=True)
    pd.testing.assert_frame_equal(same, alone, check_dtype=False)
    reseeded = mfdmatch.simulate(scenarios="hyperplane", sweeps="zipf", threads=1, seed=1, **options).runs
    assert not reseeded["drop"].equals(alone["drop"])


def test_the_papers_protocol_is_100_tables_with_10_copies(monkeypatch):
    monkeypatch.setattr("mfdmatch.ml.simulation._train", lambda *arguments: None)
    monkeypatch.setattr("mfdmatch.ml.simulation._score", lambda *arguments: (50.0, 0.0))
    runs = mfdmatch.simulate(models="lr", values=[30], paper=True, threads=1).runs
    assert (len(runs), runs["dataset"].nunique(), runs["copy"].nunique()) == (1000, 100, 10)


def test_the_command_prints_a_table_and_writes_runs_and_a_plot(tmp_path):
    table, plot = tmp_path / "runs.csv", tmp_path / "runs.png"
    arguments = "simulate --model lr --sweep needle --values 0.5,1 --rows 200 --datasets 2 --threads 1"
    done = CliRunner().invoke(cli, [*arguments.split(), "-o", str(table), "--plot", str(plot)])
    assert done.exit_code == 0, done.output
    assert "of 4 runs" in done.stdout and "lr, one-hot" in done.stdout
    assert len(pd.read_csv(table)) == 8
    assert plot.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--sweep row", "did you mean rows"),
        ("--model lr --encoder string", "only in trees"),
        ("--entities 130", "from 0 to 100"),
        ("--occurrence nan", "from 0 to 100"),
        ("--values 2.5", "whole number"),
        ("--values 1e12", "1,000,000"),
        ("--values a", "not a list of numbers"),
        ("--sweep all --values 5", "single sweep"),
        ("--rows 100 --values 200", "both fix"),
        ("--datasets 0", "at least 1"),
        ("--seed -1", "seed must be"),
        ("--plot runs.gif", ".png"),
        ("-o runs.png", ".csv"),
    ],
)
def test_bad_options_are_refused_before_any_work(arguments, words):
    done = CliRunner().invoke(cli, ["simulate", *arguments.split()])
    assert done.exit_code == 2
    assert words in done.stderr
