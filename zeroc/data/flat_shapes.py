"""Pictures of flat shapes, with which to try training on labelled pictures."""

from typing import Literal

import numpy as np
from PIL import Image as Pillow
from PIL import ImageColor, ImageDraw

from zeroc.core.examples import Example, Generator, TruePart
from zeroc.core.settings import IntSpan, Share, Span
from zeroc.data.placement import between
from zeroc.domains.labelled.domain import Labelled

_HUES = {"red": (-12, 8), "yellow": (48, 62), "green": (95, 145), "blue": (200, 240)}
_CORNERS = {"circle": 48, "square": 4, "triangle": 3}


class FlatShapes(Generator):
    """Circles, squares and triangles in four colours, on a pale ground. ``zeroc data`` also writes them as COCO."""

    domain = Labelled

    generator: Literal["flat"] = "flat"
    side: IntSpan = (256, 256)
    shapes: IntSpan = (3, 9)
    #: How far across a shape is, over the side.
    size: Span = (0.04, 0.28)
    #: The chance that a shape is put against the last one. It may hide a little of another.
    touching: Share = 0.35

    def _cover(self, rng: np.random.Generator, kind: str, side: int, last: np.ndarray | None) -> np.ndarray:
        """Return the share of each pixel that a new shape covers. It is drawn at three times the size."""
        radius = 1.5 * side * rng.uniform(*self.size) * (1 if kind == "circle" else 1.2)
        centre = rng.uniform(radius / 1.3, 3 * side - radius / 1.3, 2)
        if last is not None and rng.random() < self.touching:
            points = 3 * np.argwhere(last)[:, ::-1]
            way = np.exp(2j * np.pi * rng.random(1)).view(float)
            centre = points[(points @ way).argmax()] + way * radius * rng.uniform(0.55, 1)
            centre = centre.clip(radius / 1.3, 3 * side - radius / 1.3)
        canvas = Pillow.new("L", (3 * side,) * 2)
        ImageDraw.Draw(canvas).regular_polygon((*centre.tolist(), radius), _CORNERS[kind], rng.normal(0, 4), 255)
        return np.asarray(canvas.reduce(3)) / 255

    def draw(self, rng: np.random.Generator) -> Example:
        """``notes["attributes"]`` has each part's colour and shape."""
        side = between(rng, self.side)
        wanted = between(rng, self.shapes)
        masks = list[np.ndarray]()
        attributes = []
        image = np.full((side, side, 3), rng.uniform(170, 255) - rng.uniform(0, 15, 3))
        for _ in range(8 * wanted):
            kind, colour = str(rng.choice(list(_CORNERS))), str(rng.choice(list(_HUES)))
            cover = self._cover(rng, kind, side, masks[-1] if masks else None)
            own = cover > 0.5
            if own.any() and all(each[own].sum() <= 0.03 * min(each.sum(), own.sum()) for each in masks):
                hue = round(rng.uniform(*_HUES[colour])) % 360
                darkest = 85 if colour == "yellow" else 55
                tone = ImageColor.getrgb(f"hsv({hue},{rng.integers(60, 101)}%,{rng.integers(darkest, 101)}%)")
                image += cover[..., None] * (np.array(tone) - image)
                masks = [*(each & ~own for each in masks), own]
                attributes.append({"color": colour, "shape": kind})
            if len(masks) == wanted:
                break
        parts = [TruePart.of(attributes[n]["shape"], mask, n) for n, mask in enumerate(masks)]
        return Example(image.round().astype(np.uint8), parts, notes={"attributes": attributes})
