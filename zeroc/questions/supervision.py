"""Programs with their true answers, which is all that words are learned from."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from zeroc.core.predicate import Predicate
from zeroc.questions.executor import World, execute
from zeroc.questions.nodes import Describe, Node, Quantifier
from zeroc.questions.operators import NeSyCoCo


@dataclass(frozen=True)
class AnsweredProgram:
    """A program, asked of some scenes of a batch. An answer is 0 or 1, a count, a word or an object, by number."""

    program: Node
    scenes: Tensor
    answers: Tensor


def true_world(scenes: list[dict[str, np.ndarray]], words: Iterable[Predicate]) -> World:
    """Pad the true scores of some scenes to one world. A word that has no table holds of everything."""
    sizes = [len(next(iter(each.values()))) for each in scenes]
    present = pad_sequence([torch.ones(size, dtype=torch.bool) for size in sizes], batch_first=True)
    tables = {}
    for word in words:
        table = np.zeros((len(scenes), *present.shape[1:] * word.arity), np.float32)
        for row, scores in zip(table, scenes, strict=True):
            row[tuple(map(slice, scores.get(word.name, row).shape))] = scores.get(word.name, 1)
        tables[word.name] = torch.from_numpy(table).logit()
    return World(present, lambda name, arity: tables[name])


def points(program: Node) -> bool:
    """Tell whether a program's answer is an object."""
    return isinstance(program, Quantifier) and program.name == "point"


def answered(program: Node, truth: World) -> AnsweredProgram:
    """Answer a program from scene graphs, on those scenes where each "the" fits exactly one object."""
    run = execute(program, truth, NeSyCoCo())
    sensible = torch.ones(len(truth.present), dtype=torch.bool)
    for body in run.referents.values():
        sensible &= body.sum(1) == 1
    if points(program):
        sensible &= run.value.sum(1) == 1
    answers = run.value.argmax(1) if run.value.ndim == 2 else run.value.round().long()
    return AnsweredProgram(program, sensible.nonzero()[:, 0], answers[sensible])


def choices(program: Node, most: int) -> tuple[str, ...]:
    """Spell a program's possible answers as ``ask`` does, in the order of their numbers. ``most`` bounds a count."""
    if isinstance(program, Describe):
        return program.words
    counts = isinstance(program, Quantifier) and program.name == "count"
    return tuple(map(str, range(most + 1))) if counts else ("no", "yes")
