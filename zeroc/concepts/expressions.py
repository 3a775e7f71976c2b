"""What a ``where`` line says: comparisons of arithmetic on measures. ``where.py`` reads one from text."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from zeroc.core.estimates import Estimate

_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2}
#: The operator that says the same with the sides exchanged.
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


@dataclass(frozen=True)
class Numeral:
    """A number as it is written."""

    value: float

    def __str__(self) -> str:
        return repr(float(self.value) + 0.0).removesuffix(".0")


@dataclass(frozen=True)
class Measurement:
    """One measure of one part or two, by their names, which may be dotted."""

    measure: str
    parts: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.measure}({', '.join(map(_quoted, self.parts))})"


@dataclass(frozen=True)
class Arithmetic:
    """A sum, a difference, a product or a quotient."""

    operator: str
    left: "Expression"
    right: "Expression"

    def __str__(self) -> str:
        binding = _BINDING[self.operator]
        return f"{_within(self.left, binding)} {self.operator} {_within(self.right, binding + 1)}"


Expression = Numeral | Measurement | Arithmetic
#: Takes a measure.
Take = Callable[[Measurement], Estimate]


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"' if set(name) & set('(),"') else name


def _within(expression: Expression, binding: int) -> str:
    is_looser = isinstance(expression, Arithmetic) and _BINDING[expression.operator] < binding
    return f"({expression})" if is_looser else str(expression)


def nodes(expression: Expression) -> Iterator[Expression]:
    """Yield an expression and all that is in it."""
    yield expression
    if isinstance(expression, Arithmetic):
        yield from nodes(expression.left)
        yield from nodes(expression.right)


def estimate(expression: Expression, take: Take) -> Estimate:
    """Work an expression out."""
    if isinstance(expression, Arithmetic):
        return _OPERATIONS[expression.operator](estimate(expression.left, take), estimate(expression.right, take))
    return take(expression) if isinstance(expression, Measurement) else Estimate(expression.value)


def constant(expression: Expression) -> float | None:
    """Return the value of an expression that takes no measure."""
    if isinstance(expression, Arithmetic):
        left, right = constant(expression.left), constant(expression.right)
        return None if left is None or right is None else _OPERATIONS[expression.operator](left, right)
    return expression.value if isinstance(expression, Numeral) else None


def _renamed(expression: Expression, rename: Callable[[str], str]) -> Expression:
    if isinstance(expression, Arithmetic):
        return Arithmetic(expression.operator, _renamed(expression.left, rename), _renamed(expression.right, rename))
    if isinstance(expression, Measurement):
        return Measurement(expression.measure, tuple(map(rename, expression.parts)))
    return expression


def _canonical(expression: Expression) -> str:
    if isinstance(expression, Arithmetic):
        operands = [_canonical(expression.left), _canonical(expression.right)]
        return f"({expression.operator.join(sorted(operands) if expression.operator in '+*' else operands)})"
    return f"{expression.measure}{sorted(expression.parts)}" if isinstance(expression, Measurement) else str(expression)


@dataclass(frozen=True)
class Comparison:
    """A ``where`` line: two sides or more, with an operator between each and the next. All of those must hold."""

    sides: tuple[Expression, ...]
    operators: tuple[str, ...]

    def __str__(self) -> str:
        rest = (f" {sign} {side}" for sign, side in zip(self.operators, self.sides[1:], strict=True))
        return f"{self.sides[0]}{''.join(rest)}"

    @cached_property
    def measurements(self) -> tuple[Measurement, ...]:
        """The measures that it takes, each once."""
        found = (node for side in self.sides for node in nodes(side) if isinstance(node, Measurement))
        return tuple(dict.fromkeys(found))

    @cached_property
    def parts(self) -> tuple[str, ...]:
        """The names in it, each once."""
        return tuple(dict.fromkeys(part for each in self.measurements for part in each.parts))

    def renamed(self, rename: Callable[[str], str]) -> "Comparison":
        """Return the same line about other names."""
        return Comparison(tuple(_renamed(side, rename) for side in self.sides), self.operators)

    def estimates(self, take: Take) -> list[Estimate]:
        """Work out each side. No measure is taken twice."""
        taken = {each: take(each) for each in self.measurements}
        return [estimate(side, taken.__getitem__) for side in self.sides]

    def logits(self, sides: list[Estimate]) -> list[Any]:
        """Score each operator between some ``estimates``."""
        return [one.logit(sign, other) for sign, (one, other) in zip(self.operators, pairwise(sides), strict=True)]

    def canonical(self, rename: Callable[[str], str]) -> str:
        """Spell it with other names, alike for ``a < b`` and ``b > a``, for ``a + b`` and ``b + a``, and their like."""
        steps = set()
        for sign, pair in zip(self.operators, pairwise(map(_canonical, self.renamed(rename).sides)), strict=True):
            steps.add(min(f"{pair[0]} {sign} {pair[1]}", f"{pair[1]} {MIRRORED[sign]} {pair[0]}"))
        return "; ".join(sorted(steps))
