import math
import re
from itertools import combinations
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import mfdmatch
from mfdmatch.cli import cli

FLIGHTS = Path(__file__).parents[2] / "datasets/flights.csv"
VISITS = pd.DataFrame(
    {
        "id": list("abcdefg"),
        "name": ["Ada Byron", "Ada Byron", "Ada Byron", "Tom Kilburn", "Tom Kilburn", "Grace Hopper", "Jean Sammet"],
        "at": ["10:00", "10:10", "10:20", "15:00", "15:00", "18:30", "07:45"],
        "badge": ["", "", "", "", "", "K7Q", "K7Q"],
    }
)


def words(explanation):
    return " ".join(explanation.split())


@pytest.fixture(scope="module")
def flights():
    return mfdmatch.link(FLIGHTS)


def test_columns_show_both_values_and_evidence_that_adds_up(flights):
    explanation = flights.explain(1, 2)
    assert "DUR 109 311 202 apart" in words(explanation) and "TERM missing" in words(explanation)
    *parts, total = map(float, re.findall(r" ([+-]\d+\.\d)$", explanation, re.MULTILINE))
    assert len(parts) > 5 and sum(parts) == pytest.approx(total, abs=0.05 * len(parts) + 0.05)
    assert "not weighed" in explanation and "not weighed" not in explanation.split("\n\n")[0]
    assert not explanation.together and repr(explanation) == str(explanation)


def test_the_evidence_reaches_the_score_with_its_context(flights):
    scored = flights.outcome.clustering.scored
    for a, b in flights.outcome.job.row_of_record[scored.pairs[abs(scored.scores - 0.5).argsort()[:5]]]:
        explanation = flights.explain(a, b)
        *parts, total = map(float, re.findall(r" ([+-]\d+\.\d)$", explanation, re.MULTILINE))
        assert sum(parts) == pytest.approx(total) and "(context)" in explanation
        assert total == pytest.approx(math.log(explanation.score / (1 - explanation.score)), abs=0.0501)


def test_every_conclusion_agrees_with_the_clusters(flights):
    ids = flights.cluster_ids
    rows = [*(ids == ids[0]).nonzero()[0][:6], *range(1, 6)]
    found = {(a, b): flights.explain(a, b) for a, b in combinations(set(rows), 2)}
    assert all(
        said.together == (ids[a] == ids[b]) == said.reason.startswith("Together") for (a, b), said in found.items()
    )
    assert all(any(why in said.reason for said in found.values()) for why in ("matched directly", "never compared"))


def test_a_veto_names_the_rule_with_its_gap_and_limit():
    result = mfdmatch.link(VISITS, rules="match when name\nrequire at within 15 min\nname -> at within 1 h")
    explanation = result.explain("a", "c")
    assert explanation.reason == "Apart: vetoed by `require at within 15 min`. That overrules `match when name`."
    assert "broken at: gap 20 min, limit 15 min" in words(explanation)
    assert "holds at: gap 0.33 h, limit 1 h" in words(explanation)
    (parted,) = [said for end in "ac" if not (said := result.explain("b", end)).together]
    assert "in their clusters, would break `require at within 15 min`" in parted.reason
    assert "the left side is not alike" in result.explain("a", "d")


def test_each_kind_of_limit_is_spelled_in_its_unit():
    table = pd.DataFrame({"name": ["Ada Byron", "Ada Byrom"], "paid": [80, 100], "at": ["51.5,-0.12", "51.51,-0.12"]})
    rules = (
        "-> name within 2 edits\n-> paid within 5%\n-> at within 2 km\nunique name\nlet n = first 3 of name\nrequire n"
    )
    said = words(mfdmatch.link(table, rules=rules).explain(1, 2))
    seen = ["gap 1 edit, limit 2 edits", "broken paid: gap 20%, limit 5%", "gap 1.112 km, limit 2 km", "(n) ada ada"]
    assert all(part in said for part in [*seen, "unique name holds name: different"])


def test_identical_rows_rules_and_labels():
    labels = [("a", "d", "same"), ("b", "c", "different")]
    result = mfdmatch.link(VISITS, rules="match when badge", labels=labels)
    assert result.explain("e", "d").reason == "Together: identical in every column that is compared."
    assert result.explain("f", "g").reason == "Together: joined by `match when badge`."
    assert result.explain("d", "a").reason == "Together: labelled same."
    assert result.explain("b", "c").reason == "Apart: labelled different."


def test_joined_through_another_row():
    result = mfdmatch.link(VISITS, labels=[("d", "f", "same"), ("f", "g", "same")])
    assert "joined through another row: e - f - g" in result.explain("e", "g").reason


def test_two_tables_with_the_same_ids():
    left, right = pd.DataFrame({"name": ["Ada Byron", "Ada Byron"]}), pd.DataFrame({"name": ["Ada Byron", "Tom Kay"]})
    result = mfdmatch.link(left, right, cardinality="1:1")
    apart, together = sorted((result.explain(1, 1), result.explain(2, 1)), key=lambda said: said.together)
    assert together.together and "cardinality 1:1 does not let one cluster have both" in apart.reason


@pytest.mark.parametrize("method", ["wfed", "wfb", "whirl", "serf"])
def test_other_methods_have_every_review_tool(method, tmp_path):
    result = mfdmatch.link(VISITS, rules="name -> at within 30 min", method=method)
    assert result.explain("d", "e").together and "Kilburn" in result.explain("a", "d")
    assert result.pairs["match_score"].between(0, 1).all() and len(result.merged()) == result.cluster_ids.max()
    result.report(tmp_path / "r.html")
    assert f"method {method}" in (tmp_path / "r.html").read_text()


def test_the_command_prints_text_that_cannot_act_on_the_terminal(tmp_path):
    (tmp_path / "t.csv").write_text('name,town\nAda Byron,"Lon\x1b[2J\ndon"\nAda Byron,Leeds\nTom Kay,York\n')
    done = CliRunner().invoke(cli, ["explain", str(tmp_path / "t.csv"), "1", "2"], color=True)
    assert done.exit_code == 0 and r"Lon\x1b[2J\ndon" in done.stdout and "\x1b" not in done.stdout


def test_the_command_takes_three_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "xyz":
        VISITS.to_csv(f"{name}.csv", index=False)
    done = CliRunner().invoke(cli, ["explain", "x.csv", "y.csv", "z.csv", "x.csv:d", "z.csv:e"])
    assert done.stdout.startswith("Rows d of x.csv and e of z.csv are in cluster")


@pytest.mark.parametrize(
    ("ids", "problem"), [(["1", "999"], "no row with the id '999'"), (["1", "1"], "name two rows"), (["1"], "two rows")]
)
def test_wrong_ids(ids, problem):
    done = CliRunner().invoke(cli, ["explain", str(FLIGHTS), *ids])
    assert done.exit_code == 2 and problem in done.stderr
