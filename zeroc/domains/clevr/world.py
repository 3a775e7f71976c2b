"""CLEVR's world: objects on a table, and which words are true of them."""

from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import Any

import numpy as np

from zeroc.concepts.plan import Plan
from zeroc.core.errors import UndrawableError
from zeroc.domains.clevr.words import CATEGORIES

#: The ground-plane directions of the camera, as CLEVR's scene files give them.
RIGHT, BEHIND = np.array([0.6563, 0.7545]), np.array([-0.7545, 0.6563])
#: Where the camera is, its field of view in degrees, and the height and width of its picture.
CAMERA, FIELD_OF_VIEW, PICTURE = np.array([7.48, -6.51, 5.34]), 49.13, (320, 480)
#: About how high and how wide each shape looks, over its radius.
_LOOKS = {"sphere": (2.0, 2.0), "cylinder": (2.6, 2.1), "cube": (2.8, 2.6)}
RADII = {"small": 0.35, "large": 0.7}
_GAP, _MARGIN = 0.25, 0.4
#: The colours of cubes, and of cylinders, under CoGenT's condition A. B swaps them.
_PALETTES = (("gray", "blue", "brown", "yellow"), ("red", "green", "purple", "cyan"))

Thing = Mapping[str, Any]


def scatter(rng: np.random.Generator, count: int, condition: str | None = None) -> list[dict[str, Any]]:
    """Place objects as CLEVR does: apart, and never so level that left or front is in doubt."""
    things: list[dict[str, Any]] = []
    while len(things) < count:
        thing: dict[str, Any] = {category: str(rng.choice(words)) for category, words in CATEGORIES.items()}
        if condition and thing["shape"] != "sphere":
            thing["color"] = str(rng.choice(_PALETTES[(thing["shape"] == "cube") != (condition == "A")]))
        radius, spots = RADII[thing["size"]], rng.uniform(-3, 3, (50, 2))
        for other in things:
            offset = spots - other["3d_coords"][:2]
            along = np.abs(offset @ np.stack([RIGHT, BEHIND], 1)).min(1)
            spots = spots[(np.hypot(*offset.T) >= radius + other["3d_coords"][2] + _GAP) & (along >= _MARGIN)]
        if not len(spots):
            things = []
            continue
        # CLEVR's published code shrinks cubes by the root of 2, but its data set's cubes are of the full size.
        things.append(thing | {"3d_coords": [*spots[0].tolist(), radius], "rotation": float(rng.uniform(0, 360))})
    return things


def true_scores(
    things: Sequence[Thing], relationships: Mapping[str, Sequence[Sequence[int]]] | None = None
) -> dict[str, np.ndarray]:
    """Return every word's table of 0 and 1. ``left[a, b]`` says that a is left of b.

    ``relationships`` is a CLEVR scene's own; without it, the objects' coordinates decide.
    """
    count = len(things)
    scores: dict[str, np.ndarray] = {}
    for category, words in CATEGORIES.items():
        own = np.array([thing[category] for thing in things], str)
        scores |= {word: (own == word).astype(np.float32) for word in words}
        scores[f"same_{category}"] = ((own[:, None] == own) & ~np.eye(count, dtype=bool)).astype(np.float32)
    for word, direction in (("left", -RIGHT), ("right", RIGHT), ("front", -BEHIND), ("behind", BEHIND)):
        if relationships is None:
            along = np.array([thing["3d_coords"][:2] for thing in things]).reshape(-1, 2) @ direction
            scores[word] = (along[:, None] - along > 0.2).astype(np.float32)
        else:
            scores[word] = np.zeros((count, count), np.float32)
            for anchor, related in enumerate(relationships[word]):
                scores[word][np.array(related, float).astype(int), anchor] = 1
    return scores


def seen_boxes(things: Sequence[Thing]) -> np.ndarray:
    """Estimate each object's box in the picture, from its ``pixel_coords`` or else from its place on the table."""
    focus = PICTURE[1] / 2 / np.tan(np.radians(FIELD_OF_VIEW / 2))
    forward = -CAMERA / np.linalg.norm(CAMERA)
    axes, boxes = np.stack([[*RIGHT, 0], np.cross(forward, [*RIGHT, 0]), forward]), []
    for thing in things:
        if "pixel_coords" in thing:
            x, y, depth = thing["pixel_coords"]
        else:
            right, down, depth = axes @ (thing["3d_coords"] - CAMERA)
            y, x = np.divide(PICTURE, 2) + focus * np.array([down, right]) / depth
        half = focus * RADII[thing["size"]] * np.array(_LOOKS[thing["shape"]]) / (2 * depth)
        boxes.append([*([y, x] - half), *([y, x] + half - 1)])
    return np.reshape(boxes, (-1, 4))


def contains(things: Sequence[Thing], plan: Plan) -> bool:
    """Tell, by enumeration, whether different objects can play all the parts of a concept."""
    if any(len(own) > 1 for term in plan.terms for own in term.operands):
        raise UndrawableError(plan.name, "a word on a sub-concept has no definition in a scene graph")
    if plan.where_terms:
        raise UndrawableError(plan.name, "a scene graph has no measures, so it cannot decide a where line")
    scores = true_scores(things) | {"object": np.ones(len(things))}
    ways = np.array(list(permutations(range(len(things)), plan.size)), int).reshape(-1, plan.size)
    holds = [
        scores[word.name][tuple(ways[:, own.start] for own in operands)] != word.negated
        for _, word, operands in plan.terms
    ]
    return bool(np.all(holds, 0).any())
