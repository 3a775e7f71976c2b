"""Training scenes for a new primitive in pictures of solids."""

from zeroc.domains.solids.domain import Solids
from zeroc.legacy.render_collages import RenderCollages


class SolidCollages(RenderCollages):
    """The examples as they were given, in each turn, read by the base's finder."""

    domain = Solids
