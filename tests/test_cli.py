import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture
def run(tmp_path):
    def run(*arguments, before=(), **options):
        command = [sys.executable, *before, "-m", "mfdmatch", *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)

    return run


def test_the_main_job(run, tmp_path):
    arguments = "link", ROOT / "datasets/flights.csv", "--rules", ROOT / "rules/flights.mfd"
    done = run(*arguments)
    assert (done.returncode, done.stdout) == (0, "")
    assert all(word in done.stderr for word in ("columns", "compared", "rule", "clusters", "flights.linked.csv"))
    header, *lines = (tmp_path / "flights.linked.csv").read_text().splitlines()
    assert header.endswith(",GATE,cluster_id,match_score")
    assert len(lines) == len((ROOT / "datasets/flights.csv").read_text().splitlines()) - 1
    imported = {
        line.split("|")[-1].strip() for line in run(*arguments, before=["-X", "importtime"]).stderr.splitlines()
    }
    assert "numpy" in imported and not imported & {"numba", "pandas", "sklearn", "scipy"}


def test_help_loads_nothing_heavy(run):
    done = run("--help", before=["-X", "importtime"])
    assert "link" in done.stdout and "numpy" not in done.stderr


def test_cells_come_back_as_written(run):
    done = run("link", "-", "-o", "-", input="code,note\n0033,NA\n9e42,x y\n0033,NA\n")
    assert done.stdout.splitlines() == ["code,note,cluster_id,match_score", "0033,NA,1,1", "9e42,x y,2,", "0033,NA,1,1"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["absent.csv"], "absent.csv"),
        (["in.csv", "--id", "key"], "is on rows 1 and 2"),
        (["in.csv", "--id", "kye"], "did you mean key?"),
        (["in.csv", "-o", "in.csv"], "would overwrite the input"),
        (["in.csv", "-o", "no/such/out.csv"], "no/such"),
        (["in.csv", "--cardinality", "1:1"], "needs two files"),
        (["in.csv", "--rules", "in.csv"], "in.csv, line 1"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(run, tmp_path, arguments, words):
    (tmp_path / "in.csv").write_text("key,name\n1,Ada\n1,Tom\n")
    done = run("link", *arguments)
    assert done.returncode == 2 and words in done.stderr and "Traceback" not in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_cells_cannot_act_on_the_terminal(run, tmp_path):
    (tmp_path / "in.csv").write_text("n\x1b[2J,b\n1.5,a\n2.5,b\n\x1b]0;owned\x07,c\n")
    (tmp_path / "r.mfd").write_text('column "n\x1b[2J": number')
    done = run("link", "in.csv", "--rules", "r.mfd")
    assert done.returncode == 0 and "owned" in done.stderr and "\x1b" not in done.stderr
