"""Doors beside the next flat, the next letter and the next house."""

from collections.abc import Iterator
from functools import partial

from datasets.generator import Row
from datasets.invented.countries import Land
from datasets.invented.plans import Pen, Plan, Planner, Thing, some
from datasets.invented.words import World


def _doors(w: World, ties: list[str]) -> Plan:
    land = Land(w)
    flat_layouts, unit_apart = land.country.flats.split("|"), "flat" in ties and w.chance(0.25)

    def doors() -> Iterator[Thing]:
        while True:
            place, group = land.address(), w.siblings(2)
            tie = w.pick(ties) if len(group) > 1 or w.chance(0.3) else "house"
            (house, road), floor = place["street"], w.pick([0, 0, 0, 100, 200])
            for step in w.random.sample(range(4), len(group)):
                yield place | {
                    "house": house + step * w.pick([1, 2, 2]) * (tie == "house"), "road": road,
                    "flat": str(floor + step + 1) * (tie == "flat"), "letter": "ABCD"[step] * (tie == "letter"),
                }  # fmt: skip

    def write(door: Thing, pen: Pen) -> Row:
        house, letter, flat = door["house"], door["letter"], door["flat"]
        if letter and not unit_apart and pen.style("letter as flat", (False, False, False, True)):
            letter, flat = "", letter
        if letter:
            house = pen.style("letter", ("{0}{1}", "{0}{2}", "{0} {2}", "{0} {1}", "{0}-{1}")).format(
                house, letter, letter.lower()
            )
        street = land.write_street(house, door["road"], pen)
        if flat and not unit_apart:
            street = pen.style("flat", flat_layouts).format(street=street, flat=flat)
        row = land.write_address(door, pen)
        address = f"{street}, {row['city']}{pen.style('comma', (' ', ', '))}{row['postcode']}"
        unit = flat and pen.style("unit", ("Apt {}", "{}", "#{}", "Unit {}", "Flat {}")).format(flat)
        return row | {"street": street, "flat": unit, "address": address}

    one_text = not unit_apart and w.chance(0.35)
    telling = ["address"] if one_text else ["street", "city"] + ["flat"] * unit_apart
    extra = [] if one_text else some(w, postcode=0.8, region=0.4)
    return Plan(
        doors(), write, ("house", "road", "flat", "letter", "city"), telling, extra, ("street", "address", "city")
    )


TIDY: dict[str, Planner] = {
    "flats": partial(_doors, ties=["flat", "letter"]),
    "neighbours": partial(_doors, ties=["house", "house", "letter"]),
}
