"""Whether the outlined things of a picture could be cubes, spheres and cylinders. The backdrop is not judged.

This is computed, not learned. Each bound lies outside what the objects of CLEVR and of the generator reach.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull

#: Things that span less of the picture's longer side are too coarse to be judged; and none spans more.
_SMALLEST, _LARGEST = 0.035, 0.4
#: Of a solid in full view: the least share of its box and of its hull that it fills, and its height over its width.
_FILL, _CONVEX, _ASPECT = 0.59, 0.85, (0.6, 1.8)
#: The least that light varies across a solid, as a share of its brightness.
_SHADING = 0.015
#: Of a solid that another hides, a piece that spans less of the picture may be one flat face.
_FACE = 0.08
#: The most of a picture that things cover, and that outlines of nothing do.
_COVERED, _PHANTOM = 0.5, 0.03
#: Partly hidden solids are hollowed by what hides them, but seldom is so much of their area in such outlines.
_RAGGED = 0.5
#: An outline with less contrast, within it and with what is around it, is of a shadow or of noise.
_CONTRAST = 20
#: A picture with no such step in three pixels is blank.
_STEEP = 30
#: The fewest pixels, away from a thing's edge, on which shading would show; and be told from grain.
_CORE, _BROAD = 60, 300
_CORNERS = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])


def _shading(light: np.ndarray, deep: np.ndarray) -> float:
    """Return the spread of light over a mask that is not grain: what pixels three apart have in common."""
    centred = np.where(deep, light - light[deep].mean(), 0)
    shared = (centred[3:] * centred[:-3]).sum() + (centred[:, 3:] * centred[:, :-3]).sum()
    pairs = (deep[3:] & deep[:-3]).sum() + (deep[:, 3:] & deep[:, :-3]).sum()
    # Nine tenths of a normal law lie within a range of 3.3 deviations.
    return float(3.3 * np.sqrt(max(0, shared) / max(1, pairs)))


class _Silhouette(NamedTuple):
    centre: tuple[float, float]
    area: int
    fill: float
    convexity: float
    aspect: float
    shading: float
    contrast: float
    #: Whether no other thing and no edge of the picture touches it.
    clear: bool

    @classmethod
    def of(cls, mask: np.ndarray, smooth: np.ndarray, things: np.ndarray) -> "_Silhouette":
        """``smooth`` and ``things`` have a margin of 3 pixels round the picture, which counts as a thing."""
        ((rows, columns),) = ndimage.find_objects(mask.astype(np.uint8))
        height, width = rows.stop - rows.start, columns.stop - columns.start
        own = np.pad(mask[rows, columns], 3)
        around = np.s_[rows.start : rows.stop + 6, columns.start : columns.stop + 6]
        depth = ndimage.distance_transform_edt(own)
        hull = ConvexHull((np.argwhere(depth == 1)[:, None] + _CORNERS).reshape(-1, 2)).volume
        deep = depth >= min(depth.max(), max(4, depth.max() / 4))
        core = smooth[around][deep]
        dark, bright = np.quantile(core.mean(1), [0.05, 0.95])
        spread = _shading(smooth[around].mean(2), deep) if len(core) >= _BROAD else bright - dark
        shading = spread / (bright + 5) if len(core) >= _CORE else np.inf
        ring = ndimage.binary_dilation(own, iterations=3) & ~own
        contrast = max(np.abs(np.median(core, 0) - np.median(smooth[around][ring], 0)).max(), (bright - dark) / 2)
        area, centre = int(own.sum()), (rows.start + height / 2, columns.start + width / 2)
        clear = not things[around][ring].any()
        return cls(centre, area, area / (height * width), area / hull, height / width, shading, contrast, clear)

    def is_phantom(self, side: int) -> bool:
        """A faint outline is of a shadow or of noise, unless it has a solid's form."""
        return self.contrast < _CONTRAST and (self.convexity < _CONVEX or bool(self.fault(side)))

    def fault(self, side: int) -> str:
        if self.area > (_LARGEST * side) ** 2:
            return "is far larger than any of its objects"
        if self.shading < _SHADING and (self.clear or self.area > (_FACE * side) ** 2):
            return "is flat, with no shading"
        regular = self.fill >= _FILL and self.convexity >= _CONVEX and _ASPECT[0] <= self.aspect <= _ASPECT[1]
        return "has the outline of none of them" if self.clear and not regular else ""


def unlike_solids(picture: np.ndarray, outlines: Sequence[np.ndarray]) -> str:
    """Say what shows that a picture's things are not CLEVR's, if anything does."""
    smooth = np.pad(ndimage.uniform_filter(picture.astype(np.float32), (3, 3, 1)), [(3, 3), (3, 3), (0, 0)], "edge")
    side, covered = max(picture.shape[:2]), np.any([np.zeros(picture.shape[:2], bool), *outlines], 0)
    things = np.pad(covered, 3, constant_values=True)
    every = [_Silhouette.of(mask, smooth, things) for mask in outlines if mask.sum() >= (_SMALLEST * side) ** 2]
    found = [each for each in every if not each.is_phantom(side)]
    phantoms = sum(each.area for each in every) - sum(each.area for each in found)
    if covered.mean() > _COVERED or phantoms > _PHANTOM * covered.size:
        return "its things cannot be told from what is around them"
    if not found:
        steep = ndimage.morphological_gradient(smooth, (3, 3, 1)).max(2) > _STEEP
        return "none can be outlined in what it shows" if steep.mean() > 0.001 else ""
    for each in found:
        if fault := each.fault(side):
            down, across = np.divide(each.centre, picture.shape[:2])
            return f"the thing {across:.0%} across and {down:.0%} down {fault}"
    ragged = sum(each.area for each in found if each.convexity < _CONVEX)
    return "most of its things have ragged outlines" if ragged > _RAGGED * sum(each.area for each in found) else ""
