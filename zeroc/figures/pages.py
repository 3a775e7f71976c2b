"""Marking what was found on a page, as with a highlighter: the paper is white, and the ink stays dark."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from zeroc.core import media
from zeroc.domains.pictures import shrink
from zeroc.domains.strokes.claim import CLAIM
from zeroc.figures.diagram import part_colour
from zeroc.match.results import Instance

#: A page is shown at its own size, between these numbers of pixels across.
LEAST, MOST = 420, 1600
#: Colours that show on white, and under which black can be read.
_COLOURS = ("#1E88E5", "#F4511E", "#2E9E44", "#AB47BC", "#E0A000", "#00ACC1", "#EC407A", "#8D6E63", "#7C6FF0")
#: How strongly an area is tinted, and the band along its edge.
_TINT, _BAND = 0.18, 0.7
_TYPE = 13


class Highlight(NamedTuple):
    """Some (n, 2) pixels in a colour, with a tag. A link also has the pixels that it leaves, and that it leads to."""

    pixels: np.ndarray
    colour: str
    tag: str = ""
    ends: tuple[np.ndarray, np.ndarray] | None = None


def is_page(image: np.ndarray) -> bool:
    """Tell whether an image is ink on paper."""
    return image.ndim == 3 and bool(CLAIM.strength(media.Image("", image)))


def own_colour(number: int) -> str:
    """Return the colour of one of several things on a page."""
    return _COLOURS[number % len(_COLOURS)]


def highlight(instance: Instance, colour: str, tag: str = "") -> Highlight:
    """Mark a whole instance. Of one that leads from a ``source`` to a ``target``, mark what lies between."""
    parts = {name: part.pixels for name, part in instance.parts.items() if len(part.pixels)}
    between = [pixels for name, pixels in parts.items() if name not in ("source", "target")]
    if between and len(parts) == len(between) + 2:
        return Highlight(np.concatenate(between), colour, tag, (parts["source"], parts["target"]))
    return Highlight(instance.pixels, colour, tag)


def highlights(instances: Sequence[Instance]) -> list[Highlight]:
    """Give each instance its own colour and its number; or a lone one's parts their colours in the graph."""
    if len(instances) == 1:
        return [Highlight(part.pixels, part_colour(n)) for n, part in enumerate(instances[0].parts.values())]
    return [highlight(each, own_colour(n), str(n + 1)) for n, each in enumerate(instances)]


def _whitened(picture: np.ndarray) -> np.ndarray:
    """Return a page's grey, from 0 for ink to 1 for paper, whichever was the lighter and however it was lit."""
    grey = picture.mean(2, np.float32) + 1
    window = max(15, max(grey.shape) // 40)
    relief = grey - ndimage.uniform_filter(grey, window)
    is_negative = np.median(grey) < 128 and (relief**3).sum() >= 0
    grey = 257 - grey if is_negative else grey
    paper = ndimage.uniform_filter(ndimage.grey_closing(ndimage.uniform_filter(grey, 3), window), 3)
    # Without a floor, a solid shape would be its own paper.
    shade = grey / paper.clip(0.45 * np.quantile(paper, 0.9))
    darkest = min(0.6, float(np.quantile(shade, 0.002)))
    return ((shade - darkest) / (0.95 - darkest)).clip(0, 1)


def _tints(shape: tuple[int, ...], marks: Sequence[Highlight], band: int) -> np.ndarray:
    """Lay a band along each mark, and then tint what it encloses, so that a shared wall has a colour on each side."""
    tints = np.ones((*shape, 3), np.float32)
    bands, insides = [], []
    for mark in sorted(marks, key=lambda each: -np.ptp(each.pixels, axis=0).prod()):
        low, high = (mark.pixels.min(0) - band).clip(0), np.minimum(mark.pixels.max(0) + band + 1, shape)
        mask = np.zeros(high - low, bool)
        mask[tuple((mark.pixels - low).T)] = True
        near = ndimage.distance_transform_edt(~mask) <= band
        edge = near & (ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1] <= band)
        colours = 1 - np.where(edge, _BAND, _TINT)[..., None] * (1 - np.array(to_rgb(mark.colour)))
        view = tints[low[0] : high[0], low[1] : high[1]]
        bands.append((view, colours, near))
        insides.append((view, colours, ndimage.binary_fill_holes(mask)))
    for view, colours, where in (*bands, *insides):
        view[where] = colours[where]
    return tints


def _nearest(points: np.ndarray, others: np.ndarray) -> complex:
    """Return the one of some complex points that is nearest to any of some others."""
    some = others[:: 1 + len(others) // 400]
    return complex(points[np.abs(points[:, None] - some).min(1).argmin()])


def _point(pen: ImageDraw.ImageDraw, course: np.ndarray, ends: Sequence[np.ndarray], colour: str) -> None:
    """Put a dot where a link starts, and a head where it ends. All are complex points."""
    start, tip = (_nearest(course, each) for each in ends)
    way = np.exp(1j * np.angle(tip - course[np.abs(course - tip) < 2 * _TYPE].mean()))
    pen.circle((start.real, start.imag), 0.4 * _TYPE, colour)
    pen.polygon((tip + _TYPE * way * np.array([0.3, -1.2 + 0.65j, -1.2 - 0.65j])).view(float).tolist(), colour)


@cache
def _font() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(findfont("DejaVu Sans:bold"), _TYPE)


def _place(points: np.ndarray, is_link: bool, taken: np.ndarray) -> complex:
    """Put a tag on the middle of a link or at a mark's top left; or as near that as is clear of those ``taken``."""
    wanted = points.mean() if is_link else complex(points.real.min(), points.imag.min())
    places = points[:: 1 + len(points) // 2000] - (0 if is_link else 0.4 * _TYPE * (1 + 1j))
    is_clear = np.abs(places[:, None] - taken).min(1) > 1.7 * _TYPE
    return _nearest(places[is_clear] if is_clear.any() else places, np.array([wanted]))


def _tag(pen: ImageDraw.ImageDraw, size: tuple[int, int], place: complex, mark: Highlight) -> None:
    """Set a tag about a point, within the picture."""
    half = np.array([_font().getlength(mark.tag) / 2 + 3, _TYPE / 2 + 2])
    centre = np.clip([place.real, place.imag], half, size - half)
    pen.rounded_rectangle([*(centre - half), *(centre + half)], 4, mark.colour, "white")
    pen.text(tuple(centre), mark.tag, "white", _font(), "mm")


def shown_size(image: np.ndarray) -> tuple[int, int]:
    """Return the width and the height at which a page is shown."""
    side = max(image.shape[:2])
    height, width = (max(1, round(each * np.clip(side, LEAST, MOST) / side)) for each in image.shape[:2])
    return width, height


def highlighted(image: np.ndarray, marks: Sequence[Highlight]) -> np.ndarray:
    """Return a picture of a page, of its ``shown_size``, with some marks on it."""
    grey, size = _whitened(shrink(image, MOST)), shown_size(image)
    marks = [mark for mark in marks if len(mark.pixels)]
    shrunk = [mark._replace(pixels=mark.pixels * grey.shape // image.shape[:2]) for mark in marks]
    tints = _tints(grey.shape, shrunk, int(np.clip(max(grey.shape) // 150, 2, 4)))
    picture = Image.fromarray((255 * tints * grey[..., None]).round().astype(np.uint8)).resize(size)
    pen, axes = ImageDraw.Draw(picture), np.array([1j * size[1], size[0]]) / image.shape[:2]
    for mark in marks:
        if mark.ends:
            _point(pen, mark.pixels @ axes, [each @ axes for each in mark.ends], mark.colour)
    taken = [complex(np.inf)]
    for mark in (mark for mark in marks if mark.tag):
        taken.append(_place(mark.pixels @ axes, bool(mark.ends), np.array(taken)))
        _tag(pen, size, taken[-1], mark)
    return np.asarray(picture)
