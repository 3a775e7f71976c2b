"""Trials of acquiring a size, a chain or a star's angles, and of drawing concepts that state such things."""

from typing import Literal

import numpy as np
from scipy import ndimage

import zeroc
from zeroc.acquisition.evidence import TARGET
from zeroc.core.errors import UsageError
from zeroc.core.settings import IntSpan
from zeroc.data.placement import between
from zeroc.data.strokes.shapes import spin
from zeroc.experiments.metrics import count_instances
from zeroc.experiments.series import Corners, on_paper, polygon, stairs, star, zigzag
from zeroc.experiments.trial import Measures, Setup, Trial
from zeroc.io.recipes import DataRecipe

_SIDE = 20


def _grown(rng: np.random.Generator, free: np.ndarray, cells: int) -> np.ndarray:
    """Grow an object on free cells, one at a time. Where it runs out of room, start again."""
    while True:
        mask, rim = np.zeros_like(free), free
        while rim.any() and mask.sum() < cells:
            mask[tuple(rng.choice(np.argwhere(rim)))] = True
            rim = ndimage.binary_dilation(mask) & free & ~mask
        if mask.sum() == cells:
            return mask


def sized_objects(rng: np.random.Generator, cells: int) -> tuple[np.ndarray, list[np.ndarray]]:
    """Scatter two or three objects of some size among five of other sizes. Return the grid, and their pixels."""
    others = rng.choice([size for size in range(1, 13) if size != cells], 5, replace=False)
    grid, marked = np.zeros((_SIDE, _SIDE), int), []
    for size in (*[cells] * between(rng, (2, 3)), *others):
        mask = _grown(rng, ~ndimage.maximum_filter(grid > 0, 3), size)
        grid[mask] = between(rng, (1, 9))
        marked += [np.argwhere(mask)] if size == cells else []
    return grid, marked


class Sized(Trial):
    """Acquire a rule from three grids in which the objects of some size are marked, and apply it to three more."""

    task: Literal["sized"]
    cells: IntSpan = (2, 10)

    def measure(self, setup: Setup, index: int) -> Measures:
        rng, options = setup.rng(index), setup.options(self.model)
        cells = between(rng, self.cells)
        grids, marks = zip(*(sized_objects(rng, cells) for _ in range(6)), strict=True)
        rule = zeroc.acquire(list(grids[:3]), marks=[[own.tolist() for own in each] for each in marks[:3]], **options)
        errors = 0.0
        for grid, marked in zip(grids[3:], marks[3:], strict=True):
            picked = (each.parts[TARGET].pixels for each in zeroc.detect(grid, rule, **options).instances)
            counts = count_instances(picked, marked)
            errors += counts["false"] + counts["missed"]
        return {"solved": float(not errors)}


def drawn(rng: np.random.Generator, corners: Corners) -> np.ndarray:
    """Ink a figure at any turn, 150 to 260 pixels across."""
    turned = corners * spin(rng)
    scale = rng.uniform(150, 260) / max(np.ptp(turned.real), np.ptp(turned.imag))
    return on_paper([scale * turned], rng.uniform(1.5, 4))[0]


def _hook(rng: np.random.Generator, lines: int) -> Corners:
    """Draw a zigzag whose last corner turns the wrong way."""
    corners = zigzag(rng, lines - 1)
    onward = (corners[-1] - corners[-2]) / (corners[-2] - corners[-3])
    return np.append(corners, corners[-1] + (corners[-1] - corners[-2]) * np.exp(1.1j * np.sign(onward.imag)))


def _outline(rng: np.random.Generator, lines: int) -> Corners:
    """Draw a lopsided outline with plain corners: a star, one of whose points is folded out of it."""
    corners = star(rng, lines)[:-1]
    corners[0] *= 0.55
    corners[[1, -1]] *= 1 / np.abs(corners[[1, -1]])
    return np.append(corners, corners[0])


_FIGURES = {
    "zigzag": (zigzag, _hook),
    "stairs": (stairs, _hook),
    "polygon": (polygon, zigzag),
    "star": (star, _outline),
}


class Generalised(Trial):
    """Acquire a concept from drawings of some numbers of lines. Then look for it in another, and in a look-alike."""

    task: Literal["generalised"]
    model: str = "sketch"
    figure: Literal["zigzag", "stairs", "polygon", "star"]
    shown: tuple[int, ...]
    tested: int

    def measure(self, setup: Setup, index: int) -> Measures:
        rng, options = setup.rng(index), setup.options(self.model)
        figure, look_alike = _FIGURES[self.figure]
        concept = zeroc.acquire([drawn(rng, figure(rng, lines)) for lines in self.shown], **options).concept
        found, alarm = (
            zeroc.detect(drawn(rng, each(rng, self.tested)), concept, **options) for each in (figure, look_alike)
        )
        return {
            "format 3": float(concept.format == 3),
            "found": float(found.present),
            "false alarms": float(alarm.present),
        }


class Redrawn(Trial):
    """Let a generator draw a concept, and look for that concept in the result. A refusal counts as a miss."""

    task: Literal["redrawn"]
    data: DataRecipe
    concepts: tuple[str, ...]

    def measure(self, setup: Setup, index: int) -> Measures:
        concept = self.concepts[index % len(self.concepts)]
        try:
            example = setup.example(self.data.showing([concept], setup.library), index)
        except UsageError:
            return {"drawn": 0.0, "found": 0.0}
        found = zeroc.detect(example.image, concept, **setup.options(self.model))
        return {"drawn": 1.0, "found": float(found.present)}
