"""A model with no weights, whose parts are those that a COCO file lists for each picture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import numpy as np
from pydantic import InstanceOf

from zeroc.core import registry
from zeroc.core.field import Field
from zeroc.core.functions import logits_of
from zeroc.core.media import Background, Image
from zeroc.core.model import Model
from zeroc.core.names import key, singular
from zeroc.core.predicate import Predicate
from zeroc.core.proposer import Candidate, Proposer
from zeroc.core.scene import Scene
from zeroc.core.tables import Arguments
from zeroc.domains.boxes.spatial import BOX_WORDS, with_box_words
from zeroc.domains.supplied.domain import Supplied, SuppliedField, TableScorer
from zeroc.domains.supplied.parts import supplied_field
from zeroc.io.annotations import Coco


class Annotated(Supplied):
    """Looks each picture up by its file's name."""

    kind, pictures = "annotated", True

    coco: InstanceOf[Coco]

    def encode(self, image: Image, background: Background = None) -> Field:
        shape = image.array.shape[:2]
        picture = self.coco.picture(image.source, shape)
        field = supplied_field([each.patch(shape) for each in picture.parts], shape, image)
        return replace(field, labels=picture, warnings=tuple(self.coco.passed_over([picture])))


class _AnnotationProposer(Proposer):
    def propose(self, fields: Sequence[Field], seed: int) -> list[list[Candidate]]:
        return [
            [Candidate(each.kind, np.array([n]), float(logits_of(each.score))) for n, each in enumerate(parts)]
            for parts in (cast(SuppliedField, field).labels.parts for field in fields)
        ]


@dataclass(frozen=True)
class _LabelScorer:
    coco: Coco
    word: str

    def __call__(self, scene: Scene, arguments: Arguments) -> Any:
        table = self.coco.table(cast(SuppliedField, scene.field).labels, self.word)
        return TableScorer(np.nan_to_num(table))(scene, arguments)


def _noun(name: str, coco: Coco) -> Predicate:
    """A question may say "cup" for the category "cups"."""
    word, one = registry.new_word(name, 1, proposes=True), singular(key(name))
    return word if not one or one in map(key, coco.kinds) else replace(word, wordings=(*word.wordings, one))


def read_labels(path: Path, annotations: Path | None = None) -> Coco:
    """Read a COCO file whose parts also have the relations of boxes."""
    return Coco.read(path, annotations, [word.name for word in BOX_WORDS])


def words_of(coco: Coco) -> list[Predicate]:
    """Declare a file's categories, attributes and relations."""
    kinds, alike = tuple(coco.kinds), coco.words.alike
    words = [_noun(name, coco) for name in kinds]
    words += [registry.new_word(name, 1, on=kinds) for name in coco.attributes]
    # The values of a "color" answer "what colour?", whatever they are.
    asked = {name: own for name, own in coco.words.groups.items() if name in registry.categories()}
    groups = {word: name for name, own in asked.items() for word in own.values()}
    words = [replace(word, category=groups.get(key(word.name), word.category)) for word in words]
    return words + [registry.new_word(name, 2, on=kinds, symmetric=name in alike) for name in coco.paired]


def annotated_model(path: Path, annotations: Path | None) -> Model:
    """Make the model of an annotation file, or of a results file. Its own relations win over those of boxes."""
    coco = read_labels(path, annotations)
    words = words_of(coco)
    # A spelling keeps its first meaning, so "glasses" is its own category before it is the plural of "glass".
    names = {key(name) for name in coco.kinds}
    words.sort(key=lambda word: singular(key(word.name)) not in names - {key(word.name)})
    scored = [word.scored_by(_LabelScorer(coco, word.name)) for word in words if not word.proposes]
    proposer = _AnnotationProposer(*(word for word in words if word.proposes))
    return Model(path.name, Annotated(coco=coco), [proposer], with_box_words(scored, coco.categories))
