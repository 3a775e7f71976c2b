"""Detection and classification."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from zeroc.errors import UsageError
from zeroc.graphs.library import ConceptLike
from zeroc.graphs.plan import Plan
from zeroc.images.image import Failure
from zeroc.inference.context import Context, one_of
from zeroc.inference.matching import Match, Matcher
from zeroc.inference.model import Framed
from zeroc.inference.results import Classification, Detection, cells_of, make_instance
from zeroc.inference.scene import Scene

BUDGET, MAX_INSTANCES = 200_000, 1000
#: The steps spent on a nearest match that only explains an absence, and on one that is an answer.
_EXPLAINING, _GUESSING = 300, 5000
#: In classification, the energy of leaving the whole image unexplained: less than one failed term.
_UNEXPLAINED = 5.0
#: A rival that costs this much more than the best has under 1% of its score.
_CLOSE = 5.0


class Search:
    """One concept in one image: its instances and, if there are none, its nearest match."""

    def __init__(
        self,
        context: Context,
        image: Framed,
        scene: Scene | None,
        plan: Plan,
        whole: bool = True,
        limit: int = MAX_INSTANCES,
        budget: int = BUDGET,
    ) -> None:
        self.image, self.plan, self.limit, self.budget, self.whole = image, plan, limit, budget, whole
        self._matcher = None
        self.nearest: Match | None
        if scene is None:
            from zeroc.inference.joint import sample_instances  # The exact model runs without torch.

            self.scene, self.instances, guess, self.out_of_steps = sample_instances(
                context.model, image, plan, whole, context.seed, budget
            )
            self.nearest = None if self.instances else guess
        else:
            self.scene, self._matcher = scene, Matcher(scene, plan, whole, budget)
            self.instances, self.out_of_steps = self._matcher.instances(limit), self._matcher.out_of_steps
            self.nearest = None

    def guess(self, steps: int = _GUESSING, wanted_below: float = math.inf) -> "Search":
        """If nothing is present, look for a nearest match, or for a nearer one."""
        if self._matcher and not self.instances:
            found = self._matcher.nearest(min(self.budget, steps), wanted_below)
            self.nearest = min(found, self.nearest or found)
        return self

    def settle_on(self, plan: Plan, match: Match) -> None:
        """End the search with a given placement as its nearest match."""
        self.plan, self.instances, self.nearest, self._matcher = plan, [], match, None

    @property
    def cost(self) -> float:
        """The least, over the matches, of a match's cost plus a price on the rest of the image."""
        total = max(1, len(self.scene.frame.cells)) if self.scene.frame.segmented else math.inf
        matches = [self.nearest] if self.nearest else self.instances
        return min(
            (m.cost + _UNEXPLAINED * (1 - len(cells_of(self.scene, m.leaves)) / total) for m in matches),
            default=math.inf,
        )

    def detection(self, best: bool) -> Detection:
        """Spell out the result. With ``best``, a nearest match counts among the instances."""
        image, limit = self.image, self.limit
        instances = [make_instance(self.scene, self.plan, match, self.whole) for match in self.instances[:limit]]
        nearest = make_instance(self.scene, self.plan, self.nearest, self.whole) if self.nearest else None
        warnings = list(image.warnings)
        if len(self.instances) > limit:
            warnings.append(f"stopped at {limit} instances; raise --max-instances for the rest")
        if self.out_of_steps:
            warnings.append("the search ran out of steps, so instances may be missing; raise --budget")
        return Detection(
            image.source,
            image.array,
            image.frame.background,
            tuple(warnings),
            self.plan.name,
            bool(instances),
            [nearest] if best and nearest else instances,
            nearest,
            self.out_of_steps or len(self.instances) > limit,
            self.plan,
        )


def compete(searches: Sequence[Search]) -> np.ndarray:
    """Return each search's cost. One that cannot come close to the lowest gets only a rough one."""
    for steps in (_EXPLAINING // 10, _GUESSING):
        for search in sorted(searches, key=lambda search: search.cost):
            search.guess(steps, min(other.cost for other in searches) + _CLOSE)
    return np.array([search.cost for search in searches])


def detections(
    context: Context,
    inputs: Iterable[Any],
    concept: ConceptLike,
    match: str = "whole",
    best: bool = False,
    max_instances: int = MAX_INSTANCES,
    budget: int = BUDGET,
) -> Iterator[Detection | Failure]:
    """Check the arguments at once, then yield a result for each image as it is read."""
    whole, plan = one_of("match", match, ("whole", "part")) == "whole", context.seek([concept])[0]
    if min(max_instances, budget) < 1:
        raise UsageError("--max-instances and --budget must be 1 or more")

    def job(context: Context, image: Framed, scene: Scene | None) -> Detection:
        return (
            Search(context, image, scene, plan, whole, max_instances, budget)
            .guess(_GUESSING if best else _EXPLAINING)
            .detection(best)
        )

    return context.run(inputs, job)


def classifications(
    context: Context, inputs: Iterable[Any], among: Sequence[ConceptLike]
) -> Iterator[Classification | Failure]:
    """Check the arguments at once, then yield a label for each image as it is read."""
    plans = context.seek(among)
    names = [plan.name for plan in plans]
    if not plans:
        raise UsageError("--among needs at least one concept")
    if repeated := [name for name in names if names.count(name) > 1]:
        raise UsageError(f'--among has two concepts named "{repeated[0]}"; give each its own name')

    def job(context: Context, image: Framed, scene: Scene | None) -> Classification:
        searches = [Search(context, image, scene, plan) for plan in plans]
        costs = compete(searches)
        shares, winner = np.exp(costs.min() - costs), int(costs.argmin())
        detection = searches[winner].detection(best=True)
        scores = dict(zip(names, (shares / shares.sum()).tolist(), strict=True))
        return Classification(
            image.source, image.array, detection.background, detection.warnings, names[winner], scores, detection
        )

    return context.run(inputs, job)
