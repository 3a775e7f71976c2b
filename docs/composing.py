"""Draw docs/composing.png: Langevin chains on the energy of an E, in a generated grid."""

from pathlib import Path

import zeroc
from zeroc.io.recipes import read_data_recipe

image = read_data_recipe("letters").showing(["Eshape"], []).example(0, 1).image
zeroc.draw(zeroc.compose("Eshape", image).sample(), Path(__file__).with_suffix(".png"), force=True)
