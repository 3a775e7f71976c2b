"""Langevin chains for the one part that a placement lacks. The other parts are held, and their relations steer it."""

from dataclasses import replace
from typing import cast

import numpy as np
import torch

from zeroc.concepts.plan import Plan
from zeroc.core.cells import Sets
from zeroc.core.proposer import Candidate
from zeroc.core.scene import Scene
from zeroc.core.tables import HOLDS, MISSING
from zeroc.energy.layers import tensor
from zeroc.energy.sampler import langevin
from zeroc.match.beam import Beam
from zeroc.match.graph_energy import GraphEnergy
from zeroc.match.matcher import Matcher
from zeroc.match.shortfalls import Shortfall
from zeroc.propose.chains import DOUBTFUL, Streams
from zeroc.propose.model import LearnedModel

#: The chains on a shortfall's stretch, and on its whole window.
_CHAINS = 2
#: A mask that was sought to fit needs this logit. Chains can make a line and its hook pass barely for one line.
_SURE = 2.0
#: A pulled part is a piece of a candidate that has this share of it.
_PIECE = 0.9
#: It takes in a part of which it has this share.
_TAKEN = 0.7


def _neighbours(scene: Scene, plan: Plan, shortfall: Shortfall) -> tuple[Plan, list[np.ndarray]] | None:
    """Return the plan of the lacking part, which comes first, and of those related to it; and the cells of those.

    The roles are those of the nearest match in which the stretch stands in for that part.
    """
    held = [Candidate(each.primitive, each.cells) for each in map(scene.candidates.__getitem__, shortfall.held)]
    few = Scene(scene.model, scene.field, [*held, Candidate(shortfall.lacking.name, shortfall.stretch)])
    match = Beam(Matcher(few, plan.among(range(len(plan.slots))), False, 0)).nearest()
    leaves = [match.leaves[own.start : own.stop] for own in plan.ranges()]
    lacking, *others = (slot for slot, own in enumerate(leaves) if {MISSING, len(held)} & set(own))
    if others or plan.slots[lacking].kind != shortfall.lacking:
        return None
    links = (link for link in plan.links if lacking in (link.first, link.second))
    related = sorted({link.other_end(lacking) for link in links})
    near = plan.among([lacking, *related])
    steering = tuple(link for link in near.links if 0 in (link.first, link.second))
    # With one joint, cutting plain ink to fit would only loosen that word: a short crossing would end on the other.
    if sum(link.predicate.joint for link in steering) < 2 and scene.field.visible[shortfall.stretch].all():
        return None
    return Plan(plan.name, near.slots, steering), [few.members[leaf] for slot in related for leaf in leaves[slot]]


def _ends(scene: Scene, plan: Plan, windows: list[np.ndarray], held: list[np.ndarray]) -> list[np.ndarray]:
    """Run a chain for a plan's first part in each window, from noise, and return the cells that they end on."""
    model, field = cast(LearnedModel, scene.model), scene.field
    like = model.networks.features(field)
    sets = Sets.of([cells for window in windows for cells in (window, *held)])
    moving = np.arange(sets.count) % plan.size == 0
    free = tensor(moving[sets.owner], like)
    generator = Streams.seeded([scene.seed, len(sets.cell)]).noise
    noise = torch.rand(len(sets.cell), generator=generator).to(like)
    end = langevin(
        GraphEnergy(plan, model, field, sets, moving),
        torch.ones_like(noise).lerp(noise, free),
        **model.manifest.composing.dynamics(),
        precondition=model.networks.preconditioner(field.cells, sets, like),
        free=free,
        generator=generator,
    )
    return sets.where((end > 0.5).cpu().numpy()).unpack()[:: plan.size]


def _offered(scene: Scene, part: Candidate) -> Candidate | None:
    """State what is so of a pulled part's ink, if it is to be offered at all.

    One that is unsure by itself may run on, and is then a piece of the sound candidate that it lies in.
    """
    listed = (scene.members[number] for number in scene.listed)
    taken_in = [cells for cells in listed if np.isin(cells, part.cells).mean() > _TAKEN]
    if len(taken_in) > 1 and np.isin(part.cells, np.concatenate(taken_in)).all():
        return None  # Two strokes, with nothing new between them, are not the one that is lacking.
    if part.logit >= _SURE:
        unseen = part.cells[~scene.field.visible[part.cells]]
        return replace(part, hidden=np.isin(unseen, scene.field.owner, invert=True).sum() / len(part.cells))
    for number in scene.by_kind.get(part.primitive, ()):
        whole = scene.candidates[number]
        is_sound = scene.own_energy[number] <= HOLDS and whole.variant_of is None
        if is_sound and np.isin(part.cells, whole.cells).mean() >= _PIECE:
            return replace(part, variant_of=whole.cells, parted=True)
    return None


def pulled(scene: Scene, plan: Plan, shortfall: Shortfall) -> list[Candidate]:
    """Return the ends of a shortfall's chains, scored as any candidate is. Ink that is far from one part gets none."""
    model, kind = cast(LearnedModel, scene.model), shortfall.lacking.name
    (stretch,) = model.candidates(scene.field, [shortfall.stretch], [kind])
    if stretch.logit <= DOUBTFUL or not (neighbours := _neighbours(scene, plan, shortfall)):
        return []
    ends = _ends(scene, neighbours[0], [shortfall.stretch, shortfall.window] * _CHAINS, neighbours[1])
    masks = list({end.tobytes(): end for end in ends if len(end) > 1}.values())
    found = model.candidates(scene.field, masks, [kind] * len(masks))
    return [part for each in found if (part := _offered(scene, each))]
