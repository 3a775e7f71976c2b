"""A mesh, a cloud or voxels choose the model of space."""

from zeroc.core.claims import Claim, Strength
from zeroc.core.media import SOLIDS

CLAIM = Claim("space", "a mesh or a cloud", SOLIDS, lambda image: Strength.SURE)
