"""Strokes at any angle: the sketch and diagram models, and the library's figures."""

import io
from collections import Counter
from dataclasses import replace
from string import ascii_uppercase

import networkx as nx
import numpy as np
import pytest
import torch
from drawings import LETTERS, ROOT
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from rankings import reweighted
from test_sketch import penned, printed

import zeroc
from zeroc.core.media import Image as Read
from zeroc.core.ranking import Ranking
from zeroc.data.strokes.constructions import Constructions
from zeroc.data.strokes.doodles import FIGURES, Characters, Doodles, lines, ring
from zeroc.domains.strokes.definitions import Stroke, Tolerances, logits_of
from zeroc.domains.strokes.describer import StrokeDescriber
from zeroc.domains.strokes.domain import Linework
from zeroc.domains.strokes.inking.ink import ink_of
from zeroc.domains.strokes.inking.paper import inking_of
from zeroc.experiments.hausdorff import Cloud, nearest
from zeroc.propose.family import family_of, networks_of
from zeroc.propose.model import LearnedModel
from zeroc.training.recipe import read_recipe

LIBRARY = ("Circle", "Triangle", "Quadrilateral", "House", "Arrow", "Envelope", "Snowman", "Ladder", "StickFigure")
CLEAN = Doodles(untidy=(0, 0), side=(160, 160), pen=(4, 4), turn=0)


def drawn(figure, degrees=0, **options):
    turned = [Stroke(kind, path * np.exp(1j * np.radians(degrees))) for kind, path in figure]
    return CLEAN.model_copy(update=options).written("", turned, np.random.default_rng(0)).image


def named(name, degrees=0, **options):
    return drawn(FIGURES[name](np.random.default_rng(1), 0.5), degrees, **options)


def kinds(concept):
    return Counter(words[0].name for words in concept.parts.values())


def pair(relation, first="Line", second="Line"):
    return {"parts": {"a": first, "b": second}, "relations": [["a", relation, "b"]]}


def present(image, concept, model="sketch", **options):
    return zeroc.detect(image, concept, model=model, **options).present


@pytest.mark.parametrize("model", ["sketch", "diagram"])
def test_training_joins_no_three_strokes(model):
    data = read_recipe(model).data
    for example in (data.example(0, index, 1) for index in range(80)):
        tables, figures = data.tables(example), np.array([part.figure for part in example.parts])
        assert np.bincount(figures).max() <= 2
        assert not ((np.fmax(tables["meets"], tables["ends_on"]) > 0) & (figures[:, None] != figures)).any()
        assert nx.is_forest(nx.Graph(tables["touches"] > 0))


CUP = [Stroke("Arc", np.exp(1j * np.pi * np.linspace(0, 1, 65)))]
#: For each word, strokes of which it holds and strokes of which it does not.
WORDS = {
    "meets": ([*lines(0, 1), *lines(0, 0.7 + 0.5j)], [*lines(0, 1), *lines(0.5, 0.9 + 0.5j)]),
    "perp_edge": ([*lines(0, 1), *lines(0, 0.7j)], [*lines(0, 1), *lines(0, 0.5 + 0.5j)]),
    "acute": ([*lines(0, 1), *lines(0, 0.6 + 0.5j)], [*lines(0, 1), *lines(0, -0.6 + 0.5j)]),
    "obtuse": ([*lines(0, 1), *lines(0, -0.6 + 0.6j)], [*lines(0, 1), *lines(0, 0.7j)]),
    "ends_on": ([*lines(1, 2.5), *ring(0, 1)], [*lines(0.3, 2.5), *ring(0, 1)]),
    "spans": ([*lines(np.exp(0.4j), np.exp(2.6j)), *ring(0, 1)], [*lines(1, -0.2j), *ring(0, 1)]),
    "crosses": ([*lines(0, 1), *lines(0.2 - 0.4j, 0.8 + 0.4j)], [*lines(0, 1), *lines(0.5, 0.8 + 0.6j)]),
    "touches": ([*ring(0, 1), *ring(1.7, 0.7)], [*ring(0, 1), *ring(2.4, 0.7)]),
    "parallel": ([*lines(0, 1), *lines(1.2 + 0.4j, 2 + 0.4j)], [*lines(0, 1), *lines(0.3j, 0.8 + 0.9j)]),
    "faces": ([*lines(0, 1), *lines(0.4j, 1 + 0.4j)], [*lines(0, 1), *lines(1.2 + 0.4j, 2 + 0.4j)]),
    "perpendicular": ([*lines(0, 1), *lines(0.5 + 0.4j, 0.5 + 1.2j)], [*lines(0, 1), *lines(0.4j, 0.6 + 1j)]),
    "same_length": ([*lines(0, 1), *lines(0, np.exp(1j))], [*lines(0, 1), *lines(0, 0.55 * np.exp(1j))]),
    "centred_on": ([*ring(0, 0.6), *lines(-1.2, 1)], [*ring(0.4j, 0.6), *lines(-1.2, 1)]),
    "from_centre": ([*lines(0, 1.6), *ring(0, 1)], [*lines(0.6, 1.9), *ring(0, 1)]),
}


@pytest.mark.parametrize("word", WORDS)
def test_a_word_means_the_same_at_every_turn(word):
    for figure, holds in zip(WORDS[word], (True, False), strict=True):
        in_cells = [Stroke(kind, 16 * path) for kind, path in figure]
        assert (logits_of(in_cells, Tolerances())[word][0, 1] > 0) == holds
        concept = pair(word, *(each.kind for each in figure))
        for model in ("sketch", "diagram"):
            assert [present(drawn(figure, turn, pen=(3, 3)), concept, model) for turn in (0, 37, 205)] == [holds] * 3, (
                model
            )


@pytest.mark.parametrize(
    ("figure", "holding"),
    [
        (lines(0, 1), {"horizontal"}),
        (lines(0, 1j), {"vertical"}),
        (lines(0, 1 - 1j), {"slanted", "rising"}),
        (lines(0, 1 + 1j), {"slanted", "falling"}),
        (CUP, {"opens_up"}),
        ([Stroke("Arc", 1j * CUP[0].path)], {"opens_right"}),
    ],
)
def test_directions(figure, holding):
    (node,) = zeroc.scene(drawn(figure), "sketch").to_networkx().nodes.values()
    assert set(node["predicates"]) == {figure[0].kind, "loose", "black", *holding}


def test_only_loose_ends_tell_an_arrowhead_from_a_triangle():
    meeting = {"parts": dict.fromkeys("abc", "Line"), "relations": [[a, "meets", b] for a, b in ("ab", "bc", "ca")]}
    for model in ("sketch", "diagram"):
        scenes = [zeroc.scene(named(name), model) for name in ("Arrow", "Triangle")]
        assert [(scene.scores("loose") > 0.5).tolist() for scene in scenes] == [[True] * 3, [False] * 3]
        assert [[present(scene, each) for scene in scenes] for each in (meeting, "Triangle")] == [
            [True, True],
            [False, True],
        ]


def test_diagram_holds_to_tolerances_that_sketch_does_not():
    leaning, unequal = lines(np.exp(1j * np.radians(83)), 0, 1), lines(0.9j, 0, 1)
    for figure, word in ((leaning, "perp_edge"), (unequal, "same_length")):
        assert [present(drawn(figure, 20, side=(260, 260)), pair(word), model) for model in ("sketch", "diagram")] == [
            True,
            False,
        ]
        assert present(drawn(lines(1j, 0, 1), 20, side=(260, 260)), pair(word), "diagram")


def test_the_words_are_learned():
    model = zeroc.load_model("sketch", "cpu")
    for name in ("primitive", "relation"):
        torch.manual_seed(0)
        untrained = networks_of(model.manifest).requires_grad_(False)
        untrained.load_state_dict(
            {k: v for k, v in model.networks.state_dict().items() if not k.startswith(name)}, strict=False
        )
        found = [
            present(named(each), each, LearnedModel(model.manifest, untrained))
            for each in ("House", "Arrow", "Envelope")
        ]
        assert not any(found), name


@pytest.mark.parametrize("model", ["sketch", "diagram"])
def test_the_gradient_is_the_slope_of_the_energy(model):
    image = named("Triangle", side=(80, 80), pen=(2.5, 2.5))
    energy = zeroc.compose("Triangle", image, model, device="cpu")
    (instance,) = zeroc.detect(image, "Triangle", model=model).instances
    true = torch.tensor(np.array([part.mask for part in instance.parts.values()]), dtype=torch.float32)
    start = 0.6 * torch.rand(true.shape, generator=torch.Generator().manual_seed(0))
    path = torch.stack([start.lerp(true, share) for share in torch.linspace(0, 0.9, 200)]).requires_grad_()
    values = torch.cat([energy(piece) for piece in path.split(50)])
    slopes = (torch.autograd.grad(values.sum(), path)[0] * (path[1] - path[0])).sum((1, 2, 3))
    fall = (values[0] - values[-1]).item()
    assert fall > 5 and -torch.trapezoid(slopes).item() == pytest.approx(fall, rel=0.1)
    run = energy.sample(chains=4, steps=15)
    assert run.energies[-1].mean() < run.energies[0].mean() - 2


@pytest.mark.parametrize("name", LIBRARY)
def test_a_library_figure_is_found_at_any_turn_and_told_from_the_rest(name):
    for turn in (0, 50, 170):
        found = zeroc.classify(named(name, turn), LIBRARY, model="sketch")
        assert (found.label, found.detection.present) == (name, True), turn


def test_the_capitals_are_told_apart():
    among = [f"Letter{letter}" for letter in ascii_uppercase]
    found = zeroc.classify_all([printed(letter, 80) for letter in ascii_uppercase], among, model="sketch")
    assert sum(each.label == name for each, name in zip(found, among, strict=True)) >= 24


@pytest.mark.parametrize(
    ("image", "parts", "neighbour"),
    [
        (lambda: named("House"), {"Line": 6}, lambda: named("Envelope")),
        (lambda: named("Triangle"), {"Line": 3}, lambda: printed("Z", 120)),
        (lambda: named("Arrow"), {"Line": 3}, lambda: named("Fork")),
        (lambda: named("StickFigure"), {"Line": 4, "Circle": 1}, lambda: named("Lollipop")),
        (lambda: named("Dome"), {"Line": 1, "Arc": 1}, lambda: named("Circle")),
        (lambda: printed("K", 120, "DejaVuSansMono"), {"Line": 3}, lambda: printed("A", 120)),
        (lambda: printed("N", 120), {"Line": 3}, lambda: named("Triangle")),
        (lambda: printed("X", 120), {"Line": 2}, lambda: printed("=", 120)),
        (lambda: printed("O", 120), {"Circle": 1}, lambda: named("Quadrilateral")),
    ],
)
def test_an_acquired_figure_is_in_its_example_at_any_turn_and_not_in_a_neighbour(image, parts, neighbour):
    found = zeroc.acquire(image(), model="sketch")
    assert kinds(found.concept) == parts and not found.warnings
    picture = Image.fromarray(np.array(image())).convert("L")
    for turn in (0, 33, 140):
        assert present(picture.rotate(turn, Image.Resampling.BICUBIC, True, fillcolor=picture.getpixel((0, 0))), found)
    assert not present(neighbour(), found)


def test_one_joint_is_stated_of_two_lines_where_several_hold(monkeypatch):
    energy = StrokeDescriber.energy
    monkeypatch.setattr(StrokeDescriber, "energy", lambda own, fact: energy(own, fact) * (fact.word.name != "ends_on"))
    concept = zeroc.acquire(drawn(lines(0, 1, 0.2 + 0.6j)), model="sketch").concept
    assert {str(edge.word) for edge in concept.relations} in ({"meets"}, {"acute"})


def test_slants_and_curves_are_not_taken_for_right_angles():
    assert not present(printed("Z", 120), "Hshape") and not present(named("Triangle"), "Zshape")
    assert not present(named("Circle"), "Rect") and not present(named("Fork"), "Triangle")
    assert present(printed("E", 120).rotate(45, Image.Resampling.BICUBIC, True, fillcolor=255), "Eshape")


def test_whole_evidence_ranks_what_is_absent():
    data, rng = Characters(ways=10), np.random.default_rng(0)
    labels = data.labels(0)
    concepts = [
        zeroc.acquire(data.show(label, rng).image, name=label, model="sketch", upright=True) for label in labels
    ]
    scenes = [zeroc.scene(data.show(label, rng).image, "sketch") for label in labels * 3]
    found = [zeroc.classify(scene, concepts) for scene in scenes]
    weighed = sum(each.label == label for each, label in zip(found, labels * 3, strict=True))
    assert weighed >= 20 > 2 * sum(each.detection.present for each in found)
    summed = [zeroc.classify(reweighted(scene, **Ranking().model_dump()), concepts) for scene in scenes]
    assert sum(each.label == label for each, label in zip(summed, labels * 3, strict=True)) < weighed


def test_examples_that_differ_give_what_most_of_them_show():
    house = FIGURES["House"](np.random.default_rng(0), 0.5)
    details = [
        ring(0.5 + 0.4j, 0.15),
        lines(0.35 + 0.85j, 0.35 + 0.4j, 0.65 + 0.4j),
        [],
        lines(0.5 + 0.85j, 0.5 + 0.4j),
        [],
    ]
    found = zeroc.acquire([drawn(house + more, 4 * n) for n, more in enumerate(details)], model="sketch")
    assert kinds(found.concept) == {"Line": 6} and present(drawn(house, 80), found)


def test_ladders_give_a_count():
    def ladder(rungs):
        return drawn(
            [
                *lines(0, 1j),
                *lines(0.4, 0.4 + 1j),
                *(lines(y * 1j, 0.4 + y * 1j)[0] for y in np.linspace(0.2, 0.8, rungs)),
            ]
        )

    found = zeroc.acquire([ladder(2), ladder(4), ladder(3)], model="sketch")
    assert found.concept.counts and present(ladder(5), found)


@pytest.mark.parametrize("label", ["Equilateral", "Rhombus", "Diameter", "Radii"])
def test_a_construction_from_five_examples_refuses_near_misses(label):
    data, rng = Constructions(), np.random.default_rng(3)
    images = [data.written(label, data.figure(label, rng, dropped), rng).image for dropped in [0] * 8 + [1] * 3]
    concept = zeroc.acquire(images[:5], model="diagram").concept
    assert [present(image, concept, "diagram") for image in images[5:]] == [True] * 3 + [False] * 3


@pytest.mark.parametrize("side", [20, 1500])
def test_resolution_follows_the_figure(side):
    assert present(named("Triangle", side=(side, side), pen=(1.6, 1.6)), "Triangle")


def test_a_dense_figure_gets_more_cells():
    bars = [stroke for x in np.linspace(0.05, 0.95, 10) for stroke in (*lines(x, x + 1j), *lines(x * 1j, 1 + x * 1j))]
    assert Counter(part.kind for part in zeroc.scene(drawn(bars, 15, side=(500, 500), pen=(3, 3)), "sketch").parts) == {
        "Line": 20
    }


def page(rule=None, squared=False, askew=0.0):
    canvas = Image.new("RGB", (520, 400), (250, 248, 240))
    pen = ImageDraw.Draw(canvas)
    for place in range(20, 520, 30) if rule else ():
        pen.line((0, place, 520, place + askew * 520), rule, 2)
        if squared:
            pen.line((place, 0, place - askew * 400, 400), rule, 2)
    if rule and not squared:
        pen.line((30, 0, 30, 400), (240, 150, 150), 2)
    pen.line((70, 305, 240, 295, 150, 90, 70, 305), (20, 20, 70), 4)
    pen.ellipse((300, 100, 460, 270), outline=(20, 20, 70), width=4)
    saved = io.BytesIO()
    canvas.save(saved, "JPEG", quality=88)
    return Image.open(saved)


@pytest.mark.parametrize(
    "paper", [{}, {"rule": (160, 190, 235)}, {"rule": (170, 170, 170), "squared": True, "askew": 0.02}]
)
def test_ruled_paper_reads_as_plain(paper):
    scene = zeroc.scene(page(**paper), "sketch")
    assert Counter(part.kind for part in scene.parts) == {"Line": 3, "Circle": 1}
    assert present(scene, "Triangle") and present(scene, "Circle")


def test_figures_are_found_among_rules_as_dark_as_the_pen():
    scene = zeroc.scene(page(rule=(30, 30, 60)), "sketch")
    assert len(scene.field.cells.sizes) == 2 and present(scene, "Triangle") and present(scene, "Circle")


def test_a_figures_own_bars_are_no_rules():
    noise = np.random.default_rng(0).normal(0, 12, (120, 120, 1))
    noisy = (
        0.8 * np.array(penned((5, 20, 115, 20), (5, 60, 115, 60), (5, 100, 115, 100)).convert("RGB")) + 20 + noise
    ).clip(0, 255)
    for picture in (np.array(printed("E", 90, margin=0).convert("RGB")), noisy.astype(np.uint8)):
        assert np.array_equal(inking_of(picture).ink, ink_of(picture))


@settings(max_examples=60)
@given(st.integers(0, 2**32), st.integers(1, 40), st.integers(1, 40), st.floats(0.02, 0.9))
def test_any_blots_are_traced(seed, height, width, share):
    rng = np.random.default_rng(seed)
    blots = np.kron(rng.random((height, width)) < share, np.ones(rng.integers(1, 4, 2)))
    domain = Linework(constructed=seed % 2, branching=seed % 3 == 0)
    field = domain.encode(Read("", np.dstack([255 - 255 * blots] * 3).astype(np.uint8)))
    assert np.isfinite(field.cells.position).all() and field.owner.max() < len(field.cells)
    guesses = family_of(domain).guesses(field)
    assert all(len(set(field.cells.region[cells])) == 1 and (np.diff(cells) > 0).all() for cells, *_ in guesses)


def test_new_primitives_are_counted_only_by_name():
    scene = zeroc.scene(named("StickFigure"), "sketch")
    questions = ("How many circles are there?", "How many lines end on a circle?", "How many things are there?")
    assert [zeroc.ask(scene, question).answer for question in questions] == ["1", "1", "4"]


def test_a_users_own_circle_wins(tmp_path):
    (tmp_path / "Circle.yaml").write_text((ROOT / "concepts/Triangle.yaml").read_text().replace("Triangle", "Circle"))
    assert [present(named(name), "Circle", library=tmp_path) for name in ("Triangle", "Circle")] == [True, False]
    rings = [
        {"image": (image := named("Quadrilateral", 20 * n, side=(60, 60))), "mask": image[..., 0] < 128}
        for n in range(5)
    ]
    zeroc.learn("Circle", rings, "sketch", output=tmp_path / "model", steps=4, progress=False)
    model = zeroc.load_model(tmp_path / "model")
    scene = zeroc.scene(named("Circle"), model)
    (taught,) = model.proposers[1].propose([scene.field], 0)
    assert [each.logit for each in scene.candidates if each.primitive == "Circle"] == [each.logit for each in taught]


def test_reuse_keeps_the_older_names():
    for name, upright in (("Rect", False), ("Hshape", True), ("Eshape", True)):
        assert kinds(zeroc.acquire(LETTERS[name], reuse=True, upright=upright, background=0).concept) == {name: 1}
    for figure, name in (("Triangle", "Triangle"), ("Quadrilateral", "Rect")):
        assert kinds(zeroc.acquire(named(figure), model="sketch", reuse=True).concept) == {name: 1}


def test_a_counted_part_passes_over_doubtful_candidates():
    scene = zeroc.scene(named("Ladder"), "sketch")
    doubtful = zeroc.Scene(scene.model, scene.field, [replace(scene.candidates[0], logit=-2.0), *scene.candidates])
    assert zeroc.detect(doubtful, "Ladder").present


def test_the_baseline_ignores_size_and_place():
    stored = [(name, Cloud.of(named(name))) for name in LIBRARY]
    small = (np.pad(named(name, side=(70, 70), pen=(2, 2)), ((30, 0), (0, 9), (0, 0)), "edge") for name in LIBRARY)
    assert tuple(nearest(image, stored) for image in small) == LIBRARY


def test_joint_sampling_finds_what_assignment_does():
    assert present(named("Triangle", side=(80, 80)), "Triangle", method="joint")
    assert not present(printed("F", 60), "Eshape", method="joint")


def test_a_variant_stands_in_for_its_part_but_is_no_second_one():
    scene = zeroc.scene(drawn(lines(0, 1, 1 + 1j)), "sketch")
    one, other = (scene.candidates[number] for number in scene.listed)
    far = np.linalg.norm(
        scene.field.cells.position[one.cells] - scene.field.cells.position[other.cells].mean(0), axis=1
    )
    stub = replace(one, cells=one.cells[far > np.quantile(far, 0.35)])
    for candidates, holds in (([stub, other], False), ([stub, other, replace(one, variant_of=stub.cells)], True)):
        own = zeroc.Scene(scene.model, scene.field, candidates)
        assert present(own, "Lshape", match="part") == holds and len(own.parts) == 2
        assert len(zeroc.detect(own, "Line", match="part").instances) == 2
        assert not present(own, {"parts": dict.fromkeys("abc", "Line")}, match="part")
        assert present(own, {"parts": {"all": {"is": "Line", "count": 2}}})


def test_a_taught_primitive_may_depend_on_its_turn():
    manifest = zeroc.load_model("sketch").manifest
    for own, changes in ((manifest, False), (family_of(manifest.domain).of_taught(manifest, "Slant"), True)):
        torch.manual_seed(0)
        model = LearnedModel(own, networks_of(own).requires_grad_(False))
        field = own.domain.encode(Read("", drawn(lines(0, 1 + 0.3j))))
        turned = replace(field, cells=replace(field.cells, position=field.cells.position[:, ::-1].copy()))
        masks, names = [np.arange(len(field.cells))], [own.trained_words[0].name]
        before, after = (model.candidates(each, masks, names)[0].logit for each in (field, turned))
        assert (abs(before - after) > 1e-3) == changes


def _stems_with_arms(stems):
    """An H and an E, whose bars line up, with one stem between them or two side by side."""
    picture, last = np.full((120, 220, 3), 255, np.uint8), 90 + 10 * stems
    picture[20:100, 30:40] = picture[20:100, 90:last] = picture[55:65, 30 : last + 45] = 0
    picture[20:30, 90 : last + 45] = picture[90:100, 90 : last + 45] = 0
    return picture


def test_letters_whose_stems_have_run_together_keep_their_own_arms():
    fused, shared = (zeroc.scene(_stems_with_arms(stems), model="sketch") for stems in (2, 1))
    assert zeroc.detect(fused, "Eshape", match="part").present and zeroc.detect(fused, "Hshape", match="part").present
    assert not zeroc.detect(fused, "Eshape").present and len(fused.parts) == len(shared.parts) == 5
    assert not zeroc.detect(shared, "Eshape", match="part").present
