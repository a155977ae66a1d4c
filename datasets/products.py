"""Products in the catalogues of two shops."""

from collections.abc import Iterator
from dataclasses import dataclass

from datasets.generator import Dice, Row, assemble, command
from datasets.layout import Dataset
from datasets.shape import Shape

SHAPE = Shape(rows=3000, files=2)
_KINDS = [
    (("LED Television", "LED TV", "HDTV"), "inch", (32, 40, 43, 50, 55, 65), 400),
    (("Digital Camera", "Camera", "Compact Camera"), "MP", (12, 16, 20, 24), 300),
    (("External Hard Drive", "Portable HDD", "Hard Disk"), "TB", (1, 2, 4, 8), 70),
    (("Microwave Oven", "Microwave", "Countertop Microwave"), "W", (700, 900, 1100, 1200), 110),
    (("Wireless Headphones", "Bluetooth Headset", "Headphones"), "h", (20, 30, 40), 90),
    (("Notebook Computer", "Laptop", "Notebook PC"), "GB", (8, 16, 32), 800),
    (("Cordless Drill", "Drill Driver", "Drill Kit"), "V", (12, 18, 20), 100),
    (("Coffee Maker", "Coffee Machine", "Brewer"), "cup", (4, 10, 12, 14), 60),
    (("Memory Card", "SD Card", "Flash Card"), "GB", (32, 64, 128, 256), 20),
]
_COLOURS = ["Black", "White", "Silver", "Red", "Blue", "Grey"]
_SALES_TALK = ["New", "Free Shipping", "Retail Box", "with Warranty", "Energy Saving", "Best Seller", "(Latest Model)"]


@dataclass(frozen=True)
class Product:
    brand: str
    series: str
    names: tuple[str, ...]
    size: int
    unit: str
    colour: str
    code: tuple[str, str]
    price: float
    features: list[str]


def _products(dice: Dice) -> Iterator[Product]:
    brands = [dice.fake.unique.last_name() + dice.pick(["", "ix", "tech", "a"]) for _ in range(60)]
    features = [dice.fake.catch_phrase() for _ in range(400)]
    while True:
        brand, series, (names, unit, sizes, usual) = dice.popular(brands), dice.fake.word().title(), dice.pick(_KINDS)
        prefix, number = dice.fake.lexify("???").upper(), dice.between(10, 990)
        price, shared = usual * dice.random.lognormvariate(0, 0.4), dice.random.sample(features, 5)
        siblings = [(size, colour) for size in sizes for colour in dice.random.sample(_COLOURS, 2)]
        for size, colour in dice.random.sample(siblings, dice.pick([1, 1, 1, 2, 3, 5])):
            code = prefix, f"{number + sizes.index(size)}{colour[0]}{colour[-1].upper()}"
            yield Product(brand, series, names, size, unit, colour, code, price * 1.25 ** sizes.index(size), shared)


def _describe(product: Product, side: int, dice: Dice) -> Row:
    code = dice.pick(["", "-", "-", " "]).join(product.code) + ("/US" if dice.slip(0.08) else "")
    size = f"{product.size}{dice.pick(['', ' ', '-'])}{product.unit}"
    kind = dice.pick(product.names) if side or dice.slip(0.2) else product.names[0]
    optional = [(product.series, 0.15), (size, 0.15), (kind, 0), (product.colour, 0.3), (code, 0.35 if side else 0.1)]
    parts = [part for part, lost in optional if not dice.slip(lost)]
    if dice.slip(0.6 if side else 0.1):
        dice.random.shuffle(parts)
    title = " ".join([*([] if dice.slip(0.07) else [product.brand]), *parts])
    title += f" {dice.pick(_SALES_TALK)}" if dice.slip(0.25) else ""
    price = product.price * dice.random.lognormvariate(0, (0.3 if dice.chance(0.1) else 0.06) * dice.errors)
    features = dice.random.sample(product.features, dice.between(1, 2) if side else 4)
    return {
        "title": title.lower() if side and dice.chance(0.3) else title,
        "description": ", ".join([*features, *([size] if dice.chance(0.5) else [])]),
        "brand": product.brand + dice.pick(["", " Inc.", " Electronics"]) * int(side),
        "price": f"${price:,.2f}" if side else f"{int(price)}.99",
    }


def generate(shape: Shape = SHAPE, errors: float = 1.0, seed: int = 0) -> Dataset:
    """Products with reordered and dropped words and differing prices; sibling models differ in size or colour."""
    damage = {"title": (0.04, 0), "description": (0.02, 0.3), "brand": (0, 0.35), "price": (0, 0.2)}
    return assemble(_products, _describe, damage, shape, errors, seed)


if __name__ == "__main__":
    command(generate, SHAPE)()
