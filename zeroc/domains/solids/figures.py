"""Looking for a picture's figures: one look at the whole, and then closer ones, a colour at a time."""

from collections.abc import Iterator
from itertools import count
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np
from PIL import Image
from scipy import ndimage

from zeroc.core.errors import InputError

if TYPE_CHECKING:
    from zeroc.domains.solids.finder import Sight, SolidFinder

#: The side of the first look, if the picture is square.
_WHOLE = 160
#: In a closer look: the pixels across a figure, at least, usually and at most; and the same across one of its bars.
_ACROSS, BAR = (52, 72, 220), (5.0, 11.0)
#: A framed figure is enlarged by each of these in turn, until the finder is so much less sure of its centre line,
#: or keeps less than this share of it.
_ENLARGED, _BLURRED, _KEPT = (1.4, 1.9), 0.03, 0.9
#: Past this zoom a picture has no more to show, and past this side a look is slow.
_MOST_ZOOM, _MOST_SIDE = 3.0, 260
#: A centre line is where the finder is this sure. Its pieces are one figure if they are joined where it is less so.
SURE, _FAINT = 0.35, 0.12
#: The most looks at one figure, and at one picture.
_LOOKS, MAX_FIGURES = 3, 200
#: A patch is passed over if the finder is so much less sure of it than of the picture's plainest figure.
_LESS_SURE = 0.12
#: The fewest pixels of the first look that may be a figure.
_LEAST = 12
_EIGHT = np.ones((3, 3), bool)
#: Left, top, right and bottom, in the picture's pixels.
Box = tuple[int, int, int, int]


class Body(NamedTuple):
    """One connected figure, in a closer look at a box of the picture."""

    box: Box
    #: The chances of its centre line and of its visible surface, in the look's pixels.
    line: np.ndarray
    own: np.ndarray
    slant: complex
    doubt: float

    @property
    def place(self) -> tuple[slice, slice]:
        """Its box, as an index."""
        return slice(self.box[1], self.box[3]), slice(self.box[0], self.box[2])

    @property
    def mask(self) -> np.ndarray:
        """The pixels of its box that show it."""
        return _resized(self.own, (self.box[3] - self.box[1], self.box[2] - self.box[0]), sample=True) >= 0.5

    @property
    def sureness(self) -> float:
        """The mean chance along its centre line."""
        return float(self.line[self.line >= min(SURE, self.line.max())].mean())

    def in_picture(self, points: np.ndarray) -> np.ndarray:
        """Carry points, x + iy, from the look to the picture."""
        (left, top, right, bottom), (height, width) = self.box, self.line.shape
        x = (points.real + 0.5) * (right - left) / width
        y = (points.imag + 0.5) * (bottom - top) / height
        return x + left - 0.5 + 1j * (y + top - 0.5)


def _resized(layer: np.ndarray, shape: tuple[int, ...], sample: bool = False) -> np.ndarray:
    """Scale a layer. With ``sample``, what shrinks is read at the centres of the pixels, and not averaged."""
    image, size = Image.fromarray(layer.astype(np.float32)), (shape[1], shape[0])
    if sample:
        whole = (0, 0, *image.size)
        return np.asarray(image.transform(size, Image.Transform.EXTENT, whole, Image.Resampling.BILINEAR))
    return np.asarray(image.resize(size, Image.Resampling.BILINEAR))


def _scaled(picture: Image.Image, box: Box, zoom: float) -> np.ndarray:
    size = max(1, round(zoom * (box[2] - box[0]))), max(1, round(zoom * (box[3] - box[1])))
    return np.asarray(picture.resize(size, Image.Resampling.BICUBIC, box))


def _usual_colour(colours: np.ndarray) -> np.ndarray:
    """Return a well lit colour of the commonest hue."""
    colours = colours[:: 1 + len(colours) // 150].astype(np.float32) + 6
    brightness = np.linalg.norm(colours, axis=1)
    hues = colours / brightness[:, None]
    alike = np.abs(hues[:, None] - hues).max(2) < 0.08
    own = np.flatnonzero(alike[(alike @ np.sqrt(brightness)).argmax()])
    return colours[own[brightness[own].argsort()[2 * len(own) // 3]]] - 6


def _framed(mask: np.ndarray, within: Box, size: tuple[int, int]) -> tuple[Box, float]:
    """Choose the box and the zoom of a closer look at a mask that spans some box of a picture."""
    points, padded = np.argwhere(mask)[:, ::-1], np.pad(mask, 1)
    unit = np.subtract(within[2:], within[:2]) / mask.shape[::-1]
    low, high = within[:2] + points.min(0) * unit, within[:2] + (points.max(0) + 1) * unit
    edges = np.count_nonzero(np.diff(padded)) + np.count_nonzero(np.diff(padded, axis=0))
    extent, bar = (high - low).max(), 2.5 * len(points) / edges * unit.mean()
    zoom = np.clip(np.clip(_ACROSS[1] / extent, BAR[0] / bar, BAR[1] / bar), _ACROSS[0] / extent, _ACROSS[2] / extent)
    box = np.concatenate([np.floor(low - 11 / zoom).clip(0), np.minimum(np.ceil(high + 11 / zoom), size)])
    return cast(Box, tuple(box.astype(int).tolist())), float(zoom)


def _seen(sight: "Sight", box: Box, wanted: np.ndarray) -> Iterator[Body]:
    """Yield the figures of one look that have some of the wanted pixels, those with most first."""
    sure = sight.line > SURE
    pieces = ndimage.label((sight.line > _FAINT) | ndimage.binary_dilation(sure), _EIGHT)[0]
    apart, nearest = ndimage.distance_transform_edt(~sure, return_indices=True)
    piece = np.where(apart < 16, pieces[tuple(nearest)], 0) * sure.any()
    votes = np.bincount(piece.ravel(), (wanted * (sight.own > 0.5)).ravel())
    for number in (each for each in np.argsort(-votes, kind="stable") if each and votes[each] > 3):
        own = sight.own * (piece == number)
        slant, doubt = (np.average(each, weights=own / sight.doubt**2) for each in (sight.slant, sight.doubt))
        yield Body(box, sight.line * (pieces == number), own, complex(slant / max(1, 2 * abs(slant))), float(doubt))


def _enlarged(finder: "SolidFinder", picture: Image.Image, figure: Body, colour: np.ndarray) -> Body:
    """Look closer for as long as the centre line stays sharp and whole.

    Framing takes a bar's width from the outline. From a low camera that includes the bar's side, and any gaps that
    the side fills, so the face that has the centre line is left too narrow to be read.
    """
    box, framed = figure.box, figure.own
    zoom = framed.shape[1] / (box[2] - box[0])
    for times in _ENLARGED:
        if times * zoom > _MOST_ZOOM or times * max(framed.shape) > _MOST_SIDE:
            break
        sight = finder.look(_scaled(picture, box, times * zoom), colour, twice=True)
        larger = next(_seen(sight, box, _resized(framed, sight.own.shape)), None)
        if larger is None or larger.sureness < figure.sureness - _BLURRED:
            break
        if larger.own.mean() < _KEPT * framed.mean():  # What is left of a line that broke behind a pole looks sure.
            break
        figure = larger
    return figure


def _closer(finder: "SolidFinder", picture: Image.Image, wanted: np.ndarray, colour: np.ndarray) -> Body | None:
    """Look at the wanted pixels of the first look, and again until the figure that is there is well framed."""
    marked = Image.fromarray(wanted.astype(np.float32))
    unit = np.tile(np.divide(picture.size, wanted.shape[::-1]), 2)
    box, zoom = _framed(wanted, (0, 0, *picture.size), picture.size)
    for _ in range(_LOOKS):
        sight = finder.look(_scaled(picture, box, zoom), colour, twice=True)
        within = np.asarray(marked.transform(sight.own.shape[::-1], Image.Transform.EXTENT, (box / unit).tolist()))
        if (figure := next(_seen(sight, box, within), None)) is None:
            return None
        better, closer = _framed((figure.line > SURE) | (figure.own > 0.5), box, picture.size)
        if abs(np.log(closer / zoom)) < 0.2 and (np.subtract(box, better) * [1, 1, -1, -1] * zoom).max() < 6:
            break
        box, zoom = better, closer
    return figure and _enlarged(finder, picture, figure, colour)


def figures_of_paint(finder: "SolidFinder", picture: np.ndarray, painted: np.ndarray, zoom: float) -> list[Body]:
    """Take the figures of one paint from a single look, given the pixels that show it. Training knows those."""
    image = Image.fromarray(picture)
    box = _framed(painted, (0, 0, *image.size), image.size)[0]
    sight = finder.look(_scaled(image, box, zoom), _usual_colour(picture[painted]))
    return list(_seen(sight, box, np.ones(sight.own.shape)))


def _patches(mask: np.ndarray) -> np.ndarray:
    """Number the pieces of a mask from 1, across gaps of a pixel or two."""
    return ndimage.label(ndimage.binary_dilation(mask, _EIGHT), _EIGHT)[0] * mask


class Overview:
    """The first look at a picture, from which its figures are taken one by one."""

    def __init__(self, finder: "SolidFinder", picture: np.ndarray) -> None:
        self.finder, self.picture = finder, Image.fromarray(picture)
        zoom = min(4.0, _WHOLE / np.sqrt(picture.shape[0] * picture.shape[1]), 4 * _WHOLE / max(picture.shape))
        self.seen = _scaled(self.picture, (0, 0, *self.picture.size), zoom)
        self.solid = finder.look(self.seen).solid

    @property
    def doubt(self) -> float:
        """From 0, if the finder is sure of every pixel, to 1 if it gives each an even chance."""
        return float((4 * self.solid * (1 - self.solid)).mean())

    def _sureness(self, patch: np.ndarray) -> float:
        return float(np.quantile(self.solid[patch], 0.9))

    def figures(self) -> Iterator[Body]:
        """Yield the figures. What one of them shows is not looked at again, nor are the crumbs beside it."""
        left, taken = self.solid > 0.5, np.zeros(self.picture.size[::-1], bool)
        first = _patches(left)
        surest = max(
            (self._sureness(first == n) for n in np.flatnonzero(np.bincount(first[left]) >= _LEAST)), default=0
        )
        for looks in count():
            patches = _patches(left)
            areas = np.bincount(patches.ravel(), left.ravel())
            if areas.max() < max(_LEAST, 0.02 * (self.solid > 0.5).sum() ** 0.8):
                return
            if looks == MAX_FIGURES:
                raise InputError(f"the picture has more than the limit of {MAX_FIGURES} figures; crop it")
            patch = patches == areas.argmax()
            if self._sureness(patch) < surest - _LESS_SURE:  # It is a pattern of the floor.
                left &= ~patch
                continue
            inner = ndimage.binary_erosion(patch)
            colour = _usual_colour(self.seen[inner if inner.sum() > 0.2 * patch.sum() else patch])
            figure = _closer(self.finder, self.picture, patch, colour)
            mask, before = figure.mask if figure else np.zeros(0, bool), left.sum()
            if figure and (mask & ~taken[figure.place]).sum() > 0.6 * mask.sum():
                taken[figure.place] |= mask
                left &= ~ndimage.binary_dilation(_resized(taken, left.shape) > 0.3, _EIGHT)
                yield figure
            if left.sum() > before - 4:
                alike = np.abs(self.seen - colour).max(2) < 40
                left &= ~(patch & alike if (patch & alike).sum() > 0.25 * patch.sum() else patch)
