"""Trials of reading: a grid's background, and the cells of a picture of a grid."""

import io
from functools import lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
import PIL.Image
from PIL import ImageColor

from zeroc.core.errors import InputError
from zeroc.core.media import Image
from zeroc.core.settings import IntSpan
from zeroc.data.placement import between
from zeroc.domains.grid.enlargements import recover
from zeroc.experiments.objects import OnTasks
from zeroc.experiments.trial import Measures, Setup
from zeroc.io.background import background_of
from zeroc.io.image import ARC_PALETTE
from zeroc.io.inputs import read_images

Change = Literal["ruled", "border", "cut", "resized", "jpeg"]
_PALETTE = np.array([ImageColor.getrgb(colour) for colour in ARC_PALETTE], np.uint8)
_RULES = ((85, 85, 85), (51, 51, 51), (128, 128, 128), (211, 211, 211), (255, 255, 255), (0, 0, 0))


def pictured(rng: np.random.Generator, grid: np.ndarray, side: int, changes: tuple[Change, ...]) -> np.ndarray:
    """Draw a grid so that its cells end up about ``side`` pixels wide, with the changes in the order of ``Change``."""
    drawn = int(rng.integers(8, 41)) if "resized" in changes else side
    picture = _PALETTE[grid].repeat(drawn, 0).repeat(drawn, 1)
    if "ruled" in changes:
        width, colour = int(rng.integers(1, 3)), _RULES[rng.integers(len(_RULES))]
        picture = np.pad(picture, ((0, width), (0, width), (0, 0)))
        for offset in range(width):
            picture[offset::drawn] = picture[:, offset::drawn] = colour
    if "border" in changes:
        widths = rng.integers(1, 2 * drawn, 4 if rng.random() < 0.5 else 1) * np.ones(4, int)
        framed = np.empty((len(picture) + widths[:2].sum(), picture.shape[1] + widths[2:].sum(), 3), np.uint8)
        framed[:] = _PALETTE[background_of(grid)]
        framed[widths[0] : -widths[1], widths[2] : -widths[3]] = picture
        picture = framed
    if "cut" in changes:
        top, bottom, left, right = rng.integers(0, min(5, drawn // 3) + 1, 4)
        picture = picture[top : len(picture) - bottom, left : picture.shape[1] - right]
    shown = PIL.Image.fromarray(picture)
    if "resized" in changes:
        scale, method = (side + rng.random()) / drawn, PIL.Image.Resampling(int(rng.integers(6)))
        shown = shown.resize((round(shown.width * scale), round(shown.height * scale)), method)
    if "jpeg" in changes:
        shown.save(file := io.BytesIO(), "JPEG", quality=85)
        shown = PIL.Image.open(file)
    return np.asarray(shown)


def cropped(grid: np.ndarray, background: int) -> np.ndarray:
    """Drop the rows and columns of background at the sides. A blank grid keeps one cell."""
    rows, columns = np.nonzero(grid != background)
    return grid[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1] if len(rows) else grid[:1, :1]


def _runs(grid: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """Split a grid into its distinct rows and columns, and how often each is repeated."""
    starts = [np.flatnonzero([True, *(view[1:] != view[:-1]).any(1)]) for view in (grid, grid.T)]
    return grid[np.ix_(*starts)], [np.diff(own, append=side) for own, side in zip(starts, grid.shape, strict=True)]


def is_scaled(found: np.ndarray, true: np.ndarray) -> bool:
    """Tell whether two grids are one pattern at two scales, which a picture without rules cannot tell apart."""
    (one, repeats), (other, other_repeats) = _runs(found), _runs(true)
    if not np.array_equal(one, other):
        return False
    return bool(np.ptp(np.concatenate(repeats) / np.concatenate(other_repeats)) == 0)


@lru_cache(maxsize=2)
def _every_grid(path: Path) -> list[Image]:
    return [each for each in read_images([path]) if isinstance(each, Image)]


class Backgrounds(OnTasks):
    """Whether each grid of a file of ARC tasks, outputs too, has the same background alone as in its task."""

    task: Literal["backgrounds"]

    def count(self, setup: Setup) -> int:
        return min(self.n, len(_every_grid(setup.data / self.tasks))) if setup.data else 0

    def measure(self, setup: Setup, index: int) -> Measures:
        assert setup.data is not None
        grid = _every_grid(setup.data / self.tasks)[index]
        return {"read differently": float(background_of(grid.array) != grid.background)}


class PicturedGrids(OnTasks):
    """Draw a grid with some changes, and recover its cells. Under a border, blank rows at the sides do not count."""

    task: Literal["pictured"]
    changes: tuple[Change, ...] = ()
    side: IntSpan = (12, 32)

    def measure(self, setup: Setup, index: int) -> Measures:
        rng, true = setup.rng(index), self.grid(setup, index).array
        outcome = judged(pictured(rng, true, between(rng, self.side), self.changes), true, "border" in self.changes)
        return {name: float(name == outcome) for name in ("right", "at another scale", "refused", "wrong")}


def judged(picture: np.ndarray, true: np.ndarray, bordered: bool) -> str:
    """Say how the cells that are recovered from a picture compare with the true ones."""
    try:
        found = recover(picture)
    except InputError:
        found = None
    if found is None:
        return "refused"
    pair = found.grid, true
    inner = cropped(found.grid, background_of(true)), cropped(true, background_of(true))
    if np.array_equal(*(inner if bordered else pair)):
        return "right"
    return "at another scale" if is_scaled(*inner) else "wrong"
