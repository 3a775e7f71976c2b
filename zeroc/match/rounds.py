"""Rounds of chains from fresh noise, for ``--method langevin``. No mask is guessed, redrawn, swapped or carried over.

Each site gets rounds until it is explained, or until its chains have long ended on nothing new.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, islice, product
from typing import Self

import numpy as np
from torch import Generator

from zeroc.concepts.plan import Plan, Slot
from zeroc.core.cells import Sets
from zeroc.core.errors import InputError
from zeroc.core.progress import note
from zeroc.core.scene import Scene
from zeroc.core.tables import HOLDS
from zeroc.energy.networks import Networks
from zeroc.match.composition import ComposedEnergy
from zeroc.match.descent import Descent, Ensemble, descend, most_chains, reads_only_cells
from zeroc.match.ends import ChainEnd, Judge
from zeroc.match.langevin import SLOTS, Aim, GraphChains
from zeroc.match.sites import Site, Window, pieces_of, windows_of
from zeroc.propose.model import LearnedModel, with_energies

#: A site's first round has this share of the most chains that a round may. Each later one has twice the last's.
_FIRST = 0.25
#: Two fruitless rounds end a site, for up to this many joined parts. Each further part doubles the chains, so often.
_USUAL_PARTS, _MOST_DOUBLINGS = 4, 4
#: In acquisition, the chains for each part that a figure may have.
_SPARE = 32


@dataclass
class _SiteRecord:
    """How the chains of one site have fared."""

    #: The chains of its next round, and those since the last that ended on a new instance.
    chains: int
    #: The terms that have held at the end of no chain.
    unmet: set[int]
    idle: int = 0
    instances: int = 0
    lowest: float = np.inf


class NoiseChains(GraphChains):
    """The chains of one plan in one image, at some ``sites``. In a ``survey``, one instance is enough for a site."""

    method = "langevin"

    def __init__(self, model: LearnedModel, scene: Scene, aim: Aim, sites: Iterable[Site], survey: bool) -> None:
        super().__init__(model, scene, aim)
        options = model.manifest.composing
        self.survey, self.pieces = survey, pieces_of(aim.plan)
        self._seeds = np.random.default_rng(self.field.entropy(scene.seed))
        self.steps, self.most = min(options.steps, aim.budget), options.per_object or options.chains
        #: The chains that the budget still allows.
        self.allowed = aim.budget // self.steps
        self.cut_short = self.steps < options.steps
        first = max(2, round(_FIRST * self.most))
        self.sites = {
            site: _SiteRecord(first, set(range(len(aim.plan.terms)))) for site in islice(sites, self.allowed + 1)
        }
        largest = max(piece.plan.size for piece in self.pieces)
        self._patience = 3 * first * 2 ** np.clip(largest - _USUAL_PARTS, 0, _MOST_DOUBLINGS)
        self._explained: set[int] = set()
        self._running: dict[Ensemble, Site] = {}
        self._shown: tuple[Descent, int] | None = None

    def _left(self, site: Site) -> Site:
        """Take from a group of objects those that instances explain, unless the graph is in several pieces."""
        return site if len(site) > 1 or len(site[0]) == 1 else (site[0] - self._explained,)

    def _is_open(self, site: Site, progress: _SiteRecord) -> bool:
        if progress.instances and self.survey:
            return False
        if self.whole and frozenset().union(*site) in self.found:
            return False
        if len(site[0]) > 1 and len(self._left(site)[0]) < 2:
            return False
        # A chain must get all the pieces right at once. That is worth waiting for where no term is out of reach.
        doublings = 0 if progress.unmet else min(len(self.pieces) - 1, _MOST_DOUBLINGS)
        return progress.idle < self._patience * 2**doublings * (1 + progress.instances**0.5)

    def _ensemble(self, site: Site, wanted: int) -> Ensemble:
        cells = [Sets.objects(self.field.cells, np.array(sorted(window))).cell for window in site]
        of_part = {part: own for piece, own in zip(self.pieces, cells, strict=True) for part in piece.parts}
        windows = [of_part[part] for part in range(self.plan.size)]
        fitting = most_chains(self.plan, self.model, len(np.unique(np.concatenate(cells))))
        generator = Generator().manual_seed(int(self._seeds.integers(2**63)))
        return Ensemble(self.field, generator, windows, min(wanted, fitting))

    def next_round(self) -> list[Ensemble]:
        """Give chains to each site that is still open, as far as the budget goes."""
        self._running = {}
        if len(self.found) > self.aim.limit:
            return []
        for site, progress in self.sites.items():
            if self._is_open(site, progress):
                if not self.allowed:
                    self.cut_short = True
                    break
                ensemble = self._ensemble(self._left(site), min(progress.chains, self.allowed))
                self.allowed -= ensemble.count
                self._running[ensemble] = site
        return list(self._running)

    def record(self, descents: Sequence[Descent]) -> None:
        """Judge where some of the round's chains ended."""
        ends = iter(self.judge.ends([masks for descent in descents for masks in descent.ends])[1])
        for descent in descents:
            progress = self.sites[self._running[descent.ensemble]]
            progress.chains = min(2 * progress.chains, self.most)
            progress.idle += descent.ensemble.count
            for chain, end in enumerate(islice(ends, descent.ensemble.count)):
                self._note(progress, end)
                if end is self.best:
                    self._shown = descent, chain

    def _note(self, progress: _SiteRecord, end: ChainEnd) -> None:
        progress.lowest = min(progress.lowest, end.match.cost)
        progress.unmet -= {term for term, energy in enumerate(end.energies) if energy <= HOLDS}
        if self.keep(end):
            progress.idle = 0
        elif progress.instances or not end.present:
            return
        progress.instances += 1
        if self.whole:
            self._explained.update(self.field.cells.region[np.concatenate(end.masks)].tolist())

    def hosts(self) -> list[Window]:
        """Return the windows of a survey that hold an instance; or failing any, that of the nearest match."""
        holding = [window for (window,), progress in self.sites.items() if progress.instances]
        return holding or [min(self.sites, key=lambda site: self.sites[site].lowest)[0]]

    @classmethod
    def _finished(cls, searches: list[Self]) -> list[Self]:
        """Run the rounds of some searches for one plan together."""
        first, number = searches[0], 0
        by_field = {search.field: search for search in searches}
        while ensembles := [ensemble for search in searches for ensemble in search.next_round()]:
            note("rounds of chains", number)
            for batch in descend(first.plan, first.model, ensembles, first.steps):
                batch.sort(key=lambda descent: id(descent.ensemble.field))
                for field, own in groupby(batch, lambda descent: descent.ensemble.field):
                    by_field[field].record(list(own))
            number += 1
        return searches

    @classmethod
    def run(cls, model: LearnedModel, scenes: Sequence[Scene], aim: Aim) -> list[Self]:
        """Survey the objects for each piece of the graph alone, and then run the whole graph where they all lie."""
        gap = model.networks.gap if reads_only_cells(aim.plan, model) else Networks.gap
        windows = [windows_of(scene.field.cells, gap) for scene in scenes]
        pieces, surveys = pieces_of(aim.plan), []
        for piece in pieces if len(pieces) > 1 else ():
            share = Aim(piece.plan, False, max(1, aim.budget // (2 * len(pieces))), aim.budget)
            searches = [cls(model, scene, share, zip(own), True) for scene, own in zip(scenes, windows, strict=True)]
            surveys.append(cls._finished(searches))
        searches = []
        for scene, own, *surveyed in zip(scenes, windows, *surveys, strict=True):
            sites = product(*(survey.hosts() for survey in surveyed)) if surveyed and own else zip(own)
            spent = sum(survey.aim.budget - survey.allowed * survey.steps for survey in surveyed)
            searches.append(cls(model, scene, aim._replace(budget=max(1, aim.budget - spent)), sites, False))
            searches[-1].cut_short |= any(survey.cut_short for survey in surveyed)
        for search in cls._finished(searches):
            if search._shown:
                descent, chain = search._shown
                search.trace = descent.trace(aim.plan, chain)
                search.warnings = ComposedEnergy(aim.plan, model, search.field).warnings
        return searches

    @classmethod
    def together(cls, scenes: Sequence[Scene], aim: Aim) -> None:
        """On a GPU, the images are one batch. On a CPU each runs alone, so that no rounding depends on the others."""
        model = scenes[0].model
        if not isinstance(model, LearnedModel) or model.networks.symmetric.is_cpu:
            return
        if reads_only_cells(aim.plan, model):
            with suppress(InputError):  # The image at fault will say so when its turn comes.
                for search in cls.run(model, scenes, aim):
                    search.field.memo[aim] = search

    @classmethod
    def parts(cls, scene: Scene) -> Scene:
        """For acquisition: run many chains on each primitive's energy alone, and make a scene of their ends.

        Together, the masks that a figure has no use for would push each other, and the rest, off its parts.
        """
        model, field = with_energies(scene.model, f"--method {cls.method}"), scene.field
        if not len(field.cells):
            return scene
        slots, ends = tuple(Slot(word.name, word) for word in model.vocabulary.proposed), []
        for slot in slots:
            energy = ComposedEnergy(Plan("part", (slot,)), model, field)
            run = energy.sample(max(1, min(_SPARE * SLOTS, energy.most_chains)), scene.seed)
            ends.append([np.flatnonzero(on) for (on,) in (run.states[-1] > 0.5).cpu().numpy()])
        chains = [list(masks) for masks in zip(*ends, strict=True)]
        return Judge(model, field, Plan("parts", slots)).scene(chains)[0]
