import json
import math
import shutil

import numpy as np
import pytest
import torch
from drawings import BOXED_F, LETTERS, ROOT, plan_of, scene_of

import zeroc
from zeroc.core.cells import Sets
from zeroc.energy.sampler import langevin
from zeroc.energy.summaries import Operands
from zeroc.io.manifests import read_manifest
from zeroc.legacy.primitives import SLOPE, Windows
from zeroc.match.graph_energy import GraphEnergy
from zeroc.match.matcher import Matcher
from zeroc.propose.family import networks_of

FORMAT_1 = ROOT / "tests/fixtures/format1/taught"
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


def seeded(seed=0):
    return torch.Generator().manual_seed(seed)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
def test_langevin_settles_at_the_variance_of_its_discretisation(device):
    step, chains = 0.2, 20_000
    ends = langevin(
        lambda x: x**2 / 2,
        torch.zeros(chains, device=device),
        steps=80,
        step_size=step,
        noise=math.sqrt(2 * step),
        generator=seeded(),
        anneal=False,
        bounds=(-math.inf, math.inf),
    )
    expected = 1 / (1 - step / 2)
    assert abs(ends.var() - expected) < 5 * expected * math.sqrt(2 / chains)


def test_schedules_momentum_and_a_preconditioner_follow_their_formula():
    """On a constant slope of 1, at times 0, 1/2 and 1: the directions are 1, 2, 3 and the velocities 1, 2.5, 4.25."""
    end = langevin(
        lambda x: x,
        torch.zeros(1),
        steps=3,
        step_size=lambda t: 2 - t,
        noise=lambda t: 0,
        momentum=0.5,
        precondition=lambda gradient, t: gradient * (1 + 2 * t),
        generator=seeded(),
        bounds=(-math.inf, math.inf),
    )
    assert end.item() == -(2 * 1 + 1.5 * 2.5 + 1 * 4.25)


def test_each_stream_of_noise_ignores_the_others():
    def run(streams):
        start = torch.full((sum(count for _, count in streams),), 0.5)
        return langevin(lambda x: (x - 0.5) ** 2, start, steps=3, step_size=0.1, noise=0.1, generator=streams)

    assert torch.equal(run([(seeded(1), 4), (seeded(2), 7)])[4:], run([(seeded(2), 7)]))


def test_the_completion_is_the_true_gradient_of_the_energy():
    scene = scene_of(LETTERS["Fshape"], FORMAT_1)
    networks, cells = scene.model.networks, scene.field.cells
    sets = Sets.objects(cells, np.zeros(3, int))
    windows = Windows.bind(cells, networks.features(scene.field), sets, np.zeros(3, int))
    masks = (0.1 + 0.6 * torch.randint(2, (len(sets.cell),), generator=seeded())).requires_grad_()
    energy, logits = networks.primitive(windows, masks)
    assert torch.allclose(torch.autograd.grad(energy.sum(), masks)[0], -SLOPE * logits, atol=1e-6)
    moved = networks.primitive(windows, masks + 0.2)[0]
    assert torch.allclose(moved - energy, windows.sum(-0.2 * SLOPE * logits), atol=1e-4)


def test_the_composed_energy_is_the_sum_over_the_graph():
    document = {
        "parts": {"box": "Rect", "letter": "Fshape"},
        "relations": [["letter", "inside", "box"], ["box", "not above", "letter"]],
    }
    plan, scene = plan_of(zeroc.Concept.from_dict(document)), scene_of(BOXED_F, FORMAT_1)
    networks, cells = scene.model.networks, scene.field.cells
    leaves = Matcher(scene, plan, True, 1000).instances()[0].leaves
    masks = Sets.of([scene.members[leaf] for leaf in leaves])
    sets = masks.grown(cells, 2)
    on = torch.tensor(sets.holds(masks)).float()
    expected = networks.primitive(Windows.bind(cells, networks.features(scene.field), sets, np.zeros(7, int)), on)[
        0
    ].sum()
    for _, word, operands in (term for term in plan.terms if len(term.operands) == 2):
        pair = Sets.of([scene.members[scene.union(leaves[own.start : own.stop])] for own in operands])
        first, second = Operands.bind(cells, pair, on).summarise(torch.ones(len(pair.cell))).split(1)
        energy = networks.relation(first, second, on[:0])[
            0, [each.name for each in networks.relations].index(word.name)
        ]
        bias = scene.model.manifest.calibration[word.name].bias
        expected += torch.nn.functional.softplus(bias - energy) if word.negated else energy
    assert GraphEnergy(plan, scene.model, scene.field, sets)(on).item() == pytest.approx(expected.item(), abs=1e-4)


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(ROOT / "zeroc/weights/grid", tmp_path / "copy")


def test_the_answer_comes_from_the_weights_in_the_folder(copy):
    from safetensors.torch import save_file

    assert zeroc.detect(LETTERS["Eshape"], "Eshape", model=copy).present
    torch.manual_seed(0)
    save_file(networks_of(read_manifest(copy)).state_dict(), copy / "weights.safetensors")
    assert not zeroc.detect(LETTERS["Eshape"], "Eshape", model=copy).present


@pytest.mark.parametrize(
    ("file", "change", "cause"),
    [
        ("model.json", lambda old: json.dumps(json.loads(old) | {"format": 3}).encode(), "format 3"),
        ("model.json", lambda old: old.replace(b'"width": 32', b'"width": 16'), "do not fit"),
        ("model.json", lambda old: old[:50], "model.json"),
        ("weights.safetensors", lambda old: old[:5000], "cannot read the weights"),
    ],
)
def test_a_damaged_model_folder_says_what_is_wrong(copy, file, change, cause):
    (copy / file).write_bytes(change((copy / file).read_bytes()))
    with pytest.raises(zeroc.ModelError, match=cause):
        zeroc.load_model(copy)


def test_inference_changes_neither_the_model_nor_the_global_random_state(copy):
    states = torch.get_rng_state(), np.random.get_state()[1].copy()
    model = zeroc.load_model(copy, "cpu")
    weights = {name: weight.clone() for name, weight in model.networks.state_dict().items()}
    for method in ("assign", "joint"):
        zeroc.detect(LETTERS["Lshape"], "Lshape", model=model, method=method)
    assert torch.equal(states[0], torch.get_rng_state()) and np.array_equal(states[1], np.random.get_state()[1])
    assert all(torch.equal(weights[name], weight) for name, weight in model.networks.state_dict().items())
