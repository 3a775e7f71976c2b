"""Teaching a primitive: a copy of the base's encoder and head, trained further by the usual objective."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np
import torch

from zeroc.core import registry
from zeroc.core.domain import Domain
from zeroc.core.examples import Collages, MarkedImage, turns_of
from zeroc.core.media import Image
from zeroc.energy.devices import DeviceLike, choose_device
from zeroc.energy.manifest import Calibration
from zeroc.propose.family import networks_of
from zeroc.propose.model import LearnedModel
from zeroc.training.calibration import calibrate
from zeroc.training.labellers import labeller_for
from zeroc.training.progress import Progress
from zeroc.training.recipe import Recipe
from zeroc.training.stages import EnergyTraining
from zeroc.training.teaching.near_misses import near_misses
from zeroc.training.trainer import fit

#: The shares of the steps: first without the held-out images, and then with them.
SHARES = (0.7, 0.3)


def collages_for(domain: Domain) -> type[Collages] | None:
    """Return what makes training scenes of a user's examples in a domain, if anything does."""
    registry.generators()
    return registry.serving(Collages, "collages", domain)  # type: ignore[type-abstract]


class PrimitiveTrainer:
    """The networks of one new primitive."""

    def __init__(self, base: LearnedModel, name: str, upright: bool, seed: int, steps: int | None) -> None:
        self.name, self.upright, self.seed = name, upright, seed
        manifest = base.family.of_taught(base.manifest, name)
        self.manifest = replace(manifest, domain=manifest.domain.seeing(base.networks.finder))
        self.labeller = labeller_for(manifest.domain, manifest.architecture)
        self.collages = cast(type[Collages], collages_for(base.domain))
        self.right = self.collages.right
        self.steps, self.done = self.collages.steps if steps is None else steps, 0
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.networks = networks_of(self.manifest)
        own, known = self.networks.state_dict(), base.networks.state_dict()
        self.networks.load_state_dict(own | {part: known[part][: len(own[part])] for part in own.keys() & known})

    def check(self, examples: Sequence[MarkedImage]) -> None:
        """Make one training image of all the examples, so that a faulty one is refused before any training."""
        self.collages(name=self.name, upright=self.upright, examples=examples).example(self.seed, 0)

    def _steps(self, share: float) -> int:
        return max(1, round(share * self.steps))

    def train(self, examples: Sequence[MarkedImage], share: float, device: DeviceLike, progress: bool) -> None:
        """Train for a share of the steps, and calibrate."""
        steps = self._steps(share)
        recipe = Recipe(
            name=self.name,
            seed=self.seed + steps,
            data=self.collages(name=self.name, upright=self.upright, examples=examples),
            vocabulary=(self.name,),
            framing=self.manifest.domain,
            architecture=self.manifest.architecture,
            sampling=self.manifest.sampling,
            **self.labeller.teaching(self.manifest.architecture),
            steps=steps,
            checkpoint_every=100,
            examples=3 * steps,
            validation=min(200, steps),
            batch=12 if self.right == 1 else 8,
            learning_rate=0.006 * share,
            right=self.right,
            wrong=1.0 if self.right == 1 else 0.55,
        )
        stage = EnergyTraining(recipe, self.networks.requires_grad_(True).train())
        bar = Progress(sum(map(self._steps, SHARES)), self.done) if progress else None
        fit(stage, None, device=choose_device(device), progress=bar)
        self.done += steps
        calibrated = calibrate(self.networks.to(choose_device(device)).requires_grad_(False).eval(), recipe)[0]
        self.manifest = replace(self.manifest, calibration=calibrated["calibration"])

    @property
    def calibration(self) -> Calibration:
        """The word's calibration."""
        return self.labeller.of_taught(self.manifest.calibration[self.name])

    def f1(self, examples: Sequence[MarkedImage]) -> float:
        """Find the primitive in examples, in each turn, and score it against their masks."""
        model, hits, total = LearnedModel(self.manifest, self.networks), 0, 0
        for one in examples:
            turned = [turns_of(each, self.upright) for each in (one.field.image, *one.masks)]
            for array, *masks in zip(*turned, strict=True):
                field = model.domain.encode(Image("", np.ascontiguousarray(array)), one.field.background)
                (scene,) = model.scenes([field], self.seed)
                found = [part.mask for part in scene.parts]
                least = self.right if self.right == 1 else 0.5
                hits += sum(any((each & mask).sum() >= least * (each | mask).sum() for each in found) for mask in masks)
                total += len(found) + len(masks)
        return 2 * hits / max(1, total)

    def fired_on(self, examples: Sequence[MarkedImage]) -> list[tuple[str, bool]]:
        """Give the kind of each near miss, and whether the whole of it is taken for an instance."""
        model, found = LearnedModel(self.manifest, self.networks), []
        for kind, one, image, mask in near_misses(examples):
            (scene,) = model.scenes([model.domain.encode(Image("", image), one.field.background)], self.seed)
            found.append((kind, any((part.mask & mask).sum() >= 0.8 * mask.sum() for part in scene.parts)))
        return found
