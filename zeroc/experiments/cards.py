"""An experiment's report: a card for each example, with its measures and the results that led to them."""

from collections.abc import Sequence
from statistics import mean

from zeroc.experiments.metrics import BOUND, CHAMFER, F1_OF, PICKS, PLAIN, SURE, UNDRAWN
from zeroc.experiments.tables import heading
from zeroc.experiments.trial import Measures, Trial
from zeroc.figures.report import Card, card, paragraph
from zeroc.match.results import Classification, Result

#: The most results on one card.
_SHOWN = 12
#: Measures that are 0 where all is well.
_FAULTS = ("false alarms", "false", "missed", "wrong", "edit distance", "over 0.2 s")
#: Counts, baselines and ablations, which say nothing of the trial's own answer.
_ASIDE = (SURE, CHAMFER, "hits", "Hausdorff", "gain", "grids that warn", "with the relation left out")


def _shares(measures: Measures) -> list[float]:
    """Put each measure of right and wrong on a scale on which 1 is best."""
    shares = []
    for name, value in measures.items():
        if name.startswith(F1_OF) and any(value):
            shares.append(2 * value[0] / (value[0] + sum(value)))
        if not isinstance(value, int | float):
            continue
        if name in _FAULTS:
            shares.append(float(not value))
        elif name not in (*PLAIN, *_ASIDE) and not name.startswith((BOUND, "IoU of ")):
            shares.append(float(value))
    return shares


def _substance(result: Result) -> object:
    """Return what a result shares with the copies of it that differ in a detail. The last of those is shown."""
    return next(
        getattr(result, name) for name in ("detection", "instances", "instance", "steps") if hasattr(result, name)
    )


def example_card(trial: Trial, index: int, measures: Measures, results: Sequence[Result]) -> Card:
    """An example scores the mean of its measures, and fails if one is short of the best, or an IoU is under a half."""
    inner = {id(each.detection) for each in results if isinstance(each, Classification)}
    last = {id(_substance(each)): each for each in results if id(each) not in inner}
    shown = sorted(last.values(), key=lambda each: not getattr(each, "present", True))
    said = [f"{name} {value:.3g}" for name, value in measures.items() if isinstance(value, int | float)]
    said += [f"{name} picked {picked}" for name, picked in measures.get(PICKS, {}).items()]
    tallies = {name.removeprefix(F1_OF): value for name, value in measures.items() if name.startswith(F1_OF)}
    said += ["{}: {} found, {} false and {} missed".format(name, *value) for name, value in tallies.items()]
    said += measures.get(UNDRAWN, [])
    body = paragraph(", ".join(said)) + "".join(card(each).body for each in shown[:_SHOWN])
    if len(shown) > _SHOWN:
        body += paragraph(f"and {len(shown) - _SHOWN} more results")
    judged = {name: value >= 0.5 if "IoU" in name else value for name, value in measures.items()}
    title = f"{heading(trial.label, trial.column)}: example {index}"
    return Card(title, mean(_shares(measures) or [1.0]), min(_shares(judged), default=1) < 1, body)
