"""The weights that a model of drawings starts with. A drawing seldom shows a concept exactly."""

from zeroc.core.ranking import Ranking

RANKING = Ranking(bounded=True)
