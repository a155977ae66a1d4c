"""Read a rules file into statements. Every mistake is reported with its line and a caret."""

import os
import re
import stat
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from mfdmatch._native.machine_code import cache_folder
from mfdmatch.columns.meaning import MEANINGS
from mfdmatch.errors import MfdmatchError, did_you_mean
from mfdmatch.inputs import RulesSource
from mfdmatch.rules.statements import (
    COMPARATORS,
    COUNTED_PIECES,
    KINDS,
    PIECES,
    POLICIES,
    SIMILAR_ENOUGH,
    SPELLINGS,
    UNITS,
    Line,
    Rules,
    Statement,
    Tolerance,
    Word,
)

MOST_BYTES = 256 * 1024
MOST_STATEMENTS = 2000
_EXAMPLES = {
    "id": "id ID",
    "on": "on NAME, CITY",
    "ignore": "ignore SOURCE, NOTES",
    "column": "column CODE: code",
    "require": "require DAY within 3 days",
    "match": "match when PASSPORT",
    "unique": "unique SOURCE",
    "let": "let PREFIX = part 1 of CODE",
    "pair": "pair NAME with TITLE",
    "swap": "swap FIRST with LAST",
    "alias": 'alias CITY: "NYC" = "New York"',
    "missing": 'missing PHONE: "ask"',
    "compare": "compare NAME by edits",
    "weight": "weight NAME: 2",
    "merge": "merge PRICE: max",
}
_UNIT_SPELLINGS = {
    **dict.fromkeys(["sec", "secs", "second", "seconds"], "s"),
    **dict.fromkeys(["mins", "minute", "minutes"], "min"),
    **dict.fromkeys(["hr", "hrs", "hour", "hours"], "h"),
    **dict.fromkeys(["d", "day"], "days"),
    "percent": "%",
    "edit": "edits",
}


def load_rules(source: RulesSource | Rules | None) -> Rules:
    """Rules from a path, from their text, from a list of their lines, or none."""
    if source is None or isinstance(source, Rules):
        return source or Rules()
    if not isinstance(source, str | os.PathLike):
        if not isinstance(source, list | tuple) or not all(isinstance(line, str) for line in source):
            raise MfdmatchError('rules are a path, their text, or a list of lines such as ["require born"]')
        return parse_rules("\n".join(line.rstrip("\r\n") for line in source))
    if isinstance(source, str) and _is_rule_text(source):
        return parse_rules(source)
    try:
        with open(source, "rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise MfdmatchError(f"cannot read the rules file {source}: {error.strerror}. Check its path.") from None
    _check_size(len(content), str(source))
    from mfdmatch.tables.decoding import decode_text

    return parse_rules(decode_text(content, str(source)), str(source))


def _is_rule_text(source: str) -> bool:
    if "\n" in source or "->" in source or not source.strip():
        return True
    return source.split()[0].lower() in _EXAMPLES and not source.endswith(".mfd") and not os.path.exists(source)


def _check_size(size: int, file: str) -> None:
    if size > MOST_BYTES:
        raise MfdmatchError(f"{file} is over the limit for rules, {MOST_BYTES // 1024} kB. Is it the right file?")


def parse_rules(text: str, file: str = "rules") -> Rules:
    _check_size(len(text), file)
    lines = [Line(file, number, line) for number, line in enumerate(re.split(r"\r\n?|\n", text.lstrip("\ufeff")), 1)]
    lines = [line for line in lines if line.text.strip() and not line.text.lstrip().startswith("#")]
    if len(lines) > MOST_STATEMENTS:
        raise lines[MOST_STATEMENTS].error(f"over the limit of {MOST_STATEMENTS} rules. Remove some.")
    return Rules(text, file, [_statement(line) for line in lines])


@cache
def _parser() -> Any:
    from lark import Lark

    # Building it takes a tenth of a small run. It is kept as a pickle, so only where no one else can write.
    folder = cache_folder()
    kept = str(folder / "rules.parser") if folder and not folder.stat().st_mode & stat.S_IWGRP else False
    return Lark(Path(__file__).with_name("grammar.lark").read_text("utf-8"), parser="lalr", cache=kept)


def _syntax_error(line: Line, error: Any) -> MfdmatchError:
    token = getattr(error, "token", None)
    ended = token is not None and token.type == "$END"
    column = token.end_pos or 0 if token is not None and ended else error.pos_in_stream or 0
    first = line.text.split()[0].lower()
    if first not in _EXAMPLES and "->" not in line.text:
        hint = did_you_mean(first, [*_EXAMPLES, "COLUMN -> COLUMN"])
        return line.error(f"no rule starts with {first[:40]}; {hint}", len(line.text) - len(line.text.lstrip()))
    found = "the line ends too soon" if ended else f"did not expect {(line.text[column:].split() or [''])[0][:40]}"
    example = "FROM, TO -> MINUTES within 15" if "->" in line.text else _EXAMPLES[first]
    return line.error(f'{found}. Write it like `{example}`, and quote a header that has spaces: "Dep time".', column)


def _similar(tree: Any, line: Line) -> Word:
    name, _, number = tree.children
    likeness = SIMILAR_ENOUGH if number is None else _number(number, line)
    if not 0 < likeness <= 1:
        raise _word(number, line).error("`similar` takes a number above 0 and up to 1, as in `NAME similar 0.9`.")
    return replace(_word(name, line), similar=likeness)


def _word(token: Any, line: Line) -> Word:
    if getattr(token, "data", None) == "similar":
        return _similar(token, line)
    text = str(token)
    if token.type == "TEXT":
        text = text[1:-1].replace('""', '"') if text[0] == '"' else text[1:-1]
    return Word(text, line, token.start_pos)


def _words(tree: Any, line: Line) -> tuple[Word, ...]:
    return () if tree is None else tuple(_word(token, line) for token in tree.children)


def _one_of(words: tuple[Word, ...], choices: tuple[str, ...], what: str, also: tuple[str, ...] = ()) -> str:
    text = " ".join(word.text for word in words).lower()
    if text not in choices:
        raise words[0].error(f"no {what} {text[:40]}; {did_you_mean(text[:40], (*choices, *also))}")
    return text


def _number(token: Any, line: Line) -> float:
    if len(token) > 18:
        raise _word(token, line).error("this number is too long. Use at most 18 digits.")
    return float(token)


def _tolerance(tree: Any, line: Line) -> Tolerance | None:
    if tree is None:
        return None
    first, second, unit = tree.children
    low = -_number(first, line) if second is None else _number(first, line)
    high = _number(first if second is None else second, line)
    if low > high:
        raise _word(first, line).error("no gap can be in this range. Write `within 15`, or `within 0 to 10`.")
    if unit is None:
        return Tolerance(low, high, Word("", line, (first if second is None else second).end_pos))
    spelled = Word(_UNIT_SPELLINGS.get(unit.lower(), str(unit)), line, unit.start_pos)
    return Tolerance(low, high, Word(_one_of((spelled,), UNITS, "unit"), line, unit.start_pos))


def _formula(tree: Any, line: Line) -> dict[str, Any]:
    if tree.data == "matching":
        source, pattern = _words(tree, line)
        return {"choice": "matching", "inputs": (source,), "texts": (pattern.text,)}
    if tree.data != "piece":
        return {"choice": str(tree.data), "inputs": _words(tree, line)}
    piece, count, name = tree.children
    choice = _one_of((_word(piece, line),), PIECES, "way to derive a column called")
    number = 0.0 if count is None else _number(count, line)
    if choice in COUNTED_PIECES and not (number.is_integer() and 1 <= number <= 100):
        raise _word(piece, line).error(f"{choice} needs a count from 1 to 100, as in `{choice} 2 of CODE`.")
    if choice not in COUNTED_PIECES and count is not None:
        raise _word(count, line).error(f"{choice} takes no count. Write `{choice} of CODE`.")
    return {"choice": choice, "inputs": (_word(name, line),), "number": number}


def _parts(verb: str, children: list[Any], line: Line) -> dict[str, Any]:
    if verb in ("pair", "swap"):
        return {"columns": tuple(_word(token, line) for token in children)}
    if verb == "let":
        return {"columns": (_word(children[0], line),), **_formula(children[1], line)}
    if verb == "dependency":
        left, right, tolerance = children
        return {"inputs": _words(left, line), "columns": _words(right, line), "tolerance": _tolerance(tolerance, line)}
    parts: dict[str, Any] = {"columns": _words(children[0], line)}
    if verb == "require":
        parts["tolerance"] = _tolerance(children[1], line)
    elif verb in ("alias", "missing"):
        parts["texts"] = tuple(_word(token, line).text for token in children[1:])
    elif verb == "declare" and (said := " ".join(word.text.lower() for word in _words(children[1], line))) in MEANINGS:
        parts["verb"], parts["choice"] = "mean", said
    elif verb == "declare":
        kind, *spelling = _words(children[1], line)
        parts["choice"] = _one_of((kind,), KINDS, "type", MEANINGS)
        parts["texts"] = (_one_of(tuple(spelling), SPELLINGS, "spelling"),) if spelling else ()
    elif verb == "compare":
        parts["choice"] = _one_of(_words(children[1], line), COMPARATORS, "comparator")
    elif verb == "merge":
        parts["choice"] = _one_of(_words(children[1], line), POLICIES, "merge policy")
    elif verb == "weight":
        parts["number"] = _number(children[1], line)
        if not 0 < parts["number"] <= 10:
            raise _word(children[1], line).error("a weight is above 0 and at most 10. To drop a column, `ignore` it.")
    return parts


def _statement(line: Line) -> Statement:
    from lark import UnexpectedInput

    try:
        tree = _parser().parse(line.text)
    except UnexpectedInput as error:
        raise _syntax_error(line, error) from None
    last = max(token.end_pos for token in tree.scan_values(lambda token: token is not None))
    parts: dict[str, Any] = {"verb": str(tree.data)} | _parts(str(tree.data), tree.children, line)
    return Statement(line, line.text[:last].strip(), **parts)
