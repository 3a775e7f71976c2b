"""Drawings: ideal lines, written by an unsteady pen or set in type, and then scanned."""

from functools import partial
from itertools import chain, permutations
from typing import Literal

import numpy as np
from PIL import Image, ImageDraw
from pydantic import Field
from scipy import ndimage

from zeroc.concepts.plan import Plan
from zeroc.core.errors import UsageError
from zeroc.core.examples import Example, TruePart
from zeroc.core.settings import IntSpan, Span
from zeroc.data.layout import lattice
from zeroc.data.loose_pairs import LineGenerator
from zeroc.data.placement import between
from zeroc.data.strokes.doodles import Doodles
from zeroc.domains.boxes.definitions import without_colour
from zeroc.domains.lines import geometry
from zeroc.domains.lines.geometry import DEFINITIONS
from zeroc.legacy.drawing import Drawing

#: Lengths are in units, of which a figure spans about 28. A unit has this many pixels, each sampled 2 x 2.
_PIXELS, _POINTS = 3, 17


def _pair(rng: np.random.Generator, room: int, pen: float) -> np.ndarray:
    """Draw the boxes of a line, a corner, a tee or a cross."""
    kind, least = rng.choice(4, p=[0.14, 0.37, 0.37, 0.12]), int(6 + pen)
    height, width = (least + int(max(0, min(room, 30) - least) * rng.random() ** 1.4) for _ in range(2))
    width, height = max(width, (least + 5) * (kind >= 2)), max(height, (least + 5) * (kind == 3))
    margin = 3 + pen / 2

    def along(length: int) -> int:
        return round(float(np.clip(length * (0.17 + 0.66 * rng.beta(1.6, 1.6)), margin, length - margin)))

    row, column = along(height) if kind == 3 else 0, along(width) if kind >= 2 else 0
    return lattice.turn(rng, np.array([[row, 0, row, width], [0, column, height, column]])[: 1 + (kind > 0)])


def _evened(figure: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Space a figure's rows and columns about evenly, as people do, over 28 units."""
    even, sides = np.empty_like(figure), rng.permutation([28, rng.uniform(14, 28)])
    for axis in (0, 1):
        values, rank = np.unique(figure[:, axis::2], return_inverse=True)
        steps = np.cumsum([0, *rng.uniform(0.7, 1.3, len(values) - 1)])
        even[:, axis::2] = (steps / max(1e-9, steps[-1]) * sides[axis]).round()[rank.reshape(-1, 2)]
    return even


class Strokes(LineGenerator):
    """Without ``concepts``, lone strokes and pairs of strokes that keep clear of each other."""

    domain = Drawing
    # Two cells side by side would not do: the arms of a Z that overshoot their corners would face each other.
    definitions = DEFINITIONS | {"faces": without_colour(partial(geometry.faces, share=0.5))}

    generator: Literal["strokes"] = "strokes"
    #: Names or files. If there are any, each example is one drawing of one of them.
    concepts: tuple[str, ...] = ()
    library: tuple[str, ...] = ()
    side: IntSpan = (26, 38)
    figures: IntSpan = (1, 5)
    #: The share of examples that are set in type, with square ends and no tremor.
    printed: float = Field(default=0.25, ge=0, le=1)
    #: The width of a pen, and of type.
    pen: Span = (0.6, 3.0)
    weight: Span = (0.8, 6.0)
    #: How untidy a hand is: it scales wobble, slant, curvature, and gaps and overshoot at joints.
    untidy: Span = (0.2, 1.3)
    #: The chance of a hook at a stroke's end, and of a tick or a blot on its side.
    hooks: float = Field(default=0.3, ge=0, le=1)
    ticks: float = Field(default=0.35, ge=0, le=1)
    noise: Span = (0, 12)

    def draw(self, rng: np.random.Generator) -> Example:
        """Write the figures, and again if the concept has not survived that."""
        return lattice.first_that_holds(lambda: self._attempt(rng))

    def _freehand(self, concept: str, pen: float, untidy: float, rng: np.random.Generator) -> Example:
        """Write a concept that has slants or curves."""
        width = _PIXELS * min(pen, 2.0)
        hand = Doodles(library=self.library, side=(84, 84), pen=(width, width), untidy=(untidy, untidy))
        return hand.show(concept, rng)

    def _attempt(self, rng: np.random.Generator) -> tuple[Plan | None, Example]:
        printed = rng.random() < self.printed
        pen = (
            rng.uniform(*self.weight) if printed else rng.triangular(self.pen[0], sum(self.pen) / 2, self.pen[1] + 1e-9)
        )
        plan = None
        if self.concepts:
            concept, pen, side = self.concepts[rng.integers(len(self.concepts))], min(pen, 4.0), 28
            try:
                plan, figure = lattice.instance_of(concept, self.library, rng)
            except UsageError:
                return None, self._freehand(concept, pen, 0.0 if printed else rng.uniform(*self.untidy), rng)
            unturned = _evened(figure, rng)
            poses = chain((_evened(lattice.turn(rng, figure), rng) for _ in range(40)), [unturned])
            figures = [
                next((pose for pose in poses if lattice.satisfies(plan, pose)), figure * max(1, side // figure.max()))
            ]
        else:
            side = max(20, between(rng, self.side))
            figures = self._scatter(rng, side, pen)
        untidy, size = 0.0 if printed else rng.uniform(*self.untidy), 2 * _PIXELS * (side + 20)
        lean = rng.normal(0, 0.06 * untidy, (2, 2)) + printed * np.array([[0, 0], [rng.choice([0, 0, 0.2, -0.2]), 0]])
        parts, inks = [], list[np.ndarray]()
        for number, figure in enumerate(figures):
            ticks = 0.0 if plan else self.ticks
            paths = _set_in_type(figure, pen, ticks, rng) if printed else self._written(figure, pen, untidy, rng)
            masks = [
                _inked(2 * _PIXELS * ((path - side / 2) @ (np.eye(2) + lean).T) + size / 2, size, width)
                for path, width in paths
            ]
            ink = np.max(masks, 0)
            if inks and (ndimage.maximum_filter(ink > 0.3, 3 * _PIXELS) & (np.max(inks, 0) > 0.3)).any():
                continue
            inks.append(ink)
            parts += [TruePart("Line", mask > 0.3, box, number) for mask, box in zip(masks, figure, strict=False)]
        image = self._scanned(np.max(inks, 0), rng)
        if plan is None:
            return None, Example(image, parts)
        return plan, Example(image, parts, plan.name, inks[0] > 0.5, tuple(name for name, _ in plan.leaves))

    def _scatter(self, rng: np.random.Generator, side: int, pen: float) -> list[np.ndarray]:
        """Place pairs, by preference as close to the others as they may come."""
        figures: list[np.ndarray] = []
        wanted = max(1, min(between(rng, self.figures), round(9 / pen)))
        for _ in range(8 * wanted):
            figure = _pair(rng, side, pen)
            tried = figure + np.tile(rng.integers(np.maximum(1, side + 1 - figure.max(0)[2:]), size=(30, 1, 2)), 2)
            gaps = lattice.gap(tried[:, :, None], np.concatenate(figures)).min((1, 2)) if figures else np.full(30, 99)
            if (clear := np.flatnonzero(gaps >= 3.5 + pen)).size:
                figures.append(tried[clear[gaps[clear].argmin()] if rng.random() < 0.6 else clear[0]])
            if len(figures) == wanted:
                break
        return figures

    def _written(
        self, figure: np.ndarray, pen: float, untidy: float, rng: np.random.Generator
    ) -> list[tuple[np.ndarray, float]]:
        """Return each stroke's path and width, and then those of the ticks, which are part of no line."""
        axis = geometry.horizontal(figure).astype(int)
        ends = np.take_along_axis(figure, np.stack([axis, axis + 2], 1), 1).astype(float)
        level = figure[np.arange(len(figure)), 1 - axis]
        middle, length = ends.mean(1), ends[:, 1] - ends[:, 0]
        slant = (untidy * 0.11 * rng.standard_t(5, len(figure))).clip(-0.45, 0.45)
        bow, wave = untidy * rng.normal(0, 0.05, len(figure)), untidy * rng.uniform(0, 0.45, len(figure))
        phase, rate = rng.uniform(0, 7, len(figure)), rng.uniform(0.2, 0.7, len(figure))

        def across(n: int, at: np.ndarray) -> np.ndarray:
            offset = at - middle[n]
            curve = bow[n] * length[n] * (1 - (2 * offset / length[n]) ** 2)
            return level[n] + slant[n] * offset + curve + wave[n] * np.sin(phase[n] + rate[n] * offset)

        reached, free, corners = ends.copy(), np.ones(ends.shape, bool), {}
        for n, other in permutations(range(len(figure)), 2):
            corner = bool(geometry.perp_edge(figure[n], figure[other]))
            if corner or geometry.ends_on(figure[n], figure[other]):
                end = int(ends[n, 1] == level[other])
                reached[n, end], free[n, end] = across(other, across(n, ends[n, end])), False
                if corner:
                    corners[n, other] = end
                if corner and n < other and rng.random() < 0.2:
                    corners[n, other] += 2  # A corner that is rounded has neither gap nor overshoot.
                elif corners.get((other, n), 0) < 2:
                    over = rng.uniform(0, min(5.5, 0.24 * length[n]) if corner else min(2.5, 0.15 * length[n]))
                    miss = rng.choice(
                        [0, over, -rng.uniform(0, 1.4 + pen)], p=[0.52, 0.33, 0.15] if corner else [0.6, 0.13, 0.27]
                    )
                    reached[n, end] += (2 * end - 1) * miss * min(1, 0.3 + untidy)
                    free[n, end] = corner and rng.random() < 0.3
        spots = [np.linspace(start, stop, _POINTS) for start, stop in reached]
        paths = [np.stack([across(n, at), at][:: 2 * axis[n] - 1], 1) for n, at in enumerate(spots)]
        for (n, other), end in corners.items():
            if end >= 2:
                turns = (1 if end == 3 else -1, 1 if corners[other, n] else -1)
                paths[n], paths[other] = _rounded(paths[n][:: turns[0]], paths[other][:: turns[1]], rng)
                paths[n], paths[other] = paths[n][:: turns[0]], paths[other][:: turns[1]]
        ticks = []
        for n, path in enumerate(paths):
            for _ in range(3):
                if not self.concepts and rng.random() < self.ticks / 2:
                    start = path[rng.integers(2, len(path) - 2)]
                    reach = np.eye(2)[1 - axis[n]] * rng.choice([-1, 1]) * (pen / 2 + rng.uniform(0, 2.2))
                    ticks.append((np.stack([start, start + reach + rng.normal(0, 0.3, 2)]), pen * rng.uniform(1, 1.4)))
            for end in np.flatnonzero(free[n] & (rng.random(2) < self.hooks)).tolist():
                way = 2 * end - 1
                paths[n] = _hooked(paths[n][::way], min(7.0, 0.42 * length[n]) * rng.uniform(0.25, 1), rng)[::way]
        return [(path, pen * rng.uniform(0.9, 1.15)) for path in paths] + ticks

    def _scanned(self, ink: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Put ink on unevenly lit paper, dark on light or the reverse, with blur, noise and dust."""
        tones = [rng.uniform(190, 255) - rng.uniform(0, 20, 3), rng.uniform(0, 80, 3)][:: rng.choice([1, 1, -1])]
        noise = rng.uniform(*self.noise) * (rng.random() < 0.6)
        ink = np.maximum(ndimage.gaussian_filter(ink, rng.uniform(0, 0.7)), rng.random(ink.shape) < noise / 1e4)
        light = np.linspace(1, rng.uniform(0.85, 1), len(ink))[:, None, None]
        image = light * (tones[0] + ink[..., None] * (tones[1] - tones[0])) + rng.normal(0, noise, (*ink.shape, 1))
        return image.clip(0, 255).astype(np.uint8)


def _rounded(one: np.ndarray, other: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Replace the corner at which two paths end by a curve. Both own its middle."""
    radius, corner = rng.uniform(1.5, 6), (one[-1] + other[-1]) / 2
    one, other = (path[: max(8, int((np.hypot(*(path - corner).T) > radius).sum()))] for path in (one, other))
    t = np.linspace(0, 1, 9)[:, None]
    curve = (1 - t) ** 2 * one[-1] + 2 * t * (1 - t) * corner + t**2 * other[-1]
    return np.concatenate([one, curve[1:6]]), np.concatenate([other, curve[::-1][1:6]])


def _hooked(path: np.ndarray, length: float, rng: np.random.Generator) -> np.ndarray:
    """Add a short flick at the end of a path, as where a pen lands or lifts."""
    turn = rng.choice([-1, 1]) * rng.uniform(0.5, 1.7) * (np.arange(1, 6) / rng.uniform(1, 4)).clip(max=1)
    heading = np.arctan2(*(path[-1] - path[-2])) + turn
    return np.concatenate([path, path[-1] + np.cumsum(np.stack([np.sin(heading), np.cos(heading)], 1), 0) * length / 5])


def _set_in_type(
    figure: np.ndarray, pen: float, ticks: float, rng: np.random.Generator
) -> list[tuple[np.ndarray, float]]:
    """Return the outlines of bars and then of ticks, with a width of 0. Level bars may be lighter than stems."""
    half = pen / 2 * np.array([rng.uniform(0.7, 1), 1])
    outlines = [np.stack([box[:2] - half, box[2:] + half]) for box in figure]
    for box in figure[np.nonzero(rng.random((len(figure), 4)) < ticks)[0]]:
        start = box[:2] + (box[2:] - box[:2]) * rng.choice([0, 1, rng.random()])
        tip = start + (box[:2] == box[2:]) * rng.choice([-1, 1]) * rng.uniform(1, 3)
        outlines.append(np.stack([np.minimum(start, tip) - half, np.maximum(start, tip) + half]))
    return [(np.stack([each[[0, 0, 1, 1], 0], each[[0, 1, 1, 0], 1]], 1), 0.0) for each in outlines]


def _inked(path: np.ndarray, size: int, width: float) -> np.ndarray:
    """Return the coverage of a path with a round pen, or of an outline."""
    canvas, points = Image.new("L", (size, size)), path[:, ::-1].ravel().tolist()
    pen, radius = ImageDraw.Draw(canvas), width * _PIXELS
    if width:
        pen.line(points, 255, max(1, round(2 * radius)))
        for y, x in path.tolist():
            pen.ellipse((x - radius + 0.5, y - radius + 0.5, x + radius, y + radius), 255)
    else:
        pen.polygon(points, 255)
    return np.asarray(canvas.reduce(2), np.float32) / 255
