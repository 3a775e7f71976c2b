"""The way between masks on an image's pixels and masks on its cells."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from zeroc.core.errors import UsageError
from zeroc.core.field import Field
from zeroc.energy.layers import tensor, total

#: The most values of any tensor that grows with the steps or the pixels.
MAX_VALUES = 2**28


@dataclass(frozen=True, eq=False)
class PixelMap:
    """Which of ``count`` cells each pixel belongs to."""

    #: Each pixel's cell, or -1 for the background; and the same on the masks' device, flat, with ``count`` for -1.
    owner: np.ndarray
    index: Tensor
    count: int

    @classmethod
    def of(cls, field: Field, like: Tensor) -> "PixelMap":
        """Map a field's pixels, for masks on the device of ``like``."""
        sides = zip(field.shape, field.owner.shape, strict=True)
        middles = ((2 * np.arange(fine) + 1) * coarse // (2 * fine) for fine, coarse in sides)
        owner, count = field.owner[np.ix_(*middles)].astype(np.int64), len(field.cells)
        return cls(owner, tensor(owner.ravel() % (count + 1), like), count)

    def refined(self, other: "PixelMap") -> "PixelMap":
        """Return a map on which any mask of either can be drawn: this one, if they are alike."""
        if self.count == other.count and np.array_equal(self.owner, other.owner):
            return self
        pairs = (self.owner.astype(np.int64) + 1) * (other.count + 1) + other.owner + 1
        distinct = np.union1d(pairs, [0])
        owner, count = np.searchsorted(distinct, pairs) - 1, len(distinct) - 1
        return PixelMap(owner, tensor(owner.ravel() % (count + 1), self.index), count)

    def on_cells(self, masks: Tensor) -> Tensor:
        """Average (chains, parts, height, width) masks over the pixels of each cell."""
        pixels = masks.flatten(2).movedim(2, 0)
        sizes = total(torch.ones_like(pixels[:, :1, :1]), self.index, self.count + 1).clamp(min=1)
        return (total(pixels, self.index, self.count + 1) / sizes)[:-1].movedim(0, 2)

    def on_pixels(self, state: Tensor) -> Tensor:
        """Give each pixel the value of its cell, from (..., cells)."""
        if state[..., 0].numel() * len(self.index) > MAX_VALUES:
            raise UsageError(f"these masks would hold over {MAX_VALUES:,} values; use fewer chains or a smaller image")
        return F.pad(state, (0, 1)).index_select(-1, self.index).unflatten(-1, self.owner.shape)
