"""Drawings of lines at right angles, written by hand or set in type."""

from contextlib import suppress
from functools import partial
from typing import Literal

import numpy as np
from scipy import ndimage

from zeroc.concepts.plan import Plan
from zeroc.core.errors import UsageError
from zeroc.core.examples import Example, TruePart
from zeroc.core.settings import IntSpan, Share, Span
from zeroc.data import pen
from zeroc.data.layout import lattice
from zeroc.data.layout.choices import is_measured
from zeroc.data.layout.distortion import first_that_holds
from zeroc.data.layout.lattice_draft import LatticeDraft
from zeroc.data.layout.solver import drawable, lay_out
from zeroc.data.loose_pairs import LineGenerator
from zeroc.data.placement import between
from zeroc.data.strokes.doodles import Doodles
from zeroc.domains.boxes.definitions import without_colour
from zeroc.domains.lines import geometry
from zeroc.domains.lines.geometry import DEFINITIONS
from zeroc.domains.strokes.domain import Linework

#: Lengths are in units. A concept spans this many, and a unit has this many pixels.
_SPAN, _PIXELS = 28, 3
_ALONG = np.linspace(0, 1, 33)
_LINE, _CORNER, _TEE, _CROSS = range(4)
#: The path and the width of each line of a figure; and the paths of its ticks, which are part of no line.
_Marks = tuple[list[tuple[np.ndarray, float]], list[np.ndarray]]


def _pair(rng: np.random.Generator, room: int, broad: float) -> np.ndarray:
    """Draw the boxes of a line, a corner, a tee or a cross, for a pen that is so broad."""
    kind = rng.choice(4, p=[0.14, 0.37, 0.37, 0.12])
    least, margin = int(6 + broad), 3 + broad / 2
    height, width = (least + int(max(0, min(room, 30) - least) * rng.random() ** 1.4) for _ in range(2))

    def joint(length: int) -> int:
        return round(min(max(length * (0.17 + 0.66 * rng.beta(1.6, 1.6)), margin), length - margin))

    row = column = 0
    if kind == _CROSS:
        height = max(height, least + 5)
        row = joint(height)
    if kind in (_TEE, _CROSS):
        width = max(width, least + 5)
        column = joint(width)
    boxes = np.array([[row, 0, row, width], [0, column, height, column]])
    return lattice.turn(rng, boxes[:1] if kind == _LINE else boxes)


def _evened(rng: np.random.Generator, figure: np.ndarray) -> np.ndarray:
    """Space a figure's rows and columns about evenly, as people do."""
    even = lattice.ranks(figure)
    for axis, side in enumerate(rng.permutation([_SPAN, rng.uniform(_SPAN / 2, _SPAN)])):
        steps = np.cumsum([0, *rng.uniform(0.7, 1.3, even[:, axis::2].max())])
        even[:, axis::2] = (steps / max(1e-9, steps[-1]) * side).round()[even[:, axis::2]]
    return even


def _posed(rng: np.random.Generator, plan: Plan, figure: np.ndarray) -> np.ndarray:
    """Turn and space a figure, as far as its words allow."""
    for attempt in range(41):
        pose = _evened(rng, lattice.turn(rng, figure) if attempt < 40 else figure)
        if LatticeDraft.shows(plan, pose):
            return pose
    return figure * max(1, _SPAN // figure.max())


def _ends(figure: np.ndarray) -> np.ndarray:
    """Return the (lines, 2) ends of a figure's lines, as complex points."""
    return figure.reshape(-1, 2, 2) @ [1j, 1]


def _crossing(one: np.ndarray, other: np.ndarray) -> float:
    """Return how far along the second of two lines they meet, from 0 to 1. Each is given by its ends."""
    seen = (other - one[0]) / (one[1] - one[0])
    return float(seen[0].imag / (seen[0].imag - seen[1].imag))


def _miss(rng: np.random.Generator, length: float, broad: float, at_corner: bool) -> float:
    """Draw how far a stroke runs past its joint. Below 0 it leaves a gap."""
    if at_corner:
        overshoots, falls_short, most = 0.33, 0.15, min(5.5, 0.24 * length)
    else:
        overshoots, falls_short, most = 0.13, 0.27, min(2.5, 0.15 * length)
    draw = rng.random()
    if draw < overshoots:
        return rng.uniform(0, most)
    if draw < overshoots + falls_short:
        return -rng.uniform(0, 1.4 + broad)
    return 0.0


def _aimed(
    rng: np.random.Generator, figure: np.ndarray, broad: float, untidy: float
) -> tuple[list[np.ndarray], np.ndarray]:
    """Return the paths that a hand aims for, and which of their (lines, 2) ends are free to take a hook.

    Each line slants and bows. At a joint it reaches the other, runs past or stops short. Some corners are round.
    """
    ideal = _ends(figure)
    middles = ideal.mean(1, keepdims=True)
    slants = (0.12 * untidy * rng.standard_t(5, (len(figure), 1))).clip(-0.45, 0.45)
    slanted = middles + (ideal - middles) * (1 + 1j * slants)
    spans = slanted[:, 1] - slanted[:, 0]
    bows = 1j * spans * untidy * rng.normal(0, 0.05, len(figure))
    corners = geometry.perp_edge(figure[:, None], figure)
    joints = corners | geometry.ends_on(figure[:, None], figure)
    curves = np.triu(corners & (rng.random(corners.shape) < 0.2))
    ends, free, end_at = slanted.copy(), np.ones(ideal.shape, bool), {}
    for one, other in np.argwhere(joints).tolist():
        end = end_at[one, other] = int(np.abs(ideal[one] - middles[other]).argmin())
        along = _crossing(slanted[one], slanted[other])
        ends[one, end] = slanted[other, 0] + spans[other] * along
        if not corners[one, other]:
            ends[one, end] += bows[other] * np.sin(np.pi * along)
        free[one, end] = False
        if not curves[one, other] and not curves[other, one]:
            outward = spans[one] if end else -spans[one]
            miss = _miss(rng, abs(outward), broad, corners[one, other]) * min(1, 0.3 + untidy)
            ends[one, end] += miss * outward / abs(outward)
            free[one, end] = corners[one, other] and rng.random() < 0.3
    paths = ends[:, :1] + (ends[:, 1:] - ends[:, :1]) * _ALONG + bows[:, None] * np.sin(np.pi * _ALONG)
    for one, other in np.argwhere(curves).tolist():
        first = paths[one, :: -1 if end_at[one, other] else 1]
        second = paths[other, :: -1 if end_at[other, one] else 1]
        first[:], second[:] = pen.rounded(first, second, rng.uniform(0.08, 0.4))
    return list(paths), free


class Strokes(LineGenerator):
    """Without ``concepts``, lone strokes and pairs of strokes that keep clear of each other."""

    domain = Linework
    # Two cells side by side would not do: the arms of a Z that overshoot their corners would face each other.
    definitions = DEFINITIONS | {"faces": without_colour(partial(geometry.faces, share=0.5))}

    generator: Literal["strokes"] = "strokes"
    #: Names or files. If there are any, each example is one drawing of one of them.
    concepts: tuple[str, ...] = ()
    library: tuple[str, ...] = ()
    side: IntSpan = (26, 38)
    figures: IntSpan = (1, 5)
    #: The share of examples that are set in type, with square ends and no tremor.
    printed: Share = 0.25
    #: The width of a pen, and of type.
    pen: Span = (0.6, 3.0)
    weight: Span = (0.8, 6.0)
    #: How untidy a hand is: it scales wobble, slant, curvature, and gaps and overshoot at joints.
    untidy: Span = (0.2, 1.3)
    #: The chance of a hook at a stroke's end, and of a tick or a blot on its side.
    hooks: Share = 0.3
    ticks: Share = 0.35
    noise: Span = (0, 12)

    def draw(self, rng: np.random.Generator) -> Example:
        """Write the figures, and again if the concept has not survived that."""
        return first_that_holds(lambda: self._attempt(rng))

    def _attempt(self, rng: np.random.Generator) -> tuple[Plan | None, Example]:
        printed = rng.random() < self.printed
        if printed:
            broad, untidy = rng.uniform(*self.weight), 0.0
        else:
            broad = rng.triangular(self.pen[0], sum(self.pen) / 2, self.pen[1] + 1e-9)
            untidy = rng.uniform(*self.untidy)
        if not self.concepts:
            side = max(20, between(rng, self.side))
            image, parts, _ = self._page(rng, self._scatter(rng, side, broad), side, broad, None if printed else untidy)
            return None, Example(image, parts)
        concept = self.concepts[rng.integers(len(self.concepts))]
        laid_out = None
        with suppress(UsageError):
            if not is_measured(drawable(LatticeDraft, concept, self.library)):
                laid_out = lay_out(LatticeDraft, concept, self.library, rng)
        if laid_out is None:  # It may have slants or curves, or measures that a count of cells does not give.
            width = _PIXELS * min(broad, 2.0)
            side = _PIXELS * _SPAN
            hand = Doodles(library=self.library, side=(side, side), pen=(width, width), untidy=(untidy, untidy))
            return None, hand.show(concept, rng)
        plan, figure = laid_out
        figures = [_posed(rng, plan, figure)]
        image, parts, ink = self._page(rng, figures, _SPAN, min(broad, 4.0), None if printed else untidy)
        return plan, Example(image, parts, plan.name, ink > 0.5, tuple(name for name, _ in plan.leaves))

    def _scatter(self, rng: np.random.Generator, side: int, broad: float) -> list[np.ndarray]:
        """Place pairs, by preference as close to the others as they may come."""
        figures: list[np.ndarray] = []
        wanted = max(1, min(between(rng, self.figures), round(9 / broad)))
        for _ in range(8 * wanted):
            figure = _pair(rng, side, broad)
            room = np.maximum(1, side + 1 - figure.max(0)[2:])
            tried = figure + np.tile(rng.integers(room, size=(30, 1, 2)), 2)
            gaps = lattice.gap(tried[:, :, None], np.concatenate(figures)).min((1, 2)) if figures else np.full(30, 99)
            clear = np.flatnonzero(gaps >= 3.5 + broad)
            if len(clear):
                figures.append(tried[clear[gaps[clear].argmin()] if rng.random() < 0.6 else clear[0]])
            if len(figures) == wanted:
                break
        return figures

    def _page(
        self, rng: np.random.Generator, figures: list[np.ndarray], side: int, broad: float, untidy: float | None
    ) -> tuple[np.ndarray, list[TruePart], np.ndarray]:
        """Return a picture, its lines and its ink. With no ``untidy`` the figures are set in type.

        A figure that the hand has brought too near an earlier one is left out.
        """
        size = _PIXELS * (side + 20)
        oblique = rng.choice([0, 0, 0.2, -0.2]) if untidy is None else 0
        page, parts = np.zeros((size, size), np.float32), list[TruePart]()

        def inked(paths: list[np.ndarray], width: float) -> np.ndarray:
            shown = [_PIXELS * (path + oblique * path.imag) + size * (0.5 + 0.5j) for path in paths]
            return pen.inked(shown, page.shape, _PIXELS * width, square=untidy is None)

        for number, figure in enumerate(figures):
            centred = figure - side / 2
            if untidy is None:
                lines, ticks = self._set(rng, centred, broad)
            else:
                lines, ticks = self._written(rng, centred, broad, untidy)
            layers = [inked([path], width) for path, width in lines]
            ink = np.max([*layers, inked(ticks, broad)] if ticks else layers, 0)
            if parts and (ndimage.maximum_filter(ink > 0.3, 3 * _PIXELS) & (page > 0.3)).any():
                continue
            page = np.maximum(page, ink)
            parts += [TruePart("Line", layer > 0.3, box, number) for layer, box in zip(layers, figure, strict=True)]
        noise = rng.uniform(*self.noise) * (rng.random() < 0.6)
        dust = rng.random(page.shape, np.float32) < noise / 1e4
        return pen.photographed(rng, pen.scanned(rng, np.maximum(page, dust), noise)), parts, page

    def _written(self, rng: np.random.Generator, figure: np.ndarray, broad: float, untidy: float) -> _Marks:
        paths, free = _aimed(rng, figure, broad, untidy)
        hooks = free & (rng.random(free.shape) < self.hooks)
        lines, ticks = [], []
        for path, hooked in zip(pen.freehand(rng, paths, untidy), hooks, strict=True):
            for _ in range(0 if self.concepts else rng.binomial(3, self.ticks / 2)):
                across = 1j * (path[-1] - path[0]) / abs(path[-1] - path[0]) * rng.choice([-1, 1])
                ticks.append(pen.tick(rng, rng.choice(path[4:-4]), broad / 2 + rng.uniform(0, 2.2), across))
            before = pen.hook(rng, path[::-1], 0.42)[::-1] if hooked[0] else path[:0]
            after = pen.hook(rng, path, 0.42) if hooked[1] else path[:0]
            lines.append((np.concatenate([before, path, after]), broad * rng.uniform(0.9, 1.15)))
        return lines, ticks

    def _set(self, rng: np.random.Generator, figure: np.ndarray, broad: float) -> _Marks:
        """Level bars may be lighter than stems. A square end then stops flush with the bar that it meets."""
        light = broad * rng.uniform(0.7, 1)
        lines, ticks = [], []
        for ends, level in zip(_ends(figure), geometry.horizontal(figure), strict=True):
            along, width, other = (1, light, broad) if level else (1j, broad, light)
            lines.append((ends + along * (other - width) / 2 * np.array([-1, 1]), width))
            for _ in range(0 if self.concepts else rng.binomial(4, self.ticks)):
                start = ends[0] + (ends[1] - ends[0]) * rng.choice([0, 1, rng.random()])
                ticks.append(start + 1j * along * rng.choice([-1, 1]) * np.array([0, rng.uniform(1, 3)]))
        return lines, ticks
