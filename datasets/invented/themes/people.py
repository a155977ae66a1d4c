"""People beside their relatives, namesakes and colleagues, and people whose names are written in many ways."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache, partial

from anyascii import anyascii
from faker.providers.person.ru_RU import Provider as RussianNames
from nicknames import NickNamer

from datasets.generator import Row
from datasets.invented.countries import Land, choices, slug
from datasets.invented.plans import Pen, Plan, Planner, Thing, some
from datasets.invented.words import World

_SUFFIXES = choices("Sr|Sr.|Senior; Jr|Jr.|Junior; II; III")
_GENERATIONS = ((None, 1), (None, 1), (0, 1), (0, 1), (None, 2), (1, 3), (2, 3))
_nicknamer = cache(NickNamer)


@cache
def _nicknames(given: str) -> list[str]:
    return sorted(name.title() for name in _nicknamer().nicknames_of(given))


def _birthday(w: World) -> date:
    return date(1940, 1, 1) + timedelta(w.between(0, 23_000))


class _Register:
    """A list of people, in which each tie between look-alikes brings the columns that tell them apart."""

    def __init__(self, w: World, ties: list[str]) -> None:
        self.w, self.ties, self.land = w, ties, Land(w)
        self.at_work = "colleague" in ties
        self.landlines, self.jobs = w.chance(0.6), w.phrases(40, 1, 2)
        self.prefix, self.domains = w.pick(["C", "ID", "M", "PAT", "EMP"]), self.land.country.domains.split()
        needs = {"company"} if self.at_work else {w.pick(["street", "street", "street", "phone"])}
        if "twin" in ties:
            needs.add("born")
        if "namesake" in ties:
            needs.update(w.random.sample(["street", "born", "email", "phone"], 2))
        self.suffixed = "son" in ties and w.chance(0.6)
        if "son" in ties and (not self.suffixed or w.chance(0.5)):
            needs.update(w.pick([["born"], ["born"], ["born", "email"]]))
        self.needs = sorted(needs)

    def plan(self) -> Plan:
        w = self.w
        self.suffix_apart = self.suffixed and w.chance(0.3)
        names = w.pick([["full_name"], ["first_name", "surname"]]) + ["suffix"] * self.suffix_apart
        extra = some(
            w, street=0.6, city=0.7, postcode=0.55, region=0.25, phone=0.55, email=0.6, born=0.35, sex=0.2,
            person_id=0.12, occupation=0.6 if self.at_work else 0.08, middle_name=0.15 * (len(names) > 1),
        )  # fmt: skip
        telling = names + self.needs
        if "street" in telling and w.chance(0.2):
            telling[telling.index("street")] = "address"
            extra = [name for name in extra if name not in ("street", "city", "postcode", "region")]
        typed = ("full_name", "first_name", "surname", "street", "address", "city", "company")
        return Plan(self.people(), self.write, ["given", "surname", "suffix", *self.needs], telling, extra, typed)

    def people(self) -> Iterator[Thing]:
        w = self.w
        while True:
            first = self.person(self.household())
            if not w.chance(w.look_alikes):
                if self.suffixed and w.chance(0.02):
                    first["suffix"] = w.between(0, 3)
                yield first
                continue
            second = self.look_alike(first, w.pick(self.ties))
            first["rival"], second["rival"] = second["given"], first["given"]
            yield from (first, second)

    def household(self, near: Thing | None = None) -> Thing:
        w, place = self.w, self.land.address(near)
        return place | {
            "surname": w.surname(), "landline": self.land.phone(place), "legal_form": w.zipf(self.land.legal_forms),
            "company": f"{self.land.firm_stem()} {w.pick(self.land.trades)}" if self.at_work else "",
        }  # fmt: skip

    def person(self, facts: Thing, **fixed: object) -> Thing:
        w = self.w
        sex = str(fixed.get("sex") or w.pick(["male", "female"]))
        person = facts | {
            "sex": sex, "given": w.given(sex), "middle": w.given(sex), "born": _birthday(w), "suffix": None,
            "number": w.between(10_000, 9_999_999), "job": w.zipf(self.jobs), "rival": "",
            "phone": facts["landline"] if self.landlines and w.chance(0.9) else self.land.phone(),
        } | fixed  # fmt: skip
        return person | {"email": self.email(person)}

    def email(self, person: Thing) -> str:
        w, given, surname = self.w, slug(person["given"]), slug(person["surname"])
        if self.at_work:
            return f"{given}.{surname}@{slug(person['company'])}.com"
        user = w.pick([f"{given}.{surname}", given + surname, given[0] + surname, f"{given}_{surname[0]}"])
        return f"{user}{w.pick(['', w.between(1, 999), person['born'].year % 100])}@{w.zipf(self.domains)}"

    def look_alike(self, first: Thing, tie: str) -> Thing:
        while True:
            second = self.related(first, tie)
            a, b = first["given"], second["given"]
            confusable = a in b or b in a or a in _nicknames(b) or b in _nicknames(a)
            if (tie in ("son", "namesake") or not confusable) and (second["email"] != first["email"] or self.at_work):
                return second

    def related(self, first: Thing, tie: str) -> Thing:
        w, name = self.w, {"given": first["given"], "sex": first["sex"]}
        if tie == "namesake":
            return self.person(self.household(first if w.chance(0.5) else None), surname=first["surname"], **name)
        if tie == "colleague":
            return self.person(first, surname=w.surname())
        if tie == "twin":
            return self.person(first, born=first["born"])
        if tie == "son":
            elder, younger = w.pick(_GENERATIONS) if self.suffixed else (None, None)
            first.update(
                self.person(first, sex="male", suffix=elder, born=date(1935, 1, 1) + timedelta(w.between(0, 12_000)))
            )
            born = first["born"] + timedelta(w.between(7500, 13_000))
            return self.person(
                first, sex="male", given=first["given"], middle=first["middle"], born=born, suffix=younger
            )
        born = first["born"] + timedelta(w.pick([-1, 1]) * w.between(330, 2500))
        other = "male" if first["sex"] == "female" else "female"
        return self.person(
            first, born=born, sex=other if tie == "spouse" and w.chance(0.93) else w.pick([other, first["sex"]])
        )

    def write(self, person: Thing, pen: Pen) -> Row:
        w, land, given, surname = self.w, self.land, person["given"], person["surname"]
        if pen.slips(0.35) and (short := [n for n in _nicknames(given) if n not in _nicknames(person["rival"])]):
            given = w.pick(short)
        elif pen.slips(0.12) and given[0] != person["rival"][:1]:
            given = given[0] + w.pick([".", ""])
        elif pen.slips(0.08):
            given += f" {person['middle'][0]}{w.pick(['.', ''])}"
        if pen.slips(0.3):
            given, surname = anyascii(given), anyascii(surname)
        suffix = "" if person["suffix"] is None else pen.style("suffix", _SUFFIXES[person["suffix"]])
        tail = f" {suffix}" if suffix and not self.suffix_apart else ""
        layout = pen.style("name", ("{0} {1}{2}",) * 4 + ("{1}, {0}{2}",) * 2 + ("{1} {0}{2}",))
        return {
            "person_id": pen.style("id", ("{}-{}", "{}{}", "{1}", "{} {}")).format(self.prefix, person["number"]),
            "full_name": layout.format(given, surname, tail),
            "first_name": given,
            "middle_name": pen.style("middle", (person["middle"], person["middle"][0])),
            "surname": surname + tail,
            "suffix": suffix,
            "sex": pen.style("sex", (person["sex"][0].upper(), person["sex"])),
            "born": land.write_date(person["born"], pen),
            "company": land.write_firm(person["company"], person["legal_form"], pen),
            "occupation": person["job"],
            "email": self.email(person) if "email" not in self.needs and pen.slips(0.1) else person["email"],
            "phone": land.write_phone(
                land.phone() if "phone" not in self.needs and pen.slips(0.06) else person["phone"], pen
            ),
        } | land.write_address(person, pen)


def _register(w: World, ties: list[str]) -> Plan:
    return _Register(w, ties).plan()


_ROMANISATIONS = [
    str.maketrans(dict(zip("абвгдеёжзийклмнопрстуфхцчшщъыьэюя", letters.split(","), strict=True)))
    for letters in (
        "a,b,v,g,d,e,yo,zh,z,i,y,k,l,m,n,o,p,r,s,t,u,f,kh,ts,ch,sh,shch,,y,,e,yu,ya",
        "a,b,v,g,d,e,e,zh,z,i,i,k,l,m,n,o,p,r,s,t,u,f,kh,ts,ch,sh,shch,ie,y,,e,iu,ia",
        "a,b,w,g,d,e,jo,sch,s,i,j,k,l,m,n,o,p,r,s,t,u,f,ch,z,tsch,sch,schtsch,,y,,e,ju,ja",
        "a,b,v,g,d,e,io,j,z,i,ï,k,l,m,n,o,p,r,s,t,ou,f,kh,ts,tch,ch,chtch,,y,,e,iou,ia",
        "a,b,v,g,d,e,ë,ž,z,i,j,k,l,m,n,o,p,r,s,t,u,f,h,c,č,š,šč,,y,',è,ju,ja",
    )
]


def _transliterated(w: World) -> Plan:
    land, schemes = Land(w), _ROMANISATIONS + [{}] * w.chance(0.4)

    def people() -> Iterator[Thing]:
        while True:
            sex, town = w.pick(["male", "male", "female"]), land.address()["city"]
            surname, father = (w.pick(getattr(RussianNames, f"{part}_names_{sex}")) for part in ("last", "middle"))
            for _ in w.siblings(3):
                given = w.zipf(getattr(RussianNames, f"first_names_{sex}"), 30)
                yield {"given": given, "father": father, "surname": surname, "born": _birthday(w), "city": town}

    def write(person: Thing, pen: Pen) -> Row:
        scheme = w.pick(schemes) if pen.is_copy else pen.habit("scheme", schemes)
        given, father, surname = (
            person[k].lower().translate(scheme).capitalize() for k in ("given", "father", "surname")
        )
        father = "" if dated and pen.slips(0.3) else father
        name = pen.style("name", ("{0} {1} {2}", "{2} {0} {1}", "{2}, {0} {1}")).format(given, father, surname)
        return {
            "full_name": " ".join(name.split()), "first_name": given, "middle_name": father, "surname": surname,
            "born": land.write_date(person["born"], pen), "city": person["city"],
        }  # fmt: skip

    dated, mean = w.chance(0.7), w.scale(0.2, 2)
    names = w.pick([["full_name"], ["full_name"], ["first_name", "middle_name", "surname"]])
    return Plan(
        people(), write, ("given", "father", "surname"), names + ["born"] * dated, some(w, city=0.5), names,
        size=lambda _: 1 + round(w.random.expovariate(1 / mean)), cardinality="n:1",
    )  # fmt: skip


def _authorships(w: World) -> Plan:
    """A row is a work, and its entity is the person who made it."""
    w.look_alikes = w.pick([0.3, 0.6, 0.9])
    bodies = [w.pick(["University of {}", "{} Institute", "{} Laboratories"]).format(w.surname()) for _ in range(300)]
    venues, loyalty, most = w.phrases(200, 2, 3), w.random.uniform(0.6, 0.9), w.pick([8, 25, 80])

    def people() -> Iterator[Thing]:
        while True:
            given, surname = w.given(), w.surname()
            for _ in w.siblings(10):
                yield {
                    "given": given, "surname": surname, "body": w.zipf(bodies, 20), "start": w.between(1985, 2015),
                    "team": [(w.given(), w.surname()) for _ in range(w.between(3, 7))], "field": w.phrase(1, 2),
                    "topics": [w.pick(w.words) for _ in range(7)], "venues": w.random.sample(venues, 3),
                }  # fmt: skip

    def write(person: Thing, pen: Pen) -> Row:
        layout = pen.style("name", ("{0} {1}", "{0[0]}. {1}", "{1}, {0}", "{1} {0[0]}"))
        team = [
            w.zipf(person["team"]) if w.chance(loyalty) else (w.given(), w.surname()) for _ in range(w.between(2, 5))
        ]
        words = w.random.sample(person["topics"], w.between(1, 3)) + w.phrase(3, 6).lower().split()
        body = person["body"] if w.chance(loyalty + 0.08) else w.pick(bodies)
        return {
            "author": layout.format(person["given"], person["surname"]),
            "title": " ".join(w.random.sample(words, len(words))).capitalize(),
            "coauthors": "; ".join(layout.format(*member) for member in dict.fromkeys(team)),
            "institution": w.pick([body, body, f"Department of {person['field']}, {body}"]),
            "venue": w.zipf(person["venues"] if w.chance(loyalty) else venues),
            "year": str(person["start"] + w.between(0, 11)),
            "keywords": ", ".join(w.random.sample(person["topics"], 2)),
        }

    extra = some(w, institution=0.85, venue=0.7, year=0.8, keywords=0.3)
    return Plan(
        people(), write, ("given", "surname", "body"), ["author", "title", "coauthors"], extra,
        size=lambda _: int(w.scale(1, most)),
    )  # fmt: skip


_TIES = {
    "spouses": ["spouse"], "siblings": ["sibling", "spouse"], "twins": ["twin"], "fathers_and_sons": ["son"],
    "namesakes": ["namesake"], "colleagues": ["colleague"],
    "households": ["spouse", "spouse", "sibling", "twin", "son", "namesake"],
}  # fmt: skip
TIDY: dict[str, Planner] = {name: partial(_register, ties=ties) for name, ties in _TIES.items()}
THEMES: dict[str, Planner] = {"transliterated_people": _transliterated, "authorships": _authorships}
