"""Detection and classification."""

from collections.abc import Sequence

import numpy as np

from zeroc.concepts.plan import Plan
from zeroc.core.errors import some_of
from zeroc.core.scene import Scene
from zeroc.core.solid import solid_of
from zeroc.core.tables import HOLDS, MISSING
from zeroc.energy.trace import ChainTrace
from zeroc.match.beam import GUESSING, Beam
from zeroc.match.cover import Covering, rule_of
from zeroc.match.fillings import Match, cells_of
from zeroc.match.matcher import Matcher
from zeroc.match.results import Classification, Detection, make_instances
from zeroc.match.total import Total

BUDGET, MAX_INSTANCES = 200_000, 1000
#: What the shares of a classification sum to if its label is absent but all but seen; and the least that is seen.
_ABSENT, _LEAST_SEEN = 0.49, 1e-6
_OUT_OF_STEPS = "the search ran out of steps, so instances may be missing; raise --budget"


class Search:
    """One concept in one image: its instances and, if there are none, its nearest match.

    This one assigns the graph's parts to the scene's candidates. ``rule`` is as ``Matcher`` has it.
    """

    def __init__(
        self,
        scene: Scene,
        plan: Plan,
        whole: bool = True,
        limit: int = MAX_INSTANCES,
        budget: int = BUDGET,
        rule: type[Covering] | None = None,
    ) -> None:
        #: The image, as all the searches of one scene have it, whatever computed parts they add.
        self._field = scene.having().field
        self.scene = scene.having(word.name for word in plan.primitives)
        self.plan, self.limit, self.budget, self.whole, self.rule = plan, limit, budget, whole, rule
        self._matcher: Matcher | None = None
        self.nearest: Match | None = None
        self.trace: ChainTrace | None = None
        self.warnings: list[str] = []
        self.instances, self.out_of_steps = self._find()

    def _find(self) -> tuple[list[Match], bool]:
        """Return the instances, and whether the budget ran out."""
        self._matcher = Matcher(self.scene, self.plan, self.whole, self.budget, self.rule)
        return self._matcher.instances(self.limit), self._matcher.out_of_steps

    def guess(self, steps: int = GUESSING) -> "Search":
        """If nothing is present, look for the nearest match, once."""
        if self._matcher and not self.instances and not self.nearest:
            self.nearest = Beam(self._matcher, min(self.budget, steps)).nearest()
        return self

    def settle_on(self, plan: Plan, match: Match) -> None:
        """End the search with a given placement as its nearest match."""
        self.plan, self.instances, self.nearest, self._matcher = plan, [], match, None

    def answers(self) -> list[Match]:
        """Return what may stand for the whole image, best first: the instances, or else the nearest match.

        Their costs include the objects that they do not lie on. ``--best`` and ``classify`` both take the first.
        """
        if nearest := self.guess().nearest:
            return [nearest]
        total, found = Total(self.scene, self.plan, self.whole), []
        for match in self.instances[: self.limit]:
            elsewhere = total.of_ink(match.tree(self.plan)).get("elsewhere", 0.0)
            found.append(match._replace(cost=match.cost + elsewhere))
        return sorted(found, key=lambda match: round(match.cost, 6))

    def covering(self) -> list[Match]:
        """Return the instances that leave too little of their objects for those to be any other concept."""
        rule = rule_of(self.scene, self.rule)
        return [match for match in self.instances if not self.whole or rule.covers(match, slacks=2)]

    def explained(self) -> set[int]:
        """Return the objects that its instances account for. A rule of the whole image that holds is about them all."""
        field = self.scene.field
        if self.instances and field.segmented and not self.plan.slots and not self.plan.has_series:
            return set(range(len(field.cells.sizes)))
        return set().union(*map(self.objects, self.covering()))

    def objects(self, match: Match) -> set[int]:
        """Return the objects that a match lies on."""
        if not self.scene.field.segmented:
            return set(match.leaves) - {MISSING}
        return set(self.scene.field.cells.region[cells_of(self.scene, match.candidates)].tolist())

    @property
    def has_parts(self) -> bool:
        """Whether its nearest match lies on anything. A rule of the whole image has all of that to go on."""
        if not self.plan.slots:
            return bool(self.scene.candidates)
        return bool(self.nearest and set(self.nearest.candidates) - {MISSING})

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
        """Spell out the result. With ``best``, the instances are the ``answers``, so a nearest match is one."""
        field, limit = self.scene.field, self.limit
        matches = self.answers() if best and self.instances else self.instances[:limit]
        instances = make_instances(self.scene, self.plan, matches, self.whole, alone=best)
        nearest = None
        if self.nearest:
            (nearest,) = make_instances(self.scene, self.plan, [self.nearest], self.whole, alone=True)
        warnings = [*field.warnings, *self.warnings]
        if len(self.instances) > limit:
            warnings.append(f"stopped at {limit} instances; raise --max-instances for the rest")
        if self.out_of_steps:
            warnings.append(_OUT_OF_STEPS)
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
            model=self.scene.model.name,
            solid=solid_of(field),
            nouns=self.nouns,
        )


def compete(searches: Sequence[Search]) -> np.ndarray:
    """Return the total of each search's best answer. None that is absent beats one that covers its objects."""
    costs = np.array([search.answers()[0].cost for search in searches])
    covered = [search.explained() for search in searches]
    # Many terms that each hold can cost more than one that just fails.
    for number, absent in enumerate(searches):
        if absent.covering():
            continue
        objects = absent.objects(absent.nearest or absent.instances[0])
        for rival, cost, explained in zip(searches, costs, covered, strict=True):
            if rival.instances and cost >= costs[number] and rival._field is absent._field and objects <= explained:
                costs[number] = cost + HOLDS
    return costs


def _seen(found: Detection) -> float:
    """Return how much of an absent concept is seen: the mean score of its terms, times the share that it covers."""
    nearest = found.instances[0]
    scores = np.exp(-np.array(list(nearest.graph_terms.values())))
    own = max(len(nearest.pixels), 1)
    return float(scores.mean()) * own / (own + nearest.uncovered)


def classification(searches: Sequence[Search]) -> Classification:
    """Pick the concept that explains an image best, given a search for each.

    One that is absent gets less than half of all the shares, so that its score never says that it is there.
    """
    costs, names = compete(searches), [search.plan.name for search in searches]
    winner = int(costs.argmin())
    found = searches[winner].detection(best=True)
    has_evidence = any(search.instances or search.has_parts for search in searches)
    whole = 1.0 if found.present else has_evidence * max(_seen(found), _LEAST_SEEN) * _ABSENT
    shares = np.exp(costs.min() - costs)
    stopped = [search.plan.name for search in searches if search.out_of_steps]
    warnings = [each for each in found.warnings if each != _OUT_OF_STEPS]
    if stopped:
        warnings.append(f"the search for {some_of(stopped)} ran out of steps, so the label is unsure; raise --budget")
    return Classification(
        found.source,
        found.image,
        found.background,
        tuple(warnings),
        names[winner] if has_evidence else None,
        dict(zip(names, (whole * shares / shares.sum()).tolist(), strict=True)),
        found,
        found.truncated or bool(stopped),
        model=found.model,
        solid=found.solid,
        nouns=tuple(dict.fromkeys(noun for search in searches for noun in search.nouns)),
    )
