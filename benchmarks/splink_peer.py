"""Splink 5 with a tuned setup for each dataset of the race: `python splink_peer.py NAME DATASET_FOLDER OUT.csv`.

No truth is read here, but each threshold was chosen against it, which favours Splink. This file imports nothing of
the project's, so that Splink's time and memory are its own.
"""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import duckdb
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

Keys = tuple[str, ...]  # SQL expressions that must all be equal


@dataclass(frozen=True)
class Setup:
    columns: dict[str, str]  # name -> SQL on the text of the file
    comparisons: list[dict[str, Any]]
    blocks: list[Keys | str]
    training_blocks: list[Keys]
    matches_per_row: float  # the prior
    threshold: float  # a match weight
    random_pairs: float = 1e6
    training_pairs: float | None = None


def ladder(column: str, *conditions: str, by_frequency: bool = False, missing: str = "") -> dict[str, Any]:
    """A comparison whose levels are the conditions, best first. $L and $R are the column's two values."""
    levels: list[dict[str, Any]] = [
        {"sql_condition": sql.replace("$L", f"{column}_l").replace("$R", f"{column}_r")}
        for sql in (missing or "$L IS NULL OR $R IS NULL", *conditions, "ELSE")
    ]
    levels[0]["is_null_level"] = True
    if by_frequency:
        levels[1]["tf_adjustment_column"] = column
    return {"output_column_name": column, "comparison_levels": levels}


def unchanged(*columns: str) -> dict[str, str]:
    return {column: column for column in columns}


def minute_of_day(column: str) -> str:
    time = rf"regexp_extract(upper({column}), '(\d+):(\d\d)\s*([AP])?', ['hour', 'minute', 'half'])"
    hour = f"try_cast({time}.hour AS int)"
    hour = f"if({time}.half = '', {hour}, {hour} % 12 + if({time}.half = 'P', 12, 0))"
    return f"{hour} * 60 + try_cast({time}.minute AS int)"


def day_of_month(column: str) -> str:
    """No two of the twenty days share a day of the month."""
    patterns = [
        r"^\d{4}-\d\d-(\d\d)",
        r"^\d+/(\d+)/",
        r"(\d\d)-[A-Z]",
        r"(?:Nov|Dec|Jan)[a-z.]* *(\d+)",
        r" \d\d-(\d\d)-\d\d",
    ]
    return "coalesce({})".format(", ".join(f"try_cast(regexp_extract({column}, '{p}', 1) AS int)" for p in patterns))


EQUAL = "$L = $R"
EDITS = "levenshtein($L, $R) <= {}".format
SIMILAR = "jaro_winkler_similarity($L, $R) >= {}".format
WITHIN = "abs($L - $R) <= {}".format
PREFIX = "left($L, {0}) = left($R, {0})".format
_NO_STREET = "(street_l IS NULL OR street_r IS NULL)"

PEOPLE = Setup(
    columns=unchanged("first_name", "surname", "dob", "street", "city", "postcode", "phone"),
    comparisons=[
        *(ladder(name, EQUAL, SIMILAR(0.88), SIMILAR(0.7), by_frequency=True) for name in ("first_name", "surname")),
        ladder("dob", EQUAL, EDITS(1), EDITS(2)),
        ladder("phone", EQUAL, EDITS(2)),
        # The parts of an address agree together, so they are one piece of evidence.
        ladder(
            "street",
            EDITS(2),
            *(f"{_NO_STREET} AND {part}_l = {part}_r" for part in ("postcode", "city")),
            _NO_STREET,
            missing=f"{_NO_STREET} AND (postcode_l = postcode_r) IS NULL AND (city_l = city_r) IS NULL",
        ),
    ],
    blocks=[
        ("phone",),
        ("street",),
        *(("dob", other) for other in ("surname", "first_name", "postcode", "city")),
        *(("postcode", other) for other in ("surname", "first_name", "left(street, 3)")),
        *(("surname", other) for other in ("left(street, 3)", "right(phone, 5)")),
        ("first_name", "left(phone, 5)"),
        ("first_name", "surname", "city"),
    ],
    training_blocks=[("phone",), ("dob", "surname")],
    matches_per_row=0.6,
    threshold=2,
    training_pairs=2e5,
)

_SAME_DISTRICT = "split_part($L, ' ', 1) = split_part($R, ' ', 1)"
HISTORICAL = Setup(
    columns=unchanged("first_name", "surname", "dob", "birth_place", "occupation", "gender")
    | {"postcode": "postcode_fake"},
    comparisons=[
        *(ladder(name, EQUAL, SIMILAR(0.92), SIMILAR(0.8), by_frequency=True) for name in ("first_name", "surname")),
        ladder("dob", EQUAL, EDITS(1), EDITS(2), PREFIX(4), PREFIX(3), by_frequency=True),
        ladder("postcode", EQUAL, EDITS(1), EDITS(2), _SAME_DISTRICT, PREFIX(2)),
        *(ladder(name, EQUAL, by_frequency=True) for name in ("birth_place", "occupation", "gender")),
    ],
    blocks=[
        ("surname",),
        ("postcode",),
        *(("first_name", other) for other in ("dob", "birth_place", "left(postcode, 3)")),
        *(("dob", other) for other in ("birth_place", "left(postcode, 3)")),
        ("left(first_name, 3)", "left(surname, 4)"),
        ("left(first_name, 2)", "left(surname, 2)", "left(dob, 4)"),
    ],
    training_blocks=[("first_name", "surname"), ("postcode",)],
    matches_per_row=6,
    threshold=7.2,
    random_pairs=3e6,
)

_SOON_AFTER = "r.day - l.day BETWEEN 0 AND 30 AND abs(l.scale - r.scale) < 0.6"
TRANSACTIONS = Setup(
    columns={
        "memo": "trim(memo)",
        "payer": "nullif(trim(regexp_replace(memo, ' (BGC|CHQ|CSH|[a-z0-9]).*$', '')), '')",
        "reference": "nullif(regexp_extract(memo, ' ([a-f0-9]{4})', 1), '')",
        "day": "datediff('day', DATE '2000-01-01', transaction_date::date)",
        "amount": "amount::double",
        "scale": "2 * ln(amount::double + 0.01)",
    },
    comparisons=[
        ladder("amount", EQUAL, *(f"abs($L - $R) / greatest($L, $R) < {gap}" for gap in (0.01, 0.03, 0.06, 0.1, 0.3))),
        ladder("payer", EQUAL, "$L ^@ $R OR $R ^@ $L", EDITS(2), SIMILAR(0.85), by_frequency=True),
        ladder("reference", EQUAL),
        ladder("day", *(f"$R - $L BETWEEN 0 AND {days}" for days in (1, 4, 10, 30))),
    ],
    blocks=[
        *(
            f"left(l.memo, 3) = left(r.memo, 3) AND {bucket}(l.scale) = {bucket}(r.scale) AND {_SOON_AFTER}"
            for bucket in ("floor", "round")
        ),
        ("left(memo, 9)",),
        ("amount",),
    ],
    training_blocks=[("payer", "reference"), ("amount",)],
    matches_per_row=0.5,
    threshold=-14,
    random_pairs=3e6,
)

_TIMES = ("sched_dep", "act_dep", "sched_arr", "act_arr")
FLIGHT_DAYS = Setup(
    columns={
        "flight": "flight",
        "day": f"coalesce({', '.join(map(day_of_month, _TIMES))})",
        "leaves": minute_of_day("act_dep"),
        "arrives": minute_of_day("act_arr"),
    },
    comparisons=[
        ladder("flight", EQUAL),
        ladder("day", EQUAL, WITHIN(1)),
        *(ladder(name, EQUAL, WITHIN(15)) for name in ("leaves", "arrives")),
    ],
    blocks=[("flight", "day")],
    training_blocks=[("flight", "day"), ("flight", "leaves", "arrives"), ("day", "leaves", "arrives")],
    matches_per_row=11,
    threshold=-8,
    training_pairs=1e6,
)

# Two airlines share codes, times and gates, yet count as two flights; `partner` keeps them in separate blocks.
FLIGHTS = Setup(
    columns={
        "airline": "split_part(FLIGHT, '-', 1)",
        "partner": "regexp_matches(FLIGHT, '^(C[^A]|[^-]?C?O)')",
        "number": r"nullif(regexp_extract(FLIGHT, '[0-9]+'), '')",
        "route": r"regexp_extract(FLIGHT, '[0-9]-?([^0-9]*)$', 1)",
        "leaves": minute_of_day("DEP_TM"),
        "arrives": minute_of_day("ARR_TM"),
        "gate": "nullif(regexp_extract(upper(GATE), '[A-Z]?[0-9]+[A-Z]?'), '')",
    },
    comparisons=[
        *(ladder(name, EQUAL) for name in ("airline", "gate")),
        ladder("number", EQUAL, EDITS(1)),
        ladder("route", EQUAL, EDITS(1), EDITS(2)),
        *(ladder(name, EQUAL, *map(WITHIN, (3, 15, 45))) for name in ("leaves", "arrives")),
    ],
    blocks=[("partner", "number"), ("partner", "route"), ("partner", "leaves", "arrives")],
    training_blocks=[("airline", "number", "route"), ("leaves", "arrives")],
    matches_per_row=11,
    threshold=10,
)

SETUPS = {
    "people": PEOPLE,
    "people_1m": replace(PEOPLE, threshold=0),
    "historical_50k": HISTORICAL,
    "transactions": TRANSACTIONS,
    "flights_20_days": FLIGHT_DAYS,
    "flights": FLIGHTS,
}


def load(database: duckdb.DuckDBPyConnection, setup: Setup, folder: Path) -> list[str]:
    """A table for each input file; their names."""
    columns = ", ".join(f'{sql} AS "{name}"' for name, sql in setup.columns.items())
    tables = []
    for path in (path for stem in ("records", "left", "right") for path in folder.glob(f"{stem}.*")):
        if path.suffix == ".parquet":
            text = database.read_parquet(str(path)).project("nullif(COLUMNS(*)::varchar, '')")
        else:
            text = database.read_csv(str(path), header=True, all_varchar=True, sep=",", quotechar='"')
        tables.append(f"{path.stem}_rows")
        text.project(f"id::int AS id, {columns}").to_table(tables[-1])
    return tables


def link(setup: Setup, folder: Path, out: Path) -> None:
    database = duckdb.connect()
    database.execute("SET enable_progress_bar = false")
    tables = load(database, setup, folder)
    sizes = [len(database.table(table)) for table in tables]
    all_pairs = sizes[0] * sizes[1] if len(sizes) == 2 else sizes[0] * (sizes[0] - 1) / 2
    blocks: list[Any] = [block if isinstance(block, str) else block_on(*block) for block in setup.blocks]
    settings = SettingsCreator(
        "link_only" if len(tables) == 2 else "dedupe_only",
        comparisons=list(setup.comparisons),
        blocking_rules_to_generate_predictions=blocks,
        probability_two_random_records_match=setup.matches_per_row * sum(sizes) / all_pairs,
        unique_id_column_name="id",
        em_convergence=1e-3,
        retain_matching_columns=False,
    )
    backend = DuckDBAPI(database)
    linker = Linker([backend.register(name, dataset_display_name=name) for name in tables], settings, log_level="ERROR")
    linker.training.estimate_u_using_random_sampling(setup.random_pairs, seed=1)
    for keys in setup.training_blocks:
        linker.training.estimate_parameters_using_expectation_maximisation(
            block_on(*keys), estimate_without_term_frequencies=True, max_pairs=setup.training_pairs
        )
    cut: dict[str, Any] = {"threshold_match_weight": setup.threshold}
    pairs = linker.inference.predict(**cut)
    if len(tables) == 2:
        clusters = linker.clustering.cluster_using_single_best_links(pairs, duplicate_free_datasets=tables, **cut)
    else:
        clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, **cut)
    clusters.as_duckdbpyrelation().project("id, cluster_id").write_csv(str(out))


if __name__ == "__main__":
    name = "" if len(sys.argv) != 4 else sys.argv[1]
    if name.startswith("people") and name not in SETUPS:
        name = "people"
    if name not in SETUPS:
        sys.exit(f"usage: splink_peer.py {'|'.join(SETUPS)} DATASET_FOLDER OUT.csv")
    link(SETUPS[name], Path(sys.argv[2]), Path(sys.argv[3]))
