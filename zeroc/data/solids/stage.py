"""Staging bodies: a floor and a wall, things beside them and in front, a lamp and a camera."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt, field_validator
from scipy import ndimage

from zeroc.core.examples import Example, Generator, TruePart
from zeroc.core.settings import IntSpan, Share, Span
from zeroc.core.solid import Mesh
from zeroc.data.camera import Camera
from zeroc.data.directions import leaning, unit
from zeroc.data.placement import between
from zeroc.data.renderer import Hits, Lamp, hits_on, pooled, quantised
from zeroc.data.solids import surfaces
from zeroc.data.solids.bodies import KNOB, LUMP, SweptBody, corners
from zeroc.data.solids.surfaces import Surface
from zeroc.data.strokes.doodles import lines
from zeroc.data.strokes.shapes import spin
from zeroc.domains.solids.domain import Solids
from zeroc.domains.strokes.definitions import Stroke

_X, _Y, _Z = np.eye(3)
_LYING, _STANDING, _FLOATING = range(3)
_Plane = tuple[np.ndarray, np.ndarray, np.ndarray]
#: The light that each ray's point scatters, and the highlights of those on a body.
_Shade = tuple[np.ndarray, np.ndarray]
#: A surface, and the two axes along which its pattern lies.
_Coat = tuple[Surface, np.ndarray, np.ndarray]


def _plane(centre: np.ndarray, u: np.ndarray, v: np.ndarray, reach: float) -> Mesh:
    return Mesh(centre + reach * np.array([u + v, v - u, -u - v, u - v]), np.array([[0, 1, 2], [0, 2, 3]]))


def _lamp(rng: np.random.Generator, pose: int, extent: float) -> Lamp:
    """Hang a lamp over figures that lie, or before and above those that stand."""
    axis, most = (unit(_Z + _Y), 44) if pose == _STANDING else (unit(_Z), 58)
    way = leaning(axis, rng.normal(size=3), most * rng.random() ** 0.6)
    return Lamp.lighting(np.zeros(3), way * extent * np.exp(rng.uniform(0, 2)))


def _view_of(body: SweptBody, camera: Camera, size: int) -> tuple[complex, complex]:
    """Return how a body's plane appears: as ``scale * z`` once each point p is moved to ``p - slant * conj(p)``."""
    centre = np.mean([each.path.mean() for each in body.strokes])
    along, down = np.diff(camera.project(body.front(centre + np.array([[0, 1], [0, 1j]])), size))[:, 0]
    a, b = (along - 1j * down) / 2, (along + 1j * down) / 2
    slant = b / np.conj(a)
    return complex(slant), complex(a - slant * np.conj(b))


class Staged(Generator):
    """What the generators of solids share. Ranges are drawn from uniformly, and angles are in degrees."""

    domain, slow = Solids, True

    #: The side of the picture, and the rays along each side of a pixel.
    size: IntSpan = (192, 192)
    rays: PositiveInt = 2
    #: The shares of figures that lie on a floor, stand on one, and float before a backdrop.
    poses: tuple[NonNegativeFloat, NonNegativeFloat, NonNegativeFloat] = (0.42, 0.28, 0.3)
    #: How far the camera is from face on, how far round from the figure's foot, and how far about its own axis.
    #: It looks down on a standing figure, from either side.
    tilt: Span = (0, 58)
    azimuth: Span = (-180, 180)
    roll: Span = (-6, 6)
    #: How far away it is, and how much it sees, both over the extent of the figures.
    distance: Span = (1.5, 6)
    margin: Span = (1.2, 2.0)
    #: The chances of a pattern on a floor, wall or backdrop; of a black backdrop; and of a grey or wooden body.
    textured: Share = 0.5
    black: Share = 0.35
    dull: Share = 0.3
    #: The chances of a round section, of a pole in front, and of each of three blocks or balls.
    round: Share = 0.4
    occluded: Share = 0.0
    clutter: Share = 0.0
    #: The share of the light that comes from all around, and the sensor's noise out of 255.
    ambient: Span = (0.03, 0.55)
    noise: Span = (0, 2)

    @field_validator("poses")
    @classmethod
    def _some_pose(cls, poses: tuple[float, ...]) -> tuple[float, ...]:
        if not sum(poses):
            raise ValueError("at least one share must be above 0")
        return poses

    @field_validator("tilt")
    @classmethod
    def _not_edge_on(cls, tilt: Span) -> Span:
        if max(map(abs, tilt)) > 80:
            raise ValueError("at most 80: a flat figure cannot be seen edge on")
        return tilt

    def _camera(self, rng: np.random.Generator, points: np.ndarray, pose: int) -> Camera:
        around = rng.uniform(-1.5, 1.5) + np.pi if pose == _STANDING else np.radians(rng.uniform(*self.azimuth))
        foot = np.sin(around) * _X - np.cos(around) * _Y
        back = leaning(_Z, foot, rng.uniform(*self.tilt))
        up = _Y if pose == _STANDING else -foot
        up = leaning(unit(up - back * (up @ back)), np.cross(up, back), rng.uniform(*self.roll))
        return Camera.aimed(points, back, up, max(1.0, rng.uniform(*self.distance)), rng.uniform(*self.margin))

    def _pole(
        self, rng: np.random.Generator, like: SweptBody, points: np.ndarray, camera: Camera, paint: int
    ) -> SweptBody:
        """Hold a straight bar between the camera and some point of the figures."""
        extent = np.ptp(points, axis=0).max()
        behind = points[rng.integers(len(points), size=2)].mean(0)
        width = min(like.width * rng.uniform(0.5, 1.5), 0.12 * extent) + 0.4
        lift = like.depth / 2 + width + extent * rng.uniform(0, 0.25)
        origin = behind + (camera.eye - behind) * lift / camera.eye[2]
        way = spin(rng)
        along = unit(np.array([way.real, way.imag, rng.uniform(0, 0.08)]))
        normal = leaning(unit(_Z - along * along[2]), np.cross(_Z, along), rng.uniform(-10, 10))
        ends = extent * rng.uniform(0.3, 1.2, 2) * [-1, 1]
        frame = np.stack([origin, along, np.cross(along, normal), normal])
        return SweptBody(lines(*(ends + 0j)), width, width, rng.random() < 0.7, paint, frame)

    def _lumps(self, rng: np.random.Generator, bodies: Sequence[SweptBody], pose: int, paint: int) -> list[SweptBody]:
        """Put blocks and balls beside the figures, or behind standing ones."""
        flat = np.concatenate([each.path for body in bodies for each in body.strokes])
        found = list[SweptBody]()
        extent = max(np.ptp(flat.real), np.ptp(flat.imag))
        for _ in range(rng.binomial(3, self.clutter)):
            width = max(2.2 * bodies[0].width, extent * rng.uniform(0.12, 0.35))
            is_ball = rng.random() < 0.4
            depth = width if is_ball or rng.random() < 0.5 else bodies[0].depth
            places = flat.mean() + extent * rng.uniform(-0.7, 0.7, (30, 2)) @ [1, 1j]
            free = places[np.abs(places[:, None] - flat[::4]).min(1) > 0.8 * width + bodies[0].width]
            on_floor = places[0].real + 1j * (flat.imag.max() - width / 2)
            for place in [on_floor] if pose == _STANDING else free[:1]:
                way = spin(rng) if pose != _STANDING and rng.random() < 0.6 else 1
                path = place + way * width * np.array([0, 0.01 if is_ball else rng.uniform(0.01, 0.5)])
                lump = SweptBody([Stroke(LUMP, path)], width, depth, is_ball, paint + len(found))
                lump.frame[0, 2] = -width * rng.uniform(1, 3) if pose == _STANDING else (depth - bodies[0].depth) / 2
                found.append(lump)
        return found

    def _grounds(self, rng: np.random.Generator, body: SweptBody, points: np.ndarray, pose: int) -> list[_Plane]:
        """Return the centre and the two axes of the floor, and of any wall."""
        extent = np.ptp(points, axis=0).max()
        gap = rng.choice([0.0, 0.0, rng.uniform(0, 2)]) * body.depth
        if pose == _FLOATING:
            return []
        if pose == _LYING:
            return [(-_Z * (body.depth / 2 + gap), _X, _Y)]
        floor = (_Y * (points[:, 1].min() - body.width / 2), _X, _Z)
        wall = (-_Z * (body.depth + extent * rng.uniform(0.02, 1.5)), _X, _Y)
        return [floor, wall] if rng.random() < 0.4 else [floor]

    def _paints(self, rng: np.random.Generator, count: int, behind: Sequence[Surface]) -> list[Surface]:
        """Choose paints that can be told from each other and from what is behind them."""
        found = list[Surface]()
        for attempt in range(40 * count):
            own = surfaces.paint(rng, self.dull)
            hues = [np.abs(unit(own.colour) - unit(each.colour)).max() for each in found]
            stands_out = all(np.abs(own.colour - each.colour).max() > 0.2 for each in behind)
            if stands_out and min(hues, default=1) > 0.17 or attempt >= 39 * count:
                found.append(own)
            if len(found) == count:
                break
        return found

    def _shade(self, rng: np.random.Generator, hits: Hits, camera: Camera, lamp: Lamp, solid: np.ndarray) -> _Shade:
        """Return the light that each point scatters, and its highlight."""
        side, ambient = int(len(solid) ** 0.5), rng.uniform(*self.ambient)

        def blurred(values: np.ndarray, share: float) -> np.ndarray:
            return ndimage.uniform_filter(values.reshape(side, side).astype(np.float32), 1 + int(share * side)).ravel()

        light = hits.light
        if rng.random() < 0.35:  # A broad lamp softens shadows, and corners are darker.
            soft, open_ = rng.uniform(0.01, 0.06), (hits.mesh >= 0) & ~solid
            light = np.where(solid, light, blurred(light * open_, soft) / (blurred(open_, soft) + 1e-3))
            light = light * (1 - rng.uniform(0, 0.6) * blurred(solid, 0.06) * ~solid)
        fill = (hits.normal @ unit(rng.normal(0, 0.6, 3) - camera.axes[2]).astype(np.float32)).clip(0)
        around = ambient * (1 + rng.uniform(0, 0.9) * (rng.random() < 0.6) * (fill - 1))
        halfway = unit(unit(lamp.position) - camera.axes[2]).astype(np.float32)
        gloss = (hits.normal[solid] @ halfway).clip(0.1) ** rng.uniform(8, 35) * (hits.light[solid] > 0)
        return (1 - ambient) * light + around, gloss * rng.uniform(0, 0.5) * (rng.random() < 0.4)

    def shoot(self, rng: np.random.Generator, bodies: Sequence[SweptBody]) -> Example:
        """Stage bodies that lie about the origin of one plane. Masks hold what is visible.

        The parts are the bodies' strokes in order, and then any pole. ``notes`` has the ``paints`` and ``slants``
        of the figures, their centre ``lines`` in the picture, and the ``scale`` that takes the plane to face on.
        """
        pose = int(rng.choice(3, p=np.divide(self.poses, sum(self.poses))))
        size = between(rng, self.size)
        points = np.concatenate([mesh.vertices for body in bodies for mesh in body.meshes])
        centres = np.concatenate([body.in_space(each.path) for body in bodies for each in body.strokes])
        extent = np.ptp(points, axis=0).max()
        camera = self._camera(rng, points, pose)
        paints = 1 + max(body.paint for body in bodies)
        poles = [self._pole(rng, bodies[0], centres, camera, paints)] if rng.random() < self.occluded else []
        figures = [*bodies, *poles]
        things = [*figures, *self._lumps(rng, bodies, pose, paints + len(poles))]
        grounds = self._grounds(rng, bodies[0], centres, pose)
        lamp = _lamp(rng, pose, extent)
        reach = extent * (rng.choice([1.5, 4, 30, 30]) if pose == _STANDING else 30)

        meshes = [body.meshes for body in things] + [[_plane(*each, reach)] for each in grounds]
        hits = hits_on([mesh for own in meshes for mesh in own], lamp, camera, self.rays * size)
        owners = [number for number, own in enumerate(meshes) for _ in own]
        owner = np.array([*owners, -1])[hits.mesh]
        solid = (owner >= 0) & (owner < len(things))

        coats, backdrop = self._coats(rng, things, grounds)
        shade = self._shade(rng, hits, camera, lamp, solid)
        colours = self._coloured(rng, hits, owner, solid, coats, backdrop, shade)
        picture = 255 * pooled(colours.reshape(self.rays * size, -1, 3), self.rays)
        noise = rng.uniform(*self.noise) * rng.standard_normal(picture.shape, np.float32)
        parts = self._parts(figures, hits, owner, size)
        return Example(quantised(picture + noise), parts, notes=self._notes(figures, camera, size))

    def _coats(
        self, rng: np.random.Generator, things: Sequence[SweptBody], grounds: Sequence[_Plane]
    ) -> tuple[list[_Coat], Surface]:
        """Return the coat of each body and then of each ground, and the backdrop."""
        behind = [surfaces.ground(rng, self.textured) for _ in grounds]
        backdrop = surfaces.ground(rng, self.textured * (0.2 if grounds else 0.7))
        if rng.random() < self.black / (1 + len(grounds)):
            backdrop = Surface(np.zeros(3, np.float32))
        paints = self._paints(rng, 1 + max(body.paint for body in things), behind or [backdrop])
        coats = []
        for body in things:
            u, v = body.frame[1:3] + 0.3 * body.frame[3]
            coats.append((paints[body.paint], u, v))
        coats += [(surface, u, v) for surface, (_, u, v) in zip(behind, grounds, strict=True)]
        return coats, backdrop

    def _coloured(
        self,
        rng: np.random.Generator,
        hits: Hits,
        owner: np.ndarray,
        solid: np.ndarray,
        coats: Sequence[_Coat],
        backdrop: Surface,
        shade: _Shade,
    ) -> np.ndarray:
        """Return each ray's colour from 0 to 1."""
        light, gloss = shade
        side = int(len(owner) ** 0.5)
        level = rng.uniform(0.65, 1.1) / max(1e-3, np.quantile(light[solid], 0.9) if solid.any() else 1)
        gamma = rng.choice([1, rng.uniform(1, 2.2), 2.2])
        light = (level * light).clip(0, 1.4) ** np.float32(1 / gamma)
        image, sky = np.empty((len(owner), 3), np.float32), np.flatnonzero(owner < 0)
        for number, (surface, u, v) in enumerate(coats):
            own = np.flatnonzero(owner == number)
            image[own] = surface.at(hits.point[own] @ (u + 1j * v)) * light[own, None]
        image[solid] += gloss[:, None]
        places = (sky % side + 1j * (sky // side)) / side - 0.5 - 0.5j
        fading = 1 + (places * spin(rng)).real * rng.choice([0, 0, 0.7])
        image[sky] = backdrop.at(64 * places) * fading[:, None]
        return image.clip(0, 1)

    def _parts(self, figures: Sequence[SweptBody], hits: Hits, owner: np.ndarray, size: int) -> list[TruePart]:
        """A pixel that a body half covers is of the strokes that have most of that. Knobs come last."""
        parts = []
        for number, body in enumerate(figures):
            own = np.flatnonzero(owner == number)
            fine = np.zeros((len(body.strokes) + 1, len(owner)), bool)
            fine[:-1, own] = body.owners(hits.point[own])
            fine[-1, own] = True
            *shares, whole = fine.reshape(-1, size, self.rays, size, self.rays).sum((2, 4), np.uint8)
            for stroke, share in zip(body.strokes, shares, strict=True):
                mask = (whole >= self.rays**2 / 2) & (share >= np.minimum(np.max(shares, 0), self.rays**2 / 2))
                hidden = TruePart(stroke.kind, mask, np.zeros(4, int), number)
                parts.append(TruePart.of(stroke.kind, mask, number) if mask.any() else hidden)
        return sorted(parts, key=lambda part: part.primitive == KNOB)

    def _notes(self, figures: Sequence[SweptBody], camera: Camera, size: int) -> dict[str, Any]:
        def listed(points: Any) -> list[Any]:
            return np.stack([np.real(points), np.imag(points)], -1).round(3).tolist()

        strokes = [(body, each) for body in figures for each in body.strokes]
        strokes.sort(key=lambda pair: pair[1].kind == KNOB)
        return {
            "width": figures[0].width,
            "paints": [body.paint for body in figures],
            "slants": [listed(_view_of(body, camera, size)[0]) for body in figures],
            "lines": [listed(camera.project(body.front(corners(each)), size)) for body, each in strokes],
            "paths": [listed(corners(each)) for _, each in strokes],
            "scale": listed(_view_of(figures[0], camera, size)[1]),
        }
