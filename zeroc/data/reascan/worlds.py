"""ReaSCAN's worlds, each with a command of a given split."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from zeroc.core.errors import UsageError
from zeroc.core.examples import AskedPicture, Example, Questioned, TruePart
from zeroc.core.settings import IntSpan
from zeroc.data.placement import between
from zeroc.data.reascan.commands import describe, is_red_square, splits_of, world_scores
from zeroc.domains.clevr.world import Thing
from zeroc.domains.reascan.domain import LARGEST, SIDE, Board
from zeroc.domains.reascan.pictures import place_of, render_world
from zeroc.domains.reascan.words import CATEGORIES
from zeroc.domains.tiles import Tiled, tiled_picture

#: The kinds of object that a split's commands must mention.
_NEEDED = {
    "A1": [("yellow", "square")],
    "A2": [("red", "square")],
    "A3": [("green", "cylinder")],
    "B1": [("red", "circle"), ("blue", "square")],
}


class Reascan(Questioned):
    """``notes`` holds the objects, a command, and the number of the one object that it means."""

    domain, slow = Board, True

    generator: Literal["reascan"] = "reascan"
    #: "train" holds no command of a test split.
    split: Literal["train", "A1", "A2", "A3", "B1", "B2", "C1", "C2"] = "train"
    objects: IntSpan = (10, 13)
    boxes: IntSpan = (0, 3)

    def scores(self, things: Sequence[Thing]) -> dict[str, np.ndarray]:
        return world_scores(things)

    def asked_picture(self, example: Example, domain: Tiled, rng: np.random.Generator) -> AskedPicture:
        return tiled_picture(example, domain.side)

    def may_point_at(self, thing: Thing) -> bool:
        return not is_red_square(thing)

    def question(self, rng: np.random.Generator, things: Sequence[Thing], relations: int) -> str:
        scores = world_scores(things)
        for _ in range(30):
            target = int(rng.integers(len(things)))
            phrase = describe(rng, things, scores, target, int(rng.integers(min(relations, 2) + 1)))
            if not splits_of(phrase, things[target]) and phrase.fits(scores).sum() == 1:
                return phrase.command(rng)
        return "walk to the circle"

    def world(self, rng: np.random.Generator) -> list[dict[str, Any]]:
        """Draw objects of a few kinds, so that one word is seldom enough."""
        colours, shapes = CATEGORIES["color"], CATEGORIES["shape"][:-1]
        kinds = [(colours[rng.integers(4)], shapes[rng.integers(3)]) for _ in range(rng.integers(3, 9))]
        kinds += 2 * _NEEDED.get(self.split, [])
        placed = {}
        for cell in rng.permutation(SIDE**2)[: max(2, between(rng, self.objects))].tolist():
            colour, shape = kinds[rng.integers(len(kinds))]
            placed[*divmod(cell, SIDE), False] = {"shape": shape, "color": colour, "size": between(rng, (1, LARGEST))}
        for size in rng.integers(1, LARGEST + 1, max(0, between(rng, self.boxes))).tolist():
            corner = rng.integers(SIDE + 1 - size, size=2).tolist()
            placed[corner[0], corner[1], True] = {"shape": "box", "color": colours[rng.integers(4)], "size": size}
        return [{"row": row, "column": column, **thing} for (row, column, _), thing in sorted(placed.items())]

    def draw(self, rng: np.random.Generator) -> Example:
        """Try worlds and commands until one is of this split alone, means one object, and needs each clause."""
        wanted = set() if self.split == "train" else {self.split}
        least = {"B1": 1, "B2": 2, "C1": 3, "C2": 2}.get(self.split, 0)
        clauses = int(rng.integers(least, max(least, 2) + 1))
        for _ in range(5000):
            things = self.world(rng)
            scores = world_scores(things)
            for target in rng.choice(np.flatnonzero(scores["box"] == 0), 20).tolist():
                phrase = describe(rng, things, scores, target, clauses, self.split)
                if (
                    splits_of(phrase, things[target]) == wanted
                    and len(list(phrase.phrases())) == clauses + 1
                    and np.flatnonzero(phrase.fits(scores)).tolist() == [target]
                    and phrase.needs_each_clause(scores)
                ):
                    masks = map(place_of, things)
                    parts = [TruePart.of("object", mask, n) for n, mask in enumerate(masks)]
                    notes = {"objects": things, "command": phrase.command(rng), "target": target}
                    return Example(render_world(things), parts, notes=notes)
        raise UsageError(f"found no world for a command of split {self.split}; allow more objects and boxes")
