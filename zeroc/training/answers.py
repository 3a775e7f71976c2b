"""Learning attributes and relations from answers alone, by differentiating through the executor."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from zeroc.core.examples import AskedPicture, Questioned
from zeroc.core.predicate import Vocabulary, by_key
from zeroc.energy.reader import CROP, WordReader, look_at
from zeroc.match.poisson_binomial import count_distribution
from zeroc.questions.english.grammar import translate
from zeroc.questions.english.phrases import Phrasebook
from zeroc.questions.executor import World, execute
from zeroc.questions.nodes import Quantifier
from zeroc.questions.operators import OPERATORS, NeSyCoCo
from zeroc.questions.supervision import AnsweredProgram, answered, points, true_world
from zeroc.training.module import Training
from zeroc.training.recipe import Recipe

#: From this share of the steps on: the most objects in a scene, and the most relations in a question.
CURRICULUM = ((0.0, 4, 0), (0.03, 5, 1), (0.08, 7, 1), (0.15, 99, 2), (0.3, 99, 3))
_FLOOR = 1e-5
#: Calibration looks at each held-out picture this often, and tries these temperatures. None makes a word surer,
#: since real pictures are harder than generated ones.
_LOOKS, _TEMPERATURES = 4, (1.0, 1.15, 1.3, 1.5, 1.75, 2.0)


def answer_loss(asked: AnsweredProgram, world: World, operators: NeSyCoCo) -> Tensor:
    """Return the negative log-likelihood of each answer; a count's is that of independent objects."""
    scenes = asked.scenes.to(world.present.device)
    answers = asked.answers.to(world.present.device)
    run = execute(
        asked.program, World(world.present[scenes], lambda name, arity: world.logits(name, arity)[scenes]), operators
    )
    if isinstance(asked.program, Quantifier) and asked.program.name == "count":
        chances = count_distribution(run.bodies[asked.program])
        return -(_FLOOR + chances.gather(1, answers.clamp(max=chances.shape[1] - 1)[:, None])[:, 0]).log()
    chance = operators.probability(run.value).reshape(len(answers), -1)
    wanted = F.one_hot(answers, chance.shape[1]) if run.value.ndim == 2 else answers[:, None]
    return -(_FLOOR + chance.where(wanted > 0, 1 - chance).clamp(min=0)).log().sum(1)


def _tempered(world: World, temperatures: dict[int, float]) -> World:
    return World(world.present, lambda name, arity: world.logits(name, arity) / temperatures[arity])


def _frayed(masks: Tensor, generator: torch.Generator) -> Tensor:
    """Flip cells along each mask's edge, as sampled masks do."""
    padded = F.pad(masks, (1, 1, 1, 1))
    rows = padded[:, :-2] + padded[:, 1:-1] + padded[:, 2:]
    around = rows[..., :-2] + rows[..., 1:-1] + rows[..., 2:]
    edge = (around > 0) & (around < 9)
    chance = torch.rand(len(masks), 1, 1, generator=generator) ** 2 * (0.06 + 0.12 * masks)
    frayed = masks.where(~edge | (torch.rand(masks.shape[1:], generator=generator) >= chance), 1 - masks)
    return frayed.where((frayed * masks).sum((1, 2), keepdim=True) > 0, masks)


def _refocused(crops: Tensor, generator: torch.Generator) -> Tensor:
    """Blur or sharpen each crop. A small object's crop is blurry, but that must not be how its size is told."""
    amount = (2.0 * torch.rand(len(crops), 1, 1, 1, generator=generator) - 0.9).to(crops)
    colours = crops[:, :3]
    padded = F.pad(colours, (1, 1, 1, 1), "replicate")
    rows = padded[:, :, :-2] + padded[:, :, 1:-1] + padded[:, :, 2:]
    blurred = (rows[..., :-2] + rows[..., 1:-1] + rows[..., 2:]) / 9
    return torch.cat([colours.lerp(blurred, amount), crops[:, 3:]], 1)


def _scrambling(count: int, rng: np.random.Generator) -> Tensor:
    """Return (count, 3, 3) random mixes of the channels, a third of which make a grey."""
    mixes = rng.dirichlet([0.3] * 3, (count, 3))
    return torch.from_numpy(np.where(rng.random((count, 1, 1)) < 1 / 3, mixes[:, :1], mixes))


class AnswerTraining(Training):
    """Trains the reader. It is shown masks and answers, and never an attribute or a relation."""

    def __init__(
        self, recipe: Recipe, reader: WordReader, renders: list[AskedPicture], real: list[AskedPicture]
    ) -> None:
        assert recipe.questions is not None and isinstance(recipe.data, Questioned)
        super().__init__(recipe, recipe.questions.steps, recipe.questions.learning_rate)
        self.reader, self.options, self.real = reader, recipe.questions, real
        self.renders, self.data = renders, recipe.data
        self.phrasebook = Phrasebook(Vocabulary(recipe.name, by_key(recipe.predicates)))
        self.operators = OPERATORS[recipe.questions.operators](training=True)
        self.words = recipe.manifest().read_words

    def world(self, scenes: list[AskedPicture], mirrored: list[bool], rng: np.random.Generator) -> World:
        """Score every word on a fresh look at each picture."""
        generator, looks = torch.Generator().manual_seed(int(rng.integers(2**63))), []
        varied = self.data.photographic
        for scene, mirror in zip(scenes, mirrored, strict=True):
            shown = scene.pictures[rng.integers(len(scene.pictures))]
            masks = torch.from_numpy(scene.masks).float()
            picture = torch.tensor(shown).permute(2, 0, 1).float()
            picture, masks = (picture.flip(2), masks.flip(2)) if mirror else (picture, masks)
            jitter = torch.randn(len(masks), 3, generator=generator) * torch.tensor([0.25, 0.25, 0.05])
            crops, place = look_at(picture, _frayed(masks, generator), jitter) if varied else look_at(picture, masks)
            # A scene's crops are varied as one tall picture, which costs far less than the scene.
            tall = self.data.varied(64 * (1.75 + crops[:, :3].permute(0, 2, 3, 1).flatten(0, 1).numpy()), rng)
            crops[:, :3] = torch.from_numpy(tall).view(len(crops), CROP, CROP, 3).permute(0, 3, 1, 2) / 64 - 1.75
            looks.append((crops, place))
        crops, place = (torch.cat(column).to(self.device) for column in zip(*looks, strict=True))
        crops = _refocused(crops, generator) if varied else crops
        # A few repeats round the batch up, since bfloat16 kernels are compiled for each size.
        padded = torch.arange(len(crops) + -len(crops) % 16) % len(crops)
        mixing = _scrambling(len(padded), rng).to(crops) if self.reader.hue else None
        features = self.reader.features(crops[padded], place[padded], mixing)[: len(crops)]
        with torch.autocast(self.device.type, enabled=False):
            objects = pad_sequence(list(features.split([len(scene.masks) for scene in scenes])), batch_first=True)
            seen = {1: self.reader.unary(objects), 2: self.reader.binary(objects[:, :, None], objects[:, None])}
            logits = {arity: (seen[arity] @ self.reader.known(arity).T).unbind(-1) for arity in seen}
        tables = {word.name: logits[word.arity][number] for number, word in enumerate(self.words)}
        tables |= {word.name: (tables[word.name] + tables[word.name].mT) / 2 for word in self.words if word.symmetric}
        counts = torch.tensor([len(scene.masks) for scene in scenes], device=self.device)
        return World(
            torch.arange(objects.shape[1], device=self.device) < counts[:, None], lambda name, arity: tables[name]
        )

    def examined(
        self, scenes: list[AskedPicture], relations: int, rng: np.random.Generator, real: int = 0
    ) -> tuple[list[AnsweredProgram], World]:
        """Ask each of some programs of every scene where it makes sense, and add some ``real`` pictures."""
        mirrored = ((rng.random(len(scenes)) < 0.5) & self.data.photographic).tolist()
        scores = [self.data.scores(scene.things) for scene in scenes]
        truth = true_world(
            [self.data.mirrored(each) if mirror else each for each, mirror in zip(scores, mirrored, strict=True)],
            self.recipe.predicates,
        )
        about = rng.integers(len(scenes), size=self.options.programs)
        texts = [self.data.question(rng, scenes[n].things, relations) for n in about]
        programs = [self._allowed(answered(translate(text, self.phrasebook), truth), scenes) for text in texts]
        for number in rng.integers(len(self.real), size=real) if real else ():
            programs += [
                AnsweredProgram(program, torch.tensor([len(scenes)]), torch.tensor([answer]))
                for program, answer in self.real[number].asked
            ]
            scenes, mirrored = [*scenes, self.real[number]], [*mirrored, False]
        return [each for each in programs if len(each.scenes)], self.world(scenes, mirrored, rng)

    def loss(self, rng: np.random.Generator) -> tuple[Tensor, dict[str, Tensor]]:
        """Draw scenes and questions by the curriculum, and return the loss of the answers."""
        options = self.options
        _, most, relations = max(stage for stage in CURRICULUM if stage[0] <= self.global_step / max(1, options.steps))
        allowed = [scene for scene in self.renders if len(scene.masks) <= most] or self.renders
        scenes = [allowed[n] for n in rng.integers(len(allowed), size=self.share(options.batch))]
        real = options.real.batch if options.real and most == CURRICULUM[-1][1] else 0
        programs, world = self.examined(scenes, relations, rng, real)
        with torch.autocast(self.device.type, enabled=False):
            losses = [answer_loss(each, world, self.operators) for each in programs]
        if not losses:
            return 0 * world.logits(self.words[0].name, self.words[0].arity).sum(), {}
        return torch.cat(losses).mean(), {}

    @torch.no_grad()
    def calibrate(self, held_out: list[AskedPicture], rng: np.random.Generator) -> None:
        """Divide the words' logits by the temperature, for each arity, that makes held-out answers likeliest."""
        self.reader.eval()
        size = self.options.batch
        batches = [
            self.examined(held_out[first : first + size], CURRICULUM[-1][2], rng)
            for _ in range(_LOOKS)
            for first in range(0, len(held_out), size)
        ]
        temperatures = {1: 1.0, 2: 1.0}

        def loss(trial: dict[int, float]) -> float:
            return sum(
                float(answer_loss(each, _tempered(world, trial), self.operators).sum())
                for programs, world in batches
                for each in programs
            )

        for arity in temperatures:
            temperatures[arity] = min(_TEMPERATURES, key=lambda each: loss(temperatures | {arity: each}))
            self.reader.meanings[arity - 1] /= temperatures[arity]

    def _allowed(self, asked: AnsweredProgram, scenes: list[AskedPicture]) -> AnsweredProgram:
        """Leave out the scenes in which the answer is an object that the data holds out."""
        if not points(asked.program):
            return asked
        pairs = zip(asked.scenes.tolist(), asked.answers.tolist(), strict=True)
        keep = torch.tensor([self.data.may_point_at(scenes[scene].things[n]) for scene, n in pairs], dtype=torch.bool)
        return AnsweredProgram(asked.program, asked.scenes[keep], asked.answers[keep])

    def clipped(self) -> list[torch.nn.Module]:
        return [self.reader]
