import numpy as np
import pytest
from drawings import BOXED_F, EXTRA, LETTERS, beside, grid, poses
from hypothesis import given
from hypothesis import strategies as st

import zeroc
from zeroc.data.grids.figures import Figures
from zeroc.experiments.trials import distinct_figures


def relations(acquisition):
    return [" ".join(map(str, edge)) for edge in acquisition.concept.relations]


@pytest.mark.parametrize("name", LETTERS)
def test_an_acquired_letter_matches_its_poses_and_no_other_letter(name):
    concept = zeroc.acquire(LETTERS[name]).concept
    assert len(concept.parts) == len(zeroc.load_concept(name).parts)
    stretched = np.repeat(LETTERS[name], np.where(LETTERS[name].any(1), 1, 2), 0)
    assert all(found.present for found in zeroc.detect_all(poses(stretched), concept, model="exact"))
    assert [other for other, image in LETTERS.items() if zeroc.detect(image, concept, model="exact").present] == [name]


def test_the_file_is_readable_with_joints_first_and_needed_negations():
    assert relations(zeroc.acquire(LETTERS["Fshape"])) == [
        "arm perp_edge spine",
        "stem ends_on spine",
        "arm faces stem",
    ]
    assert relations(zeroc.acquire(LETTERS["Zshape"]))[-1] == "arm1 not faces arm2"
    open_box = zeroc.acquire(grid("###.. #.... #...# #...# #####")).concept
    assert not zeroc.detect(LETTERS["Rect"], open_box).present


@given(st.integers(0, 10**6))
def test_a_random_figure_is_told_from_others_in_any_pose(seed):
    rng, scene = np.random.default_rng(seed), Figures(side=(24, 24), size=(5, 14))
    own, other = distinct_figures(rng, 2, (4, 4) if seed % 2 else (3, 7))
    shown, again, rival = (
        scene.compose(rng, "", (), [lambda each=each: scene.posed(rng, each)]).image for each in (own, own, other)
    )
    concept = zeroc.acquire(shown, model="exact").concept
    assert [found.present for found in zeroc.detect_all([again, rival], concept, model="exact")] == [True, False]


@pytest.mark.parametrize("method", ["assign", "joint"])
@pytest.mark.parametrize("name", ["Eshape", "Fshape", "Ashape"])
def test_listed_relations_give_the_papers_complete_graphs(name, method):
    found = zeroc.acquire(LETTERS[name], relations="parallel,perp_mid,perp_edge", method=method)
    assert zeroc.diff(found.concept, EXTRA / f"Paper{name}.yaml").isomorphic


def test_several_demonstrations_drop_what_is_accidental():
    same_side, other_side = LETTERS["Fshape"], grid("..### ..#.. ###.. ..#..")
    assert "arm faces stem" in relations(zeroc.acquire([same_side, np.rot90(same_side)]))
    either = zeroc.acquire([same_side, other_side])
    assert relations(either) == ["arm perp_edge spine", "stem ends_on spine", "arm parallel stem"]
    cluttered = zeroc.acquire([beside(same_side, LETTERS["Plus"]), beside(LETTERS["Rect"], same_side)])
    assert zeroc.diff(cluttered.concept, "Fshape").isomorphic


def test_a_mask_picks_one_object():
    image = beside(LETTERS["Eshape"], 2 * LETTERS["Tshape"])
    for mask in (image == 2, np.argwhere(image == 2).tolist(), [3, 14]):
        assert zeroc.diff(zeroc.acquire(image, mask=mask).concept, "Tshape").isomorphic
    for mask, cause in (([0, 0], "only background"), ([[99, 0]], "does not fit")):
        with pytest.raises(zeroc.InputError, match=cause):
            zeroc.acquire(image, mask=mask)


def test_runners_up_and_unexplained_cells_are_reported():
    found = zeroc.acquire(beside(LETTERS["Fshape"], grid("2")), model="contrastive")
    assert "1 of 2 objects are left out" in found.warnings[0]
    assert found.unexplained.pixels.tolist() == [[3, 13]]
    assert [len(concept.parts) for concept, _ in found.runners_up] == [2, 2] and found.cost < found.runners_up[0][1]
    assert "--match part" in zeroc.acquire(grid("#.. ##. #.. #.. ###"), model="contrastive").warnings[0]


def test_what_lines_cannot_explain_is_described_with_objects():
    found = zeroc.acquire(beside(LETTERS["Fshape"], grid("2")))
    assert found.concept.to_dict()["parts"]["object"] == ["object", "pixel"] and len(found.concept.parts) == 4
    assert not found.warnings and not len(found.unexplained.pixels)


@pytest.mark.parametrize(("image", "cause"), [([[0, 0], [0, 0]], "blank"), (grid("## ##"), "no Line")])
def test_an_image_with_nothing_to_acquire_is_an_error(image, cause):
    with pytest.raises(zeroc.InputError, match=cause):
        zeroc.acquire(image, model="contrastive")


def test_reuse_is_shorter_and_both_forms_keep_the_arrangement():
    flat, short = zeroc.acquire(BOXED_F), zeroc.acquire(BOXED_F, reuse=True)
    assert len(flat.concept.parts) == 7 and relations(short) == ["fshape inside rect"]
    for concept in (flat.concept, short.concept):
        assert zeroc.detect(np.rot90(BOXED_F), concept).present
        assert not zeroc.detect(beside(LETTERS["Rect"], LETTERS["Fshape"]), concept).present
    assert len(zeroc.acquire(LETTERS["Fshape"], reuse=True, name="Fshape").concept.parts) == 3


def test_shapes_acquires_with_its_own_primitives():
    image = grid("######## #......# #.####.# #.#..#.# #.####.# #......# ########", 5)
    assert relations(zeroc.acquire(image, model="shapes")) == ["inner_rect inside outer_rect"]
