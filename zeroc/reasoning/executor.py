"""The executor: runs one program on a batch of scenes' scores, differentiably. It has no network of its own."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import combinations
from typing import NamedTuple

import torch
from torch import Tensor

from zeroc.core.scene import MAX_TABLE
from zeroc.errors import ProgramError
from zeroc.reasoning.operators import NeSyCoCo
from zeroc.reasoning.program import (
    COMPARISONS,
    DISTINCT,
    Call,
    Describe,
    Logic,
    Node,
    Number,
    Quantifier,
    Variable,
    width,
)

#: Words that hold of every object.
ANYTHING = ("thing", "object")
SAME = "same_object"
BUILT_IN = {(ANYTHING[0], 1), (ANYTHING[1], 1), (SAME, 2)}


@dataclass(frozen=True)
class World:
    """A batch of scenes, padded to N >= 1 objects."""

    #: (scenes, N) which objects exist.
    present: Tensor
    #: Maps a name and an arity to logits: (scenes, N) or (scenes, N, N).
    logits: Callable[[str, int], Tensor]
    #: (scenes, N) a number that objects with the same cells share, where there may be such.
    identity: Tensor | None = None


class Table(NamedTuple):
    """Values with an axis for the scenes, and one for each free variable."""

    values: Tensor
    axes: tuple[str, ...]

    def along(self, axes: tuple[str, ...]) -> Tensor:
        """Arrange the values to broadcast over ``axes``, which include its own."""
        if axes == self.axes:
            return self.values
        own = [1 + self.axes.index(axis) for axis in axes if axis in self.axes]
        return self.values.permute(0, *own)[
            (slice(None), *(slice(None) if axis in self.axes else None for axis in axes))
        ]


def _combine(operation: Callable[[Tensor, Tensor], Tensor], one: Table, other: Table) -> Table:
    axes = tuple(dict.fromkeys(one.axes + other.axes))
    return Table(operation(one.along(axes), other.along(axes)), axes)


@dataclass
class Run:
    """A program's result on a batch, in the scale of its operators."""

    #: (scenes,) for a truth value or a count; (scenes, N) for point; (scenes, words) for describe.
    value: Tensor = field(init=False)
    #: Every sub-expression's table, innermost first.
    steps: list[tuple[Node, Table]] = field(default_factory=list)
    #: For each quantifier without free variables, the (scenes, N) probabilities of its body.
    bodies: dict[Quantifier, Tensor] = field(default_factory=dict)

    @property
    def referents(self) -> dict[Quantifier, Tensor]:
        """The bodies of the iotas: a question makes sense where each holds of one object."""
        return {node: body for node, body in self.bodies.items() if node.name == "iota"}


class _Executor:
    def __init__(self, world: World, operators: NeSyCoCo) -> None:
        self.world, self.operators, self.run = world, operators, Run()

    @cached_property
    def same(self) -> Tensor:
        return torch.eye(self.world.present.shape[1], dtype=torch.bool, device=self.world.present.device)[None]

    def table(self, node: Node) -> Table:
        if isinstance(node, Number):
            return Table(
                torch.full(self.world.present.shape[:1], float(node.value), device=self.world.present.device), ()
            )
        if isinstance(node, Quantifier):
            table = self.quantifier(node)
        elif isinstance(node, Logic):
            table = self.logic(node)
        elif isinstance(node, Describe):
            weight = self.table(node.subject).values
            scores = torch.stack([self.predicate(word, 1) for word in node.words], 1)
            table = Table((scores * weight[:, None]).sum(-1) / weight.sum(-1, keepdim=True).clamp(min=1e-12), ())
        else:
            assert isinstance(node, Call)
            table = self.call(node)
        self.run.steps.append((node, table))
        return table

    def logic(self, node: Logic) -> Table:
        first, *rest = map(self.table, node.arguments)
        if node.name == "not":
            return Table(self.operators.negate(first.values), first.axes)
        return reduce(
            lambda one, other: _combine(self.operators.both if node.name == "and" else torch.maximum, one, other),
            rest,
            first,
        )

    def quantifier(self, node: Quantifier) -> Table:
        operators, body = self.operators, self.table(node.body)
        outer = tuple(axis for axis in body.axes if axis != node.variable)
        axes = (*outer, node.variable)
        exists = Table(self.world.present, (node.variable,)).along(axes) > 0
        values = body.along(axes).where(exists, operators.true if node.name == "forall" else operators.false)
        if not outer:
            self.run.bodies[node] = operators.probability(values) * exists
        if node.name in ("iota", "point"):
            return Table(operators.iota(values) * exists if node.name == "iota" else values, axes)
        if node.name == "count":
            return Table(operators.count(values), outer)
        return Table(values.amax(-1) if node.name == "exists" else values.amin(-1), outer)

    def truth(self, holds: Tensor) -> Tensor:
        return torch.where(holds, self.operators.true, self.operators.false)

    def predicate(self, name: str, arity: int) -> Tensor:
        if (name, arity) == (SAME, 2) and (identity := self.world.identity) is not None:
            return self.truth(identity[:, :, None] == identity[:, None])
        if (name, arity) == (SAME, 2) or name == DISTINCT:
            return self.truth(self.same ^ (name == DISTINCT))
        if (name, arity) == (ANYTHING[0], 1):
            return self.truth(self.world.present > 0)
        values = self.operators.score(self.world.logits(name, arity))
        return values if arity == 1 else values.where(~self.same, self.operators.false)

    def call(self, node: Call) -> Table:
        if node.name in COMPARISONS:
            first, second = map(self.table, node.arguments)
            return _combine(lambda one, other: self.operators.compare(node.name, one, other), first, second)
        arguments = [each if isinstance(each, Variable) else self.table(each) for each in node.arguments]
        if node.name != DISTINCT:
            return self.apply(self.predicate(node.name, len(arguments)), arguments)
        pairs = (self.apply(self.predicate(DISTINCT, 2), list(pair)) for pair in combinations(arguments, 2))
        return reduce(lambda one, other: _combine(self.operators.both, one, other), pairs)

    def apply(self, values: Tensor, arguments: list[Variable | Table]) -> Table:
        """Name a predicate's axes after its variables, and reduce those that an iota fills."""
        # "#" cannot occur in a variable's name.
        axes = tuple(each.name if isinstance(each, Variable) else f"#{n}" for n, each in enumerate(arguments))
        table = Table(values, axes) if len(set(axes)) == len(axes) else Table(values.diagonal(0, 1, 2), axes[:1])
        for axis, iota in zip(axes, arguments, strict=True):
            if isinstance(iota, Table):
                weight = Table(iota.values, (*iota.axes[:-1], axis))
                kept = tuple(name for name in dict.fromkeys(table.axes + weight.axes) if name != axis)
                table = Table(self.operators.select(table.along((*kept, axis)), weight.along((*kept, axis))), kept)
        return table


def check_size(program: Node, objects: int, scenes: int = 1) -> None:
    """Refuse a program whose largest table would be too large, before it is built."""
    axes = width(program)
    if scenes * objects**axes > MAX_TABLE or axes > 20:
        raise ProgramError(
            f"the program relates {axes} of {objects} objects at once, over the limit of {MAX_TABLE:,} scores; "
            "write that part as a concept file"
        )


def execute(program: Node, world: World, operators: NeSyCoCo) -> Run:
    """Run a type-checked program. A relation of an object with itself is false."""
    check_size(program, world.present.shape[1], len(world.present))
    executor = _Executor(world, operators)
    executor.run.value = executor.table(program).values
    return executor.run


def count_distribution(probabilities: Tensor) -> Tensor:
    """Return (scenes, N + 1) chances of each count, if (scenes, N) objects count independently.

    These are the coefficients of the product of (1 - p + p z), found from its values on the unit circle.
    """
    points = probabilities.shape[1] + 1
    circle = torch.exp(-2j * torch.pi * torch.arange(points, dtype=torch.float64) / points)
    values = (1 + probabilities.cpu().double()[..., None] * (circle - 1)).prod(1)  # Not every GPU has float64.
    return torch.fft.ifft(values).real.clamp(0, 1).float().to(probabilities.device)
