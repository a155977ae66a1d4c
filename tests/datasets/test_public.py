import hashlib

import numpy as np
from click.testing import CliRunner

from benchmarks.folders import Folder
from datasets import public

GUIDES = b"id,name,addr,class\n1,'jo\\'s, caf\xe9','1 elm st.',7\n2,jos,'1 elm',7\n3,tam,'9 oak',8\n"


def test_flights_take_the_actual_time_or_else_the_scheduled_one():
    lines = [
        "one\tXX-1-BOS-ORD\t11:00 PM\t11:10pDec 1\tA1\t12:20 AM\t12/2/11 12:30 AM (-06:00)\tTerm B - B6",
        "two\tXX-1-BOS-ORD\t11:00 PM\tAsk us\t\t12:20 AM\t\tB6",
        "two\tXX-2-ORD-BOS\t\t\t\t\t\t",
    ]
    data = public.flights(["\n".join(lines).encode()], np.random.default_rng(0))
    assert data.tables[0][["DEP_TM", "DUR", "TERM", "GATE"]].to_numpy().tolist() == [
        ["11:10pDec 1", "80", "Term B", "B6"],
        ["11:00 PM", "80", "", "B6"],
        ["", "", "", ""],
    ]
    assert data.entity.tolist() == [0, 0, 1]


def test_stocks_are_one_company_by_ticker_or_by_name_within_a_list():
    def listing(*companies):
        rows = [f"{company},1,2,2000,Food,Bread," for company in companies]
        return "\n".join(["Symbol,Name,LastSale,MarketCap,IPOyear,Sector,industry,", *rows]).encode()

    data = public.stocks([listing("A,Acme", "AW,Acme"), listing("AW,Apex"), listing("B,Acme")], None)
    assert data.entity.tolist() == [0, 0, 0, 1]
    assert "Symbol" not in data.tables[0]


def test_only_the_published_bytes_are_accepted(tmp_path, monkeypatch):
    source = public.Source("fz.csv", "guides.csv", hashlib.sha256(GUIDES).hexdigest())
    monkeypatch.setitem(public.PUBLIC, "restaurants", (public.restaurants, [source]))
    monkeypatch.setattr(public, "_SITE", tmp_path.as_uri())
    out = tmp_path / "out"

    def run(*options):
        return CliRunner().invoke(public.main, ["restaurants", str(out), *options])

    assert "--upstream" in run().stderr
    (tmp_path / "fz.csv").write_bytes(GUIDES + b"\n")
    assert "SHA-256" in run("--upstream", str(tmp_path)).stderr
    assert not out.exists()
    (tmp_path / "guides.csv").write_bytes(GUIDES)
    assert run().exit_code == 0
    data = Folder(out).load()
    entity = dict(zip(data.tables[0]["name"], data.entity, strict=True))
    assert list(data.tables[0]) == ["name", "addr"]
    assert entity["jo's, café"] == entity["jos"] != entity["tam"]
