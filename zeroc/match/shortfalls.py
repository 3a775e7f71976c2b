"""Placements that are one part short, where there is ink for that part which no candidate accounts for."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
import scipy

from zeroc.concepts.plan import Link, Plan
from zeroc.core.field import Field
from zeroc.core.formulas import Formula
from zeroc.core.predicate import Predicate
from zeroc.core.proposer import Candidate
from zeroc.core.scene import Scene
from zeroc.core.tables import HOLDS
from zeroc.match.cover import Covering
from zeroc.match.fillings import cells_of
from zeroc.match.incidence import first_object
from zeroc.match.matcher import Matcher

#: The steps of the search for each part that may be lacking, in each figure.
_STEPS = 2000
#: Cells adjoin within this many of their sides.
_ADJOINING = 1.45
#: Candidates account for some ink if they have this share of it, and this share of each lies in it.
_ACCOUNTED, _WITHIN = 0.9, 0.9
#: The least cells of a part.
_LEAST = 3


class Shortfall(NamedTuple):
    """Some candidates on which all of a plan holds but one part."""

    held: tuple[int, ...]
    lacking: Predicate
    #: The sum of their own energies.
    doubt: float
    #: The stretch of ink that they leave, where that part may lie; and all that a chain may turn on.
    stretch: np.ndarray
    window: np.ndarray


@dataclass(frozen=True, eq=False)
class _OneFigure(Formula):
    """Holds of two parts that lie in one figure."""

    #: The figure of each object, or -1.
    figures: np.ndarray

    def holds(self, scene: Scene, *operands: np.ndarray) -> np.ndarray:
        figure = self.figures[scene.measured(first_object, *operands)]
        return (figure[operands[0]] == figure[operands[1]]) & (figure[operands[0]] >= 0)


def short_placements(scene: Scene, plan: Plan, figures: np.ndarray) -> list[tuple[tuple[int, ...], Predicate]]:
    """Return each placement, within a figure, of all the parts but one that is joined to them; and that one's kind.

    ``figures`` numbers the figure of each object, or is -1 for one that is to be left alone.
    """
    together = Predicate("in one figure", 2, symmetric=True, scorer=_OneFigure(figures))
    within, steps = scene.with_predicates(together), _STEPS * len(np.unique(figures))
    pairs = tuple(Link(first, together, second) for first, second in combinations(range(len(plan.slots) - 1), 2))
    joints = (link for link in plan.links if link.joins)
    found: dict[tuple[tuple[int, ...], Predicate], None] = {}
    for lacking in sorted({end for link in joints for end in (link.first, link.second)}):
        kind = plan.slots[lacking].kind
        if isinstance(kind, Predicate):
            rest = plan.among([number for number in range(len(plan.slots)) if number != lacking])
            shorter = Plan(plan.name, rest.slots, pairs + rest.links)
            for match in Matcher(within, shorter, False, steps, Covering).instances():
                if figures[scene.region[match.leaves[0]]] >= 0:
                    found[tuple(sorted(match.leaves)), kind] = None
    return list(found)


def carried_over(scene: Scene, wider: Field) -> Scene:
    """Return the same candidates, in the same order, on a field that has unseen cells too."""
    old, new = scene.field.cells.position, wider.cells.position
    source, target = scipy.spatial.KDTree(old).query(new)[1], scipy.spatial.KDTree(new).query(old)[1]

    def moved(cells: np.ndarray) -> np.ndarray:
        return np.union1d(np.flatnonzero(np.isin(source, cells) & wider.visible), target[cells])

    def carried(each: Candidate) -> Candidate:
        original = None if each.variant_of is None else moved(each.variant_of)
        return replace(each, cells=moved(each.cells), variant_of=original)

    return Scene(scene.model, wider, [carried(each) for each in scene.candidates], scene.seed)


def _adjacency(field: Field) -> "scipy.sparse.csr_array":
    """Return (cells, cells): true where two cells of one object adjoin."""
    cells = field.cells
    near = scipy.spatial.KDTree(cells.position).query_ball_point(cells.position, _ADJOINING * cells.pitch)
    first, second = np.repeat(np.arange(len(cells)), [len(each) for each in near]), np.concatenate(near)
    return scipy.sparse.csr_array((cells.region[first] == cells.region[second], (first, second)), (len(cells),) * 2)


def _is_accounted(scene: Scene, stretch: np.ndarray, with_joints: np.ndarray) -> bool:
    """Tell whether some ink is all seen, and is made of candidates that hold."""
    if not scene.field.visible[stretch].all():
        return False
    own = np.flatnonzero((scene.region == scene.field.cells.region[stretch[0]]) & (scene.own_energy <= HOLDS))
    within = [number for number in own.tolist() if np.isin(scene.members[number], with_joints).mean() >= _WITHIN]
    return np.isin(stretch, cells_of(scene, tuple(within))).mean() >= _ACCOUNTED


def shortfalls(scene: Scene, plan: Plan, held: tuple[int, ...], lacking: Predicate) -> Iterator[Shortfall]:
    """Yield a shortfall for each stretch of ink that would make a short placement whole, if it is not accounted for."""
    field, taken = scene.field, cells_of(scene, held)
    objects = field.objects_of(taken)
    left = np.setdiff1d(objects, taken)
    if len(left) < _LEAST:
        return
    adjacency = field.once(_adjacency, lambda: _adjacency(field))
    count, label = scipy.sparse.csgraph.connected_components(adjacency[left][:, left], directed=False)
    # The members of counted parts may cover any of the rest.
    allowed = np.inf if plan.counts else scene.model.slack * field.visible[objects].sum()

    def with_joints(cells: np.ndarray) -> np.ndarray:
        return np.union1d(cells, np.intersect1d(adjacency[cells].nonzero()[1], taken))

    for number in range(count):
        stretch, rest = left[label == number], left[label != number]
        fits = len(stretch) >= _LEAST and field.visible[rest].sum() <= allowed
        if fits and not _is_accounted(scene, stretch, with_joints(stretch)):
            yield Shortfall(
                held, lacking, float(scene.own_energy[list(held)].sum()), with_joints(stretch), with_joints(left)
            )
