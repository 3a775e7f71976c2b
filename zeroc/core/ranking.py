"""The ranking: the weights of the one total by which placements and concepts are compared."""

from pydantic import Field, NonNegativeFloat

from zeroc.core.settings import Settings

#: The energy below which being a sole reading helps no further: a score of 0.55.
_BARELY = 0.6


class Ranking(Settings):
    """A model's data: ``ranking`` in ``model.json``. ``zeroc.match.total`` applies it. With E a term's energy,

        price = -log(rate + (1 - rate) exp(-E)) - credit
        total = (sum of prices + bridging * joints between objects) / terms^power
              + part * parts + overlap * shares of parts that lie on each other
              + uncovered * shares of the objects that it lies on and leaves + unexplained * share of all ink left

    At the default weights a price is E, so the total is the plain sum of energies, and the price of what is left.
    """

    #: The rate: how often a term that is true of a concept fails in an image of it; a part's kind, and any other.
    misread: float = Field(default=0.0, ge=0, lt=1)
    failing: float = Field(default=0.0, ge=0, lt=1)
    #: What a term that surely holds is worth. Without it, the smaller of two graphs that fit is the better.
    credit: NonNegativeFloat = 0.0
    #: 0 takes the terms for independent, and 1 takes their mean.
    power: float = Field(default=0.0, ge=0, le=1)
    #: The price of the kind of a part that is not found, and of each other term on it.
    missing: NonNegativeFloat = 7.0
    unknown: NonNegativeFloat = 2.0
    #: A count stands for one term, and for this many more for each term of a member.
    counted: NonNegativeFloat = 0.0
    #: A joint between two objects, such as a figure and a pole that passes in front of it.
    bridging: NonNegativeFloat = 0.0

    #: Each primitive part that is placed; and two parts of which one lies wholly on the other.
    part: NonNegativeFloat = 0.0
    overlap: NonNegativeFloat = 0.0
    #: The whole of an object that a placement lies on; the whole image; and lying on no object at all.
    uncovered: NonNegativeFloat = 40.0
    unexplained: NonNegativeFloat = 5.0
    unplaced: NonNegativeFloat = 0.0

    #: The least energy of a candidate that is doubtful. Above log 2, it is in no instance.
    doubtful: NonNegativeFloat = 0.854
    #: The most energy that is taken off the sole reading of some ink.
    sole: NonNegativeFloat = 1.89
    #: How far a parted candidate is judged by the whole part that it is a piece of.
    parted: float = Field(default=1.0, ge=0, le=1)
    #: The energy of a part's being wholly hidden. By default one that is over half hidden is in no instance.
    hidden: NonNegativeFloat = 1.3

    def of_reading(self, energy: float, doubtful: bool, sole: bool, hidden: float = 0.0) -> float:
        """Return a candidate's energy with the term for the facts about its ink."""
        energy += self.hidden * hidden
        if doubtful:
            energy = max(energy, self.doubtful)
        if sole and energy > _BARELY:
            energy = max(energy - self.sole, _BARELY)
        return energy
