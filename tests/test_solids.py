"""Figures in space: the stage, the finder, and render3d on scenes that it has never seen."""

from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
import pytorch_lightning as pl
import torch
from drawings import LETTERS
from PIL import Image
from rankings import reweighted
from safetensors.torch import load_file

import zeroc
from zeroc.core.media import Image as Picture
from zeroc.data.solids.bodies import KNOB, SweptBody
from zeroc.data.solids.figures import SolidFigures
from zeroc.data.strokes.doodles import Doodles, Subject, lines
from zeroc.domains.solids import domain, figures
from zeroc.domains.solids.finder import Sight, SolidFinder
from zeroc.domains.solids.windows import StagedPicture, window_of
from zeroc.domains.strokes.tracing.traces import resampled
from zeroc.experiments.metrics import iou
from zeroc.training.recipe import read_recipe
from zeroc.training.run import train

pytest.importorskip("mitsuba")
SIX = ("Eshape", "Fshape", "Ashape", "Hshape", "Cshape", "Rect")
FIGURES = {
    "Eshape": [*lines(0.7, 0, 1j, 0.7 + 1j), *lines(0.5j, 0.6 + 0.5j)],
    "Fshape": [*lines(0.7, 0, 1j), *lines(0.5j, 0.6 + 0.5j)],
    "Hshape": [*lines(0, 1j), *lines(0.8, 0.8 + 1j), *lines(0.5j, 0.8 + 0.5j)],
    "Cshape": lines(0.7, 0, 1j, 0.7 + 1j),
    "Rect": lines(0, 0.8, 0.8 + 1j, 1j, 0),
}
PLAIN = {"poses": (1, 0, 0), "textured": 0, "dull": 0, "round": 0, "tilt": (25, 40), "thickness": (0.1, 0.1)}


def staged(name, seed=0, **options):
    return SolidFigures(**PLAIN | options).staged(Subject(name, FIGURES[name]), np.random.default_rng(seed))


def found_share(**options):
    """Return the share of the five figures that are present in their own pictures, with good masks."""
    shown = [staged(name, seed, **options) for seed, name in enumerate(FIGURES)]
    found = [zeroc.detect(each.image, each.concept, model="render3d").instances for each in shown]
    return np.mean(
        [len(own) == 1 and iou(own[0].mask, each.mask) > 0.85 for own, each in zip(found, shown, strict=True)]
    )


def test_a_body_seen_face_on_has_the_mask_of_its_bars_and_both_own_their_joint():
    stage = SolidFigures(**PLAIN | {"tilt": (0, 0), "azimuth": (0, 0), "roll": (0, 0), "distance": (900, 900)})
    stage = stage.model_copy(update={"margin": (1, 1), "size": (48, 48)})
    shot = stage.shoot(np.random.default_rng(0), [SweptBody(lines(10 - 10j, -10 - 10j, -10 + 10j), 4, 4, False, 0)])
    top, side = np.zeros((2, 48, 48), bool)
    top[:8], side[:, :8] = True, True
    assert np.array_equal(shot.parts[0].mask, top) and np.array_equal(shot.parts[1].mask, side)
    assert np.allclose(shot.notes["lines"][0], [[43.5, 3.5], [3.5, 3.5]], atol=0.05)


@pytest.mark.parametrize("tilt", [0, 30, 60])
def test_the_slant_is_that_of_the_camera_and_undoes_it(tilt):
    shot = staged("Cshape", tilt=(tilt, tilt), distance=(500, 500))
    slant, corners = complex(*shot.notes["slants"][0]), np.array(shot.notes["lines"]) @ [1, 1j]
    assert abs(slant) == pytest.approx(np.tan(np.radians(tilt / 2)) ** 2, abs=0.005)
    arm, spine, _ = np.diff(domain._face_on(corners, slant))[:, 0]
    assert abs(np.angle(arm / spine)) == pytest.approx(np.pi / 2, abs=0.01) and abs(arm / spine) == pytest.approx(
        0.7, 0.01
    )
    assert np.allclose(domain._aslant(domain._face_on(corners, slant), slant), corners)


def test_training_shows_no_figure_of_three_strokes_and_no_end_on_another_figure():
    data, pairs = read_recipe("render3d").data.model_copy(update={"size": (8, 8), "parted": 0.0}), 0
    for index in range(60):
        example = data.example(0, index, 1)
        numbers = [
            n for n, part in enumerate(example.parts) if part.primitive != KNOB and part.figure < example.notes["flat"]
        ]
        sizes = np.bincount([example.parts[n].figure for n in numbers])
        assert sizes.max() <= 2
        pairs, tables = pairs + (sizes == 2).sum(), data.tables(example)
        for a, b in combinations(numbers, 2):
            if example.parts[a].figure != example.parts[b].figure:
                assert not any(tables[word][pair] > 0 for word in ("meets", "ends_on") for pair in ((a, b), (b, a)))
    assert pairs > 100


def test_a_window_labels_the_line_behind_a_pole_and_mirrors_its_slant():
    render = StagedPicture.of(staged("Eshape", 3, occluded=1, size=(96, 96)))
    assert len(render.hidden) and set(render.hidden[:, 0]) == {1}
    windows = [window_of(render, np.random.default_rng(seed)) for seed in range(40)]
    assert any(
        ((each.maps[..., 2] > 200) & (each.maps[..., 1] < 50) & (each.maps[..., 0] > 200)).any() for each in windows
    )
    assert {
        round(each.slant.imag / render.slants[1].imag) for each in windows if abs(each.slant) == abs(render.slants[1])
    } == {1, -1}
    assert all(not each.maps[..., 1:3].any() for each in windows if each.colour is None)


@pytest.mark.parametrize(
    "options",
    [{}, {"textured": 1}, {"poses": (0, 1, 0)}, {"round": 1}, {"dull": 1}, {"clutter": 0.6}, {"poses": (0, 0, 1)}],
    ids=str,
)
def test_figures_are_found_on_any_stage_without_their_shadows(options):
    assert found_share(**options) >= 0.8


def test_fat_bars_that_cross_are_two_whole_lines():
    plus = Subject("Plus", [*lines(0.4j, 1 + 0.4j), *lines(0.4, 0.4 + 1j)])
    stage = SolidFigures(**PLAIN | {"thickness": (0.17, 0.17), "poses": (0, 0, 1)})
    shown = [stage.staged(plus, np.random.default_rng(seed)).image for seed in range(8)]
    assert sum(each.present for each in zeroc.detect_all(shown, "Plus", model="render3d")) >= 7


def test_crowded_bars_from_a_low_camera_are_traced_on_their_tops_and_enlarging_is_why(monkeypatch):
    comb = [*lines(0, 8), *(bar for x in (0, 2, 4, 8) for bar in lines(x, x + 6j))]
    body = SweptBody([each._replace(path=4 * (each.path - 4 - 3j)) for each in comb], 4.4, 5, False, 0)
    low = {"poses": (0, 0, 1), "black": 1, "size": (112, 112), "tilt": (53, 53), "azimuth": (35, 45)}
    shown = [SolidFigures(**PLAIN | low).shoot(np.random.default_rng(seed), [body]) for seed in range(5)]

    def astray(example):
        cells = zeroc.scene(example.image, model="render3d").field.cells.position @ [1j, 1]
        true = np.concatenate([resampled(np.array(line) @ [1, 1j], 80) for line in example.notes["lines"]])
        return np.abs(cells[:, None] - true).min(1).mean()

    enlarged = np.mean(list(map(astray, shown)))
    monkeypatch.setattr(figures, "_ENLARGED", ())
    assert enlarged < 0.8 * np.mean(list(map(astray, shown)))


@pytest.mark.parametrize(("chance", "share", "kept"), [(0.7, 1, True), (0.6, 1, False), (0.9, 0.6, False)])
def test_a_larger_look_is_kept_only_if_its_line_is_sharp_and_whole(chance, share, kept):
    def bar(side, chance, share):
        own, line = np.zeros((2, side, side), np.float32)
        middle, end = side // 2, round(share * side)
        own[round(0.4 * side) : round(0.6 * side), :end] = 1
        line[middle - 1 : middle + 1, :end] = chance
        return Sight(own, own, line, 0j * own, np.ones_like(own))

    framed = bar(50, 0.7, 1)
    figure = figures.Body((0, 0, 50, 50), framed.line, framed.own, 0j, 1.0)
    finder = SimpleNamespace(look=lambda picture, *_, **__: bar(len(picture), chance, share))
    found = figures._enlarged(finder, Image.new("RGB", (50, 50)), figure, np.zeros(3))
    assert len(found.line) == (95 if kept else 50)


def test_an_untrained_finder_finds_no_such_figure():
    """Nothing but the network tells a figure from its floor."""
    torch.manual_seed(0)
    shown, model = staged("Eshape"), zeroc.load_model("render3d")
    field = model.domain.seeing(SolidFinder()).encode(Picture("", shown.image))
    assert not zeroc.detect(model.scenes([field])[0], "Eshape").present
    assert zeroc.detect(shown.image, "Eshape", model=model).present


def test_an_e_before_gravel_is_present_and_the_gravel_is_no_part():
    shown, rng = staged("Eshape", poses=(0, 0, 1), size=(240, 240)), np.random.default_rng(0)
    gravel = np.asarray(Image.fromarray(rng.integers(20, 235, (90, 90), np.uint8)).resize((240, 240)))
    scene = zeroc.scene(np.where(shown.mask[..., None], shown.image, gravel[..., None]), model="render3d")
    assert len(scene.parts) == 4 and zeroc.detect(scene, "Eshape").present


def behind_a_pole(name, ends=(-3 - 34j, 3 + 34j)):
    """Hold a pole of another colour in front of a figure: by default, across the whole of it."""
    stage, rng = (
        SolidFigures(**PLAIN | {"azimuth": (0, 0), "tilt": (15, 15), "margin": (1.1, 1.1)}),
        np.random.default_rng(1),
    )
    pole = SweptBody(lines(*ends), 3, 3, True, 1)
    pole.frame[0, 2] = 9
    figure = [each._replace(path=40 * (each.path - 0.35 - 0.5j)) for each in FIGURES[name]]
    return stage.shoot(rng, [SweptBody(figure, 4, 4, False, 0), pole])


@pytest.mark.parametrize("name", FIGURES)
def test_a_line_that_passes_behind_a_pole_is_one_line_and_crosses_nothing(name):
    shown = behind_a_pole(name)
    scene = zeroc.scene(shown.image, model="render3d")
    assert len(scene.parts) == len(FIGURES[name]) + 1 and scene.scores("crosses").max() < 0.5
    (instance,) = zeroc.detect(scene, name).instances
    assert (instance.mask & shown.parts[-1].mask).sum() < 0.05 * shown.parts[-1].mask.sum()
    assert zeroc.classify(scene, SIX).label == name


def test_a_figure_need_not_explain_the_pole_and_pays_for_a_joint_with_it():
    """This pole lies where an E has its third arm, so that only its price tells against the E."""
    scene = zeroc.scene(behind_a_pole("Fshape", (-14 + 21j, 15 + 21j)).image, model="render3d")
    found, free, owed = (
        zeroc.classify(reweighted(scene, **weights), ["Fshape", "Eshape"])
        for weights in ({}, {"bridging": 0.0}, {"bridging": 0.0, "unexplained": 8.0})
    )
    assert (found.label, free.label) == ("Fshape", "Eshape")
    assert found.scores["Eshape"] < 0.3 * owed.scores["Eshape"] and free.scores["Eshape"] < owed.scores["Eshape"]


def test_a_pole_that_crosses_a_figure_is_no_part_of_its_nearest_match_unless_all_ink_is_owed():
    shown = behind_a_pole("Fshape")
    scene, pole = zeroc.scene(shown.image, model="render3d"), shown.parts[-1].mask
    usual, owed = (
        zeroc.detect(each, "Eshape", best=True).instances[0].mask[pole].mean()
        for each in (scene, reweighted(scene, bridging=0.0, unexplained=8.0))
    )
    assert usual < 0.05 and owed > 0.8


def test_a_corner_is_square_in_space_though_not_in_the_picture_and_unfolding_is_why(monkeypatch):
    low = {"tilt": (56, 56), "azimuth": (45, 45), "distance": (6, 6), "thickness": (0.13, 0.13), "depth": (1, 1)}
    shown = [staged("Rect", seed, **low) for seed in range(4)]
    sides = np.diff(np.array(shown[0].notes["lines"]) @ [1, 1j])[:, 0]
    assert abs(abs(np.degrees(np.angle(sides[0] / sides[1]))) - 90) > 28

    def present():
        return sum(zeroc.detect(each.image, "Rect", model="render3d").present for each in shown)

    assert present() >= 3
    seen = SolidFinder.look
    monkeypatch.setattr(SolidFinder, "look", lambda *a, **k: (s := seen(*a, **k))._replace(slant=0 * s.slant))
    assert present() <= 1


@pytest.mark.parametrize("name", ["Triangle", "Lollipop", "Arrow", "Dome"])
def test_a_concept_crosses_from_one_drawing_to_wire_and_back(name):
    names, rng = ["Triangle", "Lollipop", "Arrow", "Dome", "Wheel"], np.random.default_rng(2)
    hand, wire = (
        Doodles(untidy=(0.2, 0.2), side=(140, 140)),
        SolidFigures(**PLAIN | {"round": 1, "thickness": (0.04, 0.04), "tilt": (10, 25)}),
    )
    drawings, renders = ({each: source.show(each, rng).image for each in names} for source in (hand, wire))
    for images, model, others, other in (
        (drawings, "sketch", renders, "render3d"),
        (renders, "render3d", drawings, "sketch"),
    ):
        graphs = [zeroc.acquire(image, name=each, model=model).concept for each, image in images.items()]
        assert zeroc.classify(others[name], graphs, model=other).label == name


def test_a_nested_concept_arrives_nested():
    rng, boxed = np.random.default_rng(0), np.pad(np.pad(LETTERS["Fshape"], 1), 1, constant_values=2)
    concept = zeroc.acquire(np.pad(boxed, 1), reuse=True, background=0).concept
    inner = [each._replace(path=0.4 * each.path + 0.25 + 0.3j) for each in FIGURES["Fshape"]]
    stage = SolidFigures(**PLAIN | {"thickness": (0.04, 0.04), "margin": (1.2, 1.2)})
    shown = stage.staged(Subject("", FIGURES["Rect"] + inner, upright=True), rng)
    (instance,) = zeroc.detect(shown.image, concept, model="render3d").instances
    assert sorted((part.kind, len(part.parts)) for part in instance.parts.values()) == [("Fshape", 3), ("Rect", 4)]


def test_a_large_picture_gives_masks_in_its_own_pixels_and_one_object_can_be_picked():
    shown = staged("Eshape")
    large = np.asarray(Image.fromarray(shown.image).resize((2400, 1800)))
    (instance,) = zeroc.detect(large, "Eshape", model="render3d").instances
    assert iou(instance.mask, np.asarray(Image.fromarray(shown.mask).resize((2400, 1800)))) > 0.85
    behind = behind_a_pole("Hshape")
    point = np.argwhere(behind.parts[0].mask).mean(0, keepdims=True).round().astype(int)
    assert len(zeroc.acquire(behind.image, mask=point, model="render3d").concept.parts) == 3


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 3), (50, 70)])
def test_a_picture_of_nothing_has_no_parts(shape):
    assert not zeroc.scene(np.full((*shape, 3), 120, np.uint8), model="render3d").parts


def test_both_stages_resume_to_the_same_weights_and_a_taught_word_shares_the_finder(tmp_path):
    class Stop(pl.Callback):
        def on_train_batch_start(self, trainer, *_):
            if trainer.global_step == 3:
                raise InterruptedError

    tiny = {"like": "render3d", "base": "render3d", "steps": 2, "batch": 2, "examples": 2, "validation": 2}
    recipe = read_recipe(tiny | {"checkpoint_every": 2, "finding": {"examples": 2, "batch": 2, "length": 2}})
    train(recipe, tmp_path / "whole", device="cpu", progress=False)
    with pytest.raises(InterruptedError):
        train(recipe, tmp_path / "broken", device="cpu", progress=False, callbacks=(Stop(),))
    train(recipe, tmp_path / "broken", resume=True, device="cpu", progress=False)
    whole, broken = (load_file(tmp_path / name / "weights.safetensors") for name in ("whole", "broken"))
    base = zeroc.load_model("render3d").networks.state_dict()
    assert all(torch.equal(whole[name], broken[name]) for name in whole)
    assert not any(torch.equal(whole[name], base[name]) for name in ("finder.maps.weight", "primitive.flaw.weight"))

    shown = [staged("Cshape", seed, size=(96, 96)) for seed in range(5)]
    examples = [{"image": each.image, "mask": each.mask} for each in shown]
    zeroc.learn("Staple", examples, "render3d", output=tmp_path / "more", steps=2, progress=False)
    assert not [
        name for name in load_file(tmp_path / "more/weights.safetensors") if "taught" in name and "finder" in name
    ]
    assert zeroc.detect(shown[0].image, "Cshape", model=tmp_path / "more").present


def test_a_recipe_like_render3d_is_checked(tmp_path):
    assert read_recipe({"like": "render3d", "steps": 10}).finder_steps < 50
    with pytest.raises(zeroc.UsageError, match="stepz"):
        read_recipe({"like": "render3d", "stepz": 10})
    with pytest.raises(zeroc.UsageError, match="base: grid has another architecture"):
        train(read_recipe({"like": "render3d", "base": "grid"}), tmp_path)
