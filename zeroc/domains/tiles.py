"""What the domains of whole scenes share: the picture is cut into tiles, and the model itself finds the objects."""

import numpy as np
from PIL import Image as Pillow
from pydantic import PositiveInt

from zeroc.core.cells import Cells, Sets
from zeroc.core.domain import Domain
from zeroc.core.examples import AskedPicture, Example
from zeroc.core.field import Field
from zeroc.core.media import Background, Image
from zeroc.domains.pictures import resample

#: The pixels along the side of a tile.
TILE = 4


def fitted(picture: np.ndarray, side: int) -> np.ndarray:
    """Scale a picture so that its longer side is ``side``, to a whole number of tiles."""
    height, width = (
        TILE * max(1, round(length * side / max(picture.shape[:2]) / TILE)) for length in picture.shape[:2]
    )
    if (height, width) == picture.shape[:2]:
        return picture
    return np.asarray(Pillow.fromarray(picture).resize((width, height), Pillow.Resampling.BILINEAR))


def tiles(array: np.ndarray) -> np.ndarray:
    """Cut (height, width, channels) into (rows, columns, TILE * TILE * channels)."""
    rows, columns = len(array) // TILE, array.shape[1] // TILE
    return array.reshape(rows, TILE, columns, TILE, -1).swapaxes(1, 2).reshape(rows, columns, -1)


def tile_cells(picture: np.ndarray, pitch: float = TILE) -> Cells:
    """Make a cell of each tile. Its planes are its pixels, so the picture can be had back."""
    planes = tiles(picture.astype(np.float32) / 64 - 1.75)
    lattice = np.indices(planes.shape[:2]).reshape(2, -1).T
    zeros = np.zeros(len(lattice), np.float32)
    position = ((lattice + 0.5) * pitch - 0.5).astype(np.float32)
    return Cells(
        planes.reshape(len(lattice), -1), lattice, zeros.astype(np.int64), position, zeros + np.float32(pitch), zeros
    )


def untiled(cells: Cells) -> np.ndarray:
    """Return the (height, width, 3) picture that ``tile_cells`` was given."""
    rows, columns = cells.lattice[-1] + 1
    pixels = cells.planes.reshape(rows, columns, TILE, TILE, 3).swapaxes(1, 2)
    return 64 * (1.75 + pixels.reshape(rows * TILE, columns * TILE, 3))


def regraded(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Vary a scene's exposure, tint, sharpness and noise a little. Hue carries meaning, so it stays."""
    image = picture.astype(np.float32)
    blurred = image.copy()
    blurred[1:-1, 1:-1] = (image[:-2, 1:-1] + image[2:, 1:-1] + image[1:-1, :-2] + image[1:-1, 2:]) / 4
    image += np.float32(rng.uniform(-0.3, 0.7)) * (blurred - image)
    grey = image @ np.full((3, 1), 1 / 3, np.float32)
    image = grey + np.float32(rng.uniform(0.85, 1.15)) * (image - grey)
    image = (image - 110) * np.float32(rng.uniform(0.85, 1.2)) + 110
    image *= (rng.uniform(0.88, 1.15) * rng.uniform(0.97, 1.03, 3)).astype(np.float32)
    return (image + np.float32(rng.uniform(0, 6)) * (rng.random(image.shape, np.float32) - 0.5)).clip(0, 255)


def tile_masks(masks: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Give each tile of a picture of ``shape`` to the mask that covers most of it, if objects cover 40% of it."""
    box = (0, 0, masks.shape[2], masks.shape[1])
    cover = np.array([resample(mask, box, (shape[0] // TILE, shape[1] // TILE)) for mask in masks])
    own = (cover == cover.max(0)) & (cover > 0) & (cover.sum(0) >= 0.4)
    return own | ((cover == cover.max((1, 2), keepdims=True)) & (cover > 0))


class _TiledField(Field):
    def canvas(self, sets: Sets) -> tuple[np.ndarray, np.ndarray]:
        masks = np.zeros((sets.count, *self.owner.shape), np.float32)
        masks[sets.owner, *self.cells.lattice[sets.cell].T] = 1
        return untiled(self.cells), masks


class Tiled(Domain):
    """One region that spans the picture, with a cell for each tile."""

    pictures, planes = True, 3 * TILE**2

    #: The picture is scaled to this longer side.
    side: PositiveInt = 192

    @property
    def read_at(self) -> int:
        """The longer side of the picture from which words are read."""
        return self.side

    def encode(self, image: Image, background: Background = None) -> Field:
        small = fitted(image.array, self.side)
        cells = tile_cells(small, TILE * max(image.array.shape[:2]) / max(small.shape[:2]))
        owner = np.arange(len(cells)).reshape(cells.lattice[-1] + 1)
        typical = tuple(int(value) for value in np.median(small.reshape(-1, 3), 0))
        return _TiledField(image.source, image.array, cells, owner, typical, segmented=False)


def tiled_picture(example: Example, side: int) -> AskedPicture:
    """Scale a generated picture, and put its true masks on the lattice of tiles."""
    picture = fitted(example.image, side)
    masks = np.concatenate([tile_masks(part.mask[None], picture.shape) for part in example.parts])
    return AskedPicture([picture], masks, example.notes["objects"], [])
