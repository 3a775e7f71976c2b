"""What every generator makes."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from zeroc.settings import Settings


@dataclass(frozen=True)
class TruePart:
    """One instance of a primitive in an example."""

    primitive: str
    mask: np.ndarray
    #: Its box on the grid. For a picture, that is the grid which was rendered.
    box: np.ndarray
    #: Parts of one connected figure share this number.
    figure: int


@dataclass(frozen=True)
class Example:
    """A grid on background 0, or an RGB picture, with every true part."""

    image: np.ndarray
    parts: list[TruePart]
    #: The concept that the example shows, and the mask of its instance.
    concept: str | None = None
    mask: np.ndarray | None = None
    #: The names of the instance's parts, in the order of the first entries of ``parts``.
    names: tuple[str, ...] = ()
    #: Settings that were drawn at random, such as the camera's.
    notes: dict[str, Any] = field(default_factory=dict)


class Generator(Settings):
    """A recipe for examples."""

    @abstractmethod
    def draw(self, rng: np.random.Generator) -> Example:
        """Make one example."""

    def example(self, seed: int, index: int, split: int = 0) -> Example:
        """Make example ``index`` of a data set, which depends on no other example."""
        return self.draw(np.random.default_rng([seed, split, index]))


def between(rng: np.random.Generator, span: tuple[int, int]) -> int:
    """Draw an integer from an inclusive range."""
    return int(rng.integers(span[0], span[1] + 1))


def turned(rng: np.random.Generator, mask: np.ndarray) -> np.ndarray:
    """Rotate and mirror a mask at random."""
    return np.rot90(mask[::-1] if rng.random() < 0.5 else mask, int(rng.integers(4)))


def placed(mask: np.ndarray, top: int, left: int, shape: tuple[int, ...]) -> np.ndarray:
    """Put a mask on an empty canvas."""
    canvas = np.zeros(shape, bool)
    canvas[top : top + mask.shape[0], left : left + mask.shape[1]] = mask
    return canvas
