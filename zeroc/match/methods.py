"""The ways to place a graph on an image, as ``--method`` names them."""

from collections.abc import Iterable
from typing import Any

from zeroc.concepts.plan import Plan
from zeroc.core.errors import one_of
from zeroc.core.scene import Scene
from zeroc.match.detection import Search


class Method:
    """``assign``: propose the parts first, and then assign the graph to them."""

    def wanted(self, plans: Iterable[Plan] | None = None) -> set[str] | None:
        """Name the primitives to propose before the search starts; None is all of them."""
        return None if plans is None else {word.name for plan in plans for word in plan.primitives}

    def search(self, scene: Scene, plan: Plan, **options: Any) -> Search:
        """Look for one concept."""
        return Search(scene, plan, **options)

    def parts(self, scene: Scene) -> Scene:
        """Return the scene in which to look for a graph."""
        return scene.having()


class Joint(Method):
    """``joint``: sample all the masks together. Its module is imported late, since other methods need no torch."""

    name = "joint"

    def wanted(self, plans: Iterable[Plan] | None = None) -> set[str]:
        for plan in plans or ():
            plan.check_fixed(f"--method {self.name}", "; use --method assign")
        return set()

    def search(self, scene: Scene, plan: Plan, **options: Any) -> Search:
        from zeroc.match.joint import JointSearch

        return JointSearch(scene, plan, **options)

    def parts(self, scene: Scene) -> Scene:
        from zeroc.match.joint import sample_parts

        return sample_parts(scene.having())


class Langevin(Joint):
    """``langevin``: the same from noise, and with nothing but Langevin steps."""

    name = "langevin"

    def search(self, scene: Scene, plan: Plan, **options: Any) -> Search:
        from zeroc.match.langevin import LangevinSearch

        return LangevinSearch(scene, plan, **options)

    def parts(self, scene: Scene) -> Scene:
        from zeroc.match.langevin import sampled_parts

        return sampled_parts(scene.having())


METHODS = {"assign": Method(), "joint": Joint(), "langevin": Langevin()}


def method_named(name: str) -> Method:
    """Check ``--method``."""
    return METHODS[one_of("method", name, tuple(METHODS))]
