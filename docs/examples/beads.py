"""A domain from outside the package: pictures of bright beads and sticks on dark cloth."""

import numpy as np
from scipy import ndimage

import zeroc


class Beads(zeroc.Domain):
    """Each bright pixel is a cell, and each bright patch is an object."""

    kind, pictures = "beads", True
    words = (zeroc.Predicate("Bead", proposes=True), zeroc.Predicate("higher", 2, wordings=("higher than",)))

    #: A field is a setting, which a recipe gives under ``framing``.
    threshold: int = 100

    def encode(self, image, background=None):
        labels, _ = ndimage.label(image.array.max(2) > self.threshold)
        return zeroc.Field.from_labels(image, labels)


class Scattered(zeroc.Generator):
    """Three things side by side. Only the beads are parts, so a model learns to pass sticks over."""

    domain = Beads
    definitions = {"higher": lambda a, b: a[:, 2] < b[:, 0]}

    generator: str = "beads"
    sticks: float = 0.3

    def draw(self, rng):
        picture, parts = rng.integers(60, size=(30, 36, 3), dtype=np.uint8), []
        rows, columns = np.indices((30, 36))
        for number in range(3):
            down, across = rows - rng.integers(5, 25), columns - 6 - 12 * number
            if rng.random() < self.sticks:
                mask = (abs(down) <= 4) & (across == 0)
            else:
                mask = np.hypot(down, across) <= rng.uniform(2, 4)
                parts.append(zeroc.TruePart.of("Bead", mask, number))
            picture[mask] = rng.integers(140, 256, 3)
        return zeroc.Example(picture, parts)


@zeroc.predicate
def plump(part):
    top, left, bottom, right = part.box
    return min(bottom - top, right - left) >= 2


# A model needs no training if a formula can find its parts.
patches = zeroc.Model("patches", Beads(), [zeroc.Components("Patch")], [plump])
