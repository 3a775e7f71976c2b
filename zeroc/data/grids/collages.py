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
#: How often each kind of piece is pasted.
_PIECES = {"instance": 0.55, "spoiled": 0.16, "figure": 0.12, "line": 0.17}
#: How often a piece lies apart from the rest, touches it anywhere, or shares its tip with an instance's.
_CONTACTS = (0.2, 0.25, 0.55)
#: The places that are tried for one piece.
_TRIES = 4


def _tips(mask: np.ndarray) -> np.ndarray:
    """Mark the cells of a shape that have the fewest neighbours in it."""
    neighbours = signal.correlate2d(mask.astype(int), _EIGHT, "same")
    return mask & (neighbours == neighbours[mask].min())


def _spots(shape: np.ndarray, filled: np.ndarray, tips: np.ndarray, contact: int) -> np.ndarray:
    """List the tops and lefts at which a shape has one of the ``_CONTACTS``.

    Chance would seldom put tip on tip, and that is where two instances are most easily taken for one.
    """

    def under(marked: np.ndarray, own: np.ndarray) -> np.ndarray:
        return signal.correlate2d(marked.astype(int), own, "valid")

    near = under(ndimage.binary_dilation(filled, _EIGHT), shape)
    if not contact:
        return np.argwhere(near == 0)
    touching = (near > 0) & (near <= 5) & (under(filled, shape) <= 1)
    joined = touching & (under(tips, _tips(shape)) > 0)
    return np.argwhere(joined if contact == 2 and joined.any() else touching)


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

    def _piece(self, rng: np.random.Generator, kind: str) -> np.ndarray:
        shape = self.shapes[rng.integers(len(self.shapes))]
        if kind == "instance":
            return shape
        if kind == "spoiled":
            return self._spoiled(rng, shape)
        if kind == "figure":
            return turned(rng, cropped(_OTHERS.draw(rng).image > 0))
        return turned(rng, np.ones((1, rng.integers(2, 9)), bool))

    def draw(self, rng: np.random.Generator) -> Example:
        if rng.random() < 0.2:
            return self._as_given(rng)
        side = 12 + max(max(shape.shape) for shape in self.shapes)
        image = np.zeros((side, side), np.int64)
        tips = np.zeros((side, side), bool)
        masks = list[np.ndarray]()
        for _ in range(rng.integers(2, 6)):
            kind = str(rng.choice(list(_PIECES), p=list(_PIECES.values())))
            shape = self._piece(rng, kind)
            if max(shape.shape) > side:
                continue
            # A spoiled copy stays alone, or its neighbours could mend it.
            alone = kind == "spoiled" or not image.any()
            spots = _spots(shape, image > 0, tips, 0 if alone else rng.choice(3, p=_CONTACTS))
            tried = (placed(shape, top, left, image.shape) for top, left in rng.permutation(spots)[:_TRIES])
            others = masks if kind == "instance" else []
            mask = next((each for each in tried if self._fits(each, image, others)), None)
            if mask is None:
                continue
            image[mask] = 2 + int(image.max()) if kind == "spoiled" else 1
            if kind == "instance":
                masks.append(mask)
                tips |= _tips(mask)
        return self._example(image, masks) if image.any() else self.draw(rng)

    def _fits(self, mask: np.ndarray, image: np.ndarray, instances: list[np.ndarray]) -> bool:
        """An instance pressed against another may be neither, if together they make a longer one."""
        return not (image[mask] > 1).any() and not any(self._continues(mask, other) for other in instances)

    def _continues(self, mask: np.ndarray, other: np.ndarray) -> bool:
        """Tell whether an instance, moved by one step, still lies within the two together."""
        both = np.pad(mask | other, 1)
        shifts = [(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x]
        return any(both[np.roll(np.pad(mask, 1), shift, (0, 1))].all() for shift in shifts)
