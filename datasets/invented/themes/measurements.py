"""Tables of rows that look much alike, though each is its own thing. The only duplicates are rare exact repeats."""

from collections.abc import Iterator
from datetime import date, timedelta

from datasets.invented.plans import Plan, Planner, Thing, some
from datasets.invented.words import World

_MEASURES = ["revenue", "staff", "population", "weight", "score", "price", "depth", "rate", "amount", "temperature"]
_ANSWERS = (
    ("yes", "no"),
    ("0", "1"),
    ("Y", "N"),
    ("TRUE", "FALSE"),
    "12345",
    "12345",
    "0123",
    ("low", "medium", "high"),
)


def _each_its_own(w: World, things: Iterator[Thing], identity: list[str], columns: list[str]) -> Plan:
    repeated = w.scale(0.005, 0.03)
    return Plan(things, lambda thing, _: dict(thing), identity, columns, size=lambda _: 1 + w.chance(repeated))


def _panel(w: World) -> Plan:
    subject, period = w.pick(["firm", "full_name", "city", "person_id"]), w.pick(["year", "year", "date", "visit"])
    names = {"firm": w.brand, "full_name": w.person, "city": w.surname, "person_id": lambda: w.code("?####")}[subject]
    measures = {
        name: (w.scale(5, 1e5), w.scale(0.003, 0.1), w.between(0, 2), w.scale(1.3, 10))
        for name in w.random.sample(_MEASURES, w.between(1, 6))
    }
    periods, groups, first, days = (
        int(w.scale(3, 40)),
        w.phrases(6, 1, 1),
        w.between(1960, 1985),
        w.pick([1, 7, 30, 91]),
    )

    def rows() -> Iterator[Thing]:
        taken = set()
        while True:
            name = names()
            while name in taken:
                name += f" {w.surname()}" if subject != "person_id" else w.code("#")
            taken.add(name)
            fixed = {subject: name, "category": w.zipf(groups), "region": w.zipf(w.regions)}
            levels = {name: usual * w.scale(1 / spread, spread) for name, (usual, _, _, spread) in measures.items()}
            for n in range(w.pick([periods, periods, w.between(1, periods)])):
                row = fixed | {
                    "year": str(first + n),
                    "visit": str(n + 1),
                    "date": str(date(2012, 1, 1) + timedelta(n * days)),
                }
                for name, (_, drift, decimals, _) in measures.items():
                    levels[name] *= w.random.lognormvariate(drift / 3, drift)
                    row[name] = f"{levels[name]:.{decimals}f}"
                yield row

    return _each_its_own(w, rows(), [subject, period], [subject, period, *measures, *some(w, category=0.5, region=0.4)])


def _survey(w: World) -> Plan:
    numbered, scales = w.chance(0.4), w.random.sample(_ANSWERS, w.between(1, 3))
    questions = {
        f"q{n + 1}" if numbered else f"{w.pick(w.words)}_{w.pick(w.words)}": (
            w.pick(scales),
            w.scale(0.4, 2.5),
            w.random.uniform(0, 0.7),
        )
        for n in range(int(w.scale(12, 26)))
    }

    def rows() -> Iterator[Thing]:
        while True:
            mood = w.random.random()  # one trait behind all answers makes rows agree more than by chance
            row = {
                "age": str(w.between(18, 80)),
                "sex": w.pick("FM"),
                "score": f"{w.random.gauss(30 + 40 * mood, 9):.1f}",
            }
            for name, (answers, skew, pull) in questions.items():
                row[name] = answers[int(len(answers) * (mood if w.chance(pull) else w.random.random()) ** skew)]
            yield row

    columns = [*w.pick([["age"], ["score"], ["age", "score"]]), *some(w, sex=0.6), *questions]
    return _each_its_own(w, rows(), columns, columns)


THEMES: dict[str, Planner] = {"panel": _panel, "survey": _survey}
