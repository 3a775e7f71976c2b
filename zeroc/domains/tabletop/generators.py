"""CLEVR-like pictures, path traced by Mitsuba, with a mask for each object."""

import atexit
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, Field
from scipy import ndimage

from zeroc.core.examples import AskedPicture, Example, Questioned, TruePart
from zeroc.core.predicate import Vocabulary
from zeroc.domains.placing import between
from zeroc.domains.tabletop.domain import Tabletop
from zeroc.domains.tabletop.questions import word_question
from zeroc.domains.tabletop.retouching import retouched
from zeroc.domains.tabletop.words import TABLETOP
from zeroc.domains.tabletop.world import BEHIND, CAMERA, FIELD_OF_VIEW, Thing, contains, scatter, true_scores
from zeroc.domains.tiles import Tiled, regraded, tiled_picture
from zeroc.domains.tracing import load_mitsuba
from zeroc.errors import UsageError
from zeroc.graphs.library import Library
from zeroc.graphs.resolver import Resolver
from zeroc.settings import IntSpan, Span

# CLEVR's palette and lamps. A lamp is (position, power, samples, its shadow's blur); the first is the sun.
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
    ((29.0, -16.5, 64.5), (4200.0, 4200.0, 4200.0), 2, 3.0),
    ((6.45, -2.91, 4.26), (24.0, 21.5, 17.5), 1, 1.2),
    ((-4.67, -4.01, 3.01), (5.0, 5.6, 7.0), 1, 1.2),
    ((-1.17, 2.65, 5.82), (3.0, 3.0, 3.0), 1, 1.5),
)
#: As in CLEVR, every object shows at least this share of the picture.
_LEAST_VISIBLE = 200 / (480 * 320)
_ATTEMPTS = 5000


@cache
def _mesh(shape: str) -> str:
    """Write a unit cube or cylinder with rounded edges, by pulling the pieces of a small sphere apart."""
    bevel, pieces = (0.12, 4) if shape == "cube" else (0.07, 1)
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


def _smoothed(light: np.ndarray, normal: np.ndarray, mask: np.ndarray, shiny: bool) -> np.ndarray:
    """Average one object's pixels with those nearby that face the same way, in widening passes."""
    height, width = mask.shape
    for step in (1,) if shiny else (1, 2, 2):
        padded = np.pad(np.dstack([light, normal, mask]), ((step, step), (step, step), (0, 0)))
        near = np.stack(
            [padded[y : y + height, x : x + width] for y in (0, step, 2 * step) for x in (0, step, 2 * step)]
        )
        weight = near[..., 6:] * np.exp((90 if shiny else 25) * ((near[..., 3:6] * normal).sum(-1, keepdims=True) - 1))
        light = (weight * near[..., :3]).sum(0) / (weight.sum(0) + 1e-9)
    return light


def _fits(span: tuple[int, int]) -> tuple[int, int]:
    if span[0] < 1 or span[1] > 10:
        raise ValueError("the table holds from 1 to 10 objects")
    return span


class Clevr(Questioned):
    """Cubes, spheres and cylinders on a grey table. ``notes["objects"]`` is as in CLEVR's scene files."""

    domain, slow, photographic = Tabletop, True, True

    generator: Literal["clevr"] = "clevr"
    #: CoGenT's condition, which limits the colours of cubes and cylinders.
    condition: Literal["A", "B"] | None = None
    objects: Annotated[IntSpan, AfterValidator(_fits)] = (3, 10)
    #: If any are named, each scene holds one of these concepts and none of the others.
    concepts: tuple[str, ...] = ()
    library: tuple[str, ...] = ()
    #: The picture's width; its height is two thirds of that.
    width: int = Field(default=192, ge=48)
    #: How far the camera and the lamps move, and the factor on each lamp's power.
    camera_jitter: float = 0.5
    lamp_jitter: float = 1.0
    power: Span = (0.7, 1.35)
    roughness: Span = (0.02, 0.1)

    def scores(self, things: Sequence[Thing]) -> dict[str, np.ndarray]:
        return true_scores(things)

    def question(self, rng: np.random.Generator, things: Sequence[Thing], relations: int) -> str:
        return word_question(rng, things, relations)

    def asked_picture(self, example: Example, domain: Tiled, rng: np.random.Generator) -> AskedPicture:
        masks = np.array([part.mask for part in example.parts])
        return tiled_picture(example, domain.side, [retouched(example.image, masks, rng) for _ in range(2)])

    def varied(self, picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return regraded(picture, rng)

    def mirrored(self, scores: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        return scores | {"left": scores["right"], "right": scores["left"]}

    def glossary(self) -> dict[str, str]:
        from zeroc.domains.tabletop.glossary import glossary  # It needs matplotlib.

        return glossary()

    def real_pictures(self, questions: str, pictures: str, first: int | None, model: Any) -> list[AskedPicture]:
        from zeroc.domains.tabletop.files import asked_pictures  # It needs torch.

        return asked_pictures(Path(questions), Path(pictures), first, model)

    def draw(self, rng: np.random.Generator) -> Example:
        """Scatter objects until each of them can be seen."""
        count = between(rng, self.objects)
        resolver = Resolver(Vocabulary("clevr", TABLETOP), Library(self.library))
        plans = [resolver.plan(concept) for concept in self.concepts]
        shown = plans[rng.integers(len(plans))] if plans else None
        for _ in range(_ATTEMPTS):
            things = scatter(rng, between(rng, self.objects) if shown else count, self.condition)
            if all(contains(things, plan) == (plan is shown) for plan in plans) and (
                example := self.render(things, rng)
            ):
                return replace(example, concept=shown.name if shown else None)
        raise UsageError("found no scene that holds one of the concepts and none of the others; allow more objects")

    def render(self, things: list[dict[str, Any]], rng: np.random.Generator) -> Example | None:
        """Render given objects; return None if one of them is hidden.

        Each light gets a pass of its own, since choosing among lights is most of a path tracer's noise.
        """
        mi = load_mitsuba()
        # From 3.7, Mitsuba would merge meshes, and so lose their indices.
        unmerged = {} if mi.MI_VERSION.startswith("3.6.") else {"optimize": False}
        shapes = {name: mi.load_dict(shape) for name, shape in self._shapes(things, rng).items()}
        view = mi.ScalarTransform4f().look_at(
            (CAMERA + rng.uniform(-1, 1, 3) * self.camera_jitter).tolist(), [0, 0, 0], [0, 0, 1]
        )

        def trace(integrator: dict[str, Any], sampler: dict[str, Any], **lights: Any) -> tuple[np.ndarray, Any]:
            film = {"type": "hdrfilm", "width": self.width, "height": self.width * 2 // 3, "rfilter": {"type": "box"}}
            camera = {"type": "perspective", "fov": FIELD_OF_VIEW, "to_world": view, "film": film, "sampler": sampler}
            scene = mi.load_dict(
                {"type": "scene", "integrator": integrator, "camera": camera, **shapes, **lights},
                parallel=False,
                **unmerged,
            )
            return np.array(mi.render(scene, seed=int(rng.integers(2**31)))), scene

        seen, scene = trace(
            {"type": "aov", "aovs": "n:sh_normal,i:shape_index"},
            {"type": "stratified", "sample_count": 1, "jitter": False},
        )
        masks = [seen[..., -1].round() == 1 + scene.shapes().index(shapes[f"thing{n}"]) for n in range(len(things))]
        if any(mask.mean() < _LEAST_VISIBLE for mask in masks):
            return None
        table, light = ~ndimage.binary_dilation(np.any(masks, 0))[..., None], np.zeros((*masks[0].shape, 3), np.float32)
        for position, power, samples, softness in _LAMPS:
            intensity = {"type": "rgb", "value": (np.array(power) * rng.uniform(*self.power)).tolist()}
            lamp = {
                "type": "point",
                "position": (position + rng.uniform(-1, 1, 3) * self.lamp_jitter).tolist(),
                "intensity": intensity,
            }
            lit = trace({"type": "path", "max_depth": 3}, {"type": "multijitter", "sample_count": samples}, lamp=lamp)[
                0
            ].clip(0, 2)
            # A point lamp's shadow is hard, so it is blurred on the table.
            blurred = ndimage.gaussian_filter(np.dstack([lit.clip(0, 0.5), table]) * table, (softness, softness, 0))
            light += np.where(table, blurred[..., :3] / blurred[..., 3:].clip(1e-6), lit)
        for thing, mask in zip(things, masks, strict=True):
            (box,) = ndimage.find_objects(mask.astype(np.uint8))
            within = ndimage.binary_erosion(mask[box])
            light[box][within] = _smoothed(light[box], seen[box][..., -4:-1], within, thing["material"] == "metal")[
                within
            ]
        image = ndimage.gaussian_filter(255 * light.clip(0, 1) ** (1 / 2.2), (0.45, 0.45, 0)).round().astype(np.uint8)
        parts = [TruePart.of("object", mask, n) for n, mask in enumerate(masks)]
        return Example(image, parts, notes={"objects": things})

    def _shapes(self, things: list[dict[str, Any]], rng: np.random.Generator) -> dict[str, Any]:
        transform = load_mitsuba().ScalarTransform4f
        grey = {"type": "diffuse", "reflectance": {"type": "rgb", "value": float(rng.uniform(0.45, 0.55))}}
        # The tops of metal objects reflect the backdrop.
        backdrop = transform().look_at([*(rng.uniform(10, 14) * BEHIND), 0], [0, 0, 6], [0, 0, 1]).scale([60, 40, 1])
        shapes = {
            "table": {"type": "rectangle", "to_world": transform().scale(60), "bsdf": grey},
            "backdrop": {"type": "rectangle", "to_world": backdrop, "bsdf": grey},
        }
        for number, thing in enumerate(things):
            place = (
                transform()
                .translate(thing["3d_coords"])
                .rotate([0, 0, 1], thing["rotation"])
                .scale(thing["3d_coords"][2])
            )
            form = (
                {"type": "sphere"} if thing["shape"] == "sphere" else {"type": "obj", "filename": _mesh(thing["shape"])}
            )
            shapes[f"thing{number}"] = form | {"to_world": place, "bsdf": self._material(thing, rng)}
        return shapes

    def _material(self, thing: Thing, rng: np.random.Generator) -> dict[str, Any]:
        colour = np.array(_PALETTE[thing["color"]]) / 255
        if thing["material"] == "metal":
            tint = {"type": "rgb", "value": (colour * rng.uniform(0.85, 1)).tolist()}
            return {
                "type": "roughconductor",
                "distribution": "ggx",
                "alpha": float(rng.uniform(*self.roughness)),
                "specular_reflectance": tint,
            }
        return {
            "type": "diffuse",
            "reflectance": {"type": "rgb", "value": (colour * rng.uniform(0.55, 0.9) + rng.uniform(0, 0.03)).tolist()},
        }
