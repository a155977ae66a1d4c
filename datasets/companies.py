"""Businesses and venues, as listed by several directories."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from datasets.generator import Dice, Row, assemble, command
from datasets.layout import Dataset
from datasets.shape import Shape

SHAPE = Shape(rows=4000, cluster_size=1.6)
_TRADES = {
    "Food": ["Cafe", "Grill", "Bakery", "Restaurant", "Pizza", "Kitchen and Bar"],
    "Health": ["Dental", "Medical Center", "Pharmacy", "Family Clinic"],
    "Industry": ["Manufacturing", "Engineering", "Construction", "International Logistics", "Technologies"],
    "Services": ["Associates", "Insurance Services", "Management", "Brothers", "Realty"],
    "Education": ["Academy", "Learning Center", "Elementary School"],
}
_LEGAL_FORMS = [("Inc.", "Inc", "Incorporated"), ("LLC", "L.L.C."), ("Ltd", "Limited"), ("Co.", "Company"), ("",)]
_SHORT = {
    "and": "&", "Center": "Ctr", "Medical": "Med", "Manufacturing": "Mfg", "Engineering": "Eng", "Services": "Svcs",
    "International": "Intl", "Technologies": "Tech", "Associates": "Assoc", "Management": "Mgmt", "Brothers": "Bros",
    "Elementary": "Elem", "Street": "St.", "Avenue": "Ave", "Road": "Rd", "Boulevard": "Blvd.", "North": "N",
    "South": "S.", "East": "E", "West": "W.",
}  # fmt: skip


@dataclass(frozen=True)
class Company:
    name: str
    legal_form: tuple[str, ...]
    sector: str
    address: str
    city: str
    postcode: int
    phone: tuple[int, int, int]
    site: str


def _companies(dice: Dice) -> Iterator[Company]:
    fake = dice.fake
    cities = [(fake.city(), dice.between(10_000, 99_000), dice.between(201, 989)) for _ in range(25)]
    streets = [
        f"{dice.pick(['', '', 'North ', 'South ', 'East ', 'West '])}{fake.last_name()} "
        + dice.pick(["Street", "Avenue", "Road", "Boulevard"])
        for _ in range(300)
    ]

    def fresh() -> Company:
        sector, (city, postcode, area) = dice.pick(list(_TRADES)), dice.popular(cities)
        owner = dice.pick([fake.last_name(), fake.first_name() + "'s", fake.word().title(), fake.word().title()])
        second = dice.pick(["", f" and {fake.last_name()}", f" {fake.word().title()}"])
        name, street = f"{owner}{second} {dice.pick(_TRADES[sector])}", dice.popular(streets)
        phone = area, dice.between(200, 999), dice.between(0, 9999)
        site = "".join(filter(str.isalpha, name.lower()))[:18] + ".com"
        address, postcode = f"{dice.between(1, 4000)} {street}", postcode + streets.index(street) % 9
        return Company(name, dice.pick(_LEGAL_FORMS), sector, address, city, postcode, phone, site)

    while True:
        yield (first := fresh())
        if dice.chance(0.05):  # a chain
            for _ in range(dice.between(1, 7)):
                yield replace(
                    fresh(), name=first.name, legal_form=first.legal_form, sector=first.sector, site=first.site
                )
        elif dice.chance(0.08):  # neighbours in one building, a few behind one switchboard
            for _ in range(dice.between(1, 3)):
                phone = (*first.phone[:2], first.phone[2] if dice.chance(0.15) else dice.between(0, 9999))
                yield replace(fresh(), address=first.address, city=first.city, postcode=first.postcode, phone=phone)


def _describe(company: Company, side: int, dice: Dice) -> Row:
    name = dice.shorten(dice.drop_words(company.name, 0.08), _SHORT, 0.35)
    name = ("The " if dice.slip(0.06) else "") + name
    if company.legal_form[0] and not dice.slip(0.4):
        name += dice.pick([" ", ", "]) + dice.pick(company.legal_form)
    if dice.slip(0.06):
        name += f" - {company.city}"
    address = dice.shorten(company.address, _SHORT, 0.5) + (f" Suite {dice.between(1, 400)}" if dice.slip(0.1) else "")
    if dice.slip(0.03):
        address = f"PO Box {dice.between(1, 9999)}"
    area, exchange, line = company.phone
    spelling = dice.pick(["({}) {}-{:04}", "{}-{}-{:04}", "{}{}{:04}", "+1 {} {} {:04}"])
    case = str.upper if dice.slip(0.15) else str
    return {
        "name": case(name),
        "address": case(address),
        "city": case(company.city),
        "zip": str(company.postcode),
        "phone": spelling.format(area, exchange, dice.between(0, 9999) if dice.slip(0.12) else line),
        "sector": dice.pick(list(_TRADES)) if dice.slip(0.1) else company.sector,
        "website": dice.pick(["", "www.", "https://www."]) + company.site,
    }


def generate(shape: Shape = SHAPE, errors: float = 1.0, seed: int = 0) -> Dataset:
    """Companies with varying legal forms and short forms; chains share a name, and neighbours an address."""
    damage = {
        "name": (0.1, 0), "address": (0.07, 0.04), "city": (0.03, 0.03), "zip": (0.02, 0.15), "phone": (0.02, 0.2),
        "sector": (0, 0.2), "website": (0, 0.55),
    }  # fmt: skip
    return assemble(_companies, _describe, damage, shape, errors, seed)


if __name__ == "__main__":
    command(generate, SHAPE)()
