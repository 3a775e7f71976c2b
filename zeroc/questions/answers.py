"""What a question returns: the answer, and how each step scored."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from zeroc.core.parts import Part
from zeroc.match.poisson_binomial import chance_of_count
from zeroc.match.results import Result
from zeroc.questions.executor import Execution
from zeroc.questions.nodes import (
    Amount,
    Describe,
    Node,
    Number,
    OverWords,
    Quantifier,
    answers_with_word,
    is_gauged,
    is_number,
)
from zeroc.questions.operators import NeSyCoCo

#: A step's summary shows the objects that score this much, and at most this many of them.
_SHOWN_FROM, _SHOWN = 0.05, 8
NONE = "none"
#: What no object fits better than this is not there. It is under a half, since to speak of a thing is evidence of it.
NOT_THERE = 0.1
#: Counts that differ by less than a half are tied, and a choice gives each of them more than this.
_TIED = 0.12


@dataclass(frozen=True)
class Step:
    """A sub-expression, and its value: one number, one for each object, or one for each word."""

    expression: str
    scores: float | list[float] | dict[str, float]

    def summary(self, names: Sequence[str] = ()) -> str:
        """Spell its scores out in a line. Objects go by their numbers, unless they have ``names``."""
        if isinstance(self.scores, float):
            return f"{self.scores:.2f}"
        named = self.scores
        if not isinstance(named, dict):
            named = {f"#{names[number] if names else number}": score for number, score in enumerate(named)}
        shown = [f"{name} {score:.2f}" for name, score in named.items() if score >= _SHOWN_FROM]
        more = f", and {len(shown) - _SHOWN} more" if len(shown) > _SHOWN else ""
        return ", ".join(shown[:_SHOWN]) + more if shown else "none"


@dataclass(frozen=True, eq=False)
class Answer(Result):
    """The answer to one question about one image."""

    question: str | None
    program: str
    #: yes, no, digits, words joined by ", ", or an object's id; "none" if there is nothing to describe or point at.
    answer: str
    confidence: float
    steps: list[Step] = field(repr=False)
    #: The objects that the variables range over; an object's id is its place here.
    objects: list[Part] = field(repr=False)

    #: The objects' ids, where a file gave them others.
    keys: tuple[str, ...] = field(default=(), repr=False)

    @property
    def pointed(self) -> int | None:
        """The place in ``objects`` of the one that is the answer, if one is."""
        if not self.program.startswith("point(") or (self.answer == NONE and not self.keys):
            return None
        return self.keys.index(self.answer) if self.keys else int(self.answer)

    def to_json(self) -> dict[str, Any]:
        """Return the record that ``--json`` prints."""
        pointed = {} if self.pointed is None else {"pixels": self.objects[self.pointed].pixels.tolist()}
        boxes = [list(box) if box else None for box in (each.box for each in self.objects)]
        return {
            "source": self.source,
            "question": self.question,
            "program": self.program,
            "answer": self.answer,
            "confidence": self.confidence,
            **pointed,
            **self._nouns(),
            "steps": [vars(step) for step in self.steps],
            "objects": [
                {"id": self.keys[n] if self.keys else str(n), "kind": each.kind, "box": boxes[n]}
                for n, each in enumerate(self.objects)
            ],
        }


def _counts(number: Node) -> list[Quantifier | OverWords]:
    """List the counts that a number is made of."""
    if isinstance(number, Amount):
        return [each for argument in number.arguments for each in _counts(argument)]
    return [number] if isinstance(number, Quantifier | OverWords) and number.name == "count" else []


def _number(program: Node, run: Execution) -> tuple[str, float]:
    """Round a number; a measure, to a tenth. Its probability is that of each count in it being as it was rounded."""
    exact, chance = float(run.value[0]), 1.0
    if not math.isfinite(exact):
        return NONE, 1.0
    has_fraction = is_gauged(program) or (isinstance(program, Amount) and program.name == "divide")
    value = round(exact)
    for count in _counts(program):
        chances = run.bodies[count][0].double().numpy()
        number = round(chances.sum()) if isinstance(program, Amount) else value
        chance *= chance_of_count(chances, number, number)
    return str(Number(round(exact, 1)) if has_fraction else value), chance


def _chosen(program: OverWords, chances: np.ndarray) -> tuple[str, float]:
    """Give every word that holds, or that ties for first place. If all the listed options tie, none is the answer."""
    best, counted = float(chances.max()), is_number(program.body)
    kept = chances > (_TIED if counted else 0.5)
    if not kept.any():
        return NONE, 1 - best
    if kept.sum() < 2:
        return program.words[chances.argmax()], best**2 / float(chances.sum())
    words = ", ".join(word for word, holds in zip(program.words, kept, strict=True) if holds)
    if counted:
        return NONE if kept.all() and not program.category else words, min(1.0, 2 * float(chances[kept].min()))
    return words, float(np.where(kept, chances, 1 - chances).prod())


def read_off(program: Node, run: Execution, operators: NeSyCoCo, least: float = NOT_THERE) -> tuple[str, float]:
    """Return the first scene's answer, and its probability given that each "the" finds its object.

    A thing is described, or pointed at, only if something fits it better than ``least``.
    """
    if is_number(program):
        return _number(program, run)
    chances = operators.probability(run.value[0]).numpy()
    if isinstance(program, OverWords) and answers_with_word(program):
        return _chosen(program, chances)
    if isinstance(program, Describe):
        found = all(body.max() > least for body in run.referents.values())
        if not found or chances.max() <= least / 10:
            return NONE, 0.0
        return program.words[chances.argmax()], float(chances.max() / chances.sum())
    if isinstance(program, Quantifier) and program.name == "point":
        chances = run.bodies[program][0].numpy()
        best = float(chances.max())
        return (str(chances.argmax()), best) if best > max(least, 1e-3) else (NONE, 1 - best)
    return ("yes", float(chances)) if chances > 0.5 else ("no", 1 - float(chances))


def steps_of(run: Execution, operators: NeSyCoCo, objects: int) -> list[Step]:
    """List the steps that have at most one free variable; a larger table is seen through its quantifier."""
    steps: dict[str, Any] = {}
    for node, (values, axes) in run.steps:
        plain = is_number(node) or (isinstance(node, Quantifier) and node.name == "iota")
        shown = (values if plain else operators.probability(values))[0].numpy().astype(float).round(4)
        if is_number(node) and not np.isfinite(shown).all():
            continue
        if isinstance(node, Describe | OverWords) and answers_with_word(node):
            steps[str(node)] = dict(zip(node.words, shown.tolist(), strict=True))
        else:
            steps[str(node)] = np.broadcast_to(shown, max(1, objects))[:objects].tolist() if axes else float(shown)
    return [Step(expression, scores) for expression, scores in steps.items()]
