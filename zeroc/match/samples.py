"""What the two samplers share: making a scene of the masks that chains ended on, and judging a chain."""

import numpy as np

from zeroc.concepts.plan import Plan, Slot
from zeroc.core.cells import overlap
from zeroc.core.field import Field
from zeroc.core.proposer import Candidate
from zeroc.core.scene import Scene
from zeroc.core.tables import HOLDS, MISSING
from zeroc.match.cover import UNCOVERED, Cover
from zeroc.match.fillings import Match, term_energies
from zeroc.propose.model import LearnedModel

#: How many masks acquisition samples together, for each primitive.
SLOTS = 12
#: The cells of each of a chain's masks.
Masks = list[np.ndarray]


def spare_parts(model: LearnedModel) -> Plan:
    """Return a plan of more unrelated parts than a figure is likely to have."""
    primitives = model.vocabulary.proposed
    return Plan("parts", tuple(Slot(f"{word.name}{n}", word) for word in primitives for n in range(SLOTS)))


def scene_of_masks(
    model: LearnedModel, field: Field, plan: Plan, chains: list[Masks], scored: dict[tuple[str, bytes], Candidate]
) -> tuple[Scene, list[tuple[int, ...]]]:
    """Score the chains' masks, unless ``scored`` has them. One that is empty, or repeats another, is ``MISSING``."""
    numbers: dict[tuple[str, bytes], int] = {}
    placements = []
    for masks in chains:
        leaves = []
        for part, (mask, (_, word)) in enumerate(zip(masks, plan.leaves, strict=True)):
            spare = not len(mask) or any(
                overlap(mask, other) >= model.manifest.sampling.merge for other in masks[:part]
            )
            leaves.append(MISSING if spare else numbers.setdefault((word.name, mask.tobytes()), len(numbers)))
        placements.append(tuple(leaves))
    new = [identity for identity in numbers if identity not in scored]
    found = model.candidates(field, [np.frombuffer(cells, np.int64) for _, cells in new], [name for name, _ in new])
    scored.update(zip(new, found, strict=True))
    return Scene(model, field, [scored[identity] for identity in numbers]), placements


def judged(scene: Scene, plan: Plan, leaves: tuple[int, ...], cover: Cover, whole: bool) -> tuple[Match, bool, bool]:
    """Return a placement with its cost, whether it has all its parts and covers their objects, and whether it holds."""
    energies, covered = term_energies(scene, plan, leaves).values(), cover.add({}, leaves)
    cost = sum(energies) + (UNCOVERED * cover.uncovered(covered) if whole else 0)
    complete = MISSING not in leaves and (not whole or cover.feasible(covered, 0))
    return Match(cost, leaves), complete, complete and max(energies) <= HOLDS
