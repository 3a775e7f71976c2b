"""CLEVR's table and objects, as Mitsuba's shapes."""

import atexit
import shutil
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from zeroc.core.settings import Span
from zeroc.data.renderer import load_mitsuba, rgb
from zeroc.domains.clevr.world import BEHIND, Thing

_PALETTE = {
    "gray": (87, 87, 87),
    "red": (173, 35, 35),
    "blue": (42, 75, 215),
    "green": (29, 105, 20),
    "brown": (129, 74, 25),
    "purple": (129, 38, 192),
    "cyan": (41, 208, 208),
    "yellow": (255, 238, 51),
}
_BEVELS = {"cube": (0.08, 0.12, 0.16), "cylinder": (0.03, 0.05, 0.08)}
_QUARTER = np.linspace(0, 90, 4)


def colour_of(thing: Thing) -> np.ndarray:
    """Return an object's colour in CLEVR's palette, from 0 to 1."""
    return np.array(_PALETTE[thing["color"]]) / 255


def _bevelled(shape: str, bevel: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the (rings, points, 3) points and normals of a unit cube or cylinder: a small sphere, pulled apart."""
    if shape == "cube":
        turn = np.radians(np.concatenate([_QUARTER + 90 * quarter for quarter in range(4)]))
        outward = np.repeat([[1, 1], [-1, 1], [-1, -1], [1, -1]], len(_QUARTER), 0)
    else:
        turn = np.radians(np.arange(32) * 11.25)
        outward = np.stack([np.cos(turn), np.sin(turn)], 1)
    polar = np.radians([*_QUARTER, *(_QUARTER + 90)])[:, None]
    upward = np.repeat([1.0, -1.0], len(_QUARTER))[:, None]
    normal = np.dstack(np.broadcast_arrays(np.sin(polar) * np.cos(turn), np.sin(polar) * np.sin(turn), np.cos(polar)))
    shift = np.dstack(np.broadcast_arrays(*outward.T, upward))
    return (1 - bevel) * shift + bevel * normal, normal


@cache
def _mesh_file(shape: str, bevel: float) -> str:
    """Write a cube or a cylinder as an OBJ file, which lasts as long as the process."""
    points, normals = _bevelled(shape, bevel)
    lines = [f"v {x:.5f} {y:.5f} {z:.5f}" for x, y, z in points.reshape(-1, 3)]
    lines += [f"vn {x:.5f} {y:.5f} {z:.5f}" for x, y, z in normals.reshape(-1, 3)]
    index = 1 + np.arange(points.size // 3).reshape(points.shape[:2])
    after = np.roll(index, -1, 1)
    sides = np.stack([index[:-1], index[1:], after[1:], after[:-1]], -1).reshape(-1, 4)
    for first, *rest in [*sides, index[0], index[-1, ::-1]]:
        for second, third in zip(rest, rest[1:], strict=False):
            lines.append(f"f {first}//{first} {second}//{second} {third}//{third}")
    folder = tempfile.mkdtemp(prefix="zeroc-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    path = Path(folder) / f"{shape}.obj"
    path.write_text("\n".join(lines) + "\n")
    return str(path)


def _material(thing: Thing, roughness: Span, rng: np.random.Generator) -> dict[str, Any]:
    colour = colour_of(thing)
    if thing["material"] != "metal":
        return {"type": "diffuse", "reflectance": rgb(colour * rng.uniform(0.55, 0.9) + rng.uniform(0, 0.02))}
    gloss = {"type": "roughconductor", "distribution": "ggx", "specular_reflectance": rgb(colour * rng.uniform(0.8, 1))}
    # Rays bounce off the sharp coat, which weighs more. The broad one only adds its highlights.
    return {
        "type": "blendbsdf",
        "weight": rng.uniform(0.05, 0.3),
        "sharp": gloss | {"alpha": rng.uniform(*roughness)},
        "broad": gloss | {"alpha": rng.uniform(0.15, 0.35)},
    }


def shapes_of(things: Sequence[Thing], roughness: Span, rng: np.random.Generator) -> list[Any]:
    """Return a shape for each object, and then the table and the backdrop."""
    mitsuba = load_mitsuba()
    transform = mitsuba.ScalarTransform4f
    grey = {"type": "diffuse", "reflectance": rgb(rng.uniform(0.45, 0.58))}
    # The tops of metal objects reflect the backdrop, which leans away.
    backdrop = transform().look_at([*(rng.uniform(11, 15) * BEHIND), 0], [0, 0, rng.uniform(4, 14)], [0, 0, 1])
    shapes = []
    for thing in things:
        kind, centre = thing["shape"], thing["3d_coords"]
        place = transform().translate(centre).rotate([0, 0, 1], thing["rotation"]).scale(centre[2])
        shape = {"type": kind, "to_world": place}
        if kind in _BEVELS:
            shape |= {"type": "obj", "filename": _mesh_file(kind, rng.choice(_BEVELS[kind]))}
        shapes.append(shape | {"bsdf": _material(thing, roughness, rng)})
    shapes.append({"type": "rectangle", "to_world": transform().scale(60), "bsdf": grey})
    shapes.append({"type": "rectangle", "to_world": backdrop.scale([60, 40, 1]), "bsdf": grey})
    return [mitsuba.load_dict(shape) for shape in shapes]
