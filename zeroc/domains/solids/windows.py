"""What the finder is trained on: small windows of a render, each about one colour, with their labels."""

import io
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from zeroc.core.examples import Example
from zeroc.domains.strokes.tracing.traces import resampled

SIDE = 64
#: The width of a centre line, in pixels.
LINE = 2.5
#: The shares of the windows that name no colour, and that name one of no figure.
_PLAIN, _FALSE = 0.27, 0.03
#: The chance that a window is about a line that passes behind another figure, if there is one.
_HIDDEN = 0.6
_BOX, _BILINEAR, _BICUBIC = Image.Resampling.BOX, Image.Resampling.BILINEAR, Image.Resampling.BICUBIC


class StagedPicture(NamedTuple):
    """An example, without what only the energies need."""

    picture: np.ndarray
    #: The paint of the figure that each pixel shows, from 1.
    paints: np.ndarray
    #: Each centre line, with its paint; and each paint's slant.
    lines: list[tuple[int, np.ndarray]]
    slants: dict[int, complex]
    #: The pixels to a cell, and the bars' width in cells.
    scale: float
    width: float
    #: (n, 3) the paint, row and column of points at which another figure hides a centre line.
    hidden: np.ndarray

    @classmethod
    def of(cls, example: Example) -> "StagedPicture":
        """Read the notes of a staged example."""
        notes, paints = example.notes, np.zeros(example.image.shape[:2], np.uint8)
        own = [1 + notes["paints"][part.figure] for part in example.parts]
        for part, paint in zip(example.parts, own, strict=True):
            paints[part.mask] = paint
        lines = [(paint, np.array(line) @ [1, 1j]) for paint, line in zip(own, notes["lines"], strict=True)]
        slants = {1 + paint: complex(*slant) for paint, slant in zip(notes["paints"], notes["slants"], strict=True)}
        along = [(paint, resampled(line, 24)) for paint, line in lines if (paints == paint).any()]
        points = np.array([(paint, z.imag, z.real) for paint, line in along for z in line]).reshape(-1, 3).round()
        points = points[((points >= 0) & (points < len(paints))).all(1)].astype(int)
        seen = paints[points[:, 1], points[:, 2]]
        hidden = points[(seen > 0) & (seen != points[:, 0])]
        return cls(example.image, paints, lines, slants, abs(complex(*notes["scale"])), notes["width"], hidden)


class Window(NamedTuple):
    """One input, and its labels."""

    picture: np.ndarray
    colour: np.ndarray | None
    #: Any figure; the figures of the colour; their centre lines, hidden stretches too; and the picture's own extent.
    maps: np.ndarray
    slant: complex


def _degraded(picture: np.ndarray, side: int, rng: np.random.Generator, worn: bool) -> Image.Image:
    """Scale a picture, if ``worn`` by way of a smaller or a compressed one, and sometimes exchange its channels."""
    image = Image.fromarray(picture[..., rng.permutation(3)] if rng.random() < 0.5 else picture)
    if not worn:
        return image.resize((side, side), _BICUBIC)
    small = round(min(side, len(picture)) * (rng.uniform(0.3, 0.9) if rng.random() < 0.15 else 1))
    image = image.resize((max(small, min(len(picture), 32)),) * 2, _BOX if rng.random() < 0.3 else _BILINEAR)
    if rng.random() < 0.12:
        noise = rng.uniform(0, 9) * rng.standard_normal((*image.size, 3), np.float32)
        image = Image.fromarray((np.asarray(image) + noise).clip(0, 255).astype(np.uint8))
    if rng.random() < 0.45:
        image.save(
            packed := io.BytesIO(), "JPEG", quality=int(rng.integers(60, 96)), subsampling=int(rng.choice([0, 2]))
        )
        image = Image.open(packed)
    return image.resize((side, side), _BICUBIC)


def _drawn(lines: list[np.ndarray]) -> np.ndarray:
    fine = 4
    pen = ImageDraw.Draw(canvas := Image.new("L", (fine * SIDE,) * 2))
    for line in (fine * each - 0.5 - 0.5j for each in lines):
        pen.line(np.round(line).view(float).tolist(), 255, round(fine * LINE))
        for point in line[:: max(1, len(line) // 16)].tolist():
            pen.circle((round(point.real), round(point.imag)), fine * LINE / 2 - 0.5, 255)
    return np.asarray(canvas.reduce(fine))


def window_of(render: StagedPicture, rng: np.random.Generator, worn: bool = True) -> Window:
    """Cut a window out, at a scale that the first look at a picture or a closer one might have."""
    kind = rng.random()
    size = len(render.picture)
    shown = np.argwhere(render.paints)
    named = kind >= _PLAIN and len(shown) > 0
    to_a_cell = min(np.exp(rng.uniform(np.log(1.0 if named else 0.5), np.log(2.6))), 13 / render.width)
    side = round(size * np.clip(max(to_a_cell, 1.3 / render.width) / render.scale, 0.4, 8 if size < SIDE else 2.2))
    picture = np.asarray(_degraded(render.picture, side, rng, worn))
    spot = rng.uniform(0, size, 2)
    spot = shown[rng.integers(len(shown))] if named else spot
    paint = int(render.paints[tuple(spot.astype(int))])
    if named and len(render.hidden) and rng.random() < _HIDDEN:
        paint, *spot = render.hidden[rng.integers(len(render.hidden))].tolist()
    spot = np.add(spot, 0.5) * side / size
    top, left = (spot - SIDE * rng.uniform(0.25, 0.75, 2)).clip(0, max(0, side - SIDE)).astype(int)

    def cut(layer: np.ndarray, mode: str = "constant") -> np.ndarray:
        layer = layer[top : top + SIDE, left : left + SIDE]
        margins = [(0, SIDE - len(layer))] * 2 + [(0, 0)] * (layer.ndim - 2)
        return np.pad(layer, margins, mode) if len(layer) < SIDE else layer  # type: ignore[call-overload]

    def scaled(mask: np.ndarray) -> np.ndarray:
        return cut(np.asarray(Image.fromarray(mask * np.uint8(255)).resize((side, side), _BILINEAR)))

    picture = cut(picture, "edge")
    solid = scaled(render.paints > 0)
    inside = cut(np.full((side, side), 255, np.uint8))
    own, lines, colour = 0 * solid, 0 * solid, None
    if named and kind < _PLAIN + _FALSE:
        colour = picture.reshape(-1, 3)[np.argmin(solid.ravel() + rng.random(solid.size))]
    elif named:
        own = scaled(render.paints == paint)
        options = picture[own >= 0.9 * own.max()]
        options = options[rng.integers(len(options), size=rng.choice([1, 3, 8]))]
        colour = options[options.sum(1).argsort()[2 * len(options) // 3]]
        shift = complex(left, top)
        lines = _drawn([(line + 0.5 + 0.5j) * side / size - shift for each, line in render.lines if each == paint])
    maps, slant = np.stack([solid, own, lines, inside], -1), render.slants.get(paint, 0j)
    for flip, chance, mirrored in ((np.fliplr, 0.5, 1), (np.flipud, 0.15, 1), (lambda a: a.swapaxes(0, 1), 0.15, -1)):
        if rng.random() < chance:
            picture = flip(picture)
            maps = flip(maps)
            slant = mirrored * slant.conjugate()
    return Window(picture, colour, maps, slant)
