"""Lessons on ReaSCAN's worlds."""

import numpy as np

from zeroc.core.examples import Example
from zeroc.core.field import Field
from zeroc.domains.reascan.domain import Board, places_on
from zeroc.domains.tiles import TILE, tile_masks
from zeroc.training.labellers import GuessLabeller


class BoardLabeller(GuessLabeller):
    """A part has the place that is most like its mask."""

    serves = Board

    def true_cells(self, field: Field, example: Example) -> tuple[np.ndarray, np.ndarray]:
        places = places_on(*field.owner.shape)
        shape = tuple(TILE * each for each in field.owner.shape)
        nearest = []
        for part in example.parts:
            mask = tile_masks(part.mask[None], shape).ravel()
            overlaps = (places & mask).sum(1) / (places | mask).sum(1)
            nearest.append(overlaps.argmax())
        return places[nearest], places[nearest]
