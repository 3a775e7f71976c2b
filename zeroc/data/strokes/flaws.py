"""What can befall one stroke of a test drawing, so that a proposer lacks it. Paths are complex points."""

from typing import Literal

import numpy as np
from scipy import ndimage

from zeroc.domains.strokes.tracing.skeleton import length_of

Flaw = Literal["faint", "hidden", "run-on"]


def run_on(rng: np.random.Generator, path: np.ndarray) -> np.ndarray:
    """Draw where the pen goes on from the end of a path, with no corner, for a fifth to a half of its length."""
    headings = np.angle(path[-1] - path[-6]) + rng.normal(0, 0.8) * np.linspace(0, 1, 12)
    steps = np.exp(1j * headings) * length_of(path) * rng.uniform(0.2, 0.5) / 12
    return path[-1] + np.append(0, np.cumsum(steps))


def faint(rng: np.random.Generator, path: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Return the share of its ink that a dry pen leaves at each pixel: about a half, in patches."""
    patches = ndimage.gaussian_filter(rng.normal(size=shape), length_of(path) / 20)
    return (rng.uniform(0.45, 0.65) + 0.2 * patches / patches.std()).clip(0.1, 1)


def hidden(rng: np.random.Generator, path: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Return 0 under a scrap of paper that covers 15 to 40% of a path, between its ends, and 1 elsewhere."""
    rows, columns = np.indices(shape)
    centre = path[int(len(path) * rng.uniform(0.35, 0.65))]
    return np.abs(columns + 1j * rows - centre) > length_of(path) * rng.uniform(0.075, 0.2)


DIMMINGS = {"faint": faint, "hidden": hidden}
