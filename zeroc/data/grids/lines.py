"""Training grids for line models: blobs, and connected figures of at most two lines."""

from typing import Literal

import numpy as np
from pydantic import PositiveInt
from scipy import ndimage

from zeroc.core.examples import Example, TruePart, cropped
from zeroc.core.settings import IntSpan, Share
from zeroc.data.grids import GridGenerator
from zeroc.data.placement import between, placed, turned
from zeroc.domains.lines import geometry


def _two_lines(rng: np.random.Generator, height: int, width: int) -> np.ndarray:
    """Draw a line, a corner, a tee or a cross."""
    kind = rng.choice(4, p=[0.2, 0.3, 0.35, 0.15])
    if kind == 0:
        return np.ones((1, width), bool)
    mask = np.zeros((height, width), bool)
    mask[rng.integers(1, height - 1) if kind >= 2 else 0] = True
    mask[:, rng.integers(1, width - 1) if kind == 3 else 0] = True
    return mask


def _blob(rng: np.random.Generator, height: int, width: int) -> np.ndarray:
    """Draw a block, overlapping blocks, or noise."""
    height, width = between(rng, (1, min(height, 8))), between(rng, (2, min(width, 9)))
    if rng.random() < 0.5:
        return rng.random((height, width)) < rng.uniform(0.4, 0.9)
    mask = np.full((height, width), rng.random() < 0.5)
    for _ in range(3):
        top, left = rng.integers((height, width))
        mask[top : top + rng.integers(1, 5), left : left + rng.integers(1, 5)] = True
    return mask


def _roughened(rng: np.random.Generator, mask: np.ndarray) -> np.ndarray:
    """Stick single cells and small blocks on a figure, which may or may not spoil its lines."""
    mask = np.pad(mask, 2)
    cells = np.argwhere(mask)
    for row, column in cells[rng.integers(len(cells), size=rng.integers(1, 7))] + rng.integers(-1, 2, 2):
        top, left = max(0, row + rng.integers(-1, 2)), max(0, column + rng.integers(-1, 2))
        height, width = rng.choice([1, 2, 3], 2, p=[0.8, 0.15, 0.05])
        mask[top : top + height, left : left + width] = True
    return mask


def _with_stubs(rng: np.random.Generator, mask: np.ndarray, count: int) -> np.ndarray:
    """Stick single cells on the sides of lines, mostly at their ends. A stub is too short to be a line.

    Without them a model learns that a line has one joint at most, and stops short of a second corner.
    """
    mask = np.pad(mask, 1)
    lines = geometry.find_lines(mask, 0)
    for box in lines[rng.integers(len(lines), size=count)] if len(lines) else ():
        along = (box[:2], box[2:], rng.integers(box[:2], box[2:] + 1))[rng.integers(3)]
        stubbed = mask.copy()
        stubbed[tuple(along + rng.choice([-1, 1]) * (box[:2] == box[2:]))] = True
        mask = stubbed if np.array_equal(geometry.find_lines(stubbed, 0), lines) else mask
    return cropped(mask)


def _with_teeth(rng: np.random.Generator, mask: np.ndarray) -> np.ndarray:
    """Give lines many joints and no further line: a tooth is one cell long, or ends in a block."""
    mask = np.pad(mask, 6)
    lines = geometry.find_lines(mask, 0)
    for box in lines:
        line, grown = geometry.paint(box, mask.shape), mask.copy()
        across = (box[:2] == box[2:]).astype(int)
        pitch, reach = rng.choice([2, 2, 3, 4, 6]), rng.choice([1, 3, 4, 5])
        clear = line & ~ndimage.maximum_filter(mask & ~line, 5)
        feet = np.argwhere(clear)[rng.integers(pitch) :: pitch]
        tooth = [step * across for step in range(1, reach + 1)]
        tooth += [cell + 1 - across for cell in tooth[-2:]] if reach > 1 else []
        for side in rng.permutation([1, -1])[: 1 + (reach > 1 and rng.random() < 0.4)]:
            grown[tuple((feet[:, None] + side * np.array(tooth)).reshape(-1, 2).T)] = True
        mask = grown if np.array_equal(geometry.find_lines(grown, 0), lines) else mask
    return cropped(mask)


def _cluttered(rng: np.random.Generator, mask: np.ndarray) -> np.ndarray:
    """Grow a tangle of cells and blocks on a figure, keeping its lines exactly as they are."""
    mask = np.pad(mask, 2)
    lines = geometry.find_lines(mask, 0)
    for _ in range(rng.integers(10, 50)):
        cells = np.argwhere(mask)
        top, left = (cells[rng.integers(len(cells))] + rng.integers(-1, 2, 2)).clip(0)
        grown, side = mask.copy(), 1 + (rng.random() < 0.2)
        grown[top : top + side, left : left + side] = True
        mask = grown if np.array_equal(geometry.find_lines(grown, 0), lines) else mask
    return cropped(mask)


class Lines(GridGenerator):
    """Figures that touch only where their colours differ, so no object holds more than two lines."""

    slow = True

    generator: Literal["lines"] = "lines"
    side: IntSpan = (12, 22)
    figures: IntSpan = (2, 5)
    colours: PositiveInt = 3
    #: The shares of figures that are blobs, and that get cells stuck on.
    blobs: Share = 0.2
    rough: Share = 0.4
    #: The share of figures that lie in a tangle, as lines do in a busy grid.
    clutter: Share = 0.0
    #: How many stubs to try on each figure of lines.
    stubs: IntSpan = (0, 0)
    #: The share of figures whose lines get teeth all along them.
    teeth: Share = 0.0
    #: The share of grids that are stretched to a width of up to 256.
    long: Share = 0.04
    #: Whether figures keep a cell apart, corners included, as they must when they are thickened.
    apart: bool = False

    def draw(self, rng: np.random.Generator) -> Example:
        """Scatter figures on an empty grid."""
        shape = [max(3, between(rng, self.side)) for _ in range(2)]
        if rng.random() < self.long:
            shape[rng.integers(2)] = int(2 ** rng.uniform(5, 8))
        image, wanted = np.zeros(shape, np.int64), max(1, between(rng, self.figures))
        parts: list[TruePart] = []
        figure = 0
        for _ in range(12 * wanted):
            mask = self._figure(rng, shape)
            room = np.array(shape) - mask.shape
            if room.min() < 0:
                continue
            top, left = rng.integers(room + 1)
            mask = placed(mask, top, left, image.shape)
            colour = between(rng, (1, self.colours))
            if image[mask].any() or geometry.touches(mask, image == colour):
                continue
            if self.apart and image[ndimage.maximum_filter(mask, 3)].any():
                continue
            lines = geometry.find_lines(mask, 0)
            if len(lines) <= 2 and mask.any():
                image[mask] = colour
                parts += [TruePart("Line", geometry.paint(box, image.shape), box, figure) for box in lines]
                figure += 1
            if figure == wanted:
                break
        return Example(image, parts) if figure else self.draw(rng)

    def _figure(self, rng: np.random.Generator, shape: list[int]) -> np.ndarray:
        # Squaring favours short lines, whose joints lie close together.
        height, width = (3 + int((side - 2) * rng.random() ** 2) for side in shape)
        if rng.random() < self.blobs:
            return turned(rng, _blob(rng, height, width))
        mask = _two_lines(rng, height, width)
        if self.teeth and rng.random() < self.teeth:
            return turned(rng, _with_teeth(rng, mask))
        if self.stubs[1] > 0:
            mask = _with_stubs(rng, mask, max(0, between(rng, self.stubs)))
        if self.clutter and rng.random() < self.clutter:
            mask = _cluttered(rng, mask)
        return turned(rng, _roughened(rng, mask) if rng.random() < self.rough else mask)
