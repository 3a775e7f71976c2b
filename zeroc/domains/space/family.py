"""The models of space: energies that judge the flat, straight and round rows of a shape's cells."""

from zeroc.core.field import Field
from zeroc.core.proposer import Guess
from zeroc.domains.space.domain import Space
from zeroc.domains.space.guesses import guesses_in
from zeroc.domains.space.networks import SpaceNetworks
from zeroc.energy.manifest import Manifest
from zeroc.energy.networks import Networks
from zeroc.propose.family import GuessFamily


class SpaceFamily(GuessFamily):
    """Most of a shape is some bar or plate, so the best reading of some cells is offered though it is unsure."""

    serves = Space
    usual = GuessFamily.usual | {
        "architecture": {"width": 48, "relation_width": 128},
        "composing": {"chains": 32, "steps": 12, "step_size": 1.5, "noise": 0.3, "momentum": 0.3},
        "sampled": 0.05,
        "right": 0.88,
        "wrong": 0.7,
    }

    @property
    def unrivalled(self) -> float:
        return 2.5

    def networks(self, manifest: Manifest) -> Networks:
        return SpaceNetworks(manifest)

    def guesses(self, field: Field) -> list[Guess]:
        return guesses_in(field)
