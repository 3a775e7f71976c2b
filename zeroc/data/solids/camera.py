"""A camera, and the rays that Mitsuba traces through it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from zeroc.data.renderer import load_mitsuba


def unit(vector: np.ndarray) -> np.ndarray:
    """Scale (..., 3) vectors to length 1."""
    return vector / (np.sqrt((vector**2).sum(-1, keepdims=True)) + 1e-12)


class Hits(NamedTuple):
    """What each ray met: the number of a mesh or -1, the point, its normal, and the lamp's light there on white."""

    mesh: np.ndarray
    point: np.ndarray
    normal: np.ndarray
    light: np.ndarray


class Camera(NamedTuple):
    """A pinhole with a square picture."""

    eye: np.ndarray
    #: The picture's right and down, and the way that it looks.
    axes: np.ndarray
    #: The tangent of half its field of view.
    tangent: float

    @classmethod
    def aimed(cls, points: np.ndarray, back: np.ndarray, up: np.ndarray, distance: float, margin: float) -> "Camera":
        """Look at some points from ``distance`` times their extent, and see ``margin`` times as much as they fill."""
        right = unit(np.cross(up, back))
        axes = np.stack([right, np.cross(right, back), -back])
        own = points @ axes.T
        eye = (own.min(0) + own.max(0)) / 2 @ axes + distance * np.ptp(own, axis=0).max() * back
        seen = (points - eye) @ axes.T
        return cls(eye, axes, float(margin * np.abs(seen[:, :2] / seen[:, 2:]).max()))

    def project(self, points: np.ndarray, size: int) -> np.ndarray:
        """Return where (..., 3) points appear, as x + iy with whole numbers at the centres of pixels."""
        seen = (points - self.eye) @ self.axes.T
        return size / 2 * (seen[..., :2] @ [1, 1j] / (seen[..., 2] * self.tangent) + 1 + 1j) - 0.5 - 0.5j

    def trace(self, meshes: Sequence[tuple[np.ndarray, np.ndarray]], lamp: np.ndarray, size: int) -> Hits:
        """Send a ray through each pixel. The lamp gives 1 to a surface at the origin that faces it."""
        mi = load_mitsuba()
        firsts = np.cumsum([0, *(len(vertices) for vertices, _ in meshes)])
        faces = np.concatenate([own + first for (_, own), first in zip(meshes, firsts, strict=False)])
        white = mi.Properties()
        white["bsdf"] = mi.load_dict({"type": "twosided", "side": {"type": "diffuse", "reflectance": 1.0}})
        mesh = mi.Mesh("all", int(firsts[-1]), len(faces), white, has_vertex_normals=True)
        arrays = mi.traverse(mesh)
        arrays["vertex_positions"] = np.concatenate([vertices for vertices, _ in meshes]).astype(np.float32).ravel()
        arrays["faces"] = faces.astype(np.uint32).ravel()
        arrays.update()
        pose = (each.tolist() for each in (self.eye, self.eye + self.axes[2], -self.axes[1]))
        scene = {
            "type": "scene",
            "integrator": {
                "type": "aov",
                "aovs": "p:position,n:sh_normal,i:prim_index",
                "light": {"type": "direct", "bsdf_samples": 0},
            },
            "camera": {
                "type": "perspective",
                "fov": float(2 * np.degrees(np.arctan(self.tangent))),
                "far_clip": 1e6,
                "to_world": mi.ScalarTransform4f().look_at(*pose),
                "sampler": {"type": "stratified", "sample_count": 1, "jitter": False},
                "film": {"type": "hdrfilm", "width": size, "height": size, "rfilter": {"type": "box"}},
            },
            "lamp": {"type": "point", "position": lamp.tolist(), "intensity": float(np.pi * lamp @ lamp)},
            "mesh": mesh,
        }
        layers = np.array(mi.render(mi.load_dict(scene, parallel=False))).reshape(size * size, -1)
        point, normal = layers[:, -7:-4], layers[:, -4:-1]
        number = np.searchsorted(np.cumsum([len(own) for _, own in meshes]), layers[:, -1].round(), "right")
        facing = np.sign(np.einsum("pk,pk->p", normal, self.eye.astype(np.float32) - point))
        return Hits(np.where(facing != 0, number, -1), point, normal * facing[:, None], layers[:, 0])
