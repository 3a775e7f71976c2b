"""What may fill one slot of a plan."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from zeroc.concepts.plan import Address, Constraint, Plan, Slot
from zeroc.core.gauge import gauge_of
from zeroc.core.predicate import Predicate
from zeroc.core.scene import Scene
from zeroc.core.tables import FAILED, MISSING
from zeroc.match.constraints import Evaluation
from zeroc.match.fillings import Filling, Match, operands_at, subjects_at
from zeroc.match.total import Total

_COLUMNS = ("operand", "price", "energy", "worst")


@dataclass
class Options:
    """Fillings, each with the operand that relations see."""

    fillings: list[Filling]
    operand: np.ndarray
    #: What each adds to the total by itself.
    price: np.ndarray
    #: The sum and the greatest of the energies of the slot's own terms: its attributes, and a primitive's kind.
    energy: np.ndarray
    worst: np.ndarray
    _within: dict[Address, np.ndarray] = field(default_factory=dict, kw_only=True)
    _subjects: dict[Address, np.ndarray] = field(default_factory=dict, kw_only=True)

    def subjects(self, scene: Scene, address: Address) -> np.ndarray:
        """Return ``subjects_at`` for an address that starts with the slot's name."""
        if address[1:] not in self._subjects:
            self._subjects[address[1:]] = subjects_at(scene, self.fillings, address[1:])
        return self._subjects[address[1:]]

    def at(self, scene: Scene, address: Address) -> np.ndarray:
        """Return ``operands_at`` for an address that starts with the slot's name."""
        if address[1:] not in self._within:
            self._within[address[1:]] = operands_at(scene, self.fillings, address[1:])
        return self._within[address[1:]]

    def where(self, keep: np.ndarray) -> "Options":
        """Keep those that are marked."""
        marks = keep.tolist()
        if all(marks):
            return self
        return Options(list(compress(self.fillings, marks)), *(getattr(self, name)[keep] for name in _COLUMNS))


def priced(
    total: Total, plan: Plan, constraint: Constraint, options: Sequence[Options], chosen: Mapping[int, np.ndarray | int]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the energy and the price of one of ``slot_constraints``, on the chosen options. Those broadcast."""
    scene, subjects = total.scene, {}
    for (name, (address,)), slot in zip(constraint.named.items(), plan.slot_constraints[constraint], strict=True):
        subjects[name] = options[slot].subjects(scene, address)[chosen[slot]]
    found = Evaluation(gauge_of(scene), constraint.line, subjects)
    return found.energy, total.attribute(found.energy, found.absent)


def with_own_lines(total: Total, plan: Plan, options: list[Options]) -> list[Options]:
    """Add to each slot's options the ``where`` lines that name no other slot."""
    found = list(options)
    for constraint, (slot, *others) in plan.slot_constraints.items():
        if set(others) <= {slot}:
            own = found[slot]
            energy, price = priced(total, plan, constraint, found, {slot: np.arange(len(own.fillings))})
            found[slot] = replace(own, price=own.price + price, worst=np.maximum(own.worst, energy))
    return found


def joined(kinds: list[Options]) -> Options:
    """Put the options of several kinds together."""
    if len(kinds) == 1:
        return kinds[0]
    columns = (np.concatenate([getattr(each, name) for each in kinds]) for name in _COLUMNS)
    return Options([filling for each in kinds for filling in each.fillings], *columns)


def primitive_options(total: Total, slot: Slot, kind: Predicate, candidates: Sequence[int]) -> Options:
    """Offer some candidates of a primitive for a slot. The last may be ``MISSING``."""
    scene, operand = total.scene, np.array(candidates, int)
    fillings = [Filling(kind, (number,)) for number in operand.tolist()]
    energy = np.append(scene.own_energy, FAILED)[operand]
    price = total.kind(energy, operand) + total.ranking.part * (operand != MISSING)
    return _with_attributes(total, slot, Options(fillings, operand, price, energy, energy))


def concept_options(
    total: Total, slot: Slot, kind: Plan, instances: Sequence[Match], misses: Sequence[Match] = ()
) -> Options:
    """Offer a sub-concept's instances for a slot, and then some near misses. A superlative compares with the first."""
    matches = [*instances, *misses]
    fillings = [replace(match.tree(kind)) for match in matches]
    operand = np.array([filling.operand(total.scene) for filling in fillings], int)
    price, nothing = np.array([match.cost for match in matches]), np.zeros(len(matches))
    return _with_attributes(total, slot, Options(fillings, operand, price, nothing, nothing), operand[: len(instances)])


def _with_attributes(total: Total, slot: Slot, options: Options, rivals: np.ndarray | None = None) -> Options:
    """Score a slot's attributes on each option."""
    operand = options.operand
    if not slot.attributes or not len(operand):
        return options
    energies = np.stack([total.scene.attribute(word, operand, rivals) for word in slot.attributes], 1)
    for filling, own in zip(options.fillings, energies.tolist(), strict=True):
        filling.attributes = tuple(own)
    price = options.price + total.attribute(energies, operand[:, None]).sum(1)
    worst = np.maximum(options.worst, energies.max(1))
    return Options(options.fillings, operand, price, options.energy + energies.sum(1), worst)
