"""What detection and classification return."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from scipy.special import expit

from zeroc.core.parts import Part, Region
from zeroc.core.scene import HOLDS, MISSING, Scene
from zeroc.energy.trace import Trace
from zeroc.graphs.plan import Plan
from zeroc.notebook import Drawable
from zeroc.search.matching import Match, term_energies


@dataclass(frozen=True, eq=False)
class Instance(Region):
    """One placement of a concept."""

    parts: dict[str, Part] = dataclasses.field(repr=False)
    #: The energy, -log(score), of each term; a nested part has a dotted name.
    terms: dict[str, float] = dataclasses.field(repr=False)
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
    field, covered = scene.field, cells_of(scene, match.leaves)
    rest = np.setdiff1d(field.objects_of(covered), covered, assume_unique=True)
    adopted = rest if whole and len(rest) <= scene.model.slack * (len(rest) + len(covered)) else rest[:0]
    scores = [0.0 if leaf == MISSING else float(expit(scene.candidates[leaf].logit)) for leaf in match.leaves]
    position = field.cells.position
    nearest = covered[scipy.spatial.KDTree(position[covered]).query(position[adopted])[1]] if len(adopted) else adopted

    def pixels(own: range) -> np.ndarray:
        cells = cells_of(scene, match.leaves[own.start : own.stop])
        return field.pixels(np.concatenate([cells, adopted[np.isin(nearest, cells)]]) if len(adopted) else cells)

    def parts(plan: Plan, start: int) -> dict[str, Part]:
        found = {}
        for (name, kind, _), own in zip(plan.slots, plan.ranges(start), strict=True):
            inner = parts(kind, own.start) if isinstance(kind, Plan) else {}
            found[name] = Part(
                pixels(own), field.shape, kind.name, inner, min(scores[own.start : own.stop]), field.image
            )
        return found

    terms, uncovered = term_energies(scene, plan, match.leaves), len(field.pixels(rest[len(adopted) :]))
    return Instance(pixels(range(plan.size)), field.shape, parts(plan, 0), terms, uncovered)


@dataclass(frozen=True, eq=False)
class Result(Drawable):
    """What every result says about its image."""

    source: str
    #: The array that the pixels refer to.
    image: np.ndarray = dataclasses.field(repr=False)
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
    plan: Plan = dataclasses.field(repr=False)
    #: Under ``langevin``, what the chains did.
    trace: Trace | None = dataclasses.field(default=None, repr=False)
    #: As ``Field.enlarged``.
    enlarged: tuple[np.ndarray, np.ndarray] | None = dataclasses.field(default=None, repr=False)
    #: Why the nearest match has no parts, where the image has some.
    unplaced: str = dataclasses.field(default="", repr=False)

    @property
    def reason(self) -> str:
        """Say why the concept is not present; empty if it is."""
        if self.present or self.nearest is None:
            return ""
        if self.truncated:
            return "the search ran out of steps before it found an instance; raise --budget"
        absent = [name for name, _ in self.plan.leaves if not len(_part_at(self.nearest.parts, name).pixels)]
        if len(absent) == self.plan.size:
            return self.unplaced or f"found no {self.plan.leaves[0][1].name} to start from"
        if absent:
            return f"the nearest match lacks {', '.join(absent)}, so {self.nearest.failed[0]} fails"
        if self.nearest.failed:
            return f"the nearest match fails {', '.join(self.nearest.failed[:3])}"
        if not self.nearest.uncovered:
            return "the nearest match covers too little of its object; --match part allows that"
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
    detection: Detection = dataclasses.field(repr=False)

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
