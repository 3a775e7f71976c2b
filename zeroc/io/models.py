"""Loading a model by name or from a folder."""

import copy
import os
from collections.abc import Hashable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from zeroc.core import plugins, registry
from zeroc.core.errors import of_type
from zeroc.core.model import Model
from zeroc.energy.devices import DeviceLike, choose_device, device_name
from zeroc.io.manifests import built_model, find_folder, has_no_folder, models_that_know, read_manifest

ModelLike = Model | str | Path


@lru_cache(maxsize=8)
def _load(folder: Path, device: str, _stamp: Hashable) -> Model:
    from zeroc.io.weights import load_networks
    from zeroc.propose.model import LearnedModel

    manifest = read_manifest(folder)
    model = LearnedModel(manifest, load_networks(folder, manifest, choose_device(device)), folder)
    model.vocabulary = replace(model.vocabulary, elsewhere=models_that_know)
    return model


def checked_model(model: Any) -> ModelLike:
    """Check the type of ``model=``."""
    of_type("model", model, Model | str | os.PathLike, "a name, a folder or a Model")
    return model if isinstance(model, Model | str) else Path(model)


def own_model(model: ModelLike, device: DeviceLike = "auto") -> Model:
    """Load a model without the predicates of plug-ins."""
    model, device = checked_model(model), device_name(device)
    if isinstance(model, Model):
        return model
    if has_no_folder(model):
        if device not in ("auto", "cpu"):
            choose_device(device)
        built = copy.copy(built_model(str(model)))
        built.domain = built.domain.on(device)
        built.vocabulary = replace(built.vocabulary, elsewhere=models_that_know)
        return built
    folder = find_folder(model).absolute()
    names = sorted(name for name in os.listdir(folder) if name.endswith((".json", ".safetensors")))
    files = [os.stat(os.path.join(folder, name)) for name in names]
    stamp = tuple((file.st_mtime_ns, file.st_size) for file in files)
    loaded = _load(folder, device, stamp)
    # A domain from elsewhere may have been defined again since.
    if type(loaded.domain) is not registry.domain_named(loaded.domain.kind):
        _load.cache_clear()
        return _load(folder, device, stamp)
    return loaded


def load_model(model: ModelLike = "grid", device: DeviceLike = "auto") -> Model:
    """Return a shipped model, or the model in a folder. It is read again only if its files change."""
    own = own_model(model, device)
    added = [] if own is model else plugins.active().words_for(own.predicates)
    return own.with_predicates(*added) if added else own
