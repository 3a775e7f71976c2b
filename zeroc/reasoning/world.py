"""A scene as the executor's world: its accepted candidates, and the instances of the concepts that a program names."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from zeroc.core.computed import Superlative, certainly
from zeroc.core.scene import Scene
from zeroc.core.tables import MISSING
from zeroc.errors import InputError
from zeroc.graphs.plan import Plan
from zeroc.names import key
from zeroc.reasoning.executor import ANYTHING, World
from zeroc.search.detection import BUDGET, MAX_INSTANCES
from zeroc.search.fillings import itemised
from zeroc.search.matching import Matcher


@dataclass(frozen=True)
class Thing:
    """An object that a variable may stand for. Its id is its place in the list."""

    operand: int
    #: Its logit as each primitive or concept that it is.
    kinds: dict[str, float]


def things_in(scene: Scene, concepts: Mapping[str, Plan], named: Collection[str] = ()) -> list[Thing]:
    """List the objects: of the computed parts, only the kinds that are ``named``.

    A concept is matched whole, as ``detect`` does by default.
    """
    kinds: dict[int, dict[str, float]] = {}
    spelled = {kind: key(kind) for kind in scene.by_kind}
    for number in scene.listed.tolist():
        if (kind := spelled[scene.candidates[number].primitive]) in named or number < scene.proposed:
            kinds[number] = {kind: scene.candidates[number].logit}
    for name, plan in concepts.items():
        # A concept of one part has no more instances than the scene has parts.
        matcher, most = Matcher(scene, plan, True, BUDGET), max(MAX_INSTANCES, len(scene.candidates))
        matches = matcher.instances(most)
        if matcher.out_of_steps or len(matches) > most:
            raise InputError(
                f"the search for {plan.name} hit its limit, so any answer would be a guess; crop the image"
            )
        trees = [match.tree(plan) for match in matches]
        for tree, terms in zip(trees, itemised(scene, plan, trees), strict=True):
            # An instance is present when every term is, so its weakest term scores it; a product would drift with size.
            weakest = max(1e-12, *terms.values())
            kinds.setdefault(tree.operand(scene), {})[name] = -float(np.log(np.expm1(weakest)))
    return [Thing(operand, own) for operand, own in kinds.items()]


def _superlative(scene: Scene, formula: Superlative, things: list[Thing]) -> np.ndarray:
    """Compare each thing with those of its first kind: its primitive, or else its concept."""
    operands, kinds = np.array([each.operand for each in things], int), [next(iter(each.kinds)) for each in things]
    best = np.zeros(len(things), bool)
    for kind in set(kinds):
        alike = np.array([kind in each.kinds for each in things]) & (operands != MISSING)
        if (own := (np.array(kinds) == kind) & alike).any():
            best[own] = formula.among(scene, operands[own], operands[alike])
    return certainly(best)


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
        elif word and isinstance(word.scorer, Superlative):
            table = _superlative(scene, word.scorer, things)
        else:
            table = scene.table(name, operands, arity)
        return F.pad(torch.as_tensor(table).float(), (0, padding) * arity, value=-np.inf)[None]

    # A supplied part that scores under 0.5 keeps its number, but no variable stands for it.
    return World(torch.tensor([[max(thing.kinds.values()) >= 0 for thing in things] or [False]]), logits)
