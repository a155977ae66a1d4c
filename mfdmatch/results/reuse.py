"""Check that a saved model fits the job that it is given."""

from collections.abc import Sequence

from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.model import Model
from mfdmatch.rules.ids import find_ids
from mfdmatch.rules.statements import Rules
from mfdmatch.tables import Table


def _judging(rules: Rules) -> list[str]:
    return [" ".join(rule.source.split()) for rule in rules.statements if rule.verb != "merge"]


def rules_for(model: Model, given: Rules | None) -> Rules:
    """The model's rules. Others may differ from them only in comments and merge policies, which no score depends on."""
    if given is None:
        return model.rules
    ours, theirs = _judging(model.rules), _judging(given)
    if ours != theirs:
        differences = [f"it has `{rule}`" for rule in ours if rule not in theirs]
        differences += [f"it lacks `{rule}`" for rule in theirs if rule not in ours]
        raise MfdmatchError(
            f"the model was fitted with different rules: {next(iter(differences), 'their order differs')}. "
            "Leave out the rules to use the model's own, or leave out the model to fit a new one."
        )
    return given


def _has(table: Table, name: str) -> bool:
    try:
        return bool(table.column_name(name))
    except MfdmatchError:
        return False


def ids_for(model: Model, tables: Sequence[Table], given: str | Sequence[str] | None) -> list[str | None]:
    """Each table's id column, once the tables are known to have what the model reads."""
    fields = [field for field in model.schema if field.sources]
    fitted = len(fields[0].sources)
    if fitted != len(tables):
        files = [{1: "one file", 2: "two files"}.get(count, f"{count} files") for count in (fitted, len(tables))]
        raise MfdmatchError(
            f"the model was fitted on {files[0]}, and this job has {files[1]}. "
            f"Give {files[0]}, or leave out the model to fit a new one."
        )
    own_ids = []
    for side, table in enumerate(tables):
        sources = [(name, field.role) for field in fields if (name := field.sources[side])]
        own_ids += [name for name, role in sources if role == "id" and _has(table, name)]
        if missing := [name for name, role in sources if role != "id" and not _has(table, name)]:
            raise MfdmatchError(
                f"{table.name} has no column {', '.join(missing[:10])}{', ...' * (len(missing) > 10)}, which the model "
                "was fitted with. Add or rename what is missing, or leave out the model to fit a new one."
            )
    ids = find_ids(tables, model.rules, given or own_ids)
    for side, table in enumerate(tables):
        evidence = [field.sources[side] for field in fields if field.role == "evidence"]
        if ids[side] in [table.column_name(name) for name in evidence if name]:
            if given:
                raise MfdmatchError(f"the model compares {ids[side]}, so it cannot be the id. Fit a new model with it.")
            ids[side] = None
    return ids
