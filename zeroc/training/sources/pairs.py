"""Pairs of true parts, and loose boxes, of which each relation is true or false."""

from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor

from zeroc.energy.lattice import LatticeNetworks, LatticeReading, LatticeSupport, MaskState
from zeroc.energy.support import Pairing
from zeroc.training import formulas
from zeroc.training.formulas import TRUE_LEVEL
from zeroc.training.objective import Objective
from zeroc.training.pairs import Pairs, loose_pairs, true_pairs
from zeroc.training.sources.heights import PAIR_DEPTH

#: The margin term wants true pairs below the first of these heights, and false ones above the second.
_MARGINS = (0.15 * PAIR_DEPTH, 0.65 * PAIR_DEPTH)


class _Loan(NamedTuple):
    """What was read of true parts and pairs. Loose boxes lie in no image, and may borrow it."""

    parts: np.ndarray
    descriptions: Tensor
    contacts: Tensor


def _read(objective: Objective, paired: Pairs, features: Tensor) -> tuple[LatticeReading, Pairing]:
    support = LatticeSupport(paired.cells, features, paired.sets)
    reading = cast(LatticeNetworks, objective.networks).read(support, features.new_ones(len(paired.sets.cell)))
    return reading, Pairing(paired.sets, paired.pairs, features)


def _of_loose(objective: Objective, loose: Pairs, loan: _Loan | None) -> Tensor:
    """Return the (pairs, relations) energies of loose boxes."""
    rng = objective.rng
    features = objective.features.new_zeros(len(loose.cells), objective.features.shape[1])
    if loan is None:
        reading, pairing = _read(objective, loose, features)
        return reading.relations(pairing)
    descriptions = loan.descriptions[objective.tensor(rng.choice(loan.parts, loose.sets.count))]
    odds = 0.1 + loan.contacts.any(1).cpu().numpy()
    contacts = loan.contacts[objective.tensor(rng.choice(len(odds), len(loose.pairs), p=odds / odds.sum()))]
    state = MaskState(LatticeSupport(loose.cells, features, loose.sets), 1 + features[:, 0], features, descriptions)
    reading = LatticeReading(cast(LatticeNetworks, objective.networks), state)
    return reading.relations(Pairing(loose.sets, loose.pairs, features), contacts)


def _scored(objective: Objective) -> list[tuple[Pairs, Tensor]]:
    networks = cast(LatticeNetworks, objective.networks)
    recipe = objective.recipe
    rng = objective.rng
    real = true_pairs(objective.batch, [word.name for word in networks.primitives], rng, frayed=recipe.right < 1)
    scored, loan = [], None
    if len(real.pairs):
        reading, pairing = _read(objective, real, objective.features)
        contacts = networks.energy.contact(reading.state, pairing)
        scored.append((real, reading.relations(pairing, contacts)))
        if recipe.loose_parts:
            loan = _Loan(np.flatnonzero(real.kind != ""), reading.state.description.detach(), contacts.detach())
    loose = loose_pairs(*recipe.data.loose_pairs(rng, recipe.loose), as_parts=loan is not None)
    if len(loose.pairs):
        scored.append((loose, _of_loose(objective, loose, loan)))
    return scored


def pair_terms(objective: Objective) -> dict[str, Tensor]:
    """Each word's true pairs weigh as much as its false ones, however rare they are."""
    relations = objective.networks.relations
    scored = _scored(objective) if relations else []
    if not scored:
        return {}
    energy = torch.cat([energies for _, energies in scored])
    labels = [paired.labels(relations, 2, objective.recipe.data) for paired, _ in scored]
    label = objective.tensor(np.concatenate(labels))
    objective.note((word.name for word in relations), energy, label)
    true, false = (side / (side.sum(0) + 4) for side in ((label > 0).float(), (label < 0).float()))
    too_low = (TRUE_LEVEL + 0.8 * PAIR_DEPTH - energy).relu()
    return {
        "margin": formulas.mean(formulas.margin(energy, label > 0, *_MARGINS), true + false),
        "relation_neg": formulas.contrast(formulas.mean(energy, true), energy, false),
        "relation_graded": (formulas.mean((energy - TRUE_LEVEL) ** 2, true) + formulas.mean(too_low**2, false)) / 2,
    }
