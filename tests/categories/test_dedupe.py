import math
import random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mfdmatch import MfdmatchError, dedupe_categories
from mfdmatch.categories import duplicate_statistics
from mfdmatch.categories.english import dictionary

TYPED = {"Other": 20, "other": 2, "OTHER": 1}


@pytest.mark.parametrize(
    ("canonical", "variant", "reason"),
    [
        ("United States", "united States", "capitals"),
        ("Male", "msle", "misspelling"),
        ("Philadelphia", "Philadephia", "misspelling"),
        ("JavaScript", "JavScript", "misspelling"),
        ("California", "CA", "abbreviation"),
        ("Germany", "DEU", "abbreviation"),
        ("United Kingdom", "U.K.", "abbreviation"),
        ("Senior Counsel", "Sr. Counsel", "abbreviation"),
        ("sr. Scientist", "snr scientist", "abbreviation"),
        ("Vice President", "VP", "abbreviation"),
        ("January", "Jan", "abbreviation"),
        ("New York", " New York, ", "special characters"),
        ("Black/Blue", "Black & Blue", "special characters"),
        ("Café", "Cafe", "special characters"),
        ("18-24", "18 to 24", "special characters"),
        ("GoldWhite", "White/Gold", "ordering"),
        ("Festival Theatre", "Festival Theater", "synonym"),
        ("Russia", "Russian Federation", "synonym"),
        ("N/A", "--", "synonym"),
        ("Houston", "Houston TX 77055", "extra information"),
        ("Houston, TX", "Houston, TX 77055", "extra information"),
        ("Initech", "Initech, Inc.", "extra information"),
        ("triColor", "tricolored", "grammar"),
        ("Auditorium", "TheAuditorium", "grammar"),
        ("Kenya shilling", "Kenyan Shillings", "grammar"),
    ],
)
def test_each_kind_is_merged_and_explained(canonical, variant, reason):
    found = dedupe_categories({variant: 1, canonical: 200})
    merge = found.merges[variant]
    assert (found[variant], found[canonical], merge.reason) == (canonical, canonical, reason)
    assert 0.7 <= merge.confidence < 1


@pytest.mark.parametrize(
    "values",
    """Grade 1|Grade 2; A+|A-|A; C|C++|C#; <5|>5|5; smoker|non-smoker; male|female; Austria|Australia
    Virginia|West Virginia; CA|California|Canada; M|Male|Married; Iran|Iraq; Niger|Nigeria; typical|atypical
    Type I|Type II|Type III; Stage IIA|Stage IIIA; XL|XXL|XXXL; Class AA|Class AAA; 1.5|15|1-5; Level -1|Level 1
    ER+/PR-|ER-/PR+; $5|€5; 10²|102; 1st|1; 10%|10; employer|employee; sulfate|sulfite; Internet|Intranet
    English to French|French to English; EUR/USD|USD/EUR; Portland|Portland, OR|Portland, ME; Java|JavaScript
    Yes|No|None; 👍|👎; 北京|南京; किला|केला; *|**; +|-|--; Engineer|Engineering|Senior Engineer
    Washington|Washington DC
    Female|Female (trans); Vitamin|Vitamin A|Vitamin B; Agree|Disagree; Mr|Mrs|Ms|Miss""".replace("\n", ";").split(";"),
)
def test_different_things_stay_apart_whatever_the_counts(values):
    values = values.strip().split("|")
    for common in (None, *values):
        for others in ({}, TYPED):
            found = dedupe_categories({value: 300 if value == common else 2 for value in values} | others)
            assert [found[value] for value in values] == values


def test_canonical_is_the_commonest_then_the_first():
    assert set(dedupe_categories({"CA": 5, "California": 4, "california": 3}).values()) == {"CA"}
    assert set(dedupe_categories(["ohio", "Ohio", "OHIO"]).values()) == {"OHIO"}


def test_an_ambiguous_short_form_is_suggested_and_a_set_settles_it():
    counts = {"CA": 5, "California": 9, "Canada": 9}
    doubt = dedupe_categories(counts).suggestions["CA"]
    assert doubt.canonical in counts and doubt.confidence < 0.7
    states = {"Texas": 9, "TX": 3, "Ohio": 9, "OH": 3, "Maine": 9, "ME": 3}
    assert dedupe_categories(counts | states)["CA"] == "California"


def test_short_forms_settle_each_other():
    found = dedupe_categories({"Year": 90, "Hour": 50, "Bi-Weekly": 9, "yr": 9, "hr": 5, "bi": 1})
    assert [found[short] for short in ("yr", "hr", "bi")] == ["Year", "Hour", "Bi-Weekly"]
    assert not dedupe_categories({"A": 9, "B": 9, "C": 9, "D": 9, "Absent": 2}).merges


def test_a_real_word_is_a_misspelling_only_of_a_value_that_is_often_mistyped():
    counts = {"Male": 800, "male": 90, "Female": 200, "Mail": 1}
    assert dedupe_categories(counts)["Mail"] == "Mail"
    assert dedupe_categories(counts | {"msle": 1})["Mail"] == "Male"


def test_a_controlled_list_is_merged_less_boldly():
    listed = dict.fromkeys(map(str, range(300)), 5) | {"Kestrin": 40, "Kestran": 1}
    typed = TYPED | {"Kestrin": 40, "Kestran": 1}
    assert (dedupe_categories(listed)["Kestran"], dedupe_categories(typed)["Kestran"]) == ("Kestran", "Kestrin")


def test_a_sort_of_street_is_dropped_in_a_column_of_streets():
    counts = {f"{name} {sort}": 3 for name in ("Oak", "Elm", "Main") for sort in ("Street", "St")} | {"Oak": 9}
    assert dedupe_categories(counts)["Oak St"] == "Oak"


def test_a_phrase_joins_the_value_in_it_only_if_it_adds_nothing_that_matters():
    answers = {"Pizza": 40, "pizza": 9, "PIZZA": 2, "Curry": 20, "curry": 4, "Virginia": 5, "Colombia": 9}
    phrases = ["Not pizza", "West Virginia", "Pizza and curry", "Pizza oven", "Colombia/Venezuela", "Curry - HR"]
    phrases += ["Area curry", "I have no idea"]
    found = dedupe_categories(answers | dict.fromkeys(["I really love a good pizza", *phrases], 1))
    assert found["I really love a good pizza"] == "Pizza"
    assert [found[phrase] for phrase in phrases] == phrases


def test_a_phrase_stays_apart_where_nobody_speaks():
    titles = ["Teacher of the Deaf", "Teacher I Substitute", "Clerk I Typist", "Team Teacher"]
    found = dedupe_categories(TYPED | {"Teacher": 90} | dict.fromkeys(titles, 1))
    assert [found[title] for title in titles] == titles


def test_a_phrase_never_comes_to_name_the_value_in_it():
    spellings = dict.fromkeys(["Bay", "bay", "BAY", "Bay.", "bay.", "BAY."], 1)
    assert dedupe_categories(TYPED | spellings | {"Bay area": 2})["Bay"] != "Bay area"


@pytest.mark.parametrize(
    ("short", "long"),
    [("NA", "news anchor"), ("DC GOP", "Dallas County GOP"), ("BW", "Blue Whale"), ("Sr. Clerk", "Shareholder Clerk")],
)
@pytest.mark.parametrize("counts", [(50, 1), (1, 50), (5, 5)])
def test_letters_alone_make_no_abbreviation(short, long, counts):
    found = dedupe_categories(TYPED | dict(zip((short, long), counts, strict=True)))
    assert (found[short], found[long]) == (short, long)


def test_initials_are_supported_by_the_columns_other_short_forms():
    assert dedupe_categories({"Blue Whale": 9, "BW": 2, "Grey Seal": 9, "GS": 2})["BW"] == "Blue Whale"
    parties = {"Dallas County GOP": 40, "DC GOP": 1, "Dallas County Greens": 40, "DC Greens": 1}
    assert dedupe_categories(TYPED | parties)["DC GOP"] == "Dallas County GOP"


@pytest.mark.parametrize("towns", [("Basseterre", "Basse-Terre"), ("Pittsburgh", "Pittsburg")])
def test_two_known_towns_stay_apart(towns):
    found = dedupe_categories(TYPED | {towns[0]: 90, towns[1]: 2, towns[1].upper(): 1})
    assert [found[town] for town in (*towns, towns[1].upper())] == [*towns, towns[1]]


def test_countries_are_known_in_other_languages():
    names = {"Brasil": "Brazil", "Deutschland": "Germany", "Allemagne": "Germany", "Suomi": "Finland"}
    found = dedupe_categories(dict.fromkeys(names.values(), 9) | dict.fromkeys(names, 2))
    assert {name: found[name] for name in names} == names


@pytest.mark.parametrize(("right", "wrong"), [("California", "Calfornia"), ("Separated", "Seperated")])
@pytest.mark.parametrize("rows", [2, 9])
def test_a_misspelling_never_names_the_right_spelling(right, wrong, rows):
    found = dedupe_categories(TYPED | {right: 2, wrong: rows})
    assert found[wrong] == found[right] == right


def test_a_far_commoner_name_is_not_corrected_to_a_word():
    found = dedupe_categories(TYPED | {"Grindr": 300, "Grinder": 1})
    assert (found["Grindr"], found["Grinder"]) == ("Grindr", "Grinder")


def test_mailboxes_differ_in_all_but_capitals():
    found = dedupe_categories({"ann.lee@example.org": 50, "Ann.Lee@example.org": 2, "annlee@example.org": 1})
    assert list(found.merges) == ["Ann.Lee@example.org"]


def test_codes_whose_case_matters_stay_apart():
    assert not dedupe_categories(["AA", "Aa", "aA", "aa"]).merges


@pytest.mark.parametrize(
    "aliases", [{"woman": "Female"}, {"Female": ["Woman", "F"]}, [["Woman", "x"], ["x", "Female"]]]
)
def test_aliases(aliases):
    found = dedupe_categories({"Female": 9, "Woman": 2, "Male": 9}, aliases=aliases)
    assert found.merges == {"Woman": ("Woman", "Female", "alias", 0.99)}


@pytest.mark.parametrize("container", [list, iter, np.array, pd.Series, pd.Categorical, pl.Series, pa.array])
def test_any_column_type(container):
    assert dedupe_categories(container(["Ohio", "ohio", "Ohio"])) == {"Ohio": "Ohio", "ohio": "Ohio"}


def test_odd_columns():
    assert dedupe_categories([]) == {}
    odd = ["", " ", "?", "!!", None, pd.NA, 1, 2.5, b"x", "\ud800", "\0", "x" * 100_000]
    found = dedupe_categories([*odd, math.nan, float("nan"), ["list"]])
    assert all(found[value] is value for value in odd)
    assert math.isnan(found[float("nan")]) and len(found) == len(odd) + 1


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.text("aAbsn the.,-+/()&1'é²\u0301", max_size=9) | st.text(max_size=5), max_size=12))
def test_any_text_gives_a_settled_map_whatever_its_order(values):
    found = dedupe_categories(values)
    assert found == dedupe_categories(values[::-1])
    assert all(found[found[value]] == found[value] for value in values)
    assert all(merge.reason for merge in found.merges.values())


def test_misspellings_are_found_in_a_large_column():
    chance = random.Random(0)
    names = [word for word in list(dictionary())[:20_000] if len(word) > 8]
    slips = {name[:4] + "q" + name[5:]: name for name in chance.sample(names, 300) if name[4] != "q"}
    found = dedupe_categories(dict.fromkeys(names, 30) | dict.fromkeys(slips, 1))
    assert sum(found[slip] == found[name] for slip, name in slips.items()) > 0.9 * len(slips)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["a"], [1, 2]), "1 values and 2 counts"),
        ((["a"], [-1]), "the count of 'a' is -1"),
        (("abc",), "must be one column"),
        ((pd.DataFrame({"a": ["x"]}),), "must be one column"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(MfdmatchError, match=message):
        dedupe_categories(*arguments)


def test_statistics_of_the_papers_example():
    counts = {"New York": 60, "NY": 30, "new york": 10, "California": 70, "Ca": 30, "Wisconsin": 100}
    found = dedupe_categories(counts).statistics
    assert found == duplicate_statistics(counts, {"NY": "New York", "new york": "New York", "Ca": "California"})
    assert (found.entities, found.median_duplicates, found.median_occurrence) == (3, 1.5, 30)
    assert (found.percent_reduction, found.rows_per_category, found.rows_per_entity) == (50, 50, 100)


def test_many_typos_of_a_few_values_are_no_crowd_of_names():
    cities = ["Chicago", "Houston", "Minneapolis", "Seattle"]
    typos = {city[:at] + city[at] + city[at:]: city for city in cities for at in range(2, len(city))}
    typos |= {city[:at] + city[at + 1 :]: city for city in cities for at in range(2, len(city) - 1)}
    found = dedupe_categories(dict.fromkeys(typos, 10) | dict.fromkeys(cities, 1000))
    assert sum(found[typo] == city for typo, city in typos.items()) >= 0.9 * len(typos)


def test_no_answer_is_not_swept_into_a_set_of_short_forms():
    jobs = {"news anchor": 6, "NA": 40, "software engineer": 30, "SE": 2, "project manager": 20, "PM": 3}
    found = dedupe_categories(TYPED | jobs)
    assert (found["NA"], found["news anchor"], found["SE"]) == ("NA", "news anchor", "software engineer")


def test_unknown_names_two_edits_apart_stay_apart():
    drugs = {"Avastin": 300, "Arestin": 2, "Protopic": 200, "Protonix": 1, "Faslodex": 300, "Casodex": 1}
    assert set(dedupe_categories(TYPED | drugs).merges) == {"other", "OTHER"}


def test_a_suggestion_points_to_the_right_spelling():
    found = dedupe_categories({"Phillipines": 9, "Philippines": 4, "Brazil": 9, "Brasil": 1, "Peru": 5})
    assert "Philippines" not in found.suggestions
    assert (found.merges | found.suggestions)["Phillipines"].canonical == "Philippines"


def test_added_words_mean_little_where_answers_are_often_wrapped_in_sentences():
    answers = {"Pizza": 300, "pizza": 30, "Curry": 200, "curry": 20, "Greasy pizza": 1, "Frozen pizza": 6}
    assert dedupe_categories(answers | {"I like pizza": 1, "I like curry": 1})["Greasy pizza"] == "Greasy pizza"
    verbs = ["like", "love", "adore", "cook", "order", "crave", "fancy", "prefer"]
    found = dedupe_categories(answers | {f"I {verb} {dish}": 1 for verb in verbs for dish in ("pizza", "curry")})
    assert (found["Greasy pizza"], found["Frozen pizza"]) == ("Pizza", "Frozen pizza")
