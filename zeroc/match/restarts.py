"""Chains that are restarted, for ``--method joint``.

Each starts from seeds, or from the proposer's guesses there, and moves within windows about its masks. Once it has
settled, it redraws the part that is most to blame, and keeps the result if it is no worse.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np

from zeroc.concepts.plan import Plan, Slot
from zeroc.core.cells import Sets
from zeroc.core.progress import note
from zeroc.core.scene import Scene
from zeroc.core.tables import HOLDS, MISSING
from zeroc.energy.layers import tensor
from zeroc.energy.sampler import langevin
from zeroc.match.ends import ChainEnd, Judge, Masks
from zeroc.match.graph_energy import GraphEnergy
from zeroc.match.langevin import SLOTS, Aim, GraphChains
from zeroc.propose.chains import Streams
from zeroc.propose.model import LearnedModel, with_energies
from zeroc.propose.parts import PartEnergy

_EMPTY = np.zeros(0, np.int64)
#: The chains for each object that is likely to hold a part, and the least and the most in all.
_CHAINS_EACH, _LEAST_CHAINS, _MOST_CHAINS = 6, 8, 64
#: The redraws, for each pair of parts, after which an object with all the parts but no instance is given up.
_PATIENCE = 12
#: A change of the total that is smaller than this is no change.
_NOTABLE = 0.5


class _Settler:
    """Draws seeds for a plan's parts, and settles masks within windows about them."""

    def __init__(self, model: LearnedModel, scene: Scene, plan: Plan) -> None:
        self.model, self.field, self.plan = model, scene.field, plan
        self.streams = Streams.seeded(self.field.entropy(scene.seed))
        self.features = model.networks.features(self.field)
        self.parts = [model.part_energy(self.field, word.name) for _, word in plan.leaves]
        kinds = list(dict.fromkeys(self.parts))
        self.words = np.array([kinds.index(part) for part in self.parts])
        # A taught primitive may start on links that the others lack.
        links, chances = zip(*(kind.links() for kind in kinds), strict=True)
        self.links, place = np.unique(np.concatenate(links), axis=0, return_inverse=True)
        self.chance = np.zeros((len(self.links), len(kinds)), np.float32)
        column = np.repeat(np.arange(len(kinds)), [len(each) for each in links])
        self.chance[place.ravel(), column] = np.concatenate(chances)
        self.chance += 1e-6
        self.link_region = self.field.cells.region[self.links[:, 0]]
        self._settled: dict[int, np.ndarray] = {}

    def free(self, masks: Masks) -> np.ndarray:
        """Mark the links that the masks leave open."""
        return np.isin(self.links, np.concatenate(masks)).sum(1) < 2

    def seed(self, part: int, weight: np.ndarray) -> np.ndarray:
        """Draw a link, in proportion to ``weight`` and to the model's chance of an instance there."""
        odds = (weight + 1e-9) * self.chance[:, self.words[part]]
        return np.sort(self.links[self.streams.seeds.choice(len(odds), p=odds / odds.sum())])

    def _by_kind(self, numbers: np.ndarray) -> dict[PartEnergy, list[int]]:
        """Group some masks, which are numbered chain by chain, by the energies of their primitives."""
        groups: dict[PartEnergy, list[int]] = {kind: [] for kind in self.parts}
        for number in numbers.tolist():
            groups[self.parts[number % self.plan.size]].append(number)
        return {kind: own for kind, own in groups.items() if own}

    def settle(self, chains: list[Masks]) -> list[Masks]:
        """Descend the graph's energy until no mask grows. One that has settled, or is empty, is held as it is."""
        masks, size = [mask for chain in chains for mask in chain], self.plan.size
        moving = np.array([len(mask) > 0 and id(mask) not in self._settled for mask in masks])
        guessed = {}
        for kind, seeded in self._by_kind(np.flatnonzero(moving)).items():
            for number, start in zip(seeded, kind.starts([masks[number] for number in seeded]), strict=True):
                masks[number] = start
                if kind.has_guesses:
                    guessed[number] = start
        while moving.any():
            for number, end in self._stepped(masks, moving).items():
                part = self.parts[number % size]
                before = np.array([len(masks[number])])
                after = np.array([len(end)])
                (moving[number],) = part.networks.unfinished(before, after, part.manifest.sampling)
                masks[number] = end
        self._restore(masks, guessed)
        self._settled |= {id(mask): mask for mask in masks}
        return [masks[start : start + size] for start in range(0, len(masks), size)]

    def _stepped(self, masks: Masks, moving: np.ndarray) -> dict[int, np.ndarray]:
        """Take some Langevin steps in each chain that has a moving mask, and return where those masks end."""
        sampling, size = self.model.manifest.sampling, self.plan.size
        live = np.flatnonzero(np.repeat(moving.reshape(-1, size).any(1), size)).tolist()
        windows = {number: masks[number] if len(masks[number]) else self.links[0, :1] for number in live}
        for kind, own in self._by_kind(np.flatnonzero(moving)).items():
            windows.update(zip(own, kind.windows([masks[number] for number in own]), strict=True))
        sets = Sets.of(list(windows.values()))
        free = moving[live][sets.owner]
        state = langevin(
            GraphEnergy(self.plan, self.model, self.field, sets, moving[live]),
            tensor(sets.holds(Sets.of([masks[number] for number in live])) | ~free, self.features),
            steps=sampling.steps,
            step_size=self.model.networks.step_sizes(sets, sampling, self.features),
            free=tensor(free, self.features),
            noise=sampling.noise,
            generator=self.streams.noise,
        )
        ends = sets.where((state > 0.5).cpu().numpy()).unpack()
        return {number: end for number, end in zip(live, ends, strict=True) if moving[number]}

    def _restore(self, masks: Masks, guessed: dict[int, np.ndarray]) -> None:
        """Put back each guess that was an instance until its relations, perhaps the wrong ones, pulled it apart."""
        moved = [number for number, guess in guessed.items() if not np.array_equal(masks[number], guess)]
        for kind, own in self._by_kind(np.array(moved, int)).items():
            ends = [masks[number] if len(masks[number]) else guessed[number][:1] for number in own]
            scored = kind.candidates([*(guessed[number] for number in own), *ends])
            for number, before, after in zip(own, scored, scored[len(own) :], strict=False):
                if after.logit < 0 <= before.logit:
                    masks[number] = guessed[number]


class RestartedChains(GraphChains):
    """Goes on until each object has an instance or has long stopped improving. A step is one redraw in one chain."""

    method = "joint"

    def __init__(self, model: LearnedModel, scene: Scene, aim: Aim) -> None:
        super().__init__(model, scene, aim)
        plan, budget = aim.plan, aim.budget
        self._settler = settler = _Settler(model, scene, plan)
        self.finished, objects = not len(settler.links), len(self.field.cells.sizes)
        self._likely = np.bincount(settler.link_region, settler.chance.max(1) > 0.1, objects) > 0
        wanted = _CHAINS_EACH * int(self._likely.sum())
        count = int(np.clip(wanted, _LEAST_CHAINS, _MOST_CHAINS))
        rounds = 5 * plan.size * -(-wanted // _MOST_CHAINS) if wanted else 1
        self.cut_short = not self.finished and budget // count < rounds
        self._round, self._rounds = 0, max(1, min(rounds, budget // count))
        #: For each chain: the end that it redraws from, if it is not to start anew; and the rounds since that improved.
        self._kept: list[ChainEnd | None] = [None] * count
        self._stale = np.zeros(count, int)
        #: For each object: the lowest cost of a chain on it, and the redraws there since that last fell;
        self._lowest, self._idle = np.full(objects, np.inf), np.zeros(objects)
        #: whether a chain had all its parts there, and whether it needs no more chains.
        self._promising, self._explained = np.zeros(objects, bool), np.zeros(objects, bool)

    @classmethod
    def run(cls, model: LearnedModel, scenes: Sequence[Scene], aim: Aim) -> list[Self]:
        searches = [cls(model, scene, aim) for scene in scenes]
        for search in searches:
            while not search.finished:
                search._restart(search.judge.ends(search._descend())[1])
        return searches

    def _descend(self) -> list[Masks]:
        note("rounds of chains", self._round)
        return self._settler.settle([self._redrawn(end) if end else self._seeded() for end in self._kept])

    def _restart(self, ends: list[ChainEnd]) -> None:
        """Decide from a round's ends where the next starts, or that the chains are ``finished``."""
        size = self.plan.size
        for chain, (old, new) in enumerate(zip(self._kept, ends, strict=True)):
            self.keep(new)
            change = -np.inf if old is None else new.match.cost - old.match.cost
            self._stale[chain] = 0 if change < -_NOTABLE else self._stale[chain] + 1
            self._kept[chain] = new if change <= _NOTABLE else old
            regions = self.field.cells.region[np.concatenate(new.masks)]
            self._record(new, regions)
            if new.present or self._stale[chain] > 2 * size or (self.whole and self._explained[regions].all()):
                self._kept[chain] = None
        self._round += 1
        self.finished = self._round == self._rounds
        if self.whole:
            self._explained |= self._idle > np.where(self._promising, _PATIENCE * size**2, 4 * size)
            if self._likely.any() and self._explained[self._likely].all():
                self.finished, self.cut_short = True, False

    def _record(self, end: ChainEnd, regions: np.ndarray) -> None:
        """Note an end against the object that has most of its cells, whose ``regions`` are given."""
        if len(regions):
            home = np.bincount(regions).argmax()
            self._idle[home] = 0 if end.match.cost < self._lowest[home] - _NOTABLE else self._idle[home] + 1
            self._promising[home] |= end.complete
            self._lowest[home] = min(self._lowest[home], end.match.cost)
        if end.present:
            self._explained[regions] = True

    def _seeded(self) -> Masks:
        """Seed a chain's parts near each other: on one object, by preference one that is still open."""
        settler = self._settler
        first = settler.seed(0, np.where(self._explained[settler.link_region], 0.02, 1))
        near = np.where(settler.link_region == self.field.cells.region[first[0]], 1, 0.01)
        return [first, *(settler.seed(part, near) for part in range(1, self.plan.size))]

    def _blame(self, end: ChainEnd) -> np.ndarray:
        """Give each part the energy of the terms that it is in."""
        blame = np.zeros(self.plan.size)
        for term, energy in zip(self.plan.every_term, end.energies, strict=True):
            for operand in term.operands:
                blame[operand.start : operand.stop] += energy / len(operand)
        return blame

    def _redrawn(self, end: ChainEnd) -> Masks:
        """Reseed the worst part, where the others leave room; or let it trade places with another."""
        settler, masks = self._settler, list(end.masks)
        rng, odds = settler.streams.seeds, (self._blame(end) + 0.1) ** 2
        worst = int(rng.choice(len(odds), p=odds / odds.sum()))
        if rng.random() < (0.85 if end.complete else 0.2):
            # The right masks in the wrong roles cannot be mended by moving one of them.
            odds = odds * (settler.words == settler.words[worst])
            odds[worst] *= 1e-9
            other = int(rng.choice(len(odds), p=odds / odds.sum()))
            masks[worst], masks[other] = masks[other], masks[worst]
            return masks
        again = {worst, *(part for part, leaf in enumerate(end.match.leaves) if leaf == MISSING)}
        kept = [_EMPTY, *(mask for part, mask in enumerate(masks) if part not in again)]
        near = np.isin(settler.link_region, self.field.cells.region[np.concatenate(kept)])
        weight = settler.free(kept) * np.where(near, 1, 0.05)
        return [settler.seed(part, weight) if part in again else mask for part, mask in enumerate(masks)]

    @classmethod
    def parts(cls, scene: Scene) -> Scene:
        """For acquisition: settle many masks together, and reseed those that find nothing of their own."""
        model = with_energies(scene.model, f"--method {cls.method}")
        slots = (Slot(f"{word.name}{number}", word) for word in model.vocabulary.proposed for number in range(SLOTS))
        plan = Plan("parts", tuple(slots))
        settler, judge = _Settler(model, scene, plan), Judge(model, scene.field, plan)
        masks = [_EMPTY] * plan.size
        for _ in range(SLOTS // 2):
            room = settler.free(masks)
            if not room.any():
                break
            seeded = [mask if len(mask) else settler.seed(part, room) for part, mask in enumerate(masks)]
            (masks,) = settler.settle([seeded])
            scene, (leaves,) = judge.scene([masks])
            holds = [leaf != MISSING and scene.own_energy[leaf] <= HOLDS for leaf in leaves]
            masks = [mask if sound else _EMPTY for mask, sound in zip(masks, holds, strict=True)]
        return scene
