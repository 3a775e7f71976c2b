"""NeSyCoCo's trials of new combinations: ReaSCAN's commands, and CLEVR's Ref, Puzzle and RPM."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from zeroc.core.errors import InputError, ProgramError, UsageError
from zeroc.core.files import read_json
from zeroc.core.predicate import Predicate, Vocabulary, by_key
from zeroc.core.settings import Settings
from zeroc.data.clevr import extensions
from zeroc.data.clevr.scenes import Clevr
from zeroc.data.reascan.worlds import Reascan
from zeroc.domains.reascan import files as reascan_files
from zeroc.domains.reascan.words import WORDS as REASCAN_WORDS
from zeroc.experiments.metrics import iou
from zeroc.experiments.trial import Measures, Setup, Trial
from zeroc.io.recipes import DataRecipe
from zeroc.questions.asker import Asker
from zeroc.questions.english.grammar import translate
from zeroc.questions.english.phrases import Phrasebook
from zeroc.questions.program import OperatorsName


class ReascanFile(Settings):
    """One of ReaSCAN's files under ``--data``."""

    file: str
    by: str
    #: One split of the file, or else all of them.
    split: str | None = None


@lru_cache(maxsize=8)
def _examples(path: Path, split: str | None) -> list[Any]:
    found = reascan_files.examples_of(read_json(path), path)
    return [example for place, example in found if split is None or place.startswith(f"{path}#{split}[")]


_PLAIN_SIZES = Phrasebook(Vocabulary("", by_key([*REASCAN_WORDS, Predicate("small"), Predicate("big")])))


def _as_published(command: str) -> str:
    """Write a program in which sizes are words of one object, and every other object is an iota."""
    plain = re.sub(r"^(walk to|push|pull)|(while \w+|cautiously|hesitantly)$", "", command.replace(",", " "))
    return str(translate("find " + re.sub(r"\ba\b", "the", plain), _PLAIN_SIZES))


class Ground(Trial):
    """How often a command's text leads to its object."""

    task: Literal["ground"]
    model: str = "reascan"
    data: ReascanFile | DataRecipe
    operators: OperatorsName = "nesycoco"
    #: As for ``Ask``.
    forced: bool = False
    #: Whether each command is first written as NeSyCoCo writes it, with ``small(x)`` and ``big(x)``.
    programs: bool = False

    @property
    def credit(self) -> str:
        return self.data.by if isinstance(self.data, ReascanFile) else "ours"

    def count(self, setup: Setup) -> int:
        if isinstance(self.data, ReascanFile):
            return min(self.n, len(_examples(setup.data / self.data.file, self.data.split))) if setup.data else 0
        return self.n

    def _case(self, setup: Setup, index: int) -> tuple[str, list[Any], int]:
        if isinstance(self.data, Reascan):
            notes = setup.example(self.data, index).notes
            return notes["command"], notes["objects"], notes["target"]
        if not isinstance(self.data, ReascanFile) or not setup.data:
            raise UsageError(f"{self.label}: its data must be a ReaSCAN file or the reascan generator")
        example = _examples(setup.data / self.data.file, self.data.split)[index]
        command, named = reascan_files.read_example(example)
        things = list(named.values())
        try:
            return command, things, things.index(reascan_files.read_thing(example["situation"]["target_object"]))
        except (KeyError, TypeError, ValueError) as error:
            raise UsageError(f"{self.data.file}: example {index + 1} has no target_object among its objects") from error

    def measure(self, setup: Setup, index: int) -> Measures:
        command, things, target = self._case(setup, index)
        reader = setup.reader(self.model)
        asker = Asker(setup.resolver(reader), self.operators, forced=self.forced)
        try:
            answer = asker.answer(
                asker.program(_as_published(command)) if self.programs else asker.question(command),
                reascan_files.placed_scene(reader.model, "", things),
            )
        except (ProgramError, InputError):
            return {"accuracy": 0.0}
        return {"accuracy": float(answer.pointed == target)}


class Extension(Trial):
    """One item of Ref, Puzzle or RPM on each scene that allows one. Ref is asked as text, the others as programs."""

    task: Literal["ref", "puzzle", "rpm"]
    model: str = "clevr"
    data: Clevr = Clevr()
    operators: OperatorsName = "nesycoco"

    def measure(self, setup: Setup, index: int) -> Measures:
        example = setup.example(self.data, index)
        writers = {"ref": extensions.referring_expression, "puzzle": extensions.puzzle, "rpm": extensions.matrix}
        item = writers[self.task](setup.rng(index), example.notes["objects"])
        if item is None:
            return {}
        text, truth = item
        reader = setup.reader(self.model)
        asker = Asker(setup.resolver(reader), self.operators, forced=True)
        scene = reader.scene(example.image)
        try:
            query = asker.question(text) if self.task == "ref" else asker.program(text)
            answer = asker.answer(query, scene)
        except (ProgramError, InputError):
            return {"accuracy": 0.0}
        if self.task != "ref":
            return {"accuracy": float(answer.answer == ("yes" if truth else "no"))}
        # No boxes are supplied, so a found object stands for the true one that it overlaps most.
        mask = np.zeros_like(example.parts[0].mask) if answer.pointed is None else answer.objects[answer.pointed].mask
        overlaps = [iou(mask, part.mask) for part in example.parts]
        return {"accuracy": float(max(overlaps) > 0 and np.argmax(overlaps) == truth)}
