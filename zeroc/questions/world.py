"""A scene as the executor's world: its accepted candidates, and the instances of the concepts that a program names."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from zeroc.concepts.plan import Plan
from zeroc.core.cells import Sets
from zeroc.core.gauge import gauge_of
from zeroc.core.scene import Scene
from zeroc.match.things import Thing, word_logits
from zeroc.questions.cells import BACKGROUND, FIGURES
from zeroc.questions.executor import ANYTHING, OF_BOXES, World
from zeroc.questions.geometry import Geometry
from zeroc.questions.nodes import GAUGED
from zeroc.questions.program import MEASURES


def _colours(scene: Scene) -> tuple[World, Tensor]:
    """Make an object of each colour that a grid has, and count its cells."""
    names = scene.model.computed.palette if scene.model.computed else ()
    values, numbers = np.unique(scene.field.image, return_counts=True)

    def logits(name: str, _arity: int) -> Tensor:
        colour = scene.field.background if name == BACKGROUND else names.index(name) if name in names else None
        return torch.tensor([[np.inf if value == colour else -np.inf for value in values.tolist()]])

    return World(torch.ones(1, len(values), dtype=torch.bool), logits), torch.as_tensor(numbers).double()[None]


def _is_figure(scene: Scene, thing: Thing, name: str) -> bool:
    if "object" not in thing.kinds:
        return False
    cells = scene.field.cells.lattice[scene.members[thing.operand]]
    cells = cells - cells.min(0)
    mask = np.zeros(cells.max(0) + 1, bool)
    mask[tuple(cells.T)] = True
    return FIGURES[name](mask)


def world_of(scene: Scene, things: list[Thing], concepts: Mapping[str, Plan]) -> World:
    """Make a batch of one. An empty scene is padded with an object that does not exist."""

    @cache
    def geometry() -> Geometry:
        members = [scene.members[thing.operand] for thing in things]
        name = ("places", *(each.tobytes() for each in members))  # The next question is likely to need the same.
        boxes, shape = scene.field.once(name, lambda: scene.field.places(Sets.of(members)))
        return Geometry(boxes[:, :2], boxes[:, 2:] + 1, shape)

    @cache
    def measures(name: str) -> Tensor:
        if things and name in GAUGED:
            gauge = gauge_of(scene)
            subjects = [gauge.subject(scene.leaves(thing.operand)) for thing in things]
            return torch.as_tensor(gauge.take(name, *np.ix_(*[subjects] * GAUGED[name])).value)[None]
        return torch.as_tensor(geometry().measure(name) if things else np.zeros((1,) * MEASURES[name])).float()[None]

    @cache
    def logits(name: str, arity: int) -> Tensor:
        word = scene.model.predicates.get(name)
        table: Any
        is_kind = word.proposes if word else scene.model.vocabulary.nouns and name not in ANYTHING
        if arity == 1 and (name in concepts or is_kind):
            table = [thing.kinds.get(name, -np.inf) for thing in things]
        elif arity == 1 and name in ANYTHING:
            table = [np.inf] * len(things)
        elif arity == 1 and name in FIGURES and not word:
            table = [np.inf if _is_figure(scene, thing, name) else -np.inf for thing in things]
        elif (name, arity) in OF_BOXES and not word:
            table = np.where(geometry().holds(name), np.inf, -np.inf) if things else np.zeros((0, 0))
        else:
            table = word_logits(scene, things, name, arity)
        found = torch.as_tensor(table).float()[None]
        return found if things else F.pad(found, (0, 1) * arity, value=-np.inf)

    # A supplied part that scores under 0.5 keeps its number, but no variable stands for it.
    present = [max(thing.kinds.values()) >= 0 for thing in things] or [False]
    first: dict[bytes, int] = {}
    identity = [first.setdefault(scene.members[thing.operand].tobytes(), n) for n, thing in enumerate(things)] or [0]
    cells = cache(lambda: _colours(scene))
    tolerance = scene.model.domain.precision, float(scene.field.cells.pitch.max(initial=1))
    return World(torch.tensor([present]), logits, torch.tensor([identity]), measures, cells, *tolerance)
