"""Saving and loading a model's networks. Weights are safetensors, so loading runs no code."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save

from zeroc.core.errors import ModelError, first_line
from zeroc.core.files import whole_file, write_text
from zeroc.energy.manifest import Manifest
from zeroc.energy.networks import Networks
from zeroc.io.storage import model_text
from zeroc.propose.family import networks_of

WEIGHTS_FILE = "weights.safetensors"


def save_model(folder: Path, manifest: Manifest, networks: Networks) -> None:
    """Write the weights, and then the manifest that makes the folder a model."""
    with whole_file(folder / WEIGHTS_FILE) as scratch:
        scratch.write_bytes(save({name: weight.cpu().contiguous() for name, weight in networks.state_dict().items()}))
    write_text(folder / "model.json", model_text(manifest))


def load_networks(folder: Path, manifest: Manifest, device: torch.device) -> Networks:
    """Load frozen networks, leaving the global random state as it was."""
    path = folder / WEIGHTS_FILE
    with torch.random.fork_rng(devices=[]):
        networks = networks_of(manifest)
    try:
        weights = load(path.read_bytes())
        networks.load_state_dict(weights)
    except (OSError, SafetensorError) as error:
        raise ModelError(f"{path}: cannot read the weights: {first_line(error)}") from error
    except RuntimeError as error:
        raise ModelError(f"{path}: the weights do not fit the architecture in model.json") from error
    if not all(torch.isfinite(weight).all() for weight in weights.values()):
        raise ModelError(f"{path}: some weights are not finite")
    return networks.to(device).requires_grad_(False).eval()
