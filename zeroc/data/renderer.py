"""The renderer that every generator of pictures uses. It needs Mitsuba, which is an extra.

Nothing is left to chance: a ray goes through the middle of its pixel, and each lamp is a point with a pass of its own.
"""

from collections.abc import Sequence
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from zeroc.core.errors import UsageError
from zeroc.core.solid import Mesh
from zeroc.data.camera import Camera

#: The rows and the columns of a part of a picture, or nothing for all of it.
Crop = Sequence[slice]


class Lamp(NamedTuple):
    """A point of light, with one power or with three."""

    position: np.ndarray
    power: np.ndarray | float

    @classmethod
    def lighting(cls, target: np.ndarray, position: np.ndarray) -> "Lamp":
        """Make the white lamp that gives 1 to a white surface at ``target`` that faces it: its power is pi r^2."""
        way = position - target
        return cls(position, float(np.pi * way @ way))


class Hits(NamedTuple):
    """What each ray met: the number of a mesh or -1, the point, its normal, and the lamp's light there on white."""

    mesh: np.ndarray
    point: np.ndarray
    normal: np.ndarray
    light: np.ndarray


def load_mitsuba() -> ModuleType:
    """Import Mitsuba, or say how to install it."""
    try:
        import drjit
        import mitsuba
    except ImportError as error:
        raise UsageError('rendering needs Mitsuba: install the extra with pip install ".[render]"') from error
    mitsuba.set_variant("scalar_rgb")
    drjit.set_thread_count(1)  # Frames this small leave further threads spinning.
    return mitsuba


def rgb(colour: np.ndarray | float) -> dict[str, Any]:
    """Spell a colour or a grey as Mitsuba does."""
    return {"type": "rgb", "value": np.broadcast_to(colour, 3).tolist()}


class Tracer:
    """Some of Mitsuba's shapes, under lamps and before a camera. Each method takes the whole picture's size."""

    def __init__(self, shapes: Sequence[Any], lamps: Sequence[Lamp], camera: Camera) -> None:
        self._mitsuba = load_mitsuba()
        self._shapes, self._camera = shapes, camera
        self._scenes = [self._lit_by(lamp) for lamp in lamps]

    def layers(self, integrator: dict[str, Any], size: Sequence[int], crop: Crop = ()) -> np.ndarray:
        """Return the (height, width, channels) that one of Mitsuba's integrators gives under the first lamp."""
        return self._passes(self._scenes[:1], integrator, size, crop)[0]

    def masks(self, size: Sequence[int], crop: Crop = ()) -> tuple[np.ndarray, np.ndarray]:
        """Return the (shapes, height, width) pixels that show each shape, and the (height, width, 3) normals."""
        layers = self.layers({"type": "aov", "aovs": "n:sh_normal,i:shape_index"}, size, crop)
        order = self._scenes[0].shapes()
        numbers = np.array([1 + order.index(shape) for shape in self._shapes])
        return layers[..., -1].round() == numbers[:, None, None], layers[..., -4:-1]

    def light(self, size: Sequence[int], crop: Crop = (), bounces: int = 0) -> np.ndarray:
        """Return the (lamps, height, width, 3) light. A ray bounces as off a mirror."""
        return self._passes(self._scenes, {"type": "path", "max_depth": 2 + bounces}, size, crop)

    def _lit_by(self, lamp: Lamp) -> Any:
        scene = {f"shape{number}": shape for number, shape in enumerate(self._shapes)}
        scene["lamp"] = {"type": "point", "position": lamp.position.tolist(), "intensity": rgb(lamp.power)}
        # From 3.7, Mitsuba would merge meshes, and so lose their numbers.
        unmerged = {} if self._mitsuba.MI_VERSION.startswith("3.6.") else {"optimize": False}
        return self._mitsuba.load_dict({"type": "scene", **scene}, parallel=False, **unmerged)

    def _sensor(self, size: Sequence[int], crop: Crop) -> Any:
        film = {"type": "hdrfilm", "height": size[0], "width": size[1], "rfilter": {"type": "box"}}
        for axis, side, span in zip("yx", ("height", "width"), crop, strict=False):
            film[f"crop_offset_{axis}"] = int(span.start)
            film[f"crop_{side}"] = int(span.stop - span.start)
        eye, target, up, tangent = self._camera
        sensor = {
            "type": "perspective",
            "fov": float(2 * np.degrees(np.arctan(tangent))),
            "far_clip": 1e6,
            "to_world": self._mitsuba.ScalarTransform4f().look_at(eye.tolist(), target.tolist(), up.tolist()),
            "sampler": {"type": "stratified", "sample_count": 1, "jitter": False},
            "film": film,
        }
        return self._mitsuba.load_dict(sensor, parallel=False)

    def _passes(self, scenes: Sequence[Any], integrator: dict[str, Any], size: Sequence[int], crop: Crop) -> np.ndarray:
        sensor = self._sensor(size, crop)
        loaded = self._mitsuba.load_dict(integrator, parallel=False)
        return np.stack([np.array(self._mitsuba.render(scene, sensor=sensor, integrator=loaded)) for scene in scenes])


def _white(meshes: Sequence[Mesh]) -> Any:
    """Join meshes into one matt white shape, which is much quicker to load. Shading is smooth at a shared vertex."""
    mitsuba = load_mitsuba()
    vertices, triangles = Mesh.joined(meshes)
    finish = mitsuba.Properties()
    finish["bsdf"] = mitsuba.load_dict({"type": "twosided", "side": {"type": "diffuse", "reflectance": 1.0}})
    shape = mitsuba.Mesh("all", len(vertices), len(triangles), finish, has_vertex_normals=True)
    arrays = mitsuba.traverse(shape)
    arrays["vertex_positions"] = vertices.astype(np.float32).ravel()
    arrays["faces"] = triangles.astype(np.uint32).ravel()
    arrays.update()
    return shape


def hits_on(meshes: Sequence[Mesh], lamp: Lamp, camera: Camera, side: int) -> Hits:
    """Send a ray through each pixel of a square picture, row by row. The caller paints what they meet."""
    if not meshes:
        nothing = np.zeros((side * side, 3), np.float32)
        return Hits(np.full(side * side, -1), nothing, nothing, nothing[:, 0])
    direct = {"type": "direct", "bsdf_samples": 0}
    integrator = {"type": "aov", "aovs": "p:position,n:sh_normal,i:prim_index", "light": direct}
    layers = Tracer([_white(meshes)], [lamp], camera).layers(integrator, (side, side)).reshape(side * side, -1)
    point = layers[:, -7:-4]
    normal = layers[:, -4:-1]
    triangle = layers[:, -1].round()
    number = np.searchsorted(np.cumsum([len(mesh.triangles) for mesh in meshes]), triangle, "right")
    # A ray that meets nothing has no normal.
    facing = np.sign(np.einsum("pk,pk->p", normal, camera.eye.astype(np.float32) - point))
    return Hits(np.where(facing != 0, number, -1), point, normal * facing[:, None], layers[:, 0])


def pooled(samples: np.ndarray, rays: int) -> np.ndarray:
    """Average the ``rays`` x ``rays`` samples of each pixel, in (height, width, ...)."""
    total = np.zeros_like(samples[::rays, ::rays], np.result_type(samples, np.float32))
    for row, column in np.ndindex(rays, rays):
        total += samples[row::rays, column::rays]
    return total / rays**2


def quantised(picture: np.ndarray) -> np.ndarray:
    """Round levels from 0 to 255 to bytes."""
    return picture.round().clip(0, 255).astype(np.uint8)
