"""Draw docs/pictures.png: a nested concept in scikit-image's photograph of a cup (Rachel Michetti, CC0)."""

from pathlib import Path

from skimage import data

import zeroc

drink = zeroc.Concept.from_dict(
    {"name": "Drink", "parts": {"cup": "cup", "coffee": "coffee"}, "relations": [["coffee", "inside", "cup"]]}
)
served = {
    "name": "Served",
    "parts": {"drink": drink, "saucer": "saucer", "spoon": "spoon"},
    "relations": [["saucer", "larger", "drink"], ["spoon", "on", "saucer"]],
}
found = zeroc.detect(data.coffee(), served, model="photo", max_instances=1)
assert found.present, found.reason
zeroc.draw(found, Path(__file__).with_suffix(".png"), force=True)
