"""Pictures that look like CLEVR's, traced by Mitsuba with no sampling noise.

Each ray goes through its pixel's middle and bounces as off a mirror, and each lamp has a pass of its own, so nothing
is left to chance. Light that a diffuse bounce would bring is added from the normals. The bare table is smooth, so it
is traced coarsely and each object finely.
"""

import atexit
import io
import shutil
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from zeroc.data.renderer import load_mitsuba
from zeroc.domains.clevr.world import BEHIND, CAMERA, FIELD_OF_VIEW, Thing
from zeroc.domains.pictures import resample

# CLEVR's palette and lamps. A lamp is (position, power, its shadow's blur in the coarse pass); the first is the sun.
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
_LAMPS = (
    ((29.0, -16.5, 64.5), (4500.0, 4500.0, 4500.0), 2.6),
    ((6.45, -2.91, 4.26), (27.0, 24.5, 20.5), 0.6),
    ((-4.67, -4.01, 3.01), (5.5, 6.2, 7.8), 0.6),
    ((-1.17, 2.65, 5.82), (7.0, 7.0, 7.0), 0.8),
)
#: The height and width of the coarse pass.
_COARSE = (80, 120)
#: As in CLEVR, every object shows at least this share of the picture.
_LEAST_VISIBLE = 200 / (480 * 320)
_BEVELS = {"cube": (0.08, 0.12, 0.16), "cylinder": (0.03, 0.05, 0.08)}


class Studio(NamedTuple):
    """The picture's width; how far the camera and the lamps move; and the ranges of their power and of metal's blur."""

    width: int
    camera_jitter: float
    lamp_jitter: float
    power: tuple[float, float]
    roughness: tuple[float, float]


@cache
def _mesh(shape: str, bevel: float) -> str:
    """Write a unit cube or cylinder with rounded edges, by pulling the pieces of a small sphere apart."""
    pieces = 4 if shape == "cube" else 1
    polar = np.radians([*np.linspace(0, 90, 4), *np.linspace(90, 180, 4)])
    turn = np.radians(
        np.concatenate([np.linspace(0, 90, 4) + 90 * n for n in range(4)]) if pieces == 4 else np.arange(32) * 11.25
    )
    normal = np.stack(
        np.broadcast_arrays(
            np.outer(np.sin(polar), np.cos(turn)), np.outer(np.sin(polar), np.sin(turn)), np.cos(polar)[:, None]
        ),
        -1,
    )
    outward = (
        np.repeat([[1, 1], [-1, 1], [-1, -1], [1, -1]], 4, 0)
        if pieces == 4
        else np.stack([np.cos(turn), np.sin(turn)], 1)
    )
    shift = np.concatenate(
        [np.broadcast_to(outward, (8, len(turn), 2)), np.repeat([1.0, -1.0], 4 * len(turn)).reshape(8, -1, 1)], 2
    )
    point = (1 - bevel) * shift + bevel * normal
    index = 1 + np.arange(8 * len(turn)).reshape(8, -1)
    after = np.roll(index, -1, 1)
    faces = [*np.stack([index[:-1], index[1:], after[1:], after[:-1]], -1).reshape(-1, 4), index[0], index[-1, ::-1]]
    lines = [
        f"{kind} {x:.5f} {y:.5f} {z:.5f}"
        for kind, rows in (("v", point), ("vn", normal))
        for x, y, z in rows.reshape(-1, 3)
    ]
    lines += [
        "f " + " ".join(f"{n}//{n}" for n in (face[0], face[k], face[k + 1]))
        for face in faces
        for k in range(1, len(face) - 1)
    ]
    folder = tempfile.mkdtemp(prefix="zeroc-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    (path := Path(folder) / f"{shape}.obj").write_text("\n".join(lines) + "\n")
    return str(path)


def _rgb(colour: Any) -> dict[str, Any]:
    return {"type": "rgb", "value": np.broadcast_to(colour, 3).tolist()}


def _material(thing: Thing, studio: Studio, rng: np.random.Generator) -> dict[str, Any]:
    colour = np.array(_PALETTE[thing["color"]]) / 255
    if thing["material"] != "metal":
        return {"type": "diffuse", "reflectance": _rgb(colour * rng.uniform(0.55, 0.9) + rng.uniform(0, 0.02))}
    gloss = {
        "type": "roughconductor",
        "distribution": "ggx",
        "specular_reflectance": _rgb(colour * rng.uniform(0.8, 1)),
    }
    # Rays bounce off the sharp coat, which weighs more. The broad one only adds its highlights.
    return {
        "type": "blendbsdf",
        "weight": rng.uniform(0.05, 0.3),
        "sharp": gloss | {"alpha": rng.uniform(*studio.roughness)},
        "broad": gloss | {"alpha": rng.uniform(0.15, 0.35)},
    }


def _shapes(things: Sequence[Thing], studio: Studio, rng: np.random.Generator) -> dict[str, Any]:
    transform = load_mitsuba().ScalarTransform4f
    grey = {"type": "diffuse", "reflectance": _rgb(rng.uniform(0.45, 0.58))}
    # The tops of metal objects reflect the backdrop, which leans away.
    backdrop = transform().look_at([*(rng.uniform(11, 15) * BEHIND), 0], [0, 0, rng.uniform(4, 14)], [0, 0, 1])
    shapes = {
        "table": {"type": "rectangle", "to_world": transform().scale(60), "bsdf": grey},
        "backdrop": {"type": "rectangle", "to_world": backdrop.scale([60, 40, 1]), "bsdf": grey},
    }
    for number, thing in enumerate(things):
        shape, centre = thing["shape"], thing["3d_coords"]
        place = transform().translate(centre).rotate([0, 0, 1], thing["rotation"]).scale(centre[2])
        form = {"type": "obj", "filename": _mesh(shape, rng.choice(_BEVELS[shape]))} if shape in _BEVELS else {}
        shapes[f"thing{number}"] = {"type": shape, **form, "to_world": place, "bsdf": _material(thing, studio, rng)}
    return shapes


class _Set:
    """Some objects under the lamps, before the camera."""

    def __init__(self, things: Sequence[Thing], studio: Studio, rng: np.random.Generator) -> None:
        mi = self.mi = load_mitsuba()
        self.shapes = {name: mi.load_dict(shape) for name, shape in _shapes(things, studio, rng).items()}
        eye = CAMERA + rng.uniform(-1, 1, 3) * studio.camera_jitter
        self.view = mi.ScalarTransform4f().look_at(eye.tolist(), [0, 0, 0], [0, 0, 1])
        self.lit = [
            self._scene(
                lamp={
                    "type": "point",
                    "position": (position + rng.uniform(-1, 1, 3) * studio.lamp_jitter).tolist(),
                    "intensity": _rgb(np.array(power) * rng.uniform(*studio.power)),
                }
            )
            for position, power, _ in _LAMPS
        ]

    def _scene(self, **lamps: Any) -> Any:
        # From 3.7, Mitsuba would merge meshes, and so lose their indices.
        unmerged = {} if self.mi.MI_VERSION.startswith("3.6.") else {"optimize": False}
        return self.mi.load_dict({"type": "scene", **self.shapes, **lamps}, parallel=False, **unmerged)

    def _traced(self, scenes: list[Any], way: dict[str, Any], shape: Sequence[int], box: Sequence[slice]) -> np.ndarray:
        film = {"type": "hdrfilm", "height": shape[0], "width": shape[1], "rfilter": {"type": "box"}}
        for axis, side, span in zip("yx", ("height", "width"), box, strict=False):
            film |= {f"crop_offset_{axis}": int(span.start), f"crop_{side}": int(span.stop - span.start)}
        sampler = {"type": "stratified", "sample_count": 1, "jitter": False}
        camera = {"type": "perspective", "fov": FIELD_OF_VIEW, "to_world": self.view, "film": film, "sampler": sampler}
        sensor, integrator = (self.mi.load_dict(each, parallel=False) for each in (camera, way))
        return np.stack([np.array(self.mi.render(each, sensor=sensor, integrator=integrator)) for each in scenes])

    def seen(self, shape: Sequence[int], box: Sequence[slice] = ()) -> tuple[np.ndarray, np.ndarray]:
        """Return the (objects, height, width) masks, and each pixel's normal."""
        (seen,) = self._traced(self.lit[:1], {"type": "aov", "aovs": "n:sh_normal,i:shape_index"}, shape, box)
        order = [1 + self.lit[0].shapes().index(each) for each in list(self.shapes.values())[2:]]
        return seen[..., -1].round() == np.array(order)[:, None, None], seen[..., -4:-1]

    def light(self, shape: Sequence[int], box: Sequence[slice] = (), bounces: int = 0) -> np.ndarray:
        """Return the (lamps, height, width, 3) light in a box of the picture."""
        return self._traced(self.lit, {"type": "path", "max_depth": 2 + bounces}, shape, box)


def _table(stage: _Set, hidden: np.ndarray, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """Light the bare table. A point lamp's shadow is hard, so it is blurred; and pools of light vary the whole."""
    bare, light = ~hidden[..., None], np.zeros((*_COARSE, 3), np.float32)
    for lit, (*_, softness) in zip(stage.light(_COARSE), _LAMPS, strict=True):
        blur = softness * rng.uniform(0.7, 1.4)
        spread = ndimage.gaussian_filter(np.dstack([lit, bare]) * bare, (blur, blur, 0), truncate=8)
        light += spread[..., :3] / spread[..., 3:].clip(1e-12)
    y, x = np.indices(_COARSE) / np.array(_COARSE)[:, None, None]
    for _ in range(2):
        distance = np.hypot((y - rng.uniform(0.3, 0.7)) / rng.uniform(0.25, 0.6), (x - rng.random()) / 0.8)
        light *= 0.95 + rng.uniform(0, 0.25) * ((1 - distance) / rng.uniform(0.1, 0.6)).clip(0, 1)[..., None]
    return np.dstack([resample(each, (0, 0, *_COARSE[::-1]), shape) for each in light.transpose(2, 0, 1)])


def _finish(thing: Thing, normal: np.ndarray, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return what the tracing leaves out: the table's light and a sheen on rubber, and a lathe's marks on metal."""
    colour, up = np.array(_PALETTE[thing["color"]]) / 255, normal[..., 2:]
    if thing["material"] != "metal":
        aslant = (1 - normal @ (CAMERA / np.linalg.norm(CAMERA))).clip(0, 1)[..., None]
        sheen = rng.uniform(0, 0.05) * aslant**2 * (colour + rng.uniform(0.1, 1))
        return colour * rng.uniform(0.03, 0.09) * (1 - up) + sheen
    if thing["shape"] == "sphere" or not (top := mask & (up[..., 0] > 0.98)).any():
        return colour * rng.uniform(0, 0.015) * (1.2 - up)
    y, x = np.indices(mask.shape) - np.argwhere(top).mean(0)[:, None, None]
    turn = np.arctan2(2.5 * y, x)[..., None] - rng.uniform(0, 7, 3)
    rays = np.exp(rng.uniform(4, 25, 3) * (np.cos(2 * turn) - 1)) @ (rng.uniform(0, 0.7, 3) ** 5)
    return (top * rays)[..., None] * (colour + 0.1)


def _developed(light: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Soften the pixels' edges, add grain, and half the time save it as a JPEG."""
    blur = rng.uniform(0.4, 0.65) if rng.random() < 0.88 else rng.uniform(0.65, 1.2)
    image = 255 * ndimage.gaussian_filter(light, (blur, blur, 0), radius=(2, 2, 0)).clip(0, 1) ** (1 / 2.2)
    image += rng.uniform(0, 1) * rng.standard_normal((*light.shape[:2], 1), np.float32)
    picture = image.round().clip(0, 255).astype(np.uint8)
    if rng.random() < 0.5:
        return picture
    Image.fromarray(picture).save(saved := io.BytesIO(), "JPEG", quality=int(rng.integers(75, 98)))
    return np.array(Image.open(saved))


def _object(
    stage: _Set, number: int, thing: Thing, shape: tuple[int, int], around: Sequence[slice], rng: np.random.Generator
) -> tuple[tuple[slice, ...], np.ndarray] | None:
    """Return an object's box, and there its light and its cover as four channels. A small one is traced finer."""
    zoom, scale = 2 if thing["size"] == "small" else 1, shape[1] / _COARSE[1]
    fine = (zoom * shape[0], zoom * shape[1])
    loose = [
        slice(zoom * max(0, int((span.start - 1) * scale)), zoom * min(most, int((span.stop + 1) * scale)))
        for span, most in zip(around, shape, strict=True)
    ]
    masks, normals = stage.seen(fine, loose)
    if not masks[number].any():
        return None
    (tight,) = ndimage.find_objects(masks[number].astype(np.uint8))
    within = tuple(slice(span.start // zoom * zoom, -(-span.stop // zoom) * zoom) for span in tight)
    box = [slice(far.start + near.start, far.start + near.stop) for far, near in zip(loose, within, strict=True)]
    mask, own = masks[number][within], stage.light(fine, box, 2 * (thing["material"] == "metal")).sum(0)
    own = own.clip(0, zoom * rng.uniform(0.8, 2)) + _finish(thing, normals[within], mask, rng)
    layers = np.dstack([own * rng.uniform(0.85, 1.15), mask]) * mask[..., None]
    return (
        tuple(slice(span.start // zoom, span.stop // zoom) for span in box),
        layers.reshape(len(mask) // zoom, zoom, -1, zoom, 4).mean((1, 3)),
    )


def rendered(things: Sequence[Thing], studio: Studio, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray] | None:
    """Return a picture of some objects, and their (objects, height, width) masks; or None if one is hidden."""
    stage, shape = _Set(things, studio, rng), (studio.width * 2 // 3, studio.width)
    coarse = stage.seen(_COARSE)[0]
    if coarse.mean((1, 2)).min() < _LEAST_VISIBLE:
        return None
    table, cover = _table(stage, coarse.max(0), shape, rng), np.zeros((len(things), *shape), np.float32)
    light, glow = np.zeros_like(table), np.zeros_like(table)
    for number, (thing, seen) in enumerate(zip(things, coarse, strict=True)):
        if not (found := _object(stage, number, thing, shape, ndimage.find_objects(seen.astype(np.uint8))[0], rng)):
            return None
        box, layers = found
        light[box] += layers[..., :3]
        cover[number][box] = layers[..., 3]
        # The table is a little glossy, so it shows a tinge of each object below it.
        below = glow[(box[0].start + 3 * box[0].stop) // 4 :, box[1]][: len(layers) * 3 // 4]
        below += rng.uniform(0, 0.07) * (layers[..., :3].sum((0, 1)) / layers[..., 3].sum() - table[box][-1].mean(0))
    table += ndimage.uniform_filter(glow, (studio.width // 20, studio.width // 30, 1))
    whole = cover.sum(0)[..., None]
    masks = (cover.argmax(0) == np.arange(len(things))[:, None, None]) & (whole[..., 0] >= 0.5)
    picture = _developed(light / whole.clip(1) + table * (1 - whole).clip(0), rng)
    return (picture, masks) if masks.any((1, 2)).all() else None
