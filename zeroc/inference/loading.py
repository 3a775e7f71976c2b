"""Loading a model by name or from a folder."""

from functools import lru_cache
from pathlib import Path

from zeroc.energy.manifest import find_folder, is_exact, read_manifest
from zeroc.errors import UsageError
from zeroc.inference.exact import ExactModel
from zeroc.inference.model import Model

ModelLike = Model | str | Path
DEVICES = ("auto", "cpu", "cuda")


@lru_cache(maxsize=8)
def _load(folder: Path, device: str, _stamp: tuple[tuple[int, int], ...]) -> Model:
    from zeroc.energy.folders import choose_device, load_networks
    from zeroc.inference.learned import LearnedModel

    manifest = read_manifest(folder)
    return LearnedModel(manifest, load_networks(folder, manifest, choose_device(device)))


def load_model(model: ModelLike = "grid", device: str = "auto") -> Model:
    """Return a shipped model, or the model in a folder. It is read again only if its files change."""
    if device not in DEVICES:
        raise UsageError(f'unknown device "{device}"; use auto, cpu or cuda')
    if isinstance(model, Model):
        return model
    if is_exact(model):
        if device == "cuda":
            from zeroc.energy.folders import choose_device

            choose_device(device)
        return ExactModel(read_manifest(model))
    folder = find_folder(model).absolute()
    files = [path.stat() for path in sorted(folder.iterdir()) if path.suffix in (".json", ".safetensors")]
    return _load(folder, device, tuple((file.st_mtime_ns, file.st_size) for file in files))
