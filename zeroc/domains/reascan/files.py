"""ReaSCAN's own files. A world is drawn, and its words are then scored from the pixels at the given places."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from zeroc.core.errors import ConceptError, InputError, ProgramError, UsageError, first_line
from zeroc.core.media import Image
from zeroc.core.model import Model
from zeroc.core.proposer import Candidate
from zeroc.core.scene import Scene
from zeroc.domains.clevr.world import Thing
from zeroc.domains.reascan.domain import CELL, LARGEST, SIDE
from zeroc.domains.reascan.pictures import place_of, render_world
from zeroc.domains.reascan.words import CATEGORIES
from zeroc.domains.tiles import TILE, Tiled
from zeroc.io.image import Failure
from zeroc.io.scenes import SceneReader
from zeroc.questions.answers import Answer
from zeroc.questions.asker import Asker


def is_reascan(document: Any) -> bool:
    """Tell a ReaSCAN file from CLEVR's."""
    return isinstance(document, dict) and "examples" in document


def examples_of(document: Any, path: Path) -> list[tuple[str, Any]]:
    """Return each example with its place, split by split in the file's order."""
    splits = document["examples"] if is_reascan(document) else None
    splits = {"examples": splits} if isinstance(splits, list) else splits
    if not isinstance(splits, dict) or not all(isinstance(each, list) for each in splits.values()):
        raise UsageError(f'{path}: not a ReaSCAN file: it needs a list for each split under "examples"')
    return [(f"{path}#{split}[{n}]", each) for split, listed in splits.items() for n, each in enumerate(listed)]


def read_thing(placed: Any) -> dict[str, Any]:
    """Read one of a situation's objects. The files store numbers as strings."""
    thing = {name: int(placed["position"][name]) for name in ("row", "column")}
    thing |= {name: placed["object"][name] for name in CATEGORIES} | {"size": int(placed["object"]["size"])}
    for category, words in CATEGORIES.items():
        if thing[category] not in words:
            raise InputError(f'unknown {category} "{thing[category]}"')
    if (
        not 1 <= thing["size"] <= LARGEST
        or not 0 <= min(thing["row"], thing["column"]) <= max(thing["row"], thing["column"]) < SIDE
    ):
        raise InputError(f"an object is off the grid, or its size is not from 1 to {LARGEST}")
    return thing


def read_example(example: Any) -> tuple[str, dict[str, Thing]]:
    """Return the command, and the objects by key. They are sorted by place, since the files list the target first."""
    try:
        command, situation = example["command"].replace(",", " "), example["situation"]
        if int(situation["grid_size"]) > SIDE:
            raise InputError(f"a grid of {situation['grid_size']}, over the limit of {SIDE} x {SIDE} for a world")
        things = {str(name): read_thing(placed) for name, placed in situation["placed_objects"].items()}
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else first_line(error)
        raise InputError(f"a damaged example: {cause}") from error
    places = {name: (each["row"], each["column"], each["shape"] == "box") for name, each in things.items()}
    if len(set(places.values())) < len(places):
        raise InputError("two objects are in one place, where one would hide the other")
    return command, {name: things[name] for name in sorted(places, key=places.__getitem__)}


def placed_scene(model: Model, source: str, things: Sequence[Thing]) -> Scene:
    """Draw a world, and make a scene whose candidates are the objects' places."""
    if not isinstance(model.domain, Tiled) or model.domain.side != SIDE * CELL:
        raise UsageError(f"{model.name} does not read ReaSCAN's worlds; use --model reascan")
    field = model.domain.encode(Image(source, render_world(things)))
    candidates = [Candidate("object", np.flatnonzero(place_of(thing)[::TILE, ::TILE]), np.inf) for thing in things]
    return Scene(model, field, candidates)


def answer_commands(
    reader: SceneReader, asker: Asker, examples: Iterable[tuple[str, Any]]
) -> Iterator[Answer | Failure]:
    """Yield an answer or a failure for each example, in order. An object is named by its key."""
    for source, example in examples:
        try:
            command, things = read_example(example)
            scene = placed_scene(reader.model, source, list(things.values()))
            answer = asker.answer(asker.question(command), scene)
            yield (
                replace(answer, answer=list(things)[answer.pointed], keys=tuple(things))
                if answer.pointed is not None
                else answer
            )
        except (InputError, ProgramError, ConceptError) as error:
            yield Failure(source, str(error))
