"""CLEVR's own files: questions, scene graphs, and folders of pictures."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from zeroc.data.tabletop import true_scores
from zeroc.energy.framing import frame_grid
from zeroc.errors import ConceptError, InputError, ProgramError, UsageError, first_line
from zeroc.files import read_json
from zeroc.graphs.library import Library
from zeroc.graphs.plan import Resolver
from zeroc.images.image import Failure
from zeroc.images.reading import PICTURES
from zeroc.inference.context import Context, Folders
from zeroc.inference.model import Framed
from zeroc.inference.scene import Candidate, Scene
from zeroc.reasoning.answers import Answer
from zeroc.reasoning.asking import Asker, Translator
from zeroc.vocabulary import CATEGORIES, TABLETOP, Vocabulary

Record = dict[str, Any]
#: Finds the image and the scene that a question is about.
Source = Callable[[Record], tuple[Framed, Scene]]


def read_records(path: Path, section: str, document: Any = None) -> list[Record]:
    """Read the "questions" or the "scenes" of a CLEVR file, unless its ``document`` has been read."""
    document = read_json(path) if document is None else document
    records = document.get(section) if isinstance(document, dict) else None
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise UsageError(f'{path}: not a CLEVR file of {section}: it needs a list under "{section}"')
    return records


def stem(record: Record) -> str:
    """Return the name of a record's picture without its suffix, since copies are often recompressed."""
    return PurePath(str(record.get("image_filename", ""))).stem


def picture_files(folder: Path) -> dict[str, Path]:
    """Map stems to the pictures in a folder and below it, as in CLEVR's images/val."""
    if not folder.is_dir():
        raise UsageError(f"{folder}: no such folder")
    return {path.stem: path for path in sorted(folder.rglob("*")) if path.suffix.lower() in PICTURES}


def true_scene(source: str, things: Sequence[Record], relationships: Any = None) -> tuple[Framed, Scene]:
    """Make a scene whose scores are a scene graph's 0s and 1s. Each object is one cell of a row."""
    try:
        for thing in things:
            for category, words in CATEGORIES.items():
                if thing[category] not in words:
                    raise InputError(f'unknown {category} "{thing[category]}"')
        scores = true_scores(things, relationships)
    except (KeyError, TypeError, IndexError, ValueError) as error:
        raise InputError(f"a damaged scene graph: {first_line(error)}") from error
    row = np.arange(len(things) + 1)[None, ::-1].copy()
    frame = frame_grid(row, 0)
    candidates = [Candidate("object", np.array([number]), np.inf) for number in range(len(things))]
    return Framed(source, row, frame), Scene.from_scores(frame, candidates, scores)


def scene_graph_asker(
    library: Folders = (), operators: str = "nesycoco", translator: Translator | None = None
) -> Asker:
    """Make the asker of scene graphs, which needs no model."""
    return Asker(Resolver(Vocabulary("of scene graphs", TABLETOP), Library(library)), False, operators, translator)


def scene_graphs(path: Path) -> Source:
    """Look scenes up in CLEVR's scene file, by file name or else by index."""
    scenes = read_records(path, "scenes")
    by_name, by_index = (
        {stem(scene): scene for scene in scenes if stem(scene)},
        {str(scene.get("image_index")): scene for scene in scenes},
    )

    def find(question: Record) -> tuple[Framed, Scene]:
        scene = (
            by_name.get(stem(question))
            if by_name and stem(question)
            else by_index.get(str(question.get("image_index")))
        )
        if scene is None:
            raise InputError(f"{path} has no scene for it")
        return true_scene(_source_of(question), scene.get("objects", ()), scene.get("relationships"))

    return find


def pictures(folder: Path, context: Context, listed: dict[str, Path] | None = None) -> Source:
    """Read pictures from a folder, keeping the last few scenes, since questions come grouped by picture."""
    files = picture_files(folder) if listed is None else listed

    @lru_cache(maxsize=64)
    def read(name: str) -> tuple[Framed, Scene]:
        if name not in files:
            raise InputError(f"{folder} has no such picture")
        image = next(context.framed([files[name]]))
        if isinstance(image, Failure):
            raise InputError(image.error)
        return image, context.model.scenes([image], context.seed)[0]

    return lambda question: read(stem(question))


def _source_of(question: Record) -> str:
    return str(question.get("image_filename", f"image {question.get('image_index')}"))


def answer_all(asker: Asker, questions: Sequence[Record], source: Source, first: int = 0) -> Iterator[Answer | Failure]:
    """Yield an answer or a failure for each question, in order. Only its text and its image's name are read."""
    for number, record in enumerate(questions, first):
        try:
            if not isinstance(record.get("question"), str):
                raise InputError('it has no "question"')
            yield asker.answer(asker.question(record["question"]), *source(record))
        except (InputError, ProgramError, ConceptError) as error:
            yield Failure(_source_of(record), f"questions[{number}]: {error}")
