"""Generate the tutorial's two pictures, and run its commands to draw docs/tutorial-*.png."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from zeroc.data import pen
from zeroc.data.strokes.doodles import FIGURES, lines
from zeroc.data.strokes.pages import PageDraft
from zeroc.data.strokes.shapes import POINTS
from zeroc.data.strokes.snapshots import snapshot
from zeroc.domains.strokes.definitions import Stroke

DOCS = Path(__file__).parent
INK = (20, 30, 90)
HALF = np.linspace(0, np.pi, POINTS)
rng = np.random.default_rng(0)


def boat(sail=0.5 + 0.7j):
    """A hull, a deck and a mast; and a sail, given its outer corner."""
    hull = Stroke("Arc", 1j + 0.6 * np.cos(HALF) + 0.38j * np.sin(HALF))
    return [hull, *lines(-0.6 + 1j, 0.6 + 1j), *lines(1j, 0), *(lines(0, sail, 0.7j) if sail else ())]


def sketch(draft, figure, centre, size, degrees=0):
    paths = [22 * (stroke.path - 0.5j) for stroke in figure]
    turn = np.exp(1j * np.radians(degrees))
    draft.paths += [centre + size / 22 * path for path in pen.freehand(rng, paths, 0.35, turn)]


one = PageDraft(rng, unit=62, free=0.6, width=3)
sketch(one, boat(), 130 + 105j, 160)
Image.fromarray(one.picture((270, 260), INK)).save(DOCS / "examples/boat.png", optimize=True)

page = PageDraft(rng, unit=70, free=0.6, width=2.4)
sketch(page, boat(), 95 + 85j, 105, 15)
sketch(page, boat(0), 275 + 85j, 95)
sketch(page, boat(-0.55 + 0.4j), 460 + 90j, 115, -20)
sketch(page, FIGURES["House"](rng, 0.3), 370 + 315j, 85)
sketch(page, FIGURES["StickFigure"](rng, 0.5), 95 + 295j, 115)
page.type += [(275 + 195j, "no sail"), (245 + 320j, "A windy day")]
photograph, _ = snapshot(np.random.default_rng(0), page.picture((370, 560), INK), square=22)
Image.fromarray(photograph).save(DOCS / "examples/notebook.jpg", quality=80)

with tempfile.TemporaryDirectory() as folder:
    shutil.copytree(DOCS / "examples", Path(folder, "examples"))
    for mark, text in re.findall(r"^```\w+ (\S+)\n(.*?)^```", (DOCS / "tutorial.md").read_text(), re.M | re.S):
        if mark == "run":
            subprocess.run(["bash", "-ec", text], cwd=folder, check=True)
        else:
            Path(folder, mark).write_text(text)
    for name in ("parts", "page", "solid"):
        shutil.copy(Path(folder, f"{name}.png"), DOCS / f"tutorial-{name}.png")
