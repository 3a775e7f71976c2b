"""An experiment's config: the models to train, and the trials to run."""

from itertools import product
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, field_validator

from zeroc.core.errors import UsageError
from zeroc.core.files import EXPERIMENTS
from zeroc.core.settings import Settings, locate, overlaid, read_yaml, validate
from zeroc.experiments.bounds import Bounds
from zeroc.experiments.claims import Claims, PairsTrial, Patterns
from zeroc.experiments.corpora import Described, MinedTasks, Planted
from zeroc.experiments.drawings import FewShot, Members, Turned, Written
from zeroc.experiments.energies import LoneChains, Recovery, Slope, Steering
from zeroc.experiments.generalisation import Extension, Ground
from zeroc.experiments.inputs import Backgrounds, PicturedGrids
from zeroc.experiments.objects import Ladders, Naming, RandomConcepts, Timed
from zeroc.experiments.pages import Diagrams, PlainShapes, Symbols
from zeroc.experiments.phrasings import Everyday, Reads
from zeroc.experiments.primitives import Learn
from zeroc.experiments.questions import Ask
from zeroc.experiments.recognition import PartCounts, SetTransfer
from zeroc.experiments.regularities import Generalised, Redrawn, Sized
from zeroc.experiments.rules import ClassRules, SceneRules, Selection
from zeroc.experiments.series import Strung
from zeroc.experiments.synonyms import Synonyms
from zeroc.experiments.transfer import Transfer
from zeroc.experiments.trial import Quoted
from zeroc.experiments.trials import Acquire, Classify, Detect, Instances, OneShot
from zeroc.io.export import export
from zeroc.io.recipes import DataRecipe
from zeroc.training.recipe import Recipe

AnyTrial = Annotated[
    Classify
    | Detect
    | Instances
    | Acquire
    | OneShot
    | FewShot
    | Written
    | Members
    | Turned
    | Diagrams
    | Symbols
    | PlainShapes
    | Bounds
    | Transfer
    | SetTransfer
    | PartCounts
    | Ask
    | Reads
    | Everyday
    | Synonyms
    | Ground
    | Extension
    | Learn
    | Slope
    | LoneChains
    | Steering
    | Recovery
    | Backgrounds
    | PicturedGrids
    | Naming
    | Timed
    | RandomConcepts
    | Ladders
    | Strung
    | Selection
    | Sized
    | Generalised
    | Redrawn
    | SceneRules
    | ClassRules
    | Described
    | Planted
    | MinedTasks
    | PairsTrial
    | Claims
    | Patterns
    | Quoted,
    Field(discriminator="task"),
]


def _expanded(entries: Any) -> Any:
    """Repeat an entry that has ``each``, a list of lists of changes, for every way to take one from each list."""
    if not isinstance(entries, list):
        return entries
    found = []
    for entry in entries:
        choices = entry.get("each", []) if isinstance(entry, dict) else []
        if not isinstance(choices, list) or not all(isinstance(listed, list) for listed in choices):
            raise ValueError("each is a list of lists of changes")
        for changes in product(*choices):
            changed = {name: value for name, value in entry.items() if name != "each"} if choices else entry
            for change in changes:
                changed = overlaid(changed, change)
            is_tested = isinstance(changed, dict) and changed.get("task") == "transfer" and "tests" in changed
            found.append(changed | {"task": "transfer-tests"} if is_tested else changed)
    return found


class Trained(Recipe):
    """A model that the experiment trains. With several seeds, a trial's examples take turns among them."""

    seeds: PositiveInt = 1

    def recipes(self) -> list[Recipe]:
        """Return a recipe for each seed."""
        plain = self.model_dump(exclude={"seeds"})
        return [Recipe.model_validate(plain | {"seed": self.seed + number}) for number in range(self.seeds)]

    def shortened(self) -> "Trained":
        """Cut the training to seconds, which shows only that it runs."""
        asked = self.questions and self.questions.model_copy(
            update={"steps": min(2, self.questions.steps), "batch": 2, "programs": 4}
        )
        few = {"seeds": 1, "steps": 2, "examples": 2, "validation": 2, "batch": 2, "questions": asked}
        return self.model_copy(update=few)


class UserModel(Settings):
    """A model that is trained as a user's would be: pictures are written as a COCO folder, and a recipe names that."""

    name: str
    data: DataRecipe
    n: PositiveInt = 300
    #: Any further keys of the recipe.
    recipe: dict[str, Any] = {}

    def trained(self, folder: Path, seed: int) -> Trained:
        """Write the pictures, unless they are there, and return the recipe."""
        coco = folder / str(seed) / "annotations.json"
        if not coco.is_file():
            export(self.data, seed, range(self.n), coco.parent)
        return validate(
            Trained, self.recipe | {"name": self.name, "seed": seed, "data": {"coco": str(coco)}}, self.name
        )

    def shortened(self) -> "UserModel":
        """Cut the training to seconds."""
        return self.model_copy(update={"n": min(self.n, 8), "recipe": self.recipe | {"steps": 2, "batch": 2}})


class Experiment(Settings):
    """A config. docs/experiments.md explains each key."""

    name: str
    description: str = ""
    seed: NonNegativeInt = 0
    #: Folders of concept files, relative to the config.
    library: tuple[str, ...] = ()
    #: Models to train first, or a file that lists them under ``train``. Trials use them by name.
    train: Annotated[tuple[Trained, ...], BeforeValidator(_expanded)] = ()
    labelled: tuple[UserModel, ...] = ()
    trials: Annotated[tuple[AnyTrial, ...], BeforeValidator(_expanded), Field(min_length=1)]

    @field_validator("train", "labelled")
    @classmethod
    def _plain_names(cls, recipes: tuple[Any, ...]) -> tuple[Any, ...]:
        if not all(recipe.name.replace("-", "_").isidentifier() for recipe in recipes):
            raise ValueError("a trained model's name becomes a folder: use letters, digits, - and _")
        return recipes

    def shortened(self) -> "Experiment":
        """Cut every training and every trial to a moment."""
        lists = ("train", "labelled", "trials")
        cut = {name: tuple(each.shortened() for each in getattr(self, name)) for name in lists}
        return self.model_copy(update=cut)

    def untrained(self) -> "Experiment":
        """Leave out the models that it would train, and the trials that use one."""
        trained = {entry.name for entry in self.train} | {entry.name for entry in self.labelled}
        kept = [trial for trial in self.trials if trained.isdisjoint({trial.model, getattr(trial, "source", None)})]
        if not kept:
            raise UsageError(f"--shipped: every trial of {self.name} uses a model that the experiment trains")
        return self.model_copy(update={"train": (), "labelled": (), "trials": tuple(kept)})


def read_experiment(config: str | Path) -> Experiment:
    """Read a config file, or a shipped config by its name."""
    path = locate(config, {path.stem: path for path in EXPERIMENTS.glob("*.yaml")}, "experiment")
    document = read_yaml(path)
    listed = document.get("train")
    if isinstance(listed, str):
        beside, shipped = path.parent / listed, EXPERIMENTS / listed
        source = shipped if shipped.is_file() and not beside.is_file() else beside
        document["train"] = read_yaml(source).get("train")
    experiment: Experiment = validate(Experiment, document, path)
    folders = tuple(str((path.parent / each).resolve()) for each in experiment.library)
    trials = tuple(trial.beside(path.parent) for trial in experiment.trials)
    return experiment.model_copy(update={"library": folders, "trials": trials})


def own_transfer(demonstrations: Path, tests: Path, **options: Any) -> Experiment:
    """Return the experiment of one trial on a user's own files."""
    files = {"demonstrations": str(demonstrations.resolve()), "tests": str(tests.resolve())}
    trial = {"label": f"{demonstrations.resolve().name} to {tests.resolve().name}", "task": "transfer", **files}
    return validate(Experiment, {"name": "transfer", "trials": [trial | options]}, "the options")
