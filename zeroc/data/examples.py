"""What every generator makes."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from zeroc.settings import Settings
from zeroc.vocabulary import Predicate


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

    #: Whether examples are pictures, and whether they cost enough to be worth keeping on disk.
    pictures: ClassVar[bool] = False
    slow: ClassVar[bool] = False
    #: The share of the shorter line that two lines must run side by side for, to be labelled ``faces``.
    facing: ClassVar[float] = 0.0

    @abstractmethod
    def draw(self, rng: np.random.Generator) -> Example:
        """Make one example."""

    def lacks(self) -> str:
        """Name what it needs and this machine does not have, if anything."""
        return ""

    def example(self, seed: int, index: int, split: int = 0) -> Example:
        """Make example ``index`` of a data set, which depends on no other example."""
        return self.draw(np.random.default_rng([seed, split, index]))


class Questioned(Generator):
    """A generator of scenes about which questions are asked. ``notes["objects"]`` describes each part."""

    words: ClassVar[dict[str, Predicate]]
    #: Whether real pictures differ from these, so that training must vary how they look.
    photographic: ClassVar[bool] = False

    @abstractmethod
    def scores(self, things: Sequence[Mapping[str, Any]]) -> dict[str, np.ndarray]:
        """Return every word's table of 0 and 1."""

    @abstractmethod
    def question(self, rng: np.random.Generator, things: Sequence[Mapping[str, Any]], relations: int) -> str:
        """Word a question for training, with at most ``relations`` relations."""

    def may_point_at(self, thing: Mapping[str, Any]) -> bool:
        """Tell whether an object may be an answer in training."""
        return True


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
