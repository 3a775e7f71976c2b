"""Ablations of inference: ZeroC's two, and one of ours. Those of training are recipes with a weight of zero."""

from typing import Literal

from zeroc.concepts.plan import Plan
from zeroc.core.scene import Scene
from zeroc.match.detection import Search
from zeroc.match.fillings import Match, term_energies
from zeroc.match.methods import Method

Ablation = Literal["relations", "composition", "recovery"]


def unrelated(plan: Plan) -> Plan:
    """Keep a plan's parts, and drop its relations at every level."""
    slots = (slot._replace(kind=unrelated(slot.kind)) if isinstance(slot.kind, Plan) else slot for slot in plan.slots)
    return Plan(plan.name, tuple(slots))


def search_without(without: Ablation | None, method: Method, scene: Scene, plan: Plan) -> Search:
    """Without relations, only the parts' energies and their coverage place and score the masks.

    Without composition, each part is placed by its own energy alone, and the graph only scores the outcome.
    Without recovery, no chain looks for a part that the candidates lack.
    """
    if without == "recovery":
        return Search(scene, plan)
    if without != "composition":
        return method.search(scene, unrelated(plan) if without else plan)
    search = method.search(scene, unrelated(plan), whole=False, limit=1).guess()
    leaves = (search.nearest or search.instances[0]).leaves
    search.settle_on(plan, Match(sum(term_energies(search.scene, plan, leaves).values()), leaves))
    return search
