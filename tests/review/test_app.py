"""The app, in headless Chromium."""

from pathlib import Path

import pandas as pd
import pytest

import mfdmatch
from mfdmatch.review.page import overview

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)  # a first relink may have kernels to compile
FLIGHTS = Path(__file__).parents[2] / "datasets/flights.csv"


@pytest.fixture
def open_app(start_session, serve, visit):
    return lambda *arguments: visit(serve(start_session(*arguments)).address)


def answers(tmp_path):
    return pd.read_csv(tmp_path / "labels.csv", dtype=str).to_numpy().tolist()


def asked(page):
    return [heading.removeprefix("Row ") for heading in page.locator("#question th").all_inner_texts()[1:3]]


def answer(page, key):
    """Answers the pair on screen, waits for the next, and returns the ids."""
    ids = asked(page)
    page.keyboard.press(key)
    expect(page.locator("#question tr").first).not_to_contain_text(f"Row {ids[0]}Row {ids[1]}Found")
    return ids


def download(page, name):
    page.click("nav >> text=Finish")
    with page.expect_download() as downloaded:
        page.click(f"text={name} file")
    return pd.read_csv(downloaded.value.path(), dtype={"id": str})


def test_answers_are_saved_shown_and_in_the_downloads(open_app, tmp_path):
    page = open_app(FLIGHTS)
    same, different = answer(page, "s"), answer(page, "d")
    assert answers(tmp_path) == [[*same, "same"], [*different, "different"]]
    expect(page.locator("#feed li").first).to_contain_text("moved.")
    expect(page.locator("#advice")).to_contain_text("more to see whether")
    linked = download(page, "Linked").set_index("id")["cluster_id"]
    assert len(linked) == 600 and linked[same].nunique() == 1 and linked[different].nunique() == 2
    assert download(page, "Merged")["cluster_id"].tolist() == linked.unique().tolist()


def test_tabs_share_answers_and_each_undoes_its_own(open_app, visit, tmp_path):
    first = open_app(FLIGHTS)
    own = answer(first, "s")
    second = visit(first.url.partition("#")[0])
    other = answer(second, "d")
    expect(first.locator("#answer-count")).to_have_text("2")
    first.reload()
    first.wait_for_selector(".pair")
    first.keyboard.press("u")
    expect(first.locator("#question tr").first).to_contain_text(f"Row {own[0]}Row {own[1]}Found")
    assert answers(tmp_path) == [[*other, "different"]]


def test_a_row_is_taken_out_and_clusters_are_joined(open_app, tmp_path):
    (tmp_path / "t.csv").write_text("id,name\na,Zoë Byron\nb,Zoë Byron\nc,Zoë Byron\nd,Tom Kilburn\ne,Tom Kilburn\n")
    page = open_app(tmp_path / "t.csv")
    page.keyboard.press("/")
    page.keyboard.type("BYR zoe")
    expect(page.locator("#found")).to_have_text("3 rows found in 1 cluster")
    page.get_by_label("Tick row a").check()
    page.click("text=Take out ticked rows")
    expect(page.locator("article .note")).to_have_text(["one row, with no match", "2 rows"])
    page.locator("text=Join with…").last.click()
    page.keyboard.type("kilburn")
    expect(page.locator("article")).to_have_count(1)
    page.click("article >> text=Join with cluster")
    expect(page.locator("article .note")).to_have_text("4 rows")
    assert mfdmatch.link(tmp_path / "t.csv", labels=tmp_path / "labels.csv").cluster_ids.tolist() == [1, 2, 2, 2, 2]


def test_an_unmatched_row_is_offered_its_nearest_candidate(open_app, tmp_path):
    (tmp_path / "l.csv").write_text("name,born\nAda Byron,1815\nTom Kilburn,1921\n")
    (tmp_path / "r.csv").write_text("name,born\nTom Kilburn,1921\nAda Byron,1816\n")
    (tmp_path / "r.mfd").write_text("require born\n")
    page = open_app(tmp_path / "l.csv", tmp_path / "r.csv", "--rules", tmp_path / "r.mfd")
    page.click("nav >> text=Unmatched")
    expect(page.locator("#offers article").first).to_contain_text("Row 1 of l.csvnearest: 2 of r.csv")
    page.keyboard.press("s")
    expect(page.locator("#unmatched-count")).to_have_text("0")
    assert [line[:3] for line in answers(tmp_path)] == [["1", "2", "same"]]


def test_the_verdict_is_in_sight_and_every_view_fits_a_phone(open_app, monkeypatch):
    monkeypatch.setattr(overview, "summary_lines", lambda *_: [("verdict", "<b>hardly</b> to be trusted")])
    monkeypatch.setattr(overview, "is_doubtful", lambda _: True)
    page = open_app(FLIGHTS)
    page.set_viewport_size({"width": 360, "height": 700})
    for key, part in enumerate([".pair", "article", "#tally", ".bin", ".downloads"], 1):
        page.keyboard.press(str(key))
        page.wait_for_selector(part)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        expect(page.locator("#verdict.doubtful")).to_contain_text("<b>hardly</b> to be trusted")
