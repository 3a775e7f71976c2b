"""Lessons on shapes in space."""

from typing import Any, cast

import numpy as np

from zeroc.core.examples import Example
from zeroc.core.field import Field
from zeroc.core.proposer import Guess
from zeroc.core.solid import upright_frame
from zeroc.domains.space.cells import PLACE, cells_of
from zeroc.domains.space.definitions import SpacePart
from zeroc.domains.space.domain import Space
from zeroc.domains.space.family import SpaceFamily
from zeroc.training.labellers import GuessLabeller
from zeroc.training.recipe import Recipe

#: The spoiled guesses that are added to an example's own.
_SPOILED = 5
#: A guess with more cells than this is seldom one row.
_ROW = 40
#: A part that has fewer cells to itself, or a smaller share of its cells, is buried. Guesses at it have no label.
_LEAST_CORE, _OWN = 2, 0.35


class _SpoilingFamily(SpaceFamily):
    """Nearly all of a shape's own guesses are right. So this adds some that are cut short, narrowed, or joined."""

    def guesses(self, field: Field) -> list[Guess]:
        own, places = [guess.cells for guess in super().guesses(field)], field.cells.planes[:, PLACE]
        rng, spoiled = np.random.default_rng(field.entropy(0)), []
        for number in rng.integers(len(own), size=_SPOILED) if own else ():
            cells, way = own[number], rng.normal(size=3)
            along = (places[cells] - places[rng.choice(cells)]) @ way / np.linalg.norm(way)
            beside = field.cells.adjacency[cells].sum(0) > 0
            touching = [other for other in own if beside[other].any()]
            joined = np.union1d(cells, touching[rng.integers(len(touching))])
            # A piece of a bar is still a bar, and gives way only because the whole is longer.
            ways = (joined, cells[along >= 0], cells[np.abs(along) < rng.uniform(0.4, 1.2)])
            spoiled.append(ways[rng.integers(3 if len(cells) > _ROW else 1)])
        distinct = {cells.tobytes(): cells for cells in own + spoiled if len(cells) > _LEAST_CORE}
        return list(map(Guess, distinct.values()))


class SpaceLabeller(GuessLabeller):
    """A cell is a part's if it lies on its spine."""

    serves = Space

    def __init__(self, recipe: Recipe, finder: Any = None) -> None:
        super().__init__(recipe, finder)
        self.family = _SpoilingFamily(self.domain)

    def field(self, example: Example) -> Field:
        """No lesson needs the way back from cells to points."""
        cells = cells_of(example.image @ upright_frame("y").T)
        return Field("", example.image, cells, np.zeros((0, 0), int), 0)

    def true_cells(self, field: Field, example: Example) -> tuple[np.ndarray, np.ndarray]:
        spines = [cast(SpacePart, part).spine for part in example.parts]
        gaps = np.array([each.tree.query(field.cells.position)[0] - 1.3 * each.radius for each in spines])
        under = gaps < 1.1
        core = (gaps < 0.45) & ((gaps < 0.8).sum(0) == 1)
        seen = core.sum(1, keepdims=True) >= np.maximum(_LEAST_CORE, _OWN * (gaps < 0.45).sum(1, keepdims=True))
        return under & seen, core & seen
