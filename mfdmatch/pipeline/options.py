"""What a user chooses about a job, besides its rules."""

from dataclasses import dataclass

from mfdmatch.errors import MfdmatchError, did_you_mean
from mfdmatch.options import BLOCKERS, CARDINALITIES, METHODS


@dataclass(frozen=True)
class Options:
    method: str = "auto"
    blocker: str = "auto"
    threshold: float | None = None
    cardinality: str = "auto"


def check_options(options: Options, two_files: bool, threads: int | None) -> None:
    for name, choices in (("method", METHODS), ("blocker", BLOCKERS), ("cardinality", CARDINALITIES)):
        if (given := getattr(options, name)) not in choices:
            raise MfdmatchError(f"no {name} {given!r}; {did_you_mean(str(given), choices)}")
    if options.threshold is not None and not 0 <= options.threshold <= 1:
        raise MfdmatchError(f"the threshold is a score from 0 to 1, not {options.threshold}")
    if threads is not None and threads < 1:
        raise MfdmatchError(f"threads must be 1 or more, not {threads}")
    if "1" in options.cardinality and not two_files:
        raise MfdmatchError(
            f"cardinality {options.cardinality} needs two files. Else use a rule, such as `unique source_file`."
        )
