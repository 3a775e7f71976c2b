"""A field: an image as a model sees it, and the way back from cells to pixels."""

import dataclasses
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, TypeVar
from zlib import crc32

import numpy as np

from zeroc.core.cells import Cells, CornerCells, Sets, distinct, ranks, spans, stretches
from zeroc.core.errors import UsageError
from zeroc.core.forms import Form
from zeroc.core.media import Ground, Image

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Field:
    """An image's cells, grouped into regions. ``Field.from_labels`` makes one with a cell for each pixel."""

    source: str
    #: The array in whose coordinates results are given.
    image: np.ndarray
    cells: Cells
    #: (height, width) the cell that each pixel belongs to, or -1. It may be coarser than the image.
    owner: np.ndarray
    background: Ground
    #: Whether the regions of ``cells`` are objects. If not, each part is an object of its own.
    segmented: bool = True
    warnings: tuple[str, ...] = ()
    #: If ``image`` was recovered from an enlargement: its row under each row of that, or -1, and the same for columns.
    enlarged: tuple[np.ndarray, np.ndarray] | None = None
    #: Whether the image is unlike any that the domain is for, so that no score means anything.
    foreign: bool = False
    #: Why a user's image of this kind is refused, if it is. Training and teaching read it all the same.
    refusal: str = ""
    #: What has been computed of the whole field, such as an encoder's features, by whatever computed it.
    memo: dict[Hashable, Any] = dataclasses.field(default_factory=dict, init=False, repr=False)

    #: How many cells away a pixel may lie from the cell that owns it.
    reach: ClassVar[int] = 4

    @staticmethod
    def from_labels(
        image: Image,
        labels: np.ndarray,
        *,
        planes: np.ndarray | None = None,
        colours: np.ndarray | None = None,
        background: Ground = 0,
        corners: bool = False,
    ) -> "Field":
        """Make a cell of each pixel whose label is above 0. Pixels with one label are one object.

        ``planes`` is (height, width, Domain.planes): what the encoder sees, by default a 1. ``colours`` is
        equal where pixels count as equal in colour. With ``corners``, chains may also start along a diagonal.
        """
        if labels.shape != image.array.shape[:2]:
            raise UsageError(f"the labels have the shape {labels.shape}, but the image has {image.array.shape[:2]}")
        rows, columns = np.nonzero(labels > 0)
        region = ranks(labels[rows, columns])
        order = region.argsort(kind="stable")
        spots = rows[order], columns[order]
        owner, lattice = np.full(labels.shape, -1, np.int32), np.column_stack(spots)
        owner[spots] = np.arange(len(lattice))
        ones = np.ones(len(lattice), np.float32)
        seen = ones[:, None] if planes is None else np.atleast_3d(planes)[spots].astype(np.float32)
        tint = 0 * ones if colours is None else ranks(colours[spots])
        table = (seen, lattice, region[order], lattice.astype(np.float32), ones, tint.astype(np.float32))
        return _PixelField(image.source, image.array, (CornerCells if corners else Cells)(*table), owner, background)

    @property
    def shape(self) -> tuple[int, ...]:
        """That of a mask: the image's height and width."""
        return self.image.shape[0], self.image.shape[1]

    @property
    def has_masks(self) -> bool:
        """Whether its parts have outlines, and are not only boxes."""
        return True

    def doubted(self, why: str) -> "Field":
        """Mark an image that lies outside its domain's world."""
        warning = f"this is unlike the model's own pictures: {why}. Its scores mean little here"
        return dataclasses.replace(self, warnings=(*self.warnings, warning), foreign=True)

    @cached_property
    def visible(self) -> np.ndarray:
        """Mark the cells that count when an object is to be covered. One smaller than a pixel may own none."""
        visible = self.cells.pitch >= 1
        if not visible.all():
            visible[self.owner[self.owner >= 0]] = True
        return visible

    def once(self, name: Hashable, compute: Callable[[], T]) -> T:
        """Compute something of the whole field, or recall it."""
        if name not in self.memo:
            self.memo[name] = compute()
        return self.memo[name]

    def entropy(self, seed: int) -> list[int]:
        """Seed randomness from the content, so that neither the batch nor its order matters."""
        return [seed, crc32(self.cells.lattice.tobytes()), crc32(self.cells.region.tobytes())]

    def objects_of(self, cells: np.ndarray) -> np.ndarray:
        """Return every cell of the objects that ``cells`` lie on."""
        if not self.segmented:
            return cells
        regions = distinct(self.cells.region[cells])
        return spans(self.cells.starts[regions], self.cells.sizes[regions])[0]

    def explained(self, cells: np.ndarray) -> np.ndarray:
        """Return some cells, with any others that they account for."""
        return cells

    def pixels(self, cells: np.ndarray) -> np.ndarray:
        """Return the (n, 2) rows and columns of ``cells`` in the image, in reading order."""
        if not len(cells):
            return np.zeros((0, 2), np.int64)
        position = self.cells.position[cells]
        reach = self.reach * self.cells.pitch[cells].max() + 2
        low = np.maximum(position.min(0) - reach, 0).astype(int)
        high = np.minimum(position.max(0) + reach + 1, self.shape).astype(int)
        rows, columns = (
            (2 * np.arange(start, stop) + 1) * coarse // (2 * fine)
            for start, stop, coarse, fine in zip(low, high, self.owner.shape, self.shape, strict=True)
        )
        return np.argwhere(np.isin(self.owner[np.ix_(rows, columns)], cells, kind="table")) + low

    def pixels_of(self, members: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Return the ``pixels`` of each of some sets of cells."""
        return list(map(self.pixels, members))

    def surface(self, cells: np.ndarray) -> np.ndarray | None:
        """For a solid: return (n, 3) points on some cells, in the input's own coordinates."""
        return None

    def form(self, cells: np.ndarray, kind: str = "") -> Form:
        """Return the geometry from which some cells are measured. ``kind`` is their primitive, if they are one."""
        return Form(self.pixels(cells))

    def boxes(self, sets: Sets) -> np.ndarray:
        """Return the box of each set in the image, and its colour, as ``Sets.boxes`` does."""
        return sets.boxes(self.cells, self.cells.position.round().astype(np.int64))

    def places(self, sets: Sets) -> tuple[np.ndarray, tuple[int, ...]]:
        """Return where each set is seen, as a box; and the height and width of that view."""
        return self.boxes(sets)[:, :4].astype(float), self.shape

    def canvas(self, sets: Sets) -> tuple[np.ndarray, np.ndarray]:
        """Return the picture from which words are read, and the (sets, h, w) masks that span it."""
        return self.image.astype(np.float32), np.array([self.mask(cells) for cells in sets.unpack()], np.float32)

    def mask(self, cells: np.ndarray) -> np.ndarray:
        """Return the pixels of ``cells`` as a Boolean array of the image's size."""
        mask = np.zeros(self.shape, bool)
        mask[tuple(self.pixels(cells).T)] = True
        return mask

    def cells_under(self, mask: np.ndarray) -> np.ndarray:
        """Return the cells that lie at least half under a mask of the image's size."""
        owner = self.owner[tuple((np.argwhere(mask) * self.owner.shape // self.shape).T)]
        under, whole = (np.bincount(each[each >= 0], minlength=len(self.cells)) for each in (owner, self.owner))
        return np.flatnonzero((under > 0) & (2 * under >= whole * (mask.size / self.owner.size)))


class _PixelField(Field):
    """Each cell is one pixel."""

    def pixels(self, cells: np.ndarray) -> np.ndarray:
        points = self.cells.lattice[cells]
        return points[np.lexsort(points.T[::-1])]

    def pixels_of(self, members: Sequence[np.ndarray]) -> list[np.ndarray]:
        sets = Sets.of(members)
        points = self.cells.lattice[sets.cell]
        ordered = points[np.lexsort((*points.T[::-1], sets.owner))]
        return stretches(ordered, sets.sizes)
