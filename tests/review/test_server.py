"""The command and its server, with no browser."""

import json
import re
import subprocess
import sys
import threading
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner

from mfdmatch.cli import cli
from mfdmatch.review.app import server as server_module

PEOPLE = "id,name\na,Ada Byron\nb,Tom Kilburn\nc,Grace Hopper\n"


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "t.csv").write_text(PEOPLE)
    return path


def ask(address, path="", body=None, **headers):
    url = urlsplit(address)
    connection = HTTPConnection(url.hostname, url.port)
    sent = None if body is None else json.dumps(body)
    connection.request("POST" if sent else "GET", url.path + path, sent, {"Content-Type": "application/json"} | headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def marking(*rows, label="same"):
    return {"changes": [{"rows": rows, "before": None, "after": label}]}


def test_only_its_own_page_is_answered(start_session, serve, table, tmp_path):
    address = serve(start_session(table)).address
    own = urlsplit(address)
    assert own.hostname == "127.0.0.1" and "Ada Byron" in ask(address, "clusters")[1]
    refused = [
        ask(f"http://{own.netloc}/"),
        ask(f"http://{own.netloc}/clusters"),
        ask(f"{address[:-2]}/", "clusters"),
        ask(address, "clusters", Host=f"elsewhere.example:{own.port}"),
        ask(address, "marks", marking(0, 1), Origin="http://elsewhere.example"),
        ask(address, "marks", marking(0, 1), Origin="null"),
    ]
    assert all(status == 403 and own.path not in text for status, text in refused)
    assert not (tmp_path / "labels.csv").exists()
    assert ask(address, "marks", marking(0, 1), Origin=f"http://{own.netloc}")[0] == 200


def test_the_browser_is_given_an_address_that_works_once(start_session, serve, table, monkeypatch):
    server, opened, is_open = serve(start_session(table)), [], threading.Event()
    monkeypatch.setenv("BROWSER", "any")
    monkeypatch.setattr(server_module.webbrowser, "open", lambda url: (opened.append(url), is_open.set()))
    server.open_browser()
    is_open.wait()
    assert urlsplit(server.address).path[1:-1] not in opened[0]
    assert [ask(opened[0])[0] for _ in range(2)] == [302, 403]


def test_bad_requests_are_refused_in_words(start_session, serve, table):
    address = serve(start_session(table)).address
    bodies = [[], {"changes": [3]}, marking(0, 3), marking(0, -1), marking(1, 1), marking(0, 1, label="maybe")]
    replies = [ask(address, "marks", body) for body in bodies] + [ask(address, "pair?row=0&row=x")]
    assert all(status == 400 and "reload the page" in text for status, text in replies)


def test_the_command_carries_on_after_it_is_killed(table, tmp_path):
    def start():
        command = [sys.executable, "-m", "mfdmatch", "review", str(table), "--no-browser"]
        process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
        return process, next(found[0] for line in process.stderr if (found := re.search(r"http://\S+", line)))

    process, address = start()
    with process:
        try:
            assert ask(address, "marks", marking(0, 2))[0] == 200
        finally:
            process.kill()
    process, address = start()
    with process:
        try:
            assert ask(address, "linked.csv")[1].splitlines()[3].startswith("c,Grace Hopper,1,")
            ask(address, "stop", {})
            said = process.stderr.read()
            assert process.wait() == 0 and "1 label; give `link` --labels t.labels.csv" in said and "GET" not in said
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["t.csv", "--labels", "t.csv"], "would overwrite the input"),
        (["t.csv", "--labels", "l.xlsx"], "must be a .csv or .tsv"),
        (["t.csv", "--labels", "nowhere/l.csv"], "create its folder first"),
        (["t.csv", "--labels", "other.csv"], "has no column left_id"),
        (["-"], "with --labels"),
    ],
)
def test_bad_input(arguments, problem, table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.csv").write_text(PEOPLE)
    done = CliRunner().invoke(cli, ["review", *arguments, "--no-browser"])
    assert done.exit_code == 2 and problem in done.stderr and "http" not in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == [PEOPLE] * 2


def test_a_busy_port(table):
    with server_module.LocalServer(0) as other:
        done = CliRunner().invoke(cli, ["review", str(table), "--port", str(urlsplit(other.address).port)])
    assert done.exit_code == 2 and "choose another, or leave --port out" in done.stderr


def test_link_does_not_import_the_app(table, tmp_path):
    code = (
        "import sys, mfdmatch; mfdmatch.link('t.csv').report('r.html'); print({'flask', 'pyroaring'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "set()\n"
