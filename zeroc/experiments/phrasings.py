"""Trials on questions as people type them."""

from functools import lru_cache
from pathlib import Path
from typing import Literal

from pydantic import NonNegativeInt

from zeroc.core.errors import ConceptError, ProgramError
from zeroc.core.files import decode
from zeroc.domains.clevr import files as clevr_files
from zeroc.experiments.cases import OnFile
from zeroc.experiments.questions import clevr_examiner
from zeroc.experiments.trial import Measures, Setup, Trial
from zeroc.questions.answers import Answer
from zeroc.questions.asker import Asker


@lru_cache(maxsize=2)
def _questions(path: Path) -> list[str]:
    return [line for line in decode(path.read_bytes()).splitlines() if line.strip()]


class Reads(Trial):
    """The share of a file's questions, one a line, for which the grammar writes a program."""

    task: Literal["reads"]
    model: str = "clevr"
    file: str
    by: str
    skip: NonNegativeInt = 0

    @property
    def credit(self) -> str:
        return self.by

    def _lines(self, setup: Setup) -> list[str]:
        return _questions(setup.data / self.file)[self.skip :] if setup.data else []

    def count(self, setup: Setup) -> int:
        return min(self.n, len(self._lines(setup)))

    def measure(self, setup: Setup, index: int) -> Measures:
        try:
            Asker(setup.resolver(setup.reader(self.model))).question(self._lines(setup)[index])
        except (ProgramError, ConceptError):
            return {"read": 0.0}
        return {"read": 1.0}


class Everyday(OnFile):
    """Questions with answers about CLEVR's pictures. A line has ``image``, ``question`` and ``answer``."""

    task: Literal["everyday"]
    model: str = "clevr"
    #: A folder of pictures, or a scene file.
    about: str

    def measure(self, setup: Setup, index: int) -> Measures:
        root = setup.data or Path()
        record = self.data.records(root)[index]
        asker, source = clevr_examiner(setup, self.model, root / self.about)
        (found,) = clevr_files.answer_all(asker, [record | {"image_filename": record["image"]}], source)
        right = isinstance(found, Answer) and found.answer == str(record["answer"])
        return {"right": float(right), "wrong": float(isinstance(found, Answer) and not right)}
