"""Smooth energies, their composition, and the paper's inference."""

import numpy as np
import pytest
import torch
from drawings import BOXED_F, LETTERS, ROOT, beside, grid
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

import zeroc
from zeroc.experiments.energies import has_slope
from zeroc.propose.chains import LangevinProposer

TAUGHT, ARROWS = ROOT / "tests/fixtures/format1/taught", ROOT / "docs/examples/arrows.txt"
BUSY = beside(LETTERS["Fshape"], 2 * LETTERS["Tshape"])


def concept(parts, *relations):
    return zeroc.Concept.from_dict({"parts": parts, "relations": list(relations)})


BOXED = concept(
    {"box": "Rect", "letter": "Fshape", "mark": ["Line", "not vertical"]},
    ["letter", "inside", "box"],
    ["mark", "not same_color", "box"],
)
HEAD = concept({"a": "Line", "b": "Diagonal"}, ["b", "touches", "a"])


def composed(what, image=BUSY, model="contrastive"):
    return zeroc.compose(what, image, model=model, device="cpu")


def noise(energy, chains, seed):
    return torch.rand(chains, len(energy.parts), *energy.field.shape, generator=torch.Generator().manual_seed(seed))


@settings(max_examples=6)
@given(st.integers(0, 10**6), st.sampled_from(["Fshape", BOXED]))
@pytest.mark.parametrize("model", ["contrastive", "grid", "shapes"])
def test_the_gradient_is_the_slope_of_the_value_along_a_whole_path(model, seed, what):
    what = "RectE2a" if model == "shapes" else what
    energy = composed(what, BUSY if what == "Fshape" else BOXED_F, model)
    start, end = noise(energy, 2, seed) ** torch.tensor([1.0, 4])[:, None, None, None]
    path = start.lerp(end, torch.linspace(0, 1, 129)[:, None, None, None]).requires_grad_()
    values = energy(path)
    slopes = (torch.autograd.grad(values.sum(), path)[0] * (end - start)).sum((1, 2, 3))
    integral, scale = torch.cumulative_trapezoid(slopes, dx=1 / 128), slopes.abs().mean()
    assert (integral - (values[1:] - values[0])).abs().max() < 0.03 * scale


def test_a_lines_energy_falls_from_a_stub_to_the_whole_where_format_1s_does_not():
    image = grid("########## ...#...... ...#...... ...#......")
    lines = [part.pixels for part in zeroc.scene(image, "exact").parts if part.kind == "Line"]
    assert all(has_slope(composed("Line", image, model), own) for own in lines for model in ("contrastive", "grid"))
    with pytest.warns(UserWarning, match="format 1 heads"):
        assert not has_slope(zeroc.compose("Line", image, model=TAUGHT), lines[0])


def test_the_terms_are_an_instances_and_add_up():
    energy = composed(BOXED, BOXED_F)
    masks = noise(energy, 3, 0)
    terms = energy.terms(masks)
    assert energy.parts[0].startswith("box.") and energy.parts[-1] == "mark" and len(energy.parts) == 8
    assert list(terms) == [*zeroc.detect(BOXED_F, BOXED, model="exact").nearest.terms, "overlap"]
    assert torch.allclose(sum(terms.values()), energy(masks), atol=1e-4)
    assert torch.allclose(energy(masks[1:]), energy(masks)[1:], atol=1e-4)


def test_the_order_of_the_parts_changes_no_energy():
    one, other = (
        composed(concept(dict.fromkeys(names, "Line"), ["a", "ends_on", "b"], ["c", "not faces", "b"]))
        for names in ("abc", "cab")
    )
    masks = noise(one, 2, 0)
    assert torch.allclose(one(masks), other(masks[:, [2, 0, 1]]), atol=1e-4)


def test_a_scenes_score_is_the_composed_term_calibrated():
    scene = zeroc.scene(BUSY, "contrastive", device="cpu")
    masks = torch.tensor(np.array([[a.mask, b.mask] for a in scene.parts for b in scene.parts]))
    energy = zeroc.compose(concept({"a": "Line", "b": "Line"}, ["a", "ends_on", "b"]), scene)
    logits = scene.model.manifest.logits(["ends_on"], energy.terms(masks)["ends_on(a, b)"].numpy()[:, None])
    apart = ~np.eye(len(scene.parts), dtype=bool)
    assert np.allclose(expit(logits).reshape(apart.shape)[apart], scene.scores("ends_on")[apart], atol=1e-4)


@pytest.mark.parametrize(("word", "wanted"), [("perp_edge", 0), ("ends_on", 1)])
@pytest.mark.parametrize("model", ["contrastive", "grid"])
def test_a_relation_steers_a_chain_that_would_otherwise_go_elsewhere(model, word, wanted):
    image = grid("####.#######2 #............ ####......... #............ #............")
    lines = [part.mask for part in zeroc.scene(image, "exact").parts if part.kind == "Line"]
    spine, arms = lines[-1], [lines[0], lines[2]]
    shares = []
    for relations in ([["arm", word, "spine"]], []):
        energy = composed(concept({"spine": "Line", "arm": "Line"}, *relations), image, model)
        start = noise(energy, 32, 0)
        start[:, 0] = torch.tensor(spine)
        run = energy.sample(start=start, hold=["spine"])
        assert torch.equal(run.masks[:, 0], start[:, 0]) and run.energies[-1].mean() < run.energies[0].mean()
        shares.append(((run.masks[:, 1] > 0.5).numpy() == arms[wanted]).all((1, 2)).mean())
    assert shares[0] > shares[1] + 0.3


def test_a_run_repeats_and_reports_its_own_energies(tmp_path):
    energy = composed("Lshape")
    one, again, other = (energy.sample(chains=3, steps=5, seed=seed) for seed in (0, 0, 1))
    assert one.masks.shape == (3, 2, *BUSY.shape) and one.energies.shape == (6, 3)
    assert torch.equal(one.masks, again.masks) and not torch.equal(one.masks, other.masks)
    assert (
        torch.allclose(energy(one.masks), one.energies[-1], atol=1e-4) and not one.masks.numpy()[..., BUSY == 0].any()
    )
    assert len(zeroc.draw(one, tmp_path / "run.png").axes) == len(one.trace().steps) + 1


def test_langevin_uses_no_candidate_and_takes_negation(monkeypatch, cli):
    monkeypatch.setattr(LangevinProposer, "propose", None)
    options = {"model": "contrastive", "method": "langevin"}
    image = beside(LETTERS["Cshape"], 2 * LETTERS["Zshape"])
    for colour, name in enumerate(("Cshape", "Zshape"), 1):
        assert np.array_equal(zeroc.detect(image, name, **options).instances[0].mask, image == colour)
    assert zeroc.classify(LETTERS["Tshape"], "Lshape,Tshape", **options).label == "Tshape"
    assert zeroc.diff(zeroc.acquire(LETTERS["Lshape"], **options).concept, "Lshape").isomorphic
    assert not zeroc.detect(np.zeros((3, 3), int), "Lshape", **options).present
    assert zeroc.detect(image, "Hshape", budget=64, **options).truncated
    np.save("l.npy", LETTERS["Lshape"])
    run = cli("detect", "Lshape", "l.npy", "--method", "langevin", "--figure", "l.png", "--model", TAUGHT)
    assert run.code == 0 and "format 1 heads" in run.err


def test_taught_words_are_composed_and_sampled():
    found = zeroc.detect(ARROWS, HEAD, model=TAUGHT, match="part", method="joint")
    true = zeroc.detect(ARROWS, HEAD, model=TAUGHT, match="part")
    assert found.present and {each.pixels.tobytes() for each in found.instances} <= {
        each.pixels.tobytes() for each in true.instances
    }
    with pytest.warns(UserWarning, match="format 1 heads"):
        energy = zeroc.compose(HEAD, ARROWS, model=TAUGHT)
    masks = torch.tensor(np.array([[part.mask for part in true.instances[0].parts.values()]])).float()
    calibrated = {
        label: -np.log(expit(energy.model.manifest.logits([label.partition("(")[0]], value.numpy()[:, None]).item()))
        for label, value in energy.terms(masks).items()
    }
    assert calibrated["touches(b, a)"] == pytest.approx(true.instances[0].terms["touches(b, a)"], abs=1e-3)
    assert calibrated["Diagonal(b)"] < np.log(2)
    soft = (0.6 * masks).requires_grad_()
    assert torch.autograd.grad(energy.terms(soft)["touches(b, a)"].sum(), soft)[0].any()


def test_a_python_predicate_is_left_out_with_a_warning():
    model = zeroc.load_model("contrastive").with_predicates(zeroc.predicate(lambda part: True, name="any_part"))
    with pytest.warns(UserWarning, match='"any_part" has no slope'):
        energy = zeroc.compose(concept({"a": ["Line", "any_part"]}), BUSY, model)
    assert list(energy.terms(noise(energy, 1, 0))) == ["Line(a)", "overlap"]


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda energy: energy(torch.zeros(1, 3, 4, 4)), r"shape \(chains, 2, "),
        (lambda energy: energy.sample(hold=energy.parts[:1]), "hold needs start"),
        (lambda energy: energy.sample(start=noise(energy, 1, 0), hold=["nobody"]), 'no part "nobody"'),
        (lambda energy: energy.sample(3, start=noise(energy, 2, 0)), "start has 2 chains"),
        (lambda energy: energy.sample(chains=0), "chains"),
        (lambda energy: energy.sample(chains=10**6), "over the limit"),
        (lambda energy: zeroc.compose("Lshape", BUSY, "exact"), "exact has none"),
    ],
)
def test_a_mistake_is_named(mistake, cause):
    with pytest.raises(zeroc.ZeroCError, match=cause):
        mistake(composed("Lshape"))


@pytest.mark.parametrize("method", ["assign", "joint"])
def test_contrastive_finds_each_letter_under_the_other_methods(method):
    for name in ("Eshape", "Zshape", "Plus"):
        found = zeroc.detect(LETTERS[name], name, model="contrastive", method=method)
        assert np.array_equal(found.instances[0].mask, LETTERS[name] > 0)


def test_a_primitive_taught_to_a_smooth_model_has_a_slope_too(tmp_path):
    examples = [{"image": np.pad(np.eye(n, dtype=int), 2), "mask": np.pad(np.eye(n), 2)} for n in range(3, 8)]
    zeroc.learn("Slant", examples, "contrastive", output=tmp_path / "taught", steps=4, progress=False)
    pair = zeroc.Concept.from_dict({"parts": {"a": "Slant", "b": "Line"}, "relations": [["a", "left_of", "b"]]})
    energy = zeroc.compose(pair, beside(examples[2]["image"], LETTERS["Lshape"]), tmp_path / "taught")
    masks = (
        0.2 + 0.6 * torch.rand(1, 2, *energy.field.shape, generator=torch.Generator().manual_seed(0))
    ).requires_grad_()
    (slope,) = torch.autograd.grad(energy.terms(masks)["Slant(a)"].sum(), masks)
    step = 0.02 * slope / slope.norm()
    rise = energy.terms(masks + step)["Slant(a)"] - energy.terms(masks - step)["Slant(a)"]
    assert rise.item() == pytest.approx(2 * (slope * step).sum().item(), rel=0.1) and not energy.warnings


@pytest.mark.parametrize("length", [24, 60])
def test_chains_with_no_proposer_find_a_line_longer_than_any_in_training(length):
    image = np.zeros((length + 2, length + 2), int)
    image[1, 1:-1] = image[1:-1, 1] = image[-3:-1, 4:-1] = 1  # An L, and a block that holds no line.
    found, true = (zeroc.scene(image, model, device="cpu").parts for model in ("contrastive", "exact"))
    lines = [{part.box for part in parts if part.kind == "Line"} for parts in (found, true)]
    assert lines[0] == lines[1] and len(lines[0]) == 2
