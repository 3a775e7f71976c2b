"""A finder: a feed-forward network with which a domain tells its figures from the rest of a picture."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from torch import Tensor, nn
from torch.nn import functional as F

from zeroc.core.examples import Example


class Finder(nn.Module):
    """It is trained before the energies, which then learn on the cells that it gives. It is no energy itself."""

    @abstractmethod
    def prepared(self, example: Example) -> Any:
        """Keep what training needs of an example."""

    @abstractmethod
    def terms(self, batch: Sequence[Any], rng: np.random.Generator) -> dict[str, Tensor]:
        """Return the terms of the loss on some prepared examples."""


class _Residual(nn.ModuleList):
    def __init__(self, width: int, depth: int) -> None:
        super().__init__(nn.Conv2d(width, width, 3, padding=1) for _ in range(depth))

    def forward(self, state: Tensor) -> Tensor:
        for layer in self:
            state = state + layer(F.relu(state))
        return state


class UNet(nn.Module):
    """Halves a picture once for each of ``widths``, and doubles it back to half its size."""

    def __init__(self, planes: int, widths: Sequence[int], down: Sequence[int], up: Sequence[int]) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            nn.Sequential(nn.Conv2d(before, width, 4 if before == planes else 3, 2, 1), _Residual(width, depth))
            for before, width, depth in zip((planes, *widths), widths, down, strict=False)
        )
        self.narrowing = nn.ModuleList(nn.Conv2d(a, b, 1) for a, b in zip(widths[1:], widths, strict=False))
        self.up = nn.ModuleList(_Residual(width, depth) for width, depth in zip(widths, up, strict=False))

    def forward(self, state: Tensor) -> list[Tensor]:
        """Return the features at each scale, the finest first. The sides are multiples of 2 ** len(widths)."""
        states = []
        for level in self.down:
            states.append(state := level(state))
        for n in reversed(range(len(self.up))):
            coarse = F.interpolate(self.narrowing[n](F.relu(states[n + 1])), scale_factor=2.0)
            states[n] = self.up[n](states[n] + coarse)
        return states
