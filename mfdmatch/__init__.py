"""Find duplicate rows and duplicate categories, with no labels."""

from importlib import import_module

__version__ = "0.1.0"

# Loaded on first use, so that `mfdmatch --help` imports neither numpy nor scikit-learn.
_HOMES = {
    "CategoryDeduplicator": "categories.estimator",
    "CategoryMap": "categories",
    "Matcher": "lookup.matcher",
    "MfdmatchError": "errors",
    "ReadOptions": "tables",
    "Result": "result",
    "check": "rules.checking.verify",
    "dedupe_categories": "categories",
    "evaluate": "evaluation.api",
    "impact": "ml.impact",
    "join": "joining",
    "link": "api",
    "simulate": "ml.simulation",
    "suggest": "rules.checking.suggestion",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'mfdmatch' has no attribute {name!r}")
    return getattr(import_module(f"mfdmatch.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
