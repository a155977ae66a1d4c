"""The options of a job on a cluster. Those that cannot work there are refused before anything starts."""

from dataclasses import dataclass
from typing import Any

from mfdmatch.distributed import sizes
from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.options import Options, check_options
from mfdmatch.result import model_from
from mfdmatch.results.reuse import rules_for
from mfdmatch.rules.parse import load_rules
from mfdmatch.rules.statements import Rules
from mfdmatch.tables import ReadOptions

_SUPPORTED = ("rules", "id", "method", "blocker", "threshold", "cardinality", "labels", "model", "read")
_ONE_MACHINE = "leave it out, or run without a scheduler"
_INSTEAD = {
    "threads": "set each worker's threads with `dask worker --nthreads N`",
    "on": "write it in the rules, as in `on NAME, CITY`",
    "merged": "group the output by cluster_id, or run without a scheduler",
    "report": "run it on a sample of the rows, without a scheduler",
}


@dataclass(frozen=True)
class Request:
    options: Options
    rules: Rules
    id: Any
    labels: Any
    model: Model | None
    read: ReadOptions
    sizes: sizes.Sizes


def request_for(given: dict[str, Any], files: int, prefix: str) -> Request:
    """`prefix` is what stands before an option's name where the user wrote it."""
    if files > 2:
        raise MfdmatchError(
            "more than two files do not work on a cluster; name them by one pattern, or run without a scheduler"
        )
    for name in given:
        if name not in _SUPPORTED:
            raise MfdmatchError(f"{prefix}{name} does not work on a cluster; {_INSTEAD.get(name, _ONE_MACHINE)}")
    options = Options(**{name: value for name, value in given.items() if name in Options.__dataclass_fields__})
    check_options(options, files == 2, None)
    if options.method != "auto":
        raise MfdmatchError(f"{prefix}method {options.method} does not work on a cluster; {_ONE_MACHINE}")
    rules, model = load_rules(given.get("rules")), model_from(given["model"]) if "model" in given else None
    if model:
        rules = rules_for(model, rules if "rules" in given else None)
    for rule in rules.of("match_when"):
        if any(word.similar for word in rule.columns):
            raise rule.line.error(f"`match when` with `similar` does not work on a cluster; {_ONE_MACHINE}")
    read = given.get("read") or ReadOptions()
    return Request(options, rules, given.get("id"), given.get("labels"), model, read, sizes.SIZES)
