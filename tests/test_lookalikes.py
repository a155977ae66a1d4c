"""Different things that look alike stay apart, and their own duplicates are still found."""

import pandas as pd
import pytest
from faker import Faker

import mfdmatch

PERSON = ["first", "surname", "born", "street", "town", "tel", "mail"]
WILLIAM = ["William", "Halvorsen", "1961-03-04", "12 Mill Road", "Leeds", "0113 496 0101", "will.h@post.example"]
BILL = ["Bill", "HALVORSEN", "1961-03-04", "12 Mill Rd", "Leeds", "+44 113 496 0101", "will.h@post.example"]
FILM = ["title", "year", "director"]
# For each kind: the headers, a row, its duplicate, and its look-alike.
KINDS = {
    "spouses": (PERSON, WILLIAM, BILL, ["Nora", "Halvorsen", "1963-08-21", *WILLIAM[3:6], "nora63@post.example"]),
    "twins": (PERSON, WILLIAM, BILL, ["Oscar", *WILLIAM[1:6], "oscar.h@post.example"]),
    "father and son": (
        PERSON,
        WILLIAM,
        BILL,
        ["William", "Halvorsen Jr", "1990-06-17", *WILLIAM[3:6], "wh90@post.example"],
    ),
    "namesakes": (
        PERSON,
        WILLIAM,
        BILL,
        [*WILLIAM[:2], "1979-12-30", "8 Quay Street", "Leeds", "0113 496 0777", "wh@a.example"],
    ),
    "colleagues": (
        ["name", "employer", "street", "tel", "mail"],
        ["Margaret Okafor", "Hale Dental Ltd", "4 Dock Road", "0113 496 0300", "m.okafor@hale.example"],
        ["Okafor, Margaret", "Hale Dental Limited", "4 Dock Rd", "01134960300", "m.okafor@hale.example"],
        ["Peter Lindqvist", "Hale Dental Ltd", "4 Dock Road", "0113 496 0300", "p.lindqvist@hale.example"],
    ),
    "branches": (
        ["employer", "street", "town", "tel"],
        ["Hale Dental Ltd", "4 Dock Road", "Leeds", "0113 496 0300"],
        ["HALE DENTAL", "4 Dock Rd", "Leeds", "+44 113 496 0300"],
        ["Hale Dental Ltd", "91 Albion Street", "Leeds", "0113 496 0852"],
    ),
    "sister firms": (
        ["employer", "town"],
        ["Hale Dental Ltd", "Leeds"],
        ["Hale Dental", "Leeds"],
        ["Hale Roofing Ltd", "Leeds"],
    ),
    "legal forms": (["employer", "town"], ["ООО «Ромашка»", "Tver"], ["Ромашка", "Tver"], ["ООО «Березка»", "Tver"]),
    "doors": (
        ["street", "town"],
        ["14A Hill Road", "Leeds"],
        ["Flat A, 14 Hill Rd", "Leeds"],
        ["14C Hill Road", "Leeds"],
    ),
    "flats": (
        ["street", "town"],
        ["3 Elm Way Apt 15", "Leeds"],
        ["3 Elm Way #15", "Leeds"],
        ["3 Elm Way Apt 16", "Leeds"],
    ),
    "sequels": (
        FILM,
        ["The Long Harbour", "1981", "Ida Moreau"],
        ["Long Harbour, The", "1981", "Ida Moreau"],
        ["The Long Harbour II", "1983", "Ida Moreau"],
    ),
    "remakes": (
        FILM,
        ["The Long Harbour", "1981", "Ida Moreau"],
        ["LONG HARBOUR", "1981", "Ida Moreau"],
        ["The Long Harbour", "2014", "Ken Tanaka"],
    ),
    "variants": (
        ["product", "price"],
        ["Okami VB-155 Card 64GB", "31.50"],
        ["Okami Card VB155 64 GB", "31.50"],
        ["Okami VB-155 Card 32GB", "22.10"],
    ),
    "payments": (
        ["employer", "invoice no", "date", "amount"],
        ["Hale Dental Ltd", "INV-40706", "2025-05-29", "717.78"],
        ["Hale Dental", "40706", "2025-05-30", "717.78"],
        ["Hale Dental Ltd", "INV-41004", "2025-06-29", "717.78"],
    ),
}


@pytest.fixture(scope="module")
def others():
    fake = Faker("en_GB")
    fake.seed_instance(0)
    makers = {
        "first": fake.first_name,
        "surname": fake.last_name,
        "name": fake.name,
        "director": fake.name,
        "born": lambda: fake.numerify("19%#-0%-1#"),
        "street": lambda: fake.numerify("%# ") + fake.street_name(),
        "town": fake.city,
        "tel": lambda: fake.numerify("01## ### ####"),
        "mail": fake.email,
        "employer": fake.company,
        "title": lambda: fake.bs().title(),
        "year": lambda: fake.numerify("19##"),
        "date": lambda: fake.numerify("2025-0%-1#"),
        "product": lambda: fake.bothify(f"{fake.last_name()} ??-### {fake.word()} %#GB"),
        "price": lambda: fake.numerify("%#.##"),
        "invoice no": lambda: fake.numerify("INV-%####"),
        "amount": lambda: fake.numerify("%##.##"),
    }
    return pd.DataFrame({name: [make() for _ in range(120)] for name, make in makers.items()})


@pytest.mark.parametrize("among", [0, 120])
@pytest.mark.parametrize("kind", KINDS)
def test_the_duplicate_is_found_and_the_look_alike_is_not(kind, among, others):
    headers, *rows = KINDS[kind]
    clusters = mfdmatch.link(pd.concat([pd.DataFrame(rows, columns=headers), others[headers][:among]])).cluster_ids
    assert clusters[:3].tolist() == [1, 1, 2]
