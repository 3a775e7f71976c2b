"""``zeroc learn``: a new model folder that knows one more word. The base's own weights are never touched."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from zeroc import registry
from zeroc.core.domain import Background
from zeroc.core.examples import MarkedImage
from zeroc.energy.devices import DeviceLike
from zeroc.energy.manifest import Calibration
from zeroc.energy.model import LearnedModel
from zeroc.energy.networks import networks_of
from zeroc.energy.taught import SYMMETRIC
from zeroc.errors import UsageError
from zeroc.files import write_text
from zeroc.io.models import ModelLike, own_model
from zeroc.io.weights import save_model
from zeroc.names import check_new_name, key
from zeroc.training.teaching.examples import read_examples
from zeroc.training.teaching.primitives import PrimitiveTrainer
from zeroc.training.teaching.relations import teach_relation

FEWEST = 5
#: Below this held-out quality, a word is reported as needing more examples.
_ENOUGH = 0.8


@dataclass(frozen=True)
class Report:
    """How well the new word does on examples that it was not trained on."""

    summary: str
    too_few: bool


def _base(name: str, base: ModelLike, device: DeviceLike) -> LearnedModel:
    model = own_model(base, device)
    if not isinstance(model, LearnedModel) or model.domain.teaching() is None:
        raise UsageError(
            f"--base {base}: only a learned model of a domain that teaches can be taught; docs/teaching.md lists them"
        )
    check_new_name(name)
    if key(name) in model.vocabulary.predicates:
        raise UsageError(f'{model.name} already knows "{name}"; choose another name')
    return model


def _held_out(examples: list[MarkedImage], seed: int) -> tuple[list[MarkedImage], list[MarkedImage]]:
    """Split off a fifth of the images that have masks."""
    marked = np.random.default_rng(seed).permutation([n for n, one in enumerate(examples) if one.masks])
    if len(marked) < 2:
        raise UsageError("all the masks are in one image, so none can be held out; spread them over two or more")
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
    marked_images = read_examples(examples, model, background)
    related, source = marked_images[0].related, examples if isinstance(examples, Path) else Path("memory")
    count = sum(one.holds if related else len(one.masks) for one in marked_images)
    if count < FEWEST:
        raise UsageError(
            f"{source}: too few examples: there are {count}, and a word needs {FEWEST}; 10 to 20 do better"
        )
    if related:
        weights, groups, passed, fooled = teach_relation(marked_images, upright, seed)
        word = registry.new_word(name, 2, symmetric=SYMMETRIC.issuperset(groups))
        taught = {"weight": -torch.tensor(weights[None, :-1]), "bias": -torch.tensor(weights[-1:])}
        calibration = Calibration(temperature=0.125)
        shares = f"{passed:.0%} of held-out examples and {fooled:.0%} of chance pairs"
        report = Report(f"it reads {' and '.join(groups)}, and holds of {shares}", passed < _ENOUGH or fooled > _ENOUGH)
    else:
        trainer, (seen, apart) = PrimitiveTrainer(model, name, upright, seed, steps), _held_out(marked_images, seed)
        trainer.train(seen, 0.7, device, progress)
        quality = trainer.f1(apart)
        trainer.train(marked_images, 0.3, device, progress)
        word, calibration = registry.new_word(name, 1, proposes=True), trainer.calibration
        taught = trainer.networks.state_dict()
        report = Report(
            f"F1 {quality:.2f} on {len(apart)} held-out image(s), before it was trained on those too", quality < _ENOUGH
        )
    known = model.manifest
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
    save_model(folder, manifest, networks)
    for file, text in papers.items():
        write_text(folder / file, text)
    return report
