"""What a model with word vectors starts from: a base model's weights, and the vectors of its words."""

from typing import Any

import torch

from zeroc.energy.folders import load_networks
from zeroc.energy.lexicon import word_vectors
from zeroc.energy.manifest import find_folder, read_manifest
from zeroc.energy.networks import Networks
from zeroc.errors import UsageError
from zeroc.training.glossary import fit_glossary, glossary
from zeroc.training.recipe import Recipe


def take_from_base(recipe: Recipe, networks: Networks) -> dict[str, Any] | None:
    """Copy the base's weights into ``networks``, and return its calibration; or None if there is no base."""
    if recipe.base is None or recipe.questions is None:
        return None
    base, own, lexicon = read_manifest(recipe.base), recipe.manifest(), recipe.questions.lexicon
    keeps_words = not recipe.questions.steps
    if (
        base.lexicon is None
        or (base.architecture, base.framing, base.vocabulary) != (own.architecture, own.framing, own.vocabulary)
        or (keeps_words and base.lexicon.colour_apart != lexicon.colour_apart)
    ):
        raise UsageError(f"base: {recipe.base} has another architecture, framing or vocabulary than this recipe")
    weights = load_networks(find_folder(recipe.base), base, torch.device("cpu")).state_dict()
    same_vectors = (base.lexicon.source, base.lexicon.size) == (lexicon.source, lexicon.size)

    def wanted(name: str) -> bool:
        if name in ("reader.vectors", "reader.likeness"):
            return same_vectors
        return keeps_words or not name.startswith("reader.")

    networks.load_state_dict({name: weight for name, weight in weights.items() if wanted(name)}, strict=False)
    return {"calibration": base.calibration, "slack": base.slack}


def set_vectors(recipe: Recipe, networks: Networks) -> None:
    """Fetch the vocabulary's vectors and fit the glossary, unless a base has supplied them."""
    reader, manifest = networks.reader, recipe.manifest()
    if reader is None or manifest.lexicon is None:
        return
    if not reader.vectors.any():
        source = manifest.lexicon.source
        vectors = word_vectors(source, [word.name for word in manifest.read_words])
        if vectors.shape[1] != manifest.lexicon.size:
            raise UsageError(f"{source} has vectors of size {vectors.shape[1]}; set the lexicon's size to that")
        reader.vectors.copy_(vectors)
    if reader.likeness is not None and not reader.likeness.any():
        fit_glossary(reader, manifest, glossary())
