"""Drawing line concepts. A figure is an (n, 4) array: the box of each of its lines."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import combinations

import networkx as nx
import numpy as np

from zeroc.concepts.concept import Concept, Edge
from zeroc.concepts.plan import Plan
from zeroc.concepts.symmetry import search_order
from zeroc.core.errors import UsageError
from zeroc.core.examples import Example
from zeroc.core.predicate import Predicate, Word
from zeroc.data.layout.choices import drawable, holds, settled
from zeroc.domains.boxes.definitions import BOX_RELATIONS
from zeroc.domains.lines import geometry
from zeroc.domains.lines.words import WORDS

_LATTICE, _CHOICES = 20, 12
_DRAWN = (*WORDS, Predicate("touches", 2, symmetric=True, joint=True, on=("Line",), yields=True))
#: Two lines of a figure that touch at all share a cell.
_RELATIONS = geometry.RELATIONS | {"touches": lambda a, b: gap(a, b) <= 0}


def line_plan(concept: str, library: tuple[str, ...] = ()) -> Plan:
    """Resolve a concept down to lines."""
    return drawable(concept, library, _DRAWN, "a generator of grids")


def instance_of(concept: str, library: tuple[str, ...], rng: np.random.Generator) -> tuple[Plan, np.ndarray]:
    """Make a concept's choices, and lay it out. Where one choice cannot be drawn, another is tried."""
    whole = line_plan(concept, library)
    for _ in range(_CHOICES):
        if (plan := settled(whole, rng, _DRAWN)) is whole:
            break
        with suppress(UsageError):
            return plan, lay_out(rng, plan, 150)
    return plan, lay_out(rng, plan)


def is_square(concept: str, library: tuple[str, ...]) -> bool:
    """Tell whether a concept can be drawn with lines along rows and columns."""
    with suppress(UsageError):
        return bool(instance_of(concept, library, np.random.default_rng(0)))
    return False


def extent(figure: np.ndarray) -> np.ndarray:
    """Return the box around a figure."""
    return np.concatenate([figure[:, :2].min(0), figure[:, 2:].max(0)])


def gap(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the steps from one box to another: 0 or less where they overlap."""
    return np.maximum(a[..., :2] - b[..., 2:], b[..., :2] - a[..., 2:]).max(-1)


def _compatible(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Two lines meet at a right angle, or keep a cell between them."""
    return (gap(a, b) >= 2) | ((gap(a, b) <= 0) & (geometry.horizontal(a) != geometry.horizontal(b)))


def is_clean(figure: np.ndarray) -> bool:
    """Tell whether a figure's lines are exactly the lines of its drawing."""
    long = (figure[:, 2:] - figure[:, :2]).max(1) >= 2
    return bool(long.all() and (_compatible(figure[:, None], figure) | np.eye(len(figure), dtype=bool)).all())


def satisfies(plan: Plan, figure: np.ndarray) -> bool:
    """Tell whether every term holds with the figure's lines as the plan's parts, in order."""

    def test(name: str, operands: Sequence[range]) -> bool:
        boxes = [extent(figure[own.start : own.stop]) for own in operands]
        return name == "same_color" or bool((geometry.ATTRIBUTES | _RELATIONS)[name](*boxes))  # It has one colour.

    return holds(plan, test)


def seen_to_hold(plan: Plan, example: Example) -> bool:
    """Tell whether the words for boxes still hold once a pen or a camera has moved the parts."""
    masks = [part.mask for part in example.parts[: plan.size]]
    for _, (name, negated), operands in (term for term in plan.terms if term.word.name in BOX_RELATIONS):
        points = [np.argwhere(np.any(masks[own.start : own.stop], 0)) for own in operands]
        if not all(map(len, points)) or bool(BOX_RELATIONS[name](*map(geometry.box_of, points))) == negated:
            return False
    return True


def first_that_holds(make: Callable[[], tuple[Plan | None, Example]]) -> Example:
    """Draw examples until one shows its concept, or shows none."""
    for _ in range(30):
        plan, example = make()
        if plan is None or seen_to_hold(plan, example):
            return example
    raise UsageError(f"cannot draw {example.concept}: its relations between boxes do not survive the pen or the camera")


def _ranks(figure: np.ndarray) -> np.ndarray:
    """Close up a figure, keeping only the order of its coordinates."""
    ranked = np.empty_like(figure)
    for axis in (0, 1):
        ranked[:, axis::2] = np.unique(figure[:, axis::2], return_inverse=True)[1].reshape(-1, 2)
    return ranked


def _spread(rng: np.random.Generator, figure: np.ndarray, size: np.ndarray, least: int) -> np.ndarray:
    """Space a figure's coordinates, ``least`` or more apart, so that it spans ``size`` or as little as it can."""
    spread = _ranks(figure)
    for axis in (0, 1):
        if count := spread[:, axis::2].max():
            gaps = least + rng.multinomial(max(0, size[axis] - least * count), rng.dirichlet(np.full(count, 2.0)))
            spread[:, axis::2] = np.cumsum([0, *gaps])[spread[:, axis::2]]
    return spread


def turn(rng: np.random.Generator, figure: np.ndarray) -> np.ndarray:
    """Rotate and mirror a figure at random, keeping its corner at the origin."""
    corners = figure.reshape(-1, 2, 2)[:, :, rng.permutation(2)] * rng.choice([-1, 1], 2)
    return (np.sort(corners, 1) - corners.min((0, 1))).reshape(-1, 4)


def stretch(rng: np.random.Generator, figure: np.ndarray, sides: tuple[int, int]) -> np.ndarray:
    """Give a figure a height and a width from ``sides``, where it can be that small; orders are kept."""
    size = rng.integers(sides[0] - 1, sides[1], 2)
    for _ in range(6):
        if is_clean(stretched := _spread(rng, figure, size, 1)):
            return stretched
    return _spread(rng, figure, size, 2)


@cache
def _boxes(side: int) -> np.ndarray:
    """Return every box on a lattice of even coordinates."""
    boxes = 2 * np.indices((side,) * 4).reshape(4, -1).T
    return boxes[(boxes[:, :2] <= boxes[:, 2:]).all(1) & (boxes[:, :2] < boxes[:, 2:]).any(1)]


def _attempt(
    rng: np.random.Generator, plan: Plan, pieces: list[np.ndarray | None], side: int, stray_joints: bool
) -> np.ndarray | None:
    """Place the slots one by one, each in a random box that suits those before it."""
    sizes = [np.zeros(2) if piece is None else 2 * extent(piece)[2:] for piece in pieces]
    placed: dict[int, np.ndarray] = {}
    ways = {"inside": 1, "encloses": -1}
    nesting = nx.DiGraph(
        (a, b)[:: ways[word.name]] for a, word, b, negated in plan.links if word.name in ways and not negated
    )
    # Contents go first, near the middle, so that what encloses them can be drawn around them.
    for slot in sorted(search_order(plan), key=lambda slot: len(nx.ancestors(nesting, slot)) if slot in nesting else 0):
        boxes, piece = _boxes(side), pieces[slot]
        span = boxes[:, 2:] - boxes[:, :2]
        boxes = boxes[(span == 0).any(1) if piece is None else (span >= sizes[slot]).all(1)]
        for name, negated in plan.slots[slot].attributes:
            boxes = boxes[geometry.ATTRIBUTES[name](boxes) != negated]
        joined = set()
        for first, predicate, second, negated in plan.links:
            other = first + second - slot
            if slot in (first, second) and other in placed and predicate.name in _RELATIONS:
                pair = (boxes, extent(placed[other]))
                boxes = boxes[_RELATIONS[predicate.name](*(pair if first == slot else pair[::-1])) != negated]
                joined |= {other} if predicate.joint and not negated else set()
        sprawl = (boxes[:, 2:] - boxes[:, :2] + 2).prod(1) / 8 + np.abs(boxes - side).sum(1) / 6
        for box in boxes[np.argsort((plan.levels > 1) * sprawl - rng.gumbel(size=len(boxes)))[:60]]:
            lines = (
                box[None]
                if piece is None
                else 2 * _spread(rng, piece, (box[2:] - box[:2]) // 2, 1) + np.tile(box[:2], 2)
            )
            if all(
                (
                    _compatible(lines[:, None], others)
                    if other in joined or stray_joints
                    else gap(lines[:, None], others) >= 2
                ).all()
                for other, others in placed.items()
            ):
                placed[slot] = lines
                break
        else:
            return None
    return np.concatenate([placed[slot] for slot in range(len(pieces))])


def lay_out(rng: np.random.Generator, plan: Plan, attempts: int = 1500) -> np.ndarray:
    """Find a figure on which the plan holds. Its lines meet only where the plan says so, if that can be done."""
    nested = plan.levels > 1
    if any(term.word == Word("same_color", True) for term in plan.terms):
        raise UsageError(f"cannot draw {plan.name}: its parts must differ in colour, and a figure has one")
    for attempt in range(attempts // (15 if nested else 1)):
        if attempt % 10 == 0:
            pieces = [
                _ranks(lay_out(rng, kind, attempts)) if isinstance(kind, Plan) else None for _, kind, _ in plan.slots
            ]
        most = sum(1 if piece is None else 1 + int(piece.max()) for piece in pieces) + 1
        side = min(_LATTICE, most + 4 if nested else int(rng.integers(3, max(4, most + 1) + 1)))
        figure = _attempt(rng, plan, pieces, side, stray_joints=not nested and attempt > attempts * 0.8)
        if figure is not None and satisfies(plan, figure):
            return figure - np.tile(extent(figure)[:2], 2)
    raise UsageError(f"cannot draw {plan.name}: no arrangement of lines was found on which all its relations hold")


def random_figure(rng: np.random.Generator, lines: int) -> np.ndarray:
    """Grow a connected figure, one line at a time."""
    while True:
        boxes = _boxes(int(rng.integers(3, 6)))
        boxes = boxes[geometry.horizontal(boxes) | geometry.vertical(boxes)]
        figure = boxes[rng.integers(len(boxes), size=1)]
        while len(figure) < lines:
            fits = _compatible(boxes[:, None], figure).all(1) & (gap(boxes[:, None], figure) <= 0).any(1)
            if not fits.any():
                break
            figure = np.concatenate([figure, boxes[fits][rng.integers(fits.sum(), size=1)]])
        else:
            return figure


def signature(figure: np.ndarray, name: str) -> Concept:
    """Describe a figure in full: for each pair, every line relation or its negation."""
    edges = []
    for one, other in combinations(range(len(figure)), 2):
        same_way = geometry.horizontal(figure[one]) == geometry.horizontal(figure[other])
        words = (
            [("parallel", 1), ("faces", 1)]
            if same_way
            else [("perp_edge", 1), ("crosses", 1), ("ends_on", 1), ("ends_on", -1)]
        )
        found = [
            (word, (one, other)[::way], bool(geometry.RELATIONS[word](*figure[[one, other][::way]])))
            for word, way in words
        ]
        true = [item for item in found if item[2]]
        edges += [
            Edge(f"line{a}", Word(word, not holds), f"line{b}")
            for word, (a, b), holds in (found if same_way else true or found)
        ]
    return Concept(name, {f"line{n}": (Word("Line"),) for n in range(len(figure))}, tuple(edges))


def look_alike(rng: np.random.Generator, plan: Plan, figure: np.ndarray) -> np.ndarray:
    """Spoil a figure a little: the same parts wrongly arranged, or a line moved, added or removed."""
    for _ in range(200):
        try:
            spoiled = lay_out(rng, _rearranged(rng, plan), 150) if plan.levels > 1 else _nudged(rng, 4 * _ranks(figure))
        except UsageError:
            continue
        if len(spoiled) and is_clean(spoiled) and (len(spoiled) != len(figure) or not satisfies(plan, spoiled)):
            return spoiled
    raise UsageError(f"cannot draw a look-alike of {plan.name}")


def _nudged(rng: np.random.Generator, figure: np.ndarray) -> np.ndarray:
    line = rng.integers(len(figure))
    change = rng.random()
    if change < 0.1:
        return np.delete(figure, line, 0)
    if change < 0.25:
        start = (figure[line, :2] + figure[line, 2:]) // 2
        ends = np.sort([start, start + rng.choice([-2, 2]) * (figure[line, :2] == figure[line, 2:])], 0)
        return np.concatenate([figure, ends.reshape(1, 4)])
    axis = int(geometry.horizontal(figure[line]))
    ends = figure[line, axis::2]
    moved = rng.integers(2)
    ends[moved] = 2 * ends[1 - moved] - ends[moved] if change < 0.5 else ends[moved] + rng.choice([-2, 2])
    ends.sort()
    return figure


def _rearranged(rng: np.random.Generator, plan: Plan) -> Plan:
    """Take a part out of another, or put one in, at a random level."""
    deeper = [n for n, slot in enumerate(plan.slots) if isinstance(slot.kind, Plan) and slot.kind.levels > 1]
    if deeper and rng.random() < 0.5:
        slots, chosen = list(plan.slots), rng.choice(deeper)
        inner = slots[chosen].kind
        assert isinstance(inner, Plan)
        slots[chosen] = slots[chosen]._replace(kind=_rearranged(rng, inner))
        return Plan(plan.name, tuple(slots), plan.links)
    chosen = rng.integers(max(1, len(plan.links)))
    links = [link._replace(negated=not link.negated) if n == chosen else link for n, link in enumerate(plan.links)]
    return Plan(plan.name, plan.slots, tuple(links))
