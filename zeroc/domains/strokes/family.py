"""The models of centre lines: energies on curves, which judge the paths along each figure."""

from dataclasses import replace
from typing import cast

import numpy as np

from zeroc.core.field import Field
from zeroc.core.proposer import Guess
from zeroc.domains.strokes.domain import Centred, Linework
from zeroc.domains.strokes.field import TracedField
from zeroc.domains.strokes.tracing.paths import circles_of, paths_of, pieces_of, seams_of
from zeroc.domains.strokes.tracing.traces import Trace
from zeroc.energy.curves.networks import CurveNetworks
from zeroc.energy.manifest import Manifest
from zeroc.energy.networks import Networks
from zeroc.propose.family import GuessFamily


class CurveFamily(GuessFamily):
    """A taught primitive may be any connected piece of a figure, and may depend on its turn."""

    serves, taught = Centred, {"branching": True}
    usual = GuessFamily.usual | {
        "architecture": {"coarse": 32},
        "composing": {"chains": 32, "steps": 12, "step_size": 1.5, "noise": 0.4, "momentum": 0.3},
    }
    domain: Centred

    @property
    def unrivalled(self) -> float:
        """All ink is some stroke, but most ink is no taught primitive."""
        return 0.0 if self.domain.branching else 2.5

    def networks(self, manifest: Manifest) -> Networks:
        return CurveNetworks(manifest, oriented=self.domain.branching)

    def of_taught(self, manifest: Manifest, name: str) -> Manifest:
        """The patterns of coarse energies are single strokes, which a taught primitive is not."""
        taught = super().of_taught(manifest, name)
        return replace(taught, architecture=taught.architecture.model_copy(update={"coarse": 0}))

    def seams(self, trace: Trace, planes: np.ndarray) -> set[int]:
        """Return the junctions of a figure at which two figures may have run together."""
        return set()

    def guesses(self, field: Field) -> list[Guess]:
        found = []
        for start, trace in zip(field.cells.starts, cast(TracedField, field).traces, strict=True):
            planes = field.cells.planes[start : start + len(trace.points)]
            found += [Guess(start + cells, *facts) for cells, *facts in self._on_figure(trace, planes)]
        return found

    def _on_figure(self, trace: Trace, planes: np.ndarray) -> list[Guess]:
        found = list(paths_of(trace, self.seams(trace, planes)))
        if self.domain.constructed:
            found += map(Guess, circles_of(trace))
        if self.domain.branching:
            found = [guess._replace(doubtful=False) for guess in found]
            found += map(Guess, pieces_of(trace))
        return list({guess.cells.tobytes(): guess for guess in found}.values())


class LineworkFamily(CurveFamily):
    """Where two drawn figures run together, the ink is broader."""

    serves = Linework

    def seams(self, trace: Trace, planes: np.ndarray) -> set[int]:
        return seams_of(trace, planes[:, 0])
