"""Training grids for a new primitive, made from its examples: turned, pasted among other things, and spoiled."""

from functools import cached_property

import numpy as np
from scipy import ndimage, signal

from zeroc.core.errors import UsageError
from zeroc.core.examples import Collages, Example, cropped, turns_of
from zeroc.data.grids.lines import Lines
from zeroc.data.placement import placed, turned
from zeroc.domains.grid.domain import Grid
from zeroc.domains.grid.regions import colour_regions

_EIGHT = np.ones((3, 3), bool)
_OTHERS = Lines(side=(9, 13), figures=(1, 1), colours=1, blobs=0.25, rough=0.3, clutter=0.05, long=0)


class GridCollages(Collages):
    """Instances among lines, blobs and spoiled copies of themselves, often touching them."""

    serves, steps, right = Grid, 1200, 1.0

    @cached_property
    def shapes(self) -> list[np.ndarray]:
        """Every different instance, in each turn."""
        found: dict[object, np.ndarray] = {}
        for one in self.examples:
            regions = colour_regions(one.field.image, corners=True)
            for mask in one.masks:
                if len(np.unique(regions[mask])) > 1 or mask.sum() < 2:
                    raise UsageError(f"{one.place}: a primitive is two or more cells of one colour, all joined up")
                found |= {(each.shape, each.tobytes()): each for each in turns_of(cropped(mask), self.upright)}
        return list(found.values())

    def _contains_instance(self, mask: np.ndarray) -> bool:
        fitting = (shape for shape in self.shapes if (np.array(shape.shape) <= mask.shape).all())
        return any(signal.correlate2d(mask.astype(int), shape, "valid").max() == shape.sum() for shape in fitting)

    def _as_given(self, rng: np.random.Generator) -> Example:
        """An object that is a copy of an instance counts as one, whether or not the user marked it."""
        one = self.examples[rng.integers(len(self.examples))]
        field, masks = one.field, list(one.masks)
        grid = (np.append(field.cells.tint, -1)[field.owner] + 1).astype(np.int64)
        regions, marked = colour_regions(grid, corners=True), np.any([grid == 0, *masks], 0)
        for region in np.setdiff1d(regions, regions[marked]):
            if any(np.array_equal(cropped(regions == region), shape) for shape in self.shapes):
                masks.append(regions == region)
        image, *masks = self._turned(rng, grid, masks)
        return self._example(image, masks) if grid.any() else self.draw(rng)

    def _spoiled(self, rng: np.random.Generator, shape: np.ndarray) -> np.ndarray:
        """Thicken or fill an instance, or cut or move a piece of it, so that no whole instance is left."""
        wide = np.pad(shape, 1)
        if rng.random() < 0.3:
            heavy = ndimage.binary_fill_holes(wide) if rng.random() < 0.4 else wide | np.roll(wide, 1, rng.integers(2))
            if heavy.sum() > shape.sum() and not any(np.array_equal(cropped(heavy), each) for each in self.shapes):
                return cropped(heavy)
        for _ in range(6):
            cells, left = np.argwhere(wide), wide.copy()
            piece = np.abs(cells - cells[rng.integers(len(cells))]).max(1) <= rng.choice([0, 0, 1, 2, 3])
            left[tuple(cells[piece].T)] = False
            if rng.random() < 0.4:
                left[tuple((cells[piece] + rng.integers(-1, 2, 2)).T)] = True
            if left.any() and not self._contains_instance(left):
                return cropped(left)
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
                shape = turned(rng, cropped(_OTHERS.draw(rng).image > 0) if kind == 2 and rng.random() < 0.6 else line)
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
