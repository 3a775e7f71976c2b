"""Where strokes join, as their cells show it. Whether they do is for a model's words to say."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from zeroc.core.scene import Scene

#: Two joints on a stroke are at one place if they are nearer than this share of its extent.
_ONE_PLACE = 1 / 3


def points_of(scene: "Scene", operand: int) -> np.ndarray:
    """Return an operand's cells as complex points."""
    return scene.field.cells.position[scene.members[operand], :2] @ np.array([1, 1j])


def joint_on(scene: "Scene", stroke: int, other: int) -> complex:
    """Return the middle of those of a stroke's cells that are nearest to another."""
    own = points_of(scene, stroke)
    gaps = np.abs(own[:, None] - points_of(scene, other)).min(1)
    return complex(own[gaps <= gaps.min()].mean())


def at_one_place(scene: "Scene", stroke: int, others: list[int]) -> np.ndarray:
    """Return (others, others): whether two of them join a stroke at the same place."""
    own = points_of(scene, stroke)
    joints = np.array([joint_on(scene, stroke, other) for other in others])
    extent = np.hypot(np.ptp(own.real), np.ptp(own.imag))
    return np.abs(joints[:, None] - joints) < _ONE_PLACE * extent


def turns_left(scene: "Scene", stroke: int, following: int) -> bool:
    """Tell which way one turns in going along a stroke, through their joint, and on along the following one."""
    before = joint_on(scene, stroke, following) - points_of(scene, stroke).mean()
    after = points_of(scene, following).mean() - joint_on(scene, following, stroke)
    return bool((before.conjugate() * after).imag > 0)
