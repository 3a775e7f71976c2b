"""The record of a run of chains that a result keeps for its figure. It holds no tensor."""

from typing import NamedTuple

import numpy as np

from zeroc.core.solid import Solid


def moments(steps: int, count: int = 6) -> list[int]:
    """Pick the steps of a run that a figure shows. Most happens early."""
    return np.unique((np.linspace(0, 1, count) ** 1.7 * steps).round().astype(int)).tolist()


class ChainTrace(NamedTuple):
    """Every chain's energies, and one chain's masks at some steps."""

    #: For each mask, the number of the top-level part that it lies in.
    colours: list[int]
    #: (height, width) the cell that each pixel belongs to, or -1.
    owner: np.ndarray
    #: (steps + 1, chains)
    energies: np.ndarray
    chain: int
    steps: list[int]
    #: (len(steps), parts, cells)
    states: np.ndarray
    #: The solid whose vertices, points or voxels stand for the pixels, if it is of one.
    solid: Solid | None = None
