"""Examples to learn from, and what every generator of them offers."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from zeroc.core.domain import Domain
from zeroc.core.errors import UndrawableError, UsageError
from zeroc.core.field import Field
from zeroc.core.media import SOLIDS, Image, Medium
from zeroc.core.predicate import Predicate, by_key
from zeroc.core.settings import Settings
from zeroc.core.solid import Solid


@dataclass(frozen=True)
class TruePart:
    """One instance of a primitive in an example."""

    primitive: str
    mask: np.ndarray
    #: Its box as it was meant, before a pen or a camera distorted it.
    box: np.ndarray
    #: Parts of one connected figure share this number.
    figure: int
    #: The pixels that a mask of it must have, if some may be left out: a stroke without its hooks.
    core: np.ndarray | None = None

    @classmethod
    def of(cls, primitive: str, mask: np.ndarray, figure: int) -> "TruePart":
        """Make a part whose box is that of its mask."""
        points = np.argwhere(mask)
        return cls(primitive, mask, np.concatenate([points.min(0), points.max(0)]), figure)


@dataclass(frozen=True)
class Example:
    """Colour numbers on background 0, an RGB picture or the array of a solid, with every true part."""

    image: np.ndarray
    parts: list[TruePart]
    #: The concept that the example shows, and the mask of its instance.
    concept: str | None = None
    mask: np.ndarray | None = None
    #: The names of the instance's parts, in the order of the first entries of ``parts``.
    names: tuple[str, ...] = ()
    #: Settings that were drawn at random, such as the camera's. ``unlabelled`` says that parts may be missing.
    notes: dict[str, Any] = field(default_factory=dict)
    #: The triangles of a mesh, whose ``image`` is its vertices.
    faces: np.ndarray | None = field(default=None, kw_only=True)

    def shown(self, medium: Medium, source: str = "") -> Image:
        """Return it as a domain of some medium is given it."""
        return Solid(source, self.image, faces=self.faces) if medium == SOLIDS else Image(source, self.image)


class Generator(Settings):
    """A recipe for examples. Subclass it with a ``domain``, a field ``generator`` that names it, and ``draw``."""

    domain: ClassVar[type[Domain]]
    #: Whether examples cost enough to be worth keeping on disk.
    slow: ClassVar[bool] = False
    #: If it reads a user's files: its fields that are paths. Its validation examples are then a held-out part.
    files: ClassVar[tuple[str, ...]] = ()
    #: What labels each attribute and relation: a function of one or two arrays of (n, 5) top, left, bottom, right
    #: and colour. A word that names its primitives is given their ``TruePart.box``, and any other the masks' boxes.
    definitions: ClassVar[Mapping[str, Callable[..., np.ndarray]]] = {}
    #: For primitives that can arise by accident: whether a tightly cropped mask is one.
    outlines: ClassVar[Mapping[str, Callable[[np.ndarray], bool]]] = {}

    @abstractmethod
    def draw(self, rng: np.random.Generator) -> Example:
        """Make one example."""

    def lacks(self) -> str:
        """Name what it needs and this machine does not have, if anything."""
        return ""

    def usual_recipe(self) -> dict[str, Any]:
        """If it reads files: return the keys of a training recipe that suit them, for one that leaves them out."""
        return {}

    def warnings(self) -> list[str]:
        """Name what it passes over in its files."""
        return []

    def example(self, seed: int, index: int, split: int = 0) -> Example:
        """Make example ``index`` of a data set, which depends on no other example."""
        return self.draw(np.random.default_rng([seed, split, index]))

    def labelled(self) -> dict[str, Predicate]:
        """Return the words that a model can learn from these examples, by ``key``."""
        return by_key(self.domain.words)

    def tables(self, example: Example) -> Mapping[str, np.ndarray]:
        """Return the (n,) or (n, n) logits on the parts of words that have no ``definitions``. NaN is no label."""
        return {}

    def loose_pairs(self, rng: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return up to (count, 2, 5) boxes that are in no image, and the primitive that each pair may pass for."""
        return np.zeros((0, 2, 5), np.int64), np.zeros(0, str)

    def showing(self, concepts: Sequence[str], library: Sequence[str]) -> "Generator":
        """Make it draw other concepts, or look in further folders for its own."""
        if not {"concepts", "library"} <= type(self).model_fields.keys():
            if concepts:
                raise UsageError("this recipe makes training data, which shows no concept; try letters or letters3d")
            return self
        own = dict(self)
        return self.model_copy(
            update={"concepts": tuple(concepts) or own["concepts"], "library": (*library, *own["library"])}
        )

    def without(self, error: UndrawableError) -> "Generator":
        """Leave out the concept that it could not draw; or raise the error again, if no other would be left."""
        concepts = dict(self).get("concepts") or ()
        rest = tuple(each for each in concepts if not error.is_about(each))
        if not 0 < len(rest) < len(concepts):
            raise error
        return self.model_copy(update={"concepts": rest})


class Collages(Generator):
    """Training scenes for one new primitive, ``name``, made of a user's own examples.

    A subclass names the domain that it ``serves``. Unless the word is ``upright``, examples are turned and mirrored.
    """

    serves: ClassVar[type]
    #: The steps that teaching takes, and the IoU from which a mask is an instance.
    steps: ClassVar[int]
    right: ClassVar[float]

    name: str
    upright: bool
    #: A list of ``MarkedImage``.
    examples: Any

    def labelled(self) -> dict[str, Predicate]:
        return by_key([Predicate(self.name, proposes=True)])

    def _example(self, image: np.ndarray, masks: list[np.ndarray]) -> Example:
        return Example(image, [TruePart(self.name, mask, np.zeros(4, int), n) for n, mask in enumerate(masks)])

    def _turned(self, rng: np.random.Generator, image: np.ndarray, masks: list[np.ndarray]) -> list[np.ndarray]:
        turn = rng.integers(1 if self.upright else 8)
        return [np.ascontiguousarray(turns_of(each, self.upright)[turn]) for each in (image, *masks)]


@dataclass(frozen=True)
class MarkedImage:
    """A user's example: an image with a mask for each instance of a primitive, or the two masks of a relation."""

    field: Field
    masks: list[np.ndarray]
    related: bool
    #: False for a pair of which the relation does not hold.
    holds: bool = True
    #: Where the user gave it: a file and a line.
    place: str = ""


@dataclass(frozen=True)
class AskedPicture:
    """A picture with its masks: a generated one with its objects' descriptions, or a real one with its questions."""

    #: Versions of the same picture.
    pictures: list[np.ndarray]
    masks: np.ndarray
    things: list[Mapping[str, Any]]
    #: Programs, each with the number of its answer.
    asked: list[tuple[Any, int]]


class Questioned(Generator):
    """A generator of scenes about which questions are asked. ``notes["objects"]`` describes each part."""

    #: Whether real pictures differ from these, so that training must vary how they look.
    photographic: ClassVar[bool] = False

    @abstractmethod
    def scores(self, things: Sequence[Mapping[str, Any]]) -> dict[str, np.ndarray]:
        """Return every word's table of 0 and 1."""

    @abstractmethod
    def question(self, rng: np.random.Generator, things: Sequence[Mapping[str, Any]], relations: int) -> str:
        """Word a question for training, with at most ``relations`` relations."""

    def may_point_at(self, thing: Mapping[str, Any]) -> bool:
        """Tell whether an object may be an answer in training."""
        return True

    @abstractmethod
    def asked_picture(self, example: Example, domain: Any, rng: np.random.Generator) -> AskedPicture:
        """Make an example ready for the words to be read from it, at the size that ``domain`` reads."""

    def varied(self, picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return a picture as floats, changed in ways that no word depends on."""
        return picture.astype(np.float32)

    def mirrored(self, scores: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Return the scores of a photographic scene's mirror image."""
        return scores

    def glossary(self) -> dict[str, str]:
        """Map other names to its words."""
        return {}

    def real_pictures(self, questions: str, pictures: str, first: int | None, model: Any) -> list[AskedPicture]:
        """Read a published file of questions and its folder of pictures. ``model`` finds the masks."""
        raise UsageError("questions: real: this data has no real counterpart to read")


def cropped(mask: np.ndarray) -> np.ndarray:
    """Cut a mask down to its bounding box."""
    rows, columns = np.nonzero(mask)
    return mask[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def turns_of(array: np.ndarray, upright: bool) -> list[np.ndarray]:
    """Return the eight rotations and mirror images of an array, or only itself."""
    return [array] if upright else [np.rot90(each, n) for each in (array, array[::-1]) for n in range(4)]
