"""NeSyCoCo's program language: its grammar and its types. Nothing is ever passed to ``eval``."""

from dataclasses import replace
from functools import cache
from itertools import accumulate
from typing import Any, Literal

from lark import Lark, Token, Tree, UnexpectedInput

from zeroc.core import registry
from zeroc.core.errors import ProgramError, hint
from zeroc.core.names import key
from zeroc.questions.nodes import (
    ARITHMETIC,
    CELLS,
    COMPARISONS,
    DISTINCT,
    GAUGED,
    Amount,
    Bound,
    Call,
    Describe,
    Logic,
    Node,
    Number,
    OverWords,
    Quantifier,
    Variable,
    is_measured,
    mapped,
)

MAX_CHARACTERS, MAX_LEVELS = 10_000, 50
BOOL, INTEGER, OBJECT, WORD, POINTER = "a truth value", "a number", "an object", "a word", "an object as the answer"
QUANTIFIERS = {"exists": BOOL, "forall": BOOL, "count": INTEGER, "iota": OBJECT, "point": POINTER}
#: Each measure, and the number of objects that it takes.
MEASURES = GAUGED | dict.fromkeys(("across", "down", "base", "offset", "box_area", "box_height", "cover"), 1)
MEASURES |= dict.fromkeys(("left_edge", "right_edge", "top_edge", "bottom_edge"), 1) | {"box_distance": 2}
#: What ranges over words.
_CHOICES = {"which": WORD, "rarest": WORD, "count": INTEGER, "exists": BOOL, "forall": BOOL}
#: The soft logics that can run a program.
OperatorsName = Literal["nesycoco", "left"]

_GRAMMAR = r"""
?start: any
?any: all ("or" all)*
?all: negation ("and" negation)*
?negation: "not" negation -> negation | NAME "(" _arguments ")" -> call | NAME | NUMBER | "(" any ")"
_arguments: (any | function) ("," (any | function))*
function: "lambda" NAME ":" any
NAME: /[^\W\d][\w-]*/
NUMBER: /[0-9]{1,7}(\.[0-9]{1,7})?/
%ignore /\s+/
"""


class TooLarge(ProgramError):
    """A program that is over a limit of size."""


def _fail(at: Any, message: str) -> ProgramError:
    token = at if isinstance(at, Token) else next(at.scan_values(lambda value: True))
    return ProgramError(f"program, character {(token.start_pos or 0) + 1}: {message}")


def _function(tree: Any, owner: Token, scope: tuple[str, ...]) -> tuple[str, Any]:
    if not isinstance(tree, Tree) or tree.data != "function":
        raise _fail(owner, f'"{owner}" takes a type and a lambda, as in {owner}(Object, lambda x: ...)')
    variable, body = tree.children
    if variable in scope or f"{variable}()" in scope:
        raise _fail(variable, f'"{variable}" is already bound here; use another name')
    return str(variable), body


def _category(name: Token) -> str:
    if key(name) not in registry.categories():
        raise _fail(name, f'unknown category "{name}"{hint(key(name), map(str.capitalize, registry.categories()))}')
    return key(name)


def _choice(name: Token, arguments: list[Any], scope: tuple[str, ...], level: int) -> OverWords:
    """A variable that stands for a word is in scope as ``name()``."""
    variable, body = _function(arguments[-1] if len(arguments) == 2 else None, name, scope)
    among, inner = arguments[0], (*scope, f"{variable}()")
    listed = [] if isinstance(among, Token) else among.children
    if listed and (among.data != "any" or not all(getattr(each, "type", "") == "NAME" for each in listed)):
        raise _fail(among, f"{name} ranges over a category, or over words joined by or")
    node, kind = _check(body, inner, level + 1, INTEGER if name == "rarest" else "")
    if kind not in {"which": (BOOL, INTEGER), "rarest": (INTEGER,)}.get(key(name), (BOOL,)):
        raise _fail(body, f"the body of {name} cannot be {kind}")
    return OverWords(key(name), None if listed else _category(among), variable, node, tuple(map(str, listed)))


def _is_object(tree: Any) -> bool:
    return tree.type == "NAME" if isinstance(tree, Token) else tree.children[0] == "iota"


def _has_fraction(number: Node) -> bool:
    if isinstance(number, Amount):
        return number.name == "divide" or any(map(_has_fraction, number.arguments))
    return isinstance(number, Number) and number.value % 1 != 0


def _describe(name: Token, arguments: list[Any], level: int) -> Describe:
    if len(arguments) != 2 or not isinstance(arguments[0], Token):
        raise _fail(name, "describe takes a category and an iota, as in describe(Color, iota(...))")
    category, subject = _category(arguments[0]), arguments[1]
    if isinstance(subject, Tree) and subject.data == "function":
        variable, body = _function(subject, name, ())
        if (
            not isinstance(body, Tree)
            or body.data != "call"
            or len(body.children) != 3
            or (key(str(body.children[0])), body.children[1]) != (category, variable)
        ):
            raise _fail(subject, f"the body of this describe must be {category}({variable}, iota(...))")
        subject = body.children[2]
    return Describe(category, _expect(OBJECT, subject, (), level))


def _check(tree: Any, scope: tuple[str, ...], level: int, wanted: str = "") -> tuple[Node, str]:
    """Turn a parse tree into a node, and give its type. Forms are told by type, so they take no predicate's name."""
    if level > MAX_LEVELS:
        raise TooLarge(f"program: over the limit of {MAX_LEVELS} levels")
    if isinstance(tree, Token):
        if tree.type == "NUMBER":
            return Number(float(tree)), INTEGER
        if tree not in scope:
            raise _fail(tree, f'"{tree}" is not bound by a lambda{hint(tree, scope)}')
        return Variable(str(tree)), OBJECT
    if tree.data == "function":
        raise _fail(tree, "a lambda belongs in exists, forall, count, iota, point or describe")
    token: Any
    token, *arguments = tree.children if tree.data == "call" else (None, *tree.children)
    name = key(token) if token else {"any": "or_", "all": "and_", "negation": "not_"}[tree.data]

    def each(kind: str) -> tuple[Node, ...]:
        return tuple(_expect(kind, argument, scope, level) for argument in arguments)

    if name in ("and_", "or_") or (name == "not_" and len(arguments) == 1):
        return Logic(name[:-1], each(BOOL)), BOOL
    if f"{token}()" in scope:
        if len(arguments) != 1:
            raise _fail(token, f'"{token}" stands for a word of one object')
        return Bound(str(token), each(OBJECT)), BOOL
    if name in _CHOICES and getattr(arguments[-1], "data", "") == "function":
        among = key(arguments[0]) if isinstance(arguments[0], Token) else None
        if name not in QUANTIFIERS or among is None or among in registry.categories():
            return _choice(token, arguments, scope, level), _CHOICES[name]
    if name in ARITHMETIC and len(arguments) == 2 and not _is_object(arguments[0]):
        return Amount(name, each(INTEGER)), INTEGER
    if (wanted == INTEGER or (level == 1 and name in GAUGED)) and MEASURES.get(name) == len(arguments):
        return Amount(name, each(OBJECT)), INTEGER
    if name in QUANTIFIERS:
        variable, body = _function(arguments[-1] if len(arguments) == 2 else None, token, scope)
        if name == "count" and isinstance(arguments[0], Token) and key(arguments[0]) == "cell":
            return Quantifier(CELLS, variable, _expect(BOOL, body, (*scope, variable), level)), INTEGER
        if not isinstance(arguments[0], Token) or key(arguments[0]) != "object":
            raise _fail(arguments[0], f"{name} ranges over Object{', or over a category' * (name in _CHOICES)}")
        return Quantifier(name, variable, _expect(BOOL, body, (*scope, variable), level)), QUANTIFIERS[name]
    if name == "describe":
        return _describe(token, arguments, level), WORD
    if name in COMPARISONS:
        if len(arguments) != 2:
            raise _fail(token, f"{name} compares two counts or numbers")
        sides = each(INTEGER)
        if not any(map(is_measured, sides)) and any(map(_has_fraction, sides)):
            raise _fail(token, "counts are compared as whole numbers; multiply the other side instead")
        return Call(name, sides), BOOL
    if name == DISTINCT and len(arguments) < 2:
        raise _fail(token, "distinct takes two objects or more")
    if name != DISTINCT and len(arguments) > 2:
        raise _fail(token, f'"{token}" has {len(arguments)} arguments; a predicate takes one or two objects')
    return Call(name if name == DISTINCT else str(token), each(OBJECT)), BOOL


def _expect(kind: str, tree: Any, scope: tuple[str, ...], level: int) -> Node:
    node, found = _check(tree, scope, level + 1, kind)
    if found != kind:
        raise _fail(tree, f"expected {kind}, but this is {found}")
    return node


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def _keyed(node: Node) -> Node:
    if isinstance(node, OverWords):
        return replace(node, known=tuple(map(key, node.known)))
    return Call(key(node.name), node.arguments) if type(node) is Call else node


def parse_program(text: str) -> Node:
    """Parse and type-check a program.

    >>> print(parse_program("count(Object, lambda x: and_(red(x), not cube(x)))"))
    count(Object, lambda x: red(x) and not cube(x))
    """
    return mapped(parse_as_spelled(text), _keyed)


def parse_as_spelled(text: str) -> Node:
    """Like ``parse_program``, but each predicate keeps its spelling."""
    if len(text) > MAX_CHARACTERS:
        raise TooLarge(f"program: over the limit of {MAX_CHARACTERS:,} characters")
    if max(accumulate((mark == "(") - (mark == ")") for mark in text), default=0) > MAX_LEVELS:
        raise TooLarge(f"program: over the limit of {MAX_LEVELS} levels")
    try:
        tree = _parser().parse(text)
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        if token is not None and token.type == "$END":
            raise ProgramError("program: it ends too soon; is a bracket missing?") from error
        place = error.pos_in_stream or 0
        raise ProgramError(f"program, character {place + 1}: unexpected {str(token or text[place])!r}") from error
    node, kind = _check(tree, (), 1)
    if kind == OBJECT:
        raise _fail(tree, "iota is only an argument; use point to answer with an object")
    if isinstance(node, Number):
        raise _fail(tree, "a number is only an argument of equal, greater_than or less_than")
    return node
