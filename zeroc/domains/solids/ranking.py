"""The weights that a model of solids starts with. Two objects that touch in a picture are seldom joined in fact."""

from zeroc.core.ranking import Ranking

RANKING = Ranking(bounded=True, apart=True)
