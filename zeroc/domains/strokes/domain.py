"""The domain of linework: a figure's cells lie along the centre lines of its ink."""

import dataclasses
from collections.abc import Sequence, Set
from typing import Any, cast

import numpy as np
import scipy
from pydantic import Field as Option
from scipy import ndimage

from zeroc.core.cells import Cells
from zeroc.core.domain import Domain
from zeroc.core.estimates import Precision
from zeroc.core.field import Field
from zeroc.core.formulas import Computed
from zeroc.core.media import Background, Image
from zeroc.core.proposer import Candidate
from zeroc.domains.pictures import as_colour, assemble, resample
from zeroc.domains.strokes.computed.formulas import InkWords
from zeroc.domains.strokes.field import InkField
from zeroc.domains.strokes.inking.ink import checked
from zeroc.domains.strokes.inking.looks import LEAST_SCENE, Looks
from zeroc.domains.strokes.inking.paper import inking_of
from zeroc.domains.strokes.inking.windows import dilated
from zeroc.domains.strokes.pages.figures import figures_of
from zeroc.domains.strokes.pages.markup import Markup, sorted_out, with_letters
from zeroc.domains.strokes.ranking import RANKING
from zeroc.domains.strokes.tracing.sizing import Sizing, local
from zeroc.domains.strokes.tracing.skeleton import branches_of
from zeroc.domains.strokes.tracing.traces import Trace, traced, widths
from zeroc.domains.strokes.tracing.unseen import bridges, faint_ink, gaps
from zeroc.domains.strokes.wholeness.pieces import pieces_of_lines
from zeroc.domains.strokes.wholeness.rule import OnPage
from zeroc.domains.strokes.words import WORDS
from zeroc.energy.curves.rings import CurveCells

_SCENE = "a photograph or a render of a scene, not a drawing; if it is one, give its paper's colour as --background"
#: A figure is thinned at no fewer pixels across than this, and with a pen no broader than this.
_LEAST_SIDE, _BROADEST = 90, 7
#: The most cells of one figure. A denser one is read more coarsely.
_MOST_CELLS = 40_000


class Centred(Domain):
    """What the domains share whose cells lie along centre lines: their fields are traced."""

    pictures, ranking = True, RANKING

    #: The cells across a simple figure. Tolerances are in cells, so this sets them too.
    extent: int = Option(default=32, ge=8, le=256)
    #: Whether figures are constructed, so that equal lengths and right angles are meant wherever they are seen.
    constructed: bool = False
    #: Whether a part may be any connected piece of a figure, and depend on its turn, as a taught primitive may.
    branching: bool = False

    @property
    def precision(self) -> Precision:
        """Equal lengths are those of ``same_length``. A hand's angle is held to half of what a right angle is."""
        return Precision(1 - 1 / 1.04, 2.8) if self.constructed else Precision(1 - 1 / 1.22, 10.0)

    def describer(self) -> Any:
        from zeroc.domains.strokes.describer import ConstructionDescriber, StrokeDescriber

        return ConstructionDescriber if self.constructed else StrokeDescriber


class Linework(Centred):
    """Finds the ink, gathers it into figures, and traces the centre lines of each."""

    kind, words = "linework", WORDS

    def encode(self, image: Image, background: Background = None) -> Field:
        colour = as_colour(background)
        if colour is None and max(image.array.shape) >= LEAST_SCENE and Looks.of(image.array).is_scene:
            blank = np.zeros((1, 1), np.int32)
            return dataclasses.replace(self.field_of(image, blank, blank, (255, 255, 255)), refusal=_SCENE)
        page = inking_of(image.array, colour)
        drawing, figures, markup = sorted_out(page.ink)
        field = self.field_of(image, drawing, figures, page.paper)
        return checked(dataclasses.replace(field, markup=markup, fills=page.fills), page.ink)

    def computed(self) -> Computed:
        return InkWords()

    def wholeness(self) -> type[OnPage]:
        return OnPage

    def pieces(self, field: Field, candidates: Sequence[Candidate]) -> list[Candidate]:
        return pieces_of_lines(field, candidates)

    def field_of(
        self, image: Image, ink: np.ndarray, labels: np.ndarray, paper: tuple[int, ...], pitch: float | None = None
    ) -> InkField:
        """Trace each figure of ``labels``. Without a ``pitch``, each gets one that suits it."""
        traces = []

        def cut(place: tuple[slice, ...], mask: np.ndarray) -> tuple[Cells, np.ndarray]:
            trace, width = self._traced(ink[place], mask, pitch)
            traces.append(trace)
            position = np.stack([trace.points.imag, trace.points.real], 1).astype(np.float32)
            own, zeros = np.full(mask.shape, -1), np.zeros(len(position), np.float32)
            own[mask] = scipy.spatial.KDTree(position).query(np.argwhere(mask))[1]
            lattice = (position / trace.pitch.min()).round().astype(np.int64)
            planes = width[:, None].astype(np.float32)
            return Cells(planes, lattice, zeros.astype(np.int64), position, trace.pitch.astype(np.float32), zeros), own

        plain = assemble(image, labels, range(labels.max()), cut, self.planes, paper)
        cells = CurveCells(*(getattr(plain.cells, column.name) for column in dataclasses.fields(Cells)))
        cells = cells.cut_into([trace.segments for trace in traces])
        layers: dict[str, Any] = {"ink": ink.astype(np.float16), "markup": Markup.blank(ink.shape)}
        layers["fills"] = np.zeros(ink.shape, np.int32)
        return InkField(plain.source, plain.image, cells, plain.owner, paper, traces=tuple(traces), **layers)

    def with_aside(self, field: Field, kinds: Set[str]) -> Field | None:
        """Trace the page again, with each letter as a figure."""
        seen = cast(InkField, field)
        if "text" not in kinds or not seen.markup.height:
            return None
        ink, figures = with_letters(seen.ink.astype(np.float32), seen.markup)
        traced = self.field_of(Image(field.source, field.image), ink, figures, cast(tuple[int, ...], field.background))
        layers = {"cells": traced.cells, "owner": traced.owner, "traces": traced.traces, "ink": traced.ink}
        return dataclasses.replace(seen, markup=seen.markup._replace(height=0.0), **layers)  # type: ignore[arg-type]

    def with_unseen(self, field: Field, spared: Set[int]) -> Field | None:
        """Trace the figures again, with their faint ink, and with a stroke across each gap between facing ends."""
        seen, drawn = cast(InkField, field), field.owner >= 0
        numbers = [number for number in range(len(seen.traces)) if number not in spared]
        traces, ink = [seen.traces[number] for number in numbers], seen.ink.astype(np.float32)
        scale = max(field.shape) / max(drawn.shape)
        firsts = ((field.cells.position[field.cells.starts[numbers]] + 0.5) / scale - 0.5) @ np.array([1j, 1])
        pairs = gaps(traces, firsts - [trace.points[0] for trace in traces])
        others = drawn & np.isin(field.cells.region, list(spared))[field.owner]
        faint = faint_ink(ink, drawn, others, max(trace.pitch.min() for trace in traces))
        added = faint | bridges(pairs, drawn)
        if not added.any():
            return None
        image, paper = Image(field.source, field.image), cast(tuple[int, ...], field.background)
        wider = self.field_of(image, np.maximum(ink, added), figures_of(drawn | added, seen.markup.widest), paper)
        owner = np.where(drawn | faint, wider.owner, -1)
        kept: dict[str, Any] = {"warnings": field.warnings, "markup": seen.markup, "fills": seen.fills}
        return dataclasses.replace(wider, owner=owner, plain=drawn, **kept)

    def _traced(self, ink: np.ndarray, mask: np.ndarray, pitch: float | None) -> tuple[Trace, np.ndarray]:
        """Trace one figure, at a size that suits its pen. The result is in the pixels of ``mask``."""
        padded = np.pad(mask, 2)
        own = np.pad(ink, 2) * dilated(padded, 1)
        pen = 2.5 * mask.sum() / (np.count_nonzero(np.diff(padded)) + np.count_nonzero(np.diff(padded, axis=0)))
        zoom = max(min(_LEAST_SIDE / max(mask.shape), 6.0), min(1.0, _BROADEST / pen))
        shape = (max(3, round(own.shape[0] * zoom)), max(3, round(own.shape[1] * zoom)))
        seen = resample(own, (0, 0, *own.shape[::-1]), shape)
        seen = ndimage.gaussian_filter(seen, 0.15 * zoom * min(pen, 4)) if pen > 1.8 else seen
        branches, radius = branches_of(np.pad(seen >= min(0.42 if pen < 2.5 else 0.5, seen.max()), 1))
        sizing = Sizing(pitch * zoom) if pitch else local(branches, radius, self.extent)
        trace = traced(branches, sizing.within(branches, _MOST_CELLS), max(1.2, zoom, 0.1 * pen * zoom))
        x, y = (
            (each - 0.5) * own.shape[n] / shape[n] - 2.5 for each, n in ((trace.points.real, 1), (trace.points.imag, 0))
        )
        return Trace(x + 1j * y, trace.segments, trace.pitch / zoom), widths(trace, radius)
