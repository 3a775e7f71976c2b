"""Finding the picture within its padding: bars of one colour, or its own edge drawn out."""

from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from zeroc.core.field import Field

F = TypeVar("F", bound=Field)

#: A margin that is carried on over this share of what it surrounds is a plain backdrop, and no padding.
_BACKDROP = 0.12
#: So is a wide one of one colour, if this share of the next line has that colour too.
_UNTOUCHED = 0.15
#: Of a plain backdrop, so many times what its objects span is kept on each side.
_ROOM = 3
#: The fewest pixels across a picture, and the most times that it is longer than wide. Anything less is an object.
_LEAST, _LONGEST = 24, 6
#: Compression smears a bar over so many lines; and so many frames may lie one within another.
_SMEARED, _FRAMES = 16, 3


class Viewport(NamedTuple):
    """A part of a picture. Its bottom and its right are past its end."""

    top: int
    left: int
    bottom: int
    right: int

    @property
    def shape(self) -> tuple[int, int]:
        """Its height and width."""
        return self.bottom - self.top, self.right - self.left

    def of(self, picture: np.ndarray) -> np.ndarray:
        """Cut it from a picture."""
        return picture[self.top : self.bottom, self.left : self.right]


def _from_each_side(picture: np.ndarray) -> list[np.ndarray]:
    """Turn a picture so that its top, left, bottom and right come first in turn."""
    return [picture, picture.swapaxes(0, 1), picture[::-1], picture.swapaxes(0, 1)[::-1]]


def _inset(window: Viewport, depths: list[int]) -> Viewport:
    return Viewport(*(np.add(window, np.multiply(depths, [1, 1, -1, -1]))).tolist())


def _repeats(lines: np.ndarray) -> int:
    """Count the copies of the first line that follow it."""
    return next((n - 1 for n in range(1, len(lines)) if not np.array_equal(lines[n], lines[0])), len(lines) - 1)


def _bar(lines: np.ndarray) -> int:
    """Count the first lines that are of one colour, or nearly so, if the rest plainly differ from it."""
    near = lines[: 2 * _SMEARED, :: 1 + lines.shape[1] // 256].astype(np.float32)
    colour = np.median(near[0], 0)
    apart = np.median(np.abs(near - colour).max(2), 1)
    if np.quantile(np.abs(near[0] - colour), 0.9) > 2 or apart[-1] < 2:
        return 0
    # Where it was not compressed the step is at once, however small; a gradient has none.
    steps = np.flatnonzero(np.diff(apart[: _SMEARED + 2]) > 0.3 * apart[: _SMEARED + 2].max().clip(4))
    return int(steps[0]) + 1 if len(steps) else 0


def _is_backdrop(lines: np.ndarray) -> bool:
    sample = lines[:: 1 + len(lines) // 128, :: 1 + lines.shape[1] // 128]
    return bool((sample[1:] == sample[0]).all(2).mean() > _BACKDROP)


def _is_an_object(core: np.ndarray) -> bool:
    """Tell whether a margin of one colour runs all round, and is only touched by what lies within."""
    outer, inner = (np.concatenate([lines[depth] for lines in _from_each_side(core)]) for depth in (0, 1))
    return bool((outer == outer[0]).all() and (inner == outer[0]).all(1).mean() > _UNTOUCHED)


def _peeled(picture: np.ndarray, window: Viewport) -> Viewport:
    repeats = [_repeats(lines) for lines in _from_each_side(window.of(picture))]
    core = _inset(window, repeats)
    if min(core.shape) < max(_LEAST, max(core.shape) / _LONGEST):
        return window
    sides = _from_each_side(core.of(picture))
    alone = 2 * max(core.shape) < max(window.shape) and _is_an_object(sides[0])
    depths = []
    for lines, count in zip(sides, repeats, strict=True):
        plain = alone or _is_backdrop(lines)
        depths.append(max(0, count - _ROOM * max(core.shape)) if plain else count + _bar(lines))
    inner = _inset(window, depths)
    is_picture = min(inner.shape) >= _LEAST and np.ptp(inner.of(picture)[2:-2:3, 2:-2:3], axis=(0, 1)).max() > 8
    return inner if is_picture else window


def unpadded(picture: np.ndarray) -> Viewport:
    """Return where a picture lies within its padding, or within a plain backdrop that dwarfs its objects."""
    window = Viewport(0, 0, *picture.shape[:2])
    for _ in range(_FRAMES):
        inner = _peeled(picture, window)
        if inner == window:
            break
        window = inner
    return window


def padded(field: F, picture: np.ndarray, window: Viewport) -> F:
    """Carry the field of a window to the whole picture."""
    if window.shape == picture.shape[:2]:
        return field
    scale = np.divide(field.owner.shape, window.shape)
    margins = np.array([window[:2], np.subtract(picture.shape[:2], window[2:])]) * scale
    owner = np.pad(field.owner, margins.T.round().astype(int), constant_values=-1)
    cells = replace(field.cells, position=field.cells.position + np.array(window[:2], np.float32))
    return replace(field, image=picture, cells=cells, owner=owner)
