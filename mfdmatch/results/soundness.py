"""Whether a model's parts fit together. Kernels do not check indexes, so a loaded model is checked here."""

import numpy as np

from mfdmatch._native import Array
from mfdmatch.columns.column import TEXT_KINDS
from mfdmatch.columns.frequencies import RAREST, Frequencies
from mfdmatch.columns.grams import GRAM_SLOTS
from mfdmatch.columns.meaning import MEANINGS
from mfdmatch.comparing.comparisons import plan_comparisons
from mfdmatch.comparing.glance import STATES
from mfdmatch.pipeline.model import Model
from mfdmatch.rules.plan import make_plan
from mfdmatch.rules.statements import KINDS
from mfdmatch.scoring.cells import UNITS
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
        expect(_is_vector(counts.terms, "iu") and len(counts.terms).bit_count() <= 1, "a list of terms")
    slots = [len(counts.terms) for counts in frequencies.counts if len(counts.terms)]
    expect(len(set(slots)) <= 1, "a list of terms")
    rows = len(slots) + any(len(counts.terms) and len(counts.grams) for counts in frequencies.counts)
    places, rates = frequencies.habits
    expect(
        _is_vector(places, "i") and ((places >= 0) & (places < rows * max(slots, default=0))).all(), "a term's place"
    )
    expect(rates.shape == (len(places), 2) and rates.dtype == np.uint8, "a term's rates")
    for scale in frequencies.scales:
        expect(_is_vector(scale.quantiles, "f") and (np.diff(scale.quantiles) >= 0).all(), "a list of quantiles")
        expect(scale.unit > 0, "a unit")


def _is_floats(array: Array, *shape: int) -> bool:
    return array.shape == shape and array.dtype == np.float32 and bool(np.isfinite(array).all())


def _check_networks(model: Model, comparisons: int) -> None:
    expect(_is_floats(model.disagreement, comparisons) and (model.disagreement >= 0).all(), "a rate of disagreement")
    if screen := model.scorer.screen:
        expect(_is_floats(screen.table, comparisons, STATES), "the screen")
    if correction := model.scorer.correction:
        expect(_is_floats(correction.weights.table, comparisons, WIDTH), "the correction")
    expect(0 <= model.trust <= 1 and 0 <= model.unseen <= 1, "a setting of the clustering")
    networks = [model.refine, model.cores]
    if model.scorer.interactions:
        (tables, shares), network = model.scorer.interactions
        expect(_is_floats(tables, comparisons, WIDTH, UNITS) and _is_floats(shares, comparisons, 2), "a table of units")
        networks.append(network)
    for network in networks:
        units = len(network.output)
        expect(
            _is_floats(network.hidden, units, len(network.reads) + 1) and _is_floats(network.output, units), "a network"
        )


def check_model(model: Model) -> None:
    """Raises ValueError, naming the part that does not fit."""
    plan = make_plan(model.schema, model.rules, _check_schema(model) == 2)
    columns = range(plan.evidence)
    _check_frequencies(model.frequencies, plan.evidence)
    texts = [at for at in columns if model.schema[plan.fields[at][0]].kind in TEXT_KINDS]
    expect(all(column in texts for swap in model.swaps for column in swap), "a swapped column")
    table, comparisons = model.scorer.weights.table, len(plan_comparisons(plan, model.swaps).columns)
    expect(table.shape == (comparisons, WIDTH) and table.dtype == np.float32, "the shape of the weights")
    expect(np.isfinite(table).all(), "a weight")
    _check_networks(model, comparisons)
    expect(len(model.keys) <= _MOST_KEYS, "the number of keys")
    for key in model.keys:
        expect(0 < key.window <= _WIDEST_WINDOW and (key.order == -1 or key.order in columns), "a key")
        expect(all(part.column in columns and abs(part.size) <= _MOST_BUCKETS for part in key.parts), "a key")
    expect(model.cardinality in ("1:1", "n:1", "1:n", "n:m"), "the cardinality")
