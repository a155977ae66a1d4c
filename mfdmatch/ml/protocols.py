"""How `impact` trains: quickly, with fixed settings and bounded work, or with the paper's grids."""

from dataclasses import dataclass

from mfdmatch.ml.learners import Learner, Settings

FAMILIES = {"lr": "logistic", "rf": "forest", "mlp": "mlp"}
ENCODINGS = ("one-hot", "string", "similarity")
_LAYERS = {"hidden_layer_sizes": (100, 100)}

PAPER_GRIDS: dict[str, list[Settings]] = {
    "lr": [{"C": 10.0**power, "max_iter": 1000} for power in range(-3, 4)],
    "rf": [
        {"n_estimators": trees, "max_depth": depth} for trees in (5, 25, 50, 75, 100) for depth in (5, 10, 25, 50, 100)
    ],
    "mlp": [{**_LAYERS, "alpha": alpha} for alpha in (1e-4, 1e-3, 1e-2)],
}

_SIMILARITY_CELLS = 8_000_000
_ROWS_PER_TREE = 10_000
_ROWS_PER_MLP = 500_000  # summed over its passes


@dataclass(frozen=True)
class Protocol:
    grid: list[Settings]
    prototypes: int | None = None  # similarity is measured to at most this many values, the commonest
    other_categories: int | None = None  # each other column keeps at most this many, the commonest


def protocol(learner: Learner, training_rows: int, paper: bool) -> Protocol:
    """The quick one bounds the work of a fit and drops no rows, as fewer rows a value would exaggerate the lift."""
    if paper:
        return Protocol(PAPER_GRIDS[learner.model])
    settings: dict[str, Settings] = {
        "lr": {"C": 1.0, "max_iter": 300},
        "rf": {
            "n_estimators": 50 if learner.encoding == "string" else 100,
            "max_depth": 50,
            "max_samples": _ROWS_PER_TREE if training_rows > _ROWS_PER_TREE else None,
        },
        "mlp": {
            **_LAYERS,
            "learning_rate_init": 0.003,
            "batch_size": min(max(16, training_rows // 10), max(200, training_rows // 50)),
            "max_iter": min(50, max(5, _ROWS_PER_MLP // training_rows)),
            "tol": 1e-3,
            "n_iter_no_change": 5,
        },
    }
    return Protocol([settings[learner.model]], max(100, _SIMILARITY_CELLS // training_rows), 200)
