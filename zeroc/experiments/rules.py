"""Trials of acquisition from marks and from counter-examples."""

import time
from functools import lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

import zeroc
from zeroc.acquisition.evidence import TARGET
from zeroc.concepts.concept import Concept
from zeroc.core.errors import UsageError
from zeroc.core.scene import Scene
from zeroc.domains.clevr.files import read_records, true_scene
from zeroc.domains.clevr.words import CATEGORIES, WORDS
from zeroc.domains.clevr.world import scatter, true_scores
from zeroc.experiments.cases import External, OnFile, records
from zeroc.experiments.metrics import BY_CLASS, count_instances
from zeroc.experiments.trial import Measures, Setup, Trial

_RELATIONS = [word.name for word in WORDS if word.arity == 2]


class Selection(OnFile):
    """Acquire a rule from the marks of a task's pairs but the last, and pick out the last pair's marked objects."""

    task: Literal["selection"]
    upright: bool = False

    def measure(self, setup: Setup, index: int) -> Measures:
        assert setup.data is not None
        record = records(setup.data / self.data.file)[index]
        *shown, test = record["pairs"]
        options = setup.options(self.model) | {"background": record.get("background", 0)}
        zeroc.load_model(options["model"], setup.device)
        started = time.process_time()
        marks = [pair["marked"] for pair in shown]
        rule = zeroc.acquire([pair["image"] for pair in shown], marks=marks, upright=self.upright, **options)
        seconds = time.process_time() - started
        picked = (each.parts[TARGET].pixels for each in zeroc.detect(test["image"], rule, **options).instances)
        counts = count_instances(picked, test["marked"])
        return {"solved": float(not counts["false"] and not counts["missed"]), "seconds": seconds}


def random_rule(rng: np.random.Generator, tables: list[dict[str, np.ndarray]]) -> np.ndarray:
    """Draw a rule of two parts, of which the second may be forbidden, and tell which scenes' tables obey it."""
    one, other = (
        [str(rng.choice(CATEGORIES[str(name)])) for name in rng.choice(list(CATEGORIES), size, replace=False)]
        for size in rng.integers(1, 3, 2)
    )
    relation = str(rng.choice(_RELATIONS)) if rng.random() < 0.7 else None
    absent = rng.random() < 0.4

    def holds(scores: dict[str, np.ndarray]) -> bool:
        first, second = (np.all([scores[word] for word in words], 0) for words in (one, other))
        related = scores[relation] > 0 if relation else ~np.eye(len(first), dtype=bool)
        return bool((first & ((related & second).any(1) != absent)).any())

    return np.array(list(map(holds, tables)))


class SceneRules(Trial):
    """Acquire a random rule from true scene graphs that obey it and others that do not, and apply it to the rest."""

    task: Literal["scene-rules"]
    model: str = "none"
    #: CLEVR's scene file under ``--data``. Without one, 200 scenes are generated.
    scenes: str | None = None
    examples: PositiveInt = 30
    #: The chance that each attribute of an example's objects is drawn again. The test's scenes stay true.
    misread: float = Field(default=0.0, ge=0, le=1)

    @property
    def credit(self) -> str:
        return "CLEVR" if self.scenes else "ours"

    def count(self, setup: Setup) -> int:
        return self.n if setup.data or not self.scenes else 0

    def measure(self, setup: Setup, index: int) -> Measures:
        rng = setup.rng(index)
        if setup.data and self.scenes:
            listed = read_records(setup.data / self.scenes, "scenes")
            graphs = [(each["objects"], each["relationships"]) for each in listed]
        else:
            graphs = [(scatter(rng, int(rng.integers(3, 11))), None) for _ in range(200)]
        tables = [true_scores(*each) for each in graphs]
        drawn = (random_rule(rng, tables) for _ in range(1000))
        true = next((each for each in drawn if min(each.sum(), (~each).sum()) >= 1.5 * self.examples), None)
        if true is None:
            raise UsageError(f"{self.label}: too few scenes for {self.examples} examples on each side and a test")

        def scene(number: int, misread: float) -> Scene:
            things, relationships = graphs[number]
            redrawn = ({c: rng.choice(own) for c, own in CATEGORIES.items() if rng.random() < misread} for _ in things)
            return true_scene(str(number), [a | b for a, b in zip(things, redrawn, strict=True)], relationships)

        orders = [rng.permutation(np.flatnonzero(true == side)) for side in (True, False)]
        sides = [[scene(n, self.misread * (place < self.examples)) for place, n in enumerate(own)] for own in orders]
        started = time.process_time()
        rule = zeroc.acquire(sides[0][: self.examples], negatives=sides[1][: self.examples], upright=True)
        seconds = time.process_time() - started
        hits, alarms = (np.mean([zeroc.detect(each, rule).present for each in own[self.examples :]]) for own in sides)
        return {"balanced accuracy": float(hits + 1 - alarms) / 2, "seconds": seconds}


@lru_cache(maxsize=1)
def _labelled_scenes(data: External, root: Path, model: str | Path, seed: int, device: str) -> list[tuple[Scene, str]]:
    cases = (data.case(root, index) for index in range(data.count(root)))
    return [(zeroc.scene(c.image, model, background=c.background, seed=seed, device=device), c.concept) for c in cases]


@lru_cache(maxsize=16)
def _class_rules(labelled: tuple[tuple[Scene, str], ...]) -> list[Concept]:
    return [
        zeroc.acquire(
            [scene for scene, label in labelled if label == name],
            negatives=[scene for scene, label in labelled if label != name],
            name=name,
        ).concept
        for name in dict.fromkeys(label for _, label in labelled)
    ]


class ClassRules(OnFile):
    """Classify each picture among rules that tell each class from the others, acquired without that picture's fold."""

    task: Literal["class-rules"]
    folds: PositiveInt = 10

    def measure(self, setup: Setup, index: int) -> Measures:
        assert setup.data is not None
        every = _labelled_scenes(self.data, setup.data, setup.options(self.model)["model"], setup.seed, setup.device)
        rules = _class_rules(tuple(each for n, each in enumerate(every) if (n - index) % self.folds))
        scene, label = every[index]
        return {f"{BY_CLASS}{label}": float(zeroc.classify(scene, rules).label == label)}
