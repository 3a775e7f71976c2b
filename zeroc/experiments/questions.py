"""Trials of question answering. A question that fails to parse counts as wrong."""

from functools import lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

import zeroc
from zeroc.core.errors import UsageError
from zeroc.core.predicate import Vocabulary
from zeroc.core.settings import Settings
from zeroc.data.clevr.questions import word_question
from zeroc.data.clevr.scenes import Clevr
from zeroc.data.grids.figures import Figures
from zeroc.domains.clevr import files as clevr_files
from zeroc.domains.clevr.words import TABLETOP
from zeroc.domains.clevr.world import Thing, true_scores
from zeroc.experiments.metrics import SURE
from zeroc.experiments.trial import Measures, Setup, Trial, unreported
from zeroc.io.recipes import DataRecipe
from zeroc.questions.answers import Answer
from zeroc.questions.asker import Asker
from zeroc.questions.english.grammar import translate
from zeroc.questions.english.phrases import Phrasebook
from zeroc.questions.program import OperatorsName
from zeroc.questions.supervision import answered, choices, true_world

_PHRASEBOOK = Phrasebook(Vocabulary("clevr", TABLETOP))
_GRID_CONCEPTS = ("Lshape", "Tshape", "Fshape", "Eshape", "Plus", "Zshape")
#: Grid questions, each with a function from the counts of concepts, and of those in a Rect, to its answer.
_GRID_FORMS = (
    ("How many {a}s are there?", lambda count, boxed, a, b: count[a]),
    ("Is there a {a}?", lambda count, boxed, a, b: count[a] > 0),
    ("How many {a}s are inside a Rect?", lambda count, boxed, a, b: boxed[a]),
    ("Are there more {a}s than {b}s?", lambda count, boxed, a, b: count[a] > count[b]),
    ("Is there a {a} that is not inside a Rect?", lambda count, boxed, a, b: count[a] > boxed[a]),
    ("How many things are either {a}s or {b}s?", lambda count, boxed, a, b: count[a] + count[b]),
)


class ClevrFiles(Settings):
    """CLEVR's files under ``--data``: questions, and either pictures or scene graphs."""

    questions: str
    #: A folder of pictures, or a scene file.
    about: str
    by: str
    #: Skip this many pictures, the first that the file asks about.
    skip: int = 0


@lru_cache(maxsize=2)
def _by_picture(path: Path) -> list[list[clevr_files.Record]]:
    groups: dict[str, list[clevr_files.Record]] = {}
    for record in clevr_files.read_records(path, "questions"):
        groups.setdefault(clevr_files.stem(record), []).append(record)
    return list(groups.values())


_scene_graphs = lru_cache(maxsize=2)(clevr_files.scene_graphs)


def clevr_examiner(
    setup: Setup, model: str, about: Path, operators: str = "nesycoco", forced: bool = False
) -> tuple[Asker, clevr_files.Source]:
    """Return who is asked about a folder of CLEVR's pictures or about its scene file, and the way to each scene."""
    if not about.is_dir():
        return clevr_files.scene_graph_asker(setup.library, operators), _scene_graphs(about)
    reader = setup.reader(model)
    return Asker(setup.resolver(reader), operators, forced=forced), clevr_files.pictures(about, reader)


def fair_question(rng: np.random.Generator, things: list[Thing]) -> tuple[str, str]:
    """Return a sensible question and its answer, thinning out "no" and "0", which would be easy guesses."""
    truth = true_world([true_scores(things)], TABLETOP.values())
    while True:
        text = word_question(rng, things)
        asked = answered(translate(text, _PHRASEBOOK), truth)
        if not len(asked.answers):
            continue
        answer = choices(asked.program, len(things))[int(asked.answers[0])]
        if answer not in ("no", "0") or rng.random() < 0.6:
            return text, answer


def _grid_questions(rng: np.random.Generator, image: np.ndarray, number: int) -> list[tuple[str, str]]:
    """Return questions with their answers. Those come from geometry and arithmetic, and not from the executor."""
    boxes = {}
    for name in (*_GRID_CONCEPTS, "Rect"):
        found = unreported(zeroc.detect, image, name, model="exact", background=0)
        boxes[name] = [(each.pixels.min(0), each.pixels.max(0)) for each in found.instances]

    def in_a_rect(low: np.ndarray, high: np.ndarray) -> bool:
        return any((low > top).all() and (high < end).all() for top, end in boxes["Rect"])

    count = {name: len(boxes[name]) for name in _GRID_CONCEPTS}
    boxed = {name: sum(in_a_rect(*box) for box in boxes[name]) for name in _GRID_CONCEPTS}
    odds = np.array([0.3 + bool(count[name]) for name in _GRID_CONCEPTS])
    pairs = []
    for form in rng.integers(len(_GRID_FORMS), size=number):
        text, truth = _GRID_FORMS[form]
        a, b = map(str, rng.choice(_GRID_CONCEPTS, 2, replace=False, p=odds / odds.sum()))
        pairs.append((text.format(a=a, b=b), clevr_files.spelled(truth(count, boxed, a, b))))
    return pairs


class Ask(Trial):
    """Accuracy from the text of questions. An example is one image, with all its questions."""

    task: Literal["ask"]
    data: ClevrFiles | DataRecipe
    operators: OperatorsName = "nesycoco"
    #: Whether to guess where "the" fits nothing or several things in a picture, as the paper's models must.
    forced: bool = False
    #: Questions for each generated image.
    questions: PositiveInt = 10
    #: If given, the answers with this confidence or more are also measured apart.
    sure: float | None = Field(default=None, ge=0, le=1)

    @property
    def credit(self) -> str:
        return self.data.by if isinstance(self.data, ClevrFiles) else "ours"

    def count(self, setup: Setup) -> int:
        if not isinstance(self.data, ClevrFiles):
            return self.n
        pictures = _by_picture(setup.data / self.data.questions) if setup.data else []
        return max(0, min(self.n, len(pictures) - self.data.skip))

    def examination(self, setup: Setup, index: int) -> tuple[Asker, list[clevr_files.Record], clevr_files.Source]:
        """Return who is asked, one image's questions with their answers, and the way to its scene."""
        if isinstance(self.data, ClevrFiles):
            root = setup.data or Path()
            records = _by_picture(root / self.data.questions)[self.data.skip + index]
            asker, source = clevr_examiner(setup, self.model, root / self.data.about, self.operators, self.forced)
        else:
            array, pairs = self._generated(setup, index)
            reader = setup.reader(self.model)
            scene = reader.scene(array)
            records = [{"question": text, "answer": answer} for text, answer in pairs]
            asker, source = Asker(setup.resolver(reader), self.operators, forced=self.forced), lambda _: scene
        return asker, [record | {"answer": clevr_files.spelled(record.get("answer"))} for record in records], source

    def measure(self, setup: Setup, index: int) -> Measures:
        asker, records, source = self.examination(setup, index)
        results = zip(clevr_files.answer_all(asker, records, source), records, strict=True)
        judged = [
            (ours.answer == true["answer"], ours.confidence) if isinstance(ours, Answer) else (False, -1.0)
            for ours, true in results
        ]
        measures = {"accuracy": float(np.mean([right for right, _ in judged]))}
        if self.sure is not None:
            sure = [right for right, confidence in judged if confidence >= self.sure]
            measures[SURE] = len(sure) / len(judged)
            if sure:
                measures["right when sure"] = float(np.mean(sure))
        return measures

    def _generated(self, setup: Setup, index: int) -> tuple[np.ndarray, list[tuple[str, str]]]:
        rng = setup.rng(index)
        if isinstance(self.data, Clevr):
            example = setup.example(self.data, index)
            return example.image, [fair_question(rng, example.notes["objects"]) for _ in range(self.questions)]
        if not isinstance(self.data, Figures):
            raise UsageError(f"{self.label}: questions are generated for the clevr and figures generators")
        image = setup.example(self.data.showing([], setup.library), index).image
        return image, _grid_questions(rng, image, self.questions)
