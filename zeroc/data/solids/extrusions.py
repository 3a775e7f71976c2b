"""Pictures of grids extruded to 3D, rendered by Mitsuba, with a mask for each part."""

import colorsys
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field
from scipy import ndimage

from zeroc.concepts.plan import Plan
from zeroc.core.errors import UsageError
from zeroc.core.examples import Example
from zeroc.core.settings import IntSpan, Span
from zeroc.data.grids.figures import Figures
from zeroc.data.grids.lines import Lines
from zeroc.data.layout import lattice
from zeroc.data.loose_pairs import LineGenerator
from zeroc.data.placement import between
from zeroc.data.renderer import load_mitsuba
from zeroc.data.solids.figures import SolidFigures
from zeroc.legacy.render import Rendered


def _direction(tilt: float, azimuth: float) -> np.ndarray:
    """Point away from the grid: ``tilt`` degrees from the vertical, towards its bottom edge at azimuth 0."""
    tilt, azimuth = np.radians([tilt, azimuth])
    return np.array([np.sin(tilt) * np.sin(azimuth), -np.sin(tilt) * np.cos(azimuth), np.cos(tilt)])


def _solid(box: np.ndarray, thicken: float, height: float) -> np.ndarray:
    """Return the two opposite corners of a box of cells, with x along rows and z up."""
    pad = (1 + thicken) / 2
    return np.array([[box[1] - pad, -box[2] - pad, 0], [box[3] + pad, -box[0] + pad, height]])


def _halved(image: np.ndarray) -> np.ndarray:
    """Average each 2 x 2 block of samples."""
    return (image[::2, ::2].astype(np.float32) + image[1::2, ::2] + image[::2, 1::2] + image[1::2, 1::2]) / 4


class Render(LineGenerator):
    """The grid lies flat, and each of its cells becomes a block. Ranges are drawn from uniformly."""

    domain, slow = Rendered, True

    generator: Literal["render"] = "render"
    scene: Annotated[Lines | Figures, Field(discriminator="generator")]
    size: IntSpan = (128, 128)
    #: The camera: degrees from the vertical, degrees around it, degrees about its own axis, and cells away.
    tilt: Span = (15, 50)
    azimuth: Span = (-35, 35)
    roll: Span = (-18, 18)
    distance: Span = (10, 45)
    #: Aim at the figures or at the grid, and see this many times its extent.
    aim: Literal["figures", "grid"] = "figures"
    margin: Span = (1.1, 1.5)
    #: One point light, placed like the camera, and the share of light that comes from all around.
    light_tilt: Span = (0, 55)
    light_azimuth: Span = (-180, 180)
    light_distance: Span = (8, 45)
    ambient: Span = (0.01, 0.25)
    #: In cells: how far a block rises, and how much wider than a cell it is.
    height: Span = (0.6, 2.0)
    thicken: Span = (-0.1, 0.55)
    #: Each colour of the grid gets a random hue, with this saturation and value.
    saturation: Span = (0.0, 1.0)
    value: Span = (0.5, 1.0)
    #: The encoding's gamma, the backdrop's grey level, and sensor noise, the last two out of 255.
    gamma: Span = (1.0, 2.2)
    backdrop: Span = (0, 0)
    noise: Span = (0, 2)

    def draw(self, rng: np.random.Generator) -> Example:
        """Render one grid of the scene generator."""
        return lattice.first_that_holds(lambda: self._attempt(rng))

    def _attempt(self, rng: np.random.Generator) -> tuple[Plan | None, Example]:
        if not isinstance(scene := self.scene, Figures):
            return None, self.render(scene.draw(rng), rng)
        concept = scene.concepts[rng.integers(len(scene.concepts))]
        try:
            plan, flat = scene.shown(concept, rng)
        except UsageError:
            if lattice.is_square(concept, scene.library):
                raise
            return None, self._swept(scene.library).show(concept, rng)
        return plan if flat.names else None, self.render(flat, rng)

    def _swept(self, library: tuple[str, ...]) -> SolidFigures:
        """Return what renders a concept with slants or curves, from this camera and on black."""
        same = self.model_dump(include={"size", "tilt", "azimuth", "roll", "ambient", "noise"})
        return SolidFigures(**same, library=library, poses=(0, 0, 1), black=1, round=0, dull=0)

    def showing(self, concepts: Sequence[str], library: Sequence[str]) -> "Render":
        return self.model_copy(update={"scene": self.scene.showing(concepts, library)})

    def render(self, flat: Example, rng: np.random.Generator) -> Example:
        """Render a given grid. Masks hold what is visible, and both bars own their joint."""
        spans = {name: span for name, span in self if isinstance(span, tuple) and name != "size"}
        drawn = {name: float(rng.uniform(*span)) for name, span in spans.items()}
        thicken, height = drawn["thicken"], drawn["height"]
        paints = {
            colour: colorsys.hsv_to_rgb(rng.random(), rng.uniform(*self.saturation), rng.uniform(*self.value))
            for colour in np.unique(flat.image)
        }
        blocks = []
        # Every run of cells, along rows and along columns, so that thin blocks stay joined.
        for colour in np.unique(flat.image[flat.image > 0]):
            for axis, links in enumerate(([[0, 0, 0], [1, 1, 1], [0, 0, 0]], [[0, 1, 0]] * 3)):
                for rows, columns in ndimage.find_objects(ndimage.label(flat.image == colour, links)[0]):
                    box = np.array([rows.start, columns.start, rows.stop - 1, columns.stop - 1])
                    if axis == 0 or box[2] > box[0]:
                        blocks.append((_solid(box, thicken, height), paints[colour]))
        light, albedo, point = self._trace(blocks, flat.image.shape, drawn, between(rng, self.size), rng)

        hit = albedo.max(-1) > 0
        shade = (1 - drawn["ambient"]) * light + drawn["ambient"] * albedo
        exposure = rng.uniform(*self.value) / max(1e-6, np.quantile(shade[hit].max(-1), 0.98)) if hit.any() else 1
        colours = np.where(
            hit[..., None], 255 * (exposure * shade).clip(0, 1) ** (1 / drawn["gamma"]), drawn["backdrop"]
        )
        image = _halved(colours)
        image = (image + rng.normal(0, abs(drawn["noise"]), image.shape)).round().clip(0, 255).astype(np.uint8)

        def coverage(box: np.ndarray) -> np.ndarray:
            low, high = _solid(box, thicken + 0.02, height + 0.01)
            return hit & ((point >= low - 0.01) & (point <= high)).all(-1)

        fine = [coverage(part.box) for part in flat.parts]
        parts = [replace(part, mask=_halved(mask) >= 0.5) for part, mask in zip(flat.parts, fine, strict=True)]
        whole = _halved(np.any(fine[: len(flat.names)], 0)) >= 0.5 if flat.names else None
        return replace(flat, image=image, parts=parts, mask=whole, notes=drawn)

    def _trace(
        self,
        blocks: list[tuple[np.ndarray, Any]],
        grid: tuple[int, ...],
        drawn: dict[str, float],
        size: int,
        rng: np.random.Generator,
    ) -> list[np.ndarray]:
        """Return direct light, albedo and the point hit, for 2 x 2 rays through each pixel."""
        mi = load_mitsuba()
        transform = mi.ScalarTransform4f
        solids = np.array([solid for solid, _ in blocks])
        if self.aim == "grid" or not blocks:
            solids = _solid(np.array([0, 0, grid[0] - 1, grid[1] - 1]), 0, drawn["height"])[None]
        corners = np.concatenate([np.where(pick, solids[:, 0], solids[:, 1]) for pick in np.ndindex(2, 2, 2)])
        centre = (corners.min(0) + corners.max(0)) / 2
        # The camera and the light back away from a scene too large for them.
        reach = 1.5 * np.linalg.norm(corners - centre, axis=1).max()
        back, up = _direction(drawn["tilt"], drawn["azimuth"]), _direction(drawn["tilt"] - 90, drawn["azimuth"])
        up = np.cos(np.radians(drawn["roll"])) * up + np.sin(np.radians(drawn["roll"])) * np.cross(up, back)
        eye = centre + max(drawn["distance"], reach) * back
        tangent = np.abs((corners - eye) @ np.stack([up, np.cross(up, back)], 1)) / ((eye - corners) @ back)[:, None]
        lamp = centre + max(drawn["light_distance"], reach) * _direction(
            drawn["light_tilt"], drawn["azimuth"] + drawn["light_azimuth"]
        )
        scene: dict[str, Any] = {
            "type": "scene",
            "integrator": {
                "type": "aov",
                "aovs": "a:albedo,p:position",
                "light": {"type": "direct", "bsdf_samples": 0},
            },
            "camera": {
                "type": "perspective",
                "fov": float(2 * np.degrees(np.arctan(drawn["margin"] * tangent.max()))),
                "to_world": transform().look_at(eye.tolist(), centre.tolist(), up.tolist()),
                "sampler": {"type": "stratified", "sample_count": 1, "jitter": False},
                "film": {"type": "hdrfilm", "width": 2 * size, "height": 2 * size, "rfilter": {"type": "box"}},
            },
            "lamp": {
                "type": "point",
                "position": lamp.tolist(),
                "intensity": float(np.pi * np.sum((lamp - centre) ** 2)),
            },
        }
        for number, ((low, high), paint) in enumerate(blocks):
            scene[f"block{number}"] = {
                "type": "cube",
                "to_world": transform().translate(((low + high) / 2).tolist()).scale(((high - low) / 2).tolist()),
                "bsdf": {"type": "diffuse", "reflectance": {"type": "rgb", "value": list(paint)}},
            }
        layers = np.array(mi.render(mi.load_dict(scene, parallel=False), seed=int(rng.integers(2**31))))
        return [layers[..., :3], layers[..., -6:-3], layers[..., -3:]]
