"""Papers, as cited in many reference lists."""

from collections.abc import Iterator
from dataclasses import dataclass

from faker.providers.company.en_US import Provider as Jargon

from datasets.generator import Dice, Row, assemble, command
from datasets.layout import Dataset
from datasets.shape import Shape

SHAPE = Shape(rows=3000, cluster_size=10, distribution="zipf")
_VENUES = ["Journal of", "Transactions on", "Proceedings of the International Conference on", "Annual Symposium on"]
_FIELDS = ["Machine", "Statistical", "Distributed", "Applied", "Theoretical", "Computational"]
_TOPICS = ["Learning", "Databases", "Networks", "Biology", "Economics", "Linguistics"]
_AUTHOR_STYLES = ["{first} {last}", "{first[0]}. {last}", "{last}, {first[0]}.", "{last} {first[0]}"]


@dataclass(frozen=True)
class Paper:
    authors: list[tuple[str, str]]
    title: str
    venue: str
    year: int
    volume: int
    pages: tuple[int, int]


def _papers(dice: Dice) -> Iterator[Paper]:
    jargon = sorted({word.lower() for words in (*Jargon.catch_phrase_words, *Jargon.bsWords) for word in words})
    dice.random.shuffle(jargon)
    venues = [f"{dice.pick(_VENUES)} {field} {topic}" for field in _FIELDS for topic in _TOPICS]

    def phrase() -> str:
        return " ".join(dice.popular(jargon) for _ in range(dice.between(1, 3)))

    while True:
        group = [(dice.fake.first_name(), dice.fake.last_name()) for _ in range(4)]
        theme, start, usual_venue = f"{phrase()} {dice.fake.word()}", dice.between(1985, 2015), dice.pick(venues)
        for _ in range(dice.between(1, 6)):  # one group writes several papers on one theme
            parts = [theme if dice.chance(0.6) else phrase(), f"{dice.fake.word()} {phrase()}"]
            dice.random.shuffle(parts)
            title = dice.pick(["", "", "On ", "Towards ", "A "]) + dice.pick([" for ", " of ", " in ", ": "]).join(
                parts
            )
            authors, year = dice.random.sample(group, dice.between(1, 4)), start + dice.between(0, 4)
            venue, page = usual_venue if dice.chance(0.5) else dice.pick(venues), dice.between(1, 900)
            yield Paper(authors, title.capitalize(), venue, year, year - 1980, (page, page + dice.between(5, 30)))


def _describe(paper: Paper, side: int, dice: Dice) -> Row:
    style = dice.pick(_AUTHOR_STYLES)
    names = [style.format(first=first, last=last) for first, last in paper.authors]
    words = [word for word in paper.venue.split() if word[0].isupper()]
    venue = paper.venue
    if dice.slip(0.55):
        venue = dice.pick([" ".join(word[:4] + "." for word in words), "".join(word[0] for word in words[-4:])])
    title = paper.title.split(":")[0] if dice.slip(0.15) else dice.drop_words(paper.title, 0.03)
    return {
        "authors": f"{names[0]} et al."
        if len(names) > 2 and dice.slip(0.2)
        else dice.pick([", ", " and "]).join(names),
        "title": dice.pick([title, title.title(), title.lower()]) + dice.pick(["", ".", ","]),
        "venue": dice.pick(["", "", "In "]) + venue + (f" {paper.year}" if dice.slip(0.15) else ""),
        "year": dice.pick(["{}", "{}", "({})", "{}."]).format(paper.year - dice.slip(0.05)),
        "volume": dice.pick(["{}", "vol. {}"]).format(paper.volume),
        "pages": dice.pick(["{}-{}", "pp. {}-{}", "pages {}--{}", "{}"]).format(*paper.pages),
    }


def generate(shape: Shape = SHAPE, errors: float = 1.0, seed: int = 0) -> Dataset:
    """Citations in large clusters, with short forms of authors and venues; a group's papers are alike."""
    damage = {
        "authors": (0.1, 0.02), "title": (0.15, 0.01), "venue": (0.08, 0.12), "year": (0, 0.12), "volume": (0, 0.55),
        "pages": (0.04, 0.35),
    }  # fmt: skip
    return assemble(_papers, _describe, damage, shape, errors, seed)


if __name__ == "__main__":
    command(generate, SHAPE)()
