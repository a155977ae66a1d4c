"""Titles beside their sequels, remakes and other editions; catalogues and bibliographies."""

from collections.abc import Iterator
from functools import partial
from itertools import count

from datasets.generator import Row
from datasets.invented.countries import choices
from datasets.invented.plans import Pen, Plan, Planner, Thing, some
from datasets.invented.words import World

_NUMBERS = choices("1|I|One; 2|II|Two; 3|III|Three; 4|IV|Four; 5|V|Five; 6|VI|Six")
_PARTS = (
    (" {}", " {}", ": Part {}"),
    (": Part {}", " Part {}", ", Pt. {}", " (Part {})"),
    (", Volume {}", " Vol. {}", ", Vol {}"),
    (", Book {}", " (Book {})"),
)
_GENRES = ["Drama", "Comedy", "Action", "Thriller", "Romance", "Horror", "Fantasy", "Crime", "History", "Family"]


def _titles(w: World, ties: list[str]) -> Iterator[Thing]:
    makers, houses = [(w.given(), w.surname()) for _ in range(2000)], [w.brand() for _ in range(60)]

    def work(**facts: object) -> Thing:
        return {
            "part": 0, "marker": w.pick(_PARTS), "maker": w.zipf(makers, 200), "year": 2030 - int(w.scale(8, 80)),
            "genre": w.zipf(_GENRES), "publisher": w.zipf(houses), "length": w.between(78, 170),
            "rating": w.between(35, 92), "isbn": w.code("978-#-####-####-#"), "votes": int(w.scale(10, 1e6)),
        } | facts  # fmt: skip

    while True:
        first = work(title=w.phrase(1, 4, 0.3).replace(" and ", " & "), article=w.pick(["", "", "", "The", "The", "A"]))
        name, alike = {fact: first[fact] for fact in ("title", "article", "genre")}, w.chance(w.look_alikes)
        tie = w.pick(ties)
        if tie == "sequel" and w.chance(0.45 if alike else 0.05):
            first["part"] = w.between(1, 4)
        yield first
        if alike and tie == "remake":
            yield work(**name, year=first["year"] - w.between(6, 45))
        elif alike:
            same = {fact: first[fact] for fact in ("maker", "marker", "publisher")}
            yield work(**name, **same, part=max(first["part"], 1) + 1, year=first["year"] + w.between(0, 3))


def _write_title(work: Thing, pen: Pen) -> Row:
    title, (given, surname) = work["title"].replace("&", pen.style("and", ("and", "&"))), work["maker"]
    if work["part"]:
        title += pen.style("part", work["marker"]).format(pen.style("numeral", _NUMBERS[work["part"] - 1]))
    if work["article"] and not pen.slips(0.15):
        title = pen.style("article", ("{0} {1}", "{0} {1}", "{1}, {0}")).format(work["article"], title)
    maker = pen.style("maker", ("{0} {1}", "{0} {1}", "{1}, {0}", "{0[0]}. {1}")).format(given, surname)
    return {
        "title": title, "author": maker, "film_director": maker, "year": str(work["year"]), "genre": work["genre"],
        "publisher": work["publisher"], "pages": str(work["length"] * 3), "rating": str(work["rating"] / 10),
        "minutes": pen.style("minutes", ("{}", "{} min")).format(work["length"] + pen.slips(0.2)),
        "isbn": work["isbn"].replace("-", pen.style("isbn", ("-", ""))), "votes": str(work["votes"]),
    }  # fmt: skip


def _shelf(w: World, ties: list[str]) -> Plan:
    maker = w.pick(["author", "film_director"])
    extra = some(w, year=0.8, genre=0.4, **{maker: 0.8})
    extra += some(w, publisher=0.4, isbn=0.25, pages=0.25) if maker == "author" else some(w, minutes=0.4, rating=0.2)
    remakes = "remake" in ties
    telling = ["title"] + remakes * w.pick([["year"], ["year", maker], ["year", maker]])
    return Plan(
        _titles(w, ties), _write_title, ["title", "part"] + ["year"] * remakes, telling, extra, ("title", maker)
    )


def _catalogues(w: World) -> Plan:
    columns = w.random.sample(["film_director", "genre", "publisher", "minutes", "rating", "votes", "isbn"], 7)
    dated, untitled, cut = w.between(0, 1), w.pick([0, 0, 0.1, 0.3]), w.between(1, 3)
    left, right = columns[:cut], columns[cut : cut + w.between(1, 4)]
    (right, left)[dated].extend(some(w, year=0.7))

    def write(work: Thing, pen: Pen) -> Row:
        row = _write_title(work, pen)
        title = row["title"] + f" ({work['year']})" * (pen.source == dated)
        return row | {"title": "" if pen.source == dated and w.chance(untitled) else title}

    return Plan(
        _titles(w, ["sequel"]), write, ("title", "part"), ["title"], left, ("title",),
        sources=2, cardinality="1:1", right_extra=right, bare=True,
    )  # fmt: skip


_CONTRASTS = choices(
    "Men's|Women's; North|South|East|West; Junior|Senior; Summer|Winter; Indoor|Outdoor; Singles|Doubles;"
    "Northern|Southern; Spring|Autumn; Upper|Lower; Boys|Girls; U17|U19|U21"
)
_OCCASIONS = choices(
    "Championship|Championships|Champ.; Cup; Open; general election|election; Festival|Fest; League; Marathon;"
    "International Conference|Intl. Conf.; Awards; Grand Prix|GP; football season|season; Games; Tournament"
)


def _ordinal(number: int) -> str:
    return f"{number}{'th' if 10 < number % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def editions(w: World, most: int) -> Iterator[Thing]:
    """Occasions that recur, told apart by a year, an ordinal or one word."""
    while True:
        contrast, year, group = w.pick(_CONTRASTS), w.between(1950, 2020), w.siblings(most)
        shared = {
            "name": w.pick([w.zipf(w.towns)["city"], w.brand()]) + f" {w.phrase(0, 1)}".rstrip(),
            "occasion": w.pick(_OCCASIONS),
            "counted": w.pick(["year", "year", "year", "ordinal", "season"]),
            "city": w.zipf(w.towns)["city"],
        }
        by_word = w.chance(0.35)
        for n in group:
            word = contrast[n % len(contrast)] if by_word else ""
            yield shared | {"word": word, "year": year + (n // len(contrast) if by_word else n)}


def write_edition(edition: Thing, pen: Pen) -> Row:
    year, word = edition["year"], edition["word"].replace("'", pen.style("apostrophe", ("'", "'", "")))
    name, occasion = edition["name"], pen.style("occasion", edition["occasion"])
    name = (
        pen.style("word", ("{0} {1} {2}", "{0} {2} – {1}", "{0} {2} ({1})")).format(name, word, occasion)
        if word
        else f"{name} {occasion}"
    )
    if edition["counted"] == "ordinal":
        title = pen.style("ordinal", ("{0} {1}", "The {0} {1}", "{1}, {0}")).format(_ordinal(year - 1949), name)
    else:
        seasons = (f"{year}–{(year + 1) % 100:02}", f"{year}/{(year + 1) % 100:02}", f"{year}-{year + 1}")
        when = pen.style("season", seasons) if edition["counted"] == "season" else year
        title = pen.style("year", ("{0} {1}", "{1} {0}", "{1}, {0}", "{1} ({0})")).format(when, name)
    return {"event": title, "city": edition["city"], "year": str(year), "category": edition["occasion"][0]}


def _editions(w: World) -> Plan:
    extra = some(w, city=0.4, year=0.25, category=0.25)
    return Plan(editions(w, 2), write_edition, ("name", "word", "year"), ["event"], extra, ("event", "city"))


_GENERIC = (
    "Editorial",
    "Introduction",
    "Preface",
    "Book Reviews",
    "Letter to the Editor",
    "Erratum",
    "Reply",
    "Abstracts",
)


def _search_results(w: World) -> Plan:
    forms = choices(
        "Journal of {}|J {}|J. {}; {} Research|{} Res; International Journal of {}|Int J {}; {} Reviews|{} Rev"
    )
    journals = [
        (w.pick(forms), field, w.code("10.1###"), w.between(1930, 1994)) for field in w.phrases(w.scale(10, 300), 1, 2)
    ]
    topics, copied, generic = w.phrases(6, 1, 2), w.random.uniform(0.02, 0.1), w.scale(0.01, 0.08)

    def papers() -> Iterator[Thing]:
        for number in count():
            team, journal = [(w.given(), w.surname()) for _ in range(w.between(1, 5))], w.zipf(journals, 4)
            title, year = f"{w.phrase(2, 4, 0.3)} of {w.zipf(topics)} in {w.phrase(1, 4, 0.3)}", w.between(1995, 2023)
            recurs, group = w.chance(generic), w.siblings(2)
            title, tail = (
                w.zipf(_GENERIC) if recurs else title.capitalize(),
                w.pick([": Part II", f": {w.phrase(2, 3).lower()}"]),
            )
            for n in group:
                yield {
                    "number": (number, n), "team": team, "journal": journal, "year": year + n * w.between(recurs, 2),
                    "title": title + tail * (n and not recurs), "page": w.between(1, 1500), "length": w.between(1, 15),
                    "doi": f"{journal[2]}/{w.code('???.####.#####').lower()}", "issue": w.between(1, 12),
                }  # fmt: skip

    def write(paper: Thing, pen: Pen) -> Row:
        layout, joint = pen.style(
            "authors", (("{1}, {0[0]}.", "; "), ("{1} {0[0]}", ", "), ("{1}, {0}", " and "), ("{0} {1}", ", "))
        )
        authors, (form, field, _, founded) = [layout.format(*name) for name in paper["team"]], paper["journal"]
        start, end = paper["page"], paper["page"] + paper["length"]
        return {
            "title": pen.style("title", ("{}", "{}.", "{}", "[{}]")).format(paper["title"]),
            "authors": f"{authors[0]} et al." if len(authors) > 2 and pen.slips(0.15) else joint.join(authors),
            "year": str(paper["year"]), "venue": pen.style("venue", form).format(field),
            "volume": str(paper["year"] - founded), "issue": str(paper["issue"]),
            "pages": pen.style("pages", (f"{start}-{end}", f"{start}–{end}", f"{start}-{str(end)[-2:]}", str(start))),
            "doi": pen.style("doi", ("", "", "https://doi.org/", "doi:")) + paper["doi"],
        }  # fmt: skip

    extra = some(w, venue=0.9, volume=0.7, issue=0.5, pages=0.8, doi=0.7)
    return Plan(
        papers(), write, ("number",), ["title", "authors", "year"], extra, ("title",),
        size=lambda _: 1 + w.chance(copied) * w.pick([1, 1, 1, 2]), sources=w.between(1, 4),
    )  # fmt: skip


TIDY: dict[str, Planner] = {
    "sequels": partial(_shelf, ties=["sequel"]),
    "remakes": partial(_shelf, ties=["remake", "remake", "sequel"]),
    "editions": _editions,
}
THEMES: dict[str, Planner] = {"catalogues": _catalogues, "search_results": _search_results}
