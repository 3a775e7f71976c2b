"""``zeroc learn``: a new model folder that knows one more word. The base's own weights are never touched."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from zeroc.energy.folders import save_model
from zeroc.energy.manifest import Calibration, find_folder, is_exact
from zeroc.energy.networks import Networks
from zeroc.energy.taught import SYMMETRIC
from zeroc.errors import UsageError
from zeroc.files import write_text
from zeroc.inference.learned import LearnedModel
from zeroc.inference.loading import load_model
from zeroc.inference.model import Background
from zeroc.reasoning.program import RESERVED
from zeroc.teaching.examples import Shown, read_examples
from zeroc.teaching.primitives import Pupil
from zeroc.teaching.relations import teach_relation
from zeroc.vocabulary import TAUGHT_HEAD, Predicate, key

FEWEST = 5
#: Below this held-out quality, a word is reported as needing more examples.
_ENOUGH = 0.8


@dataclass(frozen=True)
class Report:
    """How well the new word does on examples that it was not trained on."""

    summary: str
    too_few: bool


def _base(name: str, base: str | Path, device: str) -> LearnedModel:
    model = load_model(base, device)
    if is_exact(base) or not isinstance(model, LearnedModel) or model.manifest.framing.kind == "scene":
        raise UsageError(f"--base {base}: only a learned model of grids, drawings or extruded shapes can be taught")
    if not re.fullmatch(r"[^\W\d_][\w-]{0,63}", name) or key(name) in RESERVED:
        raise UsageError(f'"{name}" cannot name a word; use letters, digits and _, and no word of the program language')
    if key(name) in model.vocabulary.predicates:
        raise UsageError(f'{model.name} already knows "{name}"; choose another name')
    return model


def _held_out(examples: list[Shown], seed: int) -> tuple[list[Shown], list[Shown]]:
    """Split off a fifth of the images that have masks."""
    marked = np.random.default_rng(seed).permutation([n for n, one in enumerate(examples) if one.masks])
    if len(marked) < 2:
        raise UsageError("all the masks are in one image, so none can be held out; spread them over two or more")
    apart = set(marked[: max(1, len(marked) // 5)].tolist())
    return [one for n, one in enumerate(examples) if n not in apart], [examples[n] for n in sorted(apart)]


def learn(
    name: str,
    examples: Path,
    base: str | Path,
    folder: Path,
    *,
    upright: bool = False,
    steps: int | None = None,
    background: Background = None,
    seed: int = 0,
    device: str = "auto",
    progress: bool = True,
) -> Report:
    """Teach a primitive or a relation, whichever the examples show, and write the model to ``folder``."""
    model = _base(name, base, device)
    shown = read_examples(examples, model, background)
    related = shown[0].related
    count = sum(one.holds if related else len(one.masks) for one in shown)
    if count < FEWEST:
        raise UsageError(
            f"{examples}: too few examples: there are {count}, and a word needs {FEWEST}; 10 to 20 do better"
        )
    if related:
        weights, groups, passed, fooled = teach_relation(shown, upright, seed)
        word = Predicate(name, 2, SYMMETRIC.issuperset(groups), head=TAUGHT_HEAD)
        taught = {"weight": -torch.tensor(weights[None, :-1]), "bias": -torch.tensor(weights[-1:])}
        calibration = Calibration(temperature=0.125)
        shares = f"{passed:.0%} of held-out examples and {fooled:.0%} of chance pairs"
        report = Report(f"it reads {' and '.join(groups)}, and holds of {shares}", passed < _ENOUGH or fooled > _ENOUGH)
    else:
        pupil, (studied, apart) = Pupil(model, name, upright, seed, steps), _held_out(shown, seed)
        pupil.study(studied, 0.7, device, progress)
        quality = pupil.f1(apart)
        pupil.study(shown, 0.3, device, progress)
        word, calibration = Predicate(name, proposes=True, head=TAUGHT_HEAD), pupil.calibration
        taught = pupil.networks.state_dict()
        report = Report(
            f"F1 {quality:.2f} on {len(apart)} held-out image(s), before it was trained on those too", quality < _ENOUGH
        )
    known = model.manifest
    manifest = known.model_copy(
        update={
            "name": folder.resolve().name,
            "vocabulary": (*known.vocabulary, word),
            "calibration": known.calibration | {name: calibration},
        }
    )
    with torch.random.fork_rng(devices=[]):
        networks = Networks(manifest)
    networks.load_state_dict(model.networks.state_dict(), strict=False)
    networks.taught[-1].load_state_dict(taught)
    origin = find_folder(base)
    papers = {
        file: (origin / file).read_text(encoding="utf-8")
        for file in ("card.md", "recipe.yaml")
        if (origin / file).is_file()
    }
    papers["card.md"] = (
        f"# {manifest.name}\n\n{known.name}, taught `{name}` from {count} examples in {examples.name}: "
        f"{report.summary}.\n\n#{papers.get('card.md', '')}"
    )
    save_model(folder, manifest, networks)
    for file, text in papers.items():
        write_text(folder / file, text)
    return report
