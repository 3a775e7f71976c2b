"""Figures that are nearly an instance of a concept."""

import numpy as np

from zeroc.concepts.plan import Plan
from zeroc.core.errors import UsageError
from zeroc.data.layout import lattice
from zeroc.data.layout.lattice_draft import BRIEF, LatticeDraft
from zeroc.data.layout.solver import arranged
from zeroc.domains.lines import geometry


def look_alike(rng: np.random.Generator, plan: Plan) -> np.ndarray:
    """Spoil an instance a little: the same parts wrongly arranged, or a line moved, added or removed."""
    figure = arranged(LatticeDraft, rng, plan)
    for _ in range(200):
        if plan.levels == 1:
            spoiled = _nudged(rng, 4 * lattice.ranks(figure))
        else:
            try:
                spoiled = arranged(LatticeDraft, rng, _rearranged(rng, plan), BRIEF)
            except UsageError:
                continue
        if not len(spoiled) or not lattice.is_clean(spoiled):
            continue
        if len(spoiled) != len(figure) or not LatticeDraft.shows(plan, spoiled):
            return spoiled
    raise UsageError(f"cannot draw a look-alike of {plan.name}")


def _nudged(rng: np.random.Generator, figure: np.ndarray) -> np.ndarray:
    """Remove a line, give it a branch, flip it about one end, or move an end."""
    line = rng.integers(len(figure))
    change = rng.random()
    if change < 0.1:
        return np.delete(figure, line, 0)
    if change < 0.25:
        start = (figure[line, :2] + figure[line, 2:]) // 2
        across = figure[line, :2] == figure[line, 2:]
        branch = np.sort([start, start + rng.choice([-2, 2]) * across], 0)
        return np.concatenate([figure, branch.reshape(1, 4)])
    axis = int(geometry.horizontal(figure[line]))
    ends = figure[line, axis::2]
    moved = rng.integers(2)
    ends[moved] = 2 * ends[1 - moved] - ends[moved] if change < 0.5 else ends[moved] + rng.choice([-2, 2])
    ends.sort()
    return figure


def _rearranged(rng: np.random.Generator, plan: Plan) -> Plan:
    """Negate one relation, at a random level."""
    deeper = {n: slot.kind for n, slot in enumerate(plan.slots) if isinstance(slot.kind, Plan) and slot.kind.levels > 1}
    if deeper and rng.random() < 0.5:
        slots, chosen = list(plan.slots), rng.choice(list(deeper))
        slots[chosen] = slots[chosen]._replace(kind=_rearranged(rng, deeper[chosen]))
        return Plan(plan.name, tuple(slots), plan.links)
    chosen = rng.integers(max(1, len(plan.links)))
    links = [link._replace(negated=not link.negated) if n == chosen else link for n, link in enumerate(plan.links)]
    return Plan(plan.name, plan.slots, tuple(links))
