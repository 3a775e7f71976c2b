"""Options that several commands share. A parameter whose type is an ``OptionGroup`` stands for all of its options."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from zeroc.cli.sources import sources
from zeroc.core.errors import UsageError
from zeroc.core.files import LIBRARY, WEIGHTS

if TYPE_CHECKING:
    from zeroc.core.workers import Workers
    from zeroc.io.models import ModelLike
    from zeroc.io.scenes import SceneReader


def _concepts(incomplete: str) -> list[str]:
    return sorted(path.stem for path in LIBRARY.glob("*.yaml") if path.stem.startswith(incomplete))


def _models(incomplete: str) -> list[str]:
    names = ["exact", "photo", *(path.name for path in WEIGHTS.iterdir())]
    return sorted(name for name in names if name.startswith(incomplete))


Inputs = Annotated[list[str], Argument(metavar="INPUT...", help="Files, folders, globs, or - for standard input.")]
ConceptName = Annotated[
    str, Argument(metavar="CONCEPT", help="A name in the library, or a concept file.", autocompletion=_concepts)
]
ModelName = Annotated[
    str | None,
    Option("--model", help="A shipped model, or a folder. By default each input chooses.", autocompletion=_models),
]
Libraries = Annotated[list[Path] | None, Option("--library", help="A folder of concept files. May be repeated.")]
Seed = Annotated[int, Option("--seed", min=0, help="Seeds all randomness.")]
Device = Annotated[
    Literal["auto", "cpu", "cuda", "mps"], Option("--device", help="auto takes a CUDA GPU if there is one.")
]
Up = Annotated[
    Literal["x", "y", "z", "-x", "-y", "-z"],
    Option("--up", case_sensitive=False, help="The axis of a mesh, a cloud or voxels that points up."),
]
Method = Annotated[
    Literal["assign", "joint", "langevin"],
    Option("--method", help="Propose parts and assign them; or sample all masks together, with redraws or without."),
]
FigurePath = Annotated[Path | None, Option("--figure", help="Draw the results to a .png, .svg or .pdf file.")]
ReportPath = Annotated[
    Path | None, Option("--report", metavar="FILE.html", help="Write a page of every image, its parts and its graph.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON line for each result.")]
PluginFiles = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE", help="A Python file of predicates, models or domains. May be repeated."),
]
Force = Annotated[bool, Option("--force", help="Overwrite outputs that exist, whoever wrote them.")]
Folder = Annotated[Path, Option("-o", "--output", metavar="DIR", help="The folder to write.")]


class OptionGroup:
    """A dataclass of options. Their names are those of the keywords of the Python functions."""


@dataclass(frozen=True)
class ModelOptions(OptionGroup):
    """Where the parts and the words come from."""

    model: ModelName = None
    parts: Annotated[
        Path | None,
        Option("--parts", metavar="PATH", help="Take the parts from COCO, YOLO, VOC or LabelMe labels; load no model."),
    ] = None
    annotations: Annotated[
        Path | None, Option("--annotations", metavar="FILE", help="The COCO annotations that name the ids of results.")
    ] = None
    library: Libraries = None

    def chosen(self, writes_coco: bool = False) -> "ModelLike | None":
        """Return what reads the images: the model that was named, or that of ``--parts``. None lets each choose."""
        if self.annotations and not (self.parts or writes_coco):
            raise UsageError("--annotations goes with --coco or --parts")
        if self.parts is None:
            return self.model
        if self.model:
            raise UsageError("--parts takes the place of a model; leave out --model")
        from zeroc.api.scenes import load_parts

        return load_parts(self.parts, self.annotations)

    def sources(
        self, images: Iterable[str], concepts: Iterable[str] = (), other: Path | None = None
    ) -> Iterator[str | Path | None]:
        """Yield every file that a job reads."""
        return sources(images, concepts, self.library, self.model, [other, self.parts, self.annotations])


@dataclass(frozen=True)
class ImageOptions(OptionGroup):
    """How images are read."""

    background: Annotated[
        str | None, Option("--background", help="A grid's colour number or none; or a colour such as white or #203040.")
    ] = None
    seed: Seed = 0
    device: Device = "auto"


@dataclass(frozen=True)
class ReadingOptions(ImageOptions):
    """How images and solids are read."""

    up: Up = "y"

    def reader(self, model: "ModelLike | None") -> "SceneReader":
        """Return what turns inputs into scenes."""
        from zeroc.io.scenes import SceneReader

        return SceneReader(model, self.background, self.seed, self.device, self.up)


@dataclass(frozen=True)
class OutputOptions(OptionGroup):
    """How results are shown."""

    figure: FigurePath = None
    page: ReportPath = None
    as_json: Json = False
    force: Force = False

    def files(self) -> list[tuple[Path | None, str]]:
        """List the files to be written, each with its kind."""
        return [(self.figure, "figure"), (self.page, "report")]


@dataclass(frozen=True)
class WorkerOptions(OptionGroup):
    """Where the work is done."""

    jobs: Annotated[int, Option("--jobs", "-j", min=1, metavar="N", help="Work in this many local processes.")] = 1
    scheduler: Annotated[str | None, Option("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster.")] = None

    def workers(self) -> "Workers":
        """Return the processes or the cluster."""
        from zeroc.core.workers import Workers

        return Workers(self.jobs, self.scheduler)


def keywords(*groups: OptionGroup) -> dict[str, Any]:
    """Return the options of some groups, as a Python function takes them."""
    return {name: value for group in groups for name, value in vars(group).items()}


@cache
def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    own = inspect.signature(function).parameters.values()
    return [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY) for parameter in own]


def _is_group(annotation: Any) -> bool:
    return inspect.isclass(annotation) and issubclass(annotation, OptionGroup)


def expanded(command: Callable[..., None], *last: inspect.Parameter) -> Callable[..., None]:
    """Give a command the flat signature that Typer reads, with some ``last`` options that it passes on."""
    own = _parameters(command)
    groups = {each.name: each.annotation for each in own if _is_group(each.annotation)}
    flat = []
    for parameter in own:
        flat += _parameters(parameter.annotation) if parameter.name in groups else [parameter]
    flat += last

    @wraps(command)
    def run(**options: Any) -> None:
        gathered = {}
        for name, group in groups.items():
            gathered[name] = group(**{each.name: options.pop(each.name) for each in _parameters(group)})
        command(**options, **gathered)

    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in flat}
    return run
