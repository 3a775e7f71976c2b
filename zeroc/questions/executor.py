"""The executor: runs one program on a batch of scenes' scores, differentiably. It has no network of its own."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import combinations
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from zeroc.core.errors import ProgramError
from zeroc.core.estimates import Estimate, Precision
from zeroc.core.scene import MAX_TABLE
from zeroc.questions.geometry import ABUTS, HIDES, NEAR, NEXT_TO
from zeroc.questions.nodes import (
    ARITHMETIC,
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
    counts_cells,
    is_gauged,
    is_measured,
    is_number,
    walk,
    width,
)
from zeroc.questions.operators import NeSyCoCo

#: Words that hold of every object.
ANYTHING = ("thing", "object")
SAME = "same_object"
BUILT_IN = {(ANYTHING[0], 1), (ANYTHING[1], 1), (SAME, 2)}
#: Relations that are computed from boxes, unless the model has its own.
OF_BOXES = {(NEXT_TO, 2), (NEAR, 2), (HIDES, 2), (ABUTS, 2)}
#: Measures of boxes are compared exactly, but for rounding. A count's lead of 1 is a logit of this much.
_EXACTLY = {"equal": lambda d: d.abs() <= 1e-4, "greater_than": lambda d: d > 1e-4, "less_than": lambda d: d < -1e-4}
_SHARP = 4.0
_SIGNS = dict(zip(COMPARISONS, ("==", ">", "<"), strict=True))
_OPERATIONS = dict(zip(ARITHMETIC, (operator.add, operator.sub, operator.mul, operator.truediv), strict=True))
#: A comparison of measures with this logit is certain.
_SURE = 10.0
_Select = Callable[[Tensor, Tensor], Tensor]


@dataclass(frozen=True)
class World:
    """A batch of scenes, padded to N >= 1 objects."""

    #: (scenes, N) which objects exist.
    present: Tensor
    #: Maps a name and an arity to logits: (scenes, N) or (scenes, N, N).
    logits: Callable[[str, int], Tensor]
    #: (scenes, N) a number that objects with the same cells share, where there may be such.
    identity: Tensor | None = None
    #: Maps the name of a measure to its values, where the objects' boxes are known.
    measures: Callable[[str], Tensor] | None = None
    #: Returns a grid's colours as the objects of a world, and the (scenes, colours) numbers of their cells.
    cells: "Callable[[], tuple[World, Tensor]] | None" = None
    #: What a comparison of the measures of concept files allows, and the side of a cell.
    precision: Precision = Precision()
    pitch: float = 1.0


class Table(NamedTuple):
    """Values with an axis for the scenes, and one for each free variable."""

    values: Tensor
    axes: tuple[str, ...]

    def along(self, axes: tuple[str, ...]) -> Tensor:
        """Arrange the values to broadcast over ``axes``, which include its own."""
        if axes == self.axes:
            return self.values
        own = [1 + self.axes.index(axis) for axis in axes if axis in self.axes]
        spread = [slice(None) if axis in self.axes else None for axis in axes]
        return self.values.permute(0, *own)[(slice(None), *spread)]


def _combine(operation: Callable[[Tensor, Tensor], Tensor], one: Table, other: Table) -> Table:
    axes = tuple(dict.fromkeys(one.axes + other.axes))
    return Table(operation(one.along(axes), other.along(axes)), axes)


def _at_best(values: Tensor, weight: Tensor) -> Tensor:
    """Read a measure at the one object that an iota means most."""
    return values.where(F.one_hot(weight.argmax(-1), weight.shape[-1]) > 0, 0).sum(-1)


@dataclass
class Execution:
    """A program's result on a batch, in the scale of its operators."""

    #: (scenes,) for a truth value or a count; (scenes, N) for point; (scenes, words) for describe.
    value: Tensor = field(init=False)
    #: The table of each sub-expression that has at most one free variable, innermost first.
    steps: list[tuple[Node, Table]] = field(default_factory=list)
    #: For each quantifier without free variables, the (scenes, N) or (scenes, words) probabilities of its body.
    bodies: dict[Quantifier | OverWords, Tensor] = field(default_factory=dict)

    @property
    def referents(self) -> dict[Quantifier | OverWords, Tensor]:
        """The bodies of the iotas: a question makes sense where each holds of one object."""
        return {node: body for node, body in self.bodies.items() if node.name == "iota"}


class _Executor:
    def __init__(self, world: World, operators: NeSyCoCo, held: Mapping[Node, int]) -> None:
        self.world, self.operators, self.held, self.run = world, operators, held, Execution()
        #: The word that each variable of a choice stands for; and the iotas that none of them can change.
        self.words, self.iotas = dict[str, str](), dict[Node, Table]()

    @cached_property
    def same(self) -> Tensor:
        return torch.eye(self.world.present.shape[1], dtype=torch.bool, device=self.world.present.device)[None]

    def table(self, node: Node) -> Table:
        if isinstance(node, Number):
            present = self.world.present
            return Table(torch.full(present.shape[:1], float(node.value), device=present.device), ())
        if isinstance(node, Quantifier) and node.name == "iota":
            if (table := self.iotas.get(node)) is not None:
                return table
            table = self.quantifier(node)
            if not self.varies(node):
                self.iotas[node] = table
        elif isinstance(node, Quantifier):
            table = self.cells(node) if counts_cells(node) else self.quantifier(node)
        elif isinstance(node, OverWords):
            table = self.choice(node)
        elif isinstance(node, Amount):
            table = self.amount(node)
        elif isinstance(node, Logic):
            table = self.logic(node)
        elif isinstance(node, Describe):
            weight = self.table(node.subject).values
            scores = torch.stack([self.predicate(word, 1) for word in node.words], 1)
            weighted = (scores * weight[:, None]).sum(-1)
            table = Table(weighted / weight.sum(-1, keepdim=True).clamp(min=1e-12), ())
        else:
            assert isinstance(node, Call)
            table = self.call(node)
        if len(table.axes) <= 1 and not self.varies(node):
            self.run.steps.append((node, table))
        return table

    def varies(self, node: Node) -> bool:
        """Tell whether a node's value depends on the word that a choice is at."""
        return bool(self.words) and any(isinstance(each, Bound) for each in walk(node))

    def logic(self, node: Logic) -> Table:
        first, *rest = map(self.table, node.arguments)
        if node.name == "not":
            return Table(self.operators.negate(first.values), first.axes)
        operation = self.operators.both if node.name == "and" else torch.maximum
        return reduce(lambda one, other: _combine(operation, one, other), rest, first)

    def quantifier(self, node: Quantifier) -> Table:
        operators, body = self.operators, self.table(node.body)
        outer = tuple(axis for axis in body.axes if axis != node.variable)
        axes = (*outer, node.variable)
        exists = Table(self.world.present, (node.variable,)).along(axes) > 0
        if self.held and node in self.held:
            exists = exists & (torch.arange(exists.shape[-1], device=exists.device) == self.held[node])
        values = body.along(axes).where(exists, operators.true if node.name == "forall" else operators.false)
        if not outer:
            self.run.bodies[node] = operators.probability(values) * exists
        if node.name in ("iota", "point"):
            return Table(operators.iota(values) * exists if node.name == "iota" else values, axes)
        if node.name == "count":
            return Table(operators.count(values), outer)
        return Table(values.amax(-1) if node.name == "exists" else values.amin(-1), outer)

    def cells(self, node: Quantifier) -> Table:
        if self.world.cells is None:
            raise ProgramError("these scenes have no cells to count")
        colours, numbers = self.world.cells()
        inner = _Executor(colours, self.operators, {})
        inner.words = self.words
        holds = self.operators.probability(inner.table(node.body).values) > 0.5
        return Table((numbers * holds).sum(-1), ())

    def choice(self, node: OverWords) -> Table:
        operators, tables = self.operators, []
        for word in node.words:
            self.words[node.variable] = word
            tables.append(self.table(node.body))
        del self.words[node.variable]
        values, axes = torch.stack([each.values for each in tables], -1), tables[0].axes
        if is_number(node.body):
            # A word scores by its lead over the next best, of those that have any.
            ranked = (values if node.name == "which" else -values).where(values >= 0.5, -1e4)
            first, second = F.pad(ranked, (0, 1), value=-1e4).topk(2).values.split(1, -1)
            lead = ranked - second.where(ranked == first, first)
            return Table(operators.score((_SHARP * lead).where(values >= 0.5, -torch.inf)), axes)
        if not axes:
            self.run.bodies[node] = operators.probability(values)
        reduced = {"count": operators.count, "exists": lambda v: v.amax(-1), "forall": lambda v: v.amin(-1)}
        return Table(reduced[node.name](values) if node.name in reduced else values, axes)

    def amount(self, node: Amount) -> Table:
        if node.name in ARITHMETIC:
            return _combine(_OPERATIONS[node.name], *map(self.table, node.arguments))
        if self.world.measures is None:
            raise ProgramError(f"{node.name} needs the objects' boxes, and these scenes have none")
        arguments = [each if isinstance(each, Variable) else self.table(each) for each in node.arguments]
        return self.apply(self.world.measures(node.name), arguments, _at_best)

    def gauged(self, node: Call) -> Table:
        """Compare two numbers as a ``where`` line does."""
        tables: dict[Node, Table] = {}

        def gather(number: Node) -> None:
            if isinstance(number, Amount) and number.name in ARITHMETIC:
                for argument in number.arguments:
                    gather(argument)
            else:
                tables[number] = self.table(number)

        def estimate(number: Node) -> Estimate:
            if isinstance(number, Amount) and number.name in ARITHMETIC:
                return _OPERATIONS[number.name](*map(estimate, number.arguments))
            values = tables[number].along(axes).double()
            if isinstance(number, Amount) and number.name in GAUGED:
                return self.world.precision.of(number.name, values, self.world.pitch)
            return Estimate(torch.full_like(values, number.value) if isinstance(number, Number) else values)

        for side in node.arguments:
            gather(side)
        axes = tuple(dict.fromkeys(axis for table in tables.values() for axis in table.axes))
        first, second = map(estimate, node.arguments)
        logits = first.logit(_SIGNS[node.name], second).nan_to_num(-_SURE).float()
        return Table(self.operators.score(logits.where(logits.abs() < _SURE, logits * torch.inf)), axes)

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
        if arity == 1:
            return values
        return values.diagonal_scatter(values.new_full(values.shape[:2], self.operators.false), 0, 1, 2)

    def call(self, node: Call) -> Table:
        if node.name in COMPARISONS and any(map(is_gauged, node.arguments)):
            return self.gauged(node)
        if node.name in COMPARISONS:
            first, second = map(self.table, node.arguments)
            if any(map(is_measured, node.arguments)):
                return _combine(lambda one, other: self.truth(_EXACTLY[node.name](one - other)), first, second)
            return _combine(lambda one, other: self.operators.compare(node.name, one, other), first, second)
        arguments = [each if isinstance(each, Variable) else self.table(each) for each in node.arguments]
        if node.name != DISTINCT:
            name = self.words[node.name] if isinstance(node, Bound) else node.name
            return self.apply(self.predicate(name, len(arguments)), arguments)
        pairs = (self.apply(self.predicate(DISTINCT, 2), list(pair)) for pair in combinations(arguments, 2))
        return reduce(lambda one, other: _combine(self.operators.both, one, other), pairs)

    def apply(self, values: Tensor, arguments: list[Variable | Table], select: _Select | None = None) -> Table:
        """Name a predicate's axes after its variables, and reduce those that an iota fills."""
        # "#" cannot occur in a variable's name.
        axes = tuple(each.name if isinstance(each, Variable) else f"#{n}" for n, each in enumerate(arguments))
        table = Table(values, axes) if len(set(axes)) == len(axes) else Table(values.diagonal(0, 1, 2), axes[:1])
        for axis, iota in zip(axes, arguments, strict=True):
            if isinstance(iota, Table):
                weight = Table(iota.values, (*iota.axes[:-1], axis))
                kept = tuple(name for name in dict.fromkeys(table.axes + weight.axes) if name != axis)
                both = table.along((*kept, axis)), weight.along((*kept, axis))
                table = Table((select or self.operators.select)(*both), kept)
        return table


def check_size(program: Node, objects: int, scenes: int = 1) -> None:
    """Refuse a program whose largest table would be too large, before it is built."""
    axes = width(program)
    if scenes * objects**axes > MAX_TABLE or axes > 20:
        raise ProgramError(
            f"the program relates {axes} of {objects} objects at once, over the limit of {MAX_TABLE:,} scores; "
            "write that part as a concept file"
        )


def execute(program: Node, world: World, operators: NeSyCoCo, held: Mapping[Node, int] | None = None) -> Execution:
    """Run a type-checked program. A relation of an object with itself is false. ``held`` gives iotas their objects."""
    check_size(program, world.present.shape[1], len(world.present))
    executor = _Executor(world, operators, held or {})
    executor.run.value = executor.table(program).values
    return executor.run
