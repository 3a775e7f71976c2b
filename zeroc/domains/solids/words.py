"""The words for solids: those for strokes, said of a figure as it lies in its own plane."""

from zeroc.domains.strokes.words import WORDS

__all__ = ["WORDS"]
