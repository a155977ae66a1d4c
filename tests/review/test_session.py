"""Answers, the labels file, and what follows from them."""

import shutil
import threading

import numpy as np
import pytest

from mfdmatch import MfdmatchError
from mfdmatch.review.app.advice import Settling
from mfdmatch.review.app.answer_file import Change
from mfdmatch.review.app.effects import effect_of
from mfdmatch.review.app.session import Session

NAMES = ["Ada Byron", "Tom Kilburn", "Grace Hopper", "Jean Sammet"]


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "t.csv").write_text("id,name\n" + "".join(map("{},{}\n".format, ["a", "b", "=c", "d"], NAMES)))
    return path


@pytest.fixture
def start_session(start_session, tmp_path):
    """With a rule under which only answers join these names, whatever is learned from them."""
    (rules := tmp_path / "r.mfd").write_text("require name\n")
    return lambda *arguments: start_session(*arguments, "--rules", rules)


def mark(session, a, b, after, before=None):
    return session.answer("", [Change((a, b), before, after)])


def clusters(session):
    return session.current().result.cluster_ids.tolist()


def test_the_file_keeps_its_notes_and_takes_in_edits_from_elsewhere(start_session, table, tmp_path):
    (labels := tmp_path / "labels.csv").write_text("note,left_id,right_id,Label\ntwins,b,a,different\nlater,x,y,\n")
    session = start_session(table)
    labels.write_text(labels.read_text() + ",a,d,same\n")
    mark(session, 1, 2, "same")
    mark(session, 0, 1, None, before="different")
    assert labels.read_text() == "note,left_id,right_id,Label\ntwins,b,a,\nlater,x,y,\n,a,d,same\n,b,'=c,same\n"
    assert clusters(session) == [1, 2, 2, 1]


@pytest.mark.parametrize(("pair", "problem"), [((0, 2), "contradict each other"), ((0, 1), "just answered elsewhere")])
def test_a_refused_answer_changes_nothing(start_session, table, tmp_path, pair, problem):
    (labels := tmp_path / "labels.csv").write_text(text := "left_id,right_id,label\na,b,same\nb,'=c,same\n")
    session = start_session(table)
    with pytest.raises(MfdmatchError, match=problem):
        session.answer("", [Change((2, 3), None, "same"), Change(pair, None, "different")])
    assert labels.read_text() == text and clusters(session) == [1, 1, 1, 2]


def test_a_file_that_was_spoiled_is_reported_and_not_overwritten(start_session, table, tmp_path):
    session = start_session(table)
    (labels := tmp_path / "labels.csv").write_text(text := "left_id,right_id,label\na,b,perhaps\n")
    assert "write same or different" in session.state()["problem"]
    with pytest.raises(MfdmatchError, match="write same or different"):
        mark(session, 0, 3, "same")
    assert labels.read_text() == text


def test_answers_by_row_number_are_refused_once_the_rows_have_moved(start_session, tmp_path):
    (table := tmp_path / "t.csv").write_text("\n".join(["name", *NAMES]))
    mark(start_session(table), 0, 1, "same")
    assert clusters(start_session(table)) == [1, 1, 2, 3]
    table.write_text("\n".join(["name", *reversed(NAMES)]))
    with pytest.raises(MfdmatchError, match="rows 1 and 2 have changed or moved"):
        start_session(table)


def test_two_rows_of_one_file_are_never_saved_as_another_pair(start_session, table):
    with pytest.raises(MfdmatchError, match="cannot name those two rows"):
        mark(start_session(table, table), 0, 1, "same")


def test_three_files_that_share_ids(start_session, table, tmp_path):
    files = [shutil.copy(table, tmp_path / f"{name}.csv") for name in "xyz"]
    mark(session := start_session(*files, "--on", "name"), 4, 9, "same")
    assert (tmp_path / "labels.csv").read_text().splitlines()[1] == f"{files[1]}:a,{files[2]}:b,same"
    assert clusters(session)[4] == clusters(session)[9] and session.marks()["marks"][0]["ids"] == ["a", "b"]


def test_options_hold_after_an_answer(start_session, table):
    session = start_session(table, "--method", "wfed", "--threshold", "0.95")
    mark(session, 0, 1, "same")
    outcome = session.current().result.outcome
    assert (outcome.method, outcome.threshold, clusters(session)) == ("wfed", 0.95, [1, 1, 2, 3])


def test_answers_do_not_wait_for_linking_and_are_taken_in_batches(start_session, table):
    first, started, may_end, batches = start_session(table), threading.Event(), threading.Event(), []

    def relink(result, labels):
        batches.append(len(labels.same))
        started.set()
        may_end.wait()
        return result

    session = Session(first.snapshot.result, first.answers, relink)
    for row in (1, 2, 3):
        mark(session, 0, row, "same")
        started.wait()
    state = session.state()
    assert state["linking"] and state["acts"][-1]["direct"] == "They were apart, and are now together."
    may_end.set()
    assert session.current().revision == 3 and batches == [1, 3]


def test_a_failed_link_is_said_and_no_stale_result_is_given(start_session, table):
    def relink(result, labels):
        raise MemoryError

    first = start_session(table)
    mark(session := Session(first.snapshot.result, first.answers, relink), 0, 1, "same")
    with pytest.raises(MfdmatchError, match="failed: MemoryError. Your answers are saved"):
        session.current()


def test_a_row_that_an_answer_displaces_counts_as_moved():
    assert effect_of(np.array([0, 1, 1]), np.array([0, 0, 1]), answered=np.array([0, 1])).others == 1


def test_the_advice_is_to_stop_once_answers_move_nothing_else():
    settling, alone, paired, answered = Settling(), np.arange(100), np.arange(100) // 2, np.array([0, 1])
    settling.add(9, answered, alone, paired)
    assert settling.advice(100, True, False).text.startswith("Answer 1 more")
    settling.add(1, answered, paired, paired)
    assert settling.advice(100, True, False).text.startswith("Keep going. Your last 10 answers moved 49 other rows")
    settling.add(9, answered, paired, paired)
    assert settling.advice(100, True, False).done and not settling.advice(100, True, doubtful=True).done
    assert Settling().advice(100, False, False).done
