"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from zeroc.core.files import LIBRARY, WEIGHTS


def _concepts(incomplete: str) -> list[str]:
    return sorted(path.stem for path in LIBRARY.glob("*.yaml") if path.stem.startswith(incomplete))


def _models(incomplete: str) -> list[str]:
    return sorted(
        name for name in ("exact", "photo", *(path.name for path in WEIGHTS.iterdir())) if name.startswith(incomplete)
    )


Inputs = Annotated[list[str], Argument(metavar="INPUT...", help="Files, folders, globs, or - for standard input.")]
ConceptName = Annotated[
    str, Argument(metavar="CONCEPT", help="A name in the library, or a concept file.", autocompletion=_concepts)
]
ModelName = Annotated[str, Option("--model", help="A shipped model's name, or a model folder.", autocompletion=_models)]
Parts = Annotated[
    Path | None, Option("--parts", metavar="FILE", help="Take the parts from this COCO file, and load no model.")
]
Annotations = Annotated[
    Path | None, Option("--annotations", metavar="FILE", help="The COCO annotations that name the ids of results.")
]
Libraries = Annotated[list[Path] | None, Option("--library", help="A folder of concept files. May be repeated.")]
BackgroundText = Annotated[
    str | None, Option("--background", help="A grid's colour number or none; or a colour such as white or #203040.")
]
Seed = Annotated[int, Option("--seed", min=0, help="Seeds all randomness.")]
Device = Annotated[
    Literal["auto", "cpu", "cuda", "mps"], Option("--device", help="auto takes a CUDA GPU if there is one.")
]
Method = Annotated[
    Literal["assign", "joint", "langevin"],
    Option("--method", help="Propose parts and assign them; or sample all masks together, with redraws or without."),
]
Jobs = Annotated[int, Option("--jobs", "-j", min=1, metavar="N", help="Work in this many local processes.")]
Scheduler = Annotated[str | None, Option("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster.")]
FigurePath = Annotated[Path | None, Option("--figure", help="Draw the results to a .png, .svg or .pdf file.")]
ReportPath = Annotated[
    Path | None, Option("--report", metavar="FILE.html", help="Write a page of every image, its parts and its graph.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON line for each result.")]
Plugins = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE", help="A Python file of predicates, models or domains. May be repeated."),
]
Force = Annotated[bool, Option("--force", help="Overwrite what -o names.")]
Folder = Annotated[Path, Option("-o", "--output", metavar="DIR", help="The folder to write.")]
