"""Working with composed energies: counts, sums, weights, schedules, and predicates as terms."""

from functools import partial

import numpy as np
import pytest
import torch
from drawings import LETTERS, beside, grid
from hypothesis import given, settings
from hypothesis import strategies as st
from stand_in import pretend_gpu

import zeroc

LADDER = grid("#...# ##### #...# ##### #...# ##### #...#")
#: Three lines of one length: on rows 1, 3 and 5.
BARS = grid("##### ..... ##### ..... #####")
ROWS = [int(row) for row in np.flatnonzero(BARS.any(1))]
TWO = beside(LETTERS["Lshape"], 2 * LETTERS["Tshape"])
YARD = {"parts": {"post": "Line", "ladders": {"is": "Ladder", "count": "1-2"}, "spare": "Ladder"}}


def composed(what, image=TWO, model="grid", **options):
    return zeroc.compose(what, image, model, **{"device": "cpu", **options})


def noise(energy, chains=3, seed=0):
    return torch.rand(chains, *energy.shape, generator=torch.Generator().manual_seed(seed))


def rows_of(run, part=0):
    """The row of ``BARS`` that each chain's mask is most on."""
    return run.masks[:, part].sum(2).argmax(1)


def area(masks):
    return masks.sum((1, 2, 3))


def height(mask):
    mask = torch.as_tensor(mask).float()
    return (mask.sum(1) * torch.arange(len(mask))).sum() / mask.sum()


@zeroc.term
def on_top(masks):
    return -masks[:, 0, ROWS[0]].sum(1)


@zeroc.predicate
def low(a):
    return torch.sigmoid(2 * (height(a.mask) - ROWS[1] - 1))


@zeroc.predicate
def under(a, b):
    return torch.sigmoid(height(a.mask) - height(b.mask) - 1)


def knowing(*words):
    return zeroc.load_model("grid", "cpu").with_predicates(low, under, *words)


def test_a_counted_part_is_the_concept_written_out():
    rungs = [f"r{number}" for number in range(3)]
    relations = [[rung, "ends_on or crosses", rail] for rail in ("left", "right") for rung in rungs]
    plain = {"parts": dict.fromkeys(["left", "right", *rungs], "Line")}
    written = composed(plain | {"relations": [["left", "faces", "right"], *relations]}, LADDER)
    energy = composed("Ladder", LADDER, counts={"rungs": 3})
    masks = noise(energy)
    assert energy.parts == ["left", "right", "rungs.0", "rungs.1", "rungs.2"]
    assert torch.allclose(energy(masks), written(masks))
    assert "ends_on or crosses(rungs.2, right)" in energy.terms(masks)
    run = energy.sample(start=masks, hold="rungs", steps=2)
    assert torch.equal(run.masks[:, 2:], masks[:, 2:] * torch.tensor(LADDER > 0))


def test_a_counted_part_keeps_its_place_and_the_direction_of_its_relations():
    parts = {"teeth": {"is": ["Line", "vertical"], "count": 2}, "none": {"is": "Line", "count": "0-1"}, "bar": "Line"}
    relations = [["bar", "above", "teeth"], ["none", "crosses", "bar"]]
    energy = composed({"parts": parts, "relations": relations}, counts={"none": 0})
    assert energy.parts == ["teeth.0", "teeth.1", "bar"]
    assert {"vertical(teeth.1)", "above(bar, teeth.0)", "above(bar, teeth.1)"} < set(energy.labels)


def test_counts_reach_into_sub_concepts():
    dotted = {"ladders": 2, "ladders.rungs": 2, "Ladders.1.rungs": np.int64(3), "spare.rungs": 4}
    energy = composed(YARD, counts=dotted)
    assert [sum(part.startswith(name) for part in energy.parts) for name in ("ladders.0", "ladders.1", "spare")] == [
        4,
        5,
        6,
    ]
    assert composed(YARD, counts={"ladders": 1, "ladders.rungs": 2, "spare": {"rungs": 3}}).parts[-1] == "spare.rungs.2"


@pytest.mark.parametrize(
    ("what", "counts", "cause"),
    [
        ("Ladder", None, r'"rungs" is counted \(2\+\); give its number, as in counts={"rungs": 2}'),
        ("Ladder", {"rung": 3}, 'no counted part "rung"; did you mean "rungs"'),
        ("Ladder", {"rungs": 3, "left": 1}, 'no counted part "left"; it has rungs'),
        ("Lshape", {"rungs": 3}, "it has none"),
        ("Ladder", {"rungs": 1}, r'"rungs" is 1, but Ladder allows 2\+'),
        ("Ladder", {"rungs": 2.5}, "whole number"),
        ("Ladder", {"rungs": 63}, "limit of 64"),
        ("Ladder", {"rungs": 10**12}, "limit of 64"),
        ("Ladder", 3, "counts must be a dict"),
        (YARD, {"ladders": 1, "ladders.rungs": 2}, '"spare.rungs" is counted'),
        (YARD, {"ladders": 3, "ladders.rungs": 2, "spare.rungs": 2}, "allows 1-2"),
        (YARD, {"ladders": 1, "ladders.rungs": 2, "ladders.1.rungs": 2, "spare.rungs": 2}, 'part "ladders.1.rungs"'),
        ({"parts": {"a": {"is": "Line", "count": "0+"}}}, {"a": 0}, "would have no parts"),
    ],
)
def test_a_wrong_count_is_named(what, counts, cause):
    with pytest.raises(zeroc.UsageError, match=cause):
        composed(what, counts=counts)


@settings(max_examples=5)
@given(st.floats(-3, 3), st.floats(-3, 3), st.integers(0, 99))
def test_operators_do_to_the_value_what_they_say(a, b, seed):
    ell, tee, own = composed("Lshape"), composed("Tshape", np.fliplr(TWO).copy(), "contrastive"), zeroc.term(area)
    masks = noise(ell, 2, seed)
    x, y, z = ell(masks), tee(masks), area(masks)
    cases = [
        (a * ell + tee * b, a * x + b * y),
        (area + ell - np.float64(a) * own, x + (1 - a) * z),
        (area - ell / 2, z - x / 2),
        (-(ell - area) + torch.tensor(b) * own + 1, z - x + b * z + 1),
        (sum([own, ell, tee, ell]), z + 2 * x + y),
    ]
    for energy, value in cases:
        assert energy.parts == ell.parts
        assert torch.allclose(sum(energy.terms(masks).values()), value, atol=1e-3)
    assert torch.allclose(energy(masks), value, atol=1e-3) and torch.equal(ell(masks), x)


def test_each_term_of_a_sum_has_a_name_of_its_own():
    ell = composed("Lshape")
    mixed = ell + ell + (lambda masks: area(masks)) + partial(area) + zeroc.term(name="size")(area)
    assert mixed.labels == [*ell.labels, *(f"{label} #2" for label in ell.labels), "lambda", "area", "size"]


def test_chains_on_two_images_move_on_the_foreground_of_both(tmp_path):
    other = np.roll(BARS, 1, 0)
    mixed = composed("Line", BARS) + composed("Line", other)
    run = mixed.sample(chains=4, steps=3)
    assert np.array_equal(mixed.on_pixels(run.states[0]).amax((0, 1)) > 0, BARS + other > 0)
    assert torch.allclose(mixed(run.masks), run.energies[-1], atol=1e-4)
    assert zeroc.draw(mixed + on_top, tmp_path / "mixed.png").axes


def test_an_added_term_decides_where_chains_end():
    line = composed("Line", BARS)
    plain, drawn, repelled = (rows_of(energy.sample(32)) == ROWS[0] for energy in (line, line + on_top, line - on_top))
    assert drawn.float().mean() > plain.float().mean() + 0.3 and plain.any() and not repelled.any()
    assert torch.equal((line + 0 * on_top).sample(4).masks, line.sample(4).masks)


def test_weights_go_by_word_or_by_name():
    energy = composed("Fshape") + area
    masks = noise(energy)
    before = energy.terms(masks)
    line = next(label for label in before if label.startswith("Line("))
    after = energy.weighted({"Perp-Edge": 2, "Line": 3, line: 0, "area": -1}).weighted({"perp_edge": 2}).terms(masks)
    for label, value in before.items():
        factor = 0 if label == line else {"perp_edge": 4, "Line": 3, "area": -1}.get(label.partition("(")[0], 1)
        assert torch.allclose(after[label], factor * value)
    assert any(label.startswith("perp_edge(") for label in before)


def test_a_relation_of_weight_zero_steers_nothing():
    parts = {"parts": {"a": "Line", "b": "Line"}}
    related, free = composed(parts | {"relations": [["a", "above", "b"]]}, BARS), composed(parts, BARS)
    without = related.weighted({"above": 0}).sample(8, steps=10).masks
    assert torch.allclose(without, free.sample(8, steps=10).masks, atol=1e-3)
    assert not torch.allclose(without, related.sample(8, steps=10).masks, atol=0.1)


def test_a_schedule_runs_from_0_to_1_and_is_followed():
    energy, times = composed("Lshape"), []
    run = energy.sample(2, steps=5, step_size=lambda t: times.append(t) or float(t < 0.5), noise=lambda t: 0.0)
    assert times == [0, 0.25, 0.5, 0.75, 1]
    assert (run.states.diff(dim=0).flatten(1).abs().amax(1) > 0).tolist() == [True, True, False, False, False]
    late = energy.sample(2, steps=3, step_size=lambda t: 0, noise=lambda t: 0.3 * (t == 1))
    assert torch.equal(late.states[0], late.states[2]) and not torch.equal(late.states[2], late.states[3])
    still, rolling = (energy.sample(2, steps=3, momentum=share).masks for share in (0.0, 0.8))
    assert not torch.equal(still, rolling)


def test_a_predicates_term_is_that_of_an_instance():
    concept = {
        "parts": {"a": ["Line", "low"], "b": ["Line", "not low"], "c": ["Line", "vertical or not low"]},
        "relations": [["a", "under", "b"], ["b", "not under", "c"]],
    }
    instance = zeroc.detect(BARS, concept, model=knowing(), match="part").instances[0]
    masks = np.array([[part.mask for part in instance.parts.values()]])
    terms = composed(concept, BARS, knowing()).terms(masks)
    assert list(terms) == [*instance.terms, "overlap"]
    for label in ("low(a)", "not low(b)", "under(a, b)", "not under(b, c)"):
        assert terms[label].item() == pytest.approx(instance.terms[label], abs=1e-4)


def test_a_sub_concept_reaches_a_predicate_as_one_soft_part():
    @zeroc.predicate
    def lopsided(a):
        first, second = (torch.as_tensor(part.mask).sum() for part in a.parts.values())
        return (first + second - torch.as_tensor(a.mask).sum()) / first / 2 * (a.kind == "composite")

    energy = composed({"parts": {"ell": ["Lshape", "lopsided"]}}, LETTERS["Lshape"], knowing(lopsided))
    masks = noise(energy) * torch.tensor(LETTERS["Lshape"] > 0)
    expected = masks.amin(1).sum((1, 2)) / masks[:, 0].sum((1, 2)) / 2
    assert torch.allclose(energy.terms(masks)["lopsided(ell)"], -expected.log(), atol=1e-3)


def test_the_gradient_of_a_mixed_energy_is_the_slope_of_its_value():
    concept = {"parts": {"a": ["Line", "low"], "b": "Line"}, "relations": [["a", "not under", "b"]]}
    energy = composed(concept, BARS, knowing()).weighted({"low": 2}) - 0.5 * on_top - composed("Lshape", BARS)
    start, end = noise(energy, 2)
    path = start.lerp(end**4, torch.linspace(0, 1, 65)[:, None, None, None]).requires_grad_()
    for label, values in energy.terms(path).items():
        slopes = (torch.autograd.grad(values.sum(), path, retain_graph=True)[0] * (end**4 - start)).sum((1, 2, 3))
        integral = torch.cumulative_trapezoid(slopes, dx=1 / 64)
        assert (integral - (values[1:] - values[0])).abs().max() < 0.03 * slopes.abs().mean(), label


def test_a_predicate_decides_where_chains_end():
    energy = composed({"parts": {"a": ["Line", "low"]}}, BARS, knowing())
    steered, free = (rows_of(each.sample(16)) == ROWS[2] for each in (energy, energy.weighted({"low": 0})))
    assert steered.float().mean() > 0.9 > 0.6 > free.float().mean()


def test_a_predicate_steers_langevin():
    found = zeroc.detect(BARS, {"parts": {"a": ["Line", "low"]}}, model=knowing(), method="langevin")
    assert [each.pixels[0, 0] for each in found.instances] == [ROWS[2]] and not found.warnings


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda a: a.mask.sum() > 3, "not computed by torch"),
        (lambda a: torch.tensor(len(a.pixels) / 1000, requires_grad=True), "not computed by torch"),
        (lambda a: a.image[a.mask][0] == 1, "on a soft mask, .* raised"),
        (lambda a: a.mask.sum() / 6, "on a soft mask, .* not a bool or a probability"),
    ],
)
def test_a_predicate_with_no_slope_only_judges(function, reason):
    model = knowing(zeroc.predicate(function, name="judged"))
    with pytest.warns(UserWarning, match=f'"judged" has no slope.*{reason}'):
        energy = composed({"parts": {"a": ["Line", "judged", "low"]}}, BARS, model)
    assert energy.labels == ["Line(a)", "low(a)", "overlap"]
    with pytest.raises(zeroc.UsageError, match='"judged" has no slope'):
        energy.weighted({"judged": 2})


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda energy: energy.weighted({"perp_egde": 2}), 'did you mean "perp_edge"'),
        (lambda energy: energy.weighted({"perp_edge": np.nan}), "finite number"),
        (lambda energy: energy + composed("Fshape"), r"one shape.*Fshape has \(3, "),
        (lambda energy: energy + composed("Lshape", BARS), "one shape"),
        (lambda energy: energy * energy, "finite number"),
        (lambda energy: energy + "area", "finite number"),
        (lambda energy: energy * torch.ones((), requires_grad=True), "plain number"),
        (lambda energy: (energy + torch.sum)(noise(energy)), r'"sum" returned the shape \(\), not .* \(3,\)'),
        (
            lambda energy: (energy + (lambda masks: area(masks).log().sqrt() * np.nan)).sample(2, steps=2),
            "of lambda is",
        ),
        (
            lambda energy: (energy + (lambda masks: area(0 * masks).sqrt())).sample(2, steps=2),
            "of lambda is not finite",
        ),
        (lambda energy: energy.sample(2, noise=lambda t: 0.5 - t), "noise is -0.* at t = 0.5"),
    ],
)
def test_a_mistake_is_named(mistake, cause):
    with pytest.raises(zeroc.UsageError, match=cause):
        mistake(composed("Lshape"))


def test_a_term_with_no_slope_is_warned_of():
    with pytest.warns(UserWarning, match='"lambda" has no slope'):
        (composed("Line") + (lambda masks: area(masks > 0.5))).sample(2, steps=1)


def test_all_of_it_runs_on_a_gpu():
    concept = {"parts": {"a": ["Line", "low"], "b": {"is": "Line", "count": "1+"}}, "relations": [["a", "under", "b"]]}

    def run(device):
        model = zeroc.load_model("grid", device).with_predicates(low, under)
        energy = composed(concept, BARS, model, counts={"b": 1}, device=device).weighted({"low": 2}) + 0.5 * on_top
        energy -= composed("Lshape", np.roll(BARS, 1, 0), device=device) / 4
        return energy.sample(2, steps=2, noise=lambda t: 0.1 * t)

    expected = run("cpu").energies
    with pretend_gpu():
        found = run("cuda")
        assert found.masks.is_cuda and torch.allclose(found.energies.cpu(), expected, atol=1e-3)
