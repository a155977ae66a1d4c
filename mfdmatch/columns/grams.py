"""Character grams of folded text, hashed into a fixed number of slots. Slots depend on content alone."""

from mfdmatch._native import Array, helper, kernel, popcount
from mfdmatch.columns.distinct import Strings
from mfdmatch.columns.normalise import JOINT, SPACE

GRAM_SLOTS = 1 << 16
DENSE_SCRIPTS = 0x2E80  # from here a character is about a syllable, and two make a gram


@helper
def hash_grams(text: Array, grams: Array) -> int:
    """Write the slots of a text's grams, at most its length plus one, and return how many.

    Each word is padded, and punctuation inside a word is skipped: `nc-800` and `nc800` have the same grams.
    """
    older, last, count = 0, SPACE, 0
    for at in range(len(text) + 1):
        point = text[at] if at < len(text) else SPACE
        if point != JOINT:
            context = 0 if point >= DENSE_SCRIPTS else older
            grams[count] = (context * 0x2C1B3C6D + last * 0x297A2D39 + point * 0x61C88647) >> 14 & GRAM_SLOTS - 1
            count += last != SPACE or point >= DENSE_SCRIPTS
            older, last = last, point
    return count


@kernel
def write_bitmaps(text: Strings, first: int, bitmaps: Array) -> None:
    """For values from `first` on, the set of their padded byte pairs in 64 bits."""
    for value in range(len(bitmaps)):
        bits, last = 0, SPACE
        for byte in text.data[text.offsets[first + value] : text.offsets[first + value + 1]]:
            bits, last = bits | 1 << ((last << 8 | byte) * 0x61C88647 >> 26 & 63), byte
        bitmaps[value] = bits | 1 << ((last << 8 | SPACE) * 0x61C88647 >> 26 & 63)


@helper
def plainly_differ(a: int, b: int) -> bool:
    """Whether two bitmaps share too little for their values to be alike. Most pairs of values stop here."""
    return 3 * popcount(a & b) < min(popcount(a), popcount(b)) + 1
