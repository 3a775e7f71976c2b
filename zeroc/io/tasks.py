"""One background for all the grids of an ARC task."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from zeroc.io.image import SURE_BACKGROUND, Numbers, Read


def task_background(grids: list[np.ndarray]) -> tuple[int, str]:
    """Choose the colour that fills most of a task's inputs; or else black, if most have it; or else the commonest.

    Also return a warning, if the choice is doubtful.
    """
    shares: Counter[int] = Counter()
    filling = set()
    for grid in grids:
        colours, counts = np.unique(grid, return_counts=True)
        shares.update(dict(zip(map(int, colours), counts / grid.size / len(grids), strict=True)))
        filling |= set(map(int, colours[counts >= SURE_BACKGROUND * grid.size]))
    commonest = max(sorted(shares), key=shares.__getitem__)
    black = 2 * sum((grid == 0).any() for grid in grids) > len(grids)
    chosen = 0 if black and shares[commonest] < SURE_BACKGROUND else commonest
    if others := sorted(filling - {chosen}):
        doubt = f"but colour {others[0]} fills most of an input"
    else:
        doubt = f"which fills only {shares[chosen]:.0%} of its inputs" if chosen and not filling else ""
    return chosen, doubt and f"the task's background is colour {chosen}, {doubt}; set --background if it is wrong"


def on_one_background(grids: list[Read]) -> Iterator[Read]:
    """Only the inputs decide, so that a task reads the same with its answers and without them."""
    read = [each for each in grids if isinstance(each, Numbers) and np.isfinite(each.array).all()]
    inputs = [each.array for each in read if not each.source.endswith(".output")]
    if not inputs:
        return iter(grids)
    background, doubt = task_background(inputs)
    return (
        replace(each, background=background, doubt=doubt * (each is read[0])) if isinstance(each, Numbers) else each
        for each in grids
    )
