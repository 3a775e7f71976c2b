"""A family: the networks that a domain's models have, and the proposer that finds their parts."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, cast

from torch import nn

from zeroc.core import registry
from zeroc.core.domain import Domain
from zeroc.core.field import Field
from zeroc.core.predicate import Predicate
from zeroc.core.proposer import Guess
from zeroc.core.scene import Scene
from zeroc.energy.batch import SceneBatch
from zeroc.energy.completion import Completion
from zeroc.energy.finder import Finder
from zeroc.energy.lattice import LatticeNetworks
from zeroc.energy.manifest import Manifest
from zeroc.energy.networks import Networks
from zeroc.energy.pair_features import GROUPS
from zeroc.energy.reader import WordReader
from zeroc.propose.chains import LangevinProposer
from zeroc.propose.guesses import GuessPartEnergy, GuessProposer
from zeroc.propose.parts import PartEnergy


class Family:
    """Energies on a lattice, and chains that look for parts.

    It serves any domain that has no family of its own. A shipped domain's is in ``family.py``, beside it.
    """

    serves: ClassVar[type] = Domain
    part_energy: ClassVar[type[PartEnergy]] = PartEnergy
    #: What differs in the domain's settings where a taught primitive is looked for.
    taught: ClassVar[dict[str, Any]] = {}
    #: What differs in the base's own settings once it has been taught a primitive.
    widened: ClassVar[dict[str, Any]] = {}
    #: The keys of a recipe that suit these networks.
    usual: ClassVar[dict[str, Any]] = {
        "chains": 2,
        "sampled": 0.2,
        "architecture": {"proposer": True, "dilations": [1, 2]},
        "sampling": {"step_size": 3.0, "noise": 0.0, "steps": 3, "local": False, "passes": 3},
        "weights": {"contrast": 0.15, "kl": 0.05, "em": 0.02, "neg": 0.15, "margin": 2.0}
        | {"relation_contrast": 0.15, "relation_kl": 0.05, "relation_em": 0.02, "relation_neg": 0.05},
    }

    def __init__(self, domain: Any) -> None:
        self.domain = domain

    def networks(self, manifest: Manifest) -> Networks:
        """Make the energies, with random weights."""
        return LatticeNetworks(manifest)

    def finder(self) -> Finder | None:
        """Make the finder that the domain encodes with, if it needs one, with random weights."""
        return None

    def proposer(self, networks: Networks, manifest: Manifest) -> LangevinProposer:
        """Return what finds the trained primitives."""
        return LangevinProposer(networks, manifest)

    def taught_proposer(self, networks: Networks, manifest: Manifest) -> LangevinProposer:
        """Return what finds a taught primitive in the fields of its base."""
        return self.proposer(networks, manifest)

    def batch(self, networks: Networks, scenes: Sequence[Scene]) -> None:
        """Let scenes that were read together share their passes."""
        SceneBatch.share(networks, scenes)

    def of_taught(self, manifest: Manifest, name: str) -> Manifest:
        """Describe the model of one word that finds a taught primitive. It need not lie along a run."""
        return replace(
            manifest,
            domain=self.domain.model_copy(update=self.taught),
            trained_words=(Predicate(name, proposes=True),),
            read_words=(),
            taught_words=(),
            lexicon=None,
            computed=False,
            architecture=manifest.architecture.model_copy(update={"contact": 0}),
            sampling=manifest.sampling.model_copy(update={"peel": 0, "local": False, "passes": 4}),
        )


class GuessFamily(Family):
    """A formula or a finder lists the masks that may be parts, and the energies say what each is, if anything."""

    part_energy = GuessPartEnergy
    usual = {
        "chains": 1,
        "sampled": 0.2,
        "sampling": {"step_size": 0.1, "noise": 0.02, "steps": 3, "local": False, "merge": 0.6, "doubtful": True},
        "weights": {"graded": 0.3},
    }

    @property
    def unrivalled(self) -> float:
        """How far below 0 the logit of the best reading of some cells may lie."""
        return 0.0

    @abstractmethod
    def guesses(self, field: Field) -> list[Guess]:
        """Return the masks that are worth scoring, object by object."""

    def proposer(self, networks: Networks, manifest: Manifest) -> LangevinProposer:
        return GuessProposer(networks, manifest, self.guesses, self.unrivalled)

    def batch(self, networks: Networks, scenes: Sequence[Scene]) -> None:
        """Each scene has guesses enough for a pass of its own."""


def family_of(domain: Domain, architecture: object = None) -> Family:
    """Return the family of a domain's models, or of those with an architecture that has its own."""
    return cast(type[Family], registry.serving(Family, "family", architecture, domain))(domain)


def networks_of(manifest: Manifest) -> Networks:
    """Make all the networks that a manifest describes, with random weights."""
    sizes = manifest.architecture
    family = family_of(manifest.domain, sizes)
    networks = family.networks(manifest)
    networks.proposer = Completion(len(networks.primitives), sizes.width) if sizes.proposer else None
    networks.finder = family.finder()
    networks.reader = WordReader(manifest.read_words, manifest.lexicon) if manifest.lexicon else None
    networks.taught = nn.ModuleList()
    for word in manifest.taught_words:
        if word.proposes:
            networks.taught.append(networks_of(family.of_taught(manifest, word.name)))
        else:
            networks.taught.append(nn.Linear(sum(GROUPS.values()), 1))
    return networks
