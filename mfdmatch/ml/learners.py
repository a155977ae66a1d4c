"""A learner is a model with an encoding: choosing learners, and building and fitting their classifiers."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

from mfdmatch._native import Array
from mfdmatch.errors import MfdmatchError
from mfdmatch.ml import set_forest
from mfdmatch.ml.arguments import chosen
from mfdmatch.terminal import progress

Settings = dict[str, Any]  # keyword arguments of the scikit-learn classifier
TREE_FAMILIES = ("tree", "forest")
_CLASSIFIERS = {
    "logistic": LogisticRegression,
    "tree": DecisionTreeClassifier,
    "forest": RandomForestClassifier,
    "mlp": MLPClassifier,
}


class Learner(NamedTuple):
    model: str
    encoding: str

    def __str__(self) -> str:
        return f"{self.model}, {self.encoding}"


def choose_learners(
    models: str | Iterable[str] | None,
    encodings: str | Iterable[str] | None,
    families: Mapping[str, str],
    known_encodings: Sequence[str],
) -> list[Learner]:
    """Each chosen model with each chosen encoding that suits it. `families` gives every known model's family."""
    learners = [
        Learner(model, encoding)
        for model in chosen("model", models, families)
        for encoding in chosen("encoding", encodings, known_encodings)
        if encoding != "string" or families[model] in TREE_FAMILIES
    ]
    if not learners:
        trees = " or ".join(model for model, family in families.items() if family in TREE_FAMILIES)
        raise MfdmatchError(f"string encoding works only in trees; add the model {trees}, or another encoding")
    portable = [learner for learner in learners if learner.encoding != "string"]
    if portable == learners or set_forest.available():
        return learners
    if encodings:
        raise MfdmatchError(f"{set_forest.MISSING}; choose another encoding")
    progress(f"{set_forest.MISSING}; going on without it", at_once=True)
    return portable


def fit(family: str, settings: Settings, X: Any, y: Array, seed: int, categorical: Sequence[bool] | None = None) -> Any:
    """A fitted classifier. Where `categorical` marks the columns of X that hold codes, trees split on sets of them."""
    if categorical is not None:
        return set_forest.SetSplitForest(categorical, **{"n_estimators": 1} | settings, random_state=seed).fit(X, y)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the number of passes is bounded on purpose
        warnings.filterwarnings("ignore", "Got `batch_size`|The number of unique classes")
        warnings.filterwarnings("error", "Training interrupted")
        try:
            return _CLASSIFIERS[family](**settings, random_state=seed).fit(X, y)
        except UserWarning as warning:
            # scikit-learn's MLP swallows Ctrl-C and returns half trained.
            if isinstance(warning.__context__, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            raise
