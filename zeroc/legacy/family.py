"""The models that have rounded heads, in whatever domain."""

from dataclasses import replace

from zeroc.core.domain import Domain
from zeroc.energy.manifest import Manifest
from zeroc.energy.networks import Networks
from zeroc.legacy.networks import RoundedNetworks
from zeroc.legacy.storage import RoundedArchitecture
from zeroc.propose.chains import LangevinProposer
from zeroc.propose.family import Family, family_of


class RoundedFamily(Family):
    """A taught primitive is looked for as the domain's own family would, but by the base's chains."""

    serves, usual = RoundedArchitecture, {}

    def __init__(self, domain: Domain) -> None:
        super().__init__(domain)
        self.own = family_of(domain)

    def networks(self, manifest: Manifest) -> Networks:
        return RoundedNetworks(manifest)

    def taught_proposer(self, networks: Networks, manifest: Manifest) -> LangevinProposer:
        return self.own.taught_proposer(networks, manifest)

    def of_taught(self, manifest: Manifest, name: str) -> Manifest:
        sampling = manifest.sampling.model_copy(update={"peel": 0})
        return replace(self.own.of_taught(manifest, name), sampling=sampling)
