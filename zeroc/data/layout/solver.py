"""Laying out any concept over the words for strokes.

Parts are added one by one to many random tries, each of which then descends on the misses of the concept's words.
What comes out is checked against the words' definitions.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from zeroc.concepts.plan import Plan
from zeroc.concepts.symmetry import search_order
from zeroc.core.errors import UsageError
from zeroc.data.layout import misses
from zeroc.data.layout.choices import drawable, holds, settled
from zeroc.data.layout.misses import Placed, over
from zeroc.data.strokes.shapes import POINTS, are_two
from zeroc.domains.strokes.definitions import Figure, Stroke, Tolerances, logits_of
from zeroc.domains.strokes.skeleton import length_of
from zeroc.domains.strokes.words import WORDS

#: The tries at once, the steps that each takes for a part, and the times that all this is begun afresh.
_TRIES, _STEPS, _ROUNDS = 20, 9, 4
#: The times that a concept's choices are made afresh.
_CHOICES = 5
#: The numbers that place a part: x and y, the log of its size, its turn, and an arc's bend.
_NUMBERS = 5
_OF_BOXES = ("inside", "encloses", "non_overlap")
#: The points that stand for a stroke while it is placed.
_ROUGH = {"Line": 2, "Arc": 13, "Circle": 17}


class Layout(NamedTuple):
    """A plan with its choices made, and its strokes in the order of its primitive parts."""

    plan: Plan
    figure: Figure


def _path(kind: str, bend: np.ndarray, count: int) -> np.ndarray:
    """Return the (tries, count) points of a stroke about 1 across. An arc turns by 90 to 230 degrees."""
    along = np.linspace(-0.5, 0.5, count) + 0j * bend[:, None]
    if kind == "Line":
        return along
    turn = 2 * np.pi if kind == "Circle" else 2.8 + 1.2 * np.tanh(bend[:, None])
    path = np.exp(1j * turn * along) / (2 * np.sin(np.minimum(turn, np.pi) / 2))
    return path - path[:, kind == "Circle" :].mean(1, keepdims=True)


def _moved(points: np.ndarray, numbers: np.ndarray, turns: bool = True) -> np.ndarray:
    x, y, size, turn = numbers.T[:4, :, None]
    return x + 1j * y + points * np.exp(size.clip(-3, 3) + 1j * turn * turns)


def _placed(kind: str, paths: Sequence[np.ndarray]) -> Placed:
    """Take the (tries, points) paths of some strokes as one part."""
    starts, stops = (np.concatenate([path[:, own] for path in paths], 1) for own in (slice(-1), slice(1, None)))
    return Placed(kind, starts, stops)


def _rough(figure: Figure) -> list[np.ndarray]:
    return [path[None, np.linspace(0, POINTS - 1, _ROUGH[kind]).round().astype(int)] for kind, path in figure]


def shows(plan: Plan, figure: Figure) -> bool:
    """Tell whether a plan holds of a figure: by the definitions, or between groups of strokes by the misses."""
    every, shortest = np.concatenate([each.path for each in figure]), min(length_of(each.path) for each in figure)
    scale = max(36 / max(np.ptp(every.real), np.ptp(every.imag)), 11 / shortest)
    strokes = [Stroke(kind, scale * path) for kind, path in figure]
    tables = logits_of(strokes, Tolerances())

    def test(name: str, operands: Sequence[range]) -> bool:
        if all(len(each) == 1 for each in operands):
            return bool(tables[name][tuple(each.start for each in operands)] > 0)
        groups = [_placed("", _rough(figure[each.start : each.stop])) for each in operands]
        return bool(misses.miss(name, False, groups)[0] < (0.02 if name == "touches" else 0.22))

    return holds(plan, test) and all(are_two(one, other, 1, 0) for one, other in combinations(strokes, 2))


class _Problem:
    """One level of a plan. A sub-concept is laid out first, and then only moved and scaled."""

    def __init__(self, rng: np.random.Generator, plan: Plan) -> None:
        self.rng, self.plan, self.order = rng, plan, list(search_order(plan))
        self.groups = {n: _figure(rng, slot.kind) for n, slot in enumerate(plan.slots) if isinstance(slot.kind, Plan)}
        joints = (link for link in plan.links if link.predicate.joint or link.predicate.name == "touches")
        self.joined = {frozenset((link.first, link.second)) for link in joints if not link.negated}
        #: What each part's size is drawn towards, so that figures differ.
        self.sizes = rng.normal(0, 0.2, len(plan.slots))

    def _part(self, slot: int, numbers: np.ndarray) -> Placed:
        if group := self.groups.get(slot):
            return _placed("", [_moved(path, numbers, False) for path in _rough(group)])
        kind = self.plan.slots[slot].kind.name
        return _placed(kind, [_moved(_path(kind, numbers[:, 4], _ROUGH[kind]), numbers)])

    def _misses(self, tries: np.ndarray, tidy: float) -> Iterator[np.ndarray]:
        """Yield each miss of the parts so far. ``tidy`` weighs what is only preferred."""
        parts = {slot: self._part(slot, own) for slot, own in zip(self.order, tries.swapaxes(0, 1), strict=False)}
        for (slot, part), numbers in zip(parts.items(), tries.swapaxes(0, 1), strict=True):
            size, others = numbers[:, 2], [each for each in parts.values() if each is not part]
            yield over(-size - (0 if slot in self.groups else 0.6))
            yield tidy * np.hypot(
                0.25 * (size - self.sizes[slot]) * (slot not in self.groups), 0.04 * np.abs(part.centre)
            )
            for name, negated in self.plan.slots[slot].attributes:
                if name != "loose":
                    yield misses.miss(name, negated, [part])
                elif len(parts) == len(self.order):
                    yield misses.loose(part, others, negated)
        for first, word, second, negated in self.plan.links:
            if first in parts and second in parts:
                pair = parts[first], parts[second]
                yield misses.miss(word.name, negated, pair)
                if tidy and word.name in ("ends_on", "crosses") and pair[0].kind == pair[1].kind == "Line":
                    yield tidy * 0.25 * misses.miss("perpendicular", False, pair)
        for (one, a), (other, b) in combinations(parts.items(), 2):
            yield from [2 * misses.hidden(a, b)] if a.kind and b.kind else []
            if tidy and frozenset((one, other)) not in self.joined:
                yield tidy * 0.4 * over(0.35 - misses.apart(a, b))

    def _descended(self, tries: np.ndarray, tidy: float, steps: int) -> tuple[np.ndarray, np.ndarray]:
        """Take Levenberg-Marquardt steps on (tries, parts, numbers). Return them with their costs, the best first."""
        count, size = len(tries), tries[0].size
        nudges = 1e-5 * np.eye(size + 1, size, -1).reshape(-1, *tries.shape[1:])

        def missed(own: np.ndarray) -> np.ndarray:
            return np.stack(list(self._misses(own, tidy)), 1)

        damping, cost = np.full(count, 0.05), (missed(tries) ** 2).sum(1)
        for _ in range(steps):
            found = missed((tries[:, None] + nudges).reshape(-1, *tries.shape[1:])).reshape(count, size + 1, -1)
            slopes = ((found[:, 1:] - found[:, :1]) / 1e-5).clip(-20, 20)
            normal = slopes @ slopes.swapaxes(1, 2) + damping[:, None, None] * np.eye(size)
            moved = tries - np.linalg.solve(normal, slopes @ found[:, 0, :, None]).reshape(tries.shape)
            better = (after := (missed(moved) ** 2).sum(1)) < cost
            tries, cost = np.where(better[:, None, None], moved, tries), np.where(better, after, cost)
            damping *= np.where(better, 0.4, 5)
        return tries[np.argsort(cost)], np.sort(cost)

    def figures(self) -> Iterator[tuple[int, Figure]]:
        """Yield the layouts of the tries that ended best, each with the number of its contacts that are not stated."""
        rng, tries = self.rng, np.zeros((1, 0, _NUMBERS))
        for _ in self.order:
            kept = tries[(min(len(tries), 8) * rng.random(_TRIES) ** 2).astype(int)]
            fresh = rng.normal(0, (0.6, 0.6, 0.25, 9, 0.6), (_TRIES, 1, _NUMBERS))
            tries = self._descended(np.concatenate([kept, fresh], 1), 1, _STEPS)[0]
        tries = self._descended(tries[:4], 0.3, _STEPS)[0]
        for numbers, cost in zip(*self._descended(tries, 0, 2 * _STEPS), strict=True):
            if cost < 2e-4:
                placed = sorted(zip(self.order, numbers[:, None], strict=True), key=lambda each: each[0])
                parts = [self._part(slot, own) for slot, own in placed]
                pairs = (pair for pair in combinations(range(len(parts)), 2) if frozenset(pair) not in self.joined)
                stray = sum(misses.apart(parts[one], parts[other])[0] < 0.1 for one, other in pairs)
                yield int(stray), [stroke for slot, own in placed for stroke in self._strokes(slot, own)]

    def _strokes(self, slot: int, numbers: np.ndarray) -> Figure:
        if group := self.groups.get(slot):
            return [Stroke(kind, _moved(path[None], numbers, False)[0]) for kind, path in group]
        kind = self.plan.slots[slot].kind.name
        return [Stroke(kind, _moved(_path(kind, numbers[:, 4], POINTS), numbers)[0])]


def turned(figure: Figure, turn: complex) -> Figure:
    """Turn and scale a figure about its centre."""
    centre = np.mean([each.path.mean() for each in figure])
    return [Stroke(kind, (path - centre) * turn) for kind, path in figure]


def is_upright(plan: Plan) -> bool:
    """Tell whether a turn could spoil an instance, by a direction or by the boxes of its parts."""
    return any(word.name in plan.scored and ("turn" not in word.survives or word.name in _OF_BOXES) for word in WORDS)


def _figure(rng: np.random.Generator, plan: Plan) -> Figure:
    """Lay a settled plan out, with its first line level or upright if the plan allows."""
    found = list[tuple[int, Figure]]()
    for _ in range(_ROUNDS):
        for stray, figure in _Problem(rng, plan).figures():
            way = next((path[-1] - path[0] for kind, path in figure if kind == "Line"), 1)
            poses = (turned(figure, turn) for turn in (abs(way) / way * 1j ** rng.integers(4), 1))
            found += [(stray, own) for own in islice((each for each in poses if shows(plan, each)), 1)]
            if found and not found[-1][0]:
                return found[-1][1]
    if found:
        return min(found, key=lambda each: each[0])[1]
    raise UsageError(f"cannot draw {plan.name}: no arrangement of strokes was found on which all its relations hold")


def lay_out(concept: str, library: tuple[str, ...], rng: np.random.Generator) -> Layout:
    """Draw one instance of a concept. Where one choice cannot be drawn, another is tried."""
    whole = drawable(concept, library, WORDS, "a generator of strokes")
    for _ in range(_CHOICES - 1):
        with suppress(UsageError):
            return Layout(plan := settled(whole, rng, WORDS), _figure(rng, plan))
    return Layout(plan := settled(whole, rng, WORDS), _figure(rng, plan))
