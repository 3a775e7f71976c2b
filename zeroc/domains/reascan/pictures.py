"""The picture of a ReaSCAN world. Its files hold none, so each is drawn as it is read."""

from collections.abc import Sequence

import numpy as np

from zeroc.domains.clevr.world import Thing
from zeroc.domains.reascan.domain import CELL, SIDE

_RIM = 4
_PAINTS = {"red": (214, 48, 49), "blue": (41, 98, 220), "green": (30, 160, 70), "yellow": (240, 200, 20)}


def place_of(thing: Thing) -> np.ndarray:
    """Return the mask of an object's place: the middle of its cell, or the rim of a box's cells."""
    top, left = CELL * thing["row"], CELL * thing["column"]
    mask = np.zeros((SIDE * CELL,) * 2, bool)
    side = CELL * (thing["size"] if thing["shape"] == "box" else 1)
    mask[top : top + side, left : left + side] = thing["shape"] == "box"
    mask[top + _RIM : top + side - _RIM, left + _RIM : left + side - _RIM] = thing["shape"] != "box"
    return mask


def render_world(things: Sequence[Thing]) -> np.ndarray:
    """Draw a world. Boxes are drawn in reading order, so that each shows at least its top left corner."""
    picture = np.full((SIDE * CELL, SIDE * CELL, 3), 250, np.uint8)
    picture[::CELL] = picture[:, ::CELL] = 215
    y, x = np.abs(np.mgrid[:CELL, :CELL] - (CELL - 1) / 2)
    for thing in sorted(things, key=lambda thing: (thing["row"], thing["column"])):
        top = CELL * thing["row"]
        left = CELL * thing["column"]
        radius = 0.5 + 1.9 * thing["size"]
        if thing["shape"] == "box":
            picture[place_of(thing)] = _PAINTS[thing["color"]]
        else:
            reach = {"circle": np.hypot(y, x), "square": np.maximum(y, x), "cylinder": np.maximum(y, 2 * x)}
            cover = (radius + 0.5 - reach[thing["shape"]]).clip(0, 1)[..., None]
            cell = picture[top : top + CELL, left : left + CELL]
            cell[:] = cell + cover * (np.array(_PAINTS[thing["color"]]) - cell)
    return picture
