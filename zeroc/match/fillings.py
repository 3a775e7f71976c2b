"""What fills a plan's parts in one placement, as a tree; and the terms of its energy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from zeroc.concepts.plan import MEMBER, Address, Constraint, Counted, Link, Plan, Reach, Slot
from zeroc.core.gauge import gauge_of
from zeroc.core.predicate import Predicate, Word
from zeroc.core.scene import Scene
from zeroc.core.tables import FAILED, MISSING
from zeroc.match.constraints import Evaluation, Outcome, subjects_of


class Tally(NamedTuple):
    """The members of a counted part, and the energy of their number."""

    members: tuple["Filling", ...]
    energy: float
    #: For a chain or a ring, whose members are in order: the name and the energy of each other term on the whole.
    shape: tuple[tuple[str, float], ...] = ()


@dataclass(eq=False, slots=True)
class Filling:
    """One candidate, or one placement of a concept."""

    kind: Predicate | Plan
    #: The candidates of its ordinary parts, chains and rings; and those of its other counted parts, at every level.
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
        for counted, (members, *_) in zip(plan.counted, tallies, strict=False):
            if counted.series:
                leaves += tuple(dict.fromkeys(leaf for member in members for leaf in member.leaves))
                extra += [leaf for member in members for leaf in member.extra]
            else:
                extra += [leaf for member in members for leaf in member.leaves + member.extra]
        return cls(plan, leaves, tuple(dict.fromkeys(extra)), parts, tallies)

    def __lt__(self, other: "Filling") -> bool:
        """Of two matches that tie, neither is the better."""
        return False

    def operand(self, scene: Scene) -> int:
        """Return the operand that relations see: all of it, members included."""
        return self.leaves[0] if len(self.leaves) == 1 and not self.extra else scene.union(self.leaves + self.extra)

    def at(self, address: Address) -> list["Filling"]:
        """Return what an address names in it: one part, or one for each member of a counted part on the way."""
        if not address or not isinstance(plan := self.kind, Plan):
            return [self]
        if address[0] in plan.numbers:
            return self.parts[plan.numbers[address[0]]].at(address[1:])
        place = next(place for place, each in enumerate(plan.counted) if each.slot.name == address[0])
        counted, members = plan.counted[place], self.tallies[place].members
        if (end := counted.end(address)) is None:
            return [found for member in members for found in member.at(address[1:])]
        return members[end].at(address[2:]) if members else [Filling(plan, (MISSING,))]


#: Fills up the rows of ``operands_at``.
NOBODY = -2


def operands_at(scene: Scene, fillings: Sequence[Filling], address: Address) -> np.ndarray:
    """Return (fillings, most): the operands that an address names in each, and then ``NOBODY``."""
    rows = [[part.operand(scene) for part in filling.at(address)] for filling in fillings]
    most = max([1, *map(len, rows)])
    return np.array([row + [NOBODY] * (most - len(row)) for row in rows], int).reshape(-1, most)


def subjects_at(scene: Scene, fillings: Sequence[Filling], *addresses: Address) -> np.ndarray:
    """Return ``subjects_of`` all that some addresses name in each filling."""
    named = [[part.leaves + part.extra for address in addresses for part in each.at(address)] for each in fillings]
    return subjects_of(gauge_of(scene), named)


def of_every_pair(scene: Scene, word: Word, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return a relation's greatest energy between rows of ``operands_at``. The axes before the last broadcast."""
    one, other = np.broadcast_arrays(first[..., :, None], second[..., None, :])
    asked = (one != NOBODY) & (other != NOBODY) & ((one != other) | (one == MISSING))
    energy = np.zeros(asked.shape)
    energy[asked] = scene.relation(word, one[asked], other[asked])
    return energy.max((-2, -1))


class ScoredTerm(NamedTuple):
    """One term of a graph, in one placement."""

    label: str
    energy: float
    #: A part's kind, one of its attributes, a relation, a count or a ``where`` line; and what that is scored on.
    source: Predicate | Word | Link | Reach | Counted | Constraint
    operands: tuple[int, ...]
    #: In a chain or a ring: the fewest members that it may have, and the number that it has.
    members: tuple[int, int] = (1, 1)
    outcome: Outcome | None = None


def constraint_terms(scene: Scene, constraint: Constraint, placements: Sequence[Filling]) -> list[ScoredTerm]:
    """Return the term of a ``where`` line in each of a plan's placements. Its operands say if a part is missing."""
    subjects = {name: subjects_at(scene, placements, *own) for name, own in constraint.named.items()}
    found, label = Evaluation(gauge_of(scene), constraint.line, subjects), str(constraint.line)
    rows = enumerate(zip(found.energy.tolist(), found.absent.tolist(), strict=True))
    return [ScoredTerm(label, e, constraint, (absent, 0), outcome=found.outcome(row)) for row, (e, absent) in rows]


def reach_terms(scene: Scene, reach: Reach, placements: Sequence[Filling], prefix: str = "") -> list[ScoredTerm]:
    """Return the term of a relation with a dotted name in each of a plan's placements."""
    first, second = (operands_at(scene, placements, address) for address in (reach.first, reach.second))
    energies = of_every_pair(scene, reach.word, first, second).tolist()
    pairs = zip(first[:, 0].tolist(), second[:, 0].tolist(), strict=True)
    return [ScoredTerm(reach.label(prefix), energy, reach, pair) for energy, pair in zip(energies, pairs, strict=True)]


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
            terms += counted_terms(scene, each, counted, tally, prefix)
    for reach in plan.reaches:
        for terms, term in zip(found, reach_terms(scene, reach, placements, prefix), strict=True):
            terms.append(term)
    for constraint in plan.constraints:
        for terms, term in zip(found, constraint_terms(scene, constraint.under(prefix), placements), strict=True):
            terms.append(term)
    return found


def counted_terms(
    scene: Scene, placement: Filling, counted: Counted, tally: Tally, prefix: str = ""
) -> list[ScoredTerm]:
    """Return the term of a count. A chain or a ring also has those of its shape, and those of each member."""
    name = prefix + counted.slot.name
    count = ScoredTerm(f"count {counted.range}({name})", tally.energy, counted, ())
    if not counted.series:
        return [count]
    members = counted.range.least, len(tally.members)
    shape = [ScoredTerm(f"{word}({name})", energy, counted, ()) for word, energy in tally.shape]
    own = _terms_of_members(scene, placement, counted, tally.members, prefix)
    return [count._replace(members=members), *shape, *(term._replace(members=members) for term in own)]


def _terms_of_members(
    scene: Scene, placement: Filling, counted: Counted, members: Sequence[Filling], prefix: str
) -> Iterator[ScoredTerm]:
    """Yield the terms that the members of a chain or a ring would have as ordinary parts."""
    assert counted.series and isinstance(plan := placement.kind, Plan)
    names = [f"{prefix}{counted.slot.name}.{place}" for place in range(len(members))]
    operands = np.array([member.operand(scene) for member in members], int)
    named = list(zip(names, operands.tolist(), strict=True))
    for name, member in zip(names, members, strict=True):
        yield from _terms_of_slot(scene, counted.slot, [member], name)[0]
    for link in counted.steps:
        yield from _link_terms(scene, link, [(named[a], named[b]) for a, b in counted.series.pairs(len(members))])
    for link in counted.links:
        slot = link.other_end(MEMBER)
        other = prefix + plan.slots[slot].name, placement.parts[slot].operand(scene)
        yield from _link_terms(scene, link, [(own, other) if link.first == MEMBER else (other, own) for own in named])
    for reach in counted.reaches:
        energies = member_energies(scene, placement, counted, reach, members).tolist()
        ends = reach.first, reach.second
        for (name, operand), energy in zip(named, energies, strict=True):
            starts = ((name if top == counted.slot.name else prefix + top, *rest) for top, *rest in ends)
            label = f"{reach.word}({', '.join(map('.'.join, starts))})"
            yield ScoredTerm(label, energy, reach, (operand, operand))


def _link_terms(scene: Scene, link: Link, pairs: list[tuple[tuple[str, int], tuple[str, int]]]) -> Iterator[ScoredTerm]:
    """Score one relation on pairs of operands, each with its name."""
    operands = np.array([(one, other) for (_, one), (_, other) in pairs], int).reshape(-1, 2)
    energies = scene.relation(link.word, *operands.T).tolist()
    for ((first, one), (second, other)), energy in zip(pairs, energies, strict=True):
        yield ScoredTerm(f"{link.word}({first}, {second})", energy, link, (one, other))


def member_energies(
    scene: Scene, placement: Filling, counted: Counted, reach: Reach, members: Sequence[Filling]
) -> np.ndarray:
    """Score one of a counted part's ``reaches`` on each of some members that it may have in a placement."""

    def operands(address: Address) -> np.ndarray:
        if address[0] == counted.slot.name:
            return operands_at(scene, members, address[1:])
        return operands_at(scene, [placement], address)

    return of_every_pair(scene, reach.word, operands(reach.first), operands(reach.second))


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
