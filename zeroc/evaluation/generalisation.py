"""NeSyCoCo's trials of new combinations: ReaSCAN's commands, and CLEVR's Ref, Puzzle and RPM."""

from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from zeroc import api
from zeroc.data import riddles
from zeroc.data.clevr import Clevr
from zeroc.data.reascan import Reascan
from zeroc.data.recipes import DataRecipe
from zeroc.errors import InputError, ProgramError, UsageError
from zeroc.evaluation.bench import Bench, Measures, Trial
from zeroc.evaluation.metrics import iou
from zeroc.files import read_json
from zeroc.inference.context import Context
from zeroc.reasoning import reascan_files
from zeroc.reasoning.asking import asker_for
from zeroc.settings import Settings

Operators = Literal["nesycoco", "left"]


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


class Ground(Trial):
    """How often a command's text leads to its object."""

    task: Literal["ground"]
    model: str = "reascan"
    data: ReascanFile | DataRecipe
    operators: Operators = "nesycoco"

    @property
    def credit(self) -> str:
        return self.data.by if isinstance(self.data, ReascanFile) else "ours"

    def count(self, bench: Bench) -> int:
        if isinstance(self.data, ReascanFile):
            return min(self.n, len(_examples(bench.data / self.data.file, self.data.split))) if bench.data else 0
        return self.n

    def _case(self, bench: Bench, index: int) -> tuple[str, list[Any], int]:
        if isinstance(self.data, Reascan):
            notes = bench.example(self.data, index).notes
            return notes["command"], notes["objects"], notes["target"]
        if not isinstance(self.data, ReascanFile) or not bench.data:
            raise UsageError(f"{self.label}: its data must be a ReaSCAN file or the reascan generator")
        example = _examples(bench.data / self.data.file, self.data.split)[index]
        command, named = reascan_files.read_example(example)
        things = list(named.values())
        try:
            return command, things, things.index(reascan_files.read_thing(example["situation"]["target_object"]))
        except (KeyError, TypeError, ValueError) as error:
            raise UsageError(f"{self.data.file}: example {index + 1} has no target_object among its objects") from error

    def measure(self, bench: Bench, index: int) -> Measures:
        context, (command, things, target) = Context(**bench.options(self.model)), self._case(bench, index)
        asker = asker_for(context, self.operators)
        try:
            answer = asker.answer(asker.question(command), *reascan_files.placed_scene(context, "", things))
        except (ProgramError, InputError):
            return {"accuracy": 0.0}
        return {"accuracy": float(answer.pointed == target)}


class Riddle(Trial):
    """One item of Ref, Puzzle or RPM on each scene that allows one. Ref is asked as text, the others as programs."""

    task: Literal["ref", "puzzle", "rpm"]
    model: str = "clevr"
    data: Clevr = Clevr()
    operators: Operators = "nesycoco"

    def measure(self, bench: Bench, index: int) -> Measures:
        example = bench.example(self.data, index)
        write = {"ref": riddles.referring_expression, "puzzle": riddles.puzzle, "rpm": riddles.matrix}[self.task]
        if (item := write(bench.rng(index), example.notes["objects"])) is None:
            return {}
        context, (text, truth) = Context(**bench.options(self.model)), item
        asker, image = asker_for(context, self.operators), api.only(context.framed([example.image]))
        try:
            query = asker.question(text) if self.task == "ref" else asker.program(text)
            answer = asker.answer(query, image, context.model.scenes([image], context.seed)[0])
        except (ProgramError, InputError):
            return {"accuracy": 0.0}
        if self.task != "ref":
            return {"accuracy": float(answer.answer == ("yes" if truth else "no"))}
        # No boxes are supplied, so a found object stands for the true one that it overlaps most.
        mask = np.zeros_like(example.parts[0].mask) if answer.pointed is None else answer.objects[answer.pointed].mask
        overlaps = [iou(mask, part.mask) for part in example.parts]
        return {"accuracy": float(max(overlaps) > 0 and np.argmax(overlaps) == truth)}
