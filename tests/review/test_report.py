"""The report, in headless Chromium with no network."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import mfdmatch
from mfdmatch.review.report import content

FLIGHTS = Path(__file__).parents[2] / "datasets/flights.csv"
QUIET = "gpu quic background-networking component-update sync"
HOSTILE = [
    "</script><script>window.owned=1</script>",
    "<img src=x onerror=window.owned=1>",
    "<!--<script>",
    "{{ 7*7 }} ${window.owned=1} &amp; \\u003c",
    '=cmd|" /C calc"!A0,\u2028\u202e😀',
]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{name}" for name in QUIET.split())]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a result's report. A test fails if the page has an error or asks for anything."""
    context, faults = browser.new_context(offline=True), []

    def show(result):
        path = tmp_path / f"report{len(context.pages)}.html"
        result.report(path)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.goto(path.as_uri())
        return page

    yield show
    context.close()
    assert not faults


@pytest.fixture(scope="module")
def flights():
    return mfdmatch.link(FLIGHTS, rules="require DUR within 90")


def label(page, keys, path):
    page.click("nav >> text=Review")
    for key in keys:
        page.keyboard.press(key)
    with page.expect_download() as download:
        page.keyboard.press("w")
    download.value.save_as(path)
    return pd.read_csv(path, dtype=str)


def test_the_overview_and_the_cluster_browser(show, flights):
    page = show(flights)
    assert page.inner_text(".tiles").split()[:3] == ["600", "rows", str(flights.cluster_ids.max())]
    assert "require DUR within 90" in page.inner_text("#rules") and "kept apart" in page.inner_text("#rules")
    for plot in ("#score-plot", "#size-plot"):
        assert max(page.locator(f"{plot} .bin i").evaluate_all("bars => bars.map(bar => bar.offsetHeight)")) > 50
    assert page.locator("article").count() == 10 and page.locator("article mark").count() > 10
    page.keyboard.press("/")
    page.keyboard.type("wn-2469-sfo-px airwatch")
    assert page.inner_text("article strong") == f"Cluster {flights.cluster_ids[1]}"
    assert page.inner_text(".hit td") == "1" and page.inner_text("#tally") == "0 same, 0 different"
    page.fill("#search", "#7")
    assert page.locator("article strong").all_inner_texts() == ["Cluster 7"]
    page.fill("#search", "no such text")
    assert page.locator("article").count() == 0


def test_marks_become_labels_that_carry_over(show, flights, tmp_path):
    page = show(flights)
    page.keyboard.press("d")  # out of sight, so it is only scrolled to
    first = label(page, ["s", "ArrowRight", "s", "u", "d"], tmp_path / "first.csv")
    assert list(first.columns) == ["left_id", "right_id", "label"] and first["label"].tolist() == ["same", "different"]
    page.reload()
    assert page.inner_text("#tally") == "1 same, 1 different" and page.inner_text("#position").startswith("Pair 2 ")

    again = mfdmatch.link(FLIGHTS, labels=tmp_path / "first.csv")
    assert [again.explain(a, b).together for a, b, _ in first.to_numpy()] == [True, False]
    second = label(show(again), ["d"], tmp_path / "second.csv")
    assert second[:2].equals(first) and not second.duplicated(["left_id", "right_id"]).any() and len(second) == 3


def test_hostile_text_stays_text(show, tmp_path):
    table = pd.read_csv(FLIGHTS, dtype=str)
    table["id"] = HOSTILE[4] + table["id"]
    table[HOSTILE[0]] = HOSTILE * 120
    table.to_csv(source := tmp_path / "<img src=x>.csv", index=False)
    page = show(mfdmatch.link(source, rules=f'FLIGHT -> "{HOSTILE[0]}"'))
    assert page.inner_text("h1") == source.name and HOSTILE[0] in page.inner_text("#rules")
    assert set(HOSTILE) <= set(page.locator("#list td").all_text_contents())
    assert label(page, ["s"], tmp_path / "l.csv")["left_id"][0].startswith("'=cmd")
    assert len(mfdmatch.link(source, labels=tmp_path / "l.csv").labels.same) == 1
    assert page.evaluate("[window.owned, document.images.length, document.scripts.length]") == [None, 0, 2]


def test_a_large_table_is_cut_and_says_so(show, flights, monkeypatch):
    monkeypatch.setattr(content, "MOST_ROWS", 100)
    monkeypatch.setattr(content, "MOST_MEMBERS", 5)
    page = show(flights)
    assert 95 < page.evaluate("data.clusters.rows.ids.length") <= 100 and "of the 600 rows" in page.inner_text("#limit")
    assert f"lowest score {pd.Series(flights.match_scores).min():.1f}"[:-1] in page.inner_text("article .note")
    assert "only the 5 least certain" in page.inner_text("#list")


@pytest.mark.parametrize("names", [[], ["Ada", "Ada"]])
def test_two_tables_with_nothing_in_doubt(show, names):
    table = pd.DataFrame({"name": pd.Series(names, dtype=str)})
    page = show(mfdmatch.link(table, table[:0]))
    page.keyboard.press("s")
    assert page.inner_text("#advice") == "No pair is in doubt." and page.locator("article").count() == len(names) // 2


def test_the_report_never_replaces_its_input(tmp_path):
    (source := tmp_path / "t.html").write_text("name,n\nAda,1\n")
    with pytest.raises(mfdmatch.MfdmatchError, match="would overwrite the input"):
        mfdmatch.link(source).report(source)
