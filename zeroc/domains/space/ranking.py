"""The weights that a model of space starts with: those of drawings, but that a part has no price of its own.

A piece of furniture is not the less a chair for having many slats.
"""

from zeroc.domains.strokes import ranking as strokes

RANKING = strokes.RANKING.model_copy(update={"part": 0.0})
