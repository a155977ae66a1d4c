"""The options of a job on a cluster. Those that cannot work there are refused before anything starts."""

from dataclasses import dataclass
from typing import Any

from mfdmatch.distributed import sizes
from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.model import Model
from mfdmatch.pipeline.options import Options, check_options
from mfdmatch.result import check_frozen, model_from
from mfdmatch.rules.parse import load_rules
from mfdmatch.rules.statements import Rules
from mfdmatch.tables import ReadOptions

_PASSED_ON = ("id", "on", "labels", "previous", "frozen")
_SUPPORTED = (*_PASSED_ON, *Options.__dataclass_fields__, "rules", "model", "read")
_ONE_MACHINE = "leave it out, or run without a scheduler"
_INSTEAD = {
    "threads": "set each worker's threads with `dask worker --nthreads N`",
    "report": "run it on a sample of the rows, without a scheduler",
}


@dataclass(frozen=True)
class Request:
    options: Options
    rules: Rules
    model: Model | None
    read: ReadOptions
    sizes: sizes.Sizes
    id: Any = None
    on: Any = None
    labels: Any = None
    previous: Any = None
    frozen: bool = False


def request_for(given: dict[str, Any], files: int, prefix: str) -> Request:
    """`prefix` is what stands before an option's name where the user wrote it."""
    for name in given:
        if name not in _SUPPORTED:
            raise MfdmatchError(f"{prefix}{name} does not work on a cluster; {_INSTEAD.get(name, _ONE_MACHINE)}")
    options = Options(**{name: value for name, value in given.items() if name in Options.__dataclass_fields__})
    check_options(options, files == 2, None)
    check_frozen(given.get("frozen", False), given.get("previous"))
    if options.method != "auto":
        raise MfdmatchError(f"{prefix}method {options.method} does not work on a cluster; {_ONE_MACHINE}")
    model = model_from(given["model"]) if "model" in given else None
    rules = model.rules if model and "rules" not in given else load_rules(given.get("rules"))
    for rule in rules.of("match_when"):
        if any(word.similar for word in rule.columns):
            raise rule.line.error(f"`match when` with `similar` does not work on a cluster; {_ONE_MACHINE}")
    passed_on = {name: given[name] for name in _PASSED_ON if name in given}
    return Request(options, rules, model, given.get("read") or ReadOptions(), sizes.SIZES, **passed_on)
