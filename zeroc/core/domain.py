"""A domain: how one kind of input becomes a field of cells. The field knows the way back to pixels."""

from abc import abstractmethod
from collections.abc import Sequence, Set
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from pydantic import PrivateAttr

from zeroc.core.estimates import IN_PICTURES, Precision
from zeroc.core.field import Field
from zeroc.core.media import GRIDS, PICTURES, Background, Image, Medium
from zeroc.core.predicate import Predicate
from zeroc.core.proposer import Candidate
from zeroc.core.ranking import Ranking
from zeroc.core.settings import Settings

if TYPE_CHECKING:
    from zeroc.core.formulas import Computed


class Domain(Settings):
    """Subclass it, name its ``kind`` and write ``encode``. Its fields are the ``framing`` of a recipe."""

    #: Its name in recipes and model folders.
    kind: ClassVar[str]
    #: The words that its generators label, and so the words that a model of it can be trained on.
    words: ClassVar[tuple[Predicate, ...]] = ()
    #: Whether it reads pictures, or else colour numbers. This chooses its ``medium``, the kind of input that it reads.
    pictures: ClassVar[bool] = False
    medium: ClassVar[Medium] = GRIDS
    #: How many numbers describe a cell to the encoder.
    planes: ClassVar[int] = 1
    #: The weights that its models have, unless they state their own.
    ranking: ClassVar[Ranking] = Ranking()
    #: Whether a joint may hold between parts of two objects, as it may across a gap in the ink.
    bridges: ClassVar[bool] = True

    _finder: Any = PrivateAttr(None)

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if "pictures" in vars(cls):
            cls.medium = PICTURES if cls.pictures else GRIDS

    @abstractmethod
    def encode(self, image: Image, background: Background = None) -> Field:
        """Turn an image into cells, or raise an ``InputError`` that says why it cannot be read."""

    def within(self, field: Field, keep: np.ndarray) -> Field | None:
        """Return the field of just what lies under a mask. None has the rest painted out, and the image read again."""
        return None

    def with_unseen(self, field: Field, spared: Set[int]) -> Field | None:
        """Return the field with cells, which are not ``visible``, wherever a part may be faint or hidden.

        The objects that are ``spared`` stay as they are. If there is no such place, return None.
        """
        return None

    def with_aside(self, field: Field, kinds: Set[str]) -> Field | None:
        """Return the field with the things of some kinds that ``encode`` set aside; or None, if it set none aside."""
        return None

    @property
    def finder(self) -> Any:
        """The network with which it tells figures from the rest of a picture, if its model has one."""
        return self._finder

    def seeing(self, finder: Any) -> Self:
        """Return the domain that encodes with a model's finder, if there is one."""
        if finder is None:
            return self
        own = self.model_copy()
        own._finder = finder
        return own

    def on(self, device: str) -> Self:
        """Return the domain that encodes on a device, if it runs a network of its own."""
        return self

    @property
    def precision(self) -> Precision:
        """What a comparison of its measures allows. Cells that are given as numbers are counted exactly."""
        return IN_PICTURES if self.pictures else Precision()

    def computed(self) -> "Computed | None":
        """Return the parts and words that it can compute, for a model that asks for them."""
        return None

    def wholeness(self) -> Any:
        """Return the ``Covering`` class that says what is whole, if an instance need not cover its objects."""
        return None

    def pieces(self, field: Field, candidates: Sequence[Candidate]) -> list[Candidate]:
        """Return the pieces, each ``cut`` from one of some candidates, that may be parts of a whole instance."""
        return []

    def describer(self) -> Any:
        """Return the ``Describer`` class that writes acquired concepts, if signatures alone are not enough."""
        return None
