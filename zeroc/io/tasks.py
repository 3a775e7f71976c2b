"""The backgrounds of the grids of an ARC task."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from zeroc.io.background import task_backgrounds
from zeroc.io.image import Numbers, Read


def with_backgrounds(grids: list[Read]) -> Iterator[Read]:
    """Only the inputs decide, so that a task reads the same with its answers and without. An output has its input's."""
    read = [each for each in grids if isinstance(each, Numbers) and np.isfinite(each.array).all()]
    inputs = {each.source.removesuffix(".input"): each.array for each in read if not each.source.endswith(".output")}
    chosen = dict(zip(inputs, task_backgrounds(list(inputs.values())), strict=True)) if inputs else {}
    for each in grids:
        pair = each.source.removesuffix(".input").removesuffix(".output")
        yield replace(each, background=chosen.get(pair)) if isinstance(each, Numbers) else each
