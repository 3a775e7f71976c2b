"""The weights that a model of drawings starts with. They were set on generated letters and doodles.

A drawing seldom shows a concept exactly, so each term counts for or against a placement by a bounded amount. A figure
may be several marks with gaps between them, so all ink is priced alike, whichever object it belongs to.
"""

from zeroc.core.ranking import Ranking

RANKING = Ranking(
    misread=0.03,
    failing=0.01,
    credit=0.5,
    power=0.5,
    missing=2.3,
    unknown=0.9,
    counted=1.0,
    part=0.25,
    overlap=1.3,
    uncovered=0.0,
    unexplained=8.0,
)
