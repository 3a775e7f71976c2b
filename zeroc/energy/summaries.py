"""Summaries of masks by their extents, from which relations between any parts are read."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from zeroc.core.cells import Cells, Sets
from zeroc.energy.layers import greatest, spread, tensor, total

# The columns of a summary.
CENTRE, LOW, HIGH, MOMENTS, TINTS, PITCH = (
    slice(*ends) for ends in ((0, 2), (2, 4), (4, 6), (6, 9), (9, 11), (11, 12))
)
_WIDTHS = [2, 2, 2, 3, 2, 1]
SUMMARY = sum(_WIDTHS)
EXTENT_INPUTS = 49


@dataclass(frozen=True)
class Operands:
    """Sets of cells, and pairs of those sets, prepared for pooling under any masks."""

    count: int
    owner: Tensor
    position: Tensor
    pitch: Tensor
    tint: Tensor

    @classmethod
    def bind(cls, cells: Cells, sets: Sets, like: Tensor) -> "Operands":
        """Look up the cells of ``sets``, on the device of ``like``."""
        own = (column[sets.cell].astype(np.float32) for column in (cells.position, cells.pitch, cells.tint))
        columns = (tensor(column, like) for column in own)
        return cls(sets.count, tensor(sets.owner, like), *columns)

    def summarise(self, weight: Tensor) -> Tensor:
        """Pool each mask to (count, 12): centre, extremes, moments, range of tints and pitch."""
        column = weight[:, None]
        size = total(column, self.owner, self.count).clamp(min=1e-3)
        centre = total(column * self.position, self.owner, self.count) / size
        offset = self.position - centre[self.owner]
        reach = greatest(torch.cat([-offset, offset], 1) * column, self.owner, self.count)
        tints = greatest(torch.stack([self.tint, -self.tint], 1) - 1e6 * (column < 0.5), self.owner, self.count)
        pitch = greatest(self.pitch[:, None], self.owner, self.count).clamp(min=1e-3)
        moments = spread(offset, weight, self.owner, self.count)
        return torch.cat([centre, centre - reach[:, :2], centre + reach[:, 2:], moments, tints, pitch], 1)

    def summarise_softly(self, weight: Tensor) -> Tensor:
        """Like ``summarise``, but continuous in the weights, and without the moments."""
        column, values = weight[:, None], torch.cat([self.position, self.tint[:, None]], 1)
        sums = total(torch.cat([column, column * values], 1), self.owner, self.count)
        size, moment = sums.split_with_sizes([1, 3], 1)
        centre = moment / size.clamp(min=1e-3)
        offset = column * (values - centre.index_select(0, self.owner))
        reach = greatest(torch.cat([-offset, offset, self.pitch[:, None]], 1), self.owner, self.count)
        below, above, pitch = reach.split_with_sizes([3, 3, 1], 1)
        low, least_tint = (centre - below).split_with_sizes([2, 1], 1)
        high, most_tint = (centre + above).split_with_sizes([2, 1], 1)
        return torch.cat([centre[:, :2], low, high, torch.zeros_like(centre), most_tint, -least_tint, pitch], 1)


def direction(summary: Tensor, floor: float = 1e-3) -> Tensor:
    """Return the doubled angle of a mask's long axis, as a vector that is short for a round mask."""
    yy, xx, yx = summary[:, MOMENTS].unbind(1)
    return torch.stack([yy - xx, 2 * yx], 1) / (yy + xx + floor)[:, None]


def edge_gaps(first: Tensor, second: Tensor) -> Tensor:
    """Return (pairs, 8): each edge of the first box less each edge of the second, along rows and along columns."""
    ends = ((LOW, LOW), (HIGH, HIGH), (LOW, HIGH), (HIGH, LOW))
    return torch.cat([first[:, own] - second[:, other] for own, other in ends], 1)


def mixed(first: Tensor, second: Tensor) -> Tensor:
    """Return (pairs, 1): 0 where all the cells of a pair have one colour, and else 1. No colour is special."""
    return first[:, TINTS].maximum(second[:, TINTS]).sum(1, keepdim=True).clamp(0, 1)


def summaries(cells: Cells, sets: Sets, like: Tensor) -> Tensor:
    """Pool sets that are wholly on."""
    operands = Operands.bind(cells, sets, like)
    return operands.summarise(torch.ones_like(operands.pitch))


def extent_inputs(first: Tensor, second: Tensor) -> Tensor:
    """Describe pairs by the differences of their pooled rows and columns, at three scales."""
    # One split has a far cheaper gradient than many slices.
    _, low, high, _, tints, pitch = first.split_with_sizes(_WIDTHS, 1)
    _, other_low, other_high, _, other_tints, other_pitch = second.split_with_sizes(_WIDTHS, 1)
    extent, other = high - low, other_high - other_low
    own = torch.cat([low, high, low, high, extent, other, extent, extent], 1)
    less = torch.cat(
        [other_low, other_high, other_high, other_low, torch.zeros_like(own[:, :4]), other, other.flip(1)], 1
    )
    gaps = (own - less) / pitch.minimum(other_pitch)
    colours = tints.maximum(other_tints).sum(1, keepdim=True).clamp(0, 1)
    return torch.cat([torch.cat([2 * gaps, gaps / 2, gaps / 8], 1).tanh(), colours], 1)
