"""The domain of shapes in space: cells in the solid that a mesh, a cloud or voxels bound."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from zeroc.core.domain import Domain
from zeroc.core.errors import InputError
from zeroc.core.estimates import Precision
from zeroc.core.field import Field
from zeroc.core.forms import Form
from zeroc.core.media import SOLIDS, Background, Image
from zeroc.core.solid import Solid, SurfaceField
from zeroc.domains.space.cells import PLANES, cells_of
from zeroc.domains.space.forms import BarForm, SheetForm
from zeroc.domains.space.ranking import RANKING
from zeroc.domains.space.words import WORDS

#: The most points that are read of a shape, and the fewest places that they must lie at.
_SAMPLES, _LEAST = 30_000, 16


@dataclass(frozen=True, eq=False, kw_only=True)
class SpaceField(SurfaceField):
    """A part is measured from its cells and from the points on its surface."""

    def form(self, cells: np.ndarray, kind: str = "") -> Form:
        surface = self.samples[np.isin(self.sample_owner, cells, kind="table")]
        return (SheetForm if kind == "Plate" else BarForm)(self.cells, cells, surface, kind)


class Space(Domain):
    """Reads points on the surface, and forgets the faces."""

    kind, words, medium, planes, ranking = "space", WORDS, SOLIDS, PLANES, RANKING

    def encode(self, image: Image, background: Background = None) -> Field:
        solid = cast(Solid, image)
        samples = np.unique(solid.sample(_SAMPLES), axis=0)
        if len(samples) < _LEAST:
            raise InputError(f"its points lie at only {len(samples)} place(s), which is no shape")
        cells = cells_of(samples)
        return SpaceField.of(solid, cells, samples, cells.owners(samples))

    @property
    def precision(self) -> Precision:
        """A joint is placed to about a cell, which is a thirtieth of the shape."""
        return Precision(share=0.12, degrees=7.0)

    def describer(self) -> Any:
        from zeroc.domains.space.describer import SpaceDescriber

        return SpaceDescriber
