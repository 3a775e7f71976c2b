"""Small tensor operations over flat lists of cells, shared by the networks."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zeroc.core.cells import distinct

WORD_SIZE = 32


def tensor(array: np.ndarray, like: Tensor) -> Tensor:
    """Move an array to the device of ``like``: integers as indices, the rest as float32."""
    return torch.as_tensor(array, dtype=torch.long if array.dtype.kind in "iu" else torch.float32, device=like.device)


def total(values: Tensor, owner: Tensor, count: int) -> Tensor:
    """Sum (entries, ...) into (count, ...), in float32 whatever the values are: bfloat16 stops counting at 256."""
    wide = values.float() if values.element_size() < 4 else values
    return wide.new_zeros(count, *wide.shape[1:]).index_add(0, owner, wide)


def greatest(values: Tensor, owner: Tensor, count: int) -> Tensor:
    """Take the maximum of (entries, k) into (count, k). An owner without entries gets 0."""
    index = owner[:, None].expand_as(values)
    return values.new_zeros(count, values.shape[1]).scatter_reduce(0, index, values, "amax", include_self=False)


def gather(values: Tensor, index: Tensor) -> Tensor:
    """Look up rows of ``values``. The index one past the end reads zeros."""
    padded = torch.cat([values, values.new_zeros(1, *values.shape[1:])])
    return padded.index_select(0, index.flatten()).view(*index.shape, *values.shape[1:])


def groups(owner: np.ndarray, coordinate: np.ndarray) -> tuple[np.ndarray, int]:
    """Number the (owner, coordinate) combinations; return the numbers and a bound on them."""
    side = int(coordinate.max(initial=0)) + 1
    combined, bound = owner * side + coordinate, (int(owner.max(initial=0)) + 1) * side
    if bound <= 2 * len(owner):
        return combined, bound
    different = distinct(combined)
    return different.searchsorted(combined), len(different)


class Dense(nn.Linear):
    """A linear layer for (n, inputs) with a different n at every call."""

    def forward(self, input: Tensor) -> Tensor:
        """Under autocast, pad n: the CPU's bfloat16 kernels are compiled anew for each shape."""
        if not torch.is_autocast_enabled("cpu"):
            return F.linear(input, self.weight, self.bias)
        return super().forward(F.pad(input.bfloat16(), (0, 0, 0, -len(input) % 256)))[: len(input)]


def mlp(inputs: int, width: int, outputs: int) -> nn.Sequential:
    """Make a perceptron with two hidden layers."""
    return nn.Sequential(Dense(inputs, width), nn.ReLU(), Dense(width, width), nn.ReLU(), Dense(width, outputs))


def smooth_mlp(inputs: int, width: int, outputs: int) -> nn.Sequential:
    """Like ``mlp``, but with a slope that is continuous."""
    return nn.Sequential(Dense(inputs, width), nn.SiLU(), Dense(width, width), nn.SiLU(), Dense(width, outputs))


def word_vectors(count: int) -> nn.Parameter:
    """Make a learned vector for each of ``count`` predicates."""
    return nn.Parameter(torch.randn(count, WORD_SIZE) / WORD_SIZE**0.5)


def products(offset: Tensor) -> Tensor:
    """Return the (n, 3) products yy, xx and yx of (n, 2) offsets."""
    y, x = offset.unbind(1)
    return torch.stack([y * y, x * x, y * x], 1)


def spread(offset: Tensor, weight: Tensor, owner: Tensor, count: int) -> Tensor:
    """Return the (count, 3) weighted second moments yy, xx and yx of (entries, 2) offsets."""
    moments = total(weight[:, None] * products(offset), owner, count)
    return moments / total(weight, owner, count).clamp(min=1)[:, None]


def along_and_across(offset: Tensor, moments: Tensor) -> Tensor:
    """Split the length of (n, 2) offsets between the long and the short axis of (n, 3) moments."""
    (y, x), (yy, xx, yx) = offset.unbind(1), moments.unbind(1)
    rows, columns, mixed = y * y, x * x, y * x * yx
    along = (rows * yy).addcmul(columns, xx).add(mixed, alpha=2)
    across = (rows * xx).addcmul(columns, yy).sub(mixed, alpha=2)
    return (torch.stack([along, across], 1).clamp(min=0) / (yy + xx + 1e-3).unsqueeze(1) + 1e-2).sqrt()
