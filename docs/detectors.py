"""Draw docs/detectors.png by running the example in pictures.md on scikit-image's cup (Rachel Michetti, CC0)."""

import re
import tempfile
from contextlib import chdir
from pathlib import Path

from PIL import Image
from skimage import data

import zeroc

script = Path(__file__).absolute()
section = script.with_name("pictures.md").read_text().partition("### From supervision")[2]
blocks = dict(re.findall(r"^```(yaml|python).*?\n(.*?)^```", section, re.M | re.S)[::-1])
with tempfile.TemporaryDirectory() as folder, chdir(folder):
    Path("Served.yaml").write_text(blocks["yaml"])
    Image.fromarray(data.coffee()).save("coffee.png")
    exec(blocks["python"], names := {})
assert len(names["found"].instances) == 1, names["found"].reason
zeroc.draw(names["found"], script.with_suffix(".png"), force=True)
