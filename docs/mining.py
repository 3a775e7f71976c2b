"""Draw docs/mining.png: what is mined from generated grids of nested figures."""

from pathlib import Path

import zeroc
from zeroc.figures.panels import save
from zeroc.figures.sheet import draw_sheet
from zeroc.io.recipes import read_data_recipe

recipe = read_data_recipe("nested").showing(["RectE2a"], [])
mined = zeroc.mine([recipe.example(0, index).image for index in range(40)], max_concepts=5)
save(draw_sheet(mined), Path(__file__).with_suffix(".png"))
