"""Trials on pictures that others labelled: claims about two things in a photograph, and patterns of flat shapes."""

from functools import lru_cache
from itertools import permutations, product
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import Field, PositiveInt

import zeroc
from zeroc.domains.boxes.spatial import holds
from zeroc.experiments.cases import OnFile
from zeroc.experiments.trial import Measures, Setup, Trial
from zeroc.io.annotations import Coco

_read = lru_cache(maxsize=2)(Coco.read)
_Box = tuple[int, ...]
_Relation = Literal["inside", "encloses", "non_overlap", "left_of", "above", "longer", "on", "next_to"]


class Assertion(NamedTuple):
    """That a thing of one kind has a relation to a thing of another."""

    first: str
    relation: str
    second: str

    @property
    def concept(self) -> dict[str, Any]:
        """The keys of its file."""
        return {"parts": {"a": self.first, "b": self.second}, "relations": [["a", self.relation, "b"]]}

    def pairs(self, things: list[tuple[str, _Box]]) -> set[frozenset[_Box]]:
        """List the boxes of which it holds by definition."""
        return {
            frozenset((a, b))
            for (first, a), (second, b) in permutations(things, 2)
            if (first, second) == (self.first, self.second) and holds(self.relation, np.array(a), np.array(b))
        }


class OnCoco(Trial):
    """A trial whose examples are the pictures of a COCO file under ``--data``."""

    coco: str
    by: str
    relations: tuple[_Relation, ...] = Field(default=("inside", "left_of", "above"), min_length=1)

    @property
    def credit(self) -> str:
        return self.by

    def count(self, setup: Setup) -> int:
        return min(self.n, len(_read(setup.data / self.coco).pictures)) if setup.data else 0

    def picture(self, setup: Setup, index: int) -> tuple[Coco, Path, list[tuple[str, _Box]], int]:
        """Return the annotations; and a picture's file, its things and its area."""
        coco = _read((setup.data or Path()) / self.coco)
        picture = list(coco.pictures.values())[index]
        things = [(each.kind, tuple(each.patch(picture.stated)[0].tolist())) for each in picture.parts]
        return coco, coco.file(picture), things, picture.stated[0] * picture.stated[1]

    def claims(self, firsts: list[str], seconds: list[str]) -> list[Assertion]:
        """Join some kinds in every way."""
        return [Assertion(*each) for each in product(sorted(set(firsts)), self.relations, sorted(set(seconds)))]


class PairsTrial(OnCoco):
    """Every two-part concept over a picture's own kinds and boxes, against the definitions."""

    task: Literal["pairs"]
    model: str = "--parts"

    def measure(self, setup: Setup, index: int) -> Measures:
        coco, file, things, _ = self.picture(setup, index)
        scene = zeroc.scene(file, zeroc.load_parts(coco.path))
        kinds, same = [kind for kind, _ in things], []
        for claim in self.claims(kinds, kinds):
            found = zeroc.detect(scene, claim.concept, max_instances=len(things) ** 2).instances
            boxes = {frozenset(part.box for part in each.parts.values()) for each in found}
            same.append(boxes == claim.pairs(things))
        return {"pictures with every instance right": float(all(same))}


class Claims(OnCoco):
    """Claims that a picture's boxes make true, and as many that they make false, decided from its pixels."""

    task: Literal["claims"]
    model: str = "photo"
    #: The most true claims about a picture; and the least share of it that the things of a true claim fill.
    each_picture: PositiveInt = 6
    least: float = Field(default=0.0, ge=0, lt=1)

    def measure(self, setup: Setup, index: int) -> Measures:
        coco, file, things, area = self.picture(setup, index)
        rng = setup.rng(index)
        large = [(kind, box) for kind, box in things if np.prod(np.subtract(box[2:], box[:2]) + 1) >= self.least * area]
        kinds = [kind for kind, _ in large]
        true = [claim for claim in self.claims(kinds, kinds) if claim.pairs(large)]
        if not true:
            return {}
        true = [true[n] for n in rng.permutation(len(true))[: self.each_picture]]
        # Half of the false claims have a wrong relation, and half a thing that is not there.
        absent = [kind for kind in coco.kinds if kind not in dict(things)]
        misrelated = [claim for claim in self.claims(kinds, kinds) if not claim.pairs(things)]
        false = []
        for own in (misrelated, self.claims(kinds, absent)):
            false += [own[n] for n in rng.permutation(len(own))[: (len(true) + 1) // 2]]
        scene = setup.reader(self.model).scene(file)
        said, denied = ([zeroc.detect(scene, claim.concept).present for claim in own] for own in (true, false))
        found, refused = float(np.mean(said)), 1 - float(np.mean(denied))
        return {"accuracy": (found + refused) / 2, "true claims found": found, "false claims refused": refused}


class Patterns(OnFile):
    """Whether a concept is present just where the data says so. A line has ``file`` and ``holds``."""

    task: Literal["patterns"]
    concept: str

    def measure(self, setup: Setup, index: int) -> Measures:
        root = setup.data or Path()
        record = self.data.records(root)[index]
        image = (root / self.data.file).parent / record["file"]
        found = zeroc.detect(image, self.concept, **setup.options(self.model, self.method))
        return {"accuracy": float(found.present == record["holds"])}
