"""The models of ReaSCAN's worlds."""

import numpy as np

from zeroc.core.field import Field
from zeroc.core.proposer import Guess
from zeroc.domains.reascan.domain import Board, places_on
from zeroc.propose.family import GuessFamily


class BoardFamily(GuessFamily):
    """Every place on the board is a guess, and the energy says which hold an object."""

    serves = Board

    def guesses(self, field: Field) -> list[Guess]:
        return [Guess(np.flatnonzero(place)) for place in places_on(*field.owner.shape)]
