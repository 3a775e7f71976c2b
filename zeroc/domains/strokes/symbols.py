"""Describing a symbol so that it is found in a page: by its proportions, with leads that may be of any length.

On a page its strokes are a few pens long, and their joints are blots. So a word is stated only where the example is
sure of it, and ``where`` lines say the rest. Nothing is said of a lead's free end, which will run on into a wire.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING, Any

import networkx as nx

from zeroc.acquisition.facts import Fact
from zeroc.concepts.concept import Concept
from zeroc.core.gauge import gauge_of
from zeroc.core.predicate import Word
from zeroc.core.tables import HOLDS
from zeroc.domains.strokes.wholeness.leads import course_of, leads_of, size_of

if TYPE_CHECKING:
    from zeroc.acquisition.describer import Describer

#: A word is sure under the first energy, and possible under the second; a stroke is sure from this logit.
_SURE, _POSSIBLE, _PLAIN = 0.02, 2.0, 2.5
#: The factor by which a length may differ from the example's, if its stroke is sure and if not; and a gap.
_STRETCH, _LOOSE_STRETCH, _SPREAD = 1.25, 1.5, 1.5
#: As shares of the longest stroke of the body: the gap that a joint may have, a lead's hook, and a doubtful speck.
_JOINT, _HOOK, _SPECK = 0.2, 0.65, 0.4
#: The least share of that size of the stroke by which the others are measured, and of a lead on a page.
_RULER, _STUB = 0.7, 0.6
#: The same of a lead that may have a hook, which must not pass for the lead itself.
_UNBENT = 0.9
#: The share of an unsure stroke that may be lost in the blot at a joint.
_BLOT = 0.55
_JOINTS = ("crosses", "spans", "ends_on", "acute", "perp_edge", "obtuse", "meets")
_DIRECTIONS = ("faces", "parallel", "perpendicular")


def _rounded(value: float) -> str:
    return f"{value:.2g}"


class _Symbol:
    """The strokes of one example, by their numbers among a describer's units."""

    def __init__(self, describer: "Describer") -> None:
        self.describer, self.gauge = describer, gauge_of(describer.scene)
        self.kinds = [unit.kind for unit in describer.units]
        self.points = [course_of(describer.scene, operand) for operand in describer.operands]
        #: Each lead, and how many of its ends run on.
        self.leads = Counter(lead.number for lead in leads_of(self.points, self.kinds))
        self.sizes = [size_of(points) for points in self.points]

    def measure(self, name: str, *strokes: int) -> float:
        return float(self.gauge.take(name, *(self.describer.operands[stroke] for stroke in strokes)).value)

    def logit(self, stroke: int) -> float:
        return float(self.describer.scene.standing[self.describer.operands[stroke]])

    def is_plain(self, stroke: int) -> bool:
        """Tell whether a stroke is sure, and so are its ends. Those of an arc never are."""
        return self.logit(stroke) > _PLAIN and self.kinds[stroke] != "Arc"

    def may_touch(self, a: int, b: int) -> bool:
        """Tell whether two strokes may be one piece of ink. A blot between them may belong to neither."""
        return any(self.said(("meets",), a, b, _POSSIBLE))

    def said(self, names: tuple[str, ...], a: int, b: int, below: float = _SURE) -> Iterator[Fact]:
        """Yield those of some relations that surely hold, either way round."""
        facts = (Fact(first, Word(name), second) for name in names for first, second in ((a, b), (b, a)))
        return (fact for fact in facts if self.describer.energy(fact) < below)


class _SymbolDraft:
    """A symbol's concept in the making."""

    def __init__(self, symbol: _Symbol) -> None:
        self.symbol, self.leads = symbol, list(symbol.leads)
        body = [stroke for stroke in range(len(symbol.kinds)) if stroke not in self.leads]
        self.size = max(symbol.sizes[stroke] for stroke in body)
        self.hooks = [stroke for stroke in body if self._is_hook(stroke)]
        self.marks = self._marks(body)
        self.body = [each for each in body if each not in self.hooks + self.marks and not self._is_speck(each)]
        large = (stroke for stroke in self.body if symbol.sizes[stroke] > _RULER * self.size)
        #: The stroke by which the others are measured.
        self.ruler = max(large, key=symbol.logit)
        stems = {stroke: symbol.kinds[stroke].lower() for stroke in self.body} | dict.fromkeys(self.leads, "lead")
        totals, seen, self.names = Counter(stems.values()), Counter[str](), dict[int, str]()
        for stroke, stem in stems.items():
            seen[stem] += 1
            self.names[stroke] = f"{stem}{seen[stem]}" if totals[stem] > 1 else stem
        self.parts: dict[str, Any] = {name: symbol.kinds[stroke] for stroke, name in self.names.items()}
        self.relations: list[list[str]] = []
        self.where: list[str] = []

    def _is_hook(self, stroke: int) -> bool:
        """A short line that goes on from a lead is as often read as the end of that."""
        symbol = self.symbol
        is_short = symbol.kinds[stroke] == "Line" and symbol.sizes[stroke] < _HOOK * self.size
        return is_short and any(any(symbol.said(("obtuse",), stroke, lead, HOLDS)) for lead in self.leads)

    def _is_speck(self, stroke: int) -> bool:
        return self.symbol.sizes[stroke] < _SPECK * self.size and not self.symbol.is_plain(stroke)

    def _marks(self, body: list[int]) -> list[int]:
        """Return what is written in a circle, if that is unclear. It will be cut into other strokes on a page."""
        symbol, circle = self.symbol, max(body, key=self.symbol.sizes.__getitem__)
        inner = [each for each in body if each != circle and symbol.measure("distance", each, circle) > 0.1 * self.size]
        inner = [each for each in inner if symbol.describer.holds(Fact(each, Word("inside"), circle))]
        return inner if symbol.kinds[circle] == "Circle" and not all(map(symbol.is_plain, inner)) else []

    def _state(self, fact: Fact) -> None:
        self.relations.append([self.names[fact.first], fact.word.name, self.names[fact.second]])

    def _times(self, value: float, stroke: int) -> str:
        """Spell a length as a multiple of a stroke's."""
        return f"{_rounded(value / self.symbol.measure('length', stroke))} * length({self.names[stroke]})"

    def _bound_gap(self, a: int, b: int, ruler: int, spread: float = _SPREAD, least: float = 0.0) -> None:
        """Keep two strokes as far apart as they are, give or take a joint's gap."""
        gap, give = max(least, self.symbol.measure("distance", a, b)), _JOINT * self.size
        blot = 0.0 if self.symbol.is_plain(a) and self.symbol.is_plain(b) else _BLOT * self.symbol.sizes[ruler]
        low, high = min(gap / spread, gap - give / 2), max(gap * spread, gap + give, blot)
        line = f"distance({self.names[a]}, {self.names[b]}) < {self._times(high, ruler)}"
        is_apart = low > give / 4 and not least and (ruler not in (a, b) or not self.symbol.may_touch(a, b))
        self.where.append(f"{self._times(low, ruler)} < {line}" if is_apart else line)

    def _tie_body(self) -> None:
        """Join the strokes that touch, and tie each piece to the nearest other."""
        symbol, gaps = self.symbol, nx.Graph()
        gaps.add_weighted_edges_from((a, b, symbol.measure("distance", a, b)) for a, b in combinations(self.body, 2))
        tree = nx.minimum_spanning_tree(gaps)
        for a, b, gap in gaps.edges(data="weight"):
            joint = next(symbol.said(_JOINTS, a, b), None)
            if joint and symbol.is_plain(a) and symbol.is_plain(b):
                self._state(joint)
                continue
            if tree.has_edge(a, b) or gap < _JOINT * self.size / 2:
                self._bound_gap(a, b, max(a, b, key=symbol.sizes.__getitem__))
            if not joint and symbol.is_plain(a) and symbol.is_plain(b):
                for fact in list(symbol.said(_DIRECTIONS, a, b))[:1]:
                    self._state(fact)

    def _tie_lead(self, lead: int) -> None:
        symbol = self.symbol
        if symbol.leads[lead] > 1:
            for stroke in self.body:
                for fact in list(symbol.said(("crosses",), lead, stroke, HOLDS))[:1]:
                    self._state(fact)
            self._bound_gap(lead, self.ruler, self.ruler)
            return
        nearest = min(self.body, key=lambda each: symbol.measure("distance", lead, each) - 0.1 * symbol.sizes[each])
        if ending := next(symbol.said(("ends_on",), lead, nearest), None):
            self._state(ending)
            for fact in list(symbol.said(("perpendicular",), lead, nearest))[:1]:
                self._state(fact)
        elif symbol.kinds[nearest] == "Line" and not any(symbol.said(("ends_on",), lead, nearest, HOLDS)):
            self._bound_gap(lead, nearest, nearest, 1, (_HOOK - _JOINT) * self.size)
            self.parts[name := f"{self.names[lead]}_bend"] = {"is": "Line", "count": "0-2"}
            self.relations.append([name, "meets", self.names[nearest]])
        else:
            self._bound_gap(lead, nearest, nearest, 1, _JOINT * self.size)

    def _measure(self) -> None:
        symbol = self.symbol
        for stroke in (each for each in self.body if each != self.ruler):
            length, stretch = symbol.measure("length", stroke), _STRETCH if symbol.is_plain(stroke) else _LOOSE_STRETCH
            give = max(0, _JOINT / 2 * self.size - (stretch - 1) * length)
            low, high = (
                self._times(length / stretch - give, self.ruler),
                self._times(length * stretch + give, self.ruler),
            )
            self.where.append(f"{low} < length({self.names[stroke]}) < {high}")
        for lead in self.leads:
            share = _UNBENT if f"{self.names[lead]}_bend" in self.parts else _STUB
            least = share * min(self.size, symbol.measure("length", lead))
            self.where.append(f"length({self.names[lead]}) > {self._times(least, self.ruler)}")
        for a, b in combinations(self.leads, 2):
            self._bound_gap(a, b, self.ruler)

    def concept(self, name: str) -> Concept:
        """Spell it all out."""
        self._tie_body()
        for lead in self.leads:
            self._tie_lead(lead)
        self._measure()
        if self.marks:
            self.parts["marks"] = {"is": "Line or Arc", "count": f"{min(2, len(self.marks))}+"}
            self.relations += [["marks", word, self.names[self.ruler]] for word in ("inside", "not touches")]
        return Concept.from_dict({"name": name, "parts": self.parts, "relations": self.relations, "where": self.where})


def symbol_of(describer: "Describer", name: str) -> Concept | None:
    """Describe the strokes of one example as a symbol, if they have leads."""
    symbol = _Symbol(describer)
    return _SymbolDraft(symbol).concept(name) if symbol.leads else None
