"""Training scenes for a new primitive in linework."""

from zeroc.domains.drawing.collages import DrawnCollages
from zeroc.domains.linework.domain import Linework


class TracedCollages(DrawnCollages):
    """The collages of a drawing, read as linework."""

    domain = Linework
