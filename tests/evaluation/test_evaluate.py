import io
import json
from types import SimpleNamespace

import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner

import mfdmatch
from mfdmatch.cli import cli


def frame(*lines):
    return pd.read_csv(io.StringIO("\n".join(lines)))


RESULT = frame(
    "ID,name,cluster_id,match_score", "a,Ann,1,.9", "b,Anne,1,.9", "c,=Al\x1b[2J,1,.55", "d,Bo,2,", "e,Bob,3,"
)
ENTITIES = frame("id,entity", "e,z", "a,x", "b,x", "c,y", "d,z")
TWO_FILES = frame("id,cluster_id,source_file", "1,0,in/l.csv", "2,1,in/l.csv", "3,1,in/l.csv", "1,1,r.csv", "2,0,r.csv")


def counts(evaluation):
    return evaluation.pairwise.correct_pairs, evaluation.pairwise.found_pairs, evaluation.pairwise.true_pairs


@pytest.mark.parametrize(
    "truth",
    [
        ENTITIES,
        ENTITIES.set_axis(["record", "person"], axis=1),
        frame("one,other", "a,b", "b,a", "e,d"),
        frame("one,two", "a,b", "b,a", "c,c", "e,d", "d,e"),
        frame("id,duplicate_of", "a,", "b,a", "c,", "d,", "e,d"),
        frame("left_id,right_id,label", "a,b,same", "a,c,different", "d,e,same"),
    ],
)
def test_every_form_of_truth_gives_the_same_answer(truth):
    assert counts(mfdmatch.evaluate(RESULT, truth)) == (1, 3, 2)


def test_true_pairs_are_closed_into_entities():
    assert counts(mfdmatch.evaluate(RESULT, frame("l,r", "a,b", "b,c"))) == (3, 3, 3)


def test_no_true_pairs_means_no_duplicates():
    assert counts(mfdmatch.evaluate(RESULT, frame("left_id,right_id"))) == (0, 3, 0)


def test_rows_without_truth_are_left_out_and_counted():
    evaluation = mfdmatch.evaluate(RESULT, frame("id,person", "a,x", "b,x", "c,"))
    assert (evaluation.f1, evaluation.rows_without_truth) == (1, 3)


def test_ids_come_from_the_option_or_the_row_numbers():
    assert mfdmatch.evaluate(RESULT, frame("l,r", "Ann,Anne"), id="name").recall == 1
    assert mfdmatch.evaluate(RESULT.drop(columns="ID"), frame("l,r", "1,2", "4,5")).recall == 0.5


@pytest.mark.parametrize("result", [TWO_FILES, TWO_FILES.drop(columns="id")])
@pytest.mark.parametrize(
    "truth",
    [
        frame("left_id,right_id", "1,2", "3,1"),
        frame("right_id,left_id", "2,1", "1,3"),
        frame("id,entity", "1,x", "2,z", "3,y", "1,y", "2,x"),
        frame("source_file,id,entity", "r.csv,2,x", "l.csv,1,x", "l.csv,2,z", "l.csv,3,y", "r.csv,1,y"),
    ],
)
def test_two_files_may_share_ids_and_only_pairs_across_them_count(result, truth):
    assert counts(mfdmatch.evaluate(result, truth)) == (2, 3, 2)


def test_the_result_object_is_accepted():
    result = SimpleNamespace(cluster_ids=None, to_arrow=lambda: pa.table(RESULT))
    assert counts(mfdmatch.evaluate(result, ENTITIES)) == (1, 3, 2)


def test_the_sweep_finds_the_threshold_that_drops_the_stranger():
    best = mfdmatch.evaluate(RESULT, ENTITIES).sweep.best
    assert (best.threshold, best.precision, best.recall) == (0.9, 1, 0.5)


def test_scored_pairs_are_swept_once_each():
    pairs = frame("left_id,right_id,match_score", "a,b,.9", "b,a,.9", "d,e,.4", "a,c,.2")
    best = mfdmatch.evaluate(RESULT, ENTITIES, pairs=pairs).sweep.best
    assert (best.threshold, best.f1) == (0.4, 1)


def test_mistakes_come_with_their_rows():
    mistakes = mfdmatch.evaluate(RESULT, ENTITIES).mistakes
    assert mistakes.groupby("mistake_kind")["ID"].agg("".join).to_dict() == {"merged": "abc", "split": "de"}


@pytest.mark.parametrize(
    ("result", "truth", "options", "words"),
    [
        (RESULT.drop(columns="cluster_id"), ENTITIES, {}, "no cluster_id column"),
        (RESULT, frame("id,entity", "q,x"), {}, "such as 'q'.*column ID.*--id"),
        (RESULT, frame("id,entity", "a,x", "a,y"), {}, "id 'a' two entities"),
        (RESULT, frame("id", "a"), {}, "needs two columns"),
        (RESULT, frame("l,r,label", "a,b,maybe"), {}, "same or different"),
        (RESULT, ENTITIES, {"id": "cluster_id"}, "repeated values"),
        (RESULT.assign(match_score="high"), ENTITIES, {}, "must hold numbers"),
        (TWO_FILES, frame("id,entity", "1,x", "2,x"), {}, "add a source_file column"),
    ],
)
def test_bad_input_is_explained(result, truth, options, words):
    with pytest.raises(mfdmatch.MfdmatchError, match=words):
        mfdmatch.evaluate(result, truth, **options)


def test_the_command_prints_a_safe_report_or_json(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    RESULT.to_csv("out.csv", index=False)
    ENTITIES.to_csv("truth.csv", index=False)

    def run(*options):
        return CliRunner().invoke(cli, ["evaluate", "out.csv", "--truth", "truth.csv", *options], color=True)

    report = run("--mistakes", "mistakes.csv").stdout
    assert "pairwise  0.3333     0.5000  0.4000" in report
    assert "Anne" in report and "\x1b" not in report
    assert len(pd.read_csv("mistakes.csv")) == 5
    assert json.loads(run("--json").stdout)["pairwise"]["f1"] == 0.4
    assert run("--mistakes", "truth.csv").exit_code == 2
