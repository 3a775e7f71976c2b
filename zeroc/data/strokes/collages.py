"""Training scenes for a new primitive in linework."""

from zeroc.domains.strokes.domain import Linework
from zeroc.legacy.drawing_collages import DrawnCollages


class TracedCollages(DrawnCollages):
    """The collages of a drawing, read as linework."""

    domain = Linework
