"""One column of names: many spellings of a few things, or a list to look up in a reference."""

from collections.abc import Iterator

from datasets.generator import Row
from datasets.invented.countries import choices
from datasets.invented.plans import Pen, Plan, Planner, Thing, mistyped
from datasets.invented.themes.works import editions, write_edition
from datasets.invented.words import World

_SHORT = {
    "University": "Univ.", "Institute": "Inst.", "Saint": "St.", "Mount": "Mt", "Fort": "Ft.", "North": "N.",
    "South": "S.", "Senior": "Sr.", "Junior": "Jr", "Manager": "Mgr", "Assistant": "Asst.", "Engineer": "Eng.",
    "Director": "Dir.", "Technician": "Tech", "Hospital": "Hosp.", "National": "Natl", "College": "Coll.", "and": "&",
    "Station": "Stn", "School": "Sch.", "Church": "Ch.", "Airport": "Apt", "Centre": "Center", "Football Club": "FC",
}  # fmt: skip
_FAMILIES = {
    "city": choices("{n}; {n}; {n}ton; {n}ville; Saint {n}; Fort {n}; North {n}; South {n}; Mount {n}; {n} Heights"),
    "institution": choices(
        "University of {n}|{n} University; {n} State University; {n} Institute of {t}; {n} College;"
        "{n} General Hospital;"
        "National {t} Centre of {n}|{n} National {t} Centre; Saint {n} School; {n} College of {t} and Design"),
    "occupation": choices(
        "{t} Manager|Manager, {t}|Manager of {t}; Senior {t} Manager; {t} Engineer|Engineer, {t}; Senior {t} Engineer;"
        "{t} Assistant; Director of {t}|{t} Director; {t} Technician; {t} Analyst; Junior {t} Analyst"),
    "name": choices(
        "{n} Station|{n} railway station; {n} North Station; {n} Airport|{n} International Airport; {n} High School;"
        "{n} Football Club|Football Club {n}; {n} Stadium; {n} River|River {n}; Lake {n}|{n} Lake; Battle of {n};"
        "Saint {n} Church|Church of Saint {n}; {n} National Park; {n} County; {n} Museum of {t}|{n} {t} Museum"),
}  # fmt: skip
_QUALIFIERS = {
    "city": ("{} ({q})", "{}, {q}", "{} {q}", "City of {}", "{} (town)"),
    "institution": ("The {}", "{} ({q})", "{}, {q}", "{} - main campus", "{} ({a})"),
    "occupation": ("{} (part time)", "{} (m/f)", "{} - {q}", "{} (contract)", "{} (remote)"),
    "name": ("{} ({q})", "{}, {q}", "The {}", "{} ({a})"),
}


def _named(w: World, column: str, most: int) -> Iterator[Thing]:
    while True:
        parts = {"n": w.surname() if w.chance(0.6) else w.brand(), "t": w.pick(w.words).title()}
        if column == "occupation" and w.chance(0.4):
            parts["t"] += f" {w.phrase(1, 1)}"
        qualifier, family = w.zipf(w.regions) if w.chance(0.5) else w.zipf(w.towns)["city"], _FAMILIES[column]
        for forms in w.random.sample(family, len(w.siblings(most))):
            spellings = [form.format(**parts) for form in forms]
            yield {"key": spellings[0].lower(), "spellings": spellings, "qualifier": qualifier}


def _respelled(thing: Thing, column: str, w: World) -> str:
    name = w.pick(thing["spellings"])
    acronym = "".join(word[0] for word in name.split() if word[0].isupper())
    if column == "institution" and len(acronym) > 3 and w.chance(0.1):
        return acronym
    if w.chance(0.4):
        for long, short in _SHORT.items():
            if long in name:
                name = f" {name} ".replace(f" {long} ", f" {short} ").strip()
    if w.chance(0.4):
        name = w.pick(_QUALIFIERS[column]).format(name, q=thing["qualifier"], a=acronym)
    return name.replace(" ", "-") if w.chance(0.04) else name


def _spellings(w: World) -> Plan:
    column, things, variety = w.pick(["city", "institution", "occupation"]), w.scale(30, 400), w.scale(0.2, 1)

    def write(thing: Thing, pen: Pen) -> Row:
        name = _respelled(thing, column, w) if pen.slips(variety) else thing["spellings"][0]
        return {column: mistyped(name, w) if pen.slips(variety / 5) else name}

    def size(rows: int) -> int:
        return round(max(rows / things, 2) * w.random.lognormvariate(-1.1, 1.5))

    return Plan(_named(w, column, 3), write, ("key",), [column], typed=[column], size=size, bare=True)


def _reference_list(w: World) -> Plan:
    w.look_alikes = w.pick([0.4, 0.7, 0.9])
    column, qualified = w.pick(["name", "name", "institution", "event"]), w.pick([0, 0.2, 0.6])
    if column == "event":
        identity = ("name", "word", "year")
        return Plan(editions(w, 10), write_edition, identity, [column], typed=[column], cardinality="n:1", bare=True)

    def write(thing: Thing, pen: Pen) -> Row:
        if pen.is_copy:
            return {column: _respelled(thing, column, w)}
        return {column: thing["spellings"][0] + f" ({thing['qualifier']})" * w.chance(qualified)}

    return Plan(_named(w, column, 6), write, ("key",), [column], typed=[column], cardinality="n:1", bare=True)


THEMES: dict[str, Planner] = {"spellings": _spellings, "reference_list": _reference_list}
