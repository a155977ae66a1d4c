"""Whether a model's parts fit together. Kernels do not check indexes, so a loaded model is checked here."""

import numpy as np

from mfdmatch._native import Array
from mfdmatch.columns.column import TEXT_KINDS
from mfdmatch.columns.frequencies import RAREST, Frequencies
from mfdmatch.columns.grams import GRAM_SLOTS
from mfdmatch.columns.meaning import MEANINGS
from mfdmatch.comparing.compare import plan_comparisons
from mfdmatch.pipeline.model import Model
from mfdmatch.rules.plan import make_plan
from mfdmatch.rules.statements import KINDS
from mfdmatch.scoring.weights import WIDTH

_ROLES = ("evidence", "id", "ignored", "empty", "constant", "surplus")
_MOST_KEYS, _WIDEST_WINDOW, _MOST_BUCKETS, _MOST_RECORDS = 256, 256, 1 << 24, 1 << 40


def expect(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"{what} is wrong")


def _is_vector(array: Array, kinds: str) -> bool:
    return array.ndim == 1 and array.dtype.kind in kinds and bool(np.isfinite(array).all())


def _check_schema(model: Model) -> int:
    """Returns the number of files."""
    derived = len(model.rules.of("let"))
    written = model.schema[: len(model.schema) - derived]
    files = len(written[0].sources)
    expect(files >= 1 and all(len(field.sources) == files and any(field.sources) for field in written), "a column")
    expect(not any(field.sources for field in model.schema[len(written) :]), "a derived column")
    for field in model.schema:
        expect(field.role in _ROLES and field.kind in (*KINDS, "duration"), "a column's type")
        expect(field.meaning in MEANINGS, "a column's meaning")
        expect(
            all(
                reading.kind == field.kind or (reading.kind, field.kind) == ("number", "place")
                for reading in field.readings
            ),
            "a column's spelling",
        )
        if field.sources and (field.readings or field.role != "id"):
            expect(len(field.readings) == files - field.sources.count(None), "a column's spelling")
    return files


def _check_frequencies(frequencies: Frequencies, columns: int) -> None:
    expect(len(frequencies.counts) == len(frequencies.scales) == columns, "the number of columns")
    expect(0 <= frequencies.records < _MOST_RECORDS, "the number of records")
    for counts in frequencies.counts:
        expect(counts.keys.dtype == np.uint64 and counts.keys.shape == counts.counts.shape, "a list of values")
        expect(_is_vector(counts.counts, "iu") and 0 <= counts.present <= frequencies.records, "a count")
        expect(((counts.counts >= RAREST) & (counts.counts <= counts.present)).all(), "a count")
        expect(_is_vector(counts.grams, "iu") and len(counts.grams) in (0, GRAM_SLOTS), "a list of grams")
    for scale in frequencies.scales:
        expect(_is_vector(scale.quantiles, "f") and (np.diff(scale.quantiles) >= 0).all(), "a list of quantiles")
        expect(scale.unit > 0, "a unit")


def check_model(model: Model) -> None:
    """Raises ValueError, naming the part that does not fit."""
    plan = make_plan(model.schema, model.rules, _check_schema(model) == 2)
    columns = range(plan.evidence)
    _check_frequencies(model.frequencies, plan.evidence)
    expect(len(model.terms) in (0, plan.evidence), "the number of term choices")
    for choice in model.terms:
        expect(len(choice.buckets) <= 8 and all(0 < count <= _MOST_BUCKETS for count in choice.buckets), "a bucket")
    texts = [at for at in columns if model.schema[plan.fields[at][0]].kind in TEXT_KINDS]
    expect(all(column in texts for swap in model.swaps for column in swap), "a swapped column")
    table, comparisons = model.weights.table, len(plan_comparisons(plan, model.swaps).columns)
    expect(table.shape == (comparisons, WIDTH) and table.dtype == np.float32, "the shape of the weights")
    expect(np.isfinite(table).all(), "a weight")
    expect(len(model.keys) <= _MOST_KEYS, "the number of keys")
    for key in model.keys:
        expect(0 < key.window <= _WIDEST_WINDOW and (key.order == -1 or key.order in columns), "a key")
        expect(all(part.column in columns and abs(part.size) <= _MOST_BUCKETS for part in key.parts), "a key")
    expect(model.cardinality in ("1:1", "n:1", "1:n", "n:m"), "the cardinality")
