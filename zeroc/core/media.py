"""Inputs as a domain is given them: images, their backgrounds, and the media that they come in."""

from dataclasses import dataclass
from typing import Final, Literal

import numpy as np

NO_BACKGROUND: Final = "none"
#: A colour number; red, green and blue; or, for colour numbers, that there is none.
Ground = int | tuple[int, ...] | Literal["none"]
#: None leaves it to the domain.
Background = Ground | None
#: A user may also name a colour.
BackgroundLike = Background | str


@dataclass(frozen=True)
class Image:
    """(height, width) colour numbers, or a picture of (height, width, 3) bytes."""

    source: str
    array: np.ndarray
    #: What reading it passed over.
    warnings: tuple[str, ...] = ()
    #: The background of the task that it belongs to.
    background: int | None = None
    #: The model that it chose, if none was named.
    model: str = ""
    #: Whether it was drawn from a file of lines, such as an SVG.
    is_vector: bool = False

    @property
    def medium(self) -> "Medium":
        """The kind of input that it is. A model of grids may also read a picture of one."""
        return GRIDS if self.array.ndim == 2 else PICTURES


@dataclass(frozen=True)
class Medium:
    """A kind of input. It decides what an ambiguous array means."""

    name: str
    #: The background of a generated example.
    ground: Background

    def admits(self, image: Image) -> bool:
        """Tell whether a model of this medium may be shown an image."""
        return image.medium == self or (image.medium, self) == (PICTURES, GRIDS)


GRIDS = Medium("grids", 0)
PICTURES = Medium("pictures", None)
SOLIDS = Medium("3D shapes", None)
