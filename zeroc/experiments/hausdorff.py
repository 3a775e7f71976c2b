"""The baseline for drawings: the nearest stored picture, by Dubuisson and Jain's modified Hausdorff distance."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy

from zeroc.core.examples import Generator
from zeroc.core.settings import validate
from zeroc.domains.strokes.inking.ink import ink_of
from zeroc.experiments.trial import TEST
from zeroc.io.recipes import DataRecipe

#: The most points that are kept of one drawing.
_POINTS = 600


class Cloud(NamedTuple):
    """A drawing's ink, about its centre and scaled to a mean square radius of 1."""

    points: np.ndarray
    tree: "scipy.spatial.KDTree"

    @classmethod
    def of(cls, picture: np.ndarray) -> "Cloud":
        """Read an RGB picture."""
        points = np.argwhere(ink_of(picture) > 0.5).astype(float)
        points = np.random.default_rng(0).permutation(points)[:_POINTS] if len(points) else np.zeros((1, 2))
        points = (points - points.mean(0)) / (np.sqrt(points.var(0).sum()) + 1e-9)
        return cls(points, scipy.spatial.KDTree(points))

    def distance(self, other: "Cloud") -> float:
        """Return the greater of the two mean distances from a point to the other cloud."""
        return float(max(self.tree.query(other.points)[0].mean(), other.tree.query(self.points)[0].mean()))


def nearest(picture: np.ndarray, stored: Sequence[tuple[str, Cloud]]) -> str:
    """Return the label of the nearest stored drawing."""
    own = Cloud.of(picture)
    return min(stored, key=lambda each: own.distance(each[1]))[0]


def reach(clouds: Sequence[Cloud]) -> float:
    """Return the furthest that an example is from the nearest other. A drawing within that is taken as one more."""
    return max(min(one.distance(other) for other in clouds if other is not one) for one in clouds)


def stored_pictures(data: Generator, seed: int, count: int) -> list[tuple[str, Cloud]]:
    """Make labelled pictures for the baseline to store, from a stream that no test draws from."""
    return _stored(data.model_dump_json(), seed, count)


@lru_cache(maxsize=2)
def _stored(recipe: str, seed: int, count: int) -> list[tuple[str, Cloud]]:
    data: Generator = validate(DataRecipe, json.loads(recipe), "stored")
    examples = (data.example(seed, number, TEST + 1) for number in range(count))
    return [(str(each.concept), Cloud.of(each.image)) for each in examples]
