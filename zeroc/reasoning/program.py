"""NeSyCoCo's program language: its syntax tree, its grammar and its types. Nothing is ever passed to ``eval``."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import accumulate
from typing import Any, Literal

from lark import Lark, Token, Tree, UnexpectedInput

from zeroc import registry
from zeroc.core.predicate import Vocabulary
from zeroc.errors import ProgramError, hint
from zeroc.names import key

MAX_CHARACTERS, MAX_LEVELS = 10_000, 50
BOOL, INTEGER, OBJECT, WORD, POINTER = "a truth value", "a number", "an object", "a word", "an object as the answer"
QUANTIFIERS = {"exists": BOOL, "forall": BOOL, "count": INTEGER, "iota": OBJECT, "point": POINTER}
COMPARISONS = ("equal", "greater_than", "less_than")
DISTINCT = "distinct"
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
NUMBER: /[0-9]{1,7}/
%ignore /\s+/
"""


@dataclass(frozen=True)
class Variable:
    """A name bound by a lambda."""

    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Number:
    """A whole number, to compare a count with."""

    value: int

    def __str__(self) -> str:
        return str(self.value)


@dataclass(frozen=True)
class Call:
    """A predicate on objects, ``distinct``, or a comparison of two numbers."""

    name: str
    arguments: tuple["Node", ...]

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(str, self.arguments))})"


@dataclass(frozen=True)
class Logic:
    """``and``, ``or`` or ``not``."""

    name: str
    arguments: tuple["Node", ...]

    def __str__(self) -> str:
        shown = [
            f"({each})" if isinstance(each, Logic) and each.name != "not" else str(each) for each in self.arguments
        ]
        return f"not {shown[0]}" if self.name == "not" else f" {self.name} ".join(shown)


@dataclass(frozen=True)
class Quantifier:
    """``exists``, ``forall``, ``count``, ``iota`` or ``point`` over the objects of a scene."""

    name: str
    variable: str
    body: "Node"

    def __str__(self) -> str:
        return f"{self.name}(Object, lambda {self.variable}: {self.body})"


@dataclass(frozen=True)
class Describe:
    """The word of a category that fits an object best."""

    category: str
    subject: "Node"
    #: The words to choose from, once a model is known.
    known: tuple[str, ...] = field(default=(), compare=False)

    @property
    def words(self) -> tuple[str, ...]:
        """The possible answers."""
        return self.known or registry.categories()[self.category]

    def __str__(self) -> str:
        return f"describe({self.category.capitalize()}, {self.subject})"


Node = Variable | Number | Call | Logic | Quantifier | Describe


def walk(node: Node) -> Iterator[Node]:
    """Yield a node and everything under it."""
    yield node
    below = (
        (node.body,)
        if isinstance(node, Quantifier)
        else (node.subject,)
        if isinstance(node, Describe)
        else getattr(node, "arguments", ())
    )
    for child in below:
        yield from walk(child)


def predicates(program: Node) -> list[tuple[str, int]]:
    """List the name and arity of each predicate that a program needs."""
    found = [
        (node.name, len(node.arguments))
        for node in walk(program)
        if isinstance(node, Call) and node.name not in (*COMPARISONS, DISTINCT)
    ]
    return list(dict.fromkeys(found + [(word, 1) for word in (program.words if isinstance(program, Describe) else ())]))


def for_model(program: Node, vocabulary: Vocabulary) -> Node:
    """Let a description choose among the words that a model knows."""
    if isinstance(program, Describe):
        return replace(program, known=registry.words_of(program.category, vocabulary))
    return program


def rewritten(node: Node, change: Callable[[Call], Node]) -> Node:
    """Rebuild a program with what ``change`` makes of each call, innermost first."""
    if isinstance(node, Quantifier):
        return replace(node, body=rewritten(node.body, change))
    if isinstance(node, Describe):
        return replace(node, subject=rewritten(node.subject, change))
    if isinstance(node, Variable | Number):
        return node
    node = replace(node, arguments=tuple(rewritten(each, change) for each in node.arguments))
    return change(node) if isinstance(node, Call) else node


def renamed(node: Node, rename: Callable[[Call], str]) -> Node:
    """Rebuild a program with the name that ``rename`` gives each call."""
    return rewritten(node, lambda call: replace(call, name=rename(call)))


def width(program: Node) -> int:
    """Return the most object axes that any table of the program has."""
    widest = 0

    def free(node: Node) -> set[str]:
        nonlocal widest
        if isinstance(node, Variable):
            return {node.name}
        if isinstance(node, Quantifier):
            inner = free(node.body) | {node.variable}
            widest = max(widest, len(inner))
            return inner - {node.variable}
        arguments = (node.subject,) if isinstance(node, Describe) else getattr(node, "arguments", ())
        names = set[str]().union(*map(free, arguments))
        widest = max(
            widest, len(names) + sum(isinstance(each, Quantifier) and each.name == "iota" for each in arguments)
        )
        return names

    free(program)
    return widest


def _fail(at: Any, message: str) -> ProgramError:
    token = at if isinstance(at, Token) else next(at.scan_values(lambda value: True))
    return ProgramError(f"program, character {(token.start_pos or 0) + 1}: {message}")


def _function(tree: Any, owner: Token, scope: tuple[str, ...]) -> tuple[str, Any]:
    if not isinstance(tree, Tree) or tree.data != "function":
        raise _fail(owner, f'"{owner}" takes a type and a lambda, as in {owner}(Object, lambda x: ...)')
    variable, body = tree.children
    if variable in scope:
        raise _fail(variable, f'"{variable}" is already bound here; use another name')
    return str(variable), body


def _describe(name: Token, arguments: list[Any], level: int) -> Describe:
    if len(arguments) != 2 or not isinstance(arguments[0], Token):
        raise _fail(name, "describe takes a category and an iota, as in describe(Color, iota(...))")
    category, subject = key(arguments[0]), arguments[1]
    if category not in registry.categories():
        raise _fail(
            arguments[0],
            f'unknown category "{arguments[0]}"{hint(category, map(str.capitalize, registry.categories()))}',
        )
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


def _check(tree: Any, scope: tuple[str, ...], level: int) -> tuple[Node, str]:
    """Turn a parse tree into a node, and give its type."""
    if level > MAX_LEVELS:
        raise ProgramError(f"program: over the limit of {MAX_LEVELS} levels")
    if isinstance(tree, Token):
        if tree.type == "NUMBER":
            return Number(int(tree)), INTEGER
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
    if name in QUANTIFIERS:
        variable, body = _function(arguments[-1] if len(arguments) == 2 else None, token, scope)
        if not isinstance(arguments[0], Token) or key(arguments[0]) != "object":
            raise _fail(arguments[0], f"{name} ranges over Object")
        return Quantifier(name, variable, _expect(BOOL, body, (*scope, variable), level)), QUANTIFIERS[name]
    if name == "describe":
        return _describe(token, arguments, level), WORD
    if name in COMPARISONS:
        if len(arguments) != 2:
            raise _fail(token, f"{name} compares two counts or numbers")
        return Call(name, each(INTEGER)), BOOL
    if name == DISTINCT and len(arguments) < 2:
        raise _fail(token, "distinct takes two objects or more")
    if name != DISTINCT and len(arguments) > 2:
        raise _fail(token, f'"{token}" has {len(arguments)} arguments; a predicate takes one or two objects')
    return Call(name, each(OBJECT)), BOOL


def _expect(kind: str, tree: Any, scope: tuple[str, ...], level: int) -> Node:
    node, found = _check(tree, scope, level + 1)
    if found != kind:
        raise _fail(tree, f"expected {kind}, but this is {found}")
    return node


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def parse_program(text: str) -> Node:
    """Parse and type-check a program.

    >>> print(parse_program("count(Object, lambda x: and_(red(x), not cube(x)))"))
    count(Object, lambda x: red(x) and not cube(x))
    """
    if len(text) > MAX_CHARACTERS:
        raise ProgramError(f"program: over the limit of {MAX_CHARACTERS:,} characters")
    if max(accumulate((mark == "(") - (mark == ")") for mark in text), default=0) > MAX_LEVELS:
        raise ProgramError(f"program: over the limit of {MAX_LEVELS} levels")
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
