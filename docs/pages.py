"""Draw docs/pages.png: a generated photograph of a hand-drawn diagram, and the shapes and links found in it."""

from pathlib import Path

import numpy as np
from PIL import Image

import zeroc
from zeroc.data.strokes.pages import Pages
from zeroc.figures.pages import highlight, highlighted, own_colour

page = Pages(shapes=(9, 9), unit=(62, 62), pen=(2.2, 2.2), by_hand=1, photographed=1, filled=0).example(0, 0).image
scene = zeroc.scene(page)
marks = [
    highlight(instance, own_colour(number), "" if name == "Link" else name)
    for number, name in enumerate(("Box", "Diamond", "Oval", "Link"))
    for instance in zeroc.detect(scene, name).instances
]
both = Image.fromarray(np.hstack([page, highlighted(page, marks)]))
both.quantize(256, Image.Quantize.FASTOCTREE).save(Path(__file__).with_suffix(".png"), optimize=True)
