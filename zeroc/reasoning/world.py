"""A scene as the executor's world: its accepted candidates, and the instances of the concepts that a program names."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from zeroc.errors import InputError
from zeroc.graphs.plan import Plan
from zeroc.inference.detection import BUDGET, MAX_INSTANCES
from zeroc.inference.matching import Matcher, term_energies
from zeroc.inference.scene import HOLDS, Scene
from zeroc.reasoning.executor import ANYTHING, World
from zeroc.vocabulary import Vocabulary, key


@dataclass(frozen=True)
class Thing:
    """An object that a variable may stand for. Its id is its place in the list."""

    operand: int
    #: Its logit as each primitive or concept that it is.
    kinds: dict[str, float]


def things_in(scene: Scene, concepts: Mapping[str, Plan]) -> list[Thing]:
    """List the objects. A concept is matched whole, as ``detect`` does by default."""
    kinds: dict[int, dict[str, float]] = {}
    for number in np.flatnonzero(scene.own_energy <= HOLDS).tolist():
        kinds[number] = {key(scene.candidates[number].primitive): scene.candidates[number].logit}
    for name, plan in concepts.items():
        matcher = Matcher(scene, plan, True, BUDGET)
        matches = matcher.instances(MAX_INSTANCES)
        if matcher.out_of_steps or len(matches) > MAX_INSTANCES:
            raise InputError(
                f"the search for {plan.name} hit its limit, so any answer would be a guess; crop the image"
            )
        for match in matches:
            # An instance is present when every term is, so its weakest term scores it; a product would drift with size.
            weakest = max(1e-12, *term_energies(scene, plan, match.leaves).values())
            kinds.setdefault(scene.union(match.leaves), {})[name] = -float(np.log(np.expm1(weakest)))
    return [Thing(operand, named) for operand, named in kinds.items()]


def world_of(scene: Scene, things: list[Thing], vocabulary: Vocabulary, concepts: Mapping[str, Plan]) -> World:
    """Make a batch of one. An empty scene is padded with an object that does not exist."""
    operands, size = np.array([thing.operand for thing in things], int), max(1, len(things))
    tables: dict[tuple[str, int], Tensor] = {}

    def logits(name: str, arity: int) -> Tensor:
        if (name, arity) not in tables:
            word, table = vocabulary.predicates.get(name), np.full((size,) * arity, -np.inf, np.float32)
            if arity == 1 and (name in concepts or (word and word.proposes)):
                table[: len(things)] = [thing.kinds.get(name, -np.inf) for thing in things]
            elif arity == 1 and name in ANYTHING:
                table[:] = np.inf
            else:
                # A word for lines is false of anything else.
                fit = np.flatnonzero([not word or not word.on or word.on.casefold() in thing.kinds for thing in things])
                if len(fit):
                    table[np.ix_(*[fit] * arity)] = scene.logits(word.name if word else name, operands[fit], arity)
            tables[name, arity] = torch.from_numpy(table)[None]
        return tables[name, arity]

    return World(torch.arange(size)[None] < len(things), logits)
