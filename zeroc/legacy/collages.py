"""Training scenes for a new primitive in format 1's drawings and renders."""

from zeroc.data.solids.collages import SolidCollages
from zeroc.data.strokes.collages import InkCollages
from zeroc.legacy.drawing import Drawing
from zeroc.legacy.render import Rendered


class DrawingCollages(InkCollages):
    """Masks on a lattice are rougher than those on centre lines."""

    serves, right = Drawing, 0.7


class RenderCollages(SolidCollages):
    """The pictures are square, as views need them."""

    serves, right = Rendered, 0.7
