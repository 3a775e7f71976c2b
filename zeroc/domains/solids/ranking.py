"""The weights that a model of solids starts with: those of drawings, but for its objects.

Two objects that touch in a picture are seldom joined in fact. A placement must explain the objects that it lies on, and
had better lie on the larger ones.
"""

from zeroc.domains.strokes import ranking as strokes

RANKING = strokes.RANKING.model_copy(update={"bridging": 8.0, "uncovered": 8.0, "unexplained": 2.5, "unplaced": 8.0})
