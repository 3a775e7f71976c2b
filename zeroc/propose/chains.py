"""Proposing parts: Langevin chains on each primitive alone, from seeds of two cells or a guess made from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
import torch
from torch import Tensor

from zeroc.core.cells import NO_PAIRS, Cells, Sets
from zeroc.core.field import Field
from zeroc.core.progress import note
from zeroc.core.proposer import Candidate, Proposer
from zeroc.energy.completion import Windows
from zeroc.energy.layers import tensor
from zeroc.energy.manifest import Manifest, Sampling
from zeroc.energy.networks import Networks
from zeroc.energy.sampler import langevin
from zeroc.propose.readings import merged

#: Chains start only where the model gives an instance this logit, and masks below it are dropped.
_UNLIKELY = -4.0
#: A proposer that keeps doubtful masks drops those below this logit.
DOUBTFUL = -6.5
#: About the most (chain, cell) entries that one image has in flight.
_ENTRIES = 60_000
#: In a run of more cells than this, a chain from two of them may stall.
_LONG = 16

#: The logit of each mask, by its primitive's number and the bytes of its cells.
Found = dict[tuple[int, bytes], float]


@dataclass(frozen=True)
class Streams:
    """One image's own randomness."""

    seeds: np.random.Generator
    noise: torch.Generator

    @classmethod
    def seeded(cls, entropy: Sequence[int]) -> "Streams":
        """Derive both generators from the same numbers."""
        seeds = np.random.default_rng(entropy)
        return cls(seeds, torch.Generator().manual_seed(int(seeds.integers(2**63))))


def windows_for(networks: Networks, cells: Cells, masks: Sets, sampling: Sampling) -> Sets:
    """Return the cells that a chain from each nonempty mask may turn on before it is next looked at."""
    return networks.reach(cells, masks, sampling.steps) if sampling.local else masks.whole_objects(cells)


def guesses(
    networks: Networks, cells: Cells, features: Tensor, seeds: Sets, words: np.ndarray, sampling: Sampling
) -> Sets:
    """Let the proposer complete each nonempty seed. A guess may be empty."""
    assert networks.proposer is not None
    sets = windows_for(networks, cells, seeds, sampling)
    windows = Windows.bind(cells, features, sets, words)
    on = tensor(sets.holds(seeds), features)
    for _ in range(sampling.passes):
        on = (networks.proposer.complete(windows, on)[0] > 0).float()
    return sets.where((on > 0).cpu().numpy())


def primitive_logits(
    networks: Networks, manifest: Manifest, cells: Cells, features: Tensor, masks: Sets, words: np.ndarray
) -> np.ndarray:
    """Return the calibrated logit of each nonempty mask as an instance of its word."""
    sets = networks.scored_on(cells, masks, manifest.sampling)
    on = torch.as_tensor(sets.holds(masks), device=features.device).float()
    energy = networks.energies(cells, features, sets, words, NO_PAIRS)(on).own
    as_every_word = manifest.logits([word.name for word in networks.primitives], energy.cpu().numpy()[:, None])
    return as_every_word[np.arange(len(words)), words]


def _distinct(masks: Sets, words: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Return the first of each group of equal masks, among those marked."""
    members = masks.unpack()
    first: dict[tuple[int, bytes], int] = {}
    for number in np.flatnonzero(among).tolist():
        first.setdefault((int(words[number]), members[number].tobytes()), number)
    return np.array(list(first.values()), int)


class _ChainRun:
    """Runs the chains of a batch of images together. ``image`` gives each cell's image, in order."""

    def __init__(
        self, networks: Networks, manifest: Manifest, cells: Cells, image: np.ndarray, streams: Sequence[Streams]
    ) -> None:
        self.networks, self.manifest, self.sampling = networks, manifest, manifest.sampling
        self.cells, self.image, self.streams = cells, image, streams
        self.features: Tensor = networks.encode(cells)

    def propose(self, peel: int) -> Found:
        """Seed in rounds on whatever no accepted mask explains yet; then peel, and search the rest."""
        cells, sampling, links = self.cells, self.sampling, self.cells.links
        chance = self.networks.seeds(self.features).cpu().numpy()[links].min(1)
        sizes = np.bincount(self.image[links[:, 0]], minlength=len(self.streams))
        luck = np.concatenate(
            [s.seeds.exponential(size=(n, chance.shape[1])) for s, n in zip(self.streams, sizes, strict=True)]
        )
        # An exponential race: each link is drawn in proportion to the chance that an instance covers it.
        turn, waiting = luck * (1 + np.exp(-chance.clip(-30))), chance > _UNLIKELY
        found: Found = {}
        unsettled = int(waiting.sum())
        for number in range(sampling.rounds) if sampling.rounds else count():
            link, word = np.nonzero(waiting)
            if not len(link):
                break
            group = cells.region[links[link, 0]] * chance.shape[1] + word
            order = np.lexsort((turn[link, word], group))
            rank = np.arange(len(order)) - np.searchsorted(group[order], group[order])
            chosen = order[rank < sampling.chains * (1 if sampling.rounds else 2 ** min(number, 20))]
            link, word = link[chosen], word[chosen]
            for batch in self._batches(links[link, 0]):
                note("looking for parts", int(unsettled - waiting.sum()), unsettled)
                seeds = Sets(np.repeat(np.arange(len(batch)), 2), np.sort(links[link[batch]], 1).ravel(), len(batch))
                words = word[batch]
                if self.networks.proposer:
                    self._refine(*self._guess(seeds, words, found, waiting), found, waiting)
                    # A bad guess can lead a chain to another part, so a likely seed that is still open gets its own.
                    own = link[batch], words
                    again = np.flatnonzero(waiting[own] & (chance[own] > 0) & sampling.local)
                    seeds, words = seeds.take(again), words[again]
                self._refine(seeds, words, found, waiting)
                if sampling.local and not self.networks.proposer:
                    still = batch[waiting[link[batch], word[batch]]]
                    self._refine(*self._long_runs(links[link[still]], word[still]), found, waiting)
            waiting[link, word] = False
        if peel:
            for identity, logit in self._peeled(found, peel).items():
                found[identity] = max(logit, found.get(identity, logit))
        return found

    def _batches(self, anchor: np.ndarray) -> list[np.ndarray]:
        """Split chains so that memory is bounded, at places that depend on each image alone."""
        entries = self.cells.sizes[self.cells.region[anchor]].clip(1, 150 if self.sampling.local else None)
        before, image = np.cumsum(entries) - entries, self.image[anchor]
        turn = (before - before[np.searchsorted(image, image)]) // _ENTRIES
        return [np.flatnonzero(turn == number) for number in np.unique(turn)]

    def _guess(self, seeds: Sets, words: np.ndarray, found: Found, waiting: np.ndarray) -> tuple[Sets, np.ndarray]:
        """Record the proposer's guesses. Return those that the energy does not accept, for chains to refine."""
        masks = guesses(self.networks, self.cells, self.features, seeds, words, self.sampling)
        distinct = _distinct(masks, words, masks.sizes > 0)
        masks, words = masks.take(distinct), words[distinct]
        members = masks.unpack()
        self._record(members, words, found, waiting)
        logits = [found.get((int(word), cells.tobytes()), -1.0) for word, cells in zip(words, members, strict=True)]
        refused = np.flatnonzero(np.less(logits, 0))
        return masks.take(refused), words[refused]

    def _long_runs(self, links: np.ndarray, words: np.ndarray) -> tuple[Sets, np.ndarray]:
        """Return each long run that some (n, 2) links lie along, once for each of their words.

        Two cells are too small a share of one for the energy to slope, so a chain starts from the whole run instead.
        """
        runs = self.cells.runs
        axis, link = np.nonzero(runs[:, links[:, 0]] == runs[:, links[:, 1]])
        run, words = np.unique(np.stack([runs[axis, links[link, 0]], words[link]]), axis=1)
        long = np.bincount(runs.ravel())[run] > _LONG
        members = self.cells.in_runs[1][run[long]].tocoo()
        return Sets(members.row.astype(np.int64), members.col.astype(np.int64), int(long.sum())), words[long]

    def _refine(self, starts: Sets, words: np.ndarray, found: Found, waiting: np.ndarray) -> None:
        if starts.count:
            self._record(*self._settle(starts, words), found, waiting)

    def _settle(self, masks: Sets, words: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
        """Run chains until they are finished; return the distinct nonempty masks and their words."""
        sampling, ends, ended_words = self.sampling, [], []
        while masks.count:
            sets = windows_for(self.networks, self.cells, masks, sampling)
            energies = self.networks.energies(self.cells, self.features, sets, words, NO_PAIRS)
            entries = np.bincount(self.image[sets.cell], minlength=len(self.streams)).tolist()
            state = langevin(
                lambda state, energies=energies: energies(state).own,  # type: ignore[misc]
                torch.as_tensor(sets.holds(masks), device=self.features.device).float(),
                steps=sampling.steps,
                step_size=self.networks.step_sizes(sets, sampling, self.features),
                noise=sampling.noise,
                generator=[(stream.noise, n) for stream, n in zip(self.streams, entries, strict=True) if n],
            )
            after = sets.where((state > 0.5).cpu().numpy())
            growing = self.networks.unfinished(masks.sizes, after.sizes, sampling)
            done = _distinct(after, words, ~growing & (after.sizes > 0))
            going = _distinct(after, words, growing)
            ends += after.take(done).unpack()
            ended_words.append(words[done])
            masks, words = after.take(going), words[going]
        return ends, np.concatenate(ended_words)

    def _record(self, ends: list[np.ndarray], words: np.ndarray, found: Found, waiting: np.ndarray) -> None:
        """Score new masks, and stop seeding on the links that the accepted ones explain."""
        new = {(int(word), cells.tobytes()): cells for word, cells in zip(words, ends, strict=True)}
        new = {identity: cells for identity, cells in new.items() if identity not in found}
        if not new:
            return
        masks, words = Sets.of(list(new.values())), np.array([word for word, _ in new])
        logits = primitive_logits(self.networks, self.manifest, self.cells, self.features, masks, words)
        floor = DOUBTFUL if self.sampling.doubtful else _UNLIKELY
        found.update((identity, logit) for identity, logit in zip(new, logits.tolist(), strict=True) if logit > floor)
        accepted, links = masks.where(logits[masks.owner] >= 0), self.cells.links
        for link in np.searchsorted(links[:, 0], accepted.cell) + np.arange(len(self.cells.forward))[:, None]:
            link = link.clip(max=len(links) - 1)
            explained = (links[link, 0] == accepted.cell) & (
                accepted.find(accepted.owner, links[link, 1]) < len(accepted.cell)
            )
            waiting[link[explained], words[accepted.owner[explained]]] = False

    def _peeled(self, found: Found, peel: int) -> Found:
        """Lift the largest accepted mask off each object, and propose parts in what remains of it."""
        largest: dict[int, np.ndarray] = {}
        for cells in sorted(
            (np.frombuffer(content, np.int64) for (_, content), logit in found.items() if logit >= 0), key=len
        ):
            largest[int(self.cells.region[cells[0]])] = cells
        keep = np.isin(self.cells.region, list(largest))
        for cells in largest.values():
            keep[cells] = False
        if not keep.any():
            return {}
        rest, origin = self.cells.subset(keep)
        deeper = _ChainRun(self.networks, self.manifest, rest, self.image[origin], self.streams).propose(peel - 1)
        return {
            (word, np.sort(origin[np.frombuffer(content, np.int64)]).tobytes()): logit
            for (word, content), logit in deeper.items()
        }


def _merged(candidates: list[Candidate], sampling: Sampling) -> list[Candidate]:
    """Accept only the best of each group of masks that are nearly the same; return them in reading order."""
    kept = merged(candidates, sampling.merge, sampling.doubtful)
    return sorted(kept, key=lambda candidate: (candidate.cells.tolist(), candidate.primitive))


class LangevinProposer(Proposer):
    """Encodes a batch of fields, and runs all their chains together."""

    def __init__(self, networks: Networks, manifest: Manifest) -> None:
        super().__init__(*networks.primitives)
        self.networks, self.manifest = networks, manifest

    def propose(self, fields: Sequence[Field], seed: int) -> list[list[Candidate]]:
        found, features = self._search([field.cells for field in fields], [field.entropy(seed) for field in fields])
        for field, own in zip(fields, features, strict=True):
            field.memo[self.networks] = own
        return found

    def view(self, field: Field) -> tuple[Cells, np.ndarray, Tensor]:
        """Return the cells that its chains run on, where each lies in the field, and their features."""
        return field.cells, np.arange(len(field.cells)), self.networks.features(field)

    def _search(
        self, tables: list[Cells], entropies: list[list[int]]
    ) -> tuple[list[list[Candidate]], Sequence[Tensor]]:
        """Return each image's candidates, and its features."""
        sizes, sampling = [len(table) for table in tables], self.manifest.sampling
        owner, starts = np.repeat(np.arange(len(tables)), sizes), np.cumsum([0, *sizes])
        search = _ChainRun(
            self.networks, self.manifest, Cells.join(tables), owner, list(map(Streams.seeded, entropies))
        )
        found: list[list[Candidate]] = [[] for _ in tables]
        for (word, content), logit in search.propose(sampling.peel).items():
            cells = np.frombuffer(content, np.int64)
            found[owner[cells[0]]].append(Candidate(self.primitives[word].name, cells - starts[owner[cells[0]]], logit))
        return [_merged(candidates, sampling) for candidates in found], search.features.split(sizes)


class RegroupingProposer(LangevinProposer):
    """Runs chains on a field's cells as ``regrouped`` gathers them. That also says where each came from."""

    def __init__(
        self, networks: Networks, manifest: Manifest, regrouped: Callable[[Field], tuple[Cells, np.ndarray]]
    ) -> None:
        super().__init__(networks, manifest)
        self.regrouped = regrouped

    def view(self, field: Field) -> tuple[Cells, np.ndarray, Tensor]:
        cells, origin = self.regrouped(field)
        return cells, origin, field.once(self, lambda: self.networks.encode(cells))

    def propose(self, fields: Sequence[Field], seed: int) -> list[list[Candidate]]:
        views = [self.regrouped(field) for field in fields]
        found = self._search([cells for cells, _ in views], [field.entropy(seed) for field in fields])[0]
        return [
            [replace(each, cells=np.sort(origin[each.cells])) for each in candidates]
            for candidates, (_, origin) in zip(found, views, strict=True)
        ]
