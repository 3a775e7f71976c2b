"""Langevin dynamics over all of a graph's masks at once, with redraws.

Chains start from random seeds and never see the candidates of ``assign``. After they settle,
each chain redraws the part that is most to blame, and keeps the result if it is no worse.
"""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from zeroc.concepts.plan import Plan
from zeroc.core.cells import Sets, overlap
from zeroc.core.progress import note
from zeroc.core.proposer import Candidate
from zeroc.core.scene import Scene
from zeroc.core.tables import FAILED, HOLDS, MISSING
from zeroc.energy.layers import tensor
from zeroc.energy.sampler import langevin
from zeroc.match.cover import Cover
from zeroc.match.detection import Search
from zeroc.match.fillings import Match, term_energies
from zeroc.match.graph_energy import GraphEnergy
from zeroc.match.samples import SLOTS, Masks, judged, scene_of_masks, spare_parts
from zeroc.propose.chains import Streams, step_sizes
from zeroc.propose.model import with_energies

_EMPTY = np.zeros(0, np.int64)
_LEAST_CHAINS, _MOST_CHAINS, _PATIENCE = 8, 64, 12


@dataclass(frozen=True)
class _Outcome:
    masks: Masks
    match: Match
    present: bool
    #: Whether it has all its parts and they cover their objects, so that only their roles can be wrong.
    complete: bool
    blame: np.ndarray
    #: What makes two instances the same one.
    identity: Hashable


class _Sampler:
    def __init__(self, scene: Scene, plan: Plan) -> None:
        self.model = model = with_energies(scene.model, "--method joint")
        self.field, self.cells, self.plan, self.manifest = scene.field, scene.field.cells, plan, model.manifest
        self.streams, self.features = (
            Streams.seeded(self.field.entropy(scene.seed)),
            model.networks.features(self.field),
        )
        self.parts = [model.part_energy(self.field, word.name) for _, word in plan.leaves]
        kinds = list(dict.fromkeys(self.parts))
        self.words, starts = np.array([kinds.index(part) for part in self.parts]), [kind.links() for kind in kinds]
        # A taught primitive may start on links that the others lack.
        self.links, place = np.unique(np.concatenate([links for links, _ in starts]), axis=0, return_inverse=True)
        self.chance = np.zeros((len(self.links), len(kinds)), np.float32)
        column = np.repeat(np.arange(len(kinds)), [len(links) for links, _ in starts])
        self.chance[place.ravel(), column] = np.concatenate([chance for _, chance in starts])
        self.chance += 1e-6
        self.link_region = self.cells.region[self.links[:, 0]]
        self._settled: dict[int, np.ndarray] = {}
        self._scored: dict[tuple[str, bytes], Candidate] = {}

    def free(self, masks: Masks) -> np.ndarray:
        """Mark the links that the masks leave open."""
        return np.isin(self.links, np.concatenate(masks)).sum(1) < 2

    def seed(self, part: int, weight: np.ndarray) -> np.ndarray:
        """Draw a link, in proportion to ``weight`` and to the model's chance of an instance there."""
        odds = (weight + 1e-9) * self.chance[:, self.words[part]]
        return np.sort(self.links[self.streams.seeds.choice(len(odds), p=odds / odds.sum())])

    def settle(self, chains: list[Masks]) -> list[Masks]:
        """Descend the composed energy until no mask grows. One that has settled, or is empty, is held as it is."""
        sampling, size = self.manifest.sampling, self.plan.size
        masks = [mask for chain in chains for mask in chain]
        moving = np.array([len(mask) > 0 and id(mask) not in self._settled for mask in masks])
        for kind in dict.fromkeys(self.parts):
            if seeded := [n for n in np.flatnonzero(moving).tolist() if self.parts[n % size] is kind]:
                for number, start in zip(seeded, kind.starts([masks[n] for n in seeded]), strict=True):
                    masks[number] = start
        begun = {n: masks[n] for n in np.flatnonzero(moving).tolist() if self.parts[n % size].has_guesses}
        while moving.any():
            live = np.flatnonzero(np.repeat(moving.reshape(-1, size).any(1), size))
            windows = {n: masks[n] if len(masks[n]) else self.links[0, :1] for n in live.tolist()}
            for kind in dict.fromkeys(self.parts):
                if own := [n for n in windows if moving[n] and self.parts[n % size] is kind]:
                    windows.update(zip(own, kind.windows([masks[n] for n in own]), strict=True))
            sets = Sets.of(list(windows.values()))
            free = moving[live][sets.owner]
            state = langevin(
                GraphEnergy(self.plan, self.model, self.field, sets, moving[live]),
                tensor(sets.holds(Sets.of([masks[n] for n in live])) | ~free, self.features),
                steps=sampling.steps,
                step_size=step_sizes(self.manifest, sets, self.features),
                free=tensor(free, self.features),
                noise=sampling.noise,
                generator=self.streams.noise,
            )
            for n, end in zip(live, sets.where((state > 0.5).cpu().numpy()).unpack(), strict=True):
                if moving[n]:
                    masks[n], moving[n] = end, self.parts[n % size].manifest.creeps and len(end) > len(masks[n])
        self._restore(masks, begun)
        self._settled |= {id(mask): mask for mask in masks}
        return [masks[start : start + size] for start in range(0, len(masks), size)]

    def _restore(self, masks: Masks, begun: dict[int, np.ndarray]) -> None:
        """Put back each guess that was an instance until its relations, perhaps the wrong ones, pulled it apart."""
        moved = [n for n, guess in begun.items() if not np.array_equal(masks[n], guess)]
        for kind in dict.fromkeys(self.parts[n % self.plan.size] for n in moved):
            own = [n for n in moved if self.parts[n % self.plan.size] is kind]
            ends = [masks[n] if len(masks[n]) else begun[n][:1] for n in own]
            scored = kind.candidates([*(begun[n] for n in own), *ends])
            for n, before, after in zip(own, scored, scored[len(own) :], strict=False):
                masks[n] = begun[n] if after.logit < 0 <= before.logit else masks[n]

    def scene(self, chains: list[Masks]) -> tuple[Scene, list[tuple[int, ...]]]:
        """Score the chains' masks. A mask that is empty, or repeats another of its chain, is ``MISSING``."""
        return scene_of_masks(self.model, self.field, self.plan, chains, self._scored)

    def judge(self, chains: list[Masks], whole: bool) -> tuple[Scene, list[_Outcome]]:
        """Give each chain its cost, and each of its parts the energy of the terms that it is in."""
        scene, placements = self.scene(chains)
        cover, verdicts = Cover(scene, range(len(scene.candidates))), []
        for masks, leaves in zip(chains, placements, strict=True):
            energies, blame = list(term_energies(scene, self.plan, leaves).values()), np.zeros(self.plan.size)
            for term, energy in zip(self.plan.terms, energies, strict=True):
                for operand in term.operands:
                    blame[operand.start : operand.stop] += energy / len(operand)
            match, complete, present = judged(scene, self.plan, leaves, cover, whole)
            identity = frozenset(cover.add({}, leaves)) if whole else frozenset(mask.tobytes() for mask in masks)
            verdicts.append(_Outcome(masks, match, present, complete, blame, identity))
        return scene, verdicts

    def start(self, explained: np.ndarray) -> Masks:
        """Seed a chain's parts near each other: on one object, by preference one that is still open."""
        first = self.seed(0, np.where(explained[self.link_region], 0.02, 1))
        near = np.where(self.link_region == self.cells.region[first[0]], 1, 0.01)
        return [first, *(self.seed(part, near) for part in range(1, self.plan.size))]

    def redraw(self, verdict: _Outcome) -> Masks:
        """Reseed the worst part, where the others leave room; or let it trade places with another."""
        rng, masks = self.streams.seeds, list(verdict.masks)
        odds = (verdict.blame + 0.1) ** 2
        worst = int(rng.choice(len(odds), p=odds / odds.sum()))
        if rng.random() < (0.85 if verdict.complete else 0.2):
            # The right masks in the wrong roles cannot be mended by moving one of them.
            odds = odds * (self.words == self.words[worst]) * np.where(np.arange(len(odds)) == worst, 1e-9, 1)
            other = int(rng.choice(len(odds), p=odds / odds.sum()))
            masks[worst], masks[other] = masks[other], masks[worst]
            return masks
        again = {worst, *(part for part, leaf in enumerate(verdict.match.leaves) if leaf == MISSING)}
        kept = [_EMPTY, *(mask for part, mask in enumerate(masks) if part not in again)]
        near = np.isin(self.link_region, self.cells.region[np.concatenate(kept)])
        weight = self.free(kept) * np.where(near, 1, 0.05)
        return [self.seed(part, weight) if part in again else mask for part, mask in enumerate(masks)]


def _sample_instances(blank: Scene, plan: Plan, whole: bool, budget: int) -> tuple[Scene, list[Match], Match, bool]:
    """Return a scene of sampled masks, the instances found, the best match, and whether the budget ran out.

    A step is one redraw in one chain. Sampling can miss an instance; it never proves absence.
    """
    sampler, whole = _Sampler(blank, plan), whole and blank.field.segmented
    if not len(sampler.links):
        return blank, [], Match(FAILED, (MISSING,) * plan.size), False
    likely = np.bincount(sampler.link_region, sampler.chance.max(1) > 0.1, len(sampler.cells.sizes)) > 0
    count = int(np.clip(6 * likely.sum(), _LEAST_CHAINS, _MOST_CHAINS))
    rounds = 5 * plan.size * -(-6 * max(1, int(likely.sum())) // _MOST_CHAINS) if likely.any() else 1
    found: dict[Hashable, _Outcome] = {}
    kept: list[_Outcome | None] = [None] * count
    stale, best, cut_short = np.zeros(count, int), None, budget // count < rounds
    # For each object: the lowest cost of a chain on it, and the redraws there since that last fell.
    lowest, idle, explained = np.full(len(likely), np.inf), np.zeros(len(likely)), np.zeros(len(likely), bool)
    promising = np.zeros(len(likely), bool)
    for number in range(max(1, min(rounds, budget // count))):
        note("rounds of chains", number)
        tried = sampler.settle([sampler.redraw(verdict) if verdict else sampler.start(explained) for verdict in kept])
        for chain, (old, new) in enumerate(zip(kept, sampler.judge(tried, whole)[1], strict=True)):
            best = new if best is None or new.match.cost < best.match.cost else best
            stale[chain] = 0 if old is None or new.match.cost < old.match.cost - 0.5 else stale[chain] + 1
            kept[chain] = new if old is None or new.match.cost <= old.match.cost + 0.5 else old
            regions = sampler.cells.region[np.concatenate(new.masks)]
            if len(regions):
                home = np.bincount(regions).argmax()
                idle[home] = 0 if new.match.cost < lowest[home] - 0.5 else idle[home] + 1
                promising[home] |= new.complete
                lowest[home] = min(lowest[home], new.match.cost)
            if new.present:
                found.setdefault(new.identity, new)
                explained[regions] = True
            if new.present or stale[chain] > 2 * plan.size or (whole and explained[regions].all()):
                kept[chain] = None
        if whole:
            explained |= idle > np.where(promising, _PATIENCE * plan.size**2, 4 * plan.size)
            if likely.any() and explained[likely].all():
                cut_short = False
                break
    assert best is not None
    distinct: list[_Outcome] = []
    for one in sorted(found.values(), key=lambda verdict: verdict.match.cost):
        if whole or not any(_same_masks(one.masks, other.masks, sampler.manifest.sampling.merge) for other in distinct):
            distinct.append(one)
    scene, (nearest, *instances) = sampler.judge([verdict.masks for verdict in (best, *distinct)], whole)
    return scene, [verdict.match for verdict in instances], nearest.match, cut_short


class JointSearch(Search):
    """Samples its own masks, and never looks at the scene's candidates."""

    def _find(self) -> tuple[list[Match], bool]:
        self.scene, instances, guess, out_of_steps = _sample_instances(self.scene, self.plan, self.whole, self.budget)
        self.nearest = None if instances else guess
        return instances, out_of_steps


def _same_masks(one: Masks, other: Masks, threshold: float) -> bool:
    return all(any(overlap(mask, twin) >= threshold for twin in other) for mask in one)


def sample_parts(scene: Scene) -> Scene:
    """Sample a fixed number of masks together; those that find nothing of their own are left empty."""
    plan = spare_parts(with_energies(scene.model, "--method joint"))
    sampler, masks = _Sampler(scene, plan), [_EMPTY] * plan.size
    for _ in range(SLOTS // 2):
        room = sampler.free(masks)
        if not room.any():
            break
        (masks,) = sampler.settle(
            [[mask if len(mask) else sampler.seed(part, room) for part, mask in enumerate(masks)]]
        )
        scene, (leaves,) = sampler.scene([masks])
        masks = [
            mask if leaf != MISSING and scene.own_energy[leaf] <= HOLDS else _EMPTY
            for mask, leaf in zip(masks, leaves, strict=True)
        ]
    return scene
