"""Trials of objects and counted parts: on ARC's tasks, and on ladders among combs."""

import time
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import PositiveInt

import zeroc
from zeroc.concepts.concept import Concept
from zeroc.core.files import LIBRARY
from zeroc.core.media import Image
from zeroc.core.settings import IntSpan
from zeroc.data.grids.figures import Figures
from zeroc.data.layout import lattice
from zeroc.data.placement import between
from zeroc.domains.boxes import words as boxes
from zeroc.domains.grid.words import COMPUTED
from zeroc.experiments.enumeration import KINDS, Element, Enumerator
from zeroc.experiments.metrics import count_instances
from zeroc.experiments.trial import Measures, Setup, Trial
from zeroc.io.inputs import read_images
from zeroc.match.results import Instance

_ATTRIBUTES = [word.name for word in COMPUTED if word.arity == 1 and not word.proposes]
_RELATIONS = [word.name for word in (*COMPUTED, *boxes.WORDS) if word.arity == 2 and not word.on]
_COUNTS = ("0", "1", "2", "0-1", "1-3", "1+", "2+")


@lru_cache(maxsize=2)
def training_inputs(path: Path) -> list[Image]:
    """Read the input of each training pair in a file of ARC tasks."""
    grids = (each for each in read_images([path]) if isinstance(each, Image))
    return [each for each in grids if "train[" in each.source.rpartition("#")[2] and each.source.endswith(".input")]


def random_concept(rng: np.random.Generator, parts: int, counted: int, kinds: Sequence[str] = KINDS) -> Concept:
    """Draw a concept of some ordinary and some counted parts, in the words for objects, with "not" and "or"."""

    def word(names: Sequence[str], negate: float = 0.3) -> str:
        chosen = rng.choice(names, 1 + (rng.random() < 0.25), replace=False)
        return " or ".join("not " * (rng.random() < negate) + str(name) for name in chosen)

    def words() -> list[str]:
        kind = "object" if rng.random() < 0.5 else word(kinds, negate=0)
        return [kind, *(word(_ATTRIBUTES) for _ in range(rng.choice(3, p=[0.3, 0.55, 0.15])))]

    names = [f"p{number}" for number in range(parts + counted)]
    declared: dict[str, Any] = {name: words() for name in names}
    declared |= {name: {"is": declared[name], "count": str(rng.choice(_COUNTS))} for name in names[parts:]}
    pairs = [[name, names[rng.integers(min(n, parts))]] for n, name in enumerate(names) if n and parts]
    relations = []
    for pair in pairs:
        way = rng.integers(2)
        relations.append([pair[way], word(_RELATIONS), pair[1 - way]])
    return Concept.from_dict({"parts": declared, "relations": relations})


def against_enumeration(found: Sequence[Instance], truth: Enumerator, concept: Concept) -> Measures:
    """An instance is a hit if its ordinary parts are those of a true one, and its cells are, members included."""
    true, hits = truth.instances(concept), set()
    for instance in found:
        ordinary = (part for part in instance.parts.values() if part.members is None)
        identity = frozenset(Element(part.kind, frozenset(map(tuple, part.pixels.tolist()))) for part in ordinary)
        if frozenset(map(tuple, instance.pixels.tolist())) in true.get(identity, ()):
            hits.add(identity)
    return {"hits": len(hits), "false": len(found) - len(hits), "missed": len(true) - len(hits)}


class OnTasks(Trial):
    """A trial on the training inputs of a file of ARC tasks under ``--data``, spread evenly over the file."""

    tasks: str = "arc/training.json"
    by: str = "ARC-AGI"

    @property
    def credit(self) -> str:
        return self.by

    def count(self, setup: Setup) -> int:
        return min(self.n, len(training_inputs(setup.data / self.tasks))) if setup.data else 0

    def grid(self, setup: Setup, index: int) -> Image:
        """Return one grid, with its task's background."""
        assert setup.data is not None
        grids = training_inputs(setup.data / self.tasks)
        return grids[index * len(grids) // self.count(setup)]


class Naming(OnTasks):
    """The share of each grid's objects that a concept of one ``object`` finds."""

    task: Literal["naming"]

    def measure(self, setup: Setup, index: int) -> Measures:
        grid = self.grid(setup, index)
        result = zeroc.detect(grid, "object", **setup.options(self.model))
        true = [list(thing.cells) for thing in Enumerator(grid.array, grid.background or 0).things["object"]]
        counts = count_instances((each.pixels for each in result.instances), map(np.array, true))
        return {"objects named": counts["hits"] / len(true)} if true else {}


class Timed(OnTasks):
    """The processor time of one concept in each grid."""

    task: Literal["timed"]
    concept: str

    def measure(self, setup: Setup, index: int) -> Measures:
        grid, options = self.grid(setup, index), setup.options(self.model)
        zeroc.load_model(options["model"], setup.device)
        started = time.process_time()
        zeroc.detect(grid, self.concept, **options)
        seconds = time.process_time() - started
        return {"milliseconds": 1000 * seconds, "over 0.2 s": float(seconds > 0.2)}


class RandomConcepts(OnTasks):
    """A new random concept in each grid, against enumeration. One with too many candidates for that is left out."""

    task: Literal["random-concepts"]
    parts: int = 1
    counted: int = 0
    most: PositiveInt = 150

    def measure(self, setup: Setup, index: int) -> Measures:
        grid = self.grid(setup, index)
        concept = random_concept(setup.rng(index), self.parts, self.counted)
        truth = Enumerator(grid.array, grid.background or 0)
        if self.parts + self.counted > 1 and sum(map(len, truth.things.values())) > self.most:
            return {}
        found = zeroc.detect(grid, concept, match="part", max_instances=10**6, **setup.options(self.model))
        return against_enumeration(found.instances, truth, concept)


def ladder(rng: np.random.Generator, rungs: int, rails: int = 2) -> np.ndarray:
    """Return the lines of a ladder, turned at random; or with one rail, of a comb. Rungs may run past the rails."""
    rows = np.cumsum(rng.integers(2, 4, rungs)) - rng.integers(2)
    width, past = int(rng.integers(2, 7)), rng.integers(2)
    sides = [[0, column, rows[-1] + rng.integers(1, 3), column] for column in (past, past + width)[:rails]]
    return lattice.turn(rng, np.array([*sides, *([row, 0, row, width + 2 * past] for row in rows)]))


class Ladders(Trial):
    """The library's one Ladder file, on a ladder of any length among combs. A fifth of the grids have combs alone."""

    task: Literal["ladders"]
    rungs: IntSpan = (2, 20)

    def measure(self, setup: Setup, index: int) -> Measures:
        rng = setup.rng(index)
        present = rng.random() < 0.8
        figures = [ladder(rng, between(rng, self.rungs), 1 + (present and n == 0)) for n in range(4)]
        scene = Figures(side=(72, 72), colours=9).compose(rng, "", (), [own.copy for own in figures])
        true = [part.mask for part in scene.parts if part.figure == 0]
        result = zeroc.detect(scene.image, LIBRARY / "Ladder.yaml", **setup.options(self.model))
        return count_instances((each.pixels for each in result.instances), [np.argwhere(np.any(true, 0))] * present)
