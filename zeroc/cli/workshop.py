"""Commands that make things: data sets, models and measurements."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from zeroc.cli.options import (
    Device,
    Folder,
    Force,
    ImageOptions,
    Libraries,
    ReportPath,
    Seed,
    Up,
    WorkerOptions,
    keywords,
)
from zeroc.cli.output import complain, name_foreign_files, progress, table
from zeroc.cli.sources import sources
from zeroc.core.errors import UndrawableError, UsageError
from zeroc.io.outputs import DATA_FILES, MODEL_FILES, claim_files, claim_folder, refuse_overwrite, write_files


def data(
    recipe: Annotated[str, Argument(metavar="RECIPE", help="A data recipe: a file, or the name of one in datasets/.")],
    output: Folder,
    count: Annotated[int, Option("-n", min=1, help="How many examples.")] = 100,
    concept: Annotated[
        list[str] | None, Option(help="Draw this concept in place of the recipe's. May be repeated.")
    ] = None,
    library: Libraries = None,
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Generate a data set, with a mask for each part."""
    from zeroc.io.export import export
    from zeroc.io.recipes import read_data_recipe

    generator = read_data_recipe(recipe).showing(concept or [], [str(folder) for folder in library or ()])
    claim_folder(output, DATA_FILES, force, sources((), concept or (), library, others=[recipe]))
    written, is_whole = None, True
    while written is None:
        try:
            written = export(generator, seed, progress(range(count), "Generating", count), output)
        except UndrawableError as error:
            generator, is_whole = generator.without(error), False
            complain("error", f"{error}; going on without it")
    complain("wrote", written)
    name_foreign_files(output, DATA_FILES)
    if not is_whole:
        raise Exit(1)


def _wrote_model(folder: Path) -> None:
    complain("wrote", f"{folder}; use it with --model {folder if folder.is_absolute() else f'./{folder}'}")


def train(
    recipe: Annotated[
        str, Argument(metavar="RECIPE", help="A training recipe: a file, or the name of a shipped model.")
    ],
    output: Folder,
    resume: Annotated[bool, Option("--resume", help="Go on from the checkpoint in the folder.")] = False,
    processes: Annotated[
        int, Option(min=1, metavar="N", help="Share each batch among this many processes or GPUs, with DDP.")
    ] = 1,
    device: Device = "auto",
    force: Force = False,
) -> None:
    """Train a model from nothing, and calibrate it."""
    from zeroc.training.recipe import read_recipe

    checked = read_recipe(recipe, output if resume else None)
    claim_folder(output, MODEL_FILES, force or resume, () if resume else sources(model=checked.base, others=[recipe]))
    from zeroc.training import run

    for warning in checked.data.warnings():
        complain("warning", warning)
    for quality in run.train(checked, output, resume=resume, device=device, processes=processes, force=force):
        print(quality)
    if not resume:
        name_foreign_files(output, MODEL_FILES)
    _wrote_model(output)


def learn(
    name: Annotated[str, Argument(metavar="NAME", help="The new primitive or relation.")],
    examples: Annotated[
        Path, Argument(metavar="EXAMPLES", help="A COCO file, JSON Lines, or a folder of a.png with a.mask.png.")
    ],
    output: Folder,
    base: Annotated[str, Option(metavar="MODEL", help="The model to add it to: a shipped name, or a folder.")] = "grid",
    upright: Annotated[bool, Option("--upright", help="The word does not survive turning or mirroring.")] = False,
    steps: Annotated[int | None, Option(min=1, help="Train a primitive for this many steps.")] = None,
    *,
    reading: ImageOptions,
    force: Force = False,
) -> None:
    """Add a primitive or a relation to a model, from 5 to 20 example masks."""
    claim_folder(output, MODEL_FILES, force)
    from zeroc.api.training import learn

    report = learn(name, examples, base, output=output, force=force, upright=upright, steps=steps, **keywords(reading))
    print(f"{name}: {report.summary}")
    for warning in report.warnings:
        complain("warning", warning)
    name_foreign_files(output, MODEL_FILES)
    _wrote_model(output)


def experiment(
    config: Annotated[str, Argument(metavar="CONFIG", help="A config: a file, or the name of one in experiments/.")],
    output: Folder,
    data: Annotated[
        Path | None,
        Option(metavar="DIR", help="The folder of others' test sets. Without it, trials on those are skipped."),
    ] = None,
    count: Annotated[int | None, Option("-n", min=1, help="Run at most this many examples of each trial.")] = None,
    quick: Annotated[bool, Option("--quick", help="Cut everything to seconds, to see that it runs.")] = False,
    shipped: Annotated[
        bool, Option("--shipped", help="Train nothing, and leave out the trials of models that it would train.")
    ] = False,
    demonstrations: Annotated[
        Path | None, Option(metavar="PATH", help="For transfer: your own examples, as a folder or a file of labels.")
    ] = None,
    tests: Annotated[Path | None, Option(metavar="PATH", help="With --demonstrations: the files to name.")] = None,
    projected: Annotated[bool, Option("--projected", help="The demonstrations are drawings of solids.")] = False,
    model: Annotated[str | None, Option(help="The model that reads --tests. By default each chooses.")] = None,
    up: Up = "y",
    page: ReportPath = None,
    device: Device = "auto",
    force: Force = False,
    *,
    work: WorkerOptions,
) -> None:
    """Run an experiment. Run again with the same config and folder, it resumes."""
    from zeroc.experiments.config import own_transfer
    from zeroc.experiments.runner import run_experiment
    from zeroc.experiments.tables import tables, unmarked

    own = None
    if demonstrations and tests and config == "transfer":
        own = own_transfer(demonstrations, tests, projected=projected, up=up, **({"model": model} if model else {}))
    elif demonstrations or tests or projected or model or up != "y":
        raise UsageError("for your own files, give the experiment transfer both --demonstrations and --tests")
    results = run_experiment(
        own or config,
        output,
        data=data,
        most=count,
        quick=quick,
        shipped=shipped,
        device=device,
        force=force,
        workers=work.workers(),
        track=progress,
        report=page,
    )
    for skipped in dict.fromkeys(results["skipped"]):
        complain("skipped", skipped)
    for columns, rows in tables(results):
        table(columns, unmarked(rows))
        print()


def benchmark(
    output: Annotated[Path | None, Option("-o", "--output", help="Also write the rows to this Markdown file.")] = None,
    count: Annotated[int | None, Option("-n", min=1, help="Time at most this many images of each case, once.")] = None,
    against: Annotated[
        Path | None, Option(metavar="DIR", help="Also time the release that is checked out in this folder.")
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="TEXT", help="Time only the rows with this in their labels. May be repeated.")
    ] = None,
    device: Device = "cpu",
    force: Force = False,
) -> None:
    """Measure the time and peak memory of each job, how they grow, and whole commands."""
    import torch

    from zeroc.experiments.benchmark import Benchmark
    from zeroc.experiments.hardware import hardware
    from zeroc.experiments.tables import markdown

    if output:
        refuse_overwrite(output, force)
        claim_files([(output, "benchmark")], force, sources())
    torch.set_num_threads(1)
    machine = hardware(device)
    tables: dict[tuple[str, ...], list[list[object]]] = {}
    try:
        for row in Benchmark(device, count, against).rows(only or ()):
            tables.setdefault(tuple(row), []).append(cells := list(row.values()))
            if output:
                pages = [markdown(*each) for each in tables.items()]
                write_files({output: "\n".join([*pages, f"{machine}.\n"])}, "benchmark", force)
            complain("timed", cells[0])
    finally:  # A run that is cut short keeps the rows that it has.
        for columns, rows in tables.items():
            table(columns, rows)
            print()
    print(machine)
