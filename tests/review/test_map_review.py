"""`review --column`: the drafts, the saved map, and the page."""

import pytest
from click.testing import CliRunner

from mfdmatch import MfdmatchError
from mfdmatch.categories import CategoryMap, Merge, read_map
from mfdmatch.cli import cli
from mfdmatch.review.app.map_routes import map_routes
from mfdmatch.review.app.map_session import MapSession

MARKUP = "<img src=x onerror=alert(1)>"
FOUND = CategoryMap(
    {"California": 9, "Calfornia": 1, "CA": 4, "ca": 1, "Texas": 5, MARKUP: 1},
    [Merge("Calfornia", "California", "misspelling", 0.9), Merge("ca", "CA", "capitals", 0.99)],
    [Merge("CA", "California", "abbreviation", 0.5)],
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "m.csv"


def start(path):
    return MapSession({"state": FOUND}, str(path), str.lower)


def changes(path):
    return {value: name for value, name in read_map(path)["state"].items() if value != name}


def states(session):
    lines = (line for category in session.drafts["state"].categories() for line in category["values"])
    return {line["value"]: line["state"] for line in lines if line["state"]}


def test_answers_are_saved_undone_and_taken_up_again(path):
    session = start(path)
    session.change("state", lambda draft: draft.accept("CA"))
    assert changes(path) == dict.fromkeys(["Calfornia", "CA", "ca"], "California")
    session.change("state", lambda draft: draft.refuse("CA").refuse("Calfornia"))
    assert changes(path) == {"ca": "CA"}
    assert states(start(path)) == {"CA": "refused", "Calfornia": "refused", "ca": "merged"}
    session.undo()
    assert states(start(path)) == {"CA": "accepted", "Calfornia": "merged", "ca": "merged"}


def test_renaming_chooses_a_spelling_or_joins_two_categories(path):
    session = start(path)
    session.change("state", lambda draft: draft.rename("California", "Calfornia").rename("Texas", "ca"))
    assert changes(path) == {"California": "Calfornia", "Texas": "CA", "ca": "CA"}
    session.change("state", lambda draft: draft.refuse("Calfornia").refuse("Texas"))
    assert changes(path) == {"ca": "CA"}
    with pytest.raises(MfdmatchError, match="blank name"):
        session.change("state", lambda draft: draft.rename("Texas", " "))


def test_a_map_keeps_what_was_written_by_hand(path):
    path.write_text("column,value,canonical\nSTATE,California,Calif.\nSTATE,Utah,UT\ncity,NYC,New York\n")
    session = start(path)
    session.save()
    assert changes(path) == {"California": "Calif.", "Calfornia": "Calif.", "ca": "CA", "Utah": "UT"}
    assert read_map(path)["city"] == {"NYC": "New York"}
    path.write_text("column,value,canonical\n")
    with pytest.raises(MfdmatchError, match="changed by another program"):
        session.save()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("t.csv --map m.csv", "name their column with --column"),
        ("t.csv -c state --labels l.csv", "--labels is for reviewing rows"),
        ("t.csv t.csv -c state", "categories of one file"),
        ("t.csv -c staet", "did you mean state?"),
        ("t.csv -c state --map other.csv", "other.csv is not a category map"),
    ],
)
def test_bad_arguments(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("t.csv", "other.csv"):
        (tmp_path / name).write_text("state,n\nOhio,1\n")
    result = CliRunner().invoke(cli, ["review", *arguments.split(), "--no-browser"])
    assert result.exit_code == 2 and message in result.stderr


def test_the_page(path, serve, visit):
    expect = pytest.importorskip("playwright.sync_api").expect
    page = visit(serve(start(path), map_routes).address)
    expect(page.locator("#counts")).to_have_text("6 values become 4; 1 suggestion open.")
    for key in ("ArrowDown", "a", "r"):
        page.keyboard.press(key)
    expect(page.locator("#status")).to_contain_text("stays apart")
    assert changes(path) == {"CA": "California", "ca": "California"}
    page.fill("#search", "img")
    expect(page.locator("h2")).to_have_text(MARKUP)
    page.click("text=Rename")
    page.fill("#renaming input", "Other")
    page.keyboard.press("Enter")
    expect(page.locator("#list h2")).to_have_text("Other")
    assert changes(path)[MARKUP] == "Other"
    page.click("#undo")
    expect(page.locator("#list h2")).to_have_text(MARKUP)
    page.click("#stop")
    expect(page.locator("#status")).to_contain_text("Saved to")
    assert MARKUP not in changes(path)
