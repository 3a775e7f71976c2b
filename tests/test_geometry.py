"""The baseline that computes the words for strokes is right where geometry leaves no doubt."""

import numpy as np
import pytest

import zeroc
from zeroc.data.strokes.doodles import FIGURES, Doodles, lines, ring
from zeroc.domains.strokes.definitions import Stroke
from zeroc.energy.curves.networks import CurveNetworks
from zeroc.experiments.geometry import baseline
from zeroc.experiments.runner import run_experiment

CLEAN = Doodles(untidy=(0, 0), side=(120, 160), turn=0)
ARC = [Stroke("Arc", np.exp(-1j * np.linspace(0, np.pi, 65)))]


def drawn(figure, turn=0):
    return CLEAN.model_copy(update={"turn": turn}).written("", figure, np.random.default_rng(0)).image


@pytest.mark.parametrize("name", ["Triangle", "House", "Snowman", "Lollipop", "Dome", "Ladder", "Cross", "Wheel"])
def test_its_parts_are_the_strokes_of_a_clean_figure(name):
    example = CLEAN.model_copy(update={"turn": 180}).show(name, np.random.default_rng(1))
    parts = zeroc.scene(example.image, model=baseline()).parts
    assert sorted(part.kind for part in parts) == sorted(part.primitive for part in example.parts)
    for true in example.parts:
        own = [part.mask for part in parts if part.kind == true.primitive]
        assert max((mask & true.mask).sum() / (mask | true.mask).sum() for mask in own) > 0.6


@pytest.mark.parametrize(
    ("word", "holds", "fails"),
    [
        ("horizontal", lines(0, 1), lines(0, 1 + 1j)),
        ("rising", lines(0, 1 - 1j), lines(0, 1 + 1j)),
        ("opens_down", ARC, [Stroke("Arc", -ARC[0].path)]),
        ("loose", lines(0, 1, 1j), lines(0, 1, 1j, 0)),
        ("perp_edge", lines(1, 0, 1j), lines(1, 0, 1 + 1j)),
        ("ends_on", [*lines(0, 1), *lines(0.5, 0.5 + 1j)], lines(1, 0, 1j)),
        ("crosses", [*lines(-1, 1), *lines(-1j, 1j)], [*lines(-1, 1), *lines(0, 1j)]),
        ("parallel", [*lines(0, 1), *lines(0.5j, 1 + 0.5j)], [*lines(0, 1), *lines(0.5j, 1 + 1.3j)]),
        ("longer", lines(1, 0, 0.5j), lines(1, 0, 1j)),
        ("inside", [*ring(0, 1), *lines(-0.4, 0.4)], [*ring(0, 1), *lines(1.5, 2.5)]),
    ],
)
def test_a_word_holds_by_its_definition(word, holds, fails):
    scenes = [zeroc.scene(drawn(figure), model=baseline()) for figure in (holds, fails)]
    assert [len(scene.parts) for scene in scenes] == [len(holds), len(fails)]
    assert scenes[0].scores(word).max() > 0.5 > scenes[1].scores(word).max()


def test_it_classifies_clean_figures_at_any_turn_and_runs_no_network(monkeypatch):
    model, names = baseline(), list(FIGURES)[:9]
    monkeypatch.setattr(CurveNetworks, "features", lambda *_: pytest.fail("a network ran"))
    for name in names:
        found = zeroc.classify(drawn(FIGURES[name](np.random.default_rng(0), 0.6), 180), names, model=model)
        assert (found.label, found.detection.present) == (name, True)


def test_a_blank_page_holds_nothing():
    assert not zeroc.detect(np.full((60, 60, 3), 255, np.uint8), "Triangle", model=baseline()).present


def test_a_trial_names_it_as_its_model_and_acquires_with_it(tmp_path):
    (config := tmp_path / "mine.yaml").write_text(
        "name: x\ntrials:\n  - {label: X, task: few-shot, model: geometry, n: 3,\n"
        "     data: {generator: doodles, concepts: [Triangle, Lollipop, Cross], untidy: [0, 0]}}"
    )
    (trial,) = run_experiment(config, tmp_path / "run")["trials"]
    assert trial["model"] == "geometry" and trial["measures"]["accuracy"]["value"] == 100
