"""CLEVR's own files: questions, scene graphs, and folders of pictures."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from zeroc.concepts.library import Folders, Library
from zeroc.concepts.resolver import Resolver
from zeroc.core import plugins
from zeroc.core.cells import Sets
from zeroc.core.errors import ConceptError, InputError, ProgramError, UsageError, first_line
from zeroc.core.examples import AskedPicture
from zeroc.core.field import Field
from zeroc.core.files import read_json
from zeroc.core.forms import Cuboid, Form
from zeroc.core.model import Model
from zeroc.core.names import key
from zeroc.core.predicate import Vocabulary
from zeroc.core.proposer import Candidate
from zeroc.core.scene import Scene
from zeroc.domains.clevr.words import CATEGORIES, TABLETOP
from zeroc.domains.clevr.world import PICTURE, seen_boxes, true_scores
from zeroc.domains.grid.regions import grid_field
from zeroc.domains.supplied.domain import Supplied, TableScorer
from zeroc.io.formats import PICTURE_SUFFIXES
from zeroc.io.image import Failure
from zeroc.io.scenes import SceneReader
from zeroc.questions.answers import Answer
from zeroc.questions.asker import Asker, Translator
from zeroc.questions.english.grammar import translate
from zeroc.questions.english.phrases import Phrasebook
from zeroc.questions.executor import BUILT_IN
from zeroc.questions.nodes import Amount, Node, OverWords, predicates, walk
from zeroc.questions.supervision import choices

_NAME = "of scene graphs"
Record = dict[str, Any]
#: Finds the scene that a question is about.
Source = Callable[[Record], Scene]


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


def spelled(answer: object) -> str:
    """Spell a file's answer as results do."""
    return {"True": "yes", "False": "no"}.get(str(answer), str(answer))


def picture_files(folder: Path) -> dict[str, Path]:
    """Map stems to the pictures in a folder and below it, as in CLEVR's images/val."""
    if not folder.is_dir():
        raise UsageError(f"{folder}: no such folder")
    return {path.stem: path for path in sorted(folder.rglob("*")) if path.suffix.lower() in PICTURE_SUFFIXES}


@dataclass(frozen=True, eq=False)
class _GraphField(Field):
    """Its cells are in a row. Where the objects are seen comes from the scene graph."""

    things: Sequence[Record] = ()

    def places(self, sets: Sets) -> tuple[np.ndarray, tuple[int, ...]]:
        try:
            boxes = seen_boxes(self.things)
        except (KeyError, TypeError, IndexError, ValueError) as error:
            raise InputError(f"the scene graph does not say where its objects are: {first_line(error)}") from error
        found = [[*boxes[own, :2].min(0), *boxes[own, 2:].max(0)] for own in sets.unpack()]
        return np.reshape(found, (-1, 4)), PICTURE

    def form(self, cells: np.ndarray, kind: str = "") -> Form:
        return Cuboid(self.places(Sets.of([cells]))[0].reshape(2, 2))


def _value(thing: Record, category: str) -> str:
    """Read an object's size, colour, material or shape. As in any name, case does not matter."""
    if (word := key(str(thing[category]))) not in CATEGORIES[category]:
        raise InputError(f'unknown {category} "{thing[category]}"')
    return word


def true_scene(source: str, things: Sequence[Record], relationships: Any = None) -> Scene:
    """Make a scene whose scores are a scene graph's 0s and 1s. Each object is one cell of a row."""
    try:
        things = [{**thing, **{category: _value(thing, category) for category in CATEGORIES}} for thing in things]
        scores = true_scores(things, relationships)
    except (KeyError, TypeError, IndexError, ValueError) as error:
        raise InputError(f"a damaged scene graph: {first_line(error)}") from error
    row = np.arange(len(things) + 1)[None, ::-1].copy()
    scored = [word if word.proposes else word.scored_by(TableScorer(scores[name])) for name, word in TABLETOP.items()]
    candidates = [Candidate("object", np.array([number]), np.inf) for number in range(len(things))]
    model = Model(_NAME, Supplied(), (), scored).with_predicates(*plugins.active().words_for(TABLETOP))
    field = grid_field(row, 0, source=source)
    kept = {each.name: getattr(field, each.name) for each in fields(Field) if each.init}
    return Scene(model, _GraphField(**kept, things=things), candidates)


def scene_graph_asker(
    library: Folders = (), operators: str = "nesycoco", translator: Translator | None = None
) -> Asker:
    """Make the asker of scene graphs, which needs no model."""
    vocabulary = Vocabulary(_NAME, TABLETOP).with_predicates(plugins.active().words_for(TABLETOP))
    return Asker(Resolver(vocabulary, Library(library)), operators, translator)


def scene_graphs(path: Path) -> Source:
    """Look scenes up in CLEVR's scene file, by file name or else by index."""
    scenes = read_records(path, "scenes")
    by_name = {stem(scene): scene for scene in scenes if stem(scene)}
    by_index = {str(scene.get("image_index")): scene for scene in scenes}

    def find(question: Record) -> Scene:
        scene = (
            by_name.get(stem(question))
            if by_name and stem(question)
            else by_index.get(str(question.get("image_index")))
        )
        if scene is None:
            raise InputError(f"{path} has no scene for it")
        return true_scene(_source_of(question), scene.get("objects", ()), scene.get("relationships"))

    return find


def pictures(folder: Path, reader: SceneReader, listed: dict[str, Path] | None = None) -> Source:
    """Read pictures from a folder, keeping the last few scenes, since questions come grouped by picture."""
    files = picture_files(folder) if listed is None else listed

    @lru_cache(maxsize=64)
    def read(name: str) -> Scene:
        if name not in files:
            raise InputError(f"{folder} has no such picture")
        scene = next(reader.scenes(reader.fields([files[name]])))
        if isinstance(scene, Failure):
            raise InputError(scene.error)
        return scene

    return lambda question: read(stem(question))


def _source_of(question: Record) -> str:
    return str(question.get("image_filename", f"image {question.get('image_index')}"))


def answer_all(asker: Asker, questions: Sequence[Record], source: Source, first: int = 0) -> Iterator[Answer | Failure]:
    """Yield an answer or a failure for each question, in order. Only its text and its image's name are read."""
    for number, record in enumerate(questions, first):
        try:
            if not isinstance(record.get("question"), str):
                raise InputError('it has no "question"')
            yield asker.answer(asker.question(record["question"]), source(record))
        except (InputError, ProgramError, ConceptError) as error:
            yield Failure(_source_of(record), f"questions[{number}]: {error}")


def asked_pictures(questions: Path, folder: Path, first: int | None, model: Model) -> list[AskedPicture]:
    """Read a real CLEVR folder to train on. It has no masks, so the model's own ``object`` energy finds them."""
    asked: dict[str, list[tuple[Node, int]]] = {}
    phrasebook = Phrasebook(model.vocabulary)
    for record in read_records(questions, "questions"):
        if stem(record) not in asked and len(asked) == first:
            continue
        try:
            program = translate(str(record.get("question")), phrasebook)
        except ProgramError:
            continue
        learned = all(name in model.predicates or (name, arity) in BUILT_IN for name, arity in predicates(program))
        if not learned or any(isinstance(node, Amount | OverWords) for node in walk(program)):
            continue
        answer = spelled(record.get("answer"))
        numbers = [number for number, each in enumerate(choices(program, 10)) if each == answer]
        asked.setdefault(stem(record), []).extend((program, number) for number in numbers)
    source, found = pictures(folder, SceneReader(model)), []
    for name, pairs in asked.items():
        try:
            scene = source({"image_filename": f"{name}.png"})
        except InputError as error:
            raise UsageError(f"{name}: {error}") from error
        if len(scene.listed) and pairs:
            picture, masks = scene.field.canvas(Sets.of([scene.members[number] for number in scene.listed]))
            found.append(AskedPicture([picture.round().astype(np.uint8)], masks > 0, [], pairs))
    if not found:
        raise UsageError(f"{questions}: no question with an answer is about a picture in which objects were found")
    return found
