import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils import estimator_checks

from mfdmatch import CategoryDeduplicator

STATES = ["California"] * 6 + ["CA", "Texas", "Texas", "texas", None]


def frame():
    return pd.DataFrame({"state": STATES, "age": range(11), "day": pd.Timestamp(2020, 1, 1)}, index=range(5, 16))


@estimator_checks.parametrize_with_checks([CategoryDeduplicator()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X .* feature names")
def test_scikit_learn_checks_of_frames():
    for name in [
        "set_output_transform",
        "set_output_transform_pandas",
        "global_output_transform_pandas",
        "set_output_transform_polars",
        "transformer_get_feature_names_out_pandas",
        "dataframe_column_names_consistency",
    ]:
        getattr(estimator_checks, f"check_{name}")("CategoryDeduplicator", CategoryDeduplicator())


def test_frames_keep_their_index_and_types():
    for given in (frame(), frame().astype({"state": "category"})):
        out = CategoryDeduplicator().set_output(transform="pandas").fit_transform(given)
        assert out["state"].value_counts().to_dict() == {"California": 7, "Texas": 3}
        assert out.dtypes.astype(str).equals(given.dtypes.astype(str))
        assert out[["age", "day"]].equals(given[["age", "day"]]) and given["state"].iloc[6] == "CA"


def test_polars():
    given = pl.DataFrame({"state": STATES, "age": range(11)})
    out = CategoryDeduplicator().set_output(transform="polars").fit_transform(given)
    assert out.schema == given.schema and out["state"].to_list()[6:] == ["California", *["Texas"] * 3, None]


@pytest.mark.parametrize("output", ["default", "pandas", "polars"])
@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.parametrize("beside", [STATES, [0.5] * 11])
def test_whole_numbers_with_gaps_stay_whole(library, output, beside):
    ids = [2**62 + 1] * 10 + [None]
    given = pl.DataFrame({"id": ids, "other": beside})
    given = given if library == "polars" else pd.DataFrame({"id": pd.array(ids, "Int64"), "other": beside})
    out = CategoryDeduplicator().set_output(transform=output).fit_transform(given)
    found = out[:, 0].tolist() if output == "default" else out["id"].to_list()
    assert found[:10] == ids[:10] and pd.isna(found[10])


def test_polars_columns_that_are_not_mapped_are_untouched():
    others = {
        "small": pl.Series([1, None] * 5 + [3], dtype=pl.Int8),
        "ratio": pl.Series([float("nan"), None] * 5 + [0.1], dtype=pl.Float32),
        "day": pl.Series(range(11)).cast(pl.Date),
        "size": pl.Series(["small"] * 11, dtype=pl.Enum(["small", "large"])),
    }
    given = pl.DataFrame({"state": pl.Series(STATES, dtype=pl.Categorical), **others})
    out = CategoryDeduplicator().set_output(transform="polars").fit_transform(given)
    assert out.schema == given.schema and out.drop("state").equals(given.drop("state"))
    assert out["state"][6] == "California" and given["state"][6] == "CA"


def test_a_narrow_text_array_is_not_cut():
    fitted = CategoryDeduplicator().fit(frame()[["state"]].to_numpy())
    assert fitted.transform(np.array([["CA"]])).tolist() == [["California"]]


def test_unseen_values_do_not_depend_on_the_batch():
    fitted = CategoryDeduplicator(aliases={"Lone Star": "Texas"}).fit([[state] for state in STATES])
    before = pickle.dumps(fitted)
    expected = {"Calfornia": "California", "TX": "Texas", "TEXAS!": "Texas", "lone star": "Texas"}
    expected |= {value: value for value in ("Ohio", "ohio", "Baja California", "")}
    batch = [[value] for value in expected]
    assert [fitted.transform([row])[0, 0] for row in batch] == list(expected.values())
    assert pickle.loads(before).transform(batch * 50)[: len(batch), 0].tolist() == list(expected.values())
    assert pickle.dumps(fitted) == before


def test_in_a_pipeline():
    encode = make_pipeline(CategoryDeduplicator(), OneHotEncoder())
    model = make_pipeline(make_column_transformer((encode, ["state"])), LogisticRegression())
    model.fit(frame()[:10], [0] * 7 + [1] * 3)
    assert model[0].get_feature_names_out().tolist() == ["pipeline__state_California", "pipeline__state_Texas"]
    assert model.predict_proba(frame()[:2].assign(state=["Calif.", "TX"]))[:, 1].argmax() == 1
