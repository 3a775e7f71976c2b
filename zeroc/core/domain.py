"""A domain: how one kind of image becomes a field of cells, in inference and in training."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Final, Literal

import numpy as np

from zeroc.core.cells import Cells
from zeroc.core.predicate import Predicate
from zeroc.core.ranking import Ranking
from zeroc.core.settings import Settings

if TYPE_CHECKING:
    from zeroc.core.examples import Example, TeachingPlan
    from zeroc.core.field import Field
    from zeroc.core.formulas import Computed
    from zeroc.core.proposer import Guess

NO_BACKGROUND: Final = "none"
#: A colour number; red, green and blue; or, for colour numbers, that there is none.
Ground = int | tuple[int, ...] | Literal["none"]
#: None leaves it to the domain.
Background = Ground | None
#: A user may also name a colour.
BackgroundLike = Background | str


@dataclass(frozen=True)
class Image:
    """(height, width) colour numbers, or a picture of (height, width, 3) bytes."""

    source: str
    array: np.ndarray
    #: What reading it passed over, or had to guess.
    warnings: tuple[str, ...] = ()
    #: The background of the task that it belongs to, and a warning to give if that guess is used.
    background: int | None = None
    doubt: str = ""


class Domain(Settings):
    """Subclass it, name its ``kind`` and write ``encode``. Its fields are the ``framing`` of a recipe."""

    #: Its name in recipes and model folders.
    kind: ClassVar[str]
    #: The words that its generators label, and so the words that a model of it can be trained on.
    words: ClassVar[tuple[Predicate, ...]] = ()
    #: Whether it reads pictures, or else colour numbers.
    pictures: ClassVar[bool] = False
    #: How many numbers describe a cell to the encoder.
    planes: ClassVar[int] = 1
    #: Whether the regions of its fields are objects. If not, each part is an object of its own.
    segmented: ClassVar[bool] = True
    #: Whether ``view`` shows an example differently each time.
    augments: ClassVar[bool] = False
    #: Whether its energies judge its ``guesses``. If not, chains look for parts.
    guessing: ClassVar[bool] = False
    #: Whether its cells lie along curves, and on no lattice.
    curves: ClassVar[bool] = False
    #: Whether its images seldom show a concept exactly. Classification then weighs all the evidence for each, and
    #: acquisition keeps what most examples show.
    inexact: ClassVar[bool] = False
    #: The weights that its models have, unless they state their own.
    ranking: ClassVar[Ranking] = Ranking()

    @abstractmethod
    def encode(self, image: Image, background: Background = None) -> "Field":
        """Turn an image into cells, or raise an ``InputError`` that says why it cannot be read."""

    def prepare(self, example: "Example") -> "Example":
        """Do once to a training example what every view of it needs."""
        return example

    def view(self, image: np.ndarray, masks: np.ndarray, rng: np.random.Generator) -> tuple[Cells, list[np.ndarray]]:
        """Return the cells of a training image, and for each of its (n, height, width) masks, the cells under it."""
        field = self.encode(Image("", image), None if self.pictures else 0)
        return field.cells, [np.isin(np.arange(len(field.cells)), field.cells_under(mask)) for mask in masks]

    @property
    def oriented(self) -> bool:
        """For a guessing domain: whether a primitive may hold at some turns and not at others."""
        return False

    def training_field(self, example: "Example") -> "Field":
        """For a guessing domain: turn a training example into cells."""
        return self.encode(Image("", example.image))

    def true_cells(self, field: "Field", example: "Example") -> tuple[np.ndarray, np.ndarray] | None:
        """For a guessing domain: mark the (parts, cells) that each true part may have, and those that it must.

        None leaves that to the parts' masks.
        """
        return None

    def finder(self) -> Any:
        """Make the ``Finder`` that ``encode`` needs, with random weights, if it needs one."""
        return None

    def seeing(self, finder: Any) -> "Domain":
        """Return the domain that encodes with a model's finder. One that has a finder keeps it as ``_finder``."""
        if finder is None:
            return self
        own = self.model_copy()
        own._finder = finder  # type: ignore[attr-defined]
        return own

    def within(self, field: "Field", keep: np.ndarray) -> "Field | None":
        """Return the field of just what lies under a mask. None has the rest painted out, and the image read again."""
        return None

    def on(self, device: str) -> "Domain":
        """Return the domain that encodes on a device, if it runs a network of its own."""
        return self

    def guesses(self, field: "Field") -> "list[Guess]":
        """For a guessing domain: return the masks that are worth scoring, object by object."""
        return []

    def computed(self) -> "Computed | None":
        """Return the parts and words that it can compute, for a model that asks for them."""
        return None

    def describer(self) -> Any:
        """Return the ``Describer`` class that writes acquired concepts, if signatures alone are not enough."""
        return None

    def teaching(self) -> "TeachingPlan | None":
        """Say how a new primitive is taught from a few examples, if it can be."""
        return None

    def of_taught(self) -> "Domain":
        """Return the domain in which a taught primitive is looked for."""
        return self

    def regrouped(self, field: "Field") -> tuple[Cells, np.ndarray]:
        """Return a field's cells as ``of_taught`` groups them, and where each came from."""
        return field.cells, np.arange(len(field.cells))
