"""Langevin methods on a concept with a chain or a ring, whose number of masks is not known beforehand.

Masks are sampled for one step of each series, wherever it occurs, and for the other parts. The matcher then strings
those masks together. It never sees the candidates of ``assign``.
"""

from collections.abc import Iterator
from typing import Any

from zeroc.concepts.plan import Plan, Slot
from zeroc.core.proposer import Candidate
from zeroc.core.scene import Scene
from zeroc.match.detection import Search
from zeroc.match.fillings import Match
from zeroc.match.langevin import GraphChains, LangevinSearch
from zeroc.propose.model import with_energies
from zeroc.propose.suppression import survivors

#: The passes that may find no more ink before sampling ends.
_IDLE = 3
#: A mask is another reading of a likelier one if they share more than this of the smaller.
_SAME_INK = 0.5


def _has_series(slot: Slot) -> bool:
    return any(isinstance(kind, Plan) and kind.has_series for kind in slot.kinds)


def sampled_plans(plan: Plan) -> Iterator[Plan]:
    """Yield the graphs whose masks are sampled. For a plan with no series, that is itself."""
    if not plan.has_series:
        yield plan
        return
    kept = [number for number, slot in enumerate(plan.slots) if not _has_series(slot)]
    among = (link for link in plan.links if link.first in kept and link.second in kept)
    links = tuple(link._replace(first=kept.index(link.first), second=kept.index(link.second)) for link in among)
    counted = tuple(each._replace(links=(), reaches=()) for each in plan.counted if not each.series)
    if kept or counted:
        yield Plan(plan.name, tuple(plan.slots[number] for number in kept), links, counted)
    for slot in filter(_has_series, plan.every_slot):
        for kind in slot.kinds:
            yield from sampled_plans(kind) if isinstance(kind, Plan) else [Plan(plan.name, (slot._replace(kind=kind),))]
    for each in (each for each in plan.series if not _has_series(each.slot)):
        members = tuple(each.slot._replace(name=f"{each.slot.name}.{place}") for place in range(2))
        if each.range.least == 1:
            yield Plan(plan.name, members[:1])
        yield Plan(plan.name, members, tuple(step._replace(first=0, second=1) for step in each.steps))


class StepwiseSearch(Search):
    """Places a plan on the masks that some kind of ``chains`` end on, for its ``sampled_plans``."""

    def __init__(self, scene: Scene, plan: Plan, chains: type[GraphChains], **options: Any) -> None:
        self._chains = chains
        super().__init__(scene, plan, **options)

    def _find(self) -> tuple[list[Match], bool]:
        """Sample in passes, each with a seed of its own, until parts have all the ink or no more of it is found."""
        field, seed = self.scene.field, self.scene.seed
        model = with_energies(self.scene.model, f"--method {self._chains.method}")
        ends: list[Candidate] = []
        explained: list[int] = []
        cut_short = False
        while not cut_short and len(field.cells) not in explained and not _has_stalled(explained):
            blank = Scene(model, field, [], seed + len(explained))
            for plan in sampled_plans(self.plan):
                search = LangevinSearch(blank, plan, self._chains, whole=False, limit=self.budget, budget=self.budget)
                ends += search.scene.candidates
                cut_short |= search.out_of_steps
                self.trace, self.warnings = search.trace, list(dict.fromkeys(self.warnings + search.warnings))
            explained.append(len({cell for end in ends if end.logit >= 0 for cell in end.cells.tolist()}))
        likeliest = sorted(ends, key=lambda end: -end.logit)
        self.scene = Scene(model, field, survivors(likeliest, _repeats), seed)
        instances, out_of_steps = super()._find()
        return instances, out_of_steps or cut_short


def _repeats(end: Candidate, kept: list[Candidate]) -> bool:
    own = set(end.cells.tolist())
    alike = (other.cells.tolist() for other in kept if other.primitive == end.primitive)
    return any(len(own.intersection(cells)) > _SAME_INK * min(len(own), len(cells)) for cells in alike)


def _has_stalled(explained: list[int]) -> bool:
    return len(explained) > _IDLE and explained[-1] == explained[-1 - _IDLE]
