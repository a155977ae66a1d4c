"""`mfdmatch link` with several outputs, and its hand-over to Dask."""

import sys
from types import SimpleNamespace

import pandas as pd
import pytest
from click.testing import CliRunner

import mfdmatch
from mfdmatch.cli import cli
from mfdmatch.result import Result
from mfdmatch.tables import ReadOptions

EVERYTHING = "-o out.csv --pairs p.csv --merged m.parquet --report r.html --save model"


@pytest.fixture
def link(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("name,note\nAda Byron,=1+1\nAda Byron,=1+1\nTom Kay,x\n")
    return lambda options: CliRunner().invoke(cli, ["link", "in.csv", *options.split()])


def names_in(folder):
    return {path.name for path in folder.iterdir()}


def test_all_outputs_at_once(link, tmp_path):
    assert "out.csv, p.csv, m.parquet, r.html, model" in link(EVERYTHING).stderr
    assert names_in(tmp_path) == {"in.csv", "out.csv", "p.csv", "m.parquet", "r.html", "model"}
    assert (tmp_path / "p.csv").read_text().splitlines()[1] == "1,2,1,Ada Byron,Ada Byron,'=1+1,'=1+1,1"
    assert pd.read_parquet(tmp_path / "m.parquet")["note"].tolist() == ["=1+1", "x"]
    done = link("-o - --model model --previous out.csv --changes c.csv")
    assert done.stdout == (tmp_path / "out.csv").read_text() and "0 merges, 0 splits" in done.stderr


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ("--pairs in.csv", "would overwrite the input"),
        ("--labels l.csv --merged l.csv", "would overwrite the input"),
        ("--previous in.linked.csv", "would overwrite the input"),
        ("--pairs x.csv --merged x.csv", "named for two outputs"),
        ("--merged m.html", "which format"),
        ("--report r.csv", "must end in .html"),
        ("--report no/r.html", "create its folder"),
        ("--save no/model", "create its folder"),
        ("--save -", "standard output"),
        ("--save model --method serf", "serf fits none"),
        ("--changes c.csv", "--previous"),
        ("--labels - --previous -", "two inputs"),
    ],
)
def test_outputs_are_checked_before_the_work(link, tmp_path, monkeypatch, options, problem):
    monkeypatch.setattr("mfdmatch.api.link", None)
    done = link(options)
    assert done.exit_code == 2 and problem in done.stderr and names_in(tmp_path) == {"in.csv"}


@pytest.mark.parametrize(("error", "status"), [(mfdmatch.MfdmatchError("disk full"), 2), (KeyboardInterrupt(), 130)])
def test_a_late_failure_leaves_everything_as_it_was(link, tmp_path, monkeypatch, error, status):
    def fail(self, path):
        raise error

    monkeypatch.setattr(Result, "save", fail)
    monkeypatch.setattr("os._exit", sys.exit)
    (tmp_path / "out.csv").write_text("old")
    assert link(EVERYTHING).exit_code == status
    assert names_in(tmp_path) == {"in.csv", "out.csv"} and (tmp_path / "out.csv").read_text() == "old"


def test_dask_gets_only_the_options_that_were_given(link, monkeypatch):
    def echo(*arguments, **options):
        return repr((arguments, options))

    monkeypatch.setitem(sys.modules, "mfdmatch.distributed", SimpleNamespace(link_files=echo, link_frames=echo))
    said = link("--scheduler here --method auto --separator ,").stderr
    assert said == echo(["in.csv"], "in.linked.csv", "here", method="auto", read=ReadOptions(separator=",")) + "\n"
    assert mfdmatch.link("in.csv", scheduler="here", threshold=0.0) == echo(["in.csv"], "here", threshold=0.0)
    frame = type("DataFrame", (), {"__module__": "dask.dataframe"})()
    assert mfdmatch.link(frame) == echo([frame], None)
