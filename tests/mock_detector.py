"""Stands in for OWL-ViT. Each patch of one colour is a box, and a colour is a noun."""

import numpy as np
from scipy import ndimage

from zeroc.domains.photo.detector import Encoding

NOUNS = {"person": (200, 30, 30), "horse": (110, 70, 30), "dining_table": (30, 60, 200), "fire_truck": (240, 220, 20)}


def photograph(*things, shape=(60, 80)):
    """Paint (noun, top, left, bottom, right) boxes, in order."""
    picture = np.full((*shape, 3), 255, np.uint8)
    for noun, top, left, bottom, right in things:
        picture[top : bottom + 1, left : right + 1] = NOUNS[noun]
    return picture


class MockDetector:
    def __init__(self):
        self.encoded, self.asked = 0, set()

    def encode(self, picture):
        """Every box comes twice, as neighbouring patches give them."""
        self.encoded += 1
        found = [
            (noun, np.divide([columns.start, rows.start, columns.stop, rows.stop], picture.shape[1::-1] * 2))
            for noun, colour in NOUNS.items()
            for rows, columns in ndimage.find_objects(ndimage.label((picture == colour).all(2))[0])
        ] * 2 + [("", np.array([0.0, 0, 1, 1]))]
        return Encoding(np.array([box for _, box in found]), np.array([noun for noun, _ in found]))

    def logits(self, encoding, nouns):
        self.asked |= set(nouns)
        return np.where(encoding.features[:, None] == np.array(nouns), 0.0, -9.0)
