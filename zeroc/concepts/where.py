"""Reading a ``where`` line. A grammar does it, and nothing is ever passed to ``eval``."""

import math
import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any

from zeroc.concepts.expressions import Arithmetic, Comparison, Expression, Measurement, Numeral, constant
from zeroc.core.errors import ConceptError, hint
from zeroc.core.estimates import MEASURES
from zeroc.core.names import key

MAX_LINES, MAX_CHARACTERS, MAX_LEVELS, MAX_NUMBER = 256, 1000, 64, 1e15
_EXAMPLE = "length(a) > 2 * length(b)"
_GRAMMAR = r"""
line: sum (COMPARES sum)*
?sum: product | sum (PLUS | MINUS) product -> arithmetic
?product: signed | product TIMES signed -> arithmetic
?signed: NUMBER | NAME | MINUS signed -> negative | NAME "(" (PART ("," PART)*)? ")" -> measure | "(" sum ")"
COMPARES: "<=" | ">=" | "==" | "!=" | "<" | ">"
PLUS: "+"
MINUS: "-"
TIMES: "*" | "/"
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?/
NAME: /[^\W\d][\w.]*/
PART: /"([^"]|"")+"|[^\s(),"][^(),"]*/
%ignore /\s+/
"""
#: What to write for some things that other languages allow.
_ADVICE = {
    "=": "write == to compare, or <= and >=",
    "and": "put each comparison on a line of its own",
    "&": "put each comparison on a line of its own",
    "or": "a line has no alternatives; write a file for each, and join those by or",
    "not": "turn the comparison round",
    "°": "angles are in degrees already",
    "%": "write a share as a factor, such as 0.2 * length(a)",
    "^": "write a power as a product",
    "≤": "write <=",
    "≥": "write >=",
}
_OTHER_NAMES = {"len": "length", "size": "area", "cells": "area", "dist": "distance", "gap": "distance"}
#: Given a part's name as it is typed, and the measure that is taken of it: returns the name as it is declared, or
#: raises a ``ConceptError`` that gives only the cause.
Spelling = Callable[[str, str], str]


class WhereError(ConceptError):
    """What is wrong with a line, and at which of its characters, from 0."""

    def __init__(self, cause: str, offset: int = 0) -> None:
        super().__init__(cause)
        self.offset = offset


@cache
def _parser() -> Any:
    from lark import Lark  # Most files have no such line, and checking one is quick.

    return Lark(_GRAMMAR, start="line", parser="lalr")


def _unknown(name: str, offset: int) -> WhereError:
    advice = hint(_OTHER_NAMES.get(key(name), name), MEASURES) or f"; use {', '.join(MEASURES)}"
    return WhereError(f'unknown measure "{name:.30}"{advice}', offset)


def _unexpected(text: str, error: Any) -> WhereError:
    for call in re.finditer(r"([^\W\d][\w.]*)\(", text[: error.pos_in_stream]):
        if key(call[1]) not in MEASURES:
            return _unknown(call[1], call.start())
    if getattr(error, "token", None) is not None and error.token.type == "$END":
        lacking = "a closing bracket" if text.count("(") > text.count(")") else "a number or a measure"
        return WhereError(f"the line ends too soon; it lacks {lacking}", len(text.rstrip()))
    offset = error.pos_in_stream or 0
    found = re.split(r"(?<=\w)\b|(?<=\W)", text[offset:], maxsplit=1)[0]
    advice = _ADVICE.get(found.lower(), f"a line is as in {_EXAMPLE}")
    return WhereError(f'unexpected "{found:.20}"; {advice}', offset)


@lru_cache(maxsize=1024)
def _parsed(text: str) -> Any:
    from lark import UnexpectedInput

    if len(text) > MAX_CHARACTERS:
        raise WhereError(f"over the limit of {MAX_CHARACTERS:,} characters for a line", MAX_CHARACTERS)
    for offset, depth in enumerate(accumulate((mark == "(") - (mark == ")") for mark in text)):
        if depth > MAX_LEVELS:
            raise WhereError(f"over the limit of {MAX_LEVELS} levels of brackets", offset)
    if negated := re.match(r"(?i)\s*(?=not\b)", text):
        raise WhereError(f'unexpected "not"; {_ADVICE["not"]}', negated.end())
    try:
        return _parser().parse(text)
    except UnexpectedInput as error:
        raise _unexpected(text, error) from error


def _start(tree: Any) -> int:
    while not isinstance(tree, str):
        tree = tree.children[0]
    return tree.start_pos  # type: ignore[attr-defined]


def _part(token: Any, measure: str, spell: Spelling) -> str:
    name = token[1:-1].replace('""', '"') if token.startswith('"') else token
    try:
        return spell(name.strip(), measure)
    except ConceptError as error:
        raise WhereError(str(error), token.start_pos) from error


def _measurement(name: Any, arguments: list[Any], spell: Spelling) -> Measurement:
    measure = key(name)
    if measure not in MEASURES:
        raise _unknown(name, name.start_pos)
    if len(arguments) != MEASURES[measure]:
        wanted = f"one part, as in {measure}(a)" if MEASURES[measure] == 1 else f"two parts, as in {measure}(a, b)"
        raise WhereError(f"{measure} takes {wanted}", name.start_pos)
    parts = tuple(_part(token, measure, spell) for token in arguments)
    if len(set(map(key, parts))) < len(parts):
        raise WhereError(f'the {measure} between "{parts[0]}" and itself', arguments[1].start_pos)
    return Measurement(measure, parts)


def _bare(name: Any) -> WhereError:
    part, _, last = name.rpartition(".")
    if key(last) in MEASURES:
        return WhereError(f"write {key(last)}({part or 'a'}) to measure a part", name.start_pos)
    return WhereError(f'"{name:.30}" is no number; take a measure of a part, as in length({name:.30})', name.start_pos)


def _checked(expression: Expression, offset: int) -> Expression:
    value = constant(expression)
    if value is not None and not (math.isfinite(value) and abs(value) <= MAX_NUMBER):
        raise WhereError(f"a number over the limit of {MAX_NUMBER:.0e}", offset)
    return expression


def _expression(tree: Any, spell: Spelling, level: int) -> Expression:
    if level > MAX_LEVELS:
        raise WhereError(f"over the limit of {MAX_LEVELS} operations within one another", _start(tree))
    if isinstance(tree, str):
        if tree.type == "NAME":  # type: ignore[attr-defined]
            raise _bare(tree)
        return _checked(Numeral(float(tree)), _start(tree))
    if tree.data == "measure":
        return _measurement(tree.children[0], tree.children[1:], spell)
    if tree.data == "negative":
        inner = _expression(tree.children[1], spell, level + 1)
        return Numeral(-inner.value) if isinstance(inner, Numeral) else Arithmetic("*", Numeral(-1), inner)
    sign = tree.children[1]
    left, right = (_expression(each, spell, level + 1) for each in tree.children[::2])
    if sign == "/" and constant(right) == 0:
        raise WhereError("a division by zero", sign.start_pos)
    return _checked(Arithmetic(str(sign), left, right), _start(tree))


def _as_typed(name: str, _measure: str) -> str:
    return name


def parse_where(text: str, spell: Spelling = _as_typed) -> Comparison:
    """Read a line, or raise a ``WhereError``.

    >>> print(parse_where("50<Angle(a,b.first)<(60+10)"))
    50 < angle(a, b.first) < 60 + 10
    """
    children = _parsed(text).children
    line = Comparison(tuple(_expression(each, spell, 1) for each in children[::2]), tuple(map(str, children[1::2])))
    if not line.operators:
        raise WhereError(f"the line compares nothing; write it as in {_EXAMPLE}", len(text.rstrip()))
    if not line.measurements:
        raise WhereError(f"the line measures no part; write it as in {_EXAMPLE}")
    return line


def read_where(text: str, source: object, spell: Spelling) -> Comparison:
    """Read a line of a file or a concept. An error gives its line and column, if ``text`` knows its own."""
    try:
        return parse_where(text, spell)
    except WhereError as error:
        line, column = getattr(text, "line", 0), getattr(text, "column", 0)
        if column:
            raise ConceptError(f"{source}:{line}:{column + error.offset}: {error}") from None
        quoted = f'"{" ".join(text.split()):.60}", character {error.offset + 1}'
        raise ConceptError(f"{source}{f':{line}' if line else ''}: in {quoted}: {error}") from None
