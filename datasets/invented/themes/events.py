"""Things that happen: payments that recur, events that several observers report, and timetabled services."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import count

from datasets.generator import Row
from datasets.invented.countries import Land
from datasets.invented.plans import Pen, Plan, Planner, Thing, some
from datasets.invented.words import World

_MOMENTS = ("%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%dT%H:%M:%S", "%m/%d/%Y %H:%M:%S", "%d %b %Y %H:%M:%S")
_INVOICES = ("{0}-{1}", "{0}{1}", "{1}", "{0} {1}", "{0}-{1:08}", "#{1}", "{0}/{1}")


def _payments(w: World) -> Plan:
    land, items = Land(w), w.phrases(80, 1, 3)
    vendors = [
        {
            "vendor": f"{land.firm_stem()} {w.pick(land.trades)}", "legal_form": w.zipf(land.legal_forms),
            "prefix": w.pick(["INV", "INV", w.code("??")]), "last": int(w.scale(100, 900_000)),
            "usual": w.scale(30, 8000), "item": w.pick(items), "account": w.code("#####"),
        }
        for _ in range(int(w.scale(20, 1500)))
    ]  # fmt: skip

    def payments() -> Iterator[Thing]:
        while True:
            vendor, day = w.zipf(vendors, 10), date(2022, 1, 1) + timedelta(w.between(0, 700))
            amount = round(vendor["usual"] * w.scale(0.3, 3), w.pick([2, 2, 2, 0, -1]))
            for n in w.siblings(2):
                vendor["last"] += w.pick([1, w.between(2, 400)])
                yield vendor | {"day": day + timedelta(n * w.between(28, 31)), "amount": amount}

    def write(payment: Thing, pen: Pen) -> Row:
        day = payment["day"] + timedelta(w.between(1, 5) * pen.slips(0.5))
        return {
            "supplier": land.write_firm(payment["vendor"], payment["legal_form"], pen),
            "reference": pen.style("invoice", _INVOICES).format(payment["prefix"], payment["last"]),
            "date": land.write_date(day, pen), "item": payment["item"], "account": payment["account"],
            "amount": pen.style("amount", ("{:.2f}", "{:.2f}", "{:,.2f}", "${:,.2f}")).format(payment["amount"]),
        }  # fmt: skip

    telling = ["supplier", "amount", "date"] + ["reference"] * w.chance(0.9)
    return Plan(payments(), write, ("vendor", "last"), telling, some(w, item=0.4, account=0.3), ("supplier", "item"))


def _observations(w: World) -> Plan:
    observers = [w.code(w.pick(["??", "???", "????"])) for _ in range(w.between(2, 10))]
    lag, blur, error, seen = w.scale(1, 90), w.scale(0.003, 0.2), w.scale(0.02, 0.2), w.random.uniform(0.1, 0.8)
    gap, bursts = w.scale(2, 48) * 3600, w.pick([0, 0.05, 0.2])
    spots = [
        (w.random.uniform(-55, 65), w.random.uniform(-170, 170), w.phrase(1, 2)) for _ in range(int(w.scale(1, 60)))
    ]

    def events() -> Iterator[Thing]:
        time, spot = datetime(w.between(1990, 2020), 1, 1), spots[0]
        while True:
            burst = w.chance(bursts)
            time += timedelta(0, lag * w.scale(10, 100) if burst else 10 * lag + w.random.expovariate(1 / gap))
            spot = spot if burst else w.zipf(spots)
            yield {
                "time": time, "position": [centre + w.random.gauss(0, 12 * blur) for centre in spot[:2]],
                "region": spot[2], "magnitude": 2.5 + w.random.expovariate(1.2), "depth": w.scale(2, 300),
                "duration": w.scale(1, 200),
            }  # fmt: skip

    def write(event: Thing, pen: Pen) -> Row:
        gauss, decimals = w.random.gauss, pen.habit("decimals", (4, 3, 2))
        time = event["time"] + timedelta(0, gauss(0, lag))
        latitude, longitude = (f"{centre + gauss(0, blur):.{decimals}f}" for centre in event["position"])
        day, clock = time.isoformat(timespec="seconds").split("T")
        return {
            "observer": observers[pen.source % len(observers)], "date": day, "clock": clock,
            "time": time.strftime(pen.habit("time", _MOMENTS) if formats_vary else usual),
            "latitude": latitude, "longitude": longitude, "region": event["region"],
            "magnitude": f"{event['magnitude'] + gauss(pen.habit('bias', (0, -error, error)), error):.1f}",
            **{name: f"{event[name] * w.random.lognormvariate(0, error):.1f}" for name in ("depth", "duration")},
        }  # fmt: skip

    formats_vary, usual = w.chance(0.25), w.popular(_MOMENTS)
    telling = w.pick([["time"]] * 4 + [["date", "clock"]]) + some(w, observer=0.9)
    telling += ["latitude", "longitude"] if w.chance(0.7) else ["magnitude", "duration"]
    return Plan(
        events(), write, ("time",), telling, some(w, magnitude=0.7, depth=0.5, region=0.2),
        size=lambda _: 1 + sum(w.chance(seen) for _ in observers[1:]), sources=len(observers), cardinality="1:1",
    )  # fmt: skip


def _timetables(w: World) -> Plan:
    w.look_alikes = w.pick([0.3, 0.7, 1])
    carriers, stops = [w.code("??") for _ in range(w.between(2, 12))], [w.code("???") for _ in range(w.between(6, 80))]
    sites, days, most = [w.brand().lower() for _ in range(40)], w.pick([1, 7, 30]), w.pick([10, 20, 40])
    dated = days > 1 and w.chance(0.5)  # whether each time carries its date

    def services() -> Iterator[Thing]:
        for routes in count(1):
            if routes % 100 == 0:  # or a small network runs out of services
                stops.append(w.code("???"))
            origin = w.zipf(stops, 3)
            route = {
                "carrier": w.zipf(carriers),
                "origin": origin,
                "destination": w.pick([s for s in stops if s != origin]),
            }
            start = datetime(2021, 3, w.between(1, days), 5) + timedelta(minutes=5 * w.between(0, 200))
            length, daily, number = (
                timedelta(minutes=w.between(40, 400)),
                days > 1 and w.chance(0.7),
                w.between(10, 4000),
            )
            for n in w.siblings(6):
                leaves, late = (
                    start + n * timedelta(hours=24 if daily else 2.5),
                    timedelta(minutes=int(w.scale(5, 90)) - 10),
                )
                yield route | {
                    "number": number + 2 * n * (not daily),
                    "departure": leaves,
                    "arrival": leaves + length,
                    "actual_departure": leaves + late,
                    "actual_arrival": leaves + length + late + timedelta(0, 60 * w.between(-15, 15)),
                    "gate": f"{w.pick('ABCD')}{w.between(1, 40)}",
                    "arrival_gate": f"{w.pick('ABCD')}{w.between(1, 40)}",
                }

    def write(service: Thing, pen: Pen) -> Row:
        clock = pen.habit("day", ("%Y-%m-%d ", "%m/%d/%Y ", "%b %d ")) * dated + pen.habit(
            "clock", ("%H:%M", "%I:%M %p", "%I:%M%p")
        )
        row = {
            "source": sites[pen.source],
            "carrier": service["carrier"],
            "service": f"{service['carrier']}{service['number']}",
            "origin": service["origin"],
            "destination": service["destination"],
            "date": str(service["departure"].date()),
        }
        for name in ("departure", "actual_departure", "arrival", "actual_arrival"):
            off = w.between(-9, 9) * w.chance(0.35 if name.startswith("actual") else 0.04)
            row[name] = (service[name] + timedelta(minutes=off)).strftime(clock)
        row |= {name: service[name] for name in ("gate", "arrival_gate")}
        return row | {name: "" for name in extra if pen.habit(f"omits {name}", (False, False, True))}

    telling = ["origin", "destination", "departure", w.pick(["carrier", "carrier", "service"]), *some(w, source=0.8)]
    telling += ["date"] * (days > 1 and not dated)
    extra = some(w, arrival=0.9, actual_departure=0.8, actual_arrival=0.8, gate=0.6, arrival_gate=0.5)
    identity = ("carrier", "origin", "destination", "departure")
    return Plan(services(), write, identity, telling, extra, size=lambda _: w.between(5, most), sources=most)


TIDY: dict[str, Planner] = {"recurring_payments": _payments}
THEMES: dict[str, Planner] = {"observations": _observations, "timetables": _timetables}
