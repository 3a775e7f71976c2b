"""Rules that know no concept. They show how much of a score comes for free."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import Literal

import numpy as np

from zeroc.concepts.concept import Concept, Edge
from zeroc.core.predicate import Word
from zeroc.domains.foreground import foreground, plain_objects
from zeroc.domains.grid.regions import grid_field

Rule = Literal["statistics", "heuristics", "all foreground", "largest component"]


def _objects(image: np.ndarray, background: int | None) -> np.ndarray:
    """Give each pixel the number of its object, or -1."""
    if image.ndim == 2:
        field = grid_field(image, background)
        return np.append(field.cells.region, -1)[field.owner]
    labels, kept = plain_objects(foreground(image.astype(np.float32))[0], least=10)
    numbers = np.full(labels.max() + 1, -1)
    numbers[kept + 1] = np.arange(len(kept))
    return numbers[labels]


def guessed_mask(rule: Rule, image: np.ndarray, background: int | None, rng: np.random.Generator) -> np.ndarray:
    """Statistics turns each pixel on at the foreground's rate; heuristics takes one component at random."""
    objects = _objects(image, background)
    mask = objects >= 0
    if mask.any():
        sizes = np.bincount(objects[mask])
        chosen = {"heuristics": rng.integers(len(sizes)), "largest component": sizes.argmax()}.get(rule)
        mask = mask if chosen is None else objects == chosen
    return rng.random(mask.shape) < mask.mean() if rule == "statistics" else mask


def guessed_graph(truths: Sequence[Concept], rng: np.random.Generator) -> Concept:
    """Draw a number of lines, and a relation for each pair of them, by their frequencies among true graphs."""
    names = [f"line{n}" for n in range(len(truths[int(rng.integers(len(truths)))].parts))]
    words = [edge.word for truth in truths for edge in truth.relations]
    edges = tuple(Edge(a, words[rng.integers(len(words))], b) for a, b in combinations(names, 2))
    return Concept("guess", dict.fromkeys(names, (Word("Line"),)), edges)


def commonest_label(labels: Sequence[str]) -> str:
    """Return the class that occurs most."""
    return Counter(labels).most_common(1)[0][0]
