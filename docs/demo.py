"""Generate the demo's two pictures, and copy the figure that it draws to docs/demo.png."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from zeroc.cli.demo import SAMPLES, demo
from zeroc.data.solids.figures import SolidFigures
from zeroc.data.strokes.doodles import Doodles

looks = {"size": (256, 256), "dull": 0, "textured": 1, "round": 0, "clutter": 0.5}
stage = SolidFigures(tilt=(30, 45), thickness=(0.05, 0.07), margin=(1.3, 1.45), poses=(0, 1, 0), **looks)
Image.fromarray(stage.show("Ladder", np.random.default_rng(9)).image).save(SAMPLES / "scene.png", optimize=True)
drawing = Image.fromarray(Doodles(concepts=("Ladder",), side=(256, 256), untidy=(0.5, 0.7)).example(0, 3).image)
page = ImageOps.pad(drawing, (256, 256), color=drawing.getpixel((0, 0)))
page.convert("L").save(SAMPLES / "drawing.png", optimize=True)
with tempfile.TemporaryDirectory() as folder:
    demo(Path(folder), force=True)
    shutil.copy(Path(folder, "demo.png"), Path(__file__).with_suffix(".png"))
