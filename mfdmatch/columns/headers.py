"""What a column's header says that it means, in English and some other languages."""

import re
from functools import cache

from mfdmatch.columns import meaning as m
from mfdmatch.columns.normalise import fold_character

# The first that matches wins. A space stands for an optional gap, and each pattern must span whole words.
_PATTERNS = (
    (m.ABOUT_THE_ROW, r"^(?:data |record )?(?:source|src|quelle|fuente|fonte|bron)(?: (?:name|file|system|id))?$"),
    (m.ABOUT_THE_ROW, r"(?:created|updated|modified|imported|loaded|scraped|entered|edited)|import (?:date|time)"),
    (m.ABOUT_THE_ROW, r"^(?:row|record|line)(?: (?:no|num|number|key|id|index))?$|^(?:index|batch|unnamed 0)$"),
    (m.ABOUT_THE_ROW, r"^(?:notes?|comments?|remarks?|bemerkung(?:en)?|notiz(?:en)?|notas?|seller|shop|observer)$"),
    (m.EMAIL, r"e mail\w*|^mail$|mail (?:address|adresse)|courriel|correo|posta elettronica|почта|邮箱|メール"),
    (m.URL, r"url|web site|web seite|home page|^(?:web|www|link|domain)$|(?:site|sitio|sito) web"),
    (m.PHONE, r"\w*phone\w*|tel|tele?fo+n\w*|mobile?|^cell$|cel+ular\w*|handy|movil|fax|telefax|телефон|电话|電話\w*"),
    (m.POSTCODE, r"zip\w*|post(?:al)? code\w*|postal|plz|postleitzahl|cp|^cap$|cep|pin code|индекс|邮编|郵便番号"),
    (m.BIRTH_DATE, r"dob|birth (?:date|day|year)|(?:date|year) of birth|^born$|^birth$|bdate"),
    (m.BIRTH_DATE, r"(?:date|fecha|data) (?:d[ei] )?(?:naissance|nacimiento|nascita|nascimento)|geboorte datum"),
    (m.BIRTH_DATE, r"geb(?:urts)? (?:datum|tag)|geboren|дата рождения|出生日期|生年月日"),
    (m.SEX, r"^(?:sex|gender|geschlecht|sexe|sexo|sesso|geslacht|пол|性别|性別)$"),
    (m.LATITUDE, r"lat|latitud\w*|breitengrad|breedtegraad|широта|纬度|緯度"),
    (m.LONGITUDE, r"lon|lng|^long$|longitud\w+|langengrad|lengtegraad|долгота|经度|経度"),
    (m.GIVEN_NAME, r"(?:first|given|fore|christian|middle|f) names?|name (?:first|given)|^(?:first|given|middle)$"),
    (m.GIVEN_NAME, r"vorname|prenom|voornaam|primeiro nome|nombre de pila|fornavn|fornamn|imie|имя|отчество|^名$"),
    (m.FAMILY_NAME, r"(?:last|family|sur|maiden|l) names?|name (?:last|family)|^(?:last|family)$"),
    (m.FAMILY_NAME, r"nachname|familienname"),
    (m.FAMILY_NAME, r"nom de famille|apellidos?|cognome|sobrenome|apelido|achternaam|efternamn|nazwisko|фамилия|^姓$"),
    (m.IDENTIFIER, r"id|uuid|guid|ssn|isbn\w*|issn|doi|ean|upc|gtin|sku|mpn|barcode|iban|vin|vat|passport|ticker|mrn"),
    (m.IDENTIFIER, r"^(?:invoice|ref|reference|account|serial|registration|model|rechnung|facture|factura|fattura)$"),
    (m.IDENTIFIER, r"(?:invoice|inv|order|account|acct|serial|customer|part|model|reg|ref|tax) (?:no|nr|num|number)"),
    (m.IDENTIFIER, r"(?:rechnungs|kunden|bestell|artikel|factuur|klant) (?:nr|nummer)"),
    (m.IDENTIFIER, r"n(?:umero|o)? (?:de )?fa[ct]tur[ea]"),
    (m.ADDRESS, r"\w*address\w*|addr|street|strasse|anschrift|adres\w*|rue|direccion|calle|indirizzo|via|straat"),
    (m.ADDRESS, r"house (?:no|number)|hausnummer|endereco|morada|rua|domicilio|адрес|улица|地址|住所"),
    (m.CITY, r"city|town|suburb|municipality|locality|village|ort|wohnort|stadt|ville|commune|ciudad|localidad"),
    (m.CITY, r"poblacion|citta|comune|cidade|\w*plaats|stad|birth place|город|城市|市区町村"),
    (m.COUNTRY, r"country|nation|^land$|pays|pais|paese|nazione|страна|国家|^国$"),
    (m.MONEY, r"price|amount|amt|cost|fee|salary|revenue|balance|preis|betrag|prix|montant|precio|importe|prezzo"),
    (m.MONEY, r"importo|preco|prijs|bedrag|цена|сумма|价格|金额|価格|金額"),
    (m.ORGANISATION, r"company|firm\w*|business|organi[sz]ation|org|employer|vendor|supplier|payee|merchant|brand"),
    (m.ORGANISATION, r"manufacturer|publisher|institution|affiliation|unternehmen|lieferant|hersteller|marke|societe"),
    (m.ORGANISATION, r"entreprise|raison sociale|fournisseur|marque|empresa|proveedor|marca|azienda|ragione sociale"),
    (m.ORGANISATION, r"fornitore|fornecedor|bedrijf\w*|leverancier|merk|компания|организация|公司\w*|会社\w*"),
    (m.FULL_NAME, r"(?:full|person|contact|patient|employee|player|student|member) name|nom complet|nombre completo"),
    (m.FULL_NAME, r"authors?|director|actor|writer|editor|autor|auteur|autore|regisseur|nome completo|фио|姓名|氏名"),
    (m.DESCRIPTION, r"description|descr?|abstract|summary|beschreibung|descripcion|descrizione|descricao|omschrijving"),
    (m.PRODUCT, r"(?:product|item|article)(?: (?:name|title))?$|produkt|artikel|produit|producto"),
    (m.PRODUCT, r"prodotto|produto|商品名"),
    (m.OTHER, r"job title|book title|(?:file|user|type|category|program) name"),
    (m.TITLE, r"title|titel|titre|titulo|titolo|movie|film|song|название|标题|タイトル"),
    (m.LABEL, r"name|label|nom|nombre|nome|naam|navn|namn|nazwa|bezeichnung|名称|名前"),
)  # fmt: skip


@cache
def _pieces(pattern: str) -> list[str]:
    """Runs of letters, one of which is in any header that the pattern matches."""
    return re.findall(r"[^\W\d]{2,}|[^\x00-\x7f]", re.sub(r"\\w|\w\?|\[\w+]", " ", pattern))


def _matches(pattern: str, words: str) -> bool:
    """Compiling every pattern would take longer than a small job does."""
    is_possible = any(piece in words for piece in _pieces(pattern))
    return is_possible and re.search(rf"\b(?:{pattern.replace(' ', ' ?')})\b", words) is not None


def meaning_of_header(header: str) -> str:
    """
    >>> [meaning_of_header(header) for header in ("fname", "Addr1", "Tel.", "dateOfBirth", "Prénom", "col3")]
    ['given name', 'address', 'phone', 'birth date', 'given name', 'other']
    """
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)", " ", header[:100])
    words = " ".join(re.findall(r"\w+", "".join(map(fold_character, parted))))
    return next((meaning for meaning, pattern in _PATTERNS if _matches(pattern, words)), m.OTHER)
