"""Examples as the networks see them, and batches of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from zeroc.data.cache import cached_example
from zeroc.data.examples import Example
from zeroc.energy.cells import Cells
from zeroc.energy.framing import frame_grid
from zeroc.training.recipe import Recipe
from zeroc.training.views import drawing_view, inked, scene_view, view

TRAINING, VALIDATION = 1, 2
_VIEWS = {"picture": view, "drawing": drawing_view, "scene": scene_view}


@dataclass(frozen=True)
class Lesson:
    """The cells of one or more examples, with their true parts."""

    cells: Cells
    truth: np.ndarray  #: (cells, slots) whether the part in each slot of its example covers a cell
    word: np.ndarray  #: (examples, slots) each part's primitive, or -1 for an empty slot
    box: np.ndarray  #: (examples, slots, 4) each part's box on the grid
    figure: np.ndarray  #: (examples, slots)
    example: np.ndarray  #: (cells,)

    @classmethod
    def join(cls, lessons: Sequence["Lesson"]) -> "Lesson":
        """Make a batch of single examples."""
        slots = max(1, *(lesson.word.shape[1] for lesson in lessons))

        def stacked(name: str, fill: int) -> np.ndarray:
            arrays = [getattr(lesson, name) for lesson in lessons]
            whole = np.full((sum(map(len, arrays)), slots, *arrays[0].shape[2:]), fill, arrays[0].dtype)
            at = 0
            for array in arrays:
                whole[at : at + len(array), : array.shape[1]] = array
                at += len(array)
            return whole

        example = np.repeat(np.arange(len(lessons)), [len(lesson.cells) for lesson in lessons])
        cells = Cells.join([lesson.cells for lesson in lessons])
        return cls(cells, stacked("truth", 0), stacked("word", -1), stacked("box", 0), stacked("figure", -1), example)


def _lesson(example: Example, cells: Cells, truth: list[np.ndarray], words: list[str]) -> Lesson:
    """Keep the parts that the vocabulary names and that can be seen."""
    known = [
        (part, mask)
        for part, mask in zip(example.parts, truth, strict=True)
        if part.primitive in words and mask.sum() >= 2
    ]
    return Lesson(
        cells,
        np.array([mask for _, mask in known], bool).reshape(len(known), len(cells)).T,
        np.array([[words.index(part.primitive) for part, _ in known]], np.int64),
        np.array([part.box for part, _ in known], np.int64).reshape(1, len(known), 4),
        np.array([[part.figure for part, _ in known]], np.int64),
        np.zeros(len(cells), np.int64),
    )


class Course:
    """The examples of one split. Each is generated when it is first needed, and then kept."""

    def __init__(self, recipe: Recipe, split: int) -> None:
        self.recipe, self.split = recipe, split
        self.size = recipe.examples if split == TRAINING else recipe.validation
        self.words = [predicate.name for predicate in recipe.manifest().vocabulary if predicate.proposes]
        self._kept: dict[int, Lesson | Example] = {}

    def example(self, index: int) -> Lesson | Example:
        """Return a picture as it was rendered, or a grid as its lesson, which never varies."""
        if index not in self._kept:
            example = cached_example(self.recipe.data, self.recipe.seed, index, self.split)
            example = inked(example) if self.recipe.framing.kind == "drawing" else example
            self._kept[index] = example if self.recipe.data.pictures else self._from_grid(example)
        return self._kept[index]

    def lesson(self, index: int, look: int) -> Lesson:
        """Return one example. For a picture, ``look`` seeds the augmentation."""
        kept, framing = self.example(index), self.recipe.framing
        if isinstance(kept, Lesson):
            return kept
        masks = np.array([part.mask for part in kept.parts], bool).reshape(-1, *kept.image.shape[:2])
        viewed = _VIEWS[framing.kind](kept.image, masks, framing, np.random.default_rng(look))
        return _lesson(kept, *viewed, self.words)

    def _from_grid(self, example: Example) -> Lesson:
        cells = frame_grid(example.image, 0, self.recipe.framing.corners).cells
        return _lesson(example, cells, [part.mask[tuple(cells.lattice.T)] for part in example.parts], self.words)
