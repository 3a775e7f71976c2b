"""What detection and classification return."""

import dataclasses
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy

from zeroc.concepts.plan import Plan
from zeroc.concepts.series import FLAWS
from zeroc.core.errors import UsageError
from zeroc.core.functions import expit
from zeroc.core.media import Ground
from zeroc.core.notebook import Drawable
from zeroc.core.parts import Part, Region
from zeroc.core.scene import Scene
from zeroc.core.solid import Solid
from zeroc.core.tables import HOLDS, MISSING
from zeroc.energy.trace import ChainTrace
from zeroc.match.constraints import Outcome
from zeroc.match.cover import rule_of
from zeroc.match.fillings import Filling, Match, cells_of
from zeroc.match.total import Itemised, Total

if TYPE_CHECKING:
    import supervision

#: The most missing parts that a reason names.
_NAMED = 6


@dataclass(frozen=True, eq=False)
class Instance(Region):
    """One placement of a concept."""

    parts: dict[str, Part] = dataclasses.field(repr=False)
    #: The items of the ranking's total: the energy, -log(score), of each of the graph's terms, in which a nested part
    #: has a dotted name; and then each of the ranking's own terms that is not zero.
    terms: dict[str, float] = dataclasses.field(repr=False)
    #: How many pixels of the objects that it lies on are not its own.
    uncovered: int
    #: The graph's terms alone, as they hold or fail: a part's kind includes the term for its reading.
    graph_terms: dict[str, float] = dataclasses.field(repr=False)
    outcomes: dict[str, Outcome] = dataclasses.field(default_factory=dict, repr=False)
    #: Whether its pixels follow outlines. If not, the parts of its image are only boxes.
    has_mask: bool = dataclasses.field(default=True, kw_only=True, repr=False)

    @property
    def sides(self) -> dict[str, list[float | None]]:
        """For the term of each ``where`` line whose parts were found: the value of each side, or None."""
        own = self.outcomes.items()
        return {label: [side if math.isfinite(side) else None for side in outcome.sides] for label, outcome in own}

    @property
    def members(self) -> dict[str, list[Part]]:
        """What each counted part stands for, in order for a chain or a ring. A nested one has a dotted name."""
        return {name: part.members for name, part in _walk(self.parts) if part.members is not None}

    @property
    def energy(self) -> float:
        """The sum of the terms: the total by which it is ranked."""
        return sum(self.terms.values())

    @property
    def score(self) -> float:
        """The product of the scores of the graph's terms."""
        return math.exp(-sum(self.graph_terms.values()))

    @property
    def failed(self) -> list[str]:
        """The graph's terms that score under 0.5, worst first."""
        failing = [label for label, energy in self.graph_terms.items() if energy > HOLDS]
        return sorted(failing, key=lambda label: -self.graph_terms[label])

    def to_json(self) -> dict[str, Any]:
        """Return the instance as ``--json`` prints it."""
        members = {name: [each.to_json() for each in parts] for name, parts in self.members.items()}
        return {
            "score": self.score,
            "energy": self.energy,
            **self.place(),
            "parts": {name: part.to_json() for name, part in self.parts.items()},
            **({"members": members} if members else {}),
            "terms": self.terms,
            **({"sides": self.sides} if self.outcomes else {}),
            "failed": self.failed,
            "uncovered": self.uncovered,
        }


def make_instances(
    scene: Scene, plan: Plan, matches: Sequence[Match], whole: bool = True, alone: bool = False
) -> list[Instance]:
    """Spell out matches in the input's coordinates. Each that stands ``alone`` for the image pays for all its ink.

    A whole match that is within the model's slack of its objects is judged to be those objects,
    so each cell that it missed goes with the nearest one that it has.
    """
    trees = [match.tree(plan) for match in matches]
    totals = Total(scene, plan, whole).itemised(trees, alone) if trees else []
    return [_instance(scene, tree, total, whole) for tree, total in zip(trees, totals, strict=True)]


def _instance(scene: Scene, tree: Filling, total: Itemised, whole: bool) -> Instance:
    field, covered, rest = scene.field, total.covered, total.left
    within_slack = len(rest) <= scene.model.slack * (len(rest) + len(covered))
    adopted = nearest = rest if whole and within_slack else rest[:0]
    if len(adopted):
        position = field.cells.position
        nearest = covered[scipy.spatial.KDTree(position[covered]).query(position[adopted])[1]]

    beyond = rule_of(scene).beyond(tree.leaves) if whole else rest[:0]

    def place(cells: np.ndarray) -> dict[str, Any]:
        cells = cells[~np.isin(cells, beyond)] if len(beyond) else cells
        own = np.concatenate([cells, adopted[np.isin(nearest, cells)]]) if len(adopted) else cells
        return {"pixels": field.pixels(own), "shape": field.shape, "surface": field.surface(own)}

    def part(filling: Filling) -> Part:
        if not isinstance(filling.kind, Plan) and filling.leaves[0] != MISSING and not len(adopted) + len(beyond):
            return scene.part(filling.leaves[0])
        scores = [0.0 if leaf == MISSING else float(expit(scene.candidates[leaf].logit)) for leaf in filling.leaves]
        own = place(cells_of(scene, filling.leaves + filling.extra))
        score, color = min(scores, default=1.0), scene.color(filling.leaves + filling.extra)
        return Part(kind=filling.kind.name, parts=parts(filling), score=score, image=field.image, color=color, **own)

    def parts(filling: Filling) -> dict[str, Part]:
        if not isinstance(own := filling.kind, Plan):
            return {}
        found = {slot.name: part(each) for slot, each in zip(own.slots, filling.parts, strict=True)}
        for (slot, *_), (members, energy, _) in zip(own.counted, filling.tallies, strict=False):
            leaves = tuple(leaf for each in members for leaf in each.leaves + each.extra)
            cells, listed, color = cells_of(scene, leaves), list(map(part, members)), scene.color(leaves)
            more = {"members": listed, "color": color, **place(cells)}
            found[slot.name] = Part(kind=slot.kind.name, parts={}, score=math.exp(-energy), image=field.image, **more)
        return {slot.name: found[slot.name] for slot in own.every_slot if slot.name in found}

    uncovered = len(field.pixels(rest[len(adopted) :])) if len(rest) else 0
    terms: dict[str, Any] = {"terms": total.items, "graph_terms": total.graph, "outcomes": total.outcomes}
    return Instance(parts=parts(tree), uncovered=uncovered, has_mask=field.has_masks, **terms, **place(covered))


_COLLECTED: ContextVar[list["Result"] | None] = ContextVar("collected", default=None)


@contextmanager
def collecting() -> Iterator[list["Result"]]:
    """Gather every result that is made meanwhile, by whatever job."""
    token = _COLLECTED.set(found := list[Result]())
    try:
        yield found
    finally:
        _COLLECTED.reset(token)


@dataclass(frozen=True, eq=False)
class Result(Drawable):
    """What every result says about its image."""

    source: str
    #: The array that the pixels refer to.
    image: np.ndarray = dataclasses.field(repr=False)
    background: Ground
    warnings: tuple[str, ...]
    #: The name of the model that read it.
    model: str = dataclasses.field(default="", kw_only=True)
    #: Under a model that finds any noun: those that the job sent to its detector.
    nouns: tuple[str, ...] = dataclasses.field(default=(), kw_only=True, repr=False)
    #: If the input is a mesh, a cloud or voxels: that. ``image`` is then its array.
    solid: Solid | None = dataclasses.field(default=None, kw_only=True, repr=False)

    @property
    def shown(self) -> np.ndarray | Solid:
        """What a figure draws."""
        return self.solid or self.image

    def __post_init__(self) -> None:
        if (collected := _COLLECTED.get()) is not None:
            collected.append(self)

    def _nouns(self) -> dict[str, Any]:
        """Return what every record ends with: the model, and any nouns and warnings."""
        said = {"model": self.model, "nouns": list(self.nouns), "warnings": list(self.warnings)}
        return {name: value for name, value in said.items() if value}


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
    trace: ChainTrace | None = dataclasses.field(default=None, repr=False)
    #: As ``Field.enlarged``.
    enlarged: tuple[np.ndarray, np.ndarray] | None = dataclasses.field(default=None, repr=False)
    #: Why the nearest match has no parts, where the image has some.
    unplaced: str = dataclasses.field(default="", repr=False)

    @property
    def reason(self) -> str:
        """Say why the concept is not present; empty if it is."""
        if self.truncated and not self.present:
            return "the search ran out of steps before it found an instance; raise --budget"
        if self.present or self.nearest is None:
            return ""
        leaves = {name: part for name, part in _walk(self.nearest.parts) if not part.parts and part.members is None}
        absent = [name for name, part in leaves.items() if not len(part.pixels)]
        is_strung = self.plan.has_series and len(self.nearest.pixels) > 0
        if absent and len(absent) == len(leaves) and not is_strung:
            return self.unplaced or f"found no {leaves[absent[0]].kind} to start from"
        if absent:
            more = f" and {len(absent) - _NAMED} more" if len(absent) > _NAMED else ""
            return f"the nearest match lacks {', '.join(absent[:_NAMED])}{more}, so {self.nearest.failed[0]} fails"
        if self.nearest.failed:
            numbers = {f"({name})": len(members) for name, members in self.nearest.members.items()}
            measured = {label: f"{label}: {outcome.shortfall}" for label, outcome in self.nearest.outcomes.items()}
            failed = [measured.get(label) or _explained(label, numbers) for label in self.nearest.failed[:3]]
            joiner = "; " if measured.keys() & self.nearest.failed[:3] else ", "
            return f"the {'nearest match' if leaves or is_strung else 'image'} fails {joiner.join(failed)}"
        if not self.nearest.uncovered:
            return "the nearest match covers too little of its object; --match part allows that"
        unit = self.solid.element if self.solid else "cell" if self.image.ndim == 2 else "pixel"
        return f"the nearest match leaves {self.nearest.uncovered} {unit}(s) uncovered; --match part allows that"

    def in_picture(self, instance: Instance) -> np.ndarray:
        """Return an instance's mask in the pixels of the input, which may be an enlargement of the image."""
        return np.pad(instance.mask, (0, 1))[np.ix_(*self.enlarged)] if self.enlarged else instance.mask

    def to_supervision(self) -> "supervision.Detections":
        """Return a row for each instance: its box, its score, the concept as its ``class_name``, and any mask."""
        try:
            import supervision
        except ImportError as error:
            raise UsageError("to_supervision needs that package: pip install supervision") from error
        if any(each.surface is not None for each in self.instances):
            raise UsageError(f"{self.source} is a solid, and supervision's detections are of pictures")
        found = [each for each in self.instances if len(each.pixels)]
        boxes, masks = np.zeros((len(found), 4), np.float32), []
        for box, mask in zip(boxes, map(self.in_picture, found), strict=True):
            ((rows, columns),) = scipy.ndimage.find_objects(mask.view(np.uint8))
            box[:] = columns.start, rows.start, columns.stop, rows.stop
            masks += [mask] * found[0].has_mask
        return supervision.Detections(
            boxes,
            mask=np.stack(masks) if masks else None,
            confidence=np.array([each.score for each in found], np.float32),
            class_id=np.zeros(len(found), int),
            data={"class_name": np.array([self.concept] * len(found), str)},
        )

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
            **self._nouns(),
        }


def _explained(label: str, numbers: dict[str, int]) -> str:
    """Add to the label of a term on a whole counted part what is wrong with that, such as how many members it has."""
    word = label[: label.find("(")]
    number = numbers.get(label[len(word) :])
    if number is None or word.startswith("turns "):
        return label
    there = f"there {'is' if number == 1 else 'are'} {number}"
    return f"{label}: {FLAWS.get(word, there)}"


def _walk(parts: dict[str, Part], prefix: str = "") -> Iterator[tuple[str, Part]]:
    """Yield the parts at every level, by their dotted names."""
    for name, part in parts.items():
        yield prefix + name, part
        yield from _walk(part.parts, f"{prefix}{name}.")


@dataclass(frozen=True, eq=False)
class Classification(Result):
    """The concept that explains an image best."""

    #: None if there is nothing to go on: no concept is present, and none has a part in the image.
    label: str | None
    #: A share for each concept, of which the label has the largest. They sum to 1 if it is present, and otherwise to
    #: less than a half: the less of it is seen, the less.
    scores: dict[str, float]
    #: The label's detection, with its best guess if it is not present.
    detection: Detection = dataclasses.field(repr=False)
    #: Whether the search for some concept ran out of steps, so that it may have been the better one.
    truncated: bool = False

    @property
    def present(self) -> bool:
        """Whether the label holds. If not, it is only the nearest of the concepts."""
        return self.detection.present

    @property
    def score(self) -> float:
        """The label's share, or 0 if there is no label."""
        return max(self.scores.values())

    @property
    def reason(self) -> str:
        """Say why the label is not present, or why there is none; empty if it is present."""
        if self.label is None and not self.truncated:
            return "nothing to go on: the image has no part of any of the concepts"
        return self.detection.reason

    def to_json(self) -> dict[str, Any]:
        """Return the record that ``--json`` prints."""
        return {
            "source": self.source,
            "label": self.label,
            "scores": self.scores,
            "present": self.present,
            "truncated": self.truncated,
            "background": self.background,
            **self._nouns(),
        }
