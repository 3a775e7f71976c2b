"""What fills a plan's parts in one placement, as a tree; and the terms of its energy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from zeroc.concepts.plan import Counted, Link, Plan, Slot
from zeroc.core.predicate import Predicate, Word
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
        parts = []
        for slot, own in zip(kind.slots, kind.ranges(), strict=True):
            first = slot.kinds[0]
            parts.append(cls.of(first, leaves[own.start : own.start + _size(first)]))
        return cls(kind, leaves, parts=tuple(parts))

    @classmethod
    def joining(cls, plan: Plan, parts: tuple["Filling", ...], tallies: tuple[Tally, ...] = ()) -> "Filling":
        """Make a placement of a plan from what fills its slots and its counted parts."""
        leaves = tuple(leaf for part in parts for leaf in part.leaves)
        if not plan.counts:
            return cls(plan, leaves, parts=parts)
        extra = [leaf for part in parts for leaf in part.extra]
        for tally in tallies:
            extra += [leaf for member in tally.members for leaf in member.leaves + member.extra]
        return cls(plan, leaves, tuple(dict.fromkeys(extra)), parts, tallies)

    def __lt__(self, other: "Filling") -> bool:
        """Of two matches that tie, neither is the better."""
        return False

    def operand(self, scene: Scene) -> int:
        """Return the operand that relations see: all of it, members included."""
        return self.leaves[0] if len(self.leaves) == 1 and not self.extra else scene.union(self.leaves + self.extra)


class ScoredTerm(NamedTuple):
    """One term of a graph, in one placement."""

    label: str
    energy: float
    #: A part's kind, one of its attributes, a relation or a count; and what that is scored on.
    source: Predicate | Word | Link | Counted
    operands: tuple[int, ...]


def scored_terms(scene: Scene, plan: Plan, placements: Sequence[Filling], prefix: str = "") -> list[list[ScoredTerm]]:
    """Return the terms of each of a plan's placements, at every level. A relation is scored on all of them at once."""
    found: list[list[ScoredTerm]] = [[] for _ in placements]
    for number, slot in enumerate(plan.slots):
        parts = [each.parts[number] for each in placements]
        for terms, own in zip(found, _terms_of_slot(scene, slot, parts, prefix + slot.name), strict=True):
            terms += own
    if plan.links and placements:
        operands = np.array([[part.operand(scene) for part in each.parts] for each in placements]).T
        for link in plan.links:
            label = f"{link.word}({prefix}{plan.slots[link.first].name}, {prefix}{plan.slots[link.second].name})"
            first, second = operands[link.first], operands[link.second]
            pairs = zip(first.tolist(), second.tolist(), strict=True)
            energies = scene.relation(link.word, first, second).tolist()
            for terms, energy, pair in zip(found, energies, pairs, strict=True):
                terms.append(ScoredTerm(label, energy, link, pair))
    for terms, each in zip(found, placements, strict=True):
        for counted, tally in zip(plan.counted, each.tallies, strict=False):
            terms.append(ScoredTerm(f"count {counted.range}({prefix}{counted.slot.name})", tally.energy, counted, ()))
    return found


def _terms_of_slot(scene: Scene, slot: Slot, parts: list[Filling], name: str) -> list[list[ScoredTerm]]:
    """Return the terms of each of some fillings of one slot: those of its kind, and then its attributes."""
    found: list[list[ScoredTerm]] = [[] for _ in parts]
    for kind in slot.kinds:
        numbers = [number for number, part in enumerate(parts) if part.kind is kind or part.kind == kind]
        if isinstance(kind, Plan):
            inner = scored_terms(scene, kind, [parts[number] for number in numbers], f"{name}.")
            for number, terms in zip(numbers, inner, strict=True):
                found[number] += terms
            continue
        for number in numbers:
            leaves = parts[number].leaves
            energy = FAILED if leaves[0] == MISSING else float(scene.own_energy[leaves[0]])
            found[number].append(ScoredTerm(f"{kind.name}({name})", energy, kind, leaves))
    for place, word in enumerate(slot.attributes):
        for terms, part in zip(found, parts, strict=True):
            operand = part.operand(scene)
            energy = part.attributes[place] if part.attributes else scene.term(word, [operand])
            terms.append(ScoredTerm(f"{word}({name})", energy, word, (operand,)))
    return found


def cells_of(scene: Scene, leaves: tuple[int, ...]) -> np.ndarray:
    """Return the cells of some candidates together."""
    own = [scene.members[leaf] for leaf in leaves if leaf != MISSING]
    if len(own) == 1:
        return own[0]
    return np.array(sorted({cell for cells in own for cell in cells.tolist()}), np.int64)


def _size(kind: Predicate | Plan) -> int:
    return kind.size if isinstance(kind, Plan) else 1


class Match(NamedTuple):
    """A placement of a plan. For a fixed plan, ``leaves`` are in the order of ``Plan.leaves``, and say it all."""

    #: The ranking's total. That of an instance leaves out the objects that it does not lie on.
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
    (terms,) = scored_terms(scene, plan, [Filling.of(plan, leaves)])
    return {term.label: term.energy for term in terms}
