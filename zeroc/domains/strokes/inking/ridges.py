"""Ink as ridges against the paper beside them, which stand out from the rules and the noise all over the sheet."""

from functools import reduce

import numpy as np
from scipy import ndimage

from zeroc.domains.pictures import resample
from zeroc.domains.strokes.inking.rules import printed_lines
from zeroc.domains.strokes.inking.windows import closed, dilated, opened, pieces_with

#: The least depth of a rule and of ink, in 255ths of the paper's light; and of ink, as a share of the strong ink's.
_RULE, _FAINTEST, _PALEST = 8, 15, 0.16
#: Ink is this many times as deep as the rules and the noise. Somewhere, each mark is so many times deeper again.
_ABOVE, _SURE = 1.3, 1.45
#: More lines than this are many.
_MANY = 14
#: The broadest stroke, in pens. What is broader is a fill or a shadow.
BROADEST = 22


def _depth(plane: np.ndarray, pen: float, is_painted: bool) -> np.ndarray:
    """Return the 255ths of the paper's light that each pixel takes away, in one channel.

    The paper is taken from close by, which follows creases; and from further off, under marks that are broad and deep.
    On a page that ``is_painted``, a broad mark that is not dark is what is left of a fill.
    """
    plane = np.ascontiguousarray(plane)
    near = closed(opened(plane, 2), round(4 * pen))  # A camera leaves a bright halo beside a stroke.
    reach = round(BROADEST * pen / 2)
    far = closed(np.pad(near, reach, "edge"), reach)[reach:-reach, reach:-reach]  # A strip of desk is no valley.
    deeper = far - near
    is_broad = deeper > _FAINTEST + 8 * np.quantile(deeper[::4, ::4], 0.75)
    ground = np.where(is_broad & (deeper > near) if is_painted else is_broad, far, near)
    darkest = np.uint8(max(24, np.quantile(near[::8, ::8], 0.8) / 3))
    return ((ground - np.minimum(ground, plane)) * np.float32(255) / np.maximum(ground, darkest)).astype(np.uint8)


def _local_median(values: np.ndarray, counted: np.ndarray, tile: int) -> np.ndarray:
    """Return at each pixel the median of the counted bytes in the tiles round it, or of all where those are few."""
    height, width = values.shape
    shape = -(-height // tile), -(-width // tile), 256
    rows, columns = np.nonzero(counted)
    places = np.ravel_multi_index((rows // tile, columns // tile, values[counted]), shape)
    counts = np.bincount(places, minlength=np.prod(shape)).reshape(shape).astype(np.float32)
    below = (ndimage.gaussian_filter(counts, (1, 1, 0), truncate=2) + 0.05 * counts.mean((0, 1))).cumsum(2)
    medians = (below >= below[..., -1:] / 2).argmax(2)
    return resample(medians, (0, 0, width / tile, height / tile), (height, width))


def _met(depth: np.ndarray, sheet: np.ndarray, tile: int) -> float:
    """Return the depth that most stretches of a column meet, of those that lie on the sheet."""
    count = max(1, len(depth) // tile)
    met, inside = (each[: count * tile, ::3].reshape(count, min(tile, len(each)), -1) for each in (depth, sheet))
    found = met.max(1)[inside.all(1)]
    return float(np.quantile(found, 0.3)) if len(found) else 0.0


def _has_margin(depth: np.ndarray, sheet: np.ndarray) -> bool:
    """Tell whether the picture's rim is clean paper all round, or nearly."""
    clean = (depth < _RULE) & sheet
    return bool(min(*clean[[0, -1]].mean(1), *clean[:, [0, -1]].mean(0)) > 0.985)


def _level_rules(depth: np.ndarray, sheet: np.ndarray, tile: int, pen: float, deepest: float) -> np.ndarray:
    """Return how deep the level rules are near each pixel that lies on a level line, and 0 elsewhere.

    Rules are all over the sheet, outnumber the pen's level strokes, and are fainter than its ``deepest``.
    Lines that stop short of every margin are a table's, unless they are many and much fainter.
    """
    lasting = opened(dilated(depth, 1), (0, round(4 * pen)))
    met, aside = _met(lasting, sheet, tile), round(2.5 * pen)
    if met < _RULE:
        return np.zeros(depth.shape, np.float32)
    beside = np.pad(lasting, ((aside, aside), (0, 0)), "edge")
    is_alone = np.maximum(beside[: -2 * aside], beside[2 * aside :]) < lasting - lasting // 3
    crests = is_alone & (depth == dilated(depth, (aside, 0))) & (lasting > np.maximum(int(met / 4), depth // 2))
    usual = float(np.median(lasting[crests])) if crests.any() else np.inf
    is_faint = usual < 0.45 * deepest and crests.sum() > _MANY * depth.shape[1]
    if not (is_faint if _has_margin(depth, sheet) else usual < 0.7 * deepest):
        return np.zeros(depth.shape, np.float32)
    level = np.minimum(_local_median(lasting, crests, tile), 1.6 * usual)
    return level * (lasting > 0.35 * level)


def _texture(depth: np.ndarray, sheet: np.ndarray, filled: np.ndarray, pen: float) -> np.ndarray:
    """Return the depth that rules and noise reach at each pixel.

    They are measured apart, so that a stroke need only stand out from the rules where it runs along one.
    """
    tile = max(48, min(max(sheet.shape), 2048) // 24, round(16 * pen))
    deepest = float(np.quantile(depth[::2, ::2], 0.9995))
    bare = sheet & ~filled
    level = _level_rules(depth, bare, tile, pen, deepest)
    rules = np.maximum(level, _level_rules(np.ascontiguousarray(depth.T), bare.T, tile, pen, deepest).T)
    if rules.any():
        stronger = closed(depth > np.maximum(_ABOVE * rules, _FAINTEST), round(2 * pen))
        rules = np.maximum(rules, printed_lines(depth, stronger, filled, 0.7 * deepest))
    rest = depth * (rules == 0)
    noise = max(_met(rest, bare, tile), _met(rest.T, bare.T, tile))
    if noise > 0.5 * deepest or _has_margin(depth, sheet):
        return rules
    return np.maximum(rules, min(noise, 3 * float(np.quantile(rest[::3, ::3], 0.9))))  # A few lines are no noise.


def ridges_of(picture: np.ndarray, pen: float, sheet: np.ndarray, filled: np.ndarray) -> np.ndarray:
    """Return how inked each pixel is, from 0 to 1, for dark ink on the ``sheet``. Fills hide the rules."""
    depth = sheet * reduce(np.maximum, (_depth(picture[..., channel], pen, bool(filled.any())) for channel in range(3)))
    texture = _texture(depth, sheet, filled, pen)
    floor = np.maximum(_ABOVE * texture, _FAINTEST)
    marked = depth[depth > _SURE * floor]
    if not len(marked):
        return np.zeros(sheet.shape, np.float32)
    level = 0.85 * float(np.quantile(marked, 0.7))
    floor = np.maximum(floor, _PALEST * level)
    ink = depth / np.maximum(level, 2 * floor)
    sure = depth > _SURE * floor
    strong = pieces_with(ink > 0.5, sure & (ink > 0.6), pen)
    # A pale stroke is measured against its own depth, right up to where it meets a strong one.
    reach = round(pen / 2) + 1
    pale = pieces_with((depth > floor) & ~dilated(strong, reach), sure, 3 * pen)
    own = dilated(depth * pale, reach + 1)
    near = own > 0
    ink[near] = depth[near] / np.maximum(np.minimum(np.float32(0.85) * own[near], level), 2 * floor[near])
    if texture.any():
        ink *= dilated(pieces_with(ink > 0.5, strong | pale), 1)
    return ink.clip(0, 1, out=ink)
