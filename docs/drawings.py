"""Draw docs/drawings.png: a shaded page of generated handwriting and of print, and the Fs found on it."""

from pathlib import Path

import numpy as np
from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

import zeroc
from zeroc.domains.drawing.generators.strokes import Strokes

names = ("Eshape", "Fshape", "Pishape", "Hshape", "Rect", "Fshape", "Tshape", "Cshape")
pen = [Strokes(concepts=(name,), printed=0).example(1, number).mask for number, name in enumerate(names)]
page = Image.fromarray(255 * np.block([pen[:4], pen[4:], [0 * pen[0]] * 4]).astype(np.uint8))
font = ImageFont.truetype(Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf"), 100)
ImageDraw.Draw(page).text((288, 350), "LEFT + HE", 255, font, "mm")
light = np.linspace(245, 165, page.width) + np.random.default_rng(0).normal(0, 4, (page.height, page.width))
scan = Image.fromarray((light * (1 - np.array(page) / 300)).clip(0, 255).astype(np.uint8))
zeroc.draw(zeroc.detect(scan, "Fshape", model="sketch"), Path(__file__).with_suffix(".png"))
