"""Computed parts of a drawing. Each is any set of pixels, and they may overlap one another and the ink."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from zeroc.core.cells import Cells, distinct
from zeroc.core.field import Field
from zeroc.core.forms import Form
from zeroc.core.polygons import Polygon, polygon_of, rim_of
from zeroc.core.proposer import Candidate
from zeroc.domains.strokes.pages.marks import plane

#: The cells of a patch. They lie at two opposite corners of its box, so whatever reads boxes needs to know no more.
_CELLS = 2


@dataclass(frozen=True, eq=False)
class Patch:
    """A nonempty mask, at the size of a field's ``owner``, cropped to its box."""

    #: The row and column of the mask's first pixel.
    origin: tuple[int, int]
    mask: np.ndarray
    #: The width of the pen there, in the same pixels. It sets how near another part must come to touch it.
    pen: float = 1.0
    #: If it is an area: (n, 2) some pixels of its own ground, which show its colour; and whether that is painted.
    ground: np.ndarray | None = None
    filled: bool = False

    @classmethod
    def of(cls, pixels: np.ndarray, pen: float = 1.0) -> Self:
        """Make one of (n, 2) rows and columns."""
        origin = pixels.min(0)
        mask = np.zeros(pixels.max(0) - origin + 1, bool)
        mask[tuple((pixels - origin).T)] = True
        return cls(tuple(origin.tolist()), mask, pen)

    @classmethod
    def within(cls, shape: tuple[int, ...], origin: np.ndarray, mask: np.ndarray, *facts: Any) -> Self:
        """Make one of a mask that may have blank edges, or reach beyond a page of some shape."""
        places = []
        for axis, (start, side) in enumerate(zip(origin, shape, strict=True)):
            taken = (np.flatnonzero(mask.any(1 - axis))[[0, -1]] + start).clip(0, side - 1) - start
            places.append(slice(taken[0], taken[1] + 1))
        rows, columns = places
        return cls((int(origin[0] + rows.start), int(origin[1] + columns.start)), mask[rows, columns], *facts)

    @property
    def place(self) -> tuple[slice, ...]:
        """Its box, as an index."""
        return tuple(slice(start, start + side) for start, side in zip(self.origin, self.mask.shape, strict=True))

    def covers(self, points: np.ndarray) -> np.ndarray:
        """Tell which of some complex points lie on it."""
        places = np.rint(plane(points)).astype(int) - self.origin
        found = ((places >= 0) & (places < self.mask.shape)).all(-1)
        found[found] = self.mask[tuple(places[found].T)]
        return found

    @cached_property
    def rim(self) -> np.ndarray:
        """The closed curve round it, as complex points."""
        return rim_of(self.mask) + complex(*self.origin[::-1])

    @cached_property
    def polygon(self) -> Polygon:
        """Its corners."""
        return polygon_of(self.rim)


class PatchForm(Form):
    """A patch in the image's pixels. Those are listed only if they are asked for."""

    def __init__(self, field: Field, patch: Patch) -> None:
        self.patch, self._places = patch, []
        for own, coarse, fine in zip(patch.place, field.owner.shape, field.shape, strict=True):
            under = (2 * np.arange(fine) + 1) * coarse // (2 * fine)
            taken = np.flatnonzero((under >= own.start) & (under < own.stop))
            self._places.append((taken, under[taken] - own.start))
        self.box = np.array([taken[[0, -1]] for taken, _ in self._places]).T

    @cached_property
    def _mask(self) -> np.ndarray:
        return self.patch.mask[np.ix_(*(under for _, under in self._places))]

    @cached_property
    def pixels(self) -> np.ndarray:  # type: ignore[override]
        """All its points."""
        return np.argwhere(self._mask) + self.box[0]

    @property
    def area(self) -> float:
        return int(self._mask.sum())

    @property
    def corners(self) -> float:
        return len(self.patch.polygon.corners)


@dataclass(frozen=True, eq=False)
class PatchField(Field):
    """A field whose last cells stand for patches. Each is an object of its own, and has no pixel of ``owner``."""

    patches: tuple[Patch, ...] = dataclasses.field(default=(), kw_only=True, repr=False)

    @property
    def drawn(self) -> int:
        """The number of cells that are ink."""
        return len(self.cells) - _CELLS * len(self.patches)

    def patches_among(self, cells: np.ndarray) -> list[Patch]:
        """Return the patches that some cells stand for."""
        return [self.patches[number] for number in np.unique((cells[cells >= self.drawn] - self.drawn) // _CELLS)]

    def with_patches(self, found: Sequence[tuple[str, Patch]]) -> tuple[Self, list[Candidate]]:
        """Add patches, each of a kind, and return a candidate for each."""
        if not found:
            return self, []
        kinds, patches = zip(*found, strict=True)
        corners = np.concatenate([PatchForm(self, patch).box for patch in patches])
        scale = max(self.shape) / max(self.owner.shape)
        pitch = np.repeat([max(1, patch.pen * scale) for patch in patches], _CELLS).astype(np.float32)
        planes = np.zeros((len(corners), self.cells.planes.shape[1]), np.float32)
        region = np.arange(len(corners)) // _CELLS
        added = type(self.cells)(planes, corners, region, corners.astype(np.float32), pitch, 0 * pitch)
        wider = dataclasses.replace(self, cells=Cells.join([self.cells, added]), patches=(*self.patches, *patches))
        own = np.arange(len(self.cells), len(wider.cells)).reshape(-1, _CELLS)
        return wider, list(map(Candidate, kinds, own))

    def explained(self, cells: np.ndarray) -> np.ndarray:
        """A patch accounts for the ink under it."""
        under = [self.owner[patch.place][patch.mask] for patch in self.patches_among(cells)]
        found = np.unique(np.concatenate([cells, *under])) if under else cells
        return found[found >= 0]

    def pixels(self, cells: np.ndarray) -> np.ndarray:
        ink = super().pixels(cells[cells < self.drawn])
        pieces = [PatchForm(self, patch).pixels for patch in self.patches_among(cells)]
        if len(pieces) + bool(len(ink)) < 2:
            return pieces[0] if pieces else ink
        places = distinct(np.ravel_multi_index(tuple(np.concatenate([ink, *pieces]).T), self.shape))
        return np.column_stack(np.unravel_index(places, self.shape))

    def form(self, cells: np.ndarray, kind: str = "") -> Form:
        patches = self.patches_among(cells)
        if not patches:
            return super().form(cells, kind)
        return PatchForm(self, patches[0]) if len(cells) == _CELLS else Form(self.pixels(cells))
