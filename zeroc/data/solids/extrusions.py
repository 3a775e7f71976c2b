"""Pictures of grids extruded to 3D, with a mask for each part."""

import colorsys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from scipy import ndimage

from zeroc.concepts.plan import Plan
from zeroc.core.errors import UndrawableError, UsageError
from zeroc.core.examples import Example
from zeroc.core.settings import IntSpan, Span
from zeroc.core.solid import Mesh
from zeroc.data.camera import Camera
from zeroc.data.directions import leaning
from zeroc.data.grids.figures import Figures
from zeroc.data.grids.lines import Lines
from zeroc.data.layout.choices import is_measured
from zeroc.data.layout.distortion import first_that_holds
from zeroc.data.layout.lattice_draft import LatticeDraft
from zeroc.data.layout.solver import drawable, lay_out
from zeroc.data.loose_pairs import LineGenerator
from zeroc.data.placement import between
from zeroc.data.renderer import Lamp, hits_on, pooled, quantised
from zeroc.data.solids.figures import SolidFigures
from zeroc.domains.solids.domain import Solids

#: The rays along each side of a pixel.
_RAYS = 2
#: Corner n of a block is at its high end along each axis for which n has a bit. A face has four of them, in a ring.
_CORNERS = np.array(list(np.ndindex(2, 2, 2)), bool)
_FACES = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
_TRIANGLES = np.arange(_FACES.size).reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def _direction(tilt: float, azimuth: float) -> np.ndarray:
    """Point away from the grid: ``tilt`` degrees from the vertical, towards its bottom edge at azimuth 0."""
    tilt, azimuth = np.radians([tilt, azimuth])
    return np.array([np.sin(tilt) * np.sin(azimuth), -np.sin(tilt) * np.cos(azimuth), np.cos(tilt)])


def _solid(box: np.ndarray, thicken: float, height: float) -> np.ndarray:
    """Return the two opposite corners of a box of cells, with x along rows and z up."""
    pad = (1 + thicken) / 2
    return np.array([[box[1] - pad, -box[2] - pad, 0], [box[3] + pad, -box[0] + pad, height]])


def _block(solid: np.ndarray) -> Mesh:
    """Give each face its own corners, so that the edges are sharp."""
    corners = np.where(_CORNERS, solid[1], solid[0])
    return Mesh(corners[_FACES.ravel()], _TRIANGLES)


def _runs(grid: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the box of every run of one colour, along rows and along columns, so that thin blocks stay joined."""
    along_rows = np.array([[0, 0, 0], [1, 1, 1], [0, 0, 0]])
    for colour in np.unique(grid[grid > 0]):
        for links, least in ((along_rows, 1), (along_rows.T, 2)):
            for rows, columns in ndimage.find_objects(ndimage.label(grid == colour, links)[0]):
                if rows.stop - rows.start >= least:
                    yield np.array([rows.start, columns.start, rows.stop - 1, columns.stop - 1])


def _view(solids: np.ndarray, drawn: dict[str, float]) -> tuple[Lamp, Camera]:
    """Aim the lamp and the camera at some (n, 2, 3) solids. Both back away from a scene too large for them."""
    corners = np.where(_CORNERS[:, None], solids[:, 1], solids[:, 0]).reshape(-1, 3)
    centre = (corners.min(0) + corners.max(0)) / 2
    reach = 1.5 * np.linalg.norm(corners - centre, axis=1).max()
    back = _direction(drawn["tilt"], drawn["azimuth"])
    up = _direction(drawn["tilt"] - 90, drawn["azimuth"])
    up = leaning(up, np.cross(up, back), drawn["roll"])
    camera = Camera.fitted(centre + max(drawn["distance"], reach) * back, centre, up, corners, drawn["margin"])
    toward = _direction(drawn["light_tilt"], drawn["azimuth"] + drawn["light_azimuth"])
    return Lamp.lighting(centre, centre + max(drawn["light_distance"], reach) * toward), camera


def _is_square(concept: str, library: tuple[str, ...]) -> bool:
    """Tell whether a concept can be drawn with lines along rows and columns."""
    try:
        lay_out(LatticeDraft, concept, library, np.random.default_rng(0))
    except UsageError:
        return False
    return True


class Render(LineGenerator):
    """The grid lies flat, and each of its cells becomes a block. Ranges are drawn from uniformly."""

    domain, slow = Solids, True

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
        return first_that_holds(lambda: self._attempt(rng))

    def _attempt(self, rng: np.random.Generator) -> tuple[Plan | None, Example]:
        scene = self.scene
        if not isinstance(scene, Figures):
            return None, self.render(scene.draw(rng), rng)
        concept = scene.concepts[rng.integers(len(scene.concepts))]
        try:
            if is_measured(drawable(LatticeDraft, concept, scene.library)):  # Blocks do not keep a count of cells.
                return None, self._swept(scene.library).show(concept, rng)
            plan, flat = scene.shown(concept, rng)
        except UsageError:
            if _is_square(concept, scene.library):
                raise
            return None, self._swept(scene.library).show(concept, rng)
        return plan if flat.names else None, self.render(flat, rng)

    def _swept(self, library: tuple[str, ...]) -> SolidFigures:
        """Return what renders a concept with slants or curves, from this camera and on black."""
        same = self.model_dump(include={"size", "tilt", "azimuth", "roll", "ambient", "noise"})
        return SolidFigures(**same, library=library, poses=(0, 0, 1), black=1, round=0, dull=0)

    def showing(self, concepts: Sequence[str], library: Sequence[str]) -> "Render":
        return self.model_copy(update={"scene": self.scene.showing(concepts, library)})

    def without(self, error: UndrawableError) -> "Render":
        return self.model_copy(update={"scene": self.scene.without(error)})

    def render(self, flat: Example, rng: np.random.Generator) -> Example:
        """Render a given grid. Masks hold what is visible, and both bars own their joint."""
        spans = {name: span for name, span in self if isinstance(span, tuple) and name != "size"}
        drawn = {name: float(rng.uniform(*span)) for name, span in spans.items()}
        thicken, height = drawn["thicken"], drawn["height"]
        paints = {
            colour: colorsys.hsv_to_rgb(rng.random(), rng.uniform(*self.saturation), rng.uniform(*self.value))
            for colour in np.unique(flat.image)
        }
        runs = list(_runs(flat.image))
        solids = np.array([_solid(box, thicken, height) for box in runs])
        board = _solid(np.array([0, 0, *np.subtract(flat.image.shape, 1)]), 0, height)
        lamp, camera = _view(board[None] if self.aim == "grid" or not runs else solids, drawn)
        side = _RAYS * between(rng, self.size)
        hits = hits_on([_block(solid) for solid in solids], lamp, camera, side)
        rng.integers(2**31)  # Published results depend on where in the stream the noise is drawn.

        hit = np.flatnonzero(hits.mesh >= 0)
        albedo = np.array([paints[flat.image[box[0], box[1]]] for box in runs], np.float32).reshape(-1, 3)
        shade = albedo[hits.mesh[hit]] * ((1 - drawn["ambient"]) * hits.light[hit, None] + drawn["ambient"])
        exposure = rng.uniform(*self.value) / max(1e-6, np.quantile(shade.max(-1), 0.98)) if len(hit) else 1
        colours = np.full((side * side, 3), drawn["backdrop"], np.float32)
        colours[hit] = 255 * (exposure * shade).clip(0, 1) ** (1 / drawn["gamma"])
        image = pooled(colours.reshape(side, side, 3), _RAYS)
        image = quantised(image + rng.normal(0, abs(drawn["noise"]), image.shape))

        points = hits.point[hit]
        covered = np.zeros((len(flat.parts), side * side), bool)
        for own, part in zip(covered, flat.parts, strict=True):
            low, high = _solid(part.box, thicken + 0.02, height + 0.01)
            own[hit] = ((points >= low - 0.01) & (points <= high)).all(-1)

        def mask_of(samples: np.ndarray) -> np.ndarray:
            return pooled(samples.reshape(side, side), _RAYS) >= 0.5

        parts = [replace(part, mask=mask_of(own)) for part, own in zip(flat.parts, covered, strict=True)]
        whole = mask_of(covered[: len(flat.names)].max(0)) if flat.names else None
        return replace(flat, image=image, parts=parts, mask=whole, notes=drawn)
