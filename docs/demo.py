"""Generate the demo's three pictures, and copy the figure that it draws to docs/demo.png."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from zeroc.cli.demo import SAMPLES, demo
from zeroc.data.solids.figures import SolidFigures
from zeroc.data.strokes.doodles import Doodles
from zeroc.data.strokes.pages import PageDraft, outline_of
from zeroc.data.strokes.snapshots import snapshot
from zeroc.domains.strokes.tracing.traces import resampled

looks = {"size": (256, 256), "dull": 0, "textured": 1, "round": 0, "clutter": 0.5}
stage = SolidFigures(tilt=(30, 45), thickness=(0.05, 0.07), margin=(1.3, 1.45), poses=(0, 1, 0), **looks)
Image.fromarray(stage.show("Ladder", np.random.default_rng(9)).image).save(SAMPLES / "scene.png", optimize=True)
drawing = Image.fromarray(Doodles(concepts=("Ladder",), side=(256, 256), untidy=(0.5, 0.7)).example(0, 3).image)
page = ImageOps.pad(drawing, (256, 256), color=drawing.getpixel((0, 0)))
page.convert("L").save(SAMPLES / "drawing.png", optimize=True)

rng = np.random.default_rng(4)
draft = PageDraft(rng, unit=62, free=0.6, width=2.2)
for form, centre, half, word in (
    ("oval", 80 + 65j, 52 + 28j, "Start"),
    ("diamond", 265 + 65j, 80 + 44j, "Too high?"),
    ("square", 265 + 235j, 66 + 30j, "Get a ladder"),
    ("rounded", 80 + 235j, 52 + 30j, "Pick it"),
):
    draft.shape(draft.unsteady(centre + outline_of(form, half)), is_dashed=False)
    draft.type.append((centre, word))
for start, end in ((133 + 65j, 184 + 65j), (265 + 110j, 265 + 204j), (198 + 235j, 133 + 235j), (226 + 89j, 95 + 204j)):
    draft.arrow(draft.unsteady(resampled(np.array([start, end]), 100)), "open", is_dashed=False)
draft.type += [(292 + 150j, "yes"), (135 + 135j, "no")]
rails = [(430 + 30j, 395 + 270j), (492 + 36j, 465 + 275j)]
rungs = [[top + share * (foot - top) for top, foot in rails] for share in np.linspace(0.15, 0.85, 5)]
draft.paths += [draft.unsteady(resampled(np.array(ends), 100)) for ends in (*rails, *rungs)]
photograph, _ = snapshot(np.random.default_rng(10), draft.picture((305, 530), (20, 30, 90)), square=22)
Image.fromarray(photograph[25:-25, 25:-25]).quantize(48).save(SAMPLES / "page.png", optimize=True)

with tempfile.TemporaryDirectory() as folder:
    demo(Path(folder), force=True)
    shutil.copy(Path(folder, "demo.png"), Path(__file__).with_suffix(".png"))
