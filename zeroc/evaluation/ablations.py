"""ZeroC's two ablations of inference. Those of training are recipes with a weight of zero."""

from typing import Literal

from zeroc.graphs.plan import Plan
from zeroc.inference.context import Context
from zeroc.inference.detection import Search
from zeroc.inference.matching import Match, term_energies
from zeroc.inference.model import Framed
from zeroc.inference.scene import Scene

Ablation = Literal["relations", "composition"]


def unrelated(plan: Plan) -> Plan:
    """Keep a plan's parts, and drop its relations at every level."""
    slots = (slot._replace(kind=unrelated(slot.kind)) if isinstance(slot.kind, Plan) else slot for slot in plan.slots)
    return Plan(plan.name, tuple(slots))


def search_without(
    without: Ablation | None, context: Context, image: Framed, scene: Scene | None, plan: Plan
) -> Search:
    """Without relations, only the parts' energies and their coverage place and score the masks.

    Without composition, each part is placed by its own energy alone, and the graph only scores the outcome.
    """
    if without != "composition":
        return Search(context, image, scene, unrelated(plan) if without else plan)
    search = Search(context, image, scene, unrelated(plan), whole=False, limit=1).guess()
    leaves = (search.nearest or search.instances[0]).leaves
    search.settle_on(plan, Match(sum(term_energies(search.scene, plan, leaves).values()), leaves))
    return search
