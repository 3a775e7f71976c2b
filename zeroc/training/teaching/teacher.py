"""``zeroc learn``: a new model folder that knows one more word. The base's own weights are never touched."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from zeroc.core import registry
from zeroc.core.errors import UsageError
from zeroc.core.examples import MarkedImage
from zeroc.core.files import write_text
from zeroc.core.media import Background
from zeroc.core.names import check_new_name, key
from zeroc.energy.devices import DeviceLike
from zeroc.energy.manifest import Calibration
from zeroc.energy.pair_features import SYMMETRIC
from zeroc.io.models import ModelLike, own_model
from zeroc.io.outputs import MODEL_FILES, whole_folder
from zeroc.io.weights import save_model
from zeroc.propose.family import networks_of
from zeroc.propose.model import LearnedModel
from zeroc.training.teaching.examples import read_examples
from zeroc.training.teaching.primitives import SHARES, PrimitiveTrainer, collages_for
from zeroc.training.teaching.relations import teach_relation
from zeroc.training.teaching.report import Report, of_primitive, of_relation

FEWEST = 5


def _base(name: str, base: ModelLike, device: DeviceLike) -> LearnedModel:
    model = own_model(base, device)
    if not isinstance(model, LearnedModel) or collages_for(model.domain) is None:
        raise UsageError(
            f"--base {base}: only a learned model of a domain that teaches can be taught; see docs/extending.md"
        )
    check_new_name(name)
    basic = [word for word in model.predicates.values() if word.basic]
    if key(name) in (key(word.name) for word in (*basic, *model.manifest.taught_words)):
        raise UsageError(f'{model.name} already knows "{name}"; choose another name')
    return model


def _held_out(examples: list[MarkedImage], seed: int) -> tuple[list[MarkedImage], list[MarkedImage]]:
    """Split off a fifth of the images that have masks."""
    marked = np.random.default_rng(seed).permutation([n for n, one in enumerate(examples) if one.masks])
    if len(marked) < 2:
        raise UsageError(
            f"{examples[marked[0]].place}: all the masks are in one image, so none can be held out; add a second"
        )
    apart = set(marked[: max(1, len(marked) // 5)].tolist())
    return [one for n, one in enumerate(examples) if n not in apart], [examples[n] for n in sorted(apart)]


def learn(
    name: str,
    examples: Path | Sequence[Any],
    base: ModelLike,
    folder: Path,
    *,
    upright: bool = False,
    steps: int | None = None,
    background: Background = None,
    seed: int = 0,
    device: DeviceLike = "auto",
    progress: bool = True,
) -> Report:
    """Teach a primitive or a relation, whichever the examples show, and write the model to ``folder``."""
    model = _base(name, base, device)
    marked_images = read_examples(examples, model, background, name)
    related = marked_images[0].related
    source = examples if isinstance(examples, Path) else Path("memory")
    count = sum(one.holds if related else len(one.masks) for one in marked_images)
    if count < FEWEST:
        raise UsageError(
            f"{source}: too few examples: there are {count}, and a word needs {FEWEST}; 10 to 20 do better"
        )
    if related:
        weights, groups, passed, fooled, moved = teach_relation(marked_images, upright, seed)
        word = registry.new_word(name, 2, symmetric=SYMMETRIC.issuperset(groups))
        taught = {"weight": -torch.tensor(weights[None, :-1]), "bias": -torch.tensor(weights[-1:])}
        calibration = Calibration(temperature=0.125)
        report = of_relation(name, groups, passed, fooled, moved)
    else:
        trainer = PrimitiveTrainer(model, name, upright, seed, steps)
        seen, apart = _held_out(marked_images, seed)
        trainer.check(marked_images)
        trainer.train(seen, SHARES[0], device, progress)
        quality = trainer.f1(apart)
        trainer.train(marked_images, SHARES[1], device, progress)
        word, calibration = registry.new_word(name, 1, proposes=True), trainer.calibration
        taught = trainer.networks.state_dict()
        report = of_primitive(name, quality, apart, trainer.fired_on(marked_images))
    known = model.manifest
    if not related:
        known = replace(known, domain=known.domain.model_copy(update=model.family.widened))
    manifest = replace(
        known,
        name=folder.resolve().name,
        taught_words=(*known.taught_words, word),
        calibration={**known.calibration, name: calibration},
    )
    with torch.random.fork_rng(devices=[]):
        networks = networks_of(manifest)
    networks.load_state_dict(model.networks.state_dict(), strict=False)
    networks.taught[-1].load_state_dict(taught)
    origin = model.folder
    papers = {
        file: (origin / file).read_text(encoding="utf-8")
        for file in ("card.md", "recipe.yaml")
        if origin and (origin / file).is_file()
    }
    papers["card.md"] = (
        f"# {manifest.name}\n\n{known.name}, taught `{name}` from {count} examples in {source.name}: "
        f"{report.summary}.\n\n#{papers.get('card.md', '')}"
    )
    with whole_folder(folder, MODEL_FILES) as stage:
        save_model(stage, manifest, networks)
        for file, text in papers.items():
            write_text(stage / file, text)
    return report
