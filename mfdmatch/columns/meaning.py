"""What a column can mean, and how each meaning bears on whether two rows are one thing."""

from collections.abc import Sequence

GIVEN_NAME, FAMILY_NAME, FULL_NAME = "given name", "family name", "full name"
ORGANISATION, TITLE, PRODUCT, LABEL, DESCRIPTION = "organisation", "title", "product", "label", "description"
ADDRESS, POSTCODE, CITY, COUNTRY = "address", "postcode", "city", "country"
PHONE, EMAIL, URL, IDENTIFIER = "phone", "email", "url", "identifier"
BIRTH_DATE, SEX, MONEY, LATITUDE, LONGITUDE = "birth date", "sex", "money", "latitude", "longitude"
ABOUT_THE_ROW, OTHER = "about the row", "other"

NAMES_IT, ITS_OWN, SHARED, MEASURES_IT, SAYS_NOTHING, NOT_KNOWN = BEARINGS = (
    "names the thing",
    "belongs to one thing",
    "shared with neighbours",
    "measures it",
    "says nothing",
    "not known",
)
_BEARING = {
    **dict.fromkeys((FULL_NAME, ORGANISATION, TITLE, PRODUCT, LABEL), NAMES_IT),
    **dict.fromkeys((GIVEN_NAME, BIRTH_DATE, SEX, EMAIL, IDENTIFIER), ITS_OWN),
    **dict.fromkeys((FAMILY_NAME, ADDRESS, POSTCODE, CITY, COUNTRY, PHONE, URL, DESCRIPTION), SHARED),
    **dict.fromkeys((MONEY, LATITUDE, LONGITUDE), MEASURES_IT),
    ABOUT_THE_ROW: SAYS_NOTHING,
    OTHER: NOT_KNOWN,
}
MEANINGS = tuple(_BEARING)
PERSON_NAMES = (GIVEN_NAME, FAMILY_NAME, FULL_NAME)
CODES = (PHONE, POSTCODE, IDENTIFIER)  # labels, even where they are all digits
# What a table is about, by the first of these that it has. A work's author and a person's employer are shared.
_SUBJECTS = ((TITLE, PRODUCT), (*PERSON_NAMES, LABEL), (ORGANISATION,), (ADDRESS,))


def bearings(meanings: Sequence[str]) -> list[str]:
    """The bearing of each of a table's columns.

    >>> bearings([TITLE, FULL_NAME, MONEY])
    ['names the thing', 'shared with neighbours', 'measures it']
    """
    subject = next((kinds for kinds in _SUBJECTS if set(kinds) & set(meanings)), ())
    if GIVEN_NAME in meanings:  # beside a person's name in parts, a title is a job or a form of address
        subject = _SUBJECTS[1]

    def bearing(meaning: str) -> str:
        if meaning == ADDRESS or _BEARING[meaning] == NAMES_IT:
            return NAMES_IT if meaning in subject else SHARED
        return _BEARING[meaning]

    return [bearing(meaning) for meaning in meanings]
