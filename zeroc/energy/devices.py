"""Where networks run."""

import torch

from zeroc.errors import ModelError, UsageError


def choose_device(name: str) -> torch.device:
    """Turn auto, cpu or cuda into a device."""
    if name not in ("auto", "cpu", "cuda"):
        raise UsageError(f'unknown device "{name}"; use auto, cpu or cuda')
    if name == "cuda" and not torch.cuda.is_available():
        raise ModelError("--device cuda: torch sees no GPU here; use --device cpu")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")
