"""Training scenes in space: bars and plates, alone and in pairs, thrown together and sampled as points."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.spatial.transform import Rotation

from zeroc.core.examples import Example, Generator, TruePart
from zeroc.core.settings import Span
from zeroc.core.solid import upright_frame
from zeroc.data.placement import log_uniform
from zeroc.data.space import stock
from zeroc.data.space.stock import Stock
from zeroc.domains.space.cells import CELLS_ACROSS
from zeroc.domains.space.definitions import SpacePart, Spine, logits_of, slant
from zeroc.domains.space.domain import Space
from zeroc.domains.space.volume import size_of

_KINDS = ("Line", "Arc", "Circle", "Plate")
_SQUARE_TURNS = Rotation.create_group("O").as_matrix()
#: The most points of an example.
_MOST_POINTS = 9000
#: The greatest half thickness of a part, and the side of the cube that figures fall in; both in cells.
_THICKEST, _ROOM = 2.3, 22


@dataclass(frozen=True)
class SpaceExample(Example):
    """A cloud in cells, with y up. Its ``marks`` are matter that is no part."""

    marks: tuple[Spine, ...] = ()


def _about(axis: int, angle: float) -> np.ndarray:
    return Rotation.from_rotvec(angle * np.eye(3)[axis]).as_matrix()


def _any_turn(rng: np.random.Generator) -> np.ndarray:
    return Rotation.from_quat(rng.normal(size=4)).as_matrix()


def _square_turn(rng: np.random.Generator) -> np.ndarray:
    """Turn by right angles, exactly or nearly."""
    wobble = np.radians(rng.choice([0, 0, 0, 4, 12])) * rng.normal(size=3)
    return Rotation.from_rotvec(wobble).as_matrix() @ rng.choice(_SQUARE_TURNS)


def _anchor(rng: np.random.Generator, spine: Spine) -> np.ndarray:
    """Choose where a part is joined: at an end, a corner or the rim; anywhere; or at its centre."""
    draw, points = rng.random(), spine.points
    if draw > (0.7 if spine.kind == "Circle" else 0.93):
        return spine.centre
    if draw > 0.68 or spine.kind == "Circle":
        return rng.choice(points)
    if spine.ends:
        inward = rng.choice(spine.ends)
        return points[inward] + (points[inward] - spine.centre) / spine.length * spine.radius * rng.uniform(0, 2)
    return points[(points @ rng.normal(size=3)).argmax()] if draw < 0.35 else rng.choice(points[spine.to_end < 0.8])


def _are_two(a: Spine, b: Spine) -> bool:
    """Tell whether two parts can be told apart: neither lies mostly in the other, nor carries it straight on."""
    reach = a.radius + b.radius + 1.2
    buried = max((other.tree.query(own.points[::3])[0] < reach).mean() for own, other in ((a, b), (b, a)))
    carried_on = buried and a.kind == b.kind and a.kind in ("Line", "Plate") and slant(a, b) < 28
    return buried < (0.55 if {a.kind, b.kind} == {"Line", "Plate"} else 0.4) and not carried_on


def _pose(rng: np.random.Generator, parts: list[Stock]) -> tuple[np.ndarray, np.ndarray]:
    """Draw a turn and a shift for a figure. Many are square to up, and many stand on one floor."""
    turn = _square_turn(rng) if rng.random() < 0.6 else _any_turn(rng)
    turn = _about(0, rng.uniform(0, 2 * np.pi) * (rng.random() < 0.4)) @ turn
    corners = np.concatenate([each.spine.moved(turn).box for each in parts])
    low, high = corners.min(0), corners.max(0)
    shift = rng.uniform(-1, 1, 3) * (_ROOM - high + low).clip(2) / 2 - (low + high) / 2
    if rng.random() < 0.55:
        shift[0] = _ROOM / 2 - high[0] - rng.choice([0, rng.uniform(0, 3)])
    return turn, shift


class SpacePairs(Generator):
    """Each figure is one part, or two. Figures fall where they may, so some touch by accident. Sizes are in cells."""

    domain = Space

    generator: Literal["space-pairs"] = "space-pairs"
    figures: tuple[int, int] = (1, 5)
    #: The shares of lines, arcs, circles and plates.
    kinds: tuple[float, float, float, float] = (0.52, 0.11, 0.09, 0.28)
    size: Span = (5.0, 24.0)
    #: Half the thickness of a bar.
    radius: Span = (0.1, 2.2)
    #: The distance between points.
    spacing: Span = (0.22, 0.75)
    #: The shares of the parts with stubs; of the scenes with noise, and of those made of voxels.
    stubs: float = 0.25
    noisy: float = 0.25
    voxels: float = 0.2

    def _part(self, rng: np.random.Generator, kind: str, size: float, radius: float) -> Stock:
        if kind == "Line":
            return stock.line(rng, size, radius)
        return stock.plate(rng, size) if kind == "Plate" else stock.curve(rng, kind, size, radius)

    def _spanning(self, rng: np.random.Generator, first: Stock, radius: float) -> Stock:
        """Make a bar with both ends on a part: a chord of a curve, or else a bow."""
        spine = first.spine
        start, stop = spine.points[spine.ends] if spine.ends and rng.random() < 0.5 else rng.choice(spine.points, 2)
        if spine.kind == "Circle" and rng.random() < 0.5:
            stop = 2 * spine.centre - start
        chord = complex(*(stop - start)[:2]) + 1e-3
        if spine.kind in ("Arc", "Circle") and rng.random() < 0.8:
            second = stock.line(rng, max(abs(chord), 4), radius)
        else:
            path = np.exp(1j * np.linspace(0, rng.uniform(2, 4.5), 48)) - 1
            second = stock.bar(rng, "Arc", path / path[-1] * max(abs(chord), 6), min(radius, 0.8))
        lift = rng.uniform(0.5, 2.6) if spine.kind == "Plate" else rng.choice([0, np.pi])
        return second.moved(_about(2, float(np.angle(chord))) @ _about(0, lift), start)

    def _joined(self, rng: np.random.Generator, first: Stock, kind: str, size: float, radius: float) -> Stock:
        """Set a second part against the first, near it or within it."""
        if rng.random() < (0.35 if first.spine.kind in ("Circle", "Arc") else 0.04):
            return self._spanning(rng, first, radius)
        within = first.spine.kind in ("Circle", "Arc") and rng.random() < 0.3
        second = self._part(
            rng, kind, max(4.5, first.spine.length * rng.uniform(0.08, 0.25)) if within else size, radius
        )
        flat = _about(2, rng.uniform(0, 2 * np.pi))
        if within:
            return second.moved(flat, first.spine.centre - flat @ second.spine.centre + rng.normal(0, [1.5, 1.5, 0.3]))
        if rng.random() < 0.14:
            turn = Rotation.from_rotvec(rng.choice([0, 0.15]) * rng.normal(size=3)).as_matrix()
            return second.moved(turn, first.spine.centre - second.spine.centre + rng.normal(0, 5, 3))
        turn = (_square_turn(rng), flat, _any_turn(rng))[rng.choice(3, p=[0.5, 0.3, 0.2])]
        miss = rng.choice([0, 0.4, 2.2], p=[0.55, 0.25, 0.2]) * rng.normal(size=3)
        return second.moved(turn, _anchor(rng, first.spine) - turn @ _anchor(rng, second.spine) + miss)

    def _figure(self, rng: np.random.Generator, largest: float) -> list[Stock]:
        kinds = rng.choice(_KINDS, 2, p=np.divide(self.kinds, sum(self.kinds))).tolist()
        sizes = [rng.uniform(self.size[0] ** 0.5, largest**0.5) ** 2 for _ in kinds]
        radii = [log_uniform(rng, self.radius) for _ in kinds]
        if "Plate" in kinds and "Line" in kinds and rng.random() < 0.5:  # A short stout bar is the hardest to see.
            sizes[kinds.index("Line")] = rng.uniform(self.size[0], 10)
            radii[kinds.index("Line")] = rng.uniform(0.2, 1.4)
        for pair, alike in ((sizes, 0.3), (radii, 0.6)) if kinds.count("Plate") != 1 else ():
            pair[1] = pair[0] if rng.random() < alike else pair[1]
        first = self._part(rng, kinds[0], sizes[0], radii[0])
        for _ in range(6 if rng.random() < 0.9 else 0):
            second = self._joined(rng, first, kinds[1], sizes[1], radii[1])
            if _are_two(first.spine, second.spine):
                return [first, second]
        return [first]

    def _stubs(self, rng: np.random.Generator, spine: Spine) -> list[Stock]:
        """Put lumps that are too short to be bars at one place on a part."""
        place, radius = _anchor(rng, spine), min(1.0, max(0.2, spine.radius))
        count = rng.integers(1, 4) if rng.random() < self.stubs else 0
        paths = (np.array([0j, rng.uniform(1, 2.3) + radius]) for _ in range(count))
        return [stock.bar(rng, "Arc", path, radius).moved(_any_turn(rng), place) for path in paths]

    def _scene(self, rng: np.random.Generator) -> list[tuple[int, Stock]]:
        """Return each piece with the number of its figure, or -1 for a stub."""
        count, found = rng.integers(self.figures[0], self.figures[1] + 1), list[tuple[int, Stock]]()
        for number in range(count):
            parts = self._figure(rng, self.size[1] * (1 if count < 3 else 0.8))
            pieces = [*parts, *(stub for part in parts for stub in self._stubs(rng, part.spine))]
            for _ in range(4):
                turn, shift = _pose(rng, parts)
                placed = [each.spine.moved(turn, shift) for each in parts]
                if all(_are_two(own, other.spine) for own in placed for figure, other in found if figure >= 0):
                    found += [(number if each in parts else -1, each.moved(turn, shift)) for each in pieces]
                    break
        return found

    def _sensed(self, rng: np.random.Generator, points: np.ndarray) -> np.ndarray:
        """Leave the points exact, or give them a scanner's noise, or move each to a face of its voxel."""
        if rng.random() < self.voxels:
            side, offset = rng.uniform(0.35, 0.6), rng.uniform(-0.5, 0.5, points.shape)
            return side * (np.rint(points / side) + offset / np.abs(offset).max(1, keepdims=True) / 2)
        return points + rng.normal(0, rng.uniform(0, 0.14) * (rng.random() < self.noisy), points.shape)

    def draw(self, rng: np.random.Generator) -> SpaceExample:
        while True:  # A small scene is enlarged, and a part that is then too thick would be a box.
            figures, pieces = zip(*self._scene(rng), strict=True)
            scale = CELLS_ACROSS / size_of(np.concatenate([each.spine.points for each in pieces]))
            if scale * max(each.spine.radius for each in pieces) < _THICKEST:
                break
        density = (scale / log_uniform(rng, self.spacing)) ** 2
        clouds = [each.surface(rng, density) for each in pieces]
        piece = np.repeat(np.arange(len(pieces)), list(map(len, clouds)))
        kept = rng.permutation(len(piece))[:_MOST_POINTS]
        points, piece = np.concatenate(clouds)[kept], piece[kept]
        scale = CELLS_ACROSS / size_of(points)
        spines = [each.spine.moved(np.eye(3), scale=scale) for each in pieces]
        parts: list[TruePart] = []
        for number, (figure, spine) in enumerate(zip(figures, spines, strict=True)):
            if figure >= 0:
                parts.append(SpacePart(spine.kind, piece == number, np.zeros(4, int), figure, spine=spine))
        marks = tuple(spine for figure, spine in zip(figures, spines, strict=True) if figure < 0)
        cloud = self._sensed(rng, scale * points) @ upright_frame("y")
        return SpaceExample(cloud, parts, notes={"unlabelled": True}, marks=marks)

    def tables(self, example: Example) -> Mapping[str, np.ndarray]:
        assert isinstance(example, SpaceExample)
        spines = [part.spine for part in example.parts if isinstance(part, SpacePart)]
        heights = example.image[:, 1] - example.image[:, 1].min()
        return logits_of(
            spines, example.marks, [heights[part.mask].min(initial=CELLS_ACROSS) for part in example.parts]
        )
