"""Finding what is painted, and redrawing it as an outline."""

from collections.abc import Iterator
from functools import reduce

import numpy as np
from scipy import ndimage

from zeroc.domains.strokes.inking.grain import Pen
from zeroc.domains.strokes.inking.ridges import BROADEST
from zeroc.domains.strokes.inking.windows import brightest, closed, dilated, eroded, opened, pieces_with
from zeroc.domains.strokes.inking.zones import Zones, hull_of

#: The least radius of a fill in pixels. In pens, that of one which stands free, and of one on a stroke of its colour.
_LEAST, _FREE, _ATTACHED = 5, 2.0, 5.0
#: A mark is a stroke if its area is this many squares of its radius. A disc has 3, a square 4 and a star 8.
_SLENDER = 13
#: The least contrast with which a fill's outline is drawn.
_OUTLINE = 128
#: A zone is cut off, as a shadow or a desk is, if this share of its edge is the picture's.
_CUT = 0.2
#: A zone of fewer pixels may be a square of ruled paper in a crease, and must differ more from the paper.
_SMALL = 1200
#: How far in pixels a pocket of a fill may reach from the rest.
_POCKET = 32

Place = tuple[slice, ...]


def _apart(picture: np.ndarray, colour: np.ndarray) -> np.ndarray:
    planes = zip(np.moveaxis(picture, 2, 0).copy(), colour.round().astype(np.uint8), strict=True)
    return reduce(np.maximum, (np.maximum(plane, own) - np.minimum(plane, own) for plane, own in planes))


def _usual(colours: np.ndarray) -> np.ndarray:
    return np.median(colours[:: 1 + len(colours) // 500], 0)


def _widened(place: Place, margin: int, shape: tuple[int, ...]) -> Place:
    sides = zip(place, shape, strict=True)
    return tuple(slice(max(0, own.start - margin), min(side, own.stop + margin)) for own, side in sides)


def _radii(mask: np.ndarray) -> np.ndarray:
    return ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1] - 0.5


def _with_writing(mask: np.ndarray, reach: int) -> np.ndarray:
    """Fill the holes that are thin."""
    margin = reach + 1
    rest = np.pad(~mask, margin, constant_values=True)
    return ~pieces_with(rest, eroded(rest, reach))[margin:-margin, margin:-margin]


def _strokes(mask: np.ndarray, width: float) -> np.ndarray:
    """Mark what is no wider than ``width``, and leads further from the rest than a corner does."""
    reach = int(width / 2 + 1)
    broad = opened(np.pad(mask, 1), reach)[1:-1, 1:-1]
    return pieces_with(mask & ~broad, mask & ~dilated(broad, 6 * reach))


def _width(strokes: np.ndarray) -> float:
    """Measure strokes by their runs along rows and columns."""
    ends = [np.flatnonzero(np.diff(each, prepend=False, append=False)) for each in (strokes, strokes.T)]
    return float(np.quantile(np.concatenate([each[1::2] - each[::2] for each in ends]), 0.35))


def _bodies(mask: np.ndarray, pen: float) -> Iterator[np.ndarray]:
    """Yield what is painted of a connected mask of one colour. The rest is strokes, with their heads and dots."""
    radii = _radii(mask)
    # The counters of a bold letter are nearly as wide as its strokes. Writing is much finer than the room round it.
    whole = _with_writing(mask, int(np.clip(0.3 * radii.max(), 1, 4 * min(pen, 3))))
    radii = radii if np.array_equal(whole, mask) else _radii(whole)
    radius = float(radii.max())
    if radius < _LEAST:
        return
    labels, least = whole.astype(np.int32), _FREE * pen if pen < 0.6 * radius else 0
    thin = (_strokes(whole, radius / times) for times in (2, 5, 12, 30) if radius > times)
    if (strokes := next(filter(np.any, thin), None)) is not None:
        # Each broad part takes what is nearest to it, so a head is parted from the shape that its tip touches.
        width = _width(strokes)
        cores = ndimage.label(radii > 1.25 * width)[0]
        nearest = ndimage.distance_transform_edt(cores == 0, return_distances=False, return_indices=True)
        labels, least = cores[tuple(nearest)] * (whole & ~_strokes(whole, 1.2 * width)), _ATTACHED * width
    for number, place in enumerate(ndimage.find_objects(labels), 1):
        own = labels[place] == number
        radius, area = radii[place][own].max(), own.sum()
        if radius < max(_LEAST, least):
            continue
        is_bar = radius > _ATTACHED * pen and area > 0.9 * hull_of(own).sum()
        if area < _SLENDER * radius**2 or is_bar or 2 * radius > 0.9 * BROADEST * pen:
            yield labels == number


def _pieces(zones: Zones, number: int, place: Place, ground: np.ndarray) -> Iterator[tuple[Place, np.ndarray]]:
    """Yield the connected pieces of a zone, each grown to where its colour ends."""
    picture, flat = zones.picture[place], zones.labels[place] == number
    colour = _usual(picture[flat])
    contrast, apart = np.abs(colour - ground).max(), _apart(picture, colour)
    near = apart < min(contrast / 2, _OUTLINE / 2 + zones.tolerance)
    if apart[flat].max() > contrast / 4:  # A graded fill is what is flat, and the rim that flatness cannot reach.
        near |= dilated(flat, 2)
    # Rules show through a fill, a little darker, and do not part it.
    near |= closed(near, 2) & (apart < colour.max() / 3) & (brightest(picture) < colour.max())
    thinnest = int(contrast < _OUTLINE / 2)  # A pale colour may be that of the rules, too.
    labels = ndimage.label(opened(near, thinnest) | flat)[0]
    places = ndimage.find_objects(labels)
    broad = np.flatnonzero(np.bincount(labels[eroded(flat, 1)]))
    # Writing that reaches the outline cuts off pockets, which are too small to be flat.
    is_pocket = np.bincount(labels[eroded(near, 1)], minlength=len(places) + 1) > 0
    is_pocket[[0, *broad]] = False
    for label in broad.tolist():
        inner = _widened(places[label - 1], _POCKET, flat.shape)
        own = labels[inner]
        beside = np.bincount(own[dilated(own == label, 4)], minlength=len(is_pocket)) > 0
        # An edge lies where half of its step is taken, whatever ripples a camera or a codec has left before it.
        before = (apart[inner] <= dilated(apart[inner], 2) // 2) & (apart[inner] < _OUTLINE / 2)
        mask = ndimage.binary_dilation((own == label) | (beside & is_pocket)[own], iterations=3, mask=before)
        outer = tuple(slice(a.start + b.start, a.start + b.stop) for a, b in zip(place, inner, strict=True))
        yield outer, opened(mask, thinnest)


def _is_half_shade(colour: np.ndarray, bare: np.ndarray) -> bool:
    """Tell whether a colour is that of the ``bare`` paper, between its darkest and its lightest."""
    if not len(bare):
        return False
    dark, light = np.quantile(bare[:: 1 + len(bare) // 500], [0.05, 0.95], axis=0)
    ratios = (colour + 8) / (light + 8)
    return bool(dark.sum() < colour.sum() < light.sum() and ratios.min() > 0.9 * ratios.max())


def _painted(zones: Zones, paper: int) -> Iterator[tuple[Place, np.ndarray, np.ndarray]]:
    """Yield each mask whose colour is not that of the paper round it, largest zone first, with that paper's."""
    labels = zones.labels
    wide = np.flatnonzero(np.bincount(labels[eroded((labels > 0) & (labels != paper), 1)]))
    places = ndimage.find_objects(labels) if len(wide) else []
    is_paper = zones.like(paper)
    wide = wide[~is_paper[wide]]
    for number in wide[np.argsort(-zones.areas[wide], kind="stable")].tolist():
        size = min(each.stop - each.start for each in places[number - 1])
        around = _widened(places[number - 1], 2 * _POCKET + size // 2, labels.shape)
        bare = zones.picture[around][::3, ::3][is_paper[labels[around][::3, ::3]]]
        ground = _usual(bare) if len(bare) else zones.colours[paper]
        if _is_half_shade(zones.colours[number], bare):
            continue
        is_small = zones.areas[number] * labels.size < _SMALL
        if np.abs(zones.colours[number] - ground).max() > zones.tolerance * (2.5 if is_small else 1):
            pieces = list(_pieces(zones, number, around, ground))
            if not _is_cut_off(max((mask for _, mask in pieces), key=np.sum)):
                yield from ((place, mask, ground) for place, mask in pieces)


def _is_cut_off(mask: np.ndarray) -> bool:
    """A mask has a margin, so its own edge is the picture's."""
    extent = mask.any(0).sum() + mask.any(1).sum()
    return bool(mask[[0, -1]].sum() + mask[:, [0, -1]].sum() > _CUT * 2 * extent)


def _writing(picture: np.ndarray, body: np.ndarray, colour: np.ndarray, reach: int) -> np.ndarray:
    """Return the contrast of what is written on a fill, darker or lighter, against the fill beside it."""
    own = colour.round().astype(np.uint8)
    plain = np.where(body[..., None], picture, own)
    darker = brightest(np.minimum(closed(plain, reach), np.maximum(own, plain)) - plain)
    lighter = brightest(plain - np.maximum(opened(plain, reach), np.minimum(own, plain)))
    inside = eroded(body, 2)
    peaks = [int(each[inside].max(initial=0)) for each in (darker, lighter)]
    return np.maximum(darker * (2 * peaks[0] > peaks[1]), lighter * (2 * peaks[1] > peaks[0]))


def outlined(zones: Zones, paper: int, pen: Pen) -> tuple[np.ndarray, np.ndarray]:
    """Redraw each fill as bare paper with an outline and its writing. Return that picture, and the fills from 1."""
    drawn, fills = zones.picture.copy(), np.zeros(zones.labels.shape, np.int32)
    colours, reach = [np.full(3, np.inf)], round(4 * min(pen.width, 3))
    for place, mask, ground in _painted(zones, paper):
        own, rim = zones.picture[place], dilated(mask, 1) & ~mask
        colour = _usual(own[mask])
        contrast, unlike = float(np.abs(colour - ground).max()), _apart(own, colour)
        if np.abs(colours[int(np.median(fills[place][mask]))] - colour).max() < contrast / 4:
            continue  # The inside of a letter is part of the fill that it is written on.
        if np.median(dilated(unlike, 2)[rim]) < 0.75 * contrast:
            continue  # A shadow has a soft edge.
        # A line is no blend of the fill and the paper.
        shades = np.quantile(own[mask][:: 1 + mask.size // 500], [0.1, 0.9], axis=0)
        low, *_, high = np.sort([*shades, ground], 0).round().astype(np.uint8)
        beyond = dilated(brightest(np.maximum(own, high) - high + (low - np.minimum(own, low))), 2)
        is_outlined = np.quantile(beyond[rim], 0.25) > 16 + 0.15 * contrast + zones.tolerance / 3
        if is_outlined and mask.sum() < 4 * _LEAST**2:
            continue
        for body in [_with_writing(mask, reach)] if is_outlined else _bodies(mask, pen.width):
            fills[place][body] = len(colours)
            colours.append(colour)
            edge = body & ~eroded(np.pad(body, 1), 2)[1:-1, 1:-1]
            edge |= dilated(body, 1) & ~body & (_apart(own, ground) > contrast / 5)
            # Where a shadow parts a fill there is no edge, but there is one at the picture's.
            edge &= dilated(np.pad(unlike, 1, constant_values=255), 3)[1:-1, 1:-1] > contrast / 2
            if is_outlined:
                edge &= dilated(beyond, 1) < _OUTLINE / 2 - zones.tolerance
            depth = np.maximum(_writing(own, body, colour, reach), edge * np.uint8(max(_OUTLINE, contrast)))
            shift = depth[body | edge, None].astype(np.int16)
            drawn[place][body | edge] = (ground + (shift if pen.light else -shift)).clip(0, 255)
    return drawn, fills
