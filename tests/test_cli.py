import os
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


linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs signals, limits and /dev/full")


def start(tmp_path, setup, *arguments, **options):
    """The command, after some lines of Python."""
    script = f"{setup}\nfrom mfdmatch.cli import main\nmain()"
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([sys.executable, "-c", script, *arguments], cwd=tmp_path, **options)


@linux_only
@pytest.mark.parametrize(("name", "status"), [("SIGTERM", 143), ("SIGINT", 130)])
def test_a_signal_leaves_the_earlier_output_and_no_partial_file(tmp_path, name, status):
    (tmp_path / "in.csv").write_text("name\nAda\nAda\n"), (tmp_path / "out.csv").write_text("earlier")
    setup = (
        "import signal, mfdmatch.tables.write as write\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"write._write_text = lambda *_: signal.raise_signal(signal.{name})"
    )
    done = start(tmp_path, setup, "link", "in.csv", "-o", "out.csv", "--pairs", "pairs.csv")
    assert (done.returncode, done.stderr.splitlines()[-1]) == (status, b"stopped")
    assert {path.name for path in tmp_path.iterdir()} == {"in.csv", "out.csv"}
    assert (tmp_path / "out.csv").read_text() == "earlier"


@linux_only
@pytest.mark.parametrize(
    "arguments", ["--help", "explain in.csv 1 2", "check in.csv --rules r.mfd", "suggest in.csv", "link in.csv -o -"]
)
def test_a_full_disk_is_one_line(tmp_path, arguments):
    (tmp_path / "in.csv").write_text("name,town\nAda,York\nAda,Hull\n"), (tmp_path / "r.mfd").write_text("name -> town")
    with open("/dev/full", "w") as full:
        done = start(tmp_path, "", *arguments.split(), stdout=full, text=True)
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert "no space left on device; free some space" in done.stderr.splitlines()[-1]


@linux_only
def test_a_memory_limit_is_one_line(tmp_path):
    setup = "import resource; resource.setrlimit(resource.RLIMIT_AS, (60 << 20, 60 << 20))"
    done = start(tmp_path, setup, "link", ROOT / "datasets/flights.csv", text=True)
    assert (done.returncode, done.stderr[:21], done.stderr.count("\n")) == (2, "error: out of memory.", 1)


@pytest.mark.parametrize(("chosen", "shown"), [("cp1252", r"\u0141ód\u017a".encode("cp1252")), ("", "Łódź".encode())])
def test_a_narrow_code_page_shows_every_cell(tmp_path, chosen, shown):
    (tmp_path / "in.csv").write_text("name,town\nAda,Łódź\nAda,Hull\n", encoding="utf-8")
    setup = "import sys; sys.stdout.reconfigure(encoding='cp1252')"
    done = start(tmp_path, setup, "explain", "in.csv", "1", "2", env=os.environ | {"PYTHONIOENCODING": chosen})
    assert done.returncode == 0 and shown in done.stdout


def test_patterns_are_not_expanded_on_windows(tmp_path):
    (tmp_path / "a.csv").write_text("name\nAda\n"), (tmp_path / "b.csv").write_text("name\nTom\n")
    setup = "import click.core, os, types; click.core.os = types.SimpleNamespace(**vars(os) | {'name': 'nt'})"
    done = start(tmp_path, setup, "link", "*.csv", "-o", "-", text=True)
    assert done.stdout.splitlines() == ["name,cluster_id,match_score", "Ada,1,", "Tom,2,"]
