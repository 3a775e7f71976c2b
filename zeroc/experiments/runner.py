"""Running an experiment config into a folder. Each finished example is a line on disk, so a run resumes."""

import json
import shutil
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from zeroc.core.errors import UndrawableError, UsageError
from zeroc.core.files import write_text
from zeroc.core.settings import to_yaml
from zeroc.core.workers import Workers, batches
from zeroc.experiments import tables
from zeroc.experiments.cards import example_card
from zeroc.experiments.config import Experiment, read_experiment
from zeroc.experiments.hardware import hardware
from zeroc.experiments.metrics import UNDRAWN, outcomes, summarise
from zeroc.experiments.recognition import SetTransfer
from zeroc.experiments.stamps import stamp
from zeroc.experiments.trial import Measures, Setup, Trial
from zeroc.figures.panels import save
from zeroc.figures.report import Card, check_report, table, write_report
from zeroc.io.cache import cached_path
from zeroc.io.outputs import (
    EXPERIMENT_FILES,
    EXPERIMENT_PRODUCTS,
    UNFINISHED,
    claim_files,
    claim_folder,
    growing_folder,
    own_files,
    whole_folder,
)
from zeroc.match.results import collecting
from zeroc.training.recipe import Recipe

Track = Callable[[Iterable[Any], str, int], Iterable[Any]]
_LINE_START = b'{"trial": '


def _finished(folder: Path, experiment: Experiment) -> dict[tuple[int, int], dict[str, Any]]:
    """Return the lines of the examples that an earlier run in the folder finished, by trial and example."""
    config, log = folder / "config.yaml", folder / "examples.jsonl"
    if not config.exists():
        write_text(config, to_yaml(experiment))
    # A run that was killed may have left half a line.
    whole, _, half = log.read_bytes().rpartition(b"\n") if log.exists() else (b"", b"", b"")
    foreign = UsageError(f"{log} is not an experiment's log; move it away, or choose another output")
    if not _LINE_START.startswith(half[: len(_LINE_START)].rstrip(b"\0")):
        raise foreign
    try:
        lines = [json.loads(line) for line in whole.splitlines()]
        done = {(line["trial"], line["example"]): line | {"measures": line["measures"]} for line in lines}
    except (KeyError, TypeError, ValueError) as error:
        raise foreign from error
    write_text(log, "".join(f"{line}\n" for line in whole.decode().splitlines()))
    return done


def _same(config: Path, experiment: Experiment) -> bool:
    try:
        return config.is_file() and read_experiment(config) == experiment
    except UsageError:
        return False


def _train(device: str, job: tuple[Recipe, Path]) -> None:
    from zeroc.training.checkpoints import can_resume
    from zeroc.training.run import train

    if not (job[1] / "card.md").exists():  # Another run may have filled the cache meanwhile.
        train(*job, resume=can_resume(job[1]), device=device, progress=False)


def _models(experiment: Experiment, folder: Path, device: str, workers: Workers, track: Track) -> dict[str, list[Path]]:
    """Train what is not yet trained. A model whose base is trained here waits for the others."""
    folders: dict[str, list[Path]] = {}
    rounds: tuple[list[tuple[Recipe, Path]], ...] = ([], [])
    written = [
        each.trained(cached_path(each) or folder.absolute() / "models" / f"{each.name}.pictures", experiment.seed)
        for each in experiment.labelled
    ]
    for entry in (*experiment.train, *written):
        own = folders.get(entry.base or "")
        for number, recipe in enumerate(entry.recipes()):
            recipe = recipe.model_copy(update={"base": str(own[0])}) if own else recipe
            name = f"{recipe.name}-{number}" if number else recipe.name
            place = cached_path(recipe) or folder.absolute() / "models" / name
            folders.setdefault(entry.name, []).append(place)
            if not (place / "card.md").exists():
                rounds[bool(own)].append((recipe, place))
    for waiting in filter(None, rounds):
        list(track(workers.map(partial(_train, device), waiting), "Training", len(waiting)))
    return folders


def _measure(setup: Setup, drawn: bool, examples: list[tuple[int, Trial, int]]) -> Iterable[tuple[Any, Card | None]]:
    """Yield each example's line of the log, and its card if one is to be ``drawn``."""
    for number, trial, index in examples:
        with collecting() as results:
            try:
                measures = trial.measure(setup.for_example(index), index)
            except UndrawableError as error:
                measures = {UNDRAWN: [str(error)]}
        line = {"trial": number, "label": trial.label, "example": index, "measures": measures}
        yield line, example_card(trial, index, measures, results) if drawn else None


def run_experiment(
    config: str | Path | Experiment,
    folder: Path,
    *,
    data: Path | None = None,
    most: int | None = None,
    quick: bool = False,
    shipped: bool = False,
    device: str = "auto",
    force: bool = False,
    workers: Workers | None = None,
    track: Track = lambda items, *_: items,
    report: Path | None = None,
) -> dict[str, Any]:
    """Write config.yaml, examples.jsonl, results.json, table.md and, for episodes, figures; return the results.

    A ``report`` shows every example, so those of an earlier run are run again for it.
    """
    experiment, file = (config, None) if isinstance(config, Experiment) else (read_experiment(config), config)
    if report:
        check_report(report)
        claim_files([(report, "report")], force, [file])
    if data and not data.is_dir():
        raise UsageError(f"--data {data}: no such folder")
    if shipped:
        experiment = experiment.untrained()
    if quick:
        experiment = experiment.shortened()
    in_place, beside = (not force and _same(each / "config.yaml", experiment) for each in (folder, folder / UNFINISHED))
    claim_folder(folder, EXPERIMENT_FILES, force or in_place or beside, () if in_place or beside else [file, data])
    # An earlier run stays until the one that replaces it is complete.
    if beside or (not in_place and own_files(folder, EXPERIMENT_FILES)):
        writing = whole_folder(folder, EXPERIMENT_FILES, Path.exists)
    else:
        writing = growing_folder(folder, EXPERIMENT_FILES, EXPERIMENT_PRODUCTS)
    if not (in_place or beside):
        shutil.rmtree(folder / UNFINISHED, ignore_errors=True)
    log = folder / "examples.jsonl"
    has_results = log.is_file() and log.stat().st_size > 0
    try:
        with writing as place:
            return _run(experiment, place, data, most, device, force, workers or Workers(), track, report, has_results)
    except (KeyboardInterrupt, OSError) as error:
        error.add_note(f"run it again{', without --force,' * force} to resume")
        raise


def _results(experiment: Experiment, measured: list[list[Measures]], machine: str) -> dict[str, Any]:
    """Summarise each trial's examples, or say why it has none."""
    trials, skipped = [], []
    for trial, every in zip(experiment.trials, measured, strict=True):
        undrawn = Counter(reason for each in every for reason in each.get(UNDRAWN, ()))
        skipped += [f"{trial.label}, in {count} of {len(every)}: {reason}" for reason, count in undrawn.items()]
        own = [each for each in every if each.keys() != {UNDRAWN}]
        if own or trial.task == "quoted":
            about = trial.model_dump(include={"label", "column", "model", "method", "published"})
            about |= {"data": trial.credit, "measures": summarise(own, experiment.seed)}
            about |= {"rows": "a test of"} if isinstance(trial, SetTransfer) else {}
            trials.append(about | outcomes(own, experiment.seed))
        elif not undrawn:
            skipped.append(f"{trial.label}: it needs {trial.needs}")
    heading = experiment.model_dump(include={"name", "description", "seed"})
    return heading | {"hardware": machine, "trials": trials, "skipped": skipped}


def _draw_figures(experiment: Experiment, measured: list[list[Measures]], setup: Setup, folder: Path) -> None:
    """Draw the figure of each trial that has one."""
    trials = zip(experiment.trials, measured, strict=True)
    figures = (trial.illustration(setup, own, tables.heading(trial.label, trial.column)) for trial, own in trials)
    for place, figure in enumerate(filter(None, figures), 1):
        save(figure, folder / ("figure.png" if place == 1 else f"figure-{place}.png"))


def _run(
    experiment: Experiment,
    folder: Path,
    data: Path | None,
    most: int | None,
    device: str,
    force: bool,
    workers: Workers,
    track: Track,
    report: Path | None,
    has_results: bool,
) -> dict[str, Any]:
    machine = hardware(device)
    earlier = _finished(folder, experiment)
    trained = _models(experiment, folder, device, workers, track)
    setup = Setup(experiment.seed, device, list(experiment.library), data and data.absolute(), trained)
    stamps = [stamp(trial, setup) for trial in experiment.trials]
    for number, trial in enumerate(experiment.trials):
        others = {line.get("stamp") for line in earlier.values() if line["trial"] == number} - {stamps[number], None}
        if others and trial.count(setup):  # One that lacks its data is skipped, and mixes nothing.
            raise UsageError(
                f"{trial.label}: its model, concepts, data or release changed since the earlier run in this folder; "
                "choose another output, or start again with --force"
            )
    done = {place: line["measures"] for place, line in earlier.items()}
    counts = [min(trial.count(setup), most or trial.n) for trial in experiment.trials]
    waiting: list[tuple[int, Trial, int]] = [
        (number, trial, index)
        for number, trial in enumerate(experiment.trials)
        for index in range(counts[number])
        if report or (number, index) not in done
    ]
    lines = workers.flat_map(partial(_measure, setup, bool(report)), batches(waiting, lambda _: 1 / 8))
    cards = []
    with (folder / "examples.jsonl").open("a", encoding="utf-8") as log:
        for line, drawn in track(lines, "Measuring", len(waiting)):
            cards.append(drawn)
            if (line["trial"], line["example"]) not in done:
                done[line["trial"], line["example"]] = line["measures"]
                print(json.dumps(line | {"stamp": stamps[line["trial"]]}), file=log, flush=True)
    measured = [[done[number, index] for index in range(count)] for number, count in enumerate(counts)]
    results = _results(experiment, measured, machine)
    if has_results and results["skipped"] and not any(measured):
        raise UsageError(f"nothing could be measured, so the earlier results stay: {results['skipped'][0]}")
    _draw_figures(experiment, measured, setup, folder)
    write_text(folder / "results.json", json.dumps(results, indent=1) + "\n")
    write_text(folder / "table.md", tables.page(results) + tables.confusions(results))
    if report:
        plain = (table(columns, tables.unmarked(rows)) for columns, rows in tables.tables(results))
        write_report(report, f"zeroc experiment {experiment.name}", cards, "".join(plain), force=force)
    return results
