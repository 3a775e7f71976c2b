"""All that a variable may stand for in a scene: its parts, and the instances of some concepts; and their scores."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from zeroc.concepts.plan import Plan
from zeroc.core.errors import InputError
from zeroc.core.formulas import Superlative, certainly
from zeroc.core.names import key
from zeroc.core.scene import Scene
from zeroc.core.tables import MISSING, logit_of, plain
from zeroc.match.detection import BUDGET, MAX_INSTANCES
from zeroc.match.fillings import scored_terms
from zeroc.match.matcher import Matcher


@dataclass(frozen=True)
class Thing:
    """An object that a variable may stand for. Its id is its place in the list."""

    operand: int
    #: Its logit as each primitive or concept that it is.
    kinds: dict[str, float]


def things_in(scene: Scene, concepts: Mapping[str, Plan], named: Collection[str] = ()) -> list[Thing]:
    """List the objects: of the primitives that are not basic, only those that are ``named``.

    A concept has the whole instances that ``detect`` finds by default. Each scores as the typical term of its total.
    """
    kinds: dict[int, dict[str, float]] = {}
    spelled = {kind: key(kind) for kind in scene.by_kind}
    basic = {name for name, word in scene.model.predicates.items() if word.basic}
    for number in scene.listed.tolist():
        kind = spelled[scene.candidates[number].primitive]
        if kind in named or kind in basic:
            kinds[number] = {kind: float(scene.standing[number])}
    for name, plan in concepts.items():
        # A concept of one part has no more instances than the scene has parts.
        matcher = Matcher(scene, plan, True, BUDGET)
        most = max(MAX_INSTANCES, len(scene.candidates))
        matches = matcher.instances(most)
        if matcher.out_of_steps or len(matches) > most:
            raise InputError(
                f"the search for {plan.name} hit its limit, so any answer would be a guess; crop the image"
            )
        trees = [match.tree(plan) for match in matches]
        for tree, terms in zip(trees, scored_terms(scene, plan, trees), strict=True):
            kinds.setdefault(tree.operand(scene), {})[name] = float(logit_of(matcher.total.typical(terms)))
    return [Thing(operand, own) for operand, own in kinds.items()]


def _superlative(scene: Scene, formula: Superlative, things: list[Thing]) -> np.ndarray:
    """Compare each thing with those of its first kind: its primitive, or else its concept."""
    operands = np.array([each.operand for each in things], int)
    first_kinds = np.array([next(iter(each.kinds)) for each in things])
    best = np.zeros(len(things), bool)
    for kind in set(first_kinds.tolist()):
        alike = np.array([kind in each.kinds for each in things]) & (operands != MISSING)
        own = (first_kinds == kind) & alike
        if own.any():
            best[own] = formula.among(scene, operands[own], operands[alike])
    return certainly(best)


def word_logits(scene: Scene, things: list[Thing], name: str, arity: int) -> Any:
    """Return the logits of an attribute or a relation. A tensor keeps its gradient."""
    word = scene.model.predicates.get(key(name))
    if word and isinstance(word.scorer, Superlative):
        return _superlative(scene, word.scorer, things)
    return scene.table(name, np.array([thing.operand for thing in things], int), arity)


class Survey:
    """The things of some kinds in one scene, with each word's probabilities on them."""

    def __init__(self, scene: Scene, kinds: Collection[str], concepts: Mapping[str, Plan]) -> None:
        inner = (word.name for plan in concepts.values() for word in plan.primitives)
        about = frozenset[str]().union(*(plan.about for plan in concepts.values()))
        self.scene = scene.about(about).having([*kinds, *inner])
        named = {key(kind) for kind in (*kinds, *concepts)}
        found = things_in(self.scene, {key(name): plan for name, plan in concepts.items()}, named)
        self.things = [each for each in found if named & each.kinds.keys() and max(each.kinds.values()) >= 0]
        self._scores: dict[str, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.things)

    def kind(self, name: str) -> np.ndarray:
        """Return the (things,) probabilities of being of a kind."""
        return expit(np.array([thing.kinds.get(key(name), -np.inf) for thing in self.things], np.float32))

    def scores(self, name: str, arity: int) -> np.ndarray:
        """Return (things,) or (things, things) probabilities. They are 0 if the scene lacks the word."""
        if name not in self._scores:
            table = np.zeros((len(self),) * arity, np.float32)
            if key(name) in self.scene.model.predicates:
                table[...] = expit(plain(word_logits(self.scene, self.things, name, arity)))
            self._scores[name] = table if arity == 1 else table * (1 - np.eye(len(self), dtype=np.float32))
        return self._scores[name]
