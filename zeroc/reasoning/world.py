"""A scene as the executor's world: its accepted candidates, and the instances of the concepts that a program names."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from zeroc.core.scene import Scene
from zeroc.errors import InputError
from zeroc.graphs.plan import Plan
from zeroc.names import key
from zeroc.reasoning.executor import ANYTHING, World
from zeroc.search.detection import BUDGET, MAX_INSTANCES
from zeroc.search.matching import Matcher, term_energies


@dataclass(frozen=True)
class Thing:
    """An object that a variable may stand for. Its id is its place in the list."""

    operand: int
    #: Its logit as each primitive or concept that it is.
    kinds: dict[str, float]


def things_in(scene: Scene, concepts: Mapping[str, Plan]) -> list[Thing]:
    """List the objects. A concept is matched whole, as ``detect`` does by default."""
    kinds: dict[int, dict[str, float]] = {}
    for number in scene.listed.tolist():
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


def world_of(scene: Scene, things: list[Thing], concepts: Mapping[str, Plan]) -> World:
    """Make a batch of one. An empty scene is padded with an object that does not exist."""
    operands, padding = np.array([thing.operand for thing in things], int), int(not things)

    @cache
    def logits(name: str, arity: int) -> Tensor:
        word = scene.model.predicates.get(name)
        table: Any
        if arity == 1 and (name in concepts or (word and word.proposes)):
            table = [thing.kinds.get(name, -np.inf) for thing in things]
        elif arity == 1 and name in ANYTHING:
            table = [np.inf] * len(things)
        else:
            table = scene.table(name, operands, arity)
        return F.pad(torch.as_tensor(table).float(), (0, padding) * arity, value=-np.inf)[None]

    # A supplied part that scores under 0.5 keeps its number, but no variable stands for it.
    return World(torch.tensor([[max(thing.kinds.values()) >= 0 for thing in things] or [False]]), logits)
