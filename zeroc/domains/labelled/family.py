"""The models of labelled pictures: energies on a lattice, which judge the things that a finder outlines."""

from typing import ClassVar, cast

import numpy as np

from zeroc.core.field import Field
from zeroc.core.proposer import Guess
from zeroc.domains.labelled.domain import Labelled, LabelledField
from zeroc.domains.labelled.finder import ThingFinder
from zeroc.propose.family import GuessFamily


class LabelledFamily(GuessFamily):
    """A taught primitive looks through its base's finder."""

    serves, taught = Labelled, {"taught": True}
    finder_type: ClassVar[type[ThingFinder]] = ThingFinder
    domain: Labelled

    def finder(self) -> ThingFinder | None:
        return None if self.domain.taught else self.finder_type(self.domain.side)

    def guesses(self, field: Field) -> list[Guess]:
        found = []
        for start, masks in zip(field.cells.starts, cast(LabelledField, field).masks, strict=True):
            found += [Guess(start + np.flatnonzero(mask)) for mask in masks if mask.any()]
        return found
