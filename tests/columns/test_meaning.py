import pandas as pd
import pytest

import mfdmatch
from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.job import Labels, Rows, prepare
from mfdmatch.rules.parse import parse_rules
from mfdmatch.tables import read_table

PEOPLE = {
    "given name": ["Margaret", "Thomas", "Elizabeth", "William", "Susan"],
    "family name": ["Okafor", "Lindqvist", "Tanaka", "Moreau", "Kowalski"],
    "birth date": ["1961-03-04", "1975-11-23", "1988-07-19", "1954-01-30", "1992-09-15"],
    "address": ["12 Mill Road", "4 Oak Avenue", "77 High Street", "9 Elm Ct", "310 Park Lane"],
    "phone": ["(212) 555-0101", "+44 20 7946 0958", "415-555-0123", "(312) 555-0188", "617 555 0142"],
    "email": ["m@a.example", "t@b.example", "e@c.example", "w@d.example", "s@e.example"],
    "organisation": ["Hale Dental Ltd", "Norvik GmbH", "Okami Inc", "Vantor", "Kestrel LLC"],
}


def job_of(table, rules=""):
    return prepare(Rows([read_table(pd.DataFrame(table))], [None]), parse_rules(rules), Labels.none())


def meanings(table, rules=""):
    return [field.meaning for field in job_of(table, rules).schema]


@pytest.mark.parametrize(
    "headers",
    [
        ["fname", "Last Name", "DOB", "Addr1", "Tel", "e-mail", "Employer"],
        ["Vorname", "Name", "Geburtsdatum", "Straße", "Telefon", "E-Mail", "Firma"],
        ["nombre", "apellidos", "fecha_de_nacimiento", "dirección", "teléfono", "correo", "empresa"],
        [f"col{number}" for number in range(7)],
    ],
)
def test_headers_or_values_show_the_meaning(headers):
    assert meanings(dict(zip(headers, PEOPLE.values(), strict=True))) == list(PEOPLE)


def test_values_can_refute_a_header():
    table = {"title": ["Dune", "Emma", "Ulysses"], "city_population": ["1.5", "20", "3"], "cost type": list("abc")}
    assert meanings(table) == ["title", "other", "other"]


def test_a_rule_overrules_it_and_the_summary_shows_it():
    table = pd.DataFrame({"x": ["a1", "b2", "c3"], "phone": PEOPLE["phone"][:3]})
    assert (
        "meaning   family name: x\n" in mfdmatch.link(table, rules="column x: family name\ncolumn phone: other").summary
    )
    assert "column phone: phone" in mfdmatch.suggest(table)
    with pytest.raises(MfdmatchError, match="did you mean email"):
        mfdmatch.link(table, rules="column x: emial")


@pytest.mark.parametrize(
    ("meaning", "one", "other", "equal"),
    [
        ("address", "12 North Mill Street", "12 N. Mill St", True),
        ("address", "3 Elm Ave Apt 9", "3 Elm Avenue, Unit 9", True),
        ("address", "14A Hill Road", "14C Hill Road", False),
        ("organisation", "Ibarra & Green Corporation", "IBARRA AND GREEN, CORP", True),
        ("organisation", "株式会社丸大", "㈱丸大", True),
        ("organisation", "ООО «Ромашка»", "OOO Romashka", True),
        ("organisation", "AB Dental", "Aktiebolag Dental", False),
        ("organisation", "Hale Ltd", "Hale GmbH", False),
        ("phone", "+1 212 555 0101", "(212) 555-0101", True),
        ("phone", "+33 1 23 45 67 89", "01.23.45.67.89", True),
        ("phone", "0045 3312 3456", "33123456", True),
        ("title", "Rocky II", "Rocky 2", True),
        ("product", "Card 64 Go", "card 64GB", True),
        ("country", "USA", "United States", True),
        ("country", "Bosnia and X", "Bosnia Andorra X", False),
    ],
)
def test_standard_spellings(meaning, one, other, equal):
    assert (job_of({"x": [one, other]}, f"column x: {meaning}").records.size == 1) == equal


def test_latitude_and_longitude_are_one_place_unless_a_rule_measures_one():
    table = {"lat": ["59.91", "48.85", "41.90"], "lng": ["10.75", "2.35", "12.49"]}
    assert [field.kind for field in job_of(table).schema] == ["place", "number"]
    assert [field.kind for field in job_of(table, "require lat within 0.1").schema] == ["number", "number"]


def test_the_column_that_names_the_thing_is_never_left_out():
    table = {f"m{at}": [f"{row * (at + 3) % 47}.{row}" for row in range(40)] for at in range(40)}
    schema = job_of(
        table | {"zz": [f"{name} {'x' * row}" for row, name in enumerate(PEOPLE["family name"] * 8)]}
    ).schema
    assert schema[-1].role == "evidence" and sum(field.role == "surplus" for field in schema) == 9
