"""Whether a picture looks drawn, or looks like a scene, judged from a small copy."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from zeroc.domains.pictures import shrink
from zeroc.domains.strokes.inking.grain import desalted, noise_of, pen_of, smoothed
from zeroc.domains.strokes.inking.ink import ink_of
from zeroc.domains.strokes.inking.windows import AROUND, brightest, closed, dilated, eroded, opened

#: A picture is judged at this many pixels across, at most. A fine line then reaches ``_FINE`` from its middle.
_SIDE, _FINE = 640, 3
#: A mark is a stroke if its area is this many squares of half its width. A disc has 3, a square 4 and a triangle 5.
_SLENDER = 7
#: Ink has one colour to within this share of its contrast. A solid under a lamp has not.
_EVEN = 0.15
#: Nothing is read through this many levels of noise.
_STATIC = 38
#: A picture of fewer pixels a side cannot be told to be a scene, and is soon searched.
LEAST_SCENE = 160


def _range(picture: np.ndarray, reach: int) -> np.ndarray:
    return brightest(dilated(picture, reach) - eroded(picture, reach))


def _stroke_share(marked: np.ndarray, radius: np.ndarray) -> float:
    """Return the share of the marked pixels that lie in slender marks."""
    labels, count = ndimage.label(marked, AROUND)
    own, widest = labels[marked], np.zeros(count + 1)
    np.maximum.at(widest, own, radius[marked] - 0.5)
    slender = np.bincount(own) >= _SLENDER * widest**2
    return float(slender[own].mean())


@dataclass(frozen=True)
class Looks:
    """What a picture's edges are the edges of."""

    picture: np.ndarray
    #: The share of the edges that are those of fine lines on bare ground.
    lines: float
    #: The share of what is not the ground's colour that is flat.
    flat: float
    #: The pixels that are shaded or mottled, for each pixel of an edge.
    shaded: float

    @classmethod
    def of(cls, picture: np.ndarray) -> "Looks":
        picture = shrink(picture, 4 * _SIDE)
        if noise_of(picture) > _STATIC:
            return cls(picture, 0, 0, np.inf)
        small = shrink(desalted(picture), _SIDE)
        quiet = smoothed(small)
        noise = 3 * noise_of(quiet)
        dark = 255 - quiet if pen_of(quiet).light else quiet
        unlined = closed(dark, _FINE)
        ground, steps = opened(unlined, _FINE), _range(dark, 1)
        strong = max(16 + 2 * noise, np.quantile(steps[::2, ::2], 0.998) / 4)
        edges = steps > strong
        # The edge of a fill is a narrow band in ground that is otherwise bare.
        bare = eroded(closed(opened(_range(ground, 2) <= 8 + noise, 2), 2 * _FINE), 2)
        lines = dilated(brightest(unlined - dark) > strong, 1) & bare & edges
        # A codec keeps light better than colour.
        light = ground.mean(2, dtype=np.float32)
        flat = dilated(light, _FINE) - eroded(light, _FINE) <= 3 + noise
        usual = np.median(ground[::4, ::4], (0, 1)).astype(np.int16)
        painted = eroded(brightest(np.abs(ground - usual)) > 12 + noise, _FINE)
        count = 1 + int(edges.sum())
        shaded = int((~dilated(flat, _FINE + 2)).sum())
        return cls(small, lines.sum() / count, (painted & flat).sum() / (1 + painted.sum()), shaded / count)

    @cached_property
    def is_even_ink(self) -> bool:
        """Whether it is strokes of one colour, however bold, on plain paper; or blank paper."""
        picture = shrink(self.picture, 384)
        ink = ink_of(picture)
        marked = ink > 0.5
        if not marked.any() or marked.all():
            return bool(not marked.any() and np.ptp(picture, axis=(0, 1)).max() < 64)
        radius = ndimage.distance_transform_edt(np.pad(marked, 1))[1:-1, 1:-1]
        core = radius > 1.5
        colours = picture[core if core.any() else ink >= 0.99 * ink.max()]
        contrast = np.abs(np.median(colours, 0) - np.median(picture[~marked], 0)).max()
        low, high = np.quantile(colours, [0.1, 0.9], axis=0)
        is_thin = core.sum() < 0.3 * marked.sum()  # Its pixels are then partly paper.
        is_even = (high - low).max() <= _EVEN * contrast * (3 if is_thin else 1.3)
        steps = ndimage.morphological_gradient(ndimage.uniform_filter(picture.mean(2), 3), 3)
        rough = (steps > _EVEN * contrast) & ~dilated(marked, _FINE)
        return bool(is_even and rough.mean() < 0.05 and _stroke_share(marked, radius) >= 0.6)

    @property
    def is_drawn(self) -> bool:
        """Whether it is fine lines, flat colours, lines round flat colours, or bold strokes of one colour."""
        is_flat = self.shaded < 0.03 and max(self.flat, 1.5 * self.lines) > 0.45
        is_painted = self.flat > 0.75 and (self.lines > 0.45 or self.shaded < 0.3)
        return self.lines > 0.62 or is_flat or is_painted or self.is_even_ink

    @property
    def is_scene(self) -> bool:
        """Whether it is shaded or mottled, and not drawn."""
        return self.shaded > 0.03 and not self.is_drawn
