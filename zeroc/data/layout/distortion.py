"""Checking that a drawn concept has survived the pen or the camera."""

from collections.abc import Callable

import numpy as np

from zeroc.concepts.plan import Plan
from zeroc.core.errors import UndrawableError
from zeroc.core.examples import Example
from zeroc.domains.boxes.definitions import BOX_RELATIONS
from zeroc.domains.lines.geometry import box_of


def _seen_to_hold(plan: Plan, example: Example) -> bool:
    """Tell whether the words for boxes hold of the parts' masks."""
    masks = [part.mask for part in example.parts]
    for _, word, operands in plan.terms:
        if word.name not in BOX_RELATIONS:
            continue
        points = [np.argwhere(np.any(masks[own.start : own.stop], 0)) for own in operands]
        if not all(map(len, points)):
            return False
        if bool(BOX_RELATIONS[word.name](*map(box_of, points))) == word.negated:
            return False
    return True


def first_that_holds(make: Callable[[], tuple[Plan | None, Example]]) -> Example:
    """Draw examples until one shows its concept, or shows none."""
    for _ in range(30):
        plan, example = make()
        if plan is None or _seen_to_hold(plan, example):
            return example
    raise UndrawableError(str(example.concept), "its relations between boxes do not survive the pen or the camera")
