"""The interface that every model offers, learned or exact."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from zeroc.energy.drawings import frame_drawing
from zeroc.energy.framing import Frame, frame_grid
from zeroc.energy.manifest import Manifest, read_manifest, shipped_names
from zeroc.energy.pictures import frame_picture
from zeroc.energy.tiles import frame_scene
from zeroc.errors import InputError
from zeroc.images.image import Image
from zeroc.images.pictures import recover_grid
from zeroc.inference.scene import Scene

Background = int | tuple[int, ...] | None
#: Below this share of a grid, the commonest colour is a doubtful background.
_SURE_BACKGROUND = 0.6


@dataclass(frozen=True)
class Framed:
    """An image made ready for one model."""

    source: str
    #: The grid or the picture in whose coordinates results are given.
    array: np.ndarray
    frame: Frame
    warnings: tuple[str, ...] = ()

    def entropy(self, seed: int) -> list[int]:
        """Seed randomness from the content, so that neither the batch nor its order matters."""
        cells = self.frame.cells
        return [seed, crc32(cells.lattice.tobytes()), crc32(cells.region.tobytes())]


def _models_for(*kinds: str) -> str:
    return ", ".join(name for name in shipped_names() if read_manifest(name).framing.kind in kinds)


class Model(ABC):
    """Turns images into scenes. Get one from ``zeroc.load_model``."""

    def __init__(self, manifest: Manifest) -> None:
        self.manifest, self.name, self.vocabulary = manifest, manifest.name, manifest.words

    def __repr__(self) -> str:
        return f"<Model {self.name}>"

    def frame(self, image: Image, background: Background = None) -> Framed:
        """Preprocess an image, or say why this model cannot read it."""
        array = image.array
        if self.manifest.framing.kind != "grid":
            if array.ndim == 2:
                raise InputError(
                    f"a grid, but {self.name} reads pictures; the models for grids are {_models_for('grid')}"
                )
            if self.manifest.framing.side and self.manifest.framing.kind == "scene":
                return Framed(image.source, array, frame_scene(array, self.manifest.framing.side))
            colour = (background,) * 3 if isinstance(background, int) else background
            framer = frame_drawing if self.manifest.framing.kind == "drawing" else frame_picture
            return Framed(image.source, array, framer(array, self.manifest.framing, colour))
        grid = array if array.ndim == 2 else recover_grid(array)
        if grid is None:
            raise InputError(
                "a picture, not an enlarged grid; choose a --model for pictures: "
                + _models_for("picture", "drawing", "scene")
            )
        if isinstance(background, tuple):
            raise InputError("a grid's --background is one colour number")
        frame = frame_grid(grid, background, self.manifest.framing.corners)
        share = 1 - len(frame.cells) / grid.size
        doubt = f"the background, colour {frame.background}, fills only {share:.0%}; set --background if it is wrong"
        return Framed(image.source, grid, frame, (doubt,) if background is None and share < _SURE_BACKGROUND else ())

    @abstractmethod
    def scenes(self, images: Sequence[Framed], seed: int = 0, wanted: Collection[str] | None = None) -> list[Scene]:
        """Find the candidate parts of a batch of images. Primitives that are not ``wanted`` may be left out."""
