"""Products beside their variants, in a tidy catalogue or as many sellers list them."""

from collections.abc import Iterator

from datasets.generator import Row
from datasets.invented.countries import choices
from datasets.invented.plans import Pen, Plan, Planner, Thing, some
from datasets.invented.words import World

_STORAGE = ("GB| GB|gb|G| Go", (8, 16, 32, 64, 128, 256, 512))
_INCHES = ('"| inch|in|-Inch', (13, 15, 24, 27, 32, 43, 55, 65))
_KINDS = [
    (names.split("|"), units.split("|"), sizes)
    for names, (units, sizes) in {
        "Memory Card|Speicherkarte|Carte mémoire|Tarjeta de memoria": _STORAGE,
        "Smartphone|Mobile Phone|Handy": _STORAGE,
        "Flash Drive|Pen Drive|Speicherstick|Clé": _STORAGE, "Tablet|Tablette": _STORAGE,
        "Laptop|Notebook|Portátil": _STORAGE,
        "Monitor|Display|Écran": _INCHES, "TV|Television|Fernseher|Téléviseur": _INCHES,
        "Hard Drive|HDD|Festplatte|Disque dur": ("TB| TB|tb| To", (1, 2, 3, 4, 6, 8)),
        "Shampoo|Shampooing|Champú": ("ml| ml| mL|ML", (100, 200, 250, 400, 500, 750)),
        "Coffee|Kaffee|Café": ("g| g| grams|gr", (125, 200, 250, 500, 750)),
        "Drill|Bohrschrauber|Perceuse": ("V| V| Volt", (12, 14, 18, 20, 36)),
        "Washing Machine|Washer|Waschmaschine": ("kg| kg|KG", (6, 7, 8, 9, 10, 12)),
        "Bulb|Lamp|Ampoule": ("W| W| Watt", (5, 9, 12, 40, 60, 100)),
        "Batteries|Batterien|Piles": (" Pack|-Pack|pk| pcs", (2, 4, 8, 12, 24)),
        "Cable|Kabel|Câble": ("m| m| metre", (1, 2, 3, 5, 10)),
        "Running Shoe|Trainers|Laufschuh": (" EU|EU", (38, 39, 40, 41, 42, 43, 44)),
        "Power Bank|Powerbank": ("mAh| mAh", (5000, 10000, 20000)),
        "Camera|Kamera": ("MP| MP| Megapixel", (12, 16, 20, 24)),
    }.items()
]  # fmt: skip
_COLOURS = choices("Black|Blk; White|Wht; Silver; Blue; Red; Grey|Gray; Green; Pink; Gold")
_PITCHES = [
    "New",
    "Brand New",
    "Free Shipping",
    "Genuine",
    "Original",
    "Sale",
    "Best Price",
    "High Speed",
    "Premium",
    "Official",
    "Fast Delivery",
    "UK Stock",
    "OEM",
    "Retail Pack",
    "2 Year Warranty",
    "Neu",
    "OVP",
    "versandkostenfrei",
    "Neuf",
    "Livraison gratuite",
    "Nuevo",
    "Envío gratis",
    "Nuovo",
    "Offerta",
    "Hot",
    "100% Authentic",
    "Top Quality",
    "Promo",
    "Ready Stock",
    "Buy now",
    "Sealed",
    "Gift",
]


def _range(w: World, most: int, varying: list[str]) -> Iterator[Thing]:
    """Lines of products whose members differ in one of `varying`, and so in their codes."""
    kinds, brands = (
        w.random.sample(_KINDS, w.pick([1, 3, 8, len(_KINDS)])),
        [w.brand() for _ in range(int(w.scale(4, 80)))],
    )
    usual, features = {kind[0][0]: w.scale(8, 500) for kind in kinds}, w.phrases(120, 1, 2)
    while True:
        (names, units, sizes), prefix, varies = w.pick(kinds), w.code(w.pick(["??", "???", "?"])), w.pick(varying)
        line = {
            "brand": w.zipf(brands, 3),
            "line": w.pick(w.words).title() + w.pick(["", "", "", " Pro", " Plus", " Ultra"]),
            "names": names,
            "units": units,
            "size": w.pick(sizes),
            "colour": w.zipf(range(len(_COLOURS))),
            "features": [w.zipf(features, 8) for _ in range(5)],
        }
        number, step, price = w.between(100, 9000), w.pick([1, 10, 100]), usual[names[0]] * w.scale(0.5, 2)
        options = {"size": sizes, "colour": range(len(_COLOURS)), "code": range(9)}[varies]
        for n, option in enumerate(w.random.sample(options, min(len(w.siblings(most)), len(options)))):
            product = line | {varies: option} | {"code": (prefix, number + n * step), "barcode": w.code("#" * 12)}
            yield product | {"price": price * (product["size"] / sizes[0]) ** 0.4}


def _write_parts(product: Thing, pen: Pen) -> Row:
    return {
        "brand": product["brand"], "line": product["line"], "category": product["names"][0],
        "size": f"{product['size']}{pen.style('unit', product['units'])}",
        "colour": pen.style("colour", _COLOURS[product["colour"]]),
        "model": pen.style("code", ("{}-{}", "{}{}", "{} {}")).format(*product["code"]),
        "barcode": pen.style("barcode", ("", "0")) + product["barcode"],
    }  # fmt: skip


def _variants(w: World) -> Plan:
    varying = w.random.sample(["size", "colour", "code"], w.between(1, 3))
    shown = [fact for fact in ("size", "colour", "code") if fact in varying or w.chance(0.5)]
    columns = [fact.replace("code", "model") for fact in shown]
    apart = [name for name in columns if w.chance(0.2)]
    inside = [name for name in columns if name not in apart]
    orders = [["brand", "line", "category", *inside], ["brand", "line", *inside, "category"]]
    orders += [["brand", *inside[::-1], "line", "category"], ["line", "category", *inside, "brand"]]

    def write(product: Thing, pen: Pen) -> Row:
        parts = _write_parts(product, pen)
        *head, last = (parts[name] for name in pen.style("order", orders))
        title = pen.style("last", ("{} {}", "{} {}", "{}, {}", "{} - {}", "{} ({})")).format(" ".join(head), last)
        price = int(product["price"] * (w.scale(0.9, 1.1) if pen.slips(0.4) else 1))
        return {"product": title} | parts | {"price": pen.style("price", ("{}.99", "${}.99")).format(price)}

    extra = some(w, brand=0.5, category=0.4, price=0.6, model=0.2, barcode=0.1)
    return Plan(_range(w, 2, varying), write, ["brand", "line", *shown], ["product", *apart], extra, ("product",))


def _pitched(w: World, words: list[str], pitches: int) -> str:
    for _ in range(w.between(0, pitches)):
        words.insert(w.pick([0, len(words), len(words)]), w.zipf(_PITCHES, 6))
    if w.chance(0.4):
        words.insert(w.between(0, len(words) - 1), words.pop(w.between(0, len(words) - 1)))
    if len(words) > 3 and w.chance(0.3):
        words.insert(w.between(2, len(words) - 1), w.pick("-|/"))
    return " ".join(words)


def _listings(w: World) -> Plan:
    w.look_alikes = w.pick([0.3, 0.6, 0.9])
    sellers = [
        w.brand().lower().replace(" ", "") + w.pick([".com", ".de", ".co.uk", ""]) for _ in range(int(w.scale(8, 200)))
    ]
    by_code, coded, chatter = w.chance(0.5), w.pick([0, 0.3, 0.7]), w.pick([1, 3, 5])
    spread, foreign, most = w.scale(0.05, 0.5), w.pick([0.1, 0.6]), w.pick([6, 15, 50, 200])

    def write(product: Thing, pen: Pen) -> Row:
        parts, seller = _write_parts(product, pen), sellers[pen.source % len(sellers)]
        chances = {
            "brand": 0.92,
            "line": 0.7 if by_code else 1,
            "model": 1 if by_code else coded,
            "size": 0.8 if by_code else 1,
        }
        words = [parts[name] for name, chance in chances.items() if w.chance(chance)]
        words += [w.pick(product["names"]) if w.chance(foreign) else parts["category"]] * w.chance(0.85)
        words += w.random.sample(product["features"], w.between(0, chatter)) + [parts["colour"]] * w.chance(0.4)
        title = _pitched(w, words, chatter) + f" - {seller}" * pen.habit("signs", (0, 0, 0, 1))
        price = f"{product['price'] * w.random.lognormvariate(0, spread):.2f}"
        return {"product": title, "seller": seller, "price": price} | parts

    return Plan(
        _range(w, 6, ["size", "code"] if by_code else ["size"]),
        write,
        ("code",) if by_code else ("brand", "line", "size"),
        ["product"],
        some(w, seller=0.5, category=0.4, brand=0.5, size=0.3, price=0.6),
        ("product",),
        size=lambda _: int(w.scale(2, most + 1)),
        sources=len(sellers),
    )


def _marketplace(w: World) -> Plan:
    w.look_alikes = w.pick([0.2, 0.5])
    kinds, traits, keep = w.phrases(w.scale(10, 150), 1, 2), w.phrases(200, 1, 1), w.random.uniform(0.5, 0.9)

    def goods() -> Iterator[Thing]:
        while True:
            shared = {"brand": w.brand(), "kind": w.zipf(kinds, 5), "price": w.scale(2, 200)}
            for _ in w.siblings(5):
                name = f"{w.pick(w.words)} {w.pick(w.words)}".title()
                yield shared | {"name": name, "traits": [w.zipf(traits, 10) for _ in range(w.between(2, 6))]}

    def write(good: Thing, pen: Pen) -> Row:
        words = [good["brand"]] * w.chance(0.8) + [good["name"], good["kind"]]
        words += [trait for trait in good["traits"] if w.chance(keep)] + w.phrase(0, 2).split()
        price = f"{good['price'] * w.scale(0.7, 1.4):.2f}"
        return {"product": _pitched(w, words, 2), "category": good["kind"], "price": price, "seller": w.brand()}

    extra = some(w, price=0.4, seller=0.3, category=0.25)
    return Plan(
        goods(), write, ("name",), ["product"], extra, ("product",), lambda _: 2 + int(9 * w.random.random() ** 4), 30
    )


TIDY: dict[str, Planner] = {"product_variants": _variants}
THEMES: dict[str, Planner] = {"shop_listings": _listings, "marketplace": _marketplace}
