"""Draw docs/solids.png: generated scenes, and the parts that render3d finds in each."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import zeroc
from zeroc.data.solids.figures import SolidFigures
from zeroc.figures.panels import draw_image, draw_parts

usual = {
    "tilt": (25, 45),
    "thickness": (0.07, 0.1),
    "margin": (1.25, 1.4),
    "size": (256, 256),
    "dull": 0,
    "textured": 0,
}
SCENES = {
    "on a floor": ("Eshape", {"poses": (1, 0, 0), "textured": 1, "round": 0}),
    "standing, grey or wooden": ("Ashape", {"poses": (0, 1, 0), "dull": 1, "round": 0}),
    "behind a pole, among blocks": ("Hshape", {"poses": (1, 0, 0), "occluded": 1, "clutter": 0.6}),
    "of wire": ("House", {"poses": (1, 0, 0), "round": 1, "thickness": (0.04, 0.04)}),
}
figure, grid = plt.subplots(2, len(SCENES), figsize=(11, 5.8), layout="constrained")
for seed, ((above, below), (title, (name, options))) in enumerate(zip(grid.T, SCENES.items(), strict=True)):
    image = SolidFigures(**usual | options).show(name, np.random.default_rng(seed + 4 * (name == "Hshape"))).image
    found = zeroc.detect(image, name, model="render3d")
    draw_image(above, image, title)
    draw_parts(below, image, None, found.instances, f"{name}: {'present' if found.present else 'not present'}")
figure.savefig(Path(__file__).with_suffix(".png"), dpi=80)
