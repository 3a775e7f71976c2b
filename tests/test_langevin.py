"""``--method langevin``: every instance, from noise, by the energies alone."""

import copy

import numpy as np
import pytest
import torch
from drawings import BOXED_F, LETTERS, ROOT, beside, grid, pixel_sets, plan_of, poses, scene_of

import zeroc
from zeroc.io.recipes import read_data_recipe
from zeroc.match.sites import pieces_of, windows_of
from zeroc.propose.model import LearnedModel


def sampled(image, concept, **options):
    return zeroc.detect(image, concept, method="langevin", background=0, device="cpu", **options)


def true(image, concept, **options):
    return zeroc.detect(image, concept, model="exact", background=0, **options)


def shuffled(name):
    """Return a model whose energies have their weights in a random order. Its proposer is as it was."""
    model, generator = zeroc.load_model(name, "cpu"), torch.Generator().manual_seed(0)
    networks = copy.deepcopy(model.networks)
    for energy in set(networks.apart()) - {networks.proposer, getattr(networks, "encoder", None)}:
        for weight in energy.parameters():
            weight.copy_(weight.flatten()[torch.randperm(weight.numel(), generator=generator)].view_as(weight))
    return LearnedModel(model.manifest, networks)


def test_generated_letters_are_found_exactly_and_absent_ones_are_not():
    letters = read_data_recipe("letters")
    for index, concept in enumerate(("Eshape", "Fshape", "Ashape") * 2):
        image = letters.showing([concept if index < 4 else "Eshape"], []).example(0, index, 1).image
        found = sampled(image, concept)
        assert found.present == (index < 4) and pixel_sets(found) == pixel_sets(true(image, concept))


def test_the_lowest_of_samples_default_chains_is_the_letter_among_distractors():
    example = read_data_recipe("letters").showing(["Eshape"], []).example(0, 0, 1)
    run = zeroc.compose("Eshape", example.image, "grid", device="cpu").sample()
    assert np.array_equal((run.masks[run.lowest] > 0.5).any(0), example.mask)


def test_every_instance_is_found_up_to_the_limit():
    image = beside(*poses(LETTERS["Fshape"])[:5], LETTERS["Eshape"])
    found = sampled(image, "Fshape")
    assert len(found.instances) == 5 and pixel_sets(found) == pixel_sets(true(image, "Fshape")) and not found.truncated
    assert sampled(image, "Fshape", max_instances=2).truncated


def test_every_instance_within_one_object_is_found():
    found = sampled(LETTERS["Rect"], "Lshape", match="part")
    assert len(found.instances) == 4 and pixel_sets(found) == pixel_sets(true(LETTERS["Rect"], "Lshape", match="part"))


def test_a_graph_on_several_objects_is_found_among_others():
    concept = {"parts": {"box": "Rect", "letter": "Fshape"}, "relations": [["letter", "inside", "box"]]}
    image = beside(BOXED_F, LETTERS["Fshape"])
    found = sampled(image, concept)
    assert len(found.instances) == 1 and pixel_sets(found) == pixel_sets(true(image, concept))


@pytest.mark.parametrize(("model", "least"), [("grid", 3), ("contrastive", 3)])
def test_the_answers_collapse_when_the_energys_weights_are_shuffled(model, least):
    """Not even the nearest match has the letter's strokes, so no other step than the slope finds them."""

    def right(model):
        count = 0
        for concept in ("Eshape", "Fshape", "Ashape"):
            best = sampled(LETTERS[concept], concept, model=model, best=True).instances[0]
            strokes = true(LETTERS[concept], concept).instances[0].parts.values()
            count += {part.mask.tobytes() for part in best.parts.values()} == {part.mask.tobytes() for part in strokes}
        return count

    assert right(model) >= least and right(shuffled(model)) == 0


def test_the_proposer_has_no_say():
    model = zeroc.load_model("grid", "cpu")
    networks = copy.deepcopy(model.networks)
    for weight in networks.proposer.parameters():
        weight.fill_(torch.nan)
    usual = sampled(LETTERS["Eshape"], "Eshape")
    without = sampled(LETTERS["Eshape"], "Eshape", model=LearnedModel(model.manifest, networks))
    assert without.present and np.array_equal(without.trace.states, usual.trace.states)


def test_an_image_whose_model_lacks_a_word_fails_alone():
    images = [LETTERS["Lshape"], ROOT / "tests/fixtures/golden/drawing.png"]
    found, failed = zeroc.detect_all(images, {"parts": {"a": ["object", "largest"]}})
    assert found.present and isinstance(failed, zeroc.Failure)


def test_an_answer_does_not_depend_on_the_batch():
    images = [LETTERS["Tshape"], LETTERS["Lshape"]]
    _, second = zeroc.detect_all(images, "Tshape", method="langevin", background=0, device="cpu")
    assert second.nearest.terms == sampled(images[1], "Tshape").nearest.terms


def test_pieces_are_what_joints_hold_together():
    concept = {
        "parts": {"bar": "Line", "framed": "RectE2a", "lone": "Line", "letter": "Lshape"},
        "relations": [["bar", "not ends_on", "lone"], ["bar", "parallel", "lone"], ["letter", "above", "bar"]],
    }
    plan = plan_of(zeroc.Concept.from_dict(concept))
    pieces = pieces_of(plan)
    assert [piece.plan.size for piece in pieces] == [1, 4, 4, 4, 1, 2]
    assert [part for piece in pieces for part in piece.parts] == list(range(plan.size))


def test_objects_that_nearly_touch_are_also_one_window():
    cells = scene_of(grid("###.###......###"), background=0).having().field.cells
    assert windows_of(cells, 0) == [{0}, {1}, {2}]
    assert windows_of(cells, 4) == [{0}, {1}, {2}, {0, 1}]


def test_a_small_budget_is_reported_and_a_figure_shows_a_chain_that_found_the_instance():
    image = beside(LETTERS["Tshape"], LETTERS["Lshape"])
    assert sampled(image, "Lshape", budget=12).truncated
    trace = sampled(image, "Lshape").trace
    shown = np.append(trace.states[-1].max(0) > 0.5, False)[trace.owner]
    assert np.array_equal(shown, true(image, "Lshape").instances[0].mask)
