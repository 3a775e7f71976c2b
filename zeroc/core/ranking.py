"""The ranking: the one total by which placements and concepts are compared."""

from zeroc.core.settings import Settings


class Ranking(Settings):
    """The weights of the total. They are a model's data: ``ranking`` in its recipe and in ``model.json``."""

    #: Whether each term counts for or against a placement by a bounded amount.
    bounded: bool = False
    #: Whether two objects that touch in an image are seldom joined in fact.
    apart: bool = False
