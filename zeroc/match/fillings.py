"""What fills a plan's parts in one placement, as a tree; and the terms of its energy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from zeroc.concepts.plan import Plan
from zeroc.core.predicate import Predicate
from zeroc.core.scene import Scene
from zeroc.core.tables import FAILED, MISSING


class Tally(NamedTuple):
    """The members of a counted part, and the energy of their number."""

    members: tuple["Filling", ...]
    energy: float


@dataclass(eq=False, slots=True)
class Filling:
    """One candidate, or one placement of a concept."""

    kind: Predicate | Plan
    #: The candidates of its ordinary parts, and those of the members of its counted parts, at every level.
    leaves: tuple[int, ...]
    extra: tuple[int, ...] = ()
    #: For a concept: what fills each of its slots, and each of its counted parts.
    parts: tuple["Filling", ...] = ()
    tallies: tuple[Tally, ...] = ()
    #: The energies of the attributes of the slot that it fills, if they are known already.
    attributes: tuple[float, ...] = ()

    @classmethod
    def of(cls, kind: Predicate | Plan, leaves: tuple[int, ...]) -> "Filling":
        """Spread candidates over a primitive or a fixed plan."""
        if not isinstance(kind, Plan):
            return cls(kind, leaves)
        pieces = (leaves[own.start : own.stop] for own in kind.ranges())
        parts = (
            cls.of(slot.kinds[0], own[: _size(slot.kinds[0])]) for slot, own in zip(kind.slots, pieces, strict=True)
        )
        return cls(kind, leaves, parts=tuple(parts))

    def __lt__(self, other: "Filling") -> bool:
        """Of two matches that tie, neither is the better."""
        return False

    def operand(self, scene: Scene) -> int:
        """Return the operand that relations see: all of it, members included."""
        return self.leaves[0] if len(self.leaves) == 1 and not self.extra else scene.union(self.leaves + self.extra)


def itemised(scene: Scene, plan: Plan, placements: Sequence[Filling], prefix: str = "") -> list[dict[str, float]]:
    """Return the energy of each term in each of a plan's placements. A relation is scored on all of them at once."""
    found: list[dict[str, float]] = [{} for _ in placements]
    for number, slot in enumerate(plan.slots):
        name, parts = prefix + slot.name, [each.parts[number] for each in placements]
        for kind in slot.kinds:
            own = [n for n, part in enumerate(parts) if part.kind is kind or part.kind == kind]
            if isinstance(kind, Plan):
                inner = itemised(scene, kind, [parts[n] for n in own], f"{name}.")
            else:
                label, energy = f"{kind.name}({name})", scene.own_energy
                inner = [
                    {label: FAILED if (leaf := parts[n].leaves[0]) == MISSING else float(energy[leaf])} for n in own
                ]
            for n, terms in zip(own, inner, strict=True):
                found[n] |= terms
        labels = [f"{word}({name})" for word in slot.attributes]
        for terms, part in zip(found, parts, strict=True) if labels else ():
            energies = part.attributes or (scene.term(word, [part.operand(scene)]) for word in slot.attributes)
            terms.update(zip(labels, energies, strict=True))
    if plan.links and placements:
        operands = np.array([[part.operand(scene) for part in each.parts] for each in placements]).T
        for link in plan.links:
            label = f"{link.word}({prefix}{plan.slots[link.first].name}, {prefix}{plan.slots[link.second].name})"
            related = scene.relation(link.word, operands[link.first], operands[link.second])
            for terms, value in zip(found, related.tolist(), strict=True):
                terms[label] = value
    for terms, each in zip(found, placements, strict=True):
        for counted, tally in zip(plan.counted, each.tallies, strict=False):
            terms[f"count {counted.range}({prefix}{counted.slot.name})"] = tally.energy
    return found


def _size(kind: Predicate | Plan) -> int:
    return kind.size if isinstance(kind, Plan) else 1


class Match(NamedTuple):
    """A placement of a plan. For a fixed plan, ``leaves`` are in the order of ``Plan.leaves``, and say it all."""

    #: The summed energy, plus the cost of uncovered cells where the match is to be whole.
    cost: float
    leaves: tuple[int, ...]
    filling: Filling | None = None

    def tree(self, plan: Plan) -> Filling:
        """Return what fills each part."""
        return self.filling or Filling.of(plan, self.leaves)

    @property
    def candidates(self) -> tuple[int, ...]:
        """Its leaves, and its members' too."""
        return self.leaves + (self.filling.extra if self.filling else ())


def term_energies(scene: Scene, plan: Plan, leaves: tuple[int, ...]) -> dict[str, float]:
    """Itemise the energy of a placement of a fixed plan."""
    return itemised(scene, plan, [Filling.of(plan, leaves)])[0]
