"""A proposer: where a scene's candidate parts come from."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from zeroc.core.cells import Sets
from zeroc.core.field import Field
from zeroc.core.predicate import Predicate

#: The logit of what is decided by a formula: certain, yet finite.
CERTAIN = 20.0


@dataclass(frozen=True, eq=False)
class Candidate:
    """A possible part: its primitive, its cells in rising order, and the logit of its being one."""

    primitive: str
    cells: np.ndarray
    logit: float = CERTAIN
    #: If it is only another reading of a part, such as one with a longer end: the cells of that part.
    variant_of: np.ndarray | None = None
    #: Facts about its ink, which the model's ``Ranking`` prices. Whether that is better read in another way;
    doubtful: bool = False
    #: whether no other part has it;
    sole: bool = False
    #: and whether it is a piece of the part that it is a variant of, which runs on, or into another figure.
    parted: bool = False
    #: The share of its cells at which the image shows no ink at all.
    hidden: float = 0.0
    #: Whether it was cut from that part at a junction, unscored. Such a piece serves only in an instance that is whole.
    cut: bool = False


class Guess(NamedTuple):
    """Some cells, in rising order, that may be a part of any kind."""

    cells: np.ndarray
    #: Whether they look more like two parts, so that the guess gives way to any other reading of them.
    doubtful: bool = False
    #: Whether they stop where two figures have run together, so that they are a part even if a longer one holds them.
    parted: bool = False


class Proposer(ABC):
    """Finds candidates for some primitives. Subclass it and write ``propose``."""

    def __init__(self, *primitives: Predicate | str) -> None:
        self.primitives = tuple(
            Predicate(each, proposes=True) if isinstance(each, str) else each for each in primitives
        )

    @abstractmethod
    def propose(self, fields: Sequence[Field], seed: int) -> list[list[Candidate]]:
        """Return the candidates of each field. They must not depend on the other fields."""

    def named(self, field: Field, nouns: Sequence[str]) -> list[Candidate]:
        """For a model with ``nouns``: return the candidates of some other nouns."""
        return []


class Components(Proposer):
    """Makes each of a field's objects a certain instance of one primitive."""

    def __init__(self, primitive: str) -> None:
        super().__init__(primitive)

    def propose(self, fields: Sequence[Field], seed: int) -> list[list[Candidate]]:
        objects = (Sets.objects(field.cells, np.arange(len(field.cells.sizes))) for field in fields)
        return [[Candidate(self.primitives[0].name, cells) for cells in each.unpack()] for each in objects]
