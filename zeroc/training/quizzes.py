"""Pictures with their objects' masks, and question-answer pairs about them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from zeroc.data.examples import Example
from zeroc.data.questions import word_question
from zeroc.data.tabletop import Thing, true_scores
from zeroc.energy.tiles import fitted, untiled
from zeroc.errors import InputError, ProgramError, UsageError
from zeroc.inference.context import Context
from zeroc.inference.scene import HOLDS
from zeroc.reasoning import clevr_files
from zeroc.reasoning.executor import World, execute
from zeroc.reasoning.grammar import translate
from zeroc.reasoning.operators import NeSyCoCo
from zeroc.reasoning.phrases import Phrasebook
from zeroc.reasoning.program import Describe, Node, Quantifier
from zeroc.training.lessons import Course
from zeroc.training.recipe import RealQuestions
from zeroc.training.views import retouched, tile_masks
from zeroc.vocabulary import CATEGORIES, TABLETOP, Predicate, Vocabulary

PHRASEBOOK = Phrasebook(Vocabulary("clevr", TABLETOP))


@dataclass(frozen=True)
class Quiz:
    """A program, asked of some scenes of a batch. An answer is 0 or 1, a count, a word or an object, by number."""

    program: Node
    scenes: Tensor
    answers: Tensor


@dataclass(frozen=True)
class Sitter:
    """A picture with its masks: a render with its scene graph, or a real one with questions from a file."""

    #: Versions of the same picture.
    pictures: list[np.ndarray]
    masks: np.ndarray
    things: list[Thing]
    asked: list[tuple[Node, int]]

    @classmethod
    def rendered(cls, example: Example, side: int, copies: int, rng: np.random.Generator) -> "Sitter":
        """Take a render and some retouched copies, with its true masks on the lattice of tiles."""
        masks = np.array([part.mask for part in example.parts])
        pictures = [
            fitted(each, side)
            for each in (example.image, *(retouched(example.image, masks, rng) for _ in range(copies)))
        ]
        return cls(pictures, tile_masks(masks, pictures[0].shape[:2]), example.notes["objects"], [])


def rendered_sitters(course: Course) -> list[Sitter]:
    """Take every example of a course."""
    recipe = course.recipe
    rng, copies = np.random.default_rng(recipe.seed), 2 * getattr(recipe.data, "photographic", False)
    renders = (course.example(index) for index in range(course.size))
    return [
        Sitter.rendered(each, recipe.framing.side or 0, copies, rng) for each in renders if isinstance(each, Example)
    ]


def true_world(scenes: list[dict[str, np.ndarray]], words: dict[str, Predicate] = TABLETOP) -> World:
    """Pad the true scores of some scenes to one world."""
    present = pad_sequence([torch.ones(len(scores["red"]), dtype=torch.bool) for scores in scenes], batch_first=True)
    tables = {}
    for name, word in words.items():
        table = np.zeros((len(scenes), *present.shape[1:] * word.arity), np.float32)
        for row, scores in zip(table, scenes, strict=True):
            row[tuple(map(slice, scores.get(name, row).shape))] = scores.get(name, 1)
        tables[name] = torch.from_numpy(table).logit()
    return World(present, lambda name, arity: tables[name])


def points(program: Node) -> bool:
    """Tell whether a program's answer is an object."""
    return isinstance(program, Quantifier) and program.name == "point"


def quiz(program: Node, truth: World) -> Quiz:
    """Answer a program from scene graphs, on those scenes where each "the" fits exactly one object."""
    run, sensible = execute(program, truth, NeSyCoCo()), torch.ones(len(truth.present), dtype=torch.bool)
    for body in run.referents.values():
        sensible &= body.sum(1) == 1
    if points(program):
        sensible &= run.value.sum(1) == 1
    answers = run.value.argmax(1) if run.value.ndim == 2 else run.value.round().long()
    return Quiz(program, sensible.nonzero()[:, 0], answers[sensible])


def spell(program: Node, answer: int) -> str:
    """Write an answer as ``ask`` does."""
    if isinstance(program, Describe):
        return CATEGORIES[program.category][answer]
    return str(answer) if isinstance(program, Quantifier) and program.name == "count" else ("no", "yes")[answer]


def fair_question(rng: np.random.Generator, things: list[Thing]) -> tuple[str, str]:
    """Return a sensible question and its answer, thinning out "no" and "0", which would be easy guesses."""
    truth = true_world([true_scores(things)])
    while True:
        text = word_question(rng, things)
        asked = quiz(translate(text, PHRASEBOOK), truth)
        if len(asked.answers) and (
            (answer := spell(asked.program, int(asked.answers[0]))) not in ("no", "0") or rng.random() < 0.6
        ):
            return text, answer


def real_sitters(real: RealQuestions, context: Context) -> list[Sitter]:
    """Read a real CLEVR folder. It has no masks, so the model's own ``object`` energy finds them."""
    asked: dict[str, list[tuple[Node, int]]] = {}
    for record in clevr_files.read_records(Path(real.questions), "questions"):
        if clevr_files.stem(record) not in asked and len(asked) == real.first:
            continue
        try:
            program = translate(str(record.get("question")), PHRASEBOOK)
        except ProgramError:
            continue
        choices = (
            len(CATEGORIES[program.category])
            if isinstance(program, Describe)
            else 11
            if getattr(program, "name", "") == "count"
            else 2
        )
        answer = {"True": "yes", "False": "no"}.get(str(record.get("answer")), str(record.get("answer")))
        asked.setdefault(clevr_files.stem(record), []).extend(
            (program, n) for n in range(choices) if spell(program, n) == answer
        )
    source, sitters = clevr_files.pictures(Path(real.pictures), context), []
    for name, pairs in asked.items():
        try:
            _, scene = source({"image_filename": f"{name}.png"})
        except InputError as error:
            raise UsageError(f"{name}: {error}") from error
        found = [np.isin(scene.frame.owner, scene.members[n]) for n in np.flatnonzero(scene.own_energy <= HOLDS)]
        if found and pairs:
            sitters.append(Sitter([untiled(scene.frame.cells).round().astype(np.uint8)], np.array(found), [], pairs))
    if not sitters:
        raise UsageError(f"{real.questions}: no question with an answer is about a picture in which objects were found")
    return sitters
