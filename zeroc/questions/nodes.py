"""The syntax tree of a program, and walks over it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from zeroc.core import registry
from zeroc.core.estimates import MEASURES
from zeroc.core.predicate import Vocabulary

COMPARISONS, ARITHMETIC = ("equal", "greater_than", "less_than"), ("plus", "minus", "times", "divide")
#: The measures of concept files that take objects, and how many each takes.
GAUGED = {name: arity for name, arity in MEASURES.items() if name != "count"}
DISTINCT = "distinct"
#: The quantifier that counts a grid's cells, and is written ``count(Cell, ...)``.
CELLS = "cells"


@dataclass(frozen=True)
class Variable:
    """A name bound by a lambda."""

    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Number:
    """A number, to compare a count or a measure with."""

    value: float

    def __str__(self) -> str:
        return f"{self.value:.7f}".rstrip("0").rstrip(".")


@dataclass(frozen=True)
class _Applied:
    name: str
    arguments: tuple["Node", ...]

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(str, self.arguments))})"


@dataclass(frozen=True)
class Call(_Applied):
    """A predicate on objects, ``distinct``, or a comparison of two numbers."""


@dataclass(frozen=True)
class Bound(Call):
    """A call of the word that an ``OverWords`` has bound to this name."""


@dataclass(frozen=True)
class Amount(_Applied):
    """A number: arithmetic on two, or a measure of objects."""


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
    """``exists``, ``forall``, ``count``, ``iota`` or ``point`` over the objects of a scene; or ``CELLS``."""

    name: str
    variable: str
    body: "Node"

    def __str__(self) -> str:
        start = "count(Cell" if self.name == CELLS else f"{self.name}(Object"
        return f"{start}, lambda {self.variable}: {self.body})"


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


@dataclass(frozen=True)
class OverWords:
    """``which``, ``rarest``, ``count``, ``exists`` or ``forall`` over the words of a category, or over listed words."""

    name: str
    category: str | None
    variable: str
    body: "Node"
    #: The listed words; or the category's, once a model is known.
    known: tuple[str, ...] = ()

    @property
    def words(self) -> tuple[str, ...]:
        """What the variable stands for in turn."""
        return self.known or registry.categories()[str(self.category)]

    def __str__(self) -> str:
        among = self.category.capitalize() if self.category else " or ".join(self.known)
        return f"{self.name}({among}, lambda {self.variable}: {self.body})"


Node = Variable | Number | Call | Amount | Logic | Quantifier | Describe | OverWords


def answers_with_word(node: Node) -> bool:
    """Tell whether a node has a value for each of its ``words``."""
    return isinstance(node, Describe) or (isinstance(node, OverWords) and node.name in ("which", "rarest"))


def is_number(node: Node) -> bool:
    """Tell whether a node's value is a number, and no truth value."""
    counts = isinstance(node, Quantifier | OverWords) and node.name in ("count", CELLS)
    return counts or isinstance(node, Number | Amount)


def counts_cells(node: Node) -> bool:
    """Tell whether a node is a count of a grid's cells."""
    return isinstance(node, Quantifier) and node.name == CELLS


def is_measured(node: Node) -> bool:
    """Tell whether a number has a measure in it, and so is no soft count."""
    if isinstance(node, Amount):
        return node.name not in ARITHMETIC or any(map(is_measured, node.arguments))
    return counts_cells(node)


def is_gauged(node: Node) -> bool:
    """Tell whether a number has in it a measure that is in the input's own units."""
    return isinstance(node, Amount) and (node.name in GAUGED or any(map(is_gauged, node.arguments)))


def _below(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Quantifier | OverWords):
        return (node.body,)
    return (node.subject,) if isinstance(node, Describe) else getattr(node, "arguments", ())


def walk(node: Node) -> Iterator[Node]:
    """Yield a node and everything under it."""
    yield node
    for child in _below(node):
        yield from walk(child)


def predicates(program: Node) -> list[tuple[str, int]]:
    """List the name and arity of each predicate that a program needs of its objects."""
    nodes = list(walk(mapped(program, lambda node: Number(0) if counts_cells(node) else node)))
    found = [
        (node.name, len(node.arguments))
        for node in nodes
        if type(node) is Call and node.name not in (*COMPARISONS, DISTINCT)
    ]
    found += [(word, 1) for node in nodes if isinstance(node, Describe | OverWords) for word in node.words]
    return list(dict.fromkeys(found))


def with_children(node: Node, change: Callable[[Node], Node]) -> Node:
    """Rebuild a node with what ``change`` makes of each node just under it."""
    if isinstance(node, Quantifier | OverWords):
        return replace(node, body=change(node.body))
    if isinstance(node, Describe):
        return replace(node, subject=change(node.subject))
    if isinstance(node, Variable | Number):
        return node
    return type(node)(node.name, tuple(map(change, node.arguments)))


def mapped(node: Node, change: Callable[[Node], Node]) -> Node:
    """Rebuild a program with what ``change`` makes of each node, innermost first."""
    return change(with_children(node, lambda child: mapped(child, change)))


def for_model(program: Node, vocabulary: Vocabulary) -> Node:
    """Let each category stand for the words that a model knows."""

    def change(node: Node) -> Node:
        if isinstance(node, Describe | OverWords) and node.category:
            return replace(node, known=registry.words_of(node.category, vocabulary))
        return node

    return mapped(program, change)


def renamed(node: Node, rename: Callable[[Call], str]) -> Node:
    """Rebuild a program with the name that ``rename`` gives each call of a predicate."""
    return mapped(node, lambda each: Call(rename(each), each.arguments) if type(each) is Call else each)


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
        arguments = _below(node)
        names = set[str]().union(*map(free, arguments))
        iotas = sum(isinstance(each, Quantifier) and each.name == "iota" for each in arguments)
        widest = max(widest, len(names) + iotas)
        return names

    free(program)
    return widest
