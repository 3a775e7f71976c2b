"""Some pixels of an image, and a part, as users are given them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Region:
    """Some pixels of an image; or some vertices, points or voxels of a solid."""

    #: (n, 2) rows and columns, in the input's own coordinates; (n, 1) numbers of vertices or points; or (n, 3) voxels.
    pixels: np.ndarray = field(repr=False)
    shape: tuple[int, ...] = field(repr=False)
    #: In a solid: (n, 3) points that lie on it.
    surface: np.ndarray | None = field(default=None, repr=False, kw_only=True)

    @property
    def mask(self) -> np.ndarray:
        """The pixels as a Boolean array of the image's size."""
        mask = np.zeros(self.shape, bool)
        mask[tuple(self.pixels.T)] = True
        return mask

    @property
    def box(self) -> tuple[Any, ...] | None:
        """The top, left, bottom and right, all inclusive; in a solid, the least x, y and z, and then the greatest.

        It is None if there are no pixels.
        """
        points = self.pixels if self.surface is None else self.surface
        return (*points.min(0).tolist(), *points.max(0).tolist()) if len(points) else None

    def place(self) -> dict[str, Any]:
        """Return where it is, as ``--json`` prints that. The numbers of vertices do not say, so a solid's has a box."""
        box = {} if self.surface is None or self.box is None else {"box": list(self.box)}
        return {"pixels": self.pixels.tolist(), **box}


@dataclass(frozen=True, eq=False)
class Part(Region):
    """One part of a scene or of an instance. It has no pixels if a nearest match could not find it."""

    #: The primitive or the concept that it is, and that concept's own parts.
    kind: str
    parts: dict[str, "Part"]
    #: How surely it is of its primitive; for a composite, that of its weakest part.
    score: float
    #: The whole image, so that ``image[mask]`` gives its colours.
    image: np.ndarray = field(repr=False)
    #: For a counted part, the parts that it stands for. Its own pixels are all of theirs.
    members: list["Part"] | None = field(default=None, repr=False)
    #: The model's word for its colour. It has none if it has several, or if the model knows no colours.
    color: str | None = field(default=None, kw_only=True)

    @property
    def size(self) -> int:
        """How many cells or pixels it has."""
        return len(self.pixels)

    def as_one(self, kind: str) -> "Part":
        """Return the same pixels as one thing of some kind, with no parts of its own."""
        return Part(self.pixels, self.shape, kind, {}, self.score, self.image, surface=self.surface, color=self.color)

    def to_json(self) -> dict[str, Any]:
        """Return the part as ``--json`` prints it."""
        nested = {"parts": {name: part.to_json() for name, part in self.parts.items()}} if self.parts else {}
        counted = {} if self.members is None else {"members": [each.to_json() for each in self.members]}
        own = {"kind": self.kind, "color": self.color, "size": self.size, **self.place()}
        return own | nested | counted
