"""Draw docs/answer.png: a question about one generated picture, with each step's scores."""

from pathlib import Path

import zeroc
from zeroc.data.clevr.scenes import Clevr

picture = Clevr(objects=(7, 7), width=384).example(0, 1).image
zeroc.draw(
    zeroc.ask(picture, "How many metal things are right of a cube?", model="clevr"),
    Path(__file__).with_suffix(".png"),
    force=True,
)
