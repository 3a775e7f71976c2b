"""Printed capitals from real fonts. They are test data: no model trains on a font."""

import re
from functools import cache
from string import ascii_uppercase
from typing import Literal

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from zeroc.core.errors import UsageError
from zeroc.core.examples import Example, Generator
from zeroc.core.settings import IntSpan
from zeroc.data.placement import between
from zeroc.domains.strokes.domain import Linework

LETTERS = {"E": "Eshape", "F": "Fshape", "H": "Hshape", "L": "Lshape", "T": "Tshape", "+": "Plus"}

CAPITALS = {letter: f"Letter{letter}" for letter in ascii_uppercase}


@cache
def faces_of(family: str) -> list[str]:
    """List the files of a family's weights and slants, among the fonts that matplotlib finds."""
    from matplotlib.font_manager import fontManager

    files = {font.fname.rpartition("/")[2]: font.fname for font in fontManager.ttflist if font.name == family}
    return [files[name] for name in sorted(files)]


class Glyphs(Generator):
    """One of E, F, H, L, T and +, in any face of some families, dark on light or the reverse."""

    domain = Linework

    generator: Literal["glyphs"] = "glyphs"
    families: tuple[str, ...] = ("DejaVu Sans", "DejaVu Sans Mono")
    #: The font's size, in pixels.
    size: IntSpan = (24, 160)
    #: Whether it sets the capitals A to Z instead, in the faces that are not slanted.
    alphabet: bool = False

    def lacks(self) -> str:
        return next((f"the font {family}" for family in self.families if not faces_of(family)), "")

    def draw(self, rng: np.random.Generator) -> Example:
        """Set one glyph on a square."""
        if self.lacks() or not self.families:
            raise UsageError(f"{self.lacks() or 'a font'} is not installed")
        faces = faces_of(self.families[rng.integers(len(self.families))])
        size = max(8, between(rng, self.size))
        if self.alphabet:
            faces = [face for face in faces if not re.search("(?i)italic|oblique", face.rpartition("/")[2])]
        names = CAPITALS if self.alphabet else LETTERS
        letter = str(rng.choice(list(names)))
        font = ImageFont.truetype(str(faces[rng.integers(len(faces))]), size)
        canvas = Image.new("L", (3 * size // 2,) * 2)
        ImageDraw.Draw(canvas).text((0.75 * size, 0.75 * size), letter, 255, font, "mm")
        ink = np.asarray(canvas)
        return Example(np.dstack([ink if rng.random() < 0.25 else 255 - ink] * 3), [], names[letter], ink > 127)
