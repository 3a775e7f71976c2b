"""Running an experiment config into a folder. Each finished example is a line on disk, so a run resumes."""

import json
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, NonNegativeInt, field_validator

from zeroc.errors import UsageError
from zeroc.evaluation import tables
from zeroc.evaluation.hardware import hardware
from zeroc.evaluation.metrics import summarise
from zeroc.evaluation.questions import Ask
from zeroc.evaluation.transfer import Transfer
from zeroc.evaluation.trials import Acquire, Bench, Classify, Detect, Instances, Measures, OneShot
from zeroc.figures.episode import draw_episode
from zeroc.files import EXPERIMENTS, refuse_overwrite, write_text
from zeroc.settings import Settings, locate, read_yaml, to_yaml, validate
from zeroc.training.recipe import Recipe

AnyTrial = Annotated[Classify | Detect | Instances | Acquire | OneShot | Transfer | Ask, Field(discriminator="task")]
Track = Callable[[Iterable[int], str, int], Iterable[int]]


class Experiment(Settings):
    """A config. docs/experiments.md explains each key."""

    name: str
    description: str = ""
    seed: NonNegativeInt = 0
    #: Folders of concept files, relative to the config.
    library: tuple[str, ...] = ()
    #: Models to train first; trials use them by name.
    train: tuple[Recipe, ...] = ()
    trials: tuple[AnyTrial, ...] = Field(min_length=1)

    @field_validator("train")
    @classmethod
    def _plain_names(cls, recipes: tuple[Recipe, ...]) -> tuple[Recipe, ...]:
        if not all(recipe.name.replace("-", "_").isidentifier() for recipe in recipes):
            raise ValueError("a trained model's name becomes a folder: use letters, digits, - and _")
        return recipes


def read_experiment(config: str | Path) -> Experiment:
    """Read a config file, or a shipped config by its name."""
    path = locate(config, {path.stem: path for path in EXPERIMENTS.glob("*.yaml")}, "experiment")
    experiment: Experiment = validate(Experiment, read_yaml(path), path)
    return experiment.model_copy(
        update={"library": tuple(str((path.parent / each).resolve()) for each in experiment.library)}
    )


def _finished(folder: Path, resolved: str, force: bool) -> list[dict[str, Any]]:
    """Return the examples that an earlier run of the same config finished, and claim the folder."""
    config, log = folder / "config.yaml", folder / "examples.jsonl"
    if force or not config.is_file() or config.read_text(encoding="utf-8") != resolved:
        refuse_overwrite(folder, force)
        if config.is_file():
            shutil.rmtree(folder / "models", ignore_errors=True)
        write_text(log, "")
        write_text(config, resolved)
    # A run that was killed may have left half a line.
    whole = log.read_text(encoding="utf-8").rpartition("\n")[0].splitlines() if log.exists() else []
    write_text(log, "".join(f"{line}\n" for line in whole))
    return [json.loads(line) for line in whole]


def _trained(recipe: Recipe, folder: Path, device: str) -> Path:
    if not (folder / "card.md").exists():
        from zeroc.training.run import CHECKPOINT, train

        train(recipe, folder, resume=(folder / CHECKPOINT).exists(), device=device, progress=False)
    return folder


def run_experiment(
    config: str | Path,
    folder: Path,
    *,
    data: Path | None = None,
    most: int | None = None,
    device: str = "auto",
    force: bool = False,
    track: Track = lambda items, *_: items,
) -> dict[str, Any]:
    """Write config.yaml, examples.jsonl, results.json, table.md and, for episodes, figure.png; return the results."""
    experiment, machine = read_experiment(config), hardware(device)
    if data and not data.is_dir():
        raise UsageError(f"--data {data}: no such folder")
    done: dict[tuple[int, int], Measures] = {
        (line["trial"], line["example"]): line["measures"] for line in _finished(folder, to_yaml(experiment), force)
    }
    trained = {recipe.name: _trained(recipe, folder / "models" / recipe.name, device) for recipe in experiment.train}
    bench = Bench(experiment.seed, device, list(experiment.library), data, trained)
    results: dict[str, Any] = {
        "name": experiment.name,
        "description": experiment.description,
        "seed": experiment.seed,
        "hardware": machine,
        "trials": [],
        "skipped": [],
    }
    for number, trial in enumerate(experiment.trials):
        count = min(trial.count(bench), most or trial.n)
        waiting = [index for index in range(count) if (number, index) not in done]
        with (folder / "examples.jsonl").open("a", encoding="utf-8") as log:
            for index in track(waiting, trial.label, len(waiting)):
                done[number, index] = trial.measure(bench, index)
                print(
                    json.dumps(
                        {"trial": number, "label": trial.label, "example": index, "measures": done[number, index]}
                    ),
                    file=log,
                    flush=True,
                )
        if count:
            about = trial.model_dump(include={"label", "model", "method", "published"})
            results["trials"].append(
                about
                | {
                    "data": trial.credit,
                    "measures": summarise([done[number, n] for n in range(count)], experiment.seed),
                }
            )
        else:
            results["skipped"].append(trial.label)
    if first := next((trial for trial in experiment.trials if isinstance(trial, Transfer)), None):
        episode = first.episode(bench, 0)
        draw_episode(episode.acquired, episode.picked, folder / "figure.png")
    write_text(folder / "results.json", json.dumps(results, indent=1) + "\n")
    write_text(folder / "table.md", tables.markdown(tables.COLUMNS, tables.rows(results)))
    return results
