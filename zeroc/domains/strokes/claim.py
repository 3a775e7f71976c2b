"""Which inputs choose ``sketch``: ink on paper. That is strokes of one even colour, or else the fine lines of a pen."""

import numpy as np
from scipy import ndimage

from zeroc.core.claims import Claim, Strength
from zeroc.core.media import PICTURES, Image
from zeroc.domains.pictures import shrink

#: A picture is judged at this many pixels across, at most. A fine line is then narrower than ``_FINE``.
_SIDE, _FINE = 384, 7
_LEAST_SIDE, _LEAST_CONTRAST = 16, 16
#: A mark is a stroke if its area is this many squares of half its width. A disc has 3, a square 4 and a triangle 5.
_SLENDER = 7
#: Ink has one colour to within this share of its contrast. A solid under a lamp has not.
_EVEN = 0.15
#: Paper is bare on this share of a picture, to within ``_EVEN``; and edges that are not of ink fill less than this.
_BARE, _ROUGH = 0.6, 0.05
#: Marks whose channels differ by this much are ink only on a ground as light as ``_WHITE``, or if they are even.
_VIVID, _WHITE, _BLACK = 90, 200, 60


def _stroke_share(marked: np.ndarray, radius: np.ndarray) -> float:
    """Return the share of the marked pixels that lie in slender marks."""
    labels, count = ndimage.label(marked, np.ones((3, 3)))
    own, widest = labels[marked], np.zeros(count + 1)
    np.maximum.at(widest, own, radius[marked] - 0.5)
    slender = np.bincount(own) >= _SLENDER * widest**2
    return float(slender[own].mean())


def _edges(tone: np.ndarray, contrast: float) -> np.ndarray:
    return ndimage.morphological_gradient(tone, 3) > contrast


def _is_even_ink(picture: np.ndarray) -> bool:
    """Tell whether a picture is strokes of one colour, however bold, on plain paper; or blank paper."""
    from zeroc.domains.strokes.ink import ink_of

    ink = ink_of(picture)
    marked = ink > 0.5
    if not marked.any() or marked.all():
        return not marked.any() and np.ptp(picture, axis=(0, 1)).max() < 4 * _LEAST_CONTRAST
    radius = ndimage.distance_transform_edt(np.pad(marked, 1))[1:-1, 1:-1]
    core = radius > 1.5
    colours = picture[core if core.any() else ink >= 0.99 * ink.max()]
    contrast = np.abs(np.median(colours, 0) - np.median(picture[~marked], 0)).max()
    low, high = np.quantile(colours, [0.1, 0.9], axis=0)
    is_thin = core.sum() < 0.3 * marked.sum()  # Its pixels are then partly paper.
    is_even = (high - low).max() <= _EVEN * contrast * (3 if is_thin else 1.3)
    smooth = ndimage.uniform_filter(picture.mean(2), 3)
    rough = _edges(smooth, _EVEN * contrast) & ~ndimage.maximum_filter(marked, _FINE)
    return bool(is_even and rough.mean() < _ROUGH and _stroke_share(marked, radius) >= 0.6)


def _is_fine_lines(picture: np.ndarray) -> bool:
    """Tell whether most edges are those of fine lines, whatever shadows, fills and margins lie round them."""
    ground = np.median(picture[::4, ::4])
    tone = picture.min(2) if ground > _BLACK else 255 - picture.max(2)
    closed = ndimage.grey_closing(tone, _FINE)
    depth = closed - tone
    contrast = float(np.quantile(depth, 0.999))
    if contrast < 2 * _LEAST_CONTRAST or (depth <= _EVEN * contrast).mean() < _BARE:
        return False
    is_white = ground >= _WHITE
    if not is_white and np.median(np.ptp(picture[depth > contrast / 2], axis=1)) > _VIVID:
        return False
    other_edges = _edges(closed, _EVEN * contrast).mean()
    return bool(other_edges < min(_ROUGH, (0.75 if is_white else 0.5) * _edges(tone, contrast / 3).mean()))


def _strength(image: Image) -> Strength:
    if image.array.ndim != 3 or max(image.array.shape[:2]) < _LEAST_SIDE:
        return Strength.NONE
    picture = shrink(image.array, _SIDE)
    return Strength.LIKELY if _is_fine_lines(picture) or _is_even_ink(picture) else Strength.NONE


CLAIM = Claim("sketch", "ink on paper", PICTURES, _strength)
