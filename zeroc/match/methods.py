"""The ways to place a graph on an image, as ``--method`` names them."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from zeroc.concepts.plan import Plan
from zeroc.core.errors import one_of
from zeroc.core.scene import Scene
from zeroc.match.detection import Search
from zeroc.match.recovery import RecoveringSearch

if TYPE_CHECKING:
    from zeroc.match.langevin import GraphChains


class Method:
    """``assign``: propose the parts first, and then assign the graph to them. Chains pull a last one that it lacks."""

    def wanted(self, plans: Iterable[Plan] | None = None) -> set[str] | None:
        """Name the primitives to propose before the search starts; None is all of them."""
        return None if plans is None else {word.name for plan in plans for word in plan.primitives}

    def together(self, scenes: Sequence[Scene], plans: Iterable[Plan], **options: Any) -> None:
        """Do ahead, for scenes that were read together, whatever of their searches is quicker as one batch."""

    def search(self, scene: Scene, plan: Plan, **options: Any) -> Search:
        """Look for one concept."""
        return RecoveringSearch(scene.about(plan.about), plan, **options)

    def parts(self, scene: Scene) -> Scene:
        """Return the scene in which to look for a graph."""
        return scene.having()


class Langevin(Method):
    """``langevin``: sample all the masks together. Its modules are imported late, since ``assign`` needs no torch."""

    def chains(self) -> "type[GraphChains]":
        """Return the kind of chains that it runs."""
        from zeroc.match.rounds import NoiseChains

        return NoiseChains

    def wanted(self, plans: Iterable[Plan] | None = None) -> set[str]:
        from zeroc.match.stepwise import sampled_plans

        for plan in (sampled for own in plans or () for sampled in sampled_plans(own)):
            plan.check_fixed(f"--method {self.chains().method}", "; use --method assign")
        return set()

    def together(self, scenes: Sequence[Scene], plans: Iterable[Plan], **options: Any) -> None:
        from zeroc.match.langevin import Aim

        for plan in (plan for plan in plans if not plan.has_series):
            self.chains().together(scenes, Aim(plan, **options))

    def search(self, scene: Scene, plan: Plan, **options: Any) -> Search:
        from zeroc.match.langevin import LangevinSearch
        from zeroc.match.stepwise import StepwiseSearch

        kind = StepwiseSearch if plan.has_series else LangevinSearch
        return kind(scene.about(plan.about), plan, self.chains(), **options)

    def parts(self, scene: Scene) -> Scene:
        return self.chains().parts(scene.having())


class Joint(Langevin):
    """``joint``: the same, with restarts."""

    def chains(self) -> "type[GraphChains]":
        from zeroc.match.restarts import RestartedChains

        return RestartedChains


METHODS = {"assign": Method(), "joint": Joint(), "langevin": Langevin()}


def method_named(name: str) -> Method:
    """Check ``--method``."""
    return METHODS[one_of("method", name, tuple(METHODS))]
