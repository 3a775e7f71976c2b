"""Where strokes join, as their cells show it. Whether they do is for a model's words to say."""

from typing import TYPE_CHECKING

import numpy as np
import scipy

if TYPE_CHECKING:
    from zeroc.core.scene import Scene

#: Two joints on a stroke are at one place if they are nearer than this share of its extent.
_ONE_PLACE = 1 / 3


def _points_of(scene: "Scene", operand: int) -> np.ndarray:
    return scene.field.cells.position[scene.members[operand]].astype(float)


def gaps_to(scene: "Scene", stroke: int, other: int) -> np.ndarray:
    """Return how far each of a stroke's cells is from another."""
    return scipy.spatial.distance.cdist(_points_of(scene, stroke), _points_of(scene, other)).min(1)


def joint_on(scene: "Scene", stroke: int, other: int) -> np.ndarray:
    """Return the middle of those of a stroke's cells that are nearest to another."""
    gaps = gaps_to(scene, stroke, other)
    return _points_of(scene, stroke)[gaps <= gaps.min()].mean(0)


def at_one_place(scene: "Scene", stroke: int, others: list[int]) -> np.ndarray:
    """Return (others, others): whether two of them join a stroke at the same place."""
    joints = np.array([joint_on(scene, stroke, other) for other in others])
    extent = np.linalg.norm(np.ptp(_points_of(scene, stroke), axis=0))
    return scipy.spatial.distance.cdist(joints, joints) < _ONE_PLACE * extent


def _plane_of(scene: "Scene", stroke: int) -> np.ndarray:
    """Return (d, 2) the axes in which a stroke's object is seen face on."""
    cells = scene.field.cells
    if cells.position.shape[1] == 2:
        return np.eye(2)
    own = cells.position[scene.field.objects_of(scene.members[stroke][:1])]
    return np.linalg.eigh(np.cov(own.T))[1][:, -2:]


def turns_left(scene: "Scene", stroke: int, following: int) -> bool:
    """Tell which way one turns in going along a stroke, through their joint, and on along the following one."""
    before = joint_on(scene, stroke, following) - _points_of(scene, stroke).mean(0)
    after = _points_of(scene, following).mean(0) - joint_on(scene, following, stroke)
    (down, across), (next_down, next_across) = np.array([before, after]) @ _plane_of(scene, stroke)
    return bool(down * next_across > across * next_down)
