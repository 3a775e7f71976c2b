"""The consensus of some examples: describe each, align the descriptions, and keep what a quorum shares.

An example lends its description, the others are aligned with it, and they vote on each part and each fact. A lone
example is its own quorum. Where the quorum is everyone, one example may first be set aside as misread.
"""

import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from zeroc.acquisition.alignment import Aligner, Alignment
from zeroc.acquisition.describer import Quorum, describer_of
from zeroc.acquisition.description import Description
from zeroc.acquisition.evidence import Evidence, length
from zeroc.acquisition.explanations import Demonstration
from zeroc.acquisition.measures import with_corners
from zeroc.acquisition.objects import ObjectSearch
from zeroc.acquisition.realignment import realigned
from zeroc.acquisition.runs import in_series
from zeroc.acquisition.wording import Wording
from zeroc.concepts.concept import Concept
from zeroc.concepts.plan import MAX_PARTS
from zeroc.core.errors import InputError
from zeroc.core.predicate import Predicate
from zeroc.core.scene import Scene
from zeroc.match.beam import nearest_match
from zeroc.match.cover import Covering
from zeroc.match.detection import Search

#: Beside objects: the most parts of figures. Fewer are tried until detection can find the graph in good time.
_BUDGETS = (32, 12, 0)
#: Good time: the steps in which detection must list every instance, and the most instances.
_QUICK = 1500
_FEW = 24
#: The fewest examples of which one may be misread: if they show only figures, and if they show objects.
_FIGURES = 3
_SCENES = 5
#: The words that it takes to say that an example was read with a part too many or too few.
_MISREAD = 2
#: The most parts of a regular run that are named one by one, though every example has as many.
_NAMED = 8


class Attempt(NamedTuple):
    """A graph, and what it was made of."""

    concept: Concept
    lender: Demonstration
    alignment: Alignment
    warnings: tuple[str, ...] = ()
    #: Whether it has all its lender's parts, or vague joints, and so serves only if no other is present in any example.
    reserve: bool = False
    #: Whether the concept is that of a symbol, and so does not spell out the alignment's description.
    is_symbol: bool = False


class Consensus:
    """Finds the graph that some examples share.

    ``kinds`` are all the primitives, the computed ones first, and ``words`` are what may be said of an object.
    """

    def __init__(self, evidence: Evidence, wording: Wording, kinds: Sequence[str], words: Sequence[Predicate]) -> None:
        self.evidence = evidence
        self.wording = wording
        self.aligner = Aligner(evidence, wording)
        first = evidence.examples[0]
        self.describer = describer_of(first)
        #: Whether proposed parts are described as figures. Several examples without joints have none to align.
        self.figures = self.describer.figures or not wording.several or wording.relations is not None
        if self.figures:
            known = map(first.model.vocabulary.primitive, kinds)
            computed = [word.name for word in known if word and word.on_demand and not word.secondary]
            kinds = computed[:1] if wording.relations is None else []
        words = [word for word in words if not self.describer.is_incidental(word.name)]
        if not wording.several:  # One example's colours are an accident; those that several share are not.
            words = [word for word in words if "recolouring" in word.survives]
        self.objects = ObjectSearch(kinds, words) if kinds else None

    def of(self, shown: Sequence[Demonstration]) -> Attempt:
        """Return the best draft, whatever the order of the examples."""
        shown = self._in_order(shown)
        for budget in _BUDGETS:
            drafts = list(self._drafts(shown, budget))
            if not drafts:
                raise self._nothing_shared(shown)
            best = self._best(drafts, shown)
            if len(shown) > 1 or not self._needs_objects(shown) or budget == 0 or self._is_quick(best):
                break
        return self._as_symbol(best) or self._restated(best)

    def _as_symbol(self, draft: Attempt) -> Attempt | None:
        """Leave a lone example's leads free to run on, if it has any, and is then still found."""
        wording, units = self.wording, draft.lender.explanations[0].units
        if wording.several or wording.upright or not wording.measures or self.evidence.negatives:
            return None
        concept = describer_of(draft.lender.scene, units).as_symbol(wording.name)
        if concept is None or self.evidence.judge(concept).missed:
            return None
        return draft._replace(concept=concept, is_symbol=True)

    def _restated(self, draft: Attempt) -> Attempt:
        """Bound the angles that pay for their lines, or else write a long run as one part, if no example is lost."""
        description = draft.alignment.description
        if not self.wording.measures:
            return draft
        variants = [measured] if (measured := with_corners(draft.alignment)).where else []
        # Directions, and the facts that counter-examples call for, are said of single parts.
        if not self.wording.upright and not self.evidence.negatives:
            for variant in in_series(description, exact=True):
                (members, series), *_ = variant.series.items() - description.series.items()
                variants += [variant] if series.turns and len(members) > _NAMED else []
        missed = self.evidence.judge(draft.concept).missed if variants else []
        for variant in variants:
            concept = self.wording.concept(variant)
            if set(self.evidence.judge(concept).missed) <= set(missed):
                return draft._replace(concept=concept, alignment=replace(draft.alignment, description=variant))
        return draft

    def _in_order(self, shown: Sequence[Demonstration]) -> list[Demonstration]:
        """Sort the examples by what they show, so that no tie is broken by the order in which they were given."""
        objects = self.objects if self._needs_objects(shown) else None

        def content(example: Demonstration) -> tuple[int, list[int], bytes, bytes]:
            scene = example.scene
            attributes = objects.inventory(scene).table.tobytes() if objects else b""
            return len(example.units), scene.field.entropy(0), scene.own_energy.tobytes(), attributes

        return sorted(shown, key=content)

    def _needs_objects(self, shown: Sequence[Demonstration]) -> bool:
        """Tell whether there are objects to describe what figures cannot."""
        return self.objects is not None and not (self.figures and all(example.is_explained for example in shown))

    def _is_quick(self, draft: Attempt) -> bool:
        search = Search(draft.lender.scene, self.evidence.resolver.plan(draft.concept), True, _FEW, _QUICK, Covering)
        return 0 < len(search.instances) <= _FEW and not search.out_of_steps

    def _nothing_shared(self, shown: Sequence[Demonstration]) -> InputError:
        if self._needs_objects(shown) or all(example.units for example in shown):
            return InputError("the examples have no part in common")
        kinds = " or ".join(word.name for word in self.evidence.resolver.vocabulary.proposed)
        return InputError(f"found no {kinds}, so there is nothing to acquire")

    def _usual_size(self, shown: Sequence[Demonstration]) -> int:
        """Return the most parts that a quorum of the examples has."""
        needed = math.ceil(self.describer.quorums[0].parts * len(shown) - 1e-9)
        return sorted(len(example.units) for example in shown)[-needed]

    def _drafts(self, shown: Sequence[Demonstration], budget: int) -> Iterator[Attempt]:
        """Yield what each quorum shares with each lender.

        What every example must have is sought whole. If less will do, or nothing is whole, the nearest match serves.
        """
        if len(shown) == 1 or self.describer.quorums[0].parts == 1:
            lender, alignment = self._without_misread(shown, budget)
            if alignment.description.units:
                if len(shown) > 1:
                    alignment = realigned(alignment, self.aligner)
                yield Attempt(self.wording.concept(alignment.description), lender, alignment)
                return
        reserves = []
        for lender in self._lenders(shown):
            others = [example.scene for example in shown if example is not lender]
            alignment = self.aligner.nearest_figures(self.wording.describe(lender.scene, lender.units), others)
            for quorum in self.describer.quorums:
                yield from self._voted(lender, alignment, quorum)
            own = alignment.shared_by(Quorum(parts=0, facts=1))
            if any(unit.found for reading in alignment.readings[1:] for unit in reading.units):
                reserves.append(Attempt(self.wording.concept(own.description), lender, own, reserve=True))
        yield from self._of_any_length(shown, budget)
        yield from reserves

    def _of_any_length(self, shown: Sequence[Demonstration], budget: int) -> Iterator[Attempt]:
        """Yield a whole figure with a chain or a ring, if the examples differ by more than misreading explains."""
        if not self.figures or self.describer.quorums[0].parts == 1 or not _vary(shown):
            return
        if min(example.size for example in shown) <= MAX_PARTS:
            lender, alignment = self._without_misread(shown, budget)
            if alignment.description.series and 2 * len(alignment.description.units) > len(lender.units):
                alignment = realigned(alignment, self.aligner)
                yield Attempt(self.wording.concept(alignment.description), lender, alignment)

    def _lenders(self, shown: Sequence[Demonstration]) -> list[Demonstration]:
        """Return the examples whose numbers of parts are the most usual."""
        usual = self._usual_size(shown)
        able = [example for example in shown if self.figures and 0 < example.size <= MAX_PARTS]
        return sorted(able, key=lambda example: abs(len(example.units) - usual))[: self.describer.lenders]

    def _voted(self, lender: Demonstration, alignment: Alignment, quorum: Quorum) -> Iterator[Attempt]:
        """Yield what a quorum shares: as it is, and with each group of several like parts counted."""
        shared = alignment.shared_by(quorum)
        if quorum.parts < 1:
            shared = shared.without_strays(alignment.description)
        description = shared.description
        if not description.units:
            return
        warnings = tuple(_joined_differently(alignment)) if quorum.parts == 1 else ()
        variants = [(description, False)]
        if self.wording.relations is None:
            for own, reserve in (description, False), (description.loosely_joined(), True):
                variants += [(own.counting(group), reserve) for group in own.like_parts() if len(group) > 1]
        for variant, reserve in variants:
            kept = replace(shared, description=variant)
            yield Attempt(self.wording.concept(variant), lender, kept, warnings, reserve)

    def _whole(self, shown: Sequence[Demonstration], budget: int) -> tuple[Demonstration, Alignment]:
        """Align the figures and the objects that all of some examples have. The one with the fewest parts lends."""
        with_objects = self._needs_objects(shown)
        if with_objects:
            shown = [example.within(budget) if self.figures else replace(example, units=()) for example in shown]
        lender = min(shown, key=lambda example: len(example.units))
        if lender.size > MAX_PARTS:
            raise InputError(
                f"{lender.size} parts, over the limit of {MAX_PARTS} for a concept; pick one object with --mask"
            )
        others = [example.scene for example in shown if example is not lender]
        alignment = self.aligner.whole_figures(self.wording.describe(lender.scene, lender.units), others)
        if self.objects and with_objects:
            alignment = self.aligner.with_objects(alignment, self.objects)
        return lender, alignment

    def _without_misread(self, shown: Sequence[Demonstration], budget: int) -> tuple[Demonstration, Alignment]:
        """Align all the examples; or all but one, if the rest then share more than chance accounts for."""
        lender, alignment = self._whole(shown, budget)
        everyone = alignment.description
        counts_parts = not everyone.counted.isdisjoint(everyone.figure)
        # Against a count, which explains the odd one as well, two examples that agree are too few.
        fewest = _SCENES if everyone.objects and not everyone.figure else _FIGURES + counts_parts
        if len(shown) < fewest or (everyone.series and _vary(shown)):
            return lender, alignment
        if everyone.figure and not counts_parts:
            return self._behind_distractor(shown, budget, len(everyone.figure)) or (lender, alignment)
        rivals = [self._whole([each for each in shown if each is not odd], budget) for odd in shown]
        best = max(rivals, key=lambda rival: _gain(alignment, rival[1]))
        return best if _gain(alignment, best[1]) > (False, 0) else (lender, alignment)

    def _behind_distractor(
        self, shown: Sequence[Demonstration], budget: int, shared: int
    ) -> tuple[Demonstration, Alignment] | None:
        """Align all but one example, if the rest share a figure that is larger than all share, and it nearly has that.

        ``shared`` is the number of parts that all share. Two examples that agree on a further figure are too few.
        """
        for odd in shown if len(shown) > _FIGURES else ():
            rest = [each for each in shown if each is not odd]
            if min(len(each.units) for each in rest) <= 2 * shared:
                continue
            lender, alignment = self._whole(rest, budget)
            found = alignment.description.only(alignment.description.figure)
            if len(found.units) > 2 * shared and not found.counts:
                reading = self.aligner.nearest_figures(found, [odd.scene]).readings[1]
                lacking = sum(not unit.found for unit in reading.units)
                failing = {joint.parts for joint in found.joints if not reading.holds(joint)}
                if lacking <= 1 and len(failing) <= 1 + lacking:
                    return lender, alignment
        return None

    def _best(self, drafts: Sequence[Attempt], shown: Sequence[Demonstration]) -> Attempt:
        """Take the longest sound draft, without a count if there is one; or else one present in the most examples."""
        distinct: list[Attempt] = []
        for draft in drafts:
            if all(draft.concept != other.concept for other in distinct):
                distinct.append(draft)
        if len(distinct) == 1:
            return distinct[0]
        scenes = [example.scene for example in shown]
        usual = self._usual_size(shown)
        for draft in sorted(distinct, key=_preference):
            if not draft.reserve and self._is_sound(draft, scenes, usual):
                return draft

        def total(draft: Attempt) -> float:
            plan = self.evidence.resolver.plan(draft.concept)
            return sum(nearest_match(scene, plan).cost for scene in scenes)

        def presences(draft: Attempt) -> int:
            plan = self.evidence.resolver.plan(draft.concept)
            return sum(self.evidence.is_present(plan, scene) for scene in scenes)

        voted = [(presences(draft), draft) for draft in distinct if not draft.reserve]
        if not any(count for count, _ in voted):
            voted += [(presences(draft), draft) for draft in distinct if draft.reserve]
        most = max(count for count, _ in voted)
        return min((draft for count, draft in voted if count == most), key=total)

    def _is_sound(self, draft: Attempt, scenes: Sequence[Scene], usual: int) -> bool:
        """Tell whether a draft has all the usual parts, or counts some, and is present in enough of the examples."""
        description = draft.alignment.description
        if not description.counts and len(description.units) < usual:
            return False
        spared = 0 if description.counts else self.describer.absences * len(scenes)
        plan = self.evidence.resolver.plan(draft.concept)
        for scene in scenes:
            spared -= not self.evidence.is_present(plan, scene)
            if spared < 0:
                return False
        return True


def _preference(draft: Attempt) -> tuple[bool, bool, int]:
    """Order drafts by how much they say: a chain places each member, which a mere count does not."""
    concept = draft.concept
    return bool(concept.counts), not concept.series, -length(concept)


def _vary(shown: Sequence[Demonstration]) -> bool:
    """Tell whether it is shorter to give each example's number of parts, at a word each, than to list misreadings."""
    sizes = [len(example.units) for example in shown]
    usual = statistics.median(sizes)
    return _MISREAD * sum(abs(size - usual) for size in sizes) >= len(sizes)


def _gain(everyone: Alignment, rest: Alignment) -> tuple[bool, float]:
    """Measure what the rest of the examples share beyond what all do. Over (False, 0), the odd one was misread.

    A figure without a count is worth most. Objects gain their further surprise in each example, less the price of
    naming the odd one and of two for each further word.
    """
    before, after = everyone.description, rest.description
    counts_parts = not after.counted.isdisjoint(after.figure)
    by_chance = bool(before.objects) and len(after.joints) < 2  # Among clutter, a lone part or a corner often recurs.
    if after.figure and not by_chance and not (counts_parts and before.figure):
        return not counts_parts, len(after.figure) + len(after.joints)
    if before.figure or after.figure:
        return False, 0
    if not before.objects:
        return False, len(after.objects)
    added = _words(after) - _words(before)
    price = math.log(len(everyone.readings)) + 2 * max(added, 1)
    if added > 0 and rest.exhaustive:
        return False, math.inf
    return False, len(rest.readings) * (rest.surprise - everyone.surprise) - price


def _words(description: Description) -> int:
    """Count the kinds and the attributes of a description's units."""
    return len(description.units) + sum(fact.is_attribute for fact in description.facts)


def _joined_differently(alignment: Alignment) -> Iterator[str]:
    """Warn of each example that lacks a joint of the lender's."""
    for reading in alignment.readings[1:]:
        if not all(reading.holds(joint) for joint in alignment.description.joints):
            yield f"{reading.scene.source} is joined differently, so the concept leaves those joints out"
