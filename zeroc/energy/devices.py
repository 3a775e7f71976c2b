"""Where networks run. Naming a device needs no torch."""

import re
from typing import TYPE_CHECKING, Union

from zeroc.core.errors import ModelError, UsageError

if TYPE_CHECKING:
    import torch

DeviceLike = Union[str, "torch.device"]


def device_name(device: DeviceLike) -> str:
    """Check a device, and spell it as text."""
    if not re.fullmatch(r"auto|(cpu|cuda|mps)(:\d+)?", str(device)):
        raise UsageError(f'unknown device "{device}"; use auto, cpu, cuda or mps')
    return str(device)


def choose_device(device: DeviceLike) -> "torch.device":
    """Return the device, if torch sees it. ``auto`` is a CUDA GPU if there is one, and else the CPU."""
    import torch

    name = device_name(device)
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    chosen = torch.device(name)
    if chosen.type != "cpu":
        seen = (
            torch.cuda.is_available() and torch.cuda.device_count()
            if chosen.type == "cuda"
            else torch.backends.mps.is_available()
        )
        if (chosen.index or 0) >= seen:
            raise ModelError(
                f"--device {name}: torch sees {f'only {int(seen)} GPU(s)' if seen else 'no GPU'} here; use --device cpu"
            )
    return chosen
