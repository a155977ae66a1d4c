"""Themes whose copies may be filthy. Each yields true entities without end, look-alikes one after another."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from datasets.generator import Row
from datasets.invented import cells as c
from datasets.invented.words import World

Entities = Callable[[World], Iterator[Row]]
Columns = dict[str, tuple[c.Kind, float]]


@dataclass(frozen=True)
class Theme:
    entities: Entities
    columns: Columns  # each with its kind and its chance of being in a table; those at 1 are the core
    moves: tuple[str, ...] = ()  # columns replaced together, as when a person moves house
    one_text: float = 0.05  # chance that the table is a single free-text column
    largest: int = 60  # rows of one entity


_TRADES = ("Technologies", "International", "Holdings", "Systems", "Group", "Services", "Industries", "Partners")
_SEQUELS = ("{} Part {}", "{} {}", "{} Volume {}")
_COLOURS = ("Black", "White", "Silver", "Blue", "Red", "Grey", "Green", "Pink")
_LANGUAGES = ("English", "German", "French", "Spanish", "Japanese", "Italian", "Portuguese")
_DOMAINS = ("gmail.com", "yahoo.com", "hotmail.com", "outlook.com", "aol.com", "icloud.com", "mail.com")


def _day(w: World, first_year: int, last_year: int) -> date:
    return date(first_year, 1, 1) + timedelta(w.between(0, (last_year - first_year) * 365 + 364))


def _year(w: World) -> int:
    return 2034 - int(w.scale(10, 70))


def _firm(w: World) -> str:
    return f"{w.brand()} {w.pick([w.zipf(_TRADES), w.phrase(1, 2)])} {w.zipf(c.LEGAL_FORMS)}"


def _people(w: World) -> Iterator[Row]:
    jobs, id_pattern = w.phrases(w.scale(4, 200), 1, 2), w.pick(["###-##-####", "??######", "#######"])
    while True:
        home, family, landline, born = w.address(), w.surname(), w.phone(), _day(w, 1935, 2005)
        institution = w.chance(0.05)
        for _ in w.siblings(25 if institution else 5):
            sex = w.pick(["male", "female"])
            first, last = w.given(sex), w.surname() if institution or w.chance(0.2) else family
            born = born if w.chance(0.04) else _day(w, 1935, 2005)  # twins
            user = w.pick([f"{first}.{last}", first[0] + last, first + last[0], last]) + w.code("#" * w.between(0, 3))
            yield home | {
                "first_name": first, "middle_name": w.given(sex), "surname": last, "name": f"{first} {last}",
                "sex": sex, "born": str(born), "birth_year": str(born.year), "number": w.code(id_pattern),
                "phone": landline if w.chance(0.5) else w.phone(), "occupation": w.zipf(jobs),
                "email": f"{user}@{w.zipf(_DOMAINS)}".lower().replace(" ", ""),
            }  # fmt: skip


def _contacts(w: World) -> Iterator[Row]:
    people = _people(w)
    while True:
        office, firm, phone = w.address(), _firm(w), w.phone()
        for _, person in zip(w.siblings(15), people, strict=False):
            email = f"{person['name'].replace(' ', '.')}@{firm.split()[0]}.com".lower()
            yield person | office | {"company": firm, "email": email, "phone": phone[:7] + w.pick([phone[7:], "100"])}


def _works(w: World, most: int, words: int) -> Iterator[Row]:
    """Creative works, in collections by makers of whom a few are prolific."""
    makers = [w.person() if w.chance(0.6) else w.phrase(2, 3) for _ in range(3000)]
    people, genres, labels = [w.person() for _ in range(3000)], w.phrases(20, 1, 1), [w.brand() for _ in range(150)]
    while True:
        maker, year, prefix = w.zipf(range(3000), 40), _year(w), w.code("###-#-####")
        shared = {
            "artist": makers[maker], "author": people[maker], "collection": w.phrase(1, 3, 0.3),
            "genre": genres[maker % 20] if w.chance(0.7) else w.zipf(genres), "publisher": w.zipf(labels),
            "language": _LANGUAGES[max(maker % 20 - 13, 0)],
            "cast": ", ".join(w.zipf(people, 100) for _ in range(w.between(2, 4))),
        }  # fmt: skip
        series, sequel, apart = w.chance(0.15), w.pick(_SEQUELS), w.chance(0.4 if most < 10 else 0)
        for number in (group := w.siblings(most)):
            title = sequel.format(shared["collection"], number + 1) if series else w.phrase(1, words, 0.3)
            yield shared | {
                "title": title + (f": {w.phrase(2, 4, 0.3)}" if w.chance(0.12) else ""),
                "year": str(year + apart * number), "number": str(number + 1 if len(group) > 1 else w.between(1, 14)),
                "season": str(1 + year % 6), "length": str(int(w.random.lognormvariate(5.4, 0.35))),
                "minutes": str(w.between(75, 160)), "pages": str(w.between(90, 900)),
                "isbn": f"{prefix}-{w.code('####-#')}", "price": f"{w.between(4, 40)}.99",
                "votes": str(int(w.scale(5, 1e6))), "released": str(_day(w, year, year)),
                "contents": ", ".join(w.phrases(w.between(4, 10), 1, 3)),
            }  # fmt: skip


def _papers(w: World) -> Iterator[Row]:
    forms = ("Journal of {}", "Proceedings of the International Conference on {}", "Transactions on {}", "{} Letters")
    venues = [w.pick(forms).format(field) for field in w.phrases(w.scale(4, 200), 1, 3)]
    while True:
        team, topic, year, home = [w.person() for _ in range(5)], w.phrase(2, 3), _year(w), w.zipf(venues)
        for _ in w.siblings(12):
            parts = [w.phrase(2, 5, 0.3), topic if w.chance(0.6) else w.phrase(1, 3)]
            start, published = w.between(1, 900), year + w.between(-2, 2)
            yield {
                "title": w.pick([" for ", ": ", " in ", " of "]).join(w.random.sample(parts, 2)),
                "authors": ", ".join(w.random.sample(team, w.between(1, 4))), "year": str(published),
                "venue": home if w.chance(0.4) else w.zipf(venues), "volume": str(published - 1955),
                "pages": f"{start}-{start + w.between(4, 25)}", "doi": w.code("10.1###/#######"),
            }  # fmt: skip


def _products(w: World) -> Iterator[Row]:
    brands, features = [w.brand() for _ in range(int(w.scale(8, 400)))], w.phrases(600, 2, 4)
    units = ("GB", "in", "W", "oz", "mm", "pk", "ml")
    kinds = [(kind, w.pick(units), w.scale(5, 600)) for kind in w.phrases(w.scale(3, 120), 1, 2)]
    coded = w.pick([0, 0.5, 0.9, 1])
    while True:
        brand, (kind, unit, usual), line = w.zipf(brands, 3), w.zipf(kinds), w.phrase(1, 3)
        prefix, number, price = w.code(w.pick(["??-", "???", "?#-"])), w.between(10, 9000), usual * w.scale(0.5, 2)
        shared, smallest, named = [w.zipf(features, 20) for _ in range(5)], w.between(1, 16), w.chance(coded)
        for _ in w.siblings(8):
            step, colour = w.between(1, 4), w.zipf(_COLOURS)
            model, size = f"{prefix}{number + 10 * step}{colour[0]}{colour[-1].upper()}", f"{smallest * step}{unit}"
            yield {
                "title": f"{brand} {line} {size} {kind} {colour}" + f" {model}" * named, "brand": brand,
                "category": kind, "model": model, "price": f"{price * step**0.5:.2f}", "colour": colour,
                "description": ", ".join([f"{line} {kind}", *shared, size, w.pick(features)]),
                "barcode": w.code("0###########"),
            }  # fmt: skip


def _beers(w: World) -> Iterator[Row]:
    bases = ("Ale", "IPA", "Stout", "Lager", "Porter", "Pilsner")
    styles = [f"{w.phrase(1, 2)} {w.zipf(bases)}" for _ in range(40)]
    while True:
        brand, place = w.brand(), w.address()
        brewery = f"{brand} {w.pick(['Brewing Company', 'Brewery', 'Brewing', 'Beer Company'])}"
        for _ in w.siblings(20):
            style = w.zipf(styles)
            name = f"{brand} " * w.chance(0.5) + f"{w.phrase(1, 3)} {w.pick([style, style.split()[-1]])}"
            yield place | {"name": name, "brewery": brewery, "style": style, "abv": f"{w.scale(4, 11):.1f}"}


def _companies(w: World) -> Iterator[Row]:
    industries, sectors = w.phrases(w.scale(8, 140), 1, 3), w.phrases(10, 1, 1)
    while True:
        name, home, trade, tie = _firm(w), w.address(), w.zipf(range(len(industries)), 5), w.pick("ggb")
        for number in w.siblings(10):
            if number:  # another company of the group, or of the building
                name = f"{name.split()[0]} {w.phrase(1, 2)} {w.zipf(c.LEGAL_FORMS)}" if tie == "g" else _firm(w)
            yield (home if tie == "b" or w.chance(0.4) else w.address()) | {
                "name": name, "industry": industries[trade], "sector": sectors[trade % 10], "phone": w.phone(),
                "website": "www." + "".join(name.lower().split()[:2]) + ".com", "founded": str(_year(w)),
                "revenue": str(int(w.scale(1e5, 1e10))), "staff": str(int(w.scale(3, 2e4))),
                "share_price": f"{w.scale(1, 300):.2f}", "registration": w.code("########"), "director": w.person(),
            }  # fmt: skip


def _places(w: World) -> Iterator[Row]:
    kinds = w.phrases(w.scale(3, 60), 1, 1)
    while True:
        kind, brand, site, chain = w.zipf(kinds), w.brand(), w.address(), w.chance(0.6)
        for _ in w.siblings(20 if chain else 6):
            if not chain:  # neighbours in one mall
                kind, brand = w.zipf(kinds), w.brand()
            yield (w.address() if chain else site) | {
                "name": f"{brand} {kind}" if len(brand) % 3 else brand, "category": kind, "phone": w.phone(),
                "reviews": str(int(w.scale(1, 3000))), "website": f"{brand.replace(' ', '').lower()}.com",
            }  # fmt: skip


def _affiliations(w: World) -> Iterator[Row]:
    fields = w.phrases(60, 1, 2)
    while True:
        place = w.address()
        body = w.pick([f"University of {place['city']}", f"{w.surname()} Institute of {w.zipf(fields)}", _firm(w)])
        for _ in w.siblings(6):
            yield (
                place
                | {"unit": f"{w.zipf(['Department of', 'School of', 'Centre for'])} {w.zipf(fields, 6)}"}
                | {"institution": body}
            )


def _addresses(w: World) -> Iterator[Row]:
    while True:
        place, flats = w.address(), w.chance(0.4)
        house, road = place["street"].split(" ", 1)
        for n in w.siblings(10):
            yield place | {"street": f"{house} {road} Suite {n + 1}" if flats else f"{int(house) + 2 * n} {road}"}


def _events(w: World) -> Iterator[Row]:
    """Orders, payments and readings. Look-alikes are one party's repeats, weeks apart."""
    parties = [(w.person(), _firm(w), w.code("??-#####")) for _ in range(int(w.scale(30, 3000)))]
    items, seconds = [(item, w.scale(3, 900)) for item in w.phrases(300, 1, 3)], int(w.scale(20, 700) * 86_400)
    while True:
        (person, firm, account), (item, price), standing = w.zipf(parties, 10), w.zipf(items, 5), w.chance(0.5)
        time, amount = datetime(2023, 1, 1) + timedelta(0, w.between(0, seconds)), price * w.scale(0.3, 3)
        for _ in w.siblings(8):
            time += timedelta(w.pick([14, 30, 31]), w.between(0, 40_000))
            amount = amount if standing else price * w.scale(0.3, 3)
            yield {
                "customer": person, "supplier": firm, "account": account, "item": item, "time": str(time),
                "date": str(time.date()), "amount": f"{amount:.2f}", "quantity": str(int(w.scale(1, 8))),
                "reference": w.code("INV-######"), "method": w.zipf(["card", "transfer", "cash", "cheque"]),
            }  # fmt: skip


def _postal(street: float, others: float) -> Columns:
    return {
        "street": (c.STREET, street), "city": (c.WORD, others), "region": (c.CODE, others / 2),
        "postcode": (c.CODE, others),
    }  # fmt: skip


def _some(kind: c.Kind, chance: float, *names: str) -> Columns:
    return dict.fromkeys(names, (kind, chance))


_NAME = {"first_name": (c.GIVEN, 1), "surname": (c.WORD, 1)}
_HOME = ("street", "city", "region", "postcode", "phone")
THEMES: dict[str, Theme] = {
    "voters": Theme(_people, _NAME | {"city": (c.WORD, 1), "postcode": (c.CODE, 1), "birth_year": (c.YEAR, 0.25)}),
    "patients": Theme(
        _people,
        _NAME | {"middle_name": (c.GIVEN, 0.3), "born": (c.DATE, 1), "sex": (c.SEX, 0.7)} | _postal(0.7, 0.7)
        | {"number": (c.CODE, 0.4), "phone": (c.PHONE, 0.4), "occupation": (c.CATEGORY, 0.2)}, _HOME),
    "customers": Theme(
        _people, _NAME | {"email": (c.EMAIL, 1), "phone": (c.PHONE, 0.8), "born": (c.DATE, 0.3)} | _postal(0.6, 0.6),
        _HOME),
    "members": Theme(
        _people, {"name": (c.PERSON, 1), "phone": (c.PHONE, 0.4), "email": (c.EMAIL, 0.3)} | _postal(1, 0.7),
        ("phone", "email")),
    "contacts": Theme(
        _contacts, {"name": (c.PERSON, 1), "company": (c.FIRM, 1), "email": (c.EMAIL, 0.7), "phone": (c.PHONE, 0.6),
                    "occupation": (c.CATEGORY, 0.6)} | _postal(0.3, 0.4), ("occupation", "phone")),
    "tracks": Theme(
        lambda w: _works(w, 14, 4),
        {"number": (c.COUNT, 0.7), "title": (c.TITLE, 1), "length": (c.LENGTH, 0.8), "artist": (c.TITLE, 1),
         "collection": (c.TITLE, 0.9), "year": (c.YEAR, 0.8)} | _some(c.CATEGORY, 0.5, "language", "genre"),
        ("collection", "number", "year"), largest=10),
    "discs": Theme(
        lambda w: _works(w, 6, 3),
        _some(c.TITLE, 1, "artist", "title") | {"genre": (c.CATEGORY, 0.8), "year": (c.YEAR, 0.7),
        "contents": (c.PROSE, 0.7), "publisher": (c.FIRM, 0.3)}, ("genre",), largest=10),
    "films": Theme(
        lambda w: _works(w, 5, 3),
        {"title": (c.TITLE, 1), "year": (c.YEAR, 1), "author": (c.PERSON, 0.7), "cast": (c.PEOPLE, 0.6),
         "minutes": (c.COUNT, 0.5), "genre": (c.CATEGORY, 0.6), "votes": (c.SIZE, 0.3)}, ("genre",), largest=10),
    "episodes": Theme(
        lambda w: _works(w, 24, 3),
        _some(c.TITLE, 1, "collection", "title") | _some(c.COUNT, 0.8, "season", "number")
        | {"released": (c.DATE, 0.5), "cast": (c.PEOPLE, 0.3), "contents": (c.PROSE, 0.3)}, largest=10),
    "books": Theme(
        lambda w: _works(w, 8, 5),
        {"title": (c.TITLE, 1), "author": (c.PERSON, 1), "publisher": (c.FIRM, 0.7), "year": (c.YEAR, 0.7),
         "isbn": (c.CODE, 0.4), "pages": (c.COUNT, 0.4), "price": (c.PRICE, 0.4)}, ("publisher",)),
    "papers": Theme(
        _papers, {"authors": (c.PEOPLE, 0.95), "title": (c.TITLE, 1), "venue": (c.VENUE, 0.9), "year": (c.YEAR, 0.9),
                  "volume": (c.COUNT, 0.3), "pages": (c.CODE, 0.3), "doi": (c.CODE, 0.1)}, (), 0.15, 250),
    "products": Theme(
        _products, {"title": (c.LISTING, 1), "category": (c.CATEGORY, 0.5), "brand": (c.FIRM, 0.7),
                    "model": (c.CODE, 0.6), "price": (c.PRICE, 0.8), "description": (c.PROSE, 0.5),
                    "colour": (c.WORD, 0.2), "barcode": (c.CODE, 0.15)}, ("category",)),
    "beers": Theme(
        _beers, {"name": (c.TITLE, 1), "brewery": (c.FIRM, 1), "style": (c.VENUE, 0.9), "abv": (c.AMOUNT, 0.8),
                 "city": (c.WORD, 0.3)}, ("style",), largest=10),
    "companies": Theme(
        _companies, {"name": (c.FIRM, 1)} | _postal(0.7, 0.7) | {"phone": (c.PHONE, 0.5), "website": (c.WORD, 0.4),
        "industry": (c.CATEGORY, 0.4), "registration": (c.CODE, 0.2), "director": (c.PERSON, 0.2)}, _HOME),
    "applicants": Theme(_companies, {"name": (c.FIRM, 1)} | _postal(0.7, 0.5), _HOME, 0.2, 500),
    "snapshots": Theme(
        _companies, {"name": (c.FIRM, 1), "share_price": (c.PRICE, 0.6), "founded": (c.YEAR, 0.6)}
        | _some(c.SIZE, 0.7, "revenue", "staff") | _some(c.CATEGORY, 0.7, "sector", "industry", "city"),
        ("sector", "industry"), 0, 10),
    "places": Theme(
        _places, {"name": (c.TITLE, 1), "phone": (c.PHONE, 0.6), "category": (c.CATEGORY, 0.7),
                  "website": (c.WORD, 0.3)} | _postal(1, 0.7), ("category",)),
    "map_points": Theme(
        _places, {"name": (c.TITLE, 1), "category": (c.CATEGORY, 0.6), "reviews": (c.SIZE, 0.3)}
        | _some(c.DEGREES, 1, "latitude", "longitude") | _postal(0.3, 0.4), ("category",), 0),
    "affiliations": Theme(
        _affiliations, {"unit": (c.TITLE, 1), "institution": (c.FIRM, 1)} | _postal(0.2, 0.6), (), 0.85, 200),
    "addresses": Theme(_addresses, _postal(1, 0.9) | {"street": (c.EXACT_STREET, 1), "city": (c.WORD, 1)},
                       (), 0.6),
    "orders": Theme(
        _events, {"customer": (c.PERSON, 1), "time": (c.MOMENT, 1), "item": (c.TITLE, 0.8), "amount": (c.AMOUNT, 1),
                  "quantity": (c.COUNT, 0.5), "method": (c.CATEGORY, 0.5)}, (), 0, 4),
    "invoices": Theme(
        _events, {"supplier": (c.FIRM, 1), "date": (c.POSTED, 1), "amount": (c.AMOUNT, 1), "reference": (c.CODE, 0.6),
                  "item": (c.TITLE, 0.4), "account": (c.CODE, 0.3)}, (), 0, 4),
    "readings": Theme(
        _events, {"account": (c.CODE, 1), "time": (c.MOMENT, 1), "amount": (c.AMOUNT, 1), "quantity": (c.COUNT, 0.5)},
        (), 0, 6),
}  # fmt: skip
