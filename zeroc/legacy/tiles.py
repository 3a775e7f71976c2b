"""CLEVR's and ReaSCAN's pictures as tiles, on which chains grow each object."""

from abc import abstractmethod

import numpy as np
from pydantic import PositiveInt
from scipy import ndimage

from zeroc.core.cells import Cells
from zeroc.core.field import Field
from zeroc.core.media import Background, Image
from zeroc.domains.clevr import words as clevr
from zeroc.domains.reascan import words as reascan
from zeroc.domains.reascan.domain import CELL, SIDE
from zeroc.domains.tiles import TILE, Tiled, fitted, regraded, tile_cells, tile_masks
from zeroc.legacy.views import Viewed

#: The side, in tiles, of the patches that a model trains on.
_PATCH = 18


class _Patched(Tiled, Viewed):
    def encode(self, image: Image, background: Background = None) -> Field:
        field = super().encode(image)
        return field.doubted(why) if (why := self.unlike(fitted(image.array, self.side))) else field

    @abstractmethod
    def unlike(self, picture: np.ndarray) -> str:
        """Say how a scaled picture differs from all of this domain's, if it does."""

    def view(self, image: np.ndarray, masks: np.ndarray, rng: np.random.Generator) -> tuple[Cells, list[np.ndarray]]:
        """Cut a patch from a scene, usually around an object. Most of a whole scene is bare table."""
        small = fitted(image, self.side)
        size, zoom = np.minimum(small.shape[:2], _PATCH * TILE), len(image) / len(small)
        centre = (
            np.argwhere(masks[rng.integers(len(masks))]).mean(0) / zoom
            if rng.random() < 0.85
            else rng.integers(small.shape[:2])
        )
        corner = np.clip(centre + rng.uniform(-0.25, 0.25, 2) * size - size / 2, 0, small.shape[:2] - size).astype(int)
        patch = small[corner[0] : corner[0] + size[0], corner[1] : corner[1] + size[1]]
        (top, left), (bottom, right) = (zoom * np.array([corner, corner + size])).round().astype(int)
        masks = masks[:, top:bottom, left:right]
        if rng.random() < 0.5:
            patch, masks = patch[:, ::-1], masks[:, :, ::-1]
        return tile_cells(regraded(patch, rng)), list(tile_masks(masks, patch.shape).reshape(len(masks), -1))


class Tabletop(_Patched):
    """Objects on a table."""

    kind, words = "tabletop", clevr.WORDS

    def unlike(self, picture: np.ndarray) -> str:
        light = picture.mean(2)
        smooth = ndimage.maximum_filter(light, 5) - ndimage.minimum_filter(light, 5) < 16
        table = smooth & (np.ptp(picture, axis=2) < 20) & (light > 50) & (light < 190)
        return f"only {table.mean():.0%} of it is a smooth grey table" if table.mean() < 0.45 else ""


class Tileworld(_Patched):
    """Objects on a board."""

    kind, words = "tileworld", reascan.WORDS

    side: PositiveInt = SIDE * CELL

    def unlike(self, picture: np.ndarray) -> str:
        board = (picture.min(2) > 200) & (np.ptp(picture, axis=2) < 12)
        return f"only {board.mean():.0%} of it is a white board" if board.mean() < 0.35 else ""
