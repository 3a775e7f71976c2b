"""Answering a whole file of questions: CLEVR's or ReaSCAN's."""

import time
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from zeroc.concepts.library import Folders, Library
from zeroc.concepts.resolver import Resolver
from zeroc.core.errors import UsageError
from zeroc.core.files import read_json
from zeroc.core.workers import Workers, batches
from zeroc.domains.clevr import files as clevr_files
from zeroc.domains.reascan import files as reascan_files
from zeroc.io.image import Failure
from zeroc.io.scenes import SceneReader
from zeroc.questions.answers import Answer
from zeroc.questions.asker import Asker, Translator

Answers = Iterator[Answer | Failure]
_GROUP = 128


@lru_cache(maxsize=1)
def _scene_graphs(path: Path, _run: int) -> clevr_files.Source:
    return clevr_files.scene_graphs(path)


@lru_cache(maxsize=1)
def _picture_files(folder: Path, _run: int) -> dict[str, Path]:
    return clevr_files.picture_files(folder)


def _answer_clevr(reader: SceneReader, asker: Asker, about: Path, run: int, group: list[tuple[int, Any]]) -> Answers:
    """``run`` tells one command from the next, since a worker keeps what it has read for later groups."""
    if about.is_dir():
        source = clevr_files.pictures(about, reader, _picture_files(about, run))
    else:
        source = _scene_graphs(about, run)
    return clevr_files.answer_all(asker, [record for _, record in group], source, first=group[0][0])


def given_answers(path: Path) -> list[str | None]:
    """List the answer that a CLEVR file gives to each question, if it gives one."""
    document = read_json(path)
    records = [] if reascan_files.is_reascan(document) else clevr_files.read_records(path, "questions", document)
    return [None if each.get("answer") is None else clevr_files.spelled(each["answer"]) for each in records]


def answer_file(
    path: Path,
    inputs: list[Path],
    *,
    model: str | None,
    operators: str,
    llm: Translator | None,
    library: Folders,
    jobs: int,
    scheduler: str | None,
    **options: Any,
) -> Answers:
    """Yield an answer or a failure for each question, in the file's order. The other options are a reader's."""
    document, workers = read_json(path), Workers(jobs, scheduler)

    def asker_of(reader: SceneReader) -> Asker:
        return Asker(Resolver(reader.vocabulary(load=workers.here), Library(library)), operators, llm)

    work: Callable[[list[Any]], Answers]
    if reascan_files.is_reascan(document):
        if inputs:
            raise UsageError(f"{path} is a ReaSCAN file, which holds its own worlds; give no INPUT")
        reader = SceneReader(model or "reascan", **options)
        items = reascan_files.examples_of(document, path)
        work = partial(reascan_files.answer_commands, reader, asker_of(reader))
        return workers.flat_map(work, batches(items, lambda _: 1 / _GROUP))
    records = clevr_files.read_records(path, "questions", document)
    if len(inputs) != 1:
        raise UsageError("--questions takes one INPUT: a folder of pictures, or CLEVR's scene file")
    reader = SceneReader(model or "clevr", **options)
    asker = asker_of(reader) if inputs[0].is_dir() else clevr_files.scene_graph_asker(library, operators, llm)
    work = partial(_answer_clevr, reader, asker, inputs[0].absolute(), time.time_ns())
    return workers.flat_map(work, batches(enumerate(records), lambda _: 1 / _GROUP))
