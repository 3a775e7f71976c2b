import math

import numpy as np
import pytest
from drawings import BOXED_F, EXTRA, LETTERS, beside, grid, pixel_sets, poses, scene_of
from hypothesis import given
from hypothesis import strategies as st

import zeroc
from zeroc.data.grids.figures import Figures
from zeroc.data.grids.outlines import OUTLINES
from zeroc.data.grids.shapes import outline
from zeroc.domains.boxes.definitions import BOX_RELATIONS
from zeroc.domains.lines import geometry
from zeroc.energy.completion import Completion
from zeroc.io.recipes import read_data_recipe
from zeroc.match.matcher import Matcher
from zeroc.propose import chains
from zeroc.propose.chains import LangevinProposer

both_models = pytest.mark.parametrize("model", ["exact", "grid"])


def concept(parts, *relations):
    return zeroc.Concept.from_dict({"parts": parts, "relations": [relation.split(",") for relation in relations]})


@both_models
@pytest.mark.parametrize("name", LETTERS)
def test_each_library_letter_matches_itself_in_every_pose_and_no_other(model, name):
    images = poses(LETTERS[name])
    for image, found in zip(images, zeroc.detect_all(images, name, model=model), strict=True):
        (instance,) = found.instances
        assert np.array_equal(instance.mask, image > 0)
    others = [image for other, image in LETTERS.items() if other != name]
    assert not any(found.present for found in zeroc.detect_all(others, name, model=model))
    assert zeroc.classify(LETTERS[name], list(LETTERS), model=model).label == name


@both_models
def test_an_instance_itemises_its_energy_and_its_parts(model):
    (instance,) = zeroc.detect(LETTERS["Fshape"], "Fshape", model=model).instances
    assert instance.parts["middle"].pixels.tolist() == [[5, 3], [5, 4], [5, 5]]
    assert list(instance.terms)[2:4] == ["Line(middle)", "perp_edge(top, spine)"] and len(instance.terms) == 6
    assert (
        instance.score == pytest.approx(math.prod(math.exp(-energy) for energy in instance.terms.values()))
        and instance.score > 0.9
    )


@both_models
def test_an_e_is_no_f_but_holds_two(model):
    whole = zeroc.detect(LETTERS["Eshape"], "Fshape", model=model)
    assert not whole.instances and "uncovered" in whole.reason
    assert len(zeroc.detect(LETTERS["Eshape"], "Fshape", model=model, match="part").instances) == 2


@both_models
def test_absence_names_the_failed_term_and_best_gives_the_guess(model):
    found = zeroc.detect(LETTERS["Zshape"], "Cshape", model=model, best=True)
    assert not found.present and found.nearest.failed == ["faces(top, bottom)"] and "faces(top, bottom)" in found.reason
    assert np.array_equal(found.instances[0].mask, LETTERS["Zshape"] > 0)


@pytest.mark.parametrize(
    ("model", "method"), [("exact", "assign"), ("grid", "assign"), ("grid", "joint"), ("shapes", "assign")]
)
@pytest.mark.parametrize("image", [[[0]], [[3] * 5] * 4, [[0, 0, 1]], np.pad(np.ones((4, 5), int), 3)])
def test_blank_tiny_and_solid_grids_hold_nothing(model, method, image):
    found = zeroc.detect(image, "RectE1a", model=model, method=method)
    assert not found.present and not found.instances and found.reason
    assert sum(zeroc.classify(image, "Rect,Eshape", model=model, method=method).scores.values()) < 0.5


@both_models
def test_any_colours_and_background(model):
    black_on_teal = 8 - 8 * np.pad(grid("### #.. ###", 0), ((0, 6), (0, 2)))
    found = zeroc.detect(black_on_teal, "Cshape", model=model)
    assert found.present and found.background == 8 and not found.warnings
    assert zeroc.detect(black_on_teal * 1000 - 7, "Cshape", model=model).present
    tight = grid("##### #.... #.... #.... #####", 0)
    assert zeroc.detect(tight, "Cshape", model=model).present


@both_models
def test_attributes_and_negations(model):
    image = beside(grid("# # # #"), grid("22222"), grid("####"))
    assert len(zeroc.detect(image, concept({"a": ["Line", "not vertical"]}), model=model).instances) == 2
    (pair,) = zeroc.detect(
        image, concept({"a": "Line", "b": ["Line", "vertical"]}, "a,longer,b", "a,not same_color,b"), model=model
    ).instances
    assert len(pair.parts["a"].pixels) == 5


def test_learned_lines_and_relations_agree_with_geometry_on_noise():
    rng = np.random.default_rng(0)
    for _ in range(25):
        image = rng.choice(3, rng.integers(5, 31, 2), p=rng.dirichlet([6, 6, 1]))
        learned, exact = scene_of(image, "grid", 0).having(), scene_of(image, "exact", 0).having()
        assert {c.cells.tobytes() for c in learned.candidates if c.logit >= 0} == {
            c.cells.tobytes() for c in exact.candidates
        }
        ours = zeroc.Scene(learned.model, learned.field, exact.candidates)
        for name in (word.name for word in exact.model.predicates.values() if not word.proposes):
            assert np.array_equal(ours.scores(name) > 0.5, exact.scores(name) > 0.5), name


def test_a_learned_model_never_calls_the_definitions(monkeypatch):
    monkeypatch.setattr(geometry, "find_lines", None)
    for table in (geometry.DEFINITIONS, geometry.RELATIONS, geometry.ATTRIBUTES, BOX_RELATIONS, OUTLINES):
        for name in table:
            monkeypatch.setitem(table, name, None)
    assert all(zeroc.detect(LETTERS["Rect"], "Rect", model=model).present for model in ("grid", "shapes"))


def test_the_largest_grid_and_the_longest_lines():
    image = np.zeros((256, 256), int)
    image[:, 0] = image[0] = image[100, :200] = image[255] = 4
    assert np.array_equal(zeroc.detect(image, "Eshape").instances[0].mask, image > 0)


@both_models
def test_many_objects_and_the_limits_on_a_search(model):
    image = np.tile(grid("#.#.. ###.. #.#.. .....", 0), (7, 6))
    assert len(zeroc.detect(image, "Hshape", model=model, background=0).instances) == 42
    few = zeroc.detect(image, "Hshape", model=model, background=0, max_instances=5)
    assert len(few.instances) == 5 and few.truncated and "--max-instances" in few.warnings[0]
    assert not zeroc.detect(image, "Hshape", model=model, background=0, max_instances=42).truncated
    starved = zeroc.detect(image, "Hshape", model=model, background=0, budget=2)
    assert starved.truncated and "--budget" in starved.warnings[0]


def test_a_batch_and_its_order_change_nothing():
    images = [read_data_recipe("letters").example(5, index).image for index in range(8)]
    together = list(zeroc.detect_all(images[::-1], "Fshape", match="part"))[::-1]
    for image, batched in zip(images, together, strict=True):
        alone = zeroc.detect(image, "Fshape", match="part")
        assert alone.present and pixel_sets(alone) == pixel_sets(batched)
        assert alone.instances[0].score == pytest.approx(batched.instances[0].score, abs=1e-4)


@pytest.mark.parametrize("recipe", ["look-alikes", "nested"])
def test_new_concepts_among_look_alikes_match_the_oracle(recipe):
    generator = read_data_recipe(recipe).showing([], [str(EXTRA)])
    for example in (generator.example(9, index) for index in range(8)):
        ours, true = (
            zeroc.detect(example.image, example.concept, model=model, library=EXTRA, background=0)
            for model in ("grid", "exact")
        )
        assert pixel_sets(ours) == pixel_sets(true)
        assert example.mask is None or any(np.array_equal(instance.mask, example.mask) for instance in ours.instances)


@both_models
def test_nested_results_and_separate_copies(model):
    boxed = concept({"box": "Rect", "letter": "Fshape"}, "letter,inside,box")
    (instance,) = zeroc.detect(BOXED_F, boxed, model=model).instances
    assert np.array_equal(instance.parts["letter"].mask, BOXED_F == 1) and instance.parts["letter"].kind == "Fshape"
    assert (
        len(instance.parts["letter"].parts["middle"].pixels) == 3
        and "ends_on(letter.middle, letter.spine)" in instance.terms
    )
    apart = zeroc.detect(beside(LETTERS["Rect"], LETTERS["Fshape"]), boxed, model=model)
    assert apart.nearest.failed == ["inside(letter, box)"]
    two = concept({"a": "Lshape", "b": "Lshape"})
    assert not zeroc.detect(LETTERS["Cshape"], two, model=model).present
    assert len(zeroc.detect(LETTERS["Rect"], two, model=model).instances) == 1


def test_a_sub_concept_is_matched_once(monkeypatch):
    searched, original = [], Matcher._instances
    monkeypatch.setattr(
        Matcher, "_instances", lambda self, plan, *rest: searched.append(plan.name) or original(self, plan, *rest)
    )
    image = Figures(concepts=("Gallery",), library=(str(EXTRA),), side=(30, 30)).example(0, 0).image
    assert zeroc.detect(image, "Gallery", model="exact", library=EXTRA).present
    assert sorted(searched) == ["BoxedL", "BoxedT", "Gallery", "Lshape", "Rect", "Tshape"]


def fused(outer, inner, letter):
    """Draw two rectangles and an E in one colour, each given as (top, left, height, width)."""
    image = np.zeros((20, 20), int)
    for kind, (top, left, height, width) in zip(("Rect", "Rect", "Eshape"), (outer, inner, letter), strict=True):
        image[top : top + height, left : left + width] |= outline(kind, height, width, np.random.default_rng(0))
    return image


FUSED = {
    "RectE1a": fused((1, 1, 8, 9), (2, 2, 4, 5), (3, 10, 7, 4)),
    "RectE2a": fused((1, 1, 9, 13), (2, 2, 5, 5), (2, 7, 6, 4)),
    "RectE3a": fused((1, 1, 12, 12), (2, 2, 9, 8), (3, 3, 5, 4)),
}


@pytest.mark.parametrize("name", FUSED)
def test_shapes_tells_apart_parts_that_fuse(name):
    for image in poses(FUSED[name])[::3]:
        found = zeroc.classify(image, list(FUSED), model="shapes")
        assert found.label == name and found.detection.present
        assert np.array_equal(found.detection.instances[0].mask, image > 0)


@pytest.mark.parametrize(("side", "pitch"), [(19, 2), (64, 3), (256, 4)])
def test_a_line_is_followed_through_any_number_of_joints(side, pitch):
    comb, lattice = np.zeros((6, side), int), np.zeros((side, side), int)
    comb[1] = comb[1:5, 1:-1:pitch] = lattice[1::pitch] = lattice[:, 1::pitch] = 1
    found = zeroc.detect(comb, "Tshape", match="part", background=0)
    assert len(found.instances) == len(range(1, side - 1, pitch))
    assert zeroc.ask(lattice, "How many lines are there?", background=0).answer == str(2 * len(range(1, side, pitch)))


@given(st.integers(0, 10**6), st.sampled_from(["Ashape", "Rect", "Eshape", "Hshape", "Pishape"]))
def test_a_symmetric_concept_is_found_among_many_lines(seed, name):
    rng = np.random.default_rng(seed)
    others = (LETTERS[each] for each in rng.choice([each for each in LETTERS if each != name], 5))
    image = beside(*(poses(each)[rng.integers(8)] for each in (*others, LETTERS[name])))
    assert len(zeroc.detect(poses(image)[rng.integers(8)], name, model="exact").instances) == 1


@pytest.mark.parametrize("model", ["grid", "exact"])
def test_a_comb_of_twenty_parts_is_found_within_the_budget(model):
    image, teeth = np.zeros((6, 41), int), [f"tooth{n}" for n in range(19)]
    image[1] = image[1:5, 2:-1:2] = 1
    comb = concept(dict.fromkeys(["spine", *teeth], "Line"), *(f"{tooth},ends_on,spine" for tooth in teeth))
    found = zeroc.detect(image, comb, model=model, background=0, budget=5000)
    assert len(found.instances) == 1 and not found.truncated


def test_two_families_of_interchangeable_parts_are_placed_without_trying_their_subsets():
    image = np.zeros((30, 30), int)
    image[1::2] = image[:, 1::2] = 1
    lattice = zeroc.acquire(image, model="exact", background=0).concept
    found = zeroc.detect(image, lattice, model="exact", background=0, budget=1000)
    assert len(lattice.parts) == 30 and len(found.instances) == 1 and not found.truncated


def test_the_shortest_rungs_of_a_dense_ladder_are_lines():
    image = np.zeros((7, 20), int)
    image[[2, 4], 1:19] = image[2:5, [2, 4, 6, 9, 12, 14, 17]] = 1
    assert zeroc.ask(image, "How many lines are there?").answer == "9"


@pytest.mark.parametrize(("guess", "needed"), [(None, False), (lambda on: on - 0.5, True), (lambda on: on + 1, True)])
def test_the_proposer_spares_the_chains_and_they_mend_its_bad_guesses(monkeypatch, guess, needed):
    """One bad proposer leaves each seed as it is, and the other turns on all that it may."""
    runs, real = [], chains.langevin
    monkeypatch.setattr(chains, "langevin", lambda *given, **options: runs.append(1) or real(*given, **options))
    if guess:
        monkeypatch.setattr(Completion, "complete", lambda self, windows, on: (guess(on), None))
    assert zeroc.detect(LETTERS["Eshape"], "Eshape").present and bool(runs) == needed


@pytest.mark.parametrize("shape", [(3, 3), (3, 4), (5, 5), (4, 11), (9, 16)])
def test_a_solid_block_has_no_outline(shape):
    assert not scene_of(np.pad(np.ones(shape, int), 4), "shapes", 0).parts


def test_shapes_reads_an_e_with_bars_of_any_length():
    assert zeroc.detect(grid("####### #...... ###.... #...... #####.."), "Eshape", model="shapes").present


def test_joint_takes_nested_and_negated_concepts_without_proposals(monkeypatch):
    monkeypatch.setattr(LangevinProposer, "propose", None)
    found = zeroc.detect(beside(LETTERS["Cshape"], LETTERS["Zshape"], LETTERS["Zshape"]), "Zshape", method="joint")
    assert [len(instance.pixels) for instance in found.instances] == [7, 7] and min(
        i.pixels[:, 1].min() for i in found.instances
    ) > 8
    boxed = concept({"box": "Rect", "letter": "Fshape"}, "letter,inside,box")
    assert np.array_equal(zeroc.detect(BOXED_F, boxed, method="joint").instances[0].mask, BOXED_F > 0)


def test_classify_prefers_the_concept_that_leaves_least_unexplained():
    found = zeroc.classify(beside(LETTERS["Lshape"], LETTERS["Eshape"]), ["Lshape", "Fshape", "eshape"])
    assert found.label == "Eshape" == max(found.scores, key=found.scores.get) and sum(
        found.scores.values()
    ) == pytest.approx(1)


def test_wrong_arguments_are_refused_before_any_image_is_read():
    for options in ({"match": "all"}, {"method": "magic"}, {"budget": 0}, {"device": "tpu"}, {"library": "absent"}):
        with pytest.raises(zeroc.UsageError):
            zeroc.detect_all([], "Rect", **options)
    with pytest.raises(zeroc.InputError, match="detect_all"):
        zeroc.detect(np.zeros((2, 5, 5), int), "Rect")


@pytest.mark.parametrize(("side", "spacing"), [(9, 2), (10, 3), (30, 4), (30, 6)])
def test_a_line_may_have_up_to_eight_crossings(side, spacing):
    lattice = np.zeros((side, side), int)
    lattice[1::spacing] = lattice[:, 1::spacing] = 1
    ours, true = (zeroc.detect(lattice, "Line", model=model, match="part", background=0) for model in ("grid", "exact"))
    assert len(true.instances) >= 6 and pixel_sets(ours) == pixel_sets(true)
