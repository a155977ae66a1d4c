"""The report, in headless Chromium with no network."""

from pathlib import Path

import pandas as pd
import pytest

import mfdmatch
from mfdmatch.review.page import clusters
from mfdmatch.review.report import content

expect = pytest.importorskip("playwright.sync_api").expect
FLIGHTS = Path(__file__).parents[2] / "datasets/flights.csv"
HOSTILE = [
    "</script><script>window.owned=1</script>",
    "<img src=x onerror=window.owned=1>",
    "<!--<script>",
    "{{ 7*7 }} ${window.owned=1} &amp; \\u003c",
    '=cmd|" /C calc"!A0,\u2028\u202e😀',
]


@pytest.fixture
def show(visit, tmp_path):
    def show(result):
        result.report(path := tmp_path / "report.html")
        return visit(path.as_uri())

    return show


@pytest.fixture(scope="module")
def flights():
    return mfdmatch.link(FLIGHTS, rules="require DUR within 90")


def label(page, keys, path):
    for key in keys:
        page.keyboard.press(key)
    with page.expect_download() as download:
        page.keyboard.press("w")
    download.value.save_as(path)
    return pd.read_csv(path, dtype=str)


def test_the_summary_and_the_cluster_browser(show, flights):
    page = show(flights)
    page.click("nav >> text=Summary")
    expect(page.locator("#rules")).to_contain_text("require DUR within 90kept apart")
    assert page.inner_text(".tiles").split()[:3] == ["600", "rows", str(flights.cluster_ids.max())]
    for plot in ("#score-plot", "#size-plot"):
        assert max(page.locator(f"{plot} .bin i").evaluate_all("bars => bars.map(bar => bar.offsetHeight)")) > 50
    page.keyboard.press("/")
    assert page.locator("article").count() == 10 and page.locator("article mark").count() > 10
    page.keyboard.type("wn-2469-sfo-px airwatch")
    assert page.inner_text("article h2") == f"Cluster {flights.cluster_ids[1]}"
    assert page.inner_text(".hit td") == "1" and page.inner_text("#answer-count") == ""
    page.fill("#search", "#7")
    assert page.locator("article h2").all_inner_texts() == ["Cluster 7"]
    page.fill("#search", "no such text")
    assert page.locator("article").count() == 0


def test_a_cluster_says_why_and_its_waterfall_reaches_the_score(show, flights):
    page = show(flights)
    page.keyboard.press("2")
    assert "agree on" in page.inner_text("article .reason") and "link:" in page.inner_text("article .reason")
    page.locator(".tie button", has_text="matches").first.click()
    ids = [heading.removeprefix("Row ") for heading in page.locator("dialog tr:first-child th").all_inner_texts()[1:3]]
    assert page.inner_text("dialog .reason") == flights.explain(*ids).reason
    amounts = page.locator("dialog .amount").all_inner_texts()
    *steps, total = [float(amount.replace("−", "-")) for amount in amounts if amount]
    assert len(steps) > 3 and sum(steps) == pytest.approx(total)


def test_marks_become_labels_that_carry_over(show, flights, tmp_path):
    page = show(flights)
    first = label(page, ["s", "ArrowRight", "s", "u", "d"], tmp_path / "first.csv")
    assert list(first.columns) == ["left_id", "right_id", "label"] and first["label"].tolist() == ["same", "different"]
    page.reload()
    page.keyboard.press("3")
    assert page.inner_text("#tally") == "1 same, 1 different"

    again = mfdmatch.link(FLIGHTS, labels=tmp_path / "first.csv")
    assert [again.explain(a, b).together for a, b, _ in first.to_numpy()] == [True, False]
    second = label(show(again), ["d"], tmp_path / "second.csv")
    assert second[:2].equals(first) and not second.duplicated(["left_id", "right_id"]).any() and len(second) == 3


def test_marks_outlast_a_second_tab_and_a_new_link_and_undo_keeps_to_its_own(show, flights, tmp_path):
    first = show(flights)
    (own,) = label(first, ["s"], tmp_path / "l.csv").to_numpy().tolist()
    second = show(mfdmatch.link(FLIGHTS, threshold=0.9))
    both = label(second, ["d"], tmp_path / "l.csv").to_numpy().tolist()
    assert len(both) == 2 and both[0] == own
    expect(first.locator("#answer-count")).to_have_text("2")
    assert label(first, ["ArrowRight", "u"], tmp_path / "l.csv").to_numpy().tolist() == both[1:]


def test_a_contradiction_is_not_saved_until_an_earlier_answer_gives_way(show, tmp_path):
    table = pd.DataFrame({"id": list("abcd"), "name": ["Ada Byron", "Tom Kay", "Jean Sammet", "Grace Hopper"]})
    page = show(mfdmatch.link(table, labels=[("a", "b", "same"), ("b", "c", "same"), ("a", "c", "same")]))
    page.keyboard.press("3")
    page.locator("#answer-list .bar", has_text="a and c").get_by_text("Look").click()
    page.keyboard.press("d")
    assert page.locator("dialog li .grow").all_inner_texts() == ["a and b are the same", "b and c are the same"]
    assert page.inner_text("#tally") == "3 same, 0 different"
    page.locator("dialog li button").last.click()
    assert label(page, [], tmp_path / "l.csv").to_numpy().tolist() == [["a", "b", "same"], ["a", "c", "different"]]


def test_hostile_text_stays_text(show, tmp_path):
    table = pd.read_csv(FLIGHTS, dtype=str)
    table["id"] = HOSTILE[4] + table["id"]
    table[HOSTILE[0]] = HOSTILE * 120
    table.to_csv(source := tmp_path / "<img src=x>.csv", index=False)
    page = show(mfdmatch.link(source, rules=f'FLIGHT -> "{HOSTILE[0]}"'))
    assert label(page, ["s", "2", "3", "4"], tmp_path / "l.csv")["left_id"][0].startswith("'=cmd")
    assert page.inner_text("h1") == source.name and HOSTILE[0] in page.inner_text("#rules")
    assert set(HOSTILE) <= set(page.locator("#list td").all_text_contents())
    assert len(mfdmatch.link(source, labels=tmp_path / "l.csv").labels.same) == 1
    assert page.evaluate("[window.owned, document.images.length, document.scripts.length]") == [None, 0, 2]


def test_long_right_to_left_and_empty_cells(show):
    notes, name = "word " * 200 + "END", "רחוב הרצל 12, (תל אביב)"
    page = show(mfdmatch.link(pd.DataFrame({"name": [name, name], "notes": [notes] * 2, "fax": ["", ""]})))
    page.keyboard.press("2")
    assert page.locator("article th").all_inner_texts() == ["id", "why it is here", "name", "notes"]
    assert page.get_by_text(name).first.evaluate("cell => getComputedStyle(cell).direction") == "rtl"
    assert "END" not in page.inner_text("article")
    page.get_by_text("Show all 1,003 characters").first.click()
    assert notes in page.inner_text("article")


def test_a_large_table_is_cut_and_says_so(show, flights, monkeypatch):
    monkeypatch.setattr(content, "MOST_ROWS", 100)
    monkeypatch.setattr(clusters, "MOST_MEMBERS", 5)
    page = show(flights)
    page.keyboard.press("2")
    assert 95 < page.evaluate("data.clusters.members.length") <= 100 and "of the 600 rows" in page.inner_text("#limit")
    weakest = flights.cluster_ids[flights.match_scores.round(3) == pd.Series(flights.match_scores).min().round(3)]
    assert int(page.inner_text("article h2").split()[1]) in weakest
    assert "only 5 are here" in page.inner_text("#list")


@pytest.mark.parametrize("names", [[], ["Ada", "Ada"]])
def test_two_tables_with_nothing_in_doubt(show, names):
    table = pd.DataFrame({"name": pd.Series(names, dtype=str)})
    page = show(mfdmatch.link(table, table[:0]))
    page.keyboard.press("s")
    assert page.inner_text("#question") == "No pair is in doubt."
    page.keyboard.press("2")
    page.keyboard.press("3")
    assert page.locator("#list article").count() == len(names) // 2
    assert page.locator("#offers article", has_text="nothing in the other file").count() == len(names)


def test_the_report_never_replaces_its_input(tmp_path):
    (source := tmp_path / "t.html").write_text("name,n\nAda,1\n")
    with pytest.raises(mfdmatch.MfdmatchError, match="would overwrite the input"):
        mfdmatch.link(source).report(source)
