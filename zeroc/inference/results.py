"""What detection and classification return."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy

from zeroc.graphs.plan import Plan
from zeroc.inference.matching import Match, term_energies
from zeroc.inference.scene import HOLDS, MISSING, Scene
from zeroc.notebook import Drawable


@dataclass(frozen=True, eq=False)
class Region:
    """Some pixels of an image."""

    #: (n, 2) rows and columns, in the input's own coordinates.
    pixels: np.ndarray = field(repr=False)
    shape: tuple[int, int] = field(repr=False)

    @property
    def mask(self) -> np.ndarray:
        """The pixels as a Boolean array of the image's size."""
        mask = np.zeros(self.shape, bool)
        mask[tuple(self.pixels.T)] = True
        return mask


@dataclass(frozen=True, eq=False)
class Part(Region):
    """One part of an instance. It has no pixels if a nearest match could not find it."""

    #: The primitive or the concept that it is, and that concept's own parts.
    kind: str
    parts: dict[str, "Part"]

    def to_json(self) -> dict[str, Any]:
        """Return the part as ``--json`` prints it."""
        nested = {"parts": {name: part.to_json() for name, part in self.parts.items()}} if self.parts else {}
        return {"kind": self.kind, "pixels": self.pixels.tolist(), **nested}


@dataclass(frozen=True, eq=False)
class Instance(Region):
    """One placement of a concept."""

    parts: dict[str, Part] = field(repr=False)
    #: The energy, -log(score), of each term; a nested part has a dotted name.
    terms: dict[str, float] = field(repr=False)
    #: How many pixels of the objects that it lies on are not its own.
    uncovered: int

    @property
    def energy(self) -> float:
        """The sum of the terms."""
        return sum(self.terms.values())

    @property
    def score(self) -> float:
        """The product of the terms' scores."""
        return math.exp(-self.energy)

    @property
    def failed(self) -> list[str]:
        """The terms that score under 0.5, worst first."""
        return sorted(
            (label for label, energy in self.terms.items() if energy > HOLDS), key=lambda label: -self.terms[label]
        )

    def to_json(self) -> dict[str, Any]:
        """Return the instance as ``--json`` prints it."""
        return {
            "score": self.score,
            "energy": self.energy,
            "pixels": self.pixels.tolist(),
            "parts": {name: part.to_json() for name, part in self.parts.items()},
            "terms": self.terms,
            "failed": self.failed,
            "uncovered": self.uncovered,
        }


def cells_of(scene: Scene, leaves: tuple[int, ...]) -> np.ndarray:
    """Return the cells of some candidates together."""
    union = scene.union(leaves)
    return np.zeros(0, np.int64) if union == MISSING else scene.members[union]


def make_instance(scene: Scene, plan: Plan, match: Match, whole: bool = True) -> Instance:
    """Spell out a match in the input's coordinates.

    A whole match that is within the model's slack of its objects is judged to be those objects,
    so each cell that it missed goes with the nearest one that it has.
    """
    frame, covered = scene.frame, cells_of(scene, match.leaves)
    rest = np.setdiff1d(frame.objects_of(covered), covered, assume_unique=True)
    adopted = rest if whole and len(rest) <= scene.slack * (len(rest) + len(covered)) else rest[:0]
    position = frame.cells.position
    nearest = covered[scipy.spatial.KDTree(position[covered]).query(position[adopted])[1]] if len(adopted) else adopted

    def pixels(own: range) -> np.ndarray:
        cells = cells_of(scene, match.leaves[own.start : own.stop])
        return frame.pixels(np.concatenate([cells, adopted[np.isin(nearest, cells)]]) if len(adopted) else cells)

    def parts(plan: Plan, start: int) -> dict[str, Part]:
        return {
            name: Part(pixels(own), frame.shape, kind.name, parts(kind, own.start) if isinstance(kind, Plan) else {})
            for (name, kind, _), own in zip(plan.slots, plan.ranges(start), strict=True)
        }

    terms, uncovered = term_energies(scene, plan, match.leaves), len(frame.pixels(rest[len(adopted) :]))
    return Instance(pixels(range(plan.size)), frame.shape, parts(plan, 0), terms, uncovered)


@dataclass(frozen=True, eq=False)
class Result(Drawable):
    """What every result says about its image."""

    source: str
    #: The grid or picture that the pixels refer to.
    image: np.ndarray = field(repr=False)
    background: int | tuple[int, ...]
    warnings: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Detection(Result):
    """Every instance of one concept in one image, best first."""

    concept: str
    present: bool
    instances: list[Instance]
    #: When nothing is present, the closest placement.
    nearest: Instance | None
    #: Whether a limit stopped the search, so that instances may be missing.
    truncated: bool
    plan: Plan = field(repr=False)

    @property
    def reason(self) -> str:
        """Say why the concept is not present; empty if it is."""
        if self.present or self.nearest is None:
            return ""
        absent = [name for name, _ in self.plan.leaves if not len(_part_at(self.nearest.parts, name).pixels)]
        if len(absent) == self.plan.size:
            return f"found no {self.plan.leaves[0][1].name} to start from"
        if absent:
            return f"the nearest match lacks {', '.join(absent)}, so {self.nearest.failed[0]} fails"
        if self.nearest.failed:
            return f"the nearest match fails {', '.join(self.nearest.failed[:3])}"
        unit = "cell" if self.image.ndim == 2 else "pixel"
        return f"the nearest match leaves {self.nearest.uncovered} {unit}(s) uncovered; --match part allows that"

    def to_json(self) -> dict[str, Any]:
        """Return the record that ``--json`` prints."""
        why = {"reason": self.reason, "nearest": self.nearest.to_json()} if self.nearest else {}
        return {
            "source": self.source,
            "concept": self.concept,
            "present": self.present,
            "instances": [instance.to_json() for instance in self.instances],
            "truncated": self.truncated,
            "background": self.background,
            **why,
        }


def _part_at(parts: dict[str, Part], dotted: str) -> Part:
    name = next(
        name for name, part in parts.items() if dotted == name or (part.parts and dotted.startswith(f"{name}."))
    )
    return parts[name] if dotted == name else _part_at(parts[name].parts, dotted[len(name) + 1 :])


@dataclass(frozen=True, eq=False)
class Classification(Result):
    """The concept that explains an image best."""

    label: str
    #: A share for each concept, which sum to 1. The label has the largest.
    scores: dict[str, float]
    #: The label's detection, with its best guess if it is not present.
    detection: Detection = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        """Return the record that ``--json`` prints."""
        return {
            "source": self.source,
            "label": self.label,
            "scores": self.scores,
            "present": self.detection.present,
            "truncated": self.detection.truncated,
            "background": self.background,
        }
