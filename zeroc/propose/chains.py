"""Proposing parts: Langevin chains on each primitive alone, from seeds of two cells or a guess made from them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress, count

import numpy as np
import torch
from torch import Tensor

from zeroc.core.cells import NO_PAIRS, Cells, Sets, distinct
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
#: A pass of the proposer and the energy on this many entries costs little more than one on a single seed.
_FEW = 3000

#: A primitive's number, and the bytes of some cells.
Mask = tuple[int, bytes]
#: The logit of each of some masks.
Found = dict[Mask, float]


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


@torch.inference_mode()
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


@torch.inference_mode()
def primitive_logits(
    networks: Networks, manifest: Manifest, cells: Cells, features: Tensor, masks: Sets, words: np.ndarray
) -> np.ndarray:
    """Return the calibrated logit of each nonempty mask as an instance of its word."""
    sets = networks.scored_on(cells, masks, manifest.sampling)
    on = features.new_ones(len(sets.cell)) if sets is masks else tensor(sets.holds(masks), features)
    energy = networks.energies(cells, features, sets, words, NO_PAIRS)(on).own
    as_every_word = manifest.logits([word.name for word in networks.primitives], energy.cpu().numpy()[:, None])
    return as_every_word[np.arange(len(words)), words]


def _hashable(sets: Sets, words: np.ndarray) -> list[Mask]:
    return list(zip(words.tolist(), sets.as_bytes(), strict=True))


def _packed(masks: Sequence[Mask]) -> tuple[Sets, np.ndarray]:
    return Sets.of_bytes([cells for _, cells in masks]), np.array([word for word, _ in masks], np.int64)


class _ChainRun:
    """Runs the chains of a batch of images together. ``image`` gives each cell's image, in order."""

    def __init__(
        self, networks: Networks, manifest: Manifest, cells: Cells, image: np.ndarray, streams: Sequence[Streams]
    ) -> None:
        self.networks, self.manifest, self.sampling = networks, manifest, manifest.sampling
        self.cells, self.image, self.streams = cells, image, streams
        with torch.inference_mode():
            features = networks.encode(cells)
            of_cells = networks.seeds(features).cpu().numpy()
        self.features: Tensor = features.clone()  # A gradient may be taken through a copy.
        #: (links, primitives) the logit that an instance covers each link, and whether it is still to be a seed.
        self.chance = np.minimum(of_cells[cells.links[:, 0]], of_cells[cells.links[:, 1]])
        self.waiting = self.chance > _UNLIKELY
        self.found: Found = {}
        #: The guess from each place in ``waiting`` so far, where chains without noise ended, and every logit.
        self._guessed: dict[int, Mask] = {}
        self._ends: dict[Mask, Mask] = {}
        self._logits: Found = {}

    def propose(self, peel: int) -> Found:
        """Seed in rounds on whatever no accepted mask explains yet; then peel, and search the rest."""
        cells, sampling, links = self.cells, self.sampling, self.cells.links
        chance, waiting, found = self.chance, self.waiting, self.found
        sizes = np.bincount(self.image[links[:, 0]], minlength=len(self.streams))
        luck = np.concatenate(
            [s.seeds.exponential(size=(n, chance.shape[1])) for s, n in zip(self.streams, sizes, strict=True)]
        )
        # An exponential race: each link is drawn in proportion to the chance that an instance covers it.
        turn = luck * (1 + np.exp(-np.maximum(chance, -30)))
        start = self._from_guesses if self.networks.proposer else self._from_seeds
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
            for batch in self._batches(link):
                note("looking for parts", int(unsettled - waiting.sum()), unsettled)
                start(link[batch], word[batch])
            waiting[link, word] = False
        if peel:
            for identity, logit in self._peeled(found, peel).items():
                found[identity] = max(logit, found.get(identity, logit))
        return found

    def _entries(self, link: np.ndarray) -> np.ndarray:
        """Guess how many cells a chain from each link may turn on."""
        sizes = self.cells.sizes[self.cells.region[self.cells.links[link, 0]]]
        return np.minimum(sizes, 150) if self.sampling.local else sizes

    def _batches(self, link: np.ndarray) -> list[np.ndarray]:
        """Split chains so that memory is bounded, at places that depend on each image alone."""
        entries, image = self._entries(link), self.image[self.cells.links[link, 0]]
        before = np.cumsum(entries) - entries
        turn = (before - before[np.searchsorted(image, image)]) // _ENTRIES
        return [np.flatnonzero(turn == number) for number in distinct(turn)]

    def _seeds(self, link: np.ndarray) -> Sets:
        return Sets(np.repeat(np.arange(len(link)), 2), np.sort(self.cells.links[link], 1).ravel(), len(link))

    def _from_seeds(self, link: np.ndarray, word: np.ndarray) -> None:
        """Run a chain from each seed, and then from the long runs on which those explain nothing."""
        self._record(self._settled(_hashable(self._seeds(link), word)))
        if self.sampling.local:
            still = self.waiting[link, word]
            self._record(self._settled(self._long_runs(self.cells.links[link[still]], word[still])))

    def _from_guesses(self, link: np.ndarray, word: np.ndarray) -> None:
        """Record the proposer's guess from each seed, and let chains refine those that the energy does not accept.

        A bad guess can lead a chain to another part, so a likely seed gets a chain of its own too. That one counts
        only if the others leave the seed open.
        """
        guessed, spent = self._guesses(link, word), self._entries(link).sum()
        self._record(guessed)
        refused = self._refused(guessed)
        likely = self.waiting[link, word] & self._is_likely(link, word)
        link, word = link[likely], word[likely]
        if refused or len(link):
            ends = self._refined(refused + _hashable(self._seeds(link), word), spent)
            self._record(ends[: len(refused)])
            self._record(compress(ends[len(refused) :], self.waiting[link, word]))

    def _refused(self, masks: list[Mask]) -> list[Mask]:
        return [mask for mask in dict.fromkeys(masks) if mask[1] and self._logits[mask] < 0]

    def _is_likely(self, link: np.ndarray, word: np.ndarray) -> np.ndarray:
        return (self.chance[link, word] > 0) & self.sampling.local

    def _later(self, most: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the seeds that wait, if each gets its turn unless it is explained, and they have so few entries."""
        link, word = np.nonzero(self.waiting)
        are_few = not self.sampling.rounds and self._entries(link).sum() <= most
        return (link, word) if are_few else (link[:0], word[:0])

    def _guesses(self, link: np.ndarray, word: np.ndarray) -> list[Mask]:
        """Return the guess from each seed. If few seeds wait, those of later rounds share the same passes."""
        shape = self.waiting.shape
        asked = np.ravel_multi_index((link, word), shape).tolist()
        if not self._guessed.keys() >= set(asked):
            later = np.ravel_multi_index(self._later(_FEW), shape).tolist()
            new = sorted({*asked, *later} - self._guessed.keys())
            link, word = np.unravel_index(new, shape)
            sets = guesses(self.networks, self.cells, self.features, self._seeds(link), word, self.sampling)
            masks = _hashable(sets, word)
            self._guessed.update(zip(new, masks, strict=True))
            self._score(masks)
        return [self._guessed[seed] for seed in asked]

    def _refined(self, starts: list[Mask], spent: float) -> list[Mask]:
        """Return where chains end. Without noise that depends on the start alone, so later rounds share the run.

        Their guesses are made now, if that takes no more entries than this round has ``spent``.
        """
        if self.sampling.noise:
            return self._settled(starts)
        if not all(start in self._ends for start in starts):
            link, word = self._later(max(_FEW, spent))
            guessed, seeds = self._guesses(link, word), self._seeds(link)
            is_refused = np.array([self._logits.get(mask, -1) < 0 for mask in guessed], bool)
            is_left_out = ~seeds.holds(_packed(guessed)[0]).reshape(-1, 2).all(1)
            is_open = (is_refused | is_left_out) & self._is_likely(link, word)
            later = [*self._refused(guessed), *compress(_hashable(seeds, word), is_open)]
            new = [start for start in dict.fromkeys(starts + later) if start not in self._ends]
            self._ends.update(zip(new, self._settled(new), strict=True))
            self._score(self._ends.values())
        return [self._ends[start] for start in starts]

    def _long_runs(self, links: np.ndarray, words: np.ndarray) -> list[Mask]:
        """Return each long run that some (n, 2) links lie along, once for each of their words.

        Two cells are too small a share of one for the energy to slope, so a chain starts from the whole run instead.
        """
        runs, members = self.cells.runs, self.cells.of_runs
        axis, link = np.nonzero(runs[:, links[:, 0]] == runs[:, links[:, 1]])
        run, words = np.unique(np.stack([runs[axis, links[link, 0]], words[link]]), axis=1)
        long = members.sizes[run] > _LONG
        return _hashable(members.take(run[long]), words[long])

    def _settled(self, starts: list[Mask]) -> list[Mask]:
        """Run a chain from each nonempty mask until it is finished, and return where each ends."""
        ends, going = list(starts), list(range(len(starts)))
        while going:
            # Each image's stream of noise serves one stretch of the entries.
            before = sorted(dict.fromkeys(ends[chain] for chain in going), key=self._image_of)
            after, unfinished = self._run(*_packed(before))
            moves, again = dict(zip(before, after, strict=True)), set(compress(before, unfinished))
            moved, going = going, [chain for chain in going if ends[chain] in again]
            for chain in moved:
                ends[chain] = moves[ends[chain]]
        return ends

    def _image_of(self, mask: Mask) -> int:
        return int(self.image[np.frombuffer(mask[1], np.int64)[0]])

    def _run(self, masks: Sets, words: np.ndarray) -> tuple[list[Mask], np.ndarray]:
        """Take the steps of one run; also mark the chains that need another."""
        sampling = self.sampling
        sets = windows_for(self.networks, self.cells, masks, sampling)
        energies = self.networks.energies(self.cells, self.features, sets, words, NO_PAIRS)
        entries = np.bincount(self.image[sets.cell], minlength=len(self.streams)).tolist()
        state = langevin(
            lambda state: energies(state).own,
            tensor(sets.holds(masks), self.features),
            steps=sampling.steps,
            step_size=self.networks.step_sizes(sets, sampling, self.features),
            noise=sampling.noise,
            generator=[(stream.noise, n) for stream, n in zip(self.streams, entries, strict=True) if n],
        )
        after = sets.where((state > 0.5).cpu().numpy())
        return _hashable(after, words), self.networks.unfinished(masks.sizes, after.sizes, sampling)

    def _score(self, masks: Iterable[Mask]) -> None:
        """Score in one pass the nonempty masks that have no logit yet."""
        if new := [mask for mask in dict.fromkeys(masks) if mask[1] and mask not in self._logits]:
            logits = primitive_logits(self.networks, self.manifest, self.cells, self.features, *_packed(new))
            self._logits.update(zip(new, logits.tolist(), strict=True))

    def _record(self, masks: Iterable[Mask]) -> None:
        """Keep the masks that may be parts, and stop seeding on the links that the accepted ones explain."""
        new = [mask for mask in dict.fromkeys(masks) if mask[1] and mask not in self.found]
        self._score(new)
        floor = DOUBTFUL if self.sampling.doubtful else _UNLIKELY
        self.found.update((mask, self._logits[mask]) for mask in new if self._logits[mask] > floor)
        if accepted := [mask for mask in new if self._logits[mask] >= 0]:
            (sets, words), links = _packed(accepted), self.cells.links
            link = np.searchsorted(links[:, 0], sets.cell) + np.arange(len(self.cells.forward))[:, None]
            link = np.minimum(link, len(links) - 1)
            explained = (links[link, 0] == sets.cell) & (sets.find(sets.owner, links[link, 1]) < len(sets.cell))
            self.waiting[link[explained], words[sets.owner[np.nonzero(explained)[1]]]] = False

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
        logits = search.propose(sampling.peel)
        sets, words = _packed(list(logits))
        image = owner[sets.cell]
        members = Sets(sets.owner, sets.cell - starts[image], sets.count).unpack()
        found: list[list[Candidate]] = [[] for _ in tables]
        rows = zip(image[sets.starts].tolist(), words.tolist(), members, logits.values(), strict=True)
        for number, word, cells, logit in rows:
            found[number].append(Candidate(self.primitives[word].name, cells, logit))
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
