"""Naming the hardware that a figure was measured on."""

import platform
import re
import sys
from pathlib import Path

import torch

from zeroc.energy.devices import choose_device

#: The units of ``ru_maxrss`` in a megabyte.
RSS_UNIT = 2**20 if sys.platform == "darwin" else 2**10


def hardware(device: str) -> str:
    """Name the processor or GPU, and torch's version."""
    if choose_device(device).type == "cuda":
        return f"{torch.cuda.get_device_name()}, torch {torch.__version__}"
    if choose_device(device).type == "mps":
        return f"{platform.machine()} GPU, torch {torch.__version__}"
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    processor = named[1] if named else platform.machine()
    return f"{processor}, {torch.get_num_threads()} thread(s), torch {torch.__version__}"


def peak_megabytes() -> int:
    """Return the most memory that this process has held so far."""
    import resource  # Only Unix has it.

    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / RSS_UNIT)
