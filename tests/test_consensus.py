"""The one acquisition from examples: describe each, align the descriptions, and keep what a quorum shares."""

import numpy as np
import pytest
from drawings import BOXED_F, LETTERS, beside, grid, poses
from hypothesis import given, settings
from hypothesis import strategies as st

import zeroc
from zeroc.acquisition import alignment, consensus, evidence
from zeroc.acquisition.describer import EVERYONE
from zeroc.acquisition.faults import faults
from zeroc.concepts.library import Library
from zeroc.concepts.resolver import Resolver
from zeroc.data.grids.figures import Figures
from zeroc.data.strokes.doodles import Doodles
from zeroc.domains.clevr.files import true_scene
from zeroc.domains.clevr.world import scatter
from zeroc.domains.strokes.describer import StrokeDescriber
from zeroc.experiments.trials import distinct_figures

EXACT = {"model": "exact", "background": 0}
SEEDS = st.integers(0, 10**6)


def present(concept, images, **options):
    return [zeroc.detect(image, concept, **options).present for image in images]


def shuffled(rng, items):
    return [items[number] for number in rng.permutation(len(items))]


def posed(rng, *figures):
    """Draw some figures on one grid, each turned and stretched anew."""
    canvas = Figures(side=(32, 32), size=(5, 12))
    return canvas.compose(rng, "", (), [lambda each=each: canvas.posed(rng, each) for each in figures]).image


def noise(rng):
    return rng.integers(4, size=(6, 6)) * (rng.random((6, 6)) < 0.4)


def tabletop(rng, *things):
    """Make a true scene of some things, among others that are drawn at random."""
    drawn = scatter(rng, len(things) + int(rng.integers(1, 4)))
    return true_scene("", [own | given for own, given in zip(drawn, [*things, {}, {}, {}], strict=False)])


def examples_of(kind, rng):
    """Return examples that share something and differ in much, with the options that read them."""
    if kind == "figures":
        shared, *others = distinct_figures(rng, 4, (2, 5))
        return [posed(rng, shared, other) for other in others], EXACT
    if kind == "figures and objects":
        return [beside(noise(rng), LETTERS["Tshape"]) for _ in range(3)], EXACT
    return [tabletop(rng, {"shape": "cube", "color": "red"}) for _ in range(4)], {}


KINDS = ["figures", "figures and objects", "objects"]


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=8)
@given(seed=SEEDS)
def test_every_example_holds_the_result_whatever_their_order(kind, seed):
    rng = np.random.default_rng(seed)
    examples, options = examples_of(kind, rng)
    concept = zeroc.acquire(examples, **options).concept
    assert concept == zeroc.acquire(shuffled(rng, examples), **options).concept
    assert all(present(concept, examples, **options))


@pytest.fixture(scope="module")
def doodles():
    """Scenes of five clean houses, and of one triangle."""
    data = Doodles(untidy=(0, 0), side=(120, 160), pen=(2, 3), turn=180)
    rng = np.random.default_rng(0)
    return [zeroc.scene(data.show(label, rng).image, "sketch") for label in ["House"] * 5 + ["Triangle"]]


def test_the_order_of_drawings_changes_nothing(doodles):
    rng = np.random.default_rng(0)
    first, *others = (zeroc.acquire(shuffled(rng, doodles[1:])).concept for _ in range(3))
    assert others == [first, first]


@settings(max_examples=10)
@given(SEEDS)
def test_copies_of_an_example_give_what_it_gives_alone(seed):
    rng = np.random.default_rng(seed)
    image = posed(rng, *distinct_figures(rng, 2, (2, 4)))
    alone = zeroc.acquire(image, **EXACT)
    assert zeroc.diff(zeroc.acquire(shuffled(rng, poses(image))[:3], **EXACT), alone).isomorphic


@settings(max_examples=12)
@given(SEEDS)
def test_one_misread_figure_of_five_is_outvoted(seed):
    rng = np.random.default_rng(seed)
    meant, misread = distinct_figures(rng, 2, (3, 5))
    sound = [posed(rng, meant) for _ in range(4)]
    found = zeroc.acquire(shuffled(rng, [*sound, posed(rng, misread)]), **EXACT)
    # A figure that is joined as the others are is not misread: it only shows that a fact of theirs is an accident.
    joints = [edge for edge in found.concept.relations if str(edge.word) in ("perp_edge", "ends_on", "crosses")]
    of_sound = zeroc.acquire(sound, **EXACT).concept
    assert len(found.concept.parts) == len(of_sound.parts) and len(joints) >= len(of_sound.parts) - 1
    assert all(present(found, sound, **EXACT)) and not found.concept.counts


def test_one_misread_object_of_five_is_outvoted_and_one_of_four_is_not():
    def words(colours):
        found = zeroc.acquire([colour * grid("## ##") for colour in colours], **EXACT)
        return [str(word) for own in found.concept.parts.values() for word in own]

    assert "red" in words([2, 2, 3, 2, 2])
    assert "red" not in words([2, 2, 3, 2]) and "red" not in words([2, 3, 3, 2, 2])


def test_a_misread_drawing_is_outvoted_and_without_the_quorum_it_is_not(doodles, monkeypatch):
    found = zeroc.acquire(doodles[1:])
    assert len(found.concept.parts) == 6 and present(found, [doodles[0], doodles[-1]]) == [True, False]
    monkeypatch.setattr(StrokeDescriber, "quorums", (EVERYONE,))
    monkeypatch.setattr(consensus, "_FIGURES", 99)
    assert len(zeroc.acquire(doodles[1:]).concept.parts) <= 3


def test_without_alignment_a_house_loses_its_walls(doodles, monkeypatch):
    def facing():
        return sum(str(edge.word) == "faces" for edge in zeroc.acquire(doodles[:5]).concept.relations)

    rng = np.random.default_rng(0)
    counterparts = alignment._counterparts
    assert facing() == 2
    monkeypatch.setattr(alignment, "_counterparts", lambda *given: shuffled(rng, counterparts(*given)))
    assert facing() == 0


def test_without_realignment_a_symmetric_figure_loses_what_it_faces(monkeypatch):
    def facing(images):
        return sum(str(edge.word) == "faces" for edge in zeroc.acquire(images, **EXACT).concept.relations)

    def as_first_found(found, aligner):
        return found.shared_by(EVERYONE)

    assert facing(poses(BOXED_F)) == facing(BOXED_F) == 9
    monkeypatch.setattr(consensus, "realigned", as_first_found)
    assert facing(poses(BOXED_F)) == 3


def test_like_objects_are_aligned_by_their_relations():
    examples = [grid("2.21"), grid("12...2"), grid("2 . 2 1"), grid("1.. 2.2")]
    found = zeroc.acquire(examples, **EXACT)
    assert present(found, [*examples, grid("2.2.1")], **EXACT) == [True] * 4 + [False]


def test_two_figures_of_one_example_are_not_aligned_with_one_of_another():
    twice, once = beside(LETTERS["Lshape"], LETTERS["Lshape"]), beside(LETTERS["Lshape"], LETTERS["Rect"])
    found = zeroc.acquire([twice, once], **EXACT)
    assert zeroc.diff(found, "Lshape").isomorphic


def test_figures_that_are_joined_differently_keep_their_other_joints():
    found = zeroc.acquire([LETTERS["Cshape"], LETTERS["Fshape"]], **EXACT)
    assert "joined differently" in found.warnings[0]
    assert all(present(found, [LETTERS["Cshape"], LETTERS["Fshape"]], **EXACT))


def test_a_distractor_that_all_have_does_not_hide_a_misread_figure_beside_it():
    corner, spiral = grid("#.. #.. ###"), grid("##### #...# #.#.# #.#.# ..###")
    misread = grid("##### #...# #...# #...# ..###")
    images = [beside(corner, each) for each in (spiral, spiral.T, spiral[::-1], misread)]
    assert not zeroc.acquire(images[1:], **EXACT).left_out  # Two that agree may do so by chance.
    found = zeroc.acquire(images, **EXACT)
    assert len(found.concept.parts) == 7 and found.left_out == ("<image 3>",)
    assert found.to_json()["left_out"] == ["<image 3>"] and "<image 3>" in found.warnings[0]


def test_untidy_drawings_give_a_concept_that_is_in_some_and_names_the_rest():
    pen, rng = Doodles(details=1, untidy=(1.2, 1.8)), np.random.default_rng(3)
    scenes = [zeroc.scene(pen.show("Triangle", rng).image, "sketch") for _ in range(4)]
    found = zeroc.acquire(scenes)
    is_in = [zeroc.detect(scene, found).present for scene in scenes]
    assert any(is_in) and len(found.left_out) == is_in.count(False)


def test_a_search_that_runs_out_of_steps_is_no_absence():
    scene = zeroc.scene(grid("#### #... #### #... ####"), "exact")
    shown = evidence.Evidence(Resolver(scene.model.vocabulary, Library(())), [scene], [scene])
    verdict = shown.judge(zeroc.load_concept("Eshape"), steps=1)
    assert faults(shown, verdict, False) == ["the search for the concept ran out of steps in <image 0>, <image 0>"]
    assert shown.settled(verdict)[2:4] == ([], [0])
