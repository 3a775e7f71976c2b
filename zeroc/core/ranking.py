"""The ranking: the one total by which placements and concepts are compared."""

from zeroc.core.settings import Settings

#: The energy below which being a sole reading helps no further: a score of 0.55.
_BARELY = 0.6


class Ranking(Settings):
    """The weights of the total. They are a model's data: ``ranking`` in its recipe and in ``model.json``."""

    #: Whether each term counts for or against a placement by a bounded amount.
    bounded: bool = False
    #: Whether two objects that touch in an image are seldom joined in fact.
    apart: bool = False
    #: The least energy of a candidate that is doubtful. Above log 2, it is in no instance.
    doubtful: float = 0.854
    #: The energy that is taken off the sole reading of some ink, at most.
    sole: float = 1.89
    #: How far a parted candidate is judged by the whole part that it is a piece of, from 0 to 1.
    parted: float = 1.0

    def of_reading(self, energy: float, doubtful: bool, sole: bool) -> float:
        """Return a candidate's energy with the term for the facts about its ink."""
        if doubtful:
            energy = max(energy, self.doubtful)
        if sole and energy > _BARELY:
            energy = max(energy - self.sole, _BARELY)
        return energy
