"""Soft masks among a family's guesses, and the ends of short chains from them, as graded negatives.

Each should lie above an instance in proportion to one less its IoU with the nearest.
"""

import numpy as np
from torch import Tensor
from torch.nn import functional as F

from zeroc.core.cells import Sets
from zeroc.energy.sampler import langevin
from zeroc.training.formulas import TRUE_LEVEL
from zeroc.training.lessons import GradedGuesses, Lesson
from zeroc.training.objective import Objective
from zeroc.training.sources.guesses import RISE, guesses_of


def _blend(lesson: Lesson, guesses: GradedGuesses, rng: np.random.Generator) -> np.ndarray:
    """Blend a true part with another, with a guess or with noise; everywhere, or about one cell."""
    cells, count = lesson.cells, len(lesson.cells)
    known = np.concatenate([lesson.truth, guesses.masks, np.zeros((1, count), bool)])
    own = lesson.truth[rng.integers(len(lesson.truth))] if len(lesson.truth) else known[-1]
    noise = rng.random(count) ** rng.choice([1, 4, 4])
    other = known[rng.integers(len(known))] if rng.random() < 0.6 else noise
    share = rng.uniform(0.03, 1) ** 1.3 * (rng.random(count) * 2 if rng.random() < 0.4 else 1)
    if rng.random() < 0.3:
        distance = np.linalg.norm(cells.position - cells.position[rng.integers(count)], axis=1)
        share = share * (distance < cells.pitch * rng.uniform(1, 14))
    mask = own + np.clip(share, 0, 1) * (other - own.astype(float))
    return (mask + rng.normal(0, rng.choice([0, 0.02, 0.1]), count)).clip(0, 1)


def _descended(objective: Objective, sets: Sets, masks: Tensor) -> Tensor:
    """Take a few steps from each mask, on the energy of any primitive."""
    networks, rng, options = objective.networks, objective.rng, objective.recipe.composing
    word = objective.tensor(rng.integers(len(networks.primitives), size=sets.count))[:, None]
    energy = networks.as_primitives(objective.batch.cells, objective.features.detach(), sets)
    generator = objective.generator()
    return langevin(
        lambda state: energy(state).gather(1, word)[:, 0],
        masks,
        steps=int(rng.integers(2, 9)),
        step_size=options.step_size,
        noise=options.noise / 2,
        generator=generator,
    )


def _overlaps(lesson: Lesson, guesses: GradedGuesses, mask: np.ndarray, words: int) -> list[float]:
    """Return a mask's greatest IoU with an instance of each primitive. A right guess is an instance too."""
    right = np.flatnonzero(guesses.part >= 0)
    instances = np.concatenate([lesson.truth, guesses.masks[right]])
    kinds = np.append(lesson.word, lesson.word[guesses.part[right]])
    shared = instances @ mask
    overlaps = shared / (instances.sum(1) + mask.sum() - shared + 1e-6)
    return [overlaps[kinds == word].max(initial=0) for word in range(words)]


def blend_terms(objective: Objective) -> dict[str, Tensor]:
    """Leave out the masks that lie mostly where an instance may have no label."""
    batch, networks, chains = objective.batch, objective.networks, objective.recipe.chains
    examples = list(zip(batch.lessons, guesses_of(objective), strict=True))
    if not any(len(guesses.masks) for _, guesses in examples):
        return {}
    shown = [(lesson, guesses) for lesson, guesses in examples if len(lesson.cells) for _ in range(chains)]
    sets = batch.sets([np.full((chains * bool(len(lesson.cells)), len(lesson.cells)), True) for lesson, _ in examples])
    masks = objective.tensor(np.concatenate([_blend(*example, objective.rng) for example in shown]))
    if objective.rng.random() < objective.recipe.sampled:
        masks = _descended(objective, sets, masks)

    overlaps, usable = [], []
    for (lesson, guesses), mask in zip(shown, np.split(masks.cpu().numpy(), sets.starts[1:]), strict=True):
        overlaps.append(_overlaps(lesson, guesses, mask, len(networks.primitives)))
        usable.append([guesses.unknown @ mask < 0.5 * mask.sum() + 0.1])
    overlap = np.array(overlaps, float)
    energy = networks.as_primitives(batch.cells, objective.features, sets)(masks)
    wanted = objective.tensor(TRUE_LEVEL + RISE * (1 - overlap) ** 0.8)
    loss = F.smooth_l1_loss(energy, wanted, reduction="none", beta=0.5)
    return {"graded": (loss * objective.tensor(np.array(usable) * (0.15 + overlap))).sum(1).mean()}
