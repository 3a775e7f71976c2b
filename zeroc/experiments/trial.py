"""What every trial is, and what it is given by the run that it is in."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar
from uuid import uuid4

import numpy as np
from pydantic import PositiveInt

from zeroc.concepts.library import Library
from zeroc.concepts.resolver import Resolver
from zeroc.core.examples import Example, Generator
from zeroc.core.field import Field
from zeroc.core.media import Background, Image
from zeroc.core.model import Model
from zeroc.core.settings import Settings
from zeroc.experiments import geometry
from zeroc.io.cache import cached_example
from zeroc.io.models import ModelLike
from zeroc.io.scenes import SceneReader
from zeroc.match.results import collecting

if TYPE_CHECKING:
    from matplotlib.figure import Figure

#: In the place of a model: each input chooses its own.
AUTO = "auto"
#: A number for each measure; or for a correlation, its moments.
Measures = dict[str, Any]
#: Experiments draw from a stream of their own, apart from training's, validation's and that of ``zeroc data``.
TEST = 3
T = TypeVar("T")


def unreported(job: Callable[..., T], *arguments: Any, **options: Any) -> T:
    """Run a job that only supplies the truth, so that a report does not show its result as the model's."""
    with collecting():
        return job(*arguments, **options)


class _TrialReader(SceneReader):
    def admitted(self, model: Model, field: Field) -> Field:
        """A picture that is refused counts as one in which nothing was found, and does not end the run."""
        return model.domain.encode(Image(field.source, np.full_like(field.image, 128))) if field.refusal else field


@dataclass(frozen=True)
class Setup:
    """What a trial needs from the run that it is in."""

    seed: int
    device: str
    library: list[str]
    data: Path | None
    #: The folders of the models that the experiment trained, by name: one for each seed.
    trained: dict[str, list[Path]]
    #: Tells it from another run in the same process, before which a user's files may have changed.
    run: str = field(default_factory=lambda: uuid4().hex)

    def for_example(self, index: int) -> "Setup":
        """Keep, of each model, the seed whose turn it is."""
        return replace(self, trained={name: [each[index % len(each)]] for name, each in self.trained.items()})

    def example(self, generator: Generator, index: int) -> Example:
        """Make one test example."""
        return cached_example(generator, self.seed, index, TEST)

    def _model(self, name: str) -> ModelLike | None:
        if name == AUTO:
            return None
        if name in self.trained:
            return self.trained[name][0]
        return geometry.baseline() if name == geometry.NAME else name

    def options(self, model: str, method: str = "assign") -> dict[str, Any]:
        """Return the arguments that every job takes."""
        return {
            "model": self._model(model),
            "method": method,
            "library": self.library,
            "seed": self.seed,
            "device": self.device,
        }

    def reader(self, model: str, background: Background = None, up: str = "y") -> SceneReader:
        """Return what reads images with a model."""
        return _TrialReader(self.options(model)["model"], background, self.seed, self.device, up)

    def resolver(self, reader: SceneReader) -> Resolver:
        """Return what resolves the experiment's concepts for a reader's model."""
        return Resolver(reader.vocabulary(), Library(self.library))

    def rng(self, index: int) -> np.random.Generator:
        """Return the randomness of one example."""
        return np.random.default_rng([self.seed, TEST, index])


class Trial(Settings):
    """One row group of a table."""

    label: str
    #: Trials that name a column are set side by side, a row for each label.
    column: str = ""
    model: str = "grid"
    method: Literal["assign", "joint", "langevin"] = "assign"
    n: PositiveInt = 200
    #: The paper's figure for a measure, shown beside ours.
    published: dict[str, float] = {}

    @property
    def credit(self) -> str:
        """Whose data it uses."""
        return "ours"

    def count(self, setup: Setup) -> int:
        """Return how many examples it runs: none, if it lacks its data."""
        return self.n

    @property
    def needs(self) -> str:
        """What it lacks, if it runs no example."""
        return "--data"

    def shortened(self) -> "Trial":
        """Cut the trial to a moment."""
        return self.model_copy(update={"n": 1})

    def beside(self, config: Path) -> Self:
        """Settle the paths that it names from the folder of its config."""
        return self

    def files(self, setup: Setup) -> Iterator[Path]:
        """Yield the files that it reads without naming them."""
        yield from ()

    def illustration(self, setup: Setup, measured: Sequence[Measures], title: str) -> "Figure | None":
        """Draw what it found, if it has a figure."""
        return None

    @abstractmethod
    def measure(self, setup: Setup, index: int) -> Measures:
        """Run one example."""


_kept: dict[str, tuple[Hashable, Any]] = {}


def once(trial: Trial, setup: Setup, episode: Hashable, make: Callable[[], Any], what: str = "") -> Any:
    """Prepare an episode for the run of examples that share it. The last is kept, of each of ``what`` is made."""
    identity = (trial.model_dump_json(), repr(setup), episode)
    if what not in _kept or _kept[what][0] != identity:
        _kept[what] = identity, make()
    return _kept[what][1]


class Quoted(Trial):
    """A row that is only published."""

    task: Literal["quoted"]
    model: str = ""

    @property
    def credit(self) -> str:
        return "theirs"

    def count(self, setup: Setup) -> int:
        return 0

    def measure(self, setup: Setup, index: int) -> Measures:
        return {}
