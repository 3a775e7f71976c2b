"""Detection and classification."""

import math
from collections.abc import Sequence
from typing import cast

import numpy as np

from zeroc.concepts.plan import Plan
from zeroc.core.scene import Scene
from zeroc.core.tables import HOLDS, MISSING
from zeroc.energy.trace import ChainTrace
from zeroc.match.beam import Weighing, can_weigh
from zeroc.match.fillings import Match
from zeroc.match.matcher import Matcher
from zeroc.match.results import Classification, Detection, cells_of, make_instances

BUDGET, MAX_INSTANCES = 200_000, 1000
#: The steps spent on a nearest match that only explains an absence, and on one that is an answer.
EXPLAINING, GUESSING = 300, 5000
#: In classification, the energy of leaving the whole image unexplained: less than one failed term.
_UNEXPLAINED = 5.0
#: A rival that costs this much more than the best has under 1% of its score.
_CLOSE = 5.0


class Search:
    """One concept in one image: its instances and, if there are none, its nearest match.

    This one assigns the graph's parts to the scene's candidates.
    """

    def __init__(
        self, scene: Scene, plan: Plan, whole: bool = True, limit: int = MAX_INSTANCES, budget: int = BUDGET
    ) -> None:
        #: The scene without computed parts, whose cells are what there is to explain.
        self._field, scene = scene.having().field, scene.having(word.name for word in plan.primitives)
        self.scene, self.plan, self.limit, self.budget, self.whole = scene, plan, limit, budget, whole
        self._matcher: Matcher | None = None
        self.nearest: Match | None = None
        self.trace: ChainTrace | None = None
        self.warnings: list[str] = []
        self.instances, self.out_of_steps = self._find()

    def _find(self) -> tuple[list[Match], bool]:
        """Return the instances, and whether the budget ran out."""
        self._matcher = Matcher(self.scene, self.plan, self.whole, self.budget)
        return self._matcher.instances(self.limit), self._matcher.out_of_steps

    def guess(self, steps: int = GUESSING, wanted_below: float = math.inf) -> "Search":
        """If nothing is present, look for a nearest match, or for a nearer one."""
        if self.can_weigh and not self.instances and len(self.scene.field.cells.sizes) == 1:
            self.weigh()
        elif self._matcher and not self.instances:
            found = self._matcher.nearest(min(self.budget, steps), wanted_below)
            self.nearest = min(found, self.nearest or found)
        return self

    @property
    def can_weigh(self) -> bool:
        """Whether its image is one in which all the evidence should be weighed."""
        return self._matcher is not None and self.whole and can_weigh(self.scene)

    def weigh(self) -> float:
        """Return the cost of the placement with the most evidence. If nothing is present, that is the nearest match."""
        best = Weighing(self.scene, self.plan).best()
        self.nearest = None if self.instances else best
        return best.cost

    def settle_on(self, plan: Plan, match: Match) -> None:
        """End the search with a given placement as its nearest match."""
        self.plan, self.instances, self.nearest, self._matcher = plan, [], match, None

    @property
    def cost(self) -> float:
        """The least, over the matches, of a match's cost plus a price on the rest of the image."""
        total = max(1, len(self._field.cells)) if self.scene.field.segmented else math.inf
        matches = [self.nearest] if self.nearest else self.instances
        return min(
            (m.cost + _UNEXPLAINED * (1 - (cells_of(self.scene, m.candidates) < total).sum() / total) for m in matches),
            default=math.inf,
        )

    def objects(self, match: Match) -> set[int]:
        """Return the objects that a match lies on."""
        scene, leaves = self.scene, set(match.leaves) - {MISSING}
        return (
            set(scene.field.cells.region[cells_of(scene, match.candidates)].tolist())
            if scene.field.segmented
            else leaves
        )

    @property
    def nouns(self) -> tuple[str, ...]:
        """What it asks of a model that finds any noun."""
        return tuple(word.name for word in self.plan.primitives) if self.scene.model.vocabulary.nouns else ()

    def _unplaced(self) -> str:
        """Explain a nearest match with no parts. It may have none because any would leave too much uncovered."""
        if not self.nearest or set(self.nearest.leaves) != {MISSING}:
            return ""
        kinds = [word.name for word in self.plan.primitives]
        if self._matcher is None:
            return f"no chain ended on a {' or '.join(kinds)}" if len(self.scene.field.cells) else ""
        holding = np.flatnonzero(self.scene.own_energy <= HOLDS).tolist()
        if not (count := sum(self.scene.kind(number) in kinds for number in holding)):
            return ""
        if self.whole and Matcher(self.scene, self.plan, False, GUESSING).instances(0):
            return "it occurs only within a larger object; --match part allows that"
        return f"no match was found among the {count} {' or '.join(kinds)} part(s)"

    def detection(self, best: bool) -> Detection:
        """Spell out the result. With ``best``, a nearest match counts among the instances."""
        field, limit = self.scene.field, self.limit
        instances = make_instances(self.scene, self.plan, self.instances[:limit], self.whole)
        nearest = make_instances(self.scene, self.plan, [self.nearest], self.whole)[0] if self.nearest else None
        warnings = [*field.warnings, *self.warnings]
        if len(self.instances) > limit:
            warnings.append(f"stopped at {limit} instances; raise --max-instances for the rest")
        if self.out_of_steps:
            warnings.append("the search ran out of steps, so instances may be missing; raise --budget")
        return Detection(
            field.source,
            field.image,
            field.background,
            tuple(warnings),
            self.plan.name,
            bool(instances),
            [nearest] if best and nearest else instances,
            nearest,
            self.out_of_steps or len(self.instances) > limit,
            self.plan,
            self.trace,
            field.enlarged,
            self._unplaced(),
            nouns=self.nouns,
        )


def compete(searches: Sequence[Search]) -> np.ndarray:
    """Return each search's cost. One that cannot come close to the lowest gets only a rough one."""
    if all(search.can_weigh for search in searches):
        costs = np.array([search.weigh() for search in searches])
    else:
        for steps in (EXPLAINING // 10, GUESSING):
            for search in sorted(searches, key=lambda search: search.cost):
                search.guess(steps, min(other.cost for other in searches) + _CLOSE)
        costs = np.array([search.cost for search in searches])
    # Many terms that each hold can cost more than one that just fails, but what is present beats what is not.
    for number, absent in enumerate(searches):
        for rival, cost in zip(searches, costs, strict=True) if absent.nearest else ():
            if rival.instances and cost >= costs[number] and rival._field is absent._field:
                covered = set().union(*map(rival.objects, rival.instances))
                if absent.objects(cast(Match, absent.nearest)) <= covered:
                    costs[number] = cost + HOLDS
    return costs


def classification(searches: Sequence[Search]) -> Classification:
    """Pick the concept that explains an image best, given a search for each."""
    costs, names = compete(searches), [search.plan.name for search in searches]
    shares, winner = np.exp(costs.min() - costs), int(costs.argmin())
    found = searches[winner].detection(best=True)
    scores = dict(zip(names, (shares / shares.sum()).tolist(), strict=True))
    nouns = tuple(dict.fromkeys(noun for search in searches for noun in search.nouns))
    return Classification(
        found.source, found.image, found.background, found.warnings, names[winner], scores, found, nouns=nouns
    )
