"""How alike two texts are, for `similar` rules. It depends on the two alone, so a rule means the same in any table."""

from mfdmatch._native import Array, helper
from mfdmatch.columns.edits import Scratch, edit_distance, shared_ends
from mfdmatch.columns.normalise import JOINT, SPACE

_SHORT_FORM = 0.6  # a word against its own start: J and John, Corp and Corporation


@helper
def _word_end(text: Array, start: int) -> int:
    while start < len(text) and text[start] != SPACE:
        start += 1
    return start


@helper
def _words_found(text: Array, other: Array, scratch: Scratch) -> tuple[float, int]:
    """The letters of a text, each counted by how alike its word is to the closest of the other; and all its letters."""
    found, letters, start = 0.0, 0, 0
    while start < len(text):
        word, best, at = text[start : _word_end(text, start)], 0.0, 0
        while at < len(other) and best < 1:
            rival = other[at : _word_end(other, at)]
            best = max(best, 1 - edit_distance(word, rival, scratch) / max(len(word), len(rival), 1))
            if shared_ends(word, rival)[0] == min(len(word), len(rival)):
                best = max(best, _SHORT_FORM)
            at += len(rival) + 1
        found, letters, start = found + best * len(word), letters + len(word), start + len(word) + 1
    return found, letters


@helper
def likeness(a: Array, b: Array, edits: int, scratch: Scratch) -> float:
    """From 0 to 1: by the `edits` between two folded texts or, if that is more, word by word in any order."""
    found, letters = 0.0, 0
    for text in (a, b):
        for at in range(len(text)):
            text[at] = SPACE if text[at] == JOINT else text[at]
    for _ in range(2):
        own = _words_found(a, b, scratch)
        found, letters, a, b = found + own[0], letters + own[1], b, a
    return max(1 - edits / max(len(a), len(b), 1), found / max(letters, 1))
