"""Work out what each column means. Its header or its values may show it; either is enough."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mfdmatch.columns import knowledge
from mfdmatch.columns import meaning as m
from mfdmatch.columns.column import TEXT_KINDS, Cells
from mfdmatch.columns.distinct import join_strings
from mfdmatch.columns.headers import meaning_of_header
from mfdmatch.columns.normalise import normalise

_SAMPLE = 120  # distinct values looked at
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+").fullmatch
_URL = re.compile(r"(?i)(?:https?://|www\.)\S+|[\w-]+\.(?:com|org|net|io)(?:/\S*)?").fullmatch
_PHONE = re.compile(r"(?=(?:\D*\d){9,15}\D*$)(?:\+\d[\d ()./-]+|\(?\d{2,5}[)/ .-]+\d{2,4}[ .-]\d[\d .-]{3,})").fullmatch
_POSTCODE = re.compile(
    r"(?i)\d{5}(?:-\d{4})?|[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d|\d{4} [a-z]{2}"
).fullmatch
_DEGREES = re.compile(r"-?\d{1,3}[.,]\d+").fullmatch
_MONEY = re.compile(r"-?[$€£¥] ?-?[\d.,]+[kKMB]?|-?[\d.,]+ ?[$€£¥]").fullmatch
_YEAR = re.compile(r"(?:18|19|20)\d\d").search
_DIGIT = re.compile(r"\d").search
_FIT_TO_NAME = 0.6
_SEXES = {"m", "f", "male", "female", "man", "woman", "w"}
_ANY_KIND = (m.BIRTH_DATE, m.SEX, m.MONEY, m.ABOUT_THE_ROW, *m.CODES)


class Glance(NamedTuple):
    """A few of a column's distinct values, the common ones first, chosen by hash so that row order does not matter."""

    header: str
    kind: str
    written: list[str]
    words: list[list[str]]  # of each, folded
    variety: float  # distinct values for each row
    meaning: str = m.OTHER  # by this column alone

    @classmethod
    def at(cls, header: str, kind: str, files: Sequence[Cells]) -> "Glance":
        parts = []
        for cells in files:
            draws = (cells.hashes >> np.uint64(32)) / cells.counts().clip(1e-9)
            count = min(_SAMPLE // len(files), len(draws))
            parts.append(cells.values.take(np.argpartition(draws, count - 1)[:count]))
        values = join_strings(parts)
        folded, _, missing = normalise(values, latin=True)
        present = np.flatnonzero(~missing).tolist()
        glance = cls(
            header,
            kind,
            [values.text(at)[:200].strip() for at in present],
            [folded.text(at)[:200].replace("!", " ").split() for at in present],
            sum(cells.values.size for cells in files) / max(sum(len(cells.codes) for cells in files), 1),
        )
        return glance._replace(meaning=_alone(glance))

    def share(self, test: Callable[[str], object]) -> float:
        return sum(bool(test(text)) for text in self.written) / max(len(self.written), 1)

    def share_of_words(self, test: Callable[[list[str]], object]) -> float:
        return sum(bool(test(words)) for words in self.words) / max(len(self.words), 1)


def _is_address(words: list[str]) -> bool:
    numbered = any(word[0].isdigit() for word in words)
    return numbered and len(words) < 14 and any(map(knowledge.is_street_word, words))


def _is_person(words: list[str]) -> bool:
    given = knowledge.given_names()
    return 2 <= len(words) <= 4 and not _DIGIT("".join(words)) and any(word in given for word in words[:3])


def _by_shape(glance: Glance) -> str:
    """The meanings that values show beyond doubt, whatever the header says."""
    shapes = {m.EMAIL: _EMAIL, m.URL: _URL, m.MONEY: _MONEY}
    return next((meaning for meaning, test in shapes.items() if glance.share(test) > 0.6), m.OTHER)


def _by_words(glance: Glance) -> str:
    if glance.share_of_words(_is_address) > 0.35:
        return m.ADDRESS
    if glance.share_of_words(knowledge.has_legal_form) > 0.15:
        return m.ORGANISATION
    if glance.share_of_words(_is_person) > 0.3:
        return m.FULL_NAME
    if glance.share_of_words(lambda words: len(words) == 1 and words[0] in knowledge.given_names()) > 0.35:
        return m.GIVEN_NAME
    return m.OTHER


def _by_values(glance: Glance) -> str:
    if glance.kind not in TEXT_KINDS:
        return m.OTHER
    if glance.share(lambda text: text.lower() in _SEXES) > 0.6:
        return m.SEX
    if glance.share(_PHONE) > 0.5:
        return m.PHONE
    if glance.kind == "code":
        return m.IDENTIFIER if glance.variety > 0.5 and glance.share(lambda text: len(text) > 5) > 0.8 else m.OTHER
    return _by_words(glance)


def _fits(meaning: str, glance: Glance) -> bool:
    """Whether the values allow what the header says: `city_population` is no city, and `cost_type` no money."""
    if meaning in (m.LATITUDE, m.LONGITUDE):
        return glance.kind == "number" and glance.share(_DEGREES) > 0.5
    if meaning in (m.MONEY, m.BIRTH_DATE, m.PHONE, m.POSTCODE) and glance.share(_DIGIT) < 0.6:
        return False
    if meaning in m.CODES:
        least = {m.PHONE: 6, m.POSTCODE: 3, m.IDENTIFIER: 1}[meaning]
        whole = glance.share(lambda text: len(text) >= least and not _DEGREES(text)) > 0.6
        return whole and glance.kind in (*TEXT_KINDS, "number")
    is_flag = len(glance.written) < 4 and glance.variety < 0.1  # `has_title`
    return (glance.kind in TEXT_KINDS and not is_flag) or meaning in _ANY_KIND


def _alone(glance: Glance) -> str:
    if (shown := _by_shape(glance)) != m.OTHER:
        return shown
    said = meaning_of_header(glance.header)
    if said == m.OTHER or not _fits(said, glance):
        return _by_values(glance)
    if said == m.LABEL and (shown := _by_words(glance)) != m.OTHER:
        return shown
    return said


def _spans_lifetimes(glance: Glance) -> bool:
    years = sorted(int(found[0]) for text in glance.written if (found := _YEAR(text)))
    return glance.kind == "date" and bool(years) and years[len(years) // 2] < 2005


def _looks_like_surnames(glance: Glance) -> bool:
    return glance.kind == "name" and glance.share_of_words(lambda words: len(words) == 1) > 0.8


def _fitness_to_name(glance: Glance) -> float:
    """High for a column of a few words that seldom repeat, from 0 to 1."""
    short = glance.share_of_words(lambda words: len(words) <= 8) * 0.3 + 0.7
    wordy = glance.share_of_words(lambda words: 2 * sum(word.isalpha() for word in words) >= len(words))
    return (glance.kind in TEXT_KINDS) * glance.variety * short * wordy


def recognise(glances: Sequence[Glance]) -> list[str]:
    """The meaning of each of a table's columns. Some show only beside others."""
    meanings = [glance.meaning for glance in glances]
    for have, lack in ((m.GIVEN_NAME, m.FAMILY_NAME), (m.FAMILY_NAME, m.GIVEN_NAME)):
        if have in meanings and lack not in meanings:  # `Vorname, Name` and `nombre, apellido`
            labels = [at for at, meaning in enumerate(meanings) if meaning == m.LABEL]
            unknown = [at for at, meaning in enumerate(meanings) if meaning == m.OTHER and lack == m.FAMILY_NAME]
            if found := labels or [at for at in unknown if _looks_like_surnames(glances[at])]:
                meanings[max(found, key=lambda at: (glances[at].variety, glances[at].header))] = lack
    if set(meanings) & {m.ADDRESS, m.CITY, m.GIVEN_NAME} and m.POSTCODE not in meanings:
        for at, glance in enumerate(glances):
            if meanings[at] in (m.OTHER, m.IDENTIFIER) and glance.kind == "code" and glance.share(_POSTCODE) > 0.8:
                meanings[at] = m.POSTCODE
    if set(meanings) & set(m.PERSON_NAMES) and not set(meanings) & {m.BIRTH_DATE, m.TITLE, m.PRODUCT}:
        dates = [at for at, glance in enumerate(glances) if meanings[at] == m.OTHER and _spans_lifetimes(glance)]
        if len(dates) == 1:
            meanings[dates[0]] = m.BIRTH_DATE
    if m.NAMES_IT not in m.bearings(meanings) and not set(meanings) & {m.GIVEN_NAME, m.FAMILY_NAME}:
        unnamed = [at for at, meaning in enumerate(meanings) if meaning in (m.OTHER, m.CITY, m.COUNTRY)]
        best = max(unnamed, key=lambda at: (_fitness_to_name(glances[at]), glances[at].header), default=None)
        if best is not None and meanings[best] != m.COUNTRY and _fitness_to_name(glances[best]) > _FIT_TO_NAME:
            meanings[best] = m.LABEL
    return meanings
