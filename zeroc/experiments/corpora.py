"""Trials of acquisition without labels: describing any grid, and mining a corpus."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np
from pydantic import PositiveInt

import zeroc
from zeroc.core.examples import Example
from zeroc.core.settings import IntSpan
from zeroc.data.grids.figures import Figures
from zeroc.data.layout import lattice
from zeroc.data.placement import between
from zeroc.experiments.hardware import peak_megabytes
from zeroc.experiments.objects import OnTasks
from zeroc.experiments.trial import Measures, Setup, Trial
from zeroc.experiments.trials import distinct_figures

_GRIDS = Figures(side=(30, 30), size=(5, 11), colours=9)


def grid_of(rng: np.random.Generator, figures: Sequence[np.ndarray]) -> Example:
    """Stretch, turn and colour some figures, and put as many as fit on one grid."""
    return _GRIDS.compose(rng, "", (), [partial(_GRIDS.posed, rng, figure) for figure in figures])


class Described(OnTasks):
    """Acquire a concept from one grid alone, and look for it there."""

    task: Literal["described"]

    def measure(self, setup: Setup, index: int) -> Measures:
        options, started = setup.options(self.model), time.process_time()
        scene = setup.reader(self.model).scene(self.grid(setup, index))
        if not len(scene.field.cells):
            return {}
        found = zeroc.acquire(scene, **options)
        seconds = time.process_time() - started
        whole = not any("left out" in warning for warning in found.warnings)
        present = zeroc.detect(scene, found, **options).present
        return {"present in its example": float(present), "every object described": float(whole), "seconds": seconds}


class Planted(Trial):
    """Mine grids that each have two of some figures, and one to three random ones.

    A figure is recovered if some file is present in new poses of it, and absent from the other figures.
    """

    task: Literal["planted"]
    figures: PositiveInt = 6
    grids: PositiveInt = 120
    lines: IntSpan = (3, 6)

    def shortened(self) -> "Trial":
        return self.model_copy(update={"n": 1, "grids": 12, "figures": 2})

    def measure(self, setup: Setup, index: int) -> Measures:
        rng, options = setup.rng(index), setup.options(self.model)
        planted = distinct_figures(rng, self.figures, self.lines)

        def grid() -> np.ndarray:
            others = [lattice.random_figure(rng, between(rng, self.lines)) for _ in range(rng.integers(1, 4))]
            return grid_of(rng, [*(planted[n] for n in rng.integers(self.figures, size=2)), *others]).image

        corpus = [grid() for _ in range(self.grids)]
        mined = zeroc.mine(corpus, model=options["model"], seed=setup.seed, device=setup.device)
        tests = [[zeroc.scene(grid_of(rng, [figure]).image, "exact") for _ in range(3)] for figure in planted]
        found = np.array([[[zeroc.detect(s, each).present for s in own] for own in tests] for each in mined], bool)
        found = found.reshape(-1, self.figures, 3)
        recovered = (found.all(2) & (found.any(2).sum(1, keepdims=True) == 1)).any(0)
        return {"figures recovered": float(recovered.mean()), "files": len(mined)}


class MinedTasks(OnTasks):
    """Mine every grid of a file of ARC tasks. The memory is the peak of the process so far, so run it first."""

    task: Literal["mined"]
    n: Literal[1] = 1

    def measure(self, setup: Setup, index: int) -> Measures:
        assert setup.data is not None
        model, started = setup.options(self.model)["model"], time.process_time()
        mined = zeroc.mine(setup.data / self.tasks, model=model, seed=setup.seed, device=setup.device)
        return {"files": len(mined), "minutes": (time.process_time() - started) / 60, "peak MB": peak_megabytes()}
