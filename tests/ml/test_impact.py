import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import mfdmatch
from mfdmatch.cli import cli
from mfdmatch.ml import output, protocols, set_forest


def impact(frame, **options):
    usual = {"target": "tier", "column": "brand", "models": "lr", "encodings": "one-hot", "threads": 1}
    return mfdmatch.impact(frame, **usual | options)


def test_every_learner_reports_and_one_hot_gains_most(shops):
    result = impact(shops, models=None, encodings=None, folds=2)
    summary = result.summary.set_index(["model", "encoding"])
    assert len(summary) == 6 + set_forest.available()
    assert (summary["accuracy_deduped"] > 75).all()
    assert (summary.xs("one-hot", level=1)["lift"] > 20).all()
    assert (summary.xs("similarity", level=1)["lift"] < 15).all()
    assert (summary["relevancy_deduped"] > 35).all()


def test_scores_equal_those_of_a_plain_scikit_learn_pipeline(shops, true_map):
    result = impact(shops, map=true_map)
    for version, frame in {"raw": shops, "deduped": shops.assign(brand=shops["brand"].map(true_map))}.items():
        scores = cross_validate(
            make_pipeline(OneHotEncoder(handle_unknown="ignore"), LogisticRegression()),
            frame[["brand", "colour"]],
            frame["tier"],
            cv=StratifiedKFold(5, shuffle=True, random_state=0),
            scoring={"accuracy": "accuracy", **{name: f"{name}_macro" for name in ("precision", "recall", "f1")}},
            return_train_score=True,
        )
        scores["test_gap"] = scores["train_accuracy"] - scores["test_accuracy"]
        for metric in ("accuracy", "precision", "recall", "f1", "gap"):
            assert result.folds[f"{metric}_{version}"].to_numpy() == pytest.approx(100 * scores[f"test_{metric}"])
    assert result.verdict.startswith("Worth deduplicating")


def test_each_folds_map_is_fitted_on_its_training_rows_only(shops, monkeypatch):
    seen, fit = [], mfdmatch.CategoryDeduplicator.fit
    monkeypatch.setattr(mfdmatch.CategoryDeduplicator, "fit", lambda self, X: seen.append(X[:, 0]) or fit(self, X))
    impact(shops)
    splits = StratifiedKFold(5, shuffle=True, random_state=0).split(shops, shops["tier"])
    assert [list(values) for values in seen[:5]] == [shops["brand"][train].tolist() for train, _ in splits]


def test_statistics_of_a_known_column():
    frame = pd.DataFrame({"brand": ["a"] * 9 + ["A"] + ["b"] * 10, "tier": ["x", "y"] * 10})
    facts = impact(frame, map={"brand": {"A": "a"}}).statistics.as_dict()
    assert (facts["categories"], facts["entities"], facts["percent_with_duplicates"]) == (3, 2, 50)
    assert (facts["median_occurrence"], facts["rows_per_category_deduped"]) == (10, 8)
    # In one fold of five, "A" is one of four test rows, and one of the two entities has it.
    assert (facts["percent_unseen_raw"], facts["percent_unseen_deduped"]) == (5, 0)
    assert facts["percent_entities_unseen"] == 10


def test_a_clean_column_has_no_lift_and_a_harmful_map_is_called_out(shops, true_map):
    clean = shops.assign(brand=shops["brand"].map(true_map))
    same = impact(clean, map={value: value for value in clean["brand"]})
    assert not same.folds["lift"].any() and "merges no values" in same.verdict
    assert impact(clean, map=dict.fromkeys(clean["brand"], "one")).verdict.startswith("Do not use this map")


def test_the_papers_protocol_picks_the_best_of_its_grid(shops, true_map, monkeypatch):
    assert [len(grid) for grid in protocols.PAPER_GRIDS.values()] == [7, 25, 3]
    options = {"map": true_map, "paper": True, "folds": 2}
    assert impact(shops, **options).summary["accuracy_deduped"].item() > 85  # C = 0.001 would guess one class
    monkeypatch.setitem(protocols.PAPER_GRIDS, "rf", [protocols.PAPER_GRIDS["rf"][place] for place in (0, 3)])
    assert (impact(shops, models="rf", encodings=None, **options).summary["accuracy_deduped"] > 70).all()


def test_string_encoding_is_skipped_or_refused_where_ydf_is_missing(shops, true_map, monkeypatch):
    monkeypatch.setattr(set_forest, "available", lambda: False)
    with pytest.raises(mfdmatch.MfdmatchError, match="needs the ydf package"):
        impact(shops, models="rf", encodings="string")
    result = impact(shops, models="rf", encodings=None, map=true_map, folds=2)
    assert result.summary["encoding"].tolist() == ["one-hot", "similarity"]


def test_a_plot_without_matplotlib_names_the_extra(shops, true_map, monkeypatch):
    monkeypatch.setattr(output, "find_spec", lambda name: None)
    for attempt in (lambda: output.check_study_outputs(None, "a.png", []), impact(shops, map=true_map, folds=2).plot):
        with pytest.raises(mfdmatch.MfdmatchError, match=r'needs matplotlib.*pip install "\.\[ml\]"'):
            attempt()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"map": {"colour": {"red": "blue"}}}, "no rows for brand, only for: colour"),
        ({"map": {"nowhere": "else"}}, "none of the values"),
        ({"models": "svm"}, "choose from lr, rf, mlp"),
        ({"folds": 1}, "from 2 to 100"),
    ],
)
def test_bad_options_are_explained(shops, options, words):
    with pytest.raises(mfdmatch.MfdmatchError, match=words):
        impact(shops, **options)


def test_the_command_reads_a_map_and_writes_a_table_and_a_plot(shops, true_map, tmp_path):
    name = "$\\brand\x1b[2J$"
    source, map_file, plot = (str(tmp_path / file) for file in ("shops.csv", "map.csv", "lift.svg"))
    shops.rename(columns={"brand": name}).to_csv(source, index=False)
    pd.DataFrame({"column": name, "value": list(true_map), "canonical": list(true_map.values())}).to_csv(
        map_file, index=False
    )
    arguments = ["impact", source, "--target", "tier", "--column", name, "--model", "lr", "--map", map_file]
    done = CliRunner().invoke(cli, [*arguments, "--threads", "1", "--plot", plot, "-o", "-"])
    assert done.exit_code == 0, done.output
    assert "Worth deduplicating" in done.stderr and "\x1b" not in done.stderr
    table = pd.read_csv(io.StringIO(done.stdout))
    assert np.allclose(table["lift"], table["accuracy_deduped"] - table["accuracy_raw"], atol=0.01)
    assert table["entities"].tolist() == [40, 40]
    assert (tmp_path / "lift.svg").read_text().rstrip().endswith("</svg>")

    overwrite = CliRunner().invoke(cli, [*arguments, "-o", map_file])
    assert overwrite.exit_code == 2 and "overwrite the input" in overwrite.stderr
