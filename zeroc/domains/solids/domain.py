"""The domain of solids: a figure's cells lie along the centre lines that a learned finder sees."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import scipy
from scipy import ndimage

from zeroc.core.field import Field
from zeroc.core.media import Background, Image
from zeroc.domains.padding import Viewport, padded, unpadded
from zeroc.domains.pictures import as_colour, resample, shrink
from zeroc.domains.solids.figures import SURE, Body, Overview
from zeroc.domains.solids.ranking import RANKING
from zeroc.domains.solids.words import WORDS
from zeroc.domains.strokes.domain import Centred
from zeroc.domains.strokes.field import TracedField
from zeroc.domains.strokes.tracing.sizing import uniform
from zeroc.domains.strokes.tracing.skeleton import branches_of
from zeroc.domains.strokes.tracing.traces import Trace, traced
from zeroc.energy.curves.rings import CurveCells

_WORKING_SIDE = 1024
#: Centre lines are thinned at this many times the size of a look.
_FINE = 2
#: A centre line is far thinner than its bar, so the two junctions of a crossing may be this many widths apart,
#: and a dead end of so many radii is a real arm.
_BLOT, _SPUR = 1.6, 1.4
#: The energies are told ten times the finder's doubt about a figure's slant.
_DOUBT = 10
#: Over nine in ten generated scenes leave the finder in less doubt than this, and few photographs do.
_FOREIGN = 0.28
#: Such a picture is still read if the finder is this sure of some figure's centre line.
_PLAIN = 0.7


@dataclass(frozen=True)
class SolidCells(CurveCells):
    """Cells of figures that may be seen aslant."""

    #: (N, 2) row and column, with each figure turned face on.
    unfolded: np.ndarray

    @property
    def points(self) -> np.ndarray:
        return self.unfolded


@dataclass(frozen=True, eq=False)
class SolidField(TracedField):
    """A bar's side may lie far from the centre line of its face."""

    reach = 16
    #: One for each of its objects.
    figures: tuple[Body, ...] = ()
    #: Where the picture lies within its padding, and the size at which that was read.
    framing: tuple[Viewport, tuple[int, ...]] | None = None


def _face_on(points: Any, slant: complex) -> Any:
    """Stretch points along the way in which they are foreshortened."""
    return (points - slant * np.conj(points)) / (1 - abs(slant))


def _aslant(points: np.ndarray, slant: complex) -> np.ndarray:
    return (points + slant * points.conj()) / (1 + abs(slant))


def _rows_and_columns(points: np.ndarray) -> np.ndarray:
    return np.stack([points.imag, points.real], 1).astype(np.float32)


class Solids(Centred):
    """Finds each figure, its centre lines and the slant of its plane, and traces it as it would be face on."""

    kind, words, ranking = "solids", WORDS, RANKING

    #: Whether its finder is trained on blurred, noisy and compressed pictures too.
    worn: bool = True

    def encode(self, image: Image, background: Background = None) -> Field:
        """``background`` only colours the figures of results: nothing is subtracted."""
        window = unpadded(image.array)
        picture = shrink(window.of(image.array), _WORKING_SIDE)
        survey = Overview(self.finder, picture)
        figures = list(survey.figures())
        rest = survey.seen[survey.solid <= max(0.5, survey.solid.min())]
        colour = as_colour(background) or tuple(int(value) for value in np.median(rest[::7], 0))
        field = self._in_window(image, window, picture.shape[:2], figures, colour)
        if survey.doubt > _FOREIGN and all(figure.sureness < _PLAIN for figure in figures):
            return replace(field, refusal="the model cannot tell any figure of bars or wire from what is around it")
        return field

    def within(self, field: Field, keep: np.ndarray) -> Field | None:
        """Keep whole figures as they were seen, with whatever of them is hidden. A mask that cuts one is painted."""
        solids = cast(SolidField, field)
        cells, figures = field.cells, solids.figures
        under, seen = (
            np.bincount(cells.region[each], minlength=len(figures)) for each in (field.cells_under(keep), field.visible)
        )
        shares = under / seen.clip(1)
        if ((shares > 0.1) & (shares < 0.85)).any():
            return None
        chosen = [each for each, share in zip(figures, shares, strict=True) if share > 0.5]
        window, shape = solids.framing or (Viewport(0, 0, *field.shape), field.owner.shape)
        colour = cast(tuple[int, ...], field.background)
        return self._in_window(Image(field.source, field.image), window, shape, chosen, colour)

    def _in_window(
        self, image: Image, window: Viewport, shape: tuple[int, ...], figures: list[Body], colour: tuple[int, ...]
    ) -> SolidField:
        field = self.field_of(Image(image.source, window.of(image.array)), shape, figures, colour)
        return replace(padded(field, image.array, window), framing=(window, shape))

    def field_of(
        self, image: Image, shape: tuple[int, ...], figures: list[Body], colour: tuple[int, ...]
    ) -> SolidField:
        """Give each pixel of a figure to the nearest of its cells. ``shape`` is that of the working picture."""
        figures = sorted(figures, key=lambda each: each.box[1::-1])
        owner = np.full(shape, -1, np.int32)
        traces, places = [self._traced(each) for each in figures], list[np.ndarray]()
        for figure, trace in zip(figures, traces, strict=True):
            points = _aslant(trace.points, figure.slant)
            mask = figure.mask & (owner[figure.place] < 0)
            tree = scipy.spatial.KDTree(_rows_and_columns(points))
            owner[figure.place][mask] = sum(map(len, places)) + tree.query(np.argwhere(mask) + figure.box[1::-1])[1]
            places.append(points)
        cells = _cells(figures, traces, places, max(image.array.shape[:2]) / max(shape))
        return SolidField(image.source, image.array, cells, owner, colour, traces=tuple(traces), figures=tuple(figures))

    def _traced(self, figure: Body) -> Trace:
        """Trace a figure face on, in the pixels of the working picture."""
        ((rows, columns),) = ndimage.find_objects((figure.line > 0).astype(np.uint8))
        box = columns.start, rows.start, columns.stop, rows.stop
        fine = resample(figure.line, box, (_FINE * (box[3] - box[1]), _FINE * (box[2] - box[0])))
        branches, radius = branches_of(np.pad(fine >= min(SURE, fine.max()), 1), _BLOT, _SPUR)
        unit = (figure.box[2] - figure.box[0]) / (_FINE * figure.line.shape[1])

        def moved(points: np.ndarray) -> np.ndarray:
            in_look = complex(*box[:2]) + (points - 0.5 - 0.5j) / _FINE - 0.5 - 0.5j
            return _face_on(figure.in_picture(in_look), figure.slant) / unit

        branches = [each._replace(points=moved(each.points)) for each in branches]
        trace = traced(branches, uniform(branches, radius, self.extent), 1.4 * _FINE)
        return Trace(trace.points * unit, trace.segments, trace.pitch * unit)


def _cells(figures: Sequence[Body], traces: Sequence[Trace], places: list[np.ndarray], scale: float) -> SolidCells:
    """Each figure is unfolded by its own slant, and its centre by the mean slant, as if all lay in one plane."""
    sizes, nothing = [len(each) for each in places], np.zeros(0, complex)
    weights = np.array([size / figure.doubt**2 for size, figure in zip(sizes, figures, strict=True)])
    shared = complex(weights @ [each.slant for each in figures] / (weights.sum() + 1e-9))
    unfolded = [
        trace.points - trace.points.mean() + _face_on(own.mean(), shared)
        for trace, own in zip(traces, places, strict=True)
    ]
    position, unfolded_at = (
        (_rows_and_columns(np.concatenate([nothing, *each])) + 0.5) * scale - 0.5 for each in (places, unfolded)
    )
    pitch = np.concatenate([np.zeros(0), *(scale * each.pitch for each in traces)]).astype(np.float32)
    planes = np.repeat([_DOUBT * each.doubt for each in figures], sizes).astype(np.float32)[:, None]
    lattice = (position / pitch[:, None]).round().astype(np.int64)
    region = np.repeat(np.arange(len(sizes)), sizes)
    cells = SolidCells(planes, lattice, region, position, pitch, 0 * pitch, unfolded_at)
    return cells.cut_into([trace.segments for trace in traces])
