"""Teaching a primitive: a copy of the base's encoder and head, trained further by the usual objective."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from zeroc.energy.folders import choose_device
from zeroc.energy.manifest import Calibration, Manifest
from zeroc.energy.networks import Networks
from zeroc.images.image import Image
from zeroc.inference.learned import LearnedModel
from zeroc.inference.scene import HOLDS
from zeroc.teaching.collages import Collages, DrawnCollages, GridCollages, turns_of
from zeroc.teaching.examples import Shown
from zeroc.training.calibration import calibrate
from zeroc.training.fitting import fit
from zeroc.training.module import EnergyTraining
from zeroc.training.recipe import Recipe
from zeroc.vocabulary import Predicate, key

#: For each framing: the scenes to train on, the steps, and the IoU from which a mask is an instance.
_COURSES = {"grid": (GridCollages, 1200, 1.0), "picture": (Collages, 300, 0.7), "drawing": (DrawnCollages, 300, 0.7)}


class _Lessons(Recipe):
    data: Any

    @property
    def _teachable(self) -> dict[str, Predicate]:
        return {key(self.data.name): Predicate(self.data.name, proposes=True)}


class Pupil:
    """The networks of one new primitive."""

    def __init__(self, base: LearnedModel, name: str, upright: bool, seed: int, steps: int | None) -> None:
        self.manifest: Manifest = base.manifest.of_taught(name)
        self.name, self.upright, self.seed = name, upright, seed
        self.collages, usual, self.right = _COURSES[self.manifest.framing.kind]
        self.steps = usual if steps is None else steps
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.networks = Networks(self.manifest)
        own, known = self.networks.state_dict(), base.networks.state_dict()
        self.networks.load_state_dict({part: known[part][: len(own[part])] for part in own})

    def study(self, examples: Sequence[Shown], share: float, device: str, progress: bool) -> None:
        """Train for a share of the steps, and calibrate."""
        steps = max(1, round(share * self.steps))
        recipe = _Lessons(
            name=self.name,
            seed=self.seed + steps,
            data=self.collages(name=self.name, upright=self.upright, shown=examples),
            vocabulary=(self.name,),
            **self.manifest.model_dump(include={"framing", "architecture", "sampling"}),
            steps=steps,
            checkpoint_every=100,
            examples=3 * steps,
            validation=min(200, steps),
            batch=12 if self.right == 1 else 8,
            learning_rate=0.006 * share,
            right=self.right,
            wrong=1.0 if self.right == 1 else 0.55,
        )
        module = EnergyTraining(recipe)
        module.networks = self.networks.requires_grad_(True).train()
        fit(module, None, device=choose_device(device), progress=progress)
        calibrated = calibrate(self.networks.to(choose_device(device)).requires_grad_(False).eval(), recipe)[0]
        self.manifest = self.manifest.model_copy(update={"calibration": calibrated["calibration"]})

    @property
    def calibration(self) -> Calibration:
        """The word's calibration. Some made-up negatives are true instances, which would make every score unsure."""
        return self.manifest.calibration[self.name].model_copy(update={"temperature": 0.06})

    def f1(self, examples: Sequence[Shown]) -> float:
        """Find the primitive in examples, in each turn, and score it against their masks."""
        model, hits, total = LearnedModel(self.manifest, self.networks), 0, 0
        for one in examples:
            for array, *masks in zip(
                *(turns_of(each, self.upright) for each in (one.image.array, *one.masks)), strict=True
            ):
                image = model.frame(Image("", np.ascontiguousarray(array)), one.image.frame.background)
                (scene,) = model.scenes([image], self.seed)
                found = [image.frame.mask(scene.members[n]) for n in np.flatnonzero(scene.own_energy <= HOLDS)]
                least = self.right if self.right == 1 else 0.5
                hits += sum(any((each & mask).sum() >= least * (each | mask).sum() for each in found) for mask in masks)
                total += len(found) + len(masks)
        return 2 * hits / max(1, total)
