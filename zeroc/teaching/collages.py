"""Training scenes for a new primitive, made from its examples: turned, pasted among other things, and spoiled."""

from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from PIL import Image
from scipy import ndimage, signal

from zeroc.data.examples import Example, Generator, TruePart, placed, turned
from zeroc.data.lines import Lines
from zeroc.data.strokes import Strokes
from zeroc.energy.drawings import ink_of
from zeroc.energy.framing import colour_regions
from zeroc.energy.pictures import shrink
from zeroc.errors import UsageError

_EIGHT = np.ones((3, 3), bool)
_OTHERS = Lines(side=(9, 13), figures=(1, 1), colours=1, blobs=0.25, rough=0.3, clutter=0.05, long=0)


def _cropped(mask: np.ndarray) -> np.ndarray:
    return mask[ndimage.find_objects(mask.astype(np.uint8))[0]]


def turns_of(array: np.ndarray, upright: bool) -> list[np.ndarray]:
    """Return the eight rotations and mirror images of an array, or only itself."""
    return [array] if upright else [np.rot90(each, n) for each in (array, array[::-1]) for n in range(4)]


class Collages(Generator):
    """The examples as they were given, in each turn."""

    pictures: ClassVar[bool] = True

    generator: str = "render"
    name: str
    upright: bool
    #: A list of ``Shown``.
    shown: Any

    def _example(self, image: np.ndarray, masks: list[np.ndarray]) -> Example:
        return Example(image, [TruePart(self.name, mask, np.zeros(4, int), n) for n, mask in enumerate(masks)])

    def _turned(self, rng: np.random.Generator, image: np.ndarray, masks: list[np.ndarray]) -> list[np.ndarray]:
        turn = rng.integers(1 if self.upright else 8)
        return [np.ascontiguousarray(turns_of(each, self.upright)[turn]) for each in (image, *masks)]

    def draw(self, rng: np.random.Generator) -> Example:
        one = self.shown[rng.integers(len(self.shown))]
        picture = shrink(one.image.array, 128)
        side = max(picture.shape[:2])
        # Training's views take square pictures.
        margin = [(0, side - length) for length in picture.shape[:2]]
        masks = [np.pad(shrink(255 * mask.astype(np.uint8), 128) > 127, margin) for mask in one.masks]
        image, *masks = self._turned(rng, np.pad(picture, [*margin, (0, 0)], "edge"), masks)
        return self._example(image, masks)


class DrawnCollages(Collages):
    """The examples' ink at many sizes and slants, alone or over other strokes."""

    generator: str = "strokes"

    @cached_property
    def _inks(self) -> list[list[np.ndarray]]:
        """For each example, its ink and its masks; then for each instance, its own ink and its mask."""
        found = []
        for one in self.shown:
            ink = ink_of(one.image.array)
            for layers in ([ink, *one.masks], *([ink * ndimage.binary_dilation(mask), mask] for mask in one.masks)):
                for place in ndimage.find_objects((layers[0] > 0.5).astype(np.uint8)):
                    found.append([(255 * layer[place]).astype(np.uint8) for layer in layers])
        return found

    def draw(self, rng: np.random.Generator) -> Example:
        others = ink_of(Strokes(figures=(1, 2), side=(26, 26), noise=(0, 0), printed=0.1).draw(rng).image)
        canvas, masks = others * (rng.random() < 0.55), []
        for _ in range(rng.choice(3, p=[0.15, 0.6, 0.25]) if canvas.any() else 1):
            ink, *own = self._inks[rng.integers(len(self._inks))]
            ink, *own = self._turned(rng, ink, own)
            zoom = 90 * rng.uniform(0.4 if canvas.any() else 0.8, 1.05) / max(ink.shape) * rng.uniform(0.9, 1.1, 2)
            size, angle = tuple(np.ceil(zoom * ink.shape[::-1]).astype(int).tolist()), rng.normal(0, 4)
            pictures = (Image.fromarray(each).resize(size) for each in (ink, *own))
            layers = [np.asarray(each.rotate(angle, Image.Resampling.BILINEAR, True)) / 255 for each in pictures]
            top, left = rng.integers(np.subtract(canvas.shape, layers[0].shape).clip(0) + 1)
            window = canvas[top : top + len(layers[0]), left : left + layers[0].shape[1]]
            window[:] = np.maximum(window, layers[0] / max(1e-6, layers[0].max()))
            masks += [placed((layer > 0.3) & (layers[0] > 0.2), top, left, canvas.shape) for layer in layers[1:]]
        return self._example(np.dstack([255 - 255 * canvas] * 3).astype(np.uint8), masks)


class GridCollages(Collages):
    """Instances among lines, blobs and spoiled copies of themselves, often touching them."""

    pictures: ClassVar[bool] = False

    generator: str = "lines"

    @cached_property
    def shapes(self) -> list[np.ndarray]:
        """Every different instance, in each turn."""
        found: dict[object, np.ndarray] = {}
        for one in self.shown:
            regions = colour_regions(one.image.array, corners=True)
            for mask in one.masks:
                if len(np.unique(regions[mask])) > 1 or mask.sum() < 2:
                    raise UsageError(
                        f"{one.image.source}: a primitive is two or more cells of one colour, all joined up"
                    )
                found |= {(each.shape, each.tobytes()): each for each in turns_of(_cropped(mask), self.upright)}
        return list(found.values())

    def _contains_instance(self, mask: np.ndarray) -> bool:
        fitting = (shape for shape in self.shapes if (np.array(shape.shape) <= mask.shape).all())
        return any(signal.correlate2d(mask.astype(int), shape, "valid").max() == shape.sum() for shape in fitting)

    def _as_given(self, rng: np.random.Generator) -> Example:
        """An object that is a copy of an instance counts as one, whether or not the user marked it."""
        one = self.shown[rng.integers(len(self.shown))]
        frame, masks = one.image.frame, list(one.masks)
        grid = (np.append(frame.cells.tint, -1)[frame.owner] + 1).astype(np.int64)
        regions, marked = colour_regions(grid, corners=True), np.any([grid == 0, *masks], 0)
        for region in np.setdiff1d(regions, regions[marked]):
            if any(np.array_equal(_cropped(regions == region), shape) for shape in self.shapes):
                masks.append(regions == region)
        image, *masks = self._turned(rng, grid, masks)
        return self._example(image, masks) if grid.any() else self.draw(rng)

    def _spoiled(self, rng: np.random.Generator, shape: np.ndarray) -> np.ndarray:
        """Thicken or fill an instance, or cut or move a piece of it, so that no whole instance is left."""
        wide = np.pad(shape, 1)
        if rng.random() < 0.3:
            heavy = ndimage.binary_fill_holes(wide) if rng.random() < 0.4 else wide | np.roll(wide, 1, rng.integers(2))
            if heavy.sum() > shape.sum() and not any(np.array_equal(_cropped(heavy), each) for each in self.shapes):
                return _cropped(heavy)
        for _ in range(6):
            cells, left = np.argwhere(wide), wide.copy()
            piece = np.abs(cells - cells[rng.integers(len(cells))]).max(1) <= rng.choice([0, 0, 1, 2, 3])
            left[tuple(cells[piece].T)] = False
            if rng.random() < 0.4:
                left[tuple((cells[piece] + rng.integers(-1, 2, 2)).T)] = True
            if left.any() and not self._contains_instance(left):
                return _cropped(left)
        return np.ones((2, 2), bool)

    def draw(self, rng: np.random.Generator) -> Example:
        if rng.random() < 0.2:
            return self._as_given(rng)
        image, masks = (
            np.zeros((12 + max(max(shape.shape) for shape in self.shapes),) * 2, np.int64),
            list[np.ndarray](),
        )
        for _ in range(rng.integers(2, 6)):
            kind, shape = rng.choice(4, p=[0.42, 0.2, 0.28, 0.1]), self.shapes[rng.integers(len(self.shapes))]
            if kind == 1:
                shape = self._spoiled(rng, shape)
            elif kind > 1:
                line = np.ones((1, rng.integers(2, 9)), bool)
                shape = turned(rng, _cropped(_OTHERS.draw(rng).image > 0) if kind == 2 and rng.random() < 0.6 else line)
            room = np.subtract(image.shape, shape.shape) + 1
            if room.min() < 1:
                continue
            # A spoiled copy stays alone, or its neighbours could mend it.
            colour, touching = (1, rng.random() < 0.55) if kind != 1 else (2 + int(image.max()), False)
            halo = ndimage.binary_dilation(image > 0, _EIGHT).astype(int)
            near, shared = (signal.correlate2d(each, shape, "valid") for each in (halo, (image > 0).astype(int)))
            spots = np.argwhere((near > 0) & (near <= 5) & (shared <= 1) if touching and image.any() else near == 0)
            if len(spots):
                top, left = spots[rng.integers(len(spots))]
                mask = placed(shape, top, left, image.shape)
                # An instance pressed against another may be neither, if together they make a longer one.
                fused = kind == 0 and any(self._continues(mask, other) for other in masks)
                if not fused and not (image[mask] > 1).any():
                    image[mask] = colour
                    masks += [mask] if kind == 0 else []
        return self._example(image, masks) if image.any() else self.draw(rng)

    def _continues(self, mask: np.ndarray, other: np.ndarray) -> bool:
        """Tell whether an instance, moved by one step, still lies within the two together."""
        both = np.pad(mask | other, 1)
        shifts = [(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x]
        return any(both[np.roll(np.pad(mask, 1), shift, (0, 1))].all() for shift in shifts)
