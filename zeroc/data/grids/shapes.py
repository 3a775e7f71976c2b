"""Training grids for ``shapes``: rectangles and Es that touch and fuse."""

from typing import Literal

import numpy as np
from pydantic import PositiveInt

from zeroc.core.examples import Example, TruePart, cropped
from zeroc.core.settings import IntSpan, Share
from zeroc.data.grids import GridGenerator
from zeroc.data.grids.outlines import OUTLINES
from zeroc.data.placement import between, placed, turned
from zeroc.domains.boxes.definitions import inside
from zeroc.domains.lines import geometry

#: Each outline's share of the figures, and its least height and width.
_KINDS = {
    "Rect": (0.45, 3, 3),
    "Eshape": (0.3, 5, 3),
    "C": (0.06, 3, 3),
    "F": (0.04, 4, 3),
    "A": (0.02, 4, 3),
    "L": (0.04, 3, 3),
    "T": (0.04, 3, 3),
    "block": (0.05, 1, 2),
}


def outline(kind: str, height: int, width: int, rng: np.random.Generator) -> np.ndarray:
    """Draw a figure with its spine on the left."""
    if kind == "block":
        return np.ones((min(height, 6), min(width, 6)), bool)
    mask = np.zeros((height, width), bool)
    mask[:, 0] = True
    mask[0] |= kind != "T"
    mask[-1] |= kind in ("Rect", "Eshape", "C")
    mask[:, -1] |= kind == "Rect"
    if kind in ("Eshape", "F", "A", "T"):
        mask[rng.integers(1 if kind == "T" else 2, height - (2 if kind == "Eshape" else 1))] = True
    mask[: np.flatnonzero(mask[:, 1])[-1], -1] |= kind == "A"
    return mask


def has_test_arrangement(parts: list[TruePart]) -> bool:
    """Tell whether a Rect lies in a Rect while an E is anywhere: a superset of the RectE concepts."""
    rects = np.array([part.box for part in parts if part.primitive == "Rect"]).reshape(-1, 4)
    return any(part.primitive == "Eshape" for part in parts) and bool(inside(rects[:, None], rects).any())


class Shapes(GridGenerator):
    """Outlines nested in or pressed against each other. They never share a cell."""

    generator: Literal["shapes"] = "shapes"
    side: IntSpan = (20, 20)
    figures: IntSpan = (2, 4)
    colours: PositiveInt = 2
    #: The chance that a figure goes inside an earlier one, and that it takes an earlier one's colour.
    nested: Share = 0.65
    fused: Share = 0.6
    #: The share of grids that start with a solid block, of up to 12 cells a side, or with two that overlap.
    solid: Share = 0.0
    #: The share of Es whose bars differ in length. Each has a colour of its own: fused, its ends could lie anywhere.
    uneven: Share = 0.0

    def draw(self, rng: np.random.Generator) -> Example:
        """Add figures one at a time, leaving out any that would complete a test arrangement."""
        side = max(8, between(rng, self.side))
        image, wanted = np.zeros((side, side), np.int64), max(1, between(rng, self.figures))
        figures: list[TruePart] = []
        colour = 1
        for _ in range(rng.choice([1, 1, 2]) if self.solid and rng.random() < self.solid else 0):
            size = np.minimum(3 + 10 * rng.random(2) ** 2, side).astype(int)
            top, left = rng.integers(side - size + 1)
            image[top : top + size[0], left : left + size[1]] = colour
        for _ in range(12 * wanted):
            figure = self._figure(rng, image, figures)
            if figure and not has_test_arrangement([*figures, figure]):
                colour = colour if rng.random() < self.fused else between(rng, (1, self.colours))
                alone = figure.primitive == "Eshape" and not OUTLINES["Eshape"](cropped(figure.mask))
                image[figure.mask] = self.colours + 1 + len(figures) if alone else colour
                figures.append(figure)
            if len(figures) == wanted:
                break
        # An outline that is filled in with its own colour is a solid block.
        hollow = (figure for figure in figures if np.ptp(image[geometry.paint(figure.box, image.shape)]))
        return Example(image, [figure for figure in hollow if figure.primitive in OUTLINES])

    def _figure(self, rng: np.random.Generator, image: np.ndarray, earlier: list[TruePart]) -> TruePart | None:
        kind = str(rng.choice(list(_KINDS), p=[share for share, *_ in _KINDS.values()]))
        hosts = [figure.box for figure in earlier if figure.primitive in ("Rect", "C")]
        room = np.array([0, 0, len(image) - 1, len(image) - 1])
        nested = bool(hosts) and rng.random() < self.nested
        if nested:
            room = hosts[rng.integers(len(hosts))] + np.array([1, 1, -1, -1])
        flip = rng.random() < 0.5
        space = (room[2:] - room[:2] + 1)[:: -1 if flip else 1]
        least = np.array(_KINDS[kind][1:])
        most = np.minimum(space, len(image) - 2 if kind in ("Rect", "C") else 12)
        if (most < least).any():
            return None
        # The first figure tends to be large and to hold the others, which tend to fit tightly.
        draws = rng.integers(least, most + 1, (2, 2))
        height, width = draws.max(0) if not earlier or (nested and rng.random() < 0.4) else draws[0]
        mask = outline(kind, height, width, rng)
        if kind == "Eshape" and self.uneven and rng.random() < self.uneven:
            for row in rng.permutation(np.flatnonzero(mask[:, 1]))[1:]:
                mask[row, rng.integers(3, width + 1) :] = False
        mask = (mask.T if flip else mask)[:: rng.choice([-1, 1]), :: rng.choice([-1, 1])]
        if not nested:
            mask = turned(rng, mask)
        free = []
        for top, left in rng.integers(room[:2], room[2:] + 2 - mask.shape, (8, 2)):
            if not image[top : top + mask.shape[0], left : left + mask.shape[1]][mask].any():
                free.append(placed(mask, top, left, image.shape))
        if not free:
            return None
        pressed = (mask for mask in free if geometry.touches(mask, image > 0))
        chosen = next(pressed, free[0]) if rng.random() < 0.6 else free[0]
        return TruePart.of(kind, chosen, len(earlier))
