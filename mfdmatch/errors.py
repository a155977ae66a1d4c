"""The one error that users see, and help with wording it."""

from collections.abc import Iterable


class MfdmatchError(ValueError):
    """Bad input or usage. The message gives the symptom, the place and the next step."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown name: the closest choice, or else the choices."""
    from difflib import get_close_matches

    by_folded = {choice.casefold(): choice for choice in choices}
    if close := get_close_matches(word.casefold(), by_folded, n=1):
        return f"did you mean {by_folded[close[0]]}?"
    names = list(by_folded.values())
    return "choose from " + ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")
