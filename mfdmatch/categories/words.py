"""Split a value into folded words, keeping the signs and numbers that change its meaning."""

import html
import re
import unicodedata
from functools import cache

from mfdmatch.columns.normalise import fold_character

Words = tuple[str, ...]

_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{2,6});")
_HUMP = re.compile(r"[A-Z](?<=[a-z]{2}.)(?=[a-z]{2})")  # GoldWhite, but not iOS or McVicker
_APOSTROPHE = re.compile(r"['`](?<=[^\W\d_].)(?=[^\W\d_])")
_INITIALS = re.compile(r"\b(?:[a-z]\.){1,5}[a-z]\b")
_JOINER = re.compile(r"&|(?<=[a-z]{3})\+(?=[a-z]{3})|(?<=[a-z] )\+(?= [a-z])")
_DIGIT = re.compile("[0-9]")
_RANGE = re.compile(r"(?<=\d) ?(?:-|\bto\b) ?(?=\d)")
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,])")
_LOOSE_SPACE = re.compile(r"(?<!\d) | (?!\d)")
_WHOLE = re.compile(r"^(-?\d+)\.0$")
_TOKEN = re.compile(
    r"""[a-z\x80-\U0010ffff]+
    | (?:(?<![\w.])\.)?\d+(?:[-.,:/]\d+)*(?:(?:st|nd|rd|th)\b)?
    | [+<>=%$~^] | !(?==)
    | (?<=[a-z])\# | (?<=[a-z\d])\*+(?![a-z]) | (?<=\d)['"]
    | (?<![\w)-])-(?=[$.]?\d) | (?<=\w)-(?=$|[/,;)]) | (?:(?<=\b\w)|(?<=\b\w\w)(?<!at|of|in)|(?<=\d))-(?=\ )
    | (?<=\w\ )-$ | (?<=\()-(?=\)) | (?<!\w)-(?=ve\b)
    """,
    re.VERBOSE,
)
_SYMBOLS = {"≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "⁄": "/", "’": "'", "‘": "'", "ʼ": "'", "′": "'", "″": '"'}
_SYMBOLS |= dict.fromkeys("®™©\ufffd", "") | {"“": '"', "”": '"', "°": " "}


@cache
def _folded(character: str) -> str:
    """Letters fold as in `link`; symbols stay, as they can be the whole difference."""
    category, plain = unicodedata.category(character), unicodedata.normalize("NFKC", character)
    if character in _SYMBOLS or category == "Pd":
        return _SYMBOLS.get(character, "-")
    if category == "No":  # 10² is not 102
        return " " + plain.replace("⁄", "/")
    if category[0] in "LMN" or category == "Cf":
        return fold_character(character)
    return plain if plain.isascii() else f" {character} " if category[0] == "S" else " "


def words_of(text: str) -> Words:
    """
    >>> words_of(" GoldWhite & U.S. tan, A+ "), words_of("18 to 24"), words_of("< 5")
    (('gold', 'white', 'and', 'us', 'tan', 'a', '+'), ('18-24',), ('<5',))
    """
    if text.isascii() and text.replace(" ", "").isalpha():
        return tuple(_HUMP.sub(r" \g<0>", text).lower().split())
    if ";" in text:
        text = _ENTITY.sub(lambda found: html.unescape(found[0]), text)
    text = _HUMP.sub(r" \g<0>", text)
    text = " ".join((text.lower() if text.isascii() else "".join(map(_folded, text))).split())
    if _DIGIT.search(text):
        text = _THOUSANDS.sub(lambda found: found[0].replace(",", ""), _RANGE.sub("-", text))
    if not any(map(str.isalpha, text)):  # all the punctuation of a number may matter: (5), [0,5), 1:2
        return (_WHOLE.sub(r"\1", _LOOSE_SPACE.sub("", text)),) if text else ()
    if "." in text[:-1]:
        text = _INITIALS.sub(lambda found: found[0].replace(".", ""), text)
    if "&" in text or "+" in text:
        text = _JOINER.sub(" and ", text)
    return tuple(_TOKEN.findall(_APOSTROPHE.sub("", text)))


def is_word(word: str) -> bool:
    """False for a number or a sign."""
    return word.isalpha() or unicodedata.category(word[0])[0] in "LM"


def joined(words: Words) -> str:
    """Words run together, so that `Note Book` is `Notebook`. Two numbers stay two."""
    whole = "".join(words)
    return whole if whole.isalpha() else "".join(word if is_word(word) else f"{word} " for word in words)
