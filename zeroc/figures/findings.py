"""What a figure or a report shows of a detection, a classification or an acquisition."""

from functools import lru_cache
from typing import NamedTuple

from zeroc.acquisition.acquirer import Acquisition
from zeroc.figures.diagram import Diagram, diagram
from zeroc.figures.outline import outline
from zeroc.match.results import Classification, Detection, Instance

Graphed = Detection | Classification | Acquisition
_outline_of_plan = lru_cache(maxsize=64)(outline)


class Finding(NamedTuple):
    """The concept's name, its instances or its nearest match, a line on those, and the graph of the first."""

    name: str
    instances: list[Instance]
    verdict: str
    graph: Diagram


def finding(result: Graphed) -> Finding:
    """Sum a result up."""
    found = result.detection if isinstance(result, Classification) else result
    if isinstance(found, Acquisition):
        instances = [found.instance]
        verdict = f"{len(found.concept.parts)} part(s), {len(found.unexplained.pixels)} unexplained"
    else:
        instances = [found.nearest] if found.nearest else found.instances
        absent = "unknown" if found.truncated else "not present"
        verdict = f"{len(instances)} instance(s)" if found.present else f"{absent}: {found.reason}"
    scores = (instances[0].graph_terms, instances[0].sides) if instances else (None, None)
    graph = diagram(_outline_of_plan(found.plan), *scores)
    if isinstance(result, Classification) and result.label is None:
        return Finding("no label", instances, result.reason, graph)
    return Finding(found.plan.name, instances, verdict, graph)
