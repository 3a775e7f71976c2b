"""Words that a formula decides, and the parts that one finds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING

import numpy as np

from zeroc.core.cells import Sets
from zeroc.core.field import Field
from zeroc.core.predicate import Predicate
from zeroc.core.proposer import CERTAIN, Candidate
from zeroc.core.tables import FAILED, Arguments, energy_of

if TYPE_CHECKING:
    from zeroc.core.scene import Scene

_TRUE = float(energy_of(np.array(CERTAIN)))


def certainly(holds: np.ndarray) -> np.ndarray:
    """Turn truth into logits."""
    return np.where(holds, np.float32(CERTAIN), np.float32(-CERTAIN))


class Formula(ABC):
    """A scorer that is so cheap that a scene keeps none of its results, and asks it for any pairs at once."""

    @abstractmethod
    def holds(self, scene: "Scene", *operands: np.ndarray) -> np.ndarray:
        """Decide the word on arrays of operands that broadcast against each other."""

    def logits(self, scene: "Scene", *operands: np.ndarray) -> np.ndarray:
        """Score the word on such arrays."""
        return certainly(self.holds(scene, *operands))

    def energies(self, scene: "Scene", negated: bool, *operands: np.ndarray) -> np.ndarray:
        """Return the energy of the word, or of its negation, on such arrays."""
        return np.where(self.holds(scene, *operands) != negated, _TRUE, FAILED)

    def __call__(self, scene: "Scene", arguments: Arguments) -> np.ndarray:
        return self.logits(scene, *arguments.operands[arguments.rows.T])


class OneOf(Formula):
    """An attribute that holds where a measure of each operand has one value, so that those of other values do not."""

    def __init__(self, measure: Callable[["Scene", Sets], np.ndarray], value: int) -> None:
        self.measure, self.value = measure, value

    def holds(self, scene: "Scene", *operands: np.ndarray) -> np.ndarray:
        return scene.measured(self.measure, *operands)[operands] == self.value


class Graded(Formula):
    """A formula that is soft at its edge."""

    @abstractmethod
    def logits(self, scene: "Scene", *operands: np.ndarray) -> np.ndarray:
        """Score the word on arrays of operands that broadcast against each other."""

    def holds(self, scene: "Scene", *operands: np.ndarray) -> np.ndarray:
        return self.logits(scene, *operands) >= 0

    def energies(self, scene: "Scene", negated: bool, *operands: np.ndarray) -> np.ndarray:
        return energy_of(self.logits(scene, *operands), negated)


class Superlative(Formula):
    """An attribute that compares a part with the others of its kind."""

    @abstractmethod
    def among(self, scene: "Scene", operands: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        """Tell which operands no rival beats."""

    def holds(self, scene: "Scene", *operands: np.ndarray) -> np.ndarray:
        own, found = np.asarray(operands[0]), np.ones(np.shape(operands[0]), bool)
        for numbers in scene.by_kind.values():
            found = np.where(
                np.isin(own, numbers), self.among(scene, own, np.intersect1d(numbers, scene.listed)), found
            )
        return found


class Computed(ABC):
    """What a domain can compute beside a model's own words."""

    #: Its primitives, and its attributes and relations with their formulas.
    words: tuple[Predicate, ...]
    #: What decides a model's learned word wherever an argument is a computed part.
    stand_ins: Mapping[str, Formula]
    #: The word for each value that an image may hold, where those are colours.
    palette: tuple[str, ...] = ()

    @abstractmethod
    def find(self, field: Field, kinds: Collection[str]) -> tuple[Field, list[Candidate]]:
        """Return the parts of some primitives, and the field with any further cells of theirs added at its end."""
