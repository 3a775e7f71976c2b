"""What a model starts from: a base model's weights, and the vectors of its words."""

from collections import Counter
from typing import Any, cast

import numpy as np
import torch
from torch.nn import functional as F

from zeroc.core.errors import UsageError
from zeroc.core.examples import Questioned
from zeroc.energy.lexicon import word_vectors
from zeroc.energy.manifest import Manifest
from zeroc.energy.networks import Networks
from zeroc.energy.reader import WordReader
from zeroc.io.manifests import find_folder, read_manifest
from zeroc.io.weights import load_networks
from zeroc.training.recipe import Recipe
from zeroc.training.regression import logistic


def take_from_base(recipe: Recipe, networks: Networks) -> dict[str, Any] | None:
    """Copy the base's weights into ``networks``, and return its calibration; or None if there is no base."""
    if recipe.base is None or recipe.questions is None:
        return None
    base = read_manifest(recipe.base)
    own = recipe.manifest()
    lexicon = recipe.questions.lexicon
    keeps_words = not recipe.questions.steps
    if (
        base.lexicon is None
        or (base.architecture, base.domain, base.predicates) != (own.architecture, own.domain, own.predicates)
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


def fit_glossary(reader: WordReader, manifest: Manifest, entries: dict[str, str], decay: float = 1e-4) -> None:
    """Fit a softmax from word vectors to the model's words. Each word weighs the same, however many names it has."""
    assert manifest.lexicon is not None and reader.likeness is not None
    own = [word.name for word in manifest.read_words]
    names = [name for name, word in entries.items() if word in own]
    known = reader.vectors.cpu()
    vectors = word_vectors(manifest.lexicon.source, names, strict=False) if names else known[:0]
    found = vectors.any(1).tolist()
    labels = [own.index(entries[name]) for name, has_vector in zip(names, found, strict=True) if has_vector]
    counts = Counter(labels)
    inputs = F.normalize(torch.cat([vectors[found], known])).numpy()
    share = np.array([1 / counts[label] for label in labels] + [0.25] * len(own)) / len(own)
    weights = logistic(inputs, np.array(labels + list(range(len(own)))), share, decay, bias=False)[0]
    reader.likeness.copy_(torch.from_numpy(weights.T))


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
        fit_glossary(reader, manifest, cast(Questioned, recipe.data).glossary())


def start_from_base(recipe: Recipe, networks: Networks) -> None:
    """Copy the base's energies into ``networks``, and its finder if both have one."""
    if recipe.base is None or recipe.questions is not None:
        return
    base, own = read_manifest(recipe.base), recipe.manifest()
    known = load_networks(find_folder(recipe.base), base, torch.device("cpu"))
    # Coarse energies are apart from the rest, so either model may lack them.
    coarse = base.architecture.coarse if base.architecture.coarse * own.architecture.coarse else own.architecture.coarse
    theirs = (
        type(known),
        base.architecture.model_copy(update={"coarse": coarse}),
        base.domain.planes,
        base.trained_words,
    )
    if theirs != (type(networks), own.architecture, own.domain.planes, own.trained_words):
        raise UsageError(f"base: {recipe.base} has another architecture or vocabulary than this recipe")
    networks.load_state_dict(known.state_dict(), strict=False)
