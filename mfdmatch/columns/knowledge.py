"""What the world knows about names, firms, streets and units. Each package is imported only when it is needed."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from mfdmatch.columns import meaning as m

# Marks before a word of standard text. Folding leaves neither in any cell.
LIGHT, GENERATION = "~", "^"  # a word that may be left out, such as Ltd; and one that tells father from son
ANYWHERE, NOT_FIRST, WHOLE_VALUE = range(3)  # where in a value a phrase counts


class Phrase(NamedTuple):
    spelling: str
    standard: str  # empty to drop it
    where: int = ANYWHERE


def _synonyms(table: str, mark: str = "", where: int = ANYWHERE) -> Iterator[Phrase]:
    """From `standard=other=another one, ...`."""
    for group in table.split(","):
        spellings = [spelling.strip() for spelling in group.split("=")]
        yield from (Phrase(spelling, mark + spellings[0], where) for spelling in spellings)


_STREETS = """st=street, rd=road, ave=avenue=av=avenida, dr=drive, ln=lane, ct=court, pl=place, blvd=boulevard=bd,
    hwy=highway, pkwy=parkway, sq=square, ter=terrace, cir=circle, cres=crescent, cl=close, way, trl=trail,
    str=strasse, rue, calle, via, viale, piazza=pza, rua, chemin, allee, weg, platz, ul=ulitsa=ulica"""
_STREET_ENDINGS = ("strasse", "str", "straat", "weg", "laan", "gasse", "platz", "gatan", "vagen", "vej", "veien")
_PLACE_WORDS = "n=north, s=south, e=east, w=west, ne=northeast, nw=northwest, se=southeast, sw=southwest, st=saint"
_UNIT_WORDS = "unit=apt=apartment=flat=suite=ste=no=nr=number=room=rm=app=appt=appartement=wohnung=whg=piso=apto=int"
_LEGAL_FORMS = """inc=incorporated, corp=corporation, co=company, ltd=limited, llc=limited liability company,
    plc=public limited company, llp=limited liability partnership, pty=proprietary, pvt,
    gmbh=gesellschaft mit beschrankter haftung, kg=kommanditgesellschaft, sarl=societe a responsabilite limitee,
    srl=societa a responsabilita limitata, ltda=limitada,
    ooo=общество с ограниченной ответственностью, ao=акционерное общество, zao=закрытое акционерное общество,
    oao=открытое акционерное общество, pao=публичное акционерное общество, tov=товариство з обмеженою відповідальністю,
    kk=株式会社=株式會社=kabushiki kaisha, yk=有限会社, gk=合同会社, ltd=有限公司=有限责任公司=股份有限公司,
    corp=주식회사, llc=유한회사, spzoo=spolka z ograniczona odpowiedzialnoscia"""
# Short forms that are also initials or words, so that they count only after a name.
_TRAILING_FORMS = """ag=aktiengesellschaft, sa=societe anonyme=sociedad anonima=sociedade anonima,
    sl=sociedad limitada, bv=besloten vennootschap, nv=naamloze vennootschap, ab=aktiebolag, oy=osakeyhtio,
    spa=societa per azioni, sas=societe par actions simplifiee"""
_FIRM_WORDS = """intl=international, natl=national, univ=university, inst=institute, dept=department, ctr=center=centre,
    assn=association, bros=brothers, mfg=manufacturing, svc=services=service=svcs, grp=group, st=saint, mt=mount"""
_ARTICLES = "the, le, la, les, der, die, das, el, il"
_HONORIFICS = "mr, mrs, ms, miss, dr, prof, sir, rev, hon, herr, frau, mme, mlle, phd, md, esq"
_GENERATIONS = "jr=junior=jnr=ii=2nd, sr=senior=snr, iii=3rd, iv=4th"
_NUMERALS = """1=one=first=1st, 2=ii=two=second=2nd, 3=iii=three=third=3rd, 4=iv=four=fourth=4th, 5=five=fifth=5th,
    6=vi=six=sixth=6th, 7=vii=seven=seventh=7th, 8=viii=eight=eighth=8th, 9=ix=nine=ninth=9th, 10=ten=tenth=10th,
    11=xi=11th, 12=xii=12th, 13=xiii=13th, 14=xiv=14th, 15=xv=15th, 16=xvi=16th"""
_UNITS = """gb=go=gigabyte=gigabytes, tb=terabyte, mb=megabyte, in=inch=inches=zoll, cm=centimetre=centimeter,
    mm=millimetre=millimeter, l=litre=liter=litres=liters=ltr, ml=millilitre=milliliter, kg=kilo=kilogram=kgs,
    g=gram=grams=gr, oz=ounce=ounces, lb=lbs=pound=pounds, w=watt=watts, pk=pack, pcs=pc=pieces"""


def _legal_forms() -> Iterator[Phrase]:
    from cleanco.termdata import terms_by_country

    forms = sorted({form for forms in terms_by_country.values() for form in forms})
    yield from (
        Phrase(form, LIGHT + "".join(filter(str.isalnum, form)), NOT_FIRST) for form in forms if "co" not in form
    )
    yield from _synonyms(_TRAILING_FORMS, LIGHT, where=NOT_FIRST)
    yield from _synonyms(_LEGAL_FORMS, LIGHT)
    yield from (Phrase("(株)", LIGHT + "kk"), Phrase("(有)", LIGHT + "yk"), Phrase("(주)", LIGHT + "corp"))


def _countries() -> Iterator[Phrase]:
    import pycountry

    for country in pycountry.countries:
        for field in ("alpha_2", "alpha_3", "name", "official_name", "common_name"):
            if spelling := getattr(country, field, ""):
                yield Phrase(spelling, getattr(country, "common_name", country.name), WHOLE_VALUE)
    yield from _synonyms(
        "united kingdom=uk=great britain, russian federation=russia, turkiye=turkey", where=WHOLE_VALUE
    )


def phrases_for(meaning: str) -> list[Phrase]:
    """The spellings to replace in a column of this meaning. Of two for one spelling, the later holds."""
    if meaning in m.PERSON_NAMES:
        return [*_synonyms(_HONORIFICS, LIGHT), *_synonyms(_GENERATIONS, GENERATION, where=NOT_FIRST)]
    if meaning == m.ADDRESS:
        return [*_synonyms(_STREETS), *_synonyms(_PLACE_WORDS), *_synonyms(_UNIT_WORDS, LIGHT)]
    if meaning == m.CITY:
        return [*_synonyms("st=saint, mt=mount, ft=fort")]
    if meaning == m.COUNTRY:
        return [*_countries()]
    if meaning == m.URL:
        return [Phrase(word, "") for word in ("http", "https", "www")]
    if meaning not in (m.ORGANISATION, m.TITLE, m.PRODUCT, m.LABEL):
        return []
    common = [Phrase("and", ""), *_synonyms(_ARTICLES, LIGHT), *_synonyms(_NUMERALS)]
    if meaning == m.ORGANISATION:
        return [*common, *_synonyms(_FIRM_WORDS), *_legal_forms()]
    extra = _synonyms(_LEGAL_FORMS, LIGHT) if meaning == m.LABEL else _synonyms("part=pt, vol=volume", LIGHT)
    return [*common, *extra, *_synonyms(_UNITS, where=NOT_FIRST)]


@cache
def nickname_pairs() -> list[tuple[str, str]]:
    from nicknames import name_triplets

    return [(name, nickname) for name, relation, nickname in name_triplets() if relation == "has_nickname"]


@cache
def given_names() -> frozenset[str]:
    """Formal ones. Many nicknames are ordinary words."""
    return frozenset(name for name, _ in nickname_pairs() if len(name) > 2)


@cache
def _street_words() -> frozenset[str]:
    return frozenset(phrase.spelling for phrase in _synonyms(_STREETS))


def is_street_word(word: str) -> bool:
    return word in _street_words() or word.endswith(_STREET_ENDINGS)


@cache
def _plain_legal_forms() -> tuple[frozenset[str], tuple[str, ...]]:
    forms = [phrase.spelling for table in (_LEGAL_FORMS, _TRAILING_FORMS) for phrase in _synonyms(table)]
    words = {*(form for form in forms if form.isascii()), "haftung", "obshchestvo", "anonima", "limitee", "limitata"}
    return frozenset(words), tuple(form for form in forms if form > "\u2e80")


def has_legal_form(words: list[str]) -> bool:
    forms, dense_forms = _plain_legal_forms()
    text = "".join(words)
    return (len(words) > 1 and not forms.isdisjoint((words[0], words[-1]))) or any(form in text for form in dense_forms)


def calling_codes() -> list[int]:
    from phonenumbers import COUNTRY_CODE_TO_REGION_CODE

    return list(COUNTRY_CODE_TO_REGION_CODE)
