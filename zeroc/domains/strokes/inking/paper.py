"""From a picture to a page: its ink, its fills and its paper."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from zeroc.domains.pictures import shrink
from zeroc.domains.strokes.inking.fills import outlined
from zeroc.domains.strokes.inking.grain import Pen, desalted, pen_of, smoothed
from zeroc.domains.strokes.inking.ink import ink_of, paper_of
from zeroc.domains.strokes.inking.ridges import ridges_of
from zeroc.domains.strokes.inking.rules import without_rules
from zeroc.domains.strokes.inking.windows import closed, dilated, eroded, pieces_with
from zeroc.domains.strokes.inking.zones import Zones, hull_of

#: A larger picture is scaled down to this side, as far as its pen stays so wide; and always to so many pixels.
_WORKING_SIDE, _FINEST, _MOST_PIXELS = 2048, 3.0, 16_000_000
#: A picture is a close-up if it is no larger than a square of this side, or of so many pens.
_CLOSE_SIDE, _CLOSE_PENS = 200, 40
#: Ink is light on paper darker than one level, and dark on paper lighter than the other.
_DARK, _LIGHT = 50, 200
#: A close-up shows a pale mark with this much ink.
_PALE = 0.1


@dataclass(frozen=True)
class Inking:
    """A picture as ink on paper, at the size at which it is worked on."""

    #: How inked each pixel is, from 0 to 1. A fill's outline is ink, and its inside is not.
    ink: np.ndarray
    #: The fills, numbered from 1, with whatever is written on them.
    fills: np.ndarray
    paper: tuple[int, ...]


def _working(picture: np.ndarray) -> np.ndarray:
    side = max(picture.shape[:2])
    if side <= _WORKING_SIDE:
        return picture
    most = side * (_MOST_PIXELS / picture[..., 0].size) ** 0.5
    return shrink(picture, int(min(most, max(_WORKING_SIDE, side * _FINEST / pen_of(picture).width))))


def _punched(blots: np.ndarray, desk: np.ndarray) -> np.ndarray:
    """Mark the small blots at the very edge of a sheet, which are holes and the rings of a binder."""
    side, labels = max(desk.shape), ndimage.label(blots)[0]
    inner = eroded(np.pad(~desk, 1), side // 20)[1:-1, 1:-1]
    areas = np.bincount(labels.ravel())
    is_hole = (areas < (side / 25) ** 2) & (2 * np.bincount(labels[inner], minlength=len(areas)) < areas)
    return dilated(blots & is_hole[labels], side // 200)


def _sheet(picture: np.ndarray, bare: np.ndarray, filled: np.ndarray, pen: float) -> np.ndarray:
    """Mark the sheet. Round it is what is too broad for a stroke, darker than the paper, and runs along the rim.

    ``bare`` marks the flat paper, lit or shaded, at every other pixel.
    """
    side, reach = max(picture.shape[:2]), round(1.5 * pen) + 1
    ground = closed(picture[..., 2], reach)[::2, ::2]
    blots = ground < 0.7 * closed(ground, side // 24)
    dark = blots & ~closed(bare, side // 48)
    beyond = ~hull_of(bare)
    dark |= beyond & (ground < 0.8 * np.quantile(ground[::4, ::4], 0.8))
    rim = ~eroded(np.pad(np.ones_like(dark), 1), 1)[1:-1, 1:-1]
    desk = pieces_with(dark, rim | beyond, side / 16)
    if desk[beyond].sum() > 0.25 * beyond.sum():
        desk |= beyond
    if desk.any():
        desk |= _punched((blots | filled[::2, ::2]) & ~desk, desk)
    desk = dilated(closed(desk, side // 128), reach // 2 + 1)
    return ~desk.repeat(2, 0).repeat(2, 1)[: len(picture), : picture.shape[1]]


def _has_pale_mark(ink: np.ndarray) -> bool:
    """Tell whether a long, thin, faint mark stands apart from the ink."""
    faint = (ink > _PALE) & ~pieces_with(ink > _PALE, dilated(ink > 0.5, 2))
    thin = faint & ~pieces_with(faint, eroded(faint, 4))
    return bool(pieces_with(thin, ink > 1.5 * _PALE, max(ink.shape)).any())


def _is_surround(marked: np.ndarray) -> bool:
    """Tell whether the marks are just the corners that are left round a solid shape which is cropped tightly."""
    if not eroded(marked, min(marked.shape) // 16)[[0, 0, -1, -1], [0, -1, 0, -1]].all() or marked.all():
        return False
    reaches = all((~marked).any(axis).mean() > 0.97 for axis in (0, 1))
    return reaches and (~marked).sum() > 0.95 * hull_of(~marked).sum()


def _close_up(zones: Zones, picture: np.ndarray, pen: Pen, colour: tuple[int, ...] | None) -> Inking | None:
    """Read a picture that is little more than one figure in one ink. It has too little paper to measure locally."""
    ink = ink_of(picture, colour)
    if colour is None and _is_surround(ink > 0.5):
        ink = 1 - ink
    paper = colour or paper_of(picture, ink)
    drawn, fills = outlined(zones, zones.paper(paper), Pen(pen.width, sum(paper) < 3 * 128))
    ink = ink_of(drawn, paper) if fills.any() else ink
    return None if _has_pale_mark(ink) else Inking(without_rules(ink), fills, paper)


def inking_of(picture: np.ndarray, colour: tuple[int, ...] | None = None) -> Inking:
    """Read a picture. ``colour`` is that of the paper, if it is known."""
    picture = desalted(_working(picture))
    quiet = smoothed(picture)
    pen, zones = pen_of(quiet), Zones.of(quiet)
    is_close = zones.labels.size**0.5 <= max(_CLOSE_SIDE, _CLOSE_PENS * pen.width)
    if is_close and (found := _close_up(zones, picture, pen, colour)):
        return found
    paper = zones.paper(colour)
    shade = zones.colours[paper].mean()
    pen = Pen(
        min(pen.width, max(picture.shape[:2]) / _CLOSE_PENS),
        pen.light if _DARK < shade < _LIGHT else bool(shade <= _DARK),
    )
    drawn, fills = outlined(zones, paper, pen)
    dark = 255 - drawn if pen.light else drawn
    sheet = _sheet(dark, zones.like(paper)[zones.labels[::2, ::2]], fills > 0, pen.width)
    ink = ridges_of(dark, pen.width, sheet, fills > 0)
    colour = colour or tuple(zones.colours[paper].round().astype(int).tolist())
    return Inking(without_rules(ink), fills * sheet, colour)
