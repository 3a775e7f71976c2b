"""The default search. Where the candidates leave a concept one part short, chains pull that part out of the ink."""

from functools import partial

import numpy as np
import scipy

from zeroc.concepts.plan import Plan
from zeroc.core.field import Field
from zeroc.core.predicate import Predicate
from zeroc.core.scene import Scene
from zeroc.match.cover import Covering
from zeroc.match.detection import Search
from zeroc.match.fillings import Match, cells_of
from zeroc.match.matcher import Matcher
from zeroc.match.shortfalls import Shortfall, carried_over, short_placements, shortfalls

#: The most shortfalls of one figure for which chains are run; and the most cells and parts of such a figure.
_TRIES, _MOST_CELLS, _MOST_PARTS = 3, 600, 16
#: A figure with more parts than this beyond the plan's is not that plan, one short.
_SURPLUS = 4


def _can_pull(scene: Scene, plan: Plan) -> bool:
    """Tell whether a plan has joints, and ordinary parts that are a fixed number of masks which chains can move.

    Where cells are given as numbers and measured exactly, all the ink is seen, and no part runs on.
    """
    is_exact = not scene.model.domain.precision.share
    if not scene.model.has_slopes or is_exact or not scene.field.segmented or scene.field.foreign:
        return False
    kinds = [slot.kind for slot in plan.slots]
    fixed = all(isinstance(kind, Predicate) or (isinstance(kind, Plan) and kind.fixed) for kind in kinds)
    joined = any(link.joins for link in plan.links)
    return fixed and joined and plan.size <= _MOST_PARTS and scene.proposed == len(scene.candidates)


def _most_parts(plan: Plan) -> float:
    """Return the most parts of a figure that may be an instance with one missing."""
    if any(isinstance(slot.kind, Plan) and slot.kind.counts for slot in plan.every_slot):
        return np.inf
    members = (np.inf if each.range.most is None else each.range.most * each.slot.size for each in plan.counted)
    return plan.size + sum(members) + _SURPLUS


def _objects_at(field: Field, points: np.ndarray) -> np.ndarray:
    """Return the object of a field that is nearest to each of some points."""
    return field.cells.region[scipy.spatial.KDTree(field.cells.position).query(points)[1]]


class RecoveringSearch(Search):
    """Assigns the graph to the candidates, and then tries again on each object that has no instance."""

    #: If the scene has come to be of a field with unseen cells: the object of each, as the first field has it.
    _regions: np.ndarray | None = None

    def _find(self) -> tuple[list[Match], bool]:
        found, out_of_steps = super()._find()
        if not out_of_steps and len(found) <= self.limit and _can_pull(self.scene, self.plan):
            sizes = self.scene.field.cells.sizes
            parts = np.bincount(self.scene.region[self.scene.listed], minlength=len(sizes))
            is_larger = (sizes > _MOST_CELLS) | (parts > _most_parts(self.plan))
            spared = frozenset(np.flatnonzero(is_larger).tolist()).union(*map(self.objects, found))
            if len(spared) < len(sizes):
                found = sorted(found + self._recovered(spared))
        return found, out_of_steps

    def _shortfalls(self, spared: frozenset[int]) -> tuple[Scene, dict[int, list[Shortfall]]]:
        """Return the scene with its unseen cells, and the shortfalls of each figure there, the most promising last."""
        seen, cells = self.scene, self.scene.field.cells
        wider = seen.field.once((RecoveringSearch, spared), partial(seen.model.domain.with_unseen, seen.field, spared))
        field = wider or seen.field
        figures = _objects_at(field, cells.position[cells.starts])
        figures[field.cells.sizes[figures] > _MOST_CELLS] = -1
        figures[list(spared)] = -1
        placements = short_placements(seen, self.plan, figures)
        scene = carried_over(seen, wider) if wider and placements else seen
        every = (each for placement in placements for each in shortfalls(scene, self.plan, *placement))
        found: dict[int, list[Shortfall]] = {}
        for each in sorted(every, key=lambda each: (len(each.window), each.doubt), reverse=True):
            found.setdefault(int(field.cells.region[each.stretch[0]]), []).append(each)
        return scene, found

    def _recovered(self, spared: frozenset[int]) -> list[Match]:
        """Return the whole instances that have a pulled part. If there are any, the scene becomes one with those."""
        scene, waiting = self._shortfalls(spared)
        if not waiting:
            return []
        from zeroc.match.pulling import pulled  # It needs torch.

        found: list[Match] = []
        for _ in range(_TRIES):
            if parts := [part for own in waiting.values() if own for part in pulled(scene, self.plan, own.pop())]:
                scene = Scene(scene.model, scene.field, [*scene.candidates, *parts], scene.seed)
                instances = Matcher(scene, self.plan, True, self.budget, Covering).instances()
                found = [match for match in instances if max(match.leaves) >= len(self.scene.candidates)]
                for match in found:
                    waiting.pop(int(scene.region[max(match.leaves)]), None)
        if found:
            self._regions = _objects_at(self.scene.field, scene.field.cells.position)
            self.scene = scene
        return found

    def objects(self, match: Match) -> set[int]:
        if self._regions is None:
            return super().objects(match)
        return set(self._regions[cells_of(self.scene, match.candidates)].tolist())
