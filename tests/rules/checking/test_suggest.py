import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import mfdmatch
from mfdmatch.cli import cli
from mfdmatch.evaluation.metrics import pairwise
from mfdmatch.rules.checking.agreement import Agreement
from mfdmatch.rules.checking.bursts import find_bursts
from mfdmatch.rules.checking.keys import find_keys
from mfdmatch.rules.checking.partitions import Partitions
from mfdmatch.rules.checking.sources import Source
from mfdmatch.rules.checking.spelling import rounded_up

FLIGHTS = Path(__file__).parents[3] / "datasets/flights.csv"


def all_on(text):
    return re.sub(r"^# (?=.*# off)", "", text, flags=re.MULTILINE)


def words(rng, count):
    return np.array(["".join(letters) for letters in rng.choice(list("abcdefghiklmnoprstuvw"), (count, 8))])


def test_flights_get_types_a_source_to_ignore_and_an_mfd_with_its_support():
    text = mfdmatch.suggest(FLIGHTS)
    assert re.search(r"^column DEP_TM, ARR_TM: (date)?time$", text, re.MULTILINE) and "ignore SRC" in text
    assert re.search(r"# Support: 9\d.*\n(# )?.*-> (DEP|ARR)_TM within \d+ (min|h)", text)
    assert mfdmatch.link(FLIGHTS, rules=text).cluster_ids.tolist() == mfdmatch.link(FLIGHTS).cluster_ids.tolist()
    assert "rows" in mfdmatch.check(FLIGHTS, all_on(text)).summary.splitlines()[-1]


def test_planted_dependencies_are_found_and_no_others():
    rng = np.random.default_rng(0)
    shop, item = rng.integers(0, 40, (2, 800))
    table = pd.DataFrame(
        {
            "shop": words(rng, 40)[shop],
            "town": words(rng, 12)[shop % 12],
            "item": words(rng, 40)[item],
            "grams": (1000 + 300 * item + rng.uniform(0, 10, 800)).round(1),
            "noise": rng.uniform(0, 1000, 800).round(1),
        }
    )
    found = re.findall(r"^(\w+ -> [^#\n]*\w)", all_on(mfdmatch.suggest(table)), re.MULTILINE)
    assert sorted(found) == ["item -> grams within 10", "shop -> town"]


def test_a_column_that_is_never_miswritten_yet_splits_clusters_is_required():
    rng = np.random.default_rng(1)
    things = pd.DataFrame({name: words(rng, 300) for name in "abcd"}).assign(line=rng.choice(["red", "blue"], 300))
    twins = things[:25].assign(line=np.where(things["line"][:25] == "red", "blue", "red"))
    entity = np.repeat(np.arange(325), 6)
    table = pd.concat([things, twins]).iloc[entity].assign(site=np.tile(words(rng, 6), 325))
    text = mfdmatch.suggest(table)
    assert "\nrequire line\n" in text
    before, after = (pairwise(mfdmatch.link(table, rules=rules).cluster_ids, entity).f1 for rules in (None, text))
    assert before < 0.95 and after > 0.99


def sightings(rng, spread_in_time=4.0, spread_in_size=0.3):
    """Six stations, each of which sees some of 300 events and measures their time and size roughly."""
    event, station = np.nonzero(rng.random((300, 6)) < 0.6)
    seconds = rng.uniform(0, 3e7, 300)[event] + rng.normal(0, spread_in_time, len(event))
    table = {
        "station": words(rng, 6)[station],
        "seen": pd.Timestamp("2024-01-01") + pd.to_timedelta(seconds.round(1), "s"),
        "size": (rng.uniform(2, 6, 300)[event] + rng.normal(0, spread_in_size, len(event))).round(1),
    }
    return pd.DataFrame(table), event


def test_several_sources_estimates_of_one_time_become_one_cluster():
    table, event = sightings(np.random.default_rng(4))
    text = mfdmatch.suggest(table)
    assert pairwise(mfdmatch.link(table, rules=text).cluster_ids, event).f1 > 0.98


@pytest.mark.parametrize(
    ("spreads", "found"), [((4, 0.3), True), ((0, 0.3), False), ((4, 0), False), ((4, 9), False)], ids=str
)
def test_a_schedule_the_steps_of_an_order_and_unrelated_readings_are_no_estimates(spreads, found):
    job = mfdmatch.link(sightings(np.random.default_rng(4), *spreads)[0]).outcome.job
    at = job.plan.names.index("station")
    bursts = find_bursts(job.records, [Source.of(at, job.records.codes[:, at])])
    assert (bursts and bursts.tolerance) == ("30 s" if found else None)


def test_a_key_is_the_fewest_columns_whose_groups_repeat_no_source():
    rng = np.random.default_rng(5)
    thing, site = np.nonzero(rng.random((400, 10)) < 0.6)
    cells = {"a_line": thing // 20, "b_slot": thing % 20, "c_noise": rng.integers(0, 20, len(thing)), "d_site": site}
    job = mfdmatch.link(pd.DataFrame({name: words(rng, 20)[own] for name, own in cells.items()})).outcome.job
    source = Source.of(3, job.records.codes[:, 3])
    keys = find_keys(Partitions(job.records), source, (), [0, 1, 2], thing[job.row_of_record])
    assert [key.columns for key in keys] == [(0, 1)]


def test_sources_tell_how_many_pairs_are_wrong():
    rng = np.random.default_rng(6)
    thing, site = np.nonzero(rng.random((2000, 10)) < 0.5)
    source, halved, doubled = Source.of(0, site), 2 * thing + site % 2, thing // 2
    tally = source.tally(doubled)
    assert tally.right / tally.pairs == pytest.approx(pairwise(doubled, thing).precision, abs=0.03)
    for worse in (halved, doubled):
        assert source.tally(thing).beats(source.tally(worse)) and not source.tally(worse).beats(source.tally(thing))
    assert not tally.beats(tally)


def test_a_column_with_slips_does_not_identify():
    clusters, values = np.repeat(np.arange(300), 6), np.repeat(np.arange(300) % 7, 6)
    values[:150] += np.arange(150) % 2
    assert Agreement.of(values, clusters).divides
    values[200::60] += 1
    assert not Agreement.of(values, clusters).divides


@pytest.mark.parametrize(
    ("gap", "unit", "written"), [(0.04, "%", "5%"), (30, "", "30"), (0.0012, "", "0.0015"), (1801, "s", "45 min")]
)
def test_tolerances_are_round(gap, unit, written):
    assert rounded_up(gap, unit)[1] == written


def test_two_files_get_their_pairing_and_a_one_sided_tolerance():
    rng = np.random.default_rng(2)
    sent = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, 300), "D")
    left = pd.DataFrame({"payer": words(rng, 300), "ref": words(rng, 300), "day": sent})
    right = left.rename(columns={"payer": "from whom"}).assign(day=sent + pd.to_timedelta(rng.integers(0, 6, 300), "D"))
    text = mfdmatch.suggest(left, right)
    assert 'pair payer with "from whom"' in text and re.search(r"-> day within (0 to )?5 days", text)
    assert len(set(mfdmatch.link(left, right, rules=all_on(text)).cluster_ids)) == 300


@pytest.mark.parametrize("rows", [0, 1, 60])
def test_awkward_headers_and_tiny_tables_give_rules_that_load(rows):
    headers = ["within", 'say "hi"', "a # b", "2nd", "x -> y", "unique", "größe", "when"]
    table = pd.DataFrame(words(np.random.default_rng(3), 64).reshape(8, 8)[np.arange(rows) % 8], columns=headers)
    table["paid"] = [f"0{1 + row % 9}/02/2024" for row in range(rows)]
    text = all_on(mfdmatch.suggest(table))
    assert len(mfdmatch.link(table, rules=text).cluster_ids) == rows
    assert rows < 2 or "# column paid: date day first" in text


def test_the_command_writes_a_file_or_stdout_and_spares_its_input(tmp_path):
    file, rules = tmp_path / "t.csv", tmp_path / "r.mfd"
    file.write_text("key;name\n1;Ada\n2;Alan\n")

    def run(*more):
        return CliRunner().invoke(cli, ["suggest", str(file), "--id", "key", *map(str, more)])

    assert run("-o", rules).exit_code == 0 and "\nid key\n" in rules.read_text()
    assert run().stdout == rules.read_text()
    assert run("-o", file).exit_code == 2 and file.read_text().startswith("key;name")
