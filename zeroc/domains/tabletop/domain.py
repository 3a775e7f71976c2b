"""The domain of CLEVR's pictures."""

import numpy as np
from scipy import ndimage

from zeroc.domains.tabletop.words import WORDS
from zeroc.domains.tiles import Tiled


class Tabletop(Tiled):
    """Objects on a table."""

    kind, words = "tabletop", WORDS

    def unlike(self, picture: np.ndarray) -> str:
        light = picture.mean(2)
        smooth = ndimage.maximum_filter(light, 5) - ndimage.minimum_filter(light, 5) < 16
        table = smooth & (np.ptp(picture, axis=2) < 20) & (light > 50) & (light < 190)
        return f"only {table.mean():.0%} of it is a smooth grey table" if table.mean() < 0.45 else ""
