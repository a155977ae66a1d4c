"""One day of flights, as told by many web sites."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from datasets.generator import Dice, Row, assemble, command
from datasets.layout import Dataset
from datasets.shape import Shape

SHAPE = Shape(rows=5000, cluster_size=10, distribution="uniform", cardinality="n:m")
_DAY = datetime(2011, 12, 1)
_ZONES = {-5: "EST", -6: "CST", -7: "MST", -8: "PST"}
_AIRPORTS = [
    ("ORD", "Chicago", -6), ("DFW", "Dallas", -6), ("JFK", "New York", -5), ("LAX", "Los Angeles", -8),
    ("MIA", "Miami", -5), ("DEN", "Denver", -7), ("SFO", "San Francisco", -8), ("IAH", "Houston", -6),
    ("LGA", "New York", -5), ("BOS", "Boston", -5), ("SEA", "Seattle", -8), ("PHX", "Phoenix", -7),
    ("ATL", "Atlanta", -5), ("MSP", "Minneapolis", -6), ("PHL", "Philadelphia", -5), ("SAN", "San Diego", -8),
    ("SLC", "Salt Lake City", -7), ("MCO", "Orlando", -5), ("SAT", "San Antonio", -6), ("PDX", "Portland", -8),
]  # fmt: skip
_SPELLINGS = [
    "{t:%m/%d/%Y %I:%M %p}",
    "{t.month}/{t.day}/{t:%y} {hour}:{t:%M %p} ({offset:03}:00)",
    "{hour}:{t:%M %p}{t:%b %d}",
    "{t:%b %d} - {hour}:{t:%M}{half}m",
    "{t.month}/{t.day}/{t.year} {hour}:{t:%M%p} {zone}",
    "{hour}:{t:%M}{half}{t:%b} {t.day}",
    "{t:%Y-%m-%d %H:%M}",
    "{hour}:{t:%M} {half}m",
]
_SOURCES = [
    f"{start}{end}" for start in ("air", "fly", "jet", "sky") for end in ("board", "desk", "log", "radar", "watch")
]


@dataclass(frozen=True)
class Flight:
    code: str
    origin: tuple[str, str, int]
    destination: tuple[str, str, int]
    scheduled: int  # minutes after midnight at the origin
    delay: int
    minutes: int
    gate: str


def _flights(dice: Dice) -> Iterator[Flight]:
    taken = set()
    while True:
        origin, destination = dice.popular(_AIRPORTS), dice.pick(_AIRPORTS)
        if origin == destination:
            continue
        minutes = dice.between(60, 150) + 65 * abs(origin[2] - destination[2])
        airline, number = dice.pick(["AA", "UA", "DL", "WN"]), dice.between(10, 4000)
        for slot in dice.random.sample(range(360, 1380, 55), dice.between(1, 4)):
            number += dice.pick([2, 10, dice.between(11, 900)])
            code = f"{airline}-{number}-{origin[0]}-{destination[0]}"
            if code not in taken:
                taken.add(code)
                delay, gate = int(dice.random.expovariate(1 / 10)) - 4, f"{dice.pick('ABCD')}{dice.between(1, 40)}"
                yield Flight(code, origin, destination, slot, delay, minutes + dice.between(-10, 10), gate)


def _clock(minutes: int, offset: int, source: int, dice: Dice) -> str:
    if dice.slip(0.01):
        return dice.pick(["Contact Airline", "Not Available"])
    time = _DAY + timedelta(minutes=minutes)
    return _SPELLINGS[source % len(_SPELLINGS)].format(
        t=time, hour=(time.hour - 1) % 12 + 1, half="ap"[time.hour >= 12], offset=offset, zone=_ZONES[offset]
    )


def _describe(flight: Flight, side: int, dice: Dice) -> Row:
    source = dice.random.randrange(len(_SOURCES))
    (_, from_city, from_offset), (_, to_city, to_offset) = flight.origin, flight.destination
    leaves = flight.scheduled + (0 if dice.slip(0.15) else flight.delay)
    arrives = leaves + flight.minutes + 60 * (to_offset - from_offset) + dice.between(-2, 2) * dice.slip(0.4)
    if source % 3 == 0:  # these sites give the times on the runway, not at the gate
        leaves, arrives = leaves + 8 + flight.minutes % 9, arrives - 3 - flight.minutes % 6
    gate = flight.gate[0] + str(dice.between(1, 40)) if dice.slip(0.05) else flight.gate
    return {
        "SRC": _SOURCES[source],
        "FLIGHT": flight.code,
        "DEP_CTY": from_city[: dice.between(3, 6)].strip() if dice.slip(0.15) else from_city,
        "DEST_CTY": to_city[: dice.between(3, 6)].strip() if dice.slip(0.15) else to_city,
        "DUR": str(arrives - leaves),
        "DEP_TM": _clock(leaves, from_offset, source, dice),
        "ARR_TM": _clock(arrives, to_offset, source, dice),
        "TERM": gate[0] if source % 4 == 1 else "",
        "GATE": gate if source % 2 else "",
    }


def generate(shape: Shape = SHAPE, errors: float = 1.0, seed: int = 0) -> Dataset:
    """Flights with mixed spellings of times and with typos, several on each route."""
    damage = {"FLIGHT": (0.45, 0), "DEP_CTY": (0.25, 0), "DEST_CTY": (0.25, 0), "DUR": (0, 0.05), "ARR_TM": (0, 0.03)}
    return assemble(_flights, _describe, damage, shape, errors, seed)


if __name__ == "__main__":
    command(generate, SHAPE)()
