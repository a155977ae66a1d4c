"""How streets, phones, dates and firms are written in several countries."""

from dataclasses import dataclass
from datetime import date

from anyascii import anyascii

from datasets.generator import Row
from datasets.invented.plans import Pen, Thing
from datasets.invented.words import World


def choices(text: str) -> list[list[str]]:
    """Things parted by `;`, each with its spellings parted by `|`."""
    return [thing.strip().split("|") for thing in text.split(";")]


@dataclass(frozen=True)
class Country:
    locale: str
    roads: str
    street: str
    towns: str
    postcode: str
    phones: str  # each takes three groups of digits
    dates: str
    legal_forms: str
    flats: str
    trades: str
    domains: str


_ROADS = (
    "{} Street|{} St|{} St.; {} Road|{} Rd|{} Rd.; {} Avenue|{} Ave|{} Ave.; {} Drive|{} Dr; {} Lane|{} Ln;"
    "{} Court|{} Ct; {} Place|{} Pl; North {} Street|N {} St|N. {} Street; {} Boulevard|{} Blvd; {} Way"
)
_TRADES = (
    "Dental Roofing Plumbing Motors Bakery Logistics Consulting Electric Insurance Realty Foods Printing Legal "
    "Medical Builders Travel Farms Capital Energy Media Software Pharmacy Catering Furniture Steel Marine Textiles "
    "Cleaning Security Design Engineering Fitness Optical Transport Landscaping Packaging Hardware Properties"
)
_US = Country(
    "en_US", _ROADS, "{n} {road}", "{}|{}ville|{}ton|{} City|Fort {}|{} Springs", "#####",
    "({}) {}-{}|{}-{}-{}|{}{}{}|{}.{}.{}|+1 {} {} {}|+1{}{}{}|1-{}-{}-{}", "%Y-%m-%d|%m/%d/%Y|%b %d, %Y|%d-%b-%Y",
    "Inc|Inc.|Incorporated; LLC|L.L.C.; Corp|Corp.|Corporation; Co|Co.|Company; Ltd|Limited; LLP|L.L.P.",
    "{street} Apt {flat}|{street}, Apt. {flat}|{street} #{flat}|{street} Unit {flat}|{street}, Apartment {flat}",
    _TRADES, "gmail.com yahoo.com hotmail.com outlook.com aol.com comcast.net",
)  # fmt: skip
_COUNTRIES = (
    _US, _US, _US, _US,
    *[Country(
        "en_GB", _ROADS + "; {} Close|{} Cl; {} Gardens|{} Gdns", "{n} {road}", "{}|{}ham|{}bury|{}ford|Upper {}",
        "??# #??", "0{} {} {}|0{}{}{}|+44 {} {} {}|+44 (0){} {}{}|(0{}) {} {}", "%d/%m/%Y|%Y-%m-%d|%d %b %Y|%d %B %Y",
        "Ltd|Limited|Ltd.; PLC|plc|Public Limited Company; LLP|Limited Liability Partnership; & Co|and Company",
        "Flat {flat}, {street}|Flat {flat} {street}|{street}, Flat {flat}|Apartment {flat}, {street}",
        _TRADES, "gmail.com hotmail.co.uk btinternet.com yahoo.co.uk sky.com")] * 2,
    Country(
        "en_NZ", _ROADS + "; {} Crescent|{} Cres", "{n} {road}", "{}|{} Bay|Port {}|Mount {}", "####",
        "0{} {} {}|0{}{}{}|+61 {} {} {}|+61{}{}{}", "%d/%m/%Y|%Y-%m-%d|%d %b %Y",
        "Pty Ltd|Pty. Ltd.|Proprietary Limited|P/L; Ltd|Limited",
        "{flat}/{street}|Unit {flat}, {street}|U{flat} {street}",
        _TRADES, "gmail.com bigpond.com outlook.com yahoo.com.au"),
    Country(
        "de_DE", "{}straße|{}str.|{}strasse|{}-Str.; {}weg; {}platz|{}pl.; {}allee; {}gasse", "{road} {n}",
        "{}|{}hausen|{}burg|Bad {}|{}dorf", "#####", "0{} {}{}|0{}/{}{}|+49 {} {}{}|(0{}) {} {}|0049{}{}{}",
        "%d.%m.%Y|%Y-%m-%d", "GmbH|G.m.b.H.|Gesellschaft mit beschränkter Haftung; AG|Aktiengesellschaft;"
        "GmbH & Co. KG|GmbH und Co KG; KG|Kommanditgesellschaft; e.K.|eK",
        "{street}, Whg. {flat}|{street} Wohnung {flat}",
        "Bau Elektro Logistik Bäckerei Immobilien Sanitär Dachbau Autohaus Druck Reisen Metallbau Beratung Möbel",
        "gmx.de web.de t-online.de gmail.com"),
    Country(
        "fr_FR", "rue {}|r. {}|Rue {}; avenue {}|av. {}; boulevard {}|bd {}; place {}|pl. {}; chemin {}|ch. {}",
        "{n} {road}", "{}|Saint-{}|{}-sur-Mer|{}ville", "#####", "0{} {} {}|0{}{}{}|+33 {} {} {}|0{}.{}.{}",
        "%d/%m/%Y|%Y-%m-%d", "SARL|S.A.R.L.|Société à responsabilité limitée; SAS|S.A.S.; SA|S.A.|Société Anonyme",
        "{street}, Appt {flat}|{street} appartement {flat}|Apt {flat}, {street}",
        "Bâtiment Transports Conseil Boulangerie Immobilier Plomberie Voyages Toiture Optique Assurances Édition",
        "orange.fr free.fr gmail.com laposte.net"),
    Country(
        "es_ES", "Calle {}|C/ {}|C. {}; Avenida {}|Avda. {}|Av. {}; Plaza {}|Pza. {}; Paseo {}|Pº {}", "{road}, {n}",
        "{}|San {}|{} del Río|Villa{}", "#####", "{} {} {}|{}{}{}|+34 {} {} {}|0034{}{}{}",
        "%d/%m/%Y|%Y-%m-%d|%d-%m-%Y",
        "S.L.|SL|Sociedad Limitada; S.A.|SA|Sociedad Anónima; S.A. de C.V.|SA de CV",
        "{street}, piso {flat}|{street}, {flat}º|{street} pta. {flat}",
        "Construcciones Transportes Asesores Panadería Inmobiliaria Viajes Seguros Muebles Talleres Alimentación",
        "gmail.com hotmail.es yahoo.es telefonica.net"),
    Country(
        "it_IT", "Via {}|V. {}; Viale {}|V.le {}; Piazza {}|P.za {}; Corso {}|C.so {}", "{road} {n}",
        "{}|San {}|{} Marina|Borgo {}", "#####", "0{} {}{}|0{}{}{}|+39 0{} {}{}|0{}/{}{}", "%d/%m/%Y|%Y-%m-%d",
        "S.r.l.|SRL|Società a responsabilità limitata; S.p.A.|SpA|Società per Azioni; S.n.c.|SNC",
        "{street} int. {flat}|{street}, interno {flat}",
        "Costruzioni Trasporti Impianti Immobiliare Viaggi Arredamenti Alimentari Meccanica Assicurazioni Tessile",
        "libero.it gmail.com virgilio.it alice.it"),
    Country(
        "nl_NL", "{}straat|{}str.; {}laan|{}ln; {}weg; {}plein; {}gracht|{}gr.", "{road} {n}",
        "{}|{}dam|{}hoven|{}dijk",
        "#### ??", "0{}-{}{}|0{}{}{}|+31 {} {} {}|+31 (0){} {}{}", "%d-%m-%Y|%Y-%m-%d",
        "B.V.|BV|Besloten Vennootschap; N.V.|NV; V.O.F.|vof", "{street}-{flat}|{street} app. {flat}|{street} / {flat}",
        "Bouw Transport Advies Bakkerij Vastgoed Techniek Reizen Installatie Drukkerij Tandartsen Beheer",
        "gmail.com ziggo.nl kpnmail.nl hotmail.com"),
    Country(
        "pt_BR", "Rua {}|R. {}; Avenida {}|Av. {}; Travessa {}|Tv. {}; Praça {}|Pç. {}", "{road}, {n}",
        "{}|São {}|{} do Sul|Nova {}", "#####-###", "({}) {}-{}|{}{}{}|+55 {} {}-{}", "%d/%m/%Y|%Y-%m-%d",
        "Ltda|Ltda.|Limitada; S.A.|S/A|Sociedade Anônima; ME|M.E.", "{street}, apto {flat}|{street} ap. {flat}",
        "Construções Transportes Comércio Padaria Imóveis Turismo Seguros Móveis Engenharia Alimentos",
        "gmail.com uol.com.br hotmail.com bol.com.br"),
)  # fmt: skip


def slug(text: str) -> str:
    return "".join(filter(str.isalnum, anyascii(text).lower()))


class Land:
    """One country and its map. The world takes on its language."""

    def __init__(self, world: World) -> None:
        self.world, self.country = world, (country := world.pick(_COUNTRIES))
        world.locale = country.locale
        self.legal_forms, self.trades = choices(country.legal_forms), country.trades.split()
        self._phones, self._dates, kinds = country.phones.split("|"), country.dates.split("|"), choices(country.roads)
        self._roads = [
            tuple(form.format(name) for form in world.zipf(kinds))
            for name in (world.surname() for _ in range(int(world.scale(200, 2500))))
        ]
        self._towns = [self._town() for _ in range(int(world.scale(2, 300)))]

    def address(self, near: Thing | None = None) -> Thing:
        world = self.world
        town = near["town"] if near else world.zipf(self._towns)
        house, road = int(world.scale(1, 9000 if self.country is _US else 250)), world.zipf(self._roads, 40)
        return town | {"town": town, "street": (house, road), "postcode": world.pick(town["postcodes"])}

    def phone(self, place: Thing | None = None) -> str:
        """A landline of that place, or a mobile."""
        area = place["area"] if place else self.world.between(600, 799)
        return f"{area}{self.world.between(2_000_000, 9_999_999)}"

    def firm_stem(self) -> str:
        world = self.world
        return f"{world.surname()} & {world.surname()}" if world.chance(0.12) else world.brand()

    def write_street(self, house: object, road: tuple[str, ...], pen: Pen) -> str:
        return self.country.street.format(n=house, road=pen.style("road", road))

    def write_address(self, place: Thing, pen: Pen) -> Row:
        postcode = place["postcode"].replace(" ", pen.style("postcode", (" ", " ", "")))
        street = self.write_street(*place["street"], pen)
        return {
            "street": street, "city": place["city"], "region": place["region"], "postcode": postcode,
            "address": f"{street}, {place['city']}" + pen.style("address", (f" {postcode}", f", {postcode}", "")),
        }  # fmt: skip

    def write_phone(self, digits: str, pen: Pen) -> str:
        return pen.style("phone", self._phones).format(digits[:3], digits[3:6], digits[6:])

    def write_date(self, day: date, pen: Pen) -> str:
        return day.strftime(pen.style("date", self._dates))

    def write_firm(self, name: str, legal_form: list[str], pen: Pen) -> str:
        if self.country.locale.startswith("en"):
            name = name.replace("&", pen.style("and", ("&", "and")))
        if pen.slips(0.25):
            return name
        moved = () if legal_form[0].startswith("&") else ("{0}, {1}", "{0}, {1}", "{0} ({1})", "{1} {0}")
        layout = pen.style("firm", ("{0} {1}",) * 12 + moved)
        return layout.format(name, pen.style("legal form", legal_form))

    def _town(self) -> Thing:
        world, pattern = self.world, self.country.postcode
        district = world.code(pattern[:3])
        return {
            "city": world.popular(self.country.towns.split("|")).format(world.surname()),
            "region": world.zipf(world.regions), "area": world.between(201, 599),
            "postcodes": [district + world.code(pattern[3:]) for _ in range(3 if pattern.strip("#") == "" else 30)],
        }  # fmt: skip
