"""Rules that know no concept. They show how much of an IoU comes for free."""

import numpy as np

from zeroc.energy.framing import frame_grid


def trivial_masks(grid: np.ndarray, background: int | None) -> dict[str, np.ndarray]:
    """Return all the foreground, and its largest region of one colour."""
    frame = frame_grid(grid, background)
    region = np.append(frame.cells.region, -1)[frame.owner]
    return {
        "all foreground": region >= 0,
        "largest component": (region >= 0) & (region == np.append(frame.cells.sizes, 0).argmax()),
    }
