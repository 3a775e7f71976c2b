"""The words for solids: those for strokes, said of a figure as it lies in its own plane."""

from zeroc.domains.linework.words import WORDS

__all__ = ["WORDS"]
