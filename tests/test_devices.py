"""Every job on a GPU: a pretend one always, and a real one where there is one."""

from collections import Counter
from contextlib import nullcontext

import numpy as np
import pytest
import torch
from drawings import BOXED_F, LETTERS, ROOT, beside, pixel_sets
from objectives import Lessons
from stand_in import HostWaits, pretend_gpu
from test_golden import assert_same

import zeroc
from zeroc.energy.devices import choose_device
from zeroc.energy.layers import total
from zeroc.match import descent
from zeroc.match.descent import Ensemble, descend
from zeroc.training.recipe import read_recipe

GOLDEN, TAUGHT = ROOT / "tests/fixtures/golden", ROOT / "tests/fixtures/format1/taught"
ARROWS = ROOT / "docs/examples/arrows.txt"
HEAD = zeroc.Concept.from_dict({"parts": {"a": "Line", "b": "Diagonal"}, "relations": [["b", "touches", "a"]]})
JOBS = {
    "detect": lambda **on: zeroc.detect(BOXED_F, "Fshape", **on),
    "classify": lambda **on: zeroc.classify(LETTERS["Eshape"], "Eshape,Fshape", model="contrastive", **on),
    "acquire": lambda **on: zeroc.acquire(LETTERS["Fshape"], **on),
    "rule": lambda **on: zeroc.acquire(LETTERS["Lshape"], marks=[[LETTERS["Lshape"] > 0]], negatives=[[1, 0, 0]], **on),
    "mine": lambda **on: zeroc.mine([LETTERS["Fshape"]] * 3, **on)[0],
    "ask": lambda **on: zeroc.ask(BOXED_F, "How many vertical lines are inside a Rect?", **on),
    "joint": lambda **on: zeroc.detect(LETTERS["Lshape"], "Lshape", method="joint", **on),
    "shapes": lambda **on: zeroc.detect(LETTERS["Rect"], "Rect", model="shapes", **on),
    "sketch": lambda **on: zeroc.detect(GOLDEN / "drawing.png", "Fshape", model="sketch", **on),
    "render3d": lambda **on: zeroc.detect(GOLDEN / "solid.png", "Eshape", model="render3d", **on),
    "clevr": lambda **on: zeroc.ask(GOLDEN / "table.png", "Is a ball left of a cube?", model="clevr", **on),
    "reascan": lambda **on: zeroc.ask(GOLDEN / "world.png", "walk to a small circle", model="reascan", **on),
    "taught": lambda **on: zeroc.detect(ARROWS, HEAD, model=TAUGHT, match="part", **on),
}


@pytest.fixture(
    params=["pretend", pytest.param("real", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))]
)
def gpu(request):
    return pretend_gpu if request.param == "pretend" else nullcontext


@pytest.mark.parametrize("job", JOBS)
def test_a_gpu_answers_as_the_cpu_does(gpu, job):
    expected = JOBS[job](device="cpu").to_json()
    with gpu() as used:
        found = JOBS[job](device=torch.device("cuda")).to_json()
    assert used is None or used.operations > 100
    assert_same(found, expected, job in ("sketch", "render3d", "clevr", "reascan"), job)


def test_langevin_finds_on_a_gpu_what_it_finds_on_the_cpu(gpu, tmp_path):
    with gpu():
        found = zeroc.detect(LETTERS["Lshape"], "Lshape", model="contrastive", method="langevin", device="cuda")
    assert found.present and np.array_equal(found.instances[0].mask, LETTERS["Lshape"] > 0)
    zeroc.draw(found, tmp_path / "chain.png")


def test_the_chains_of_many_images_are_one_batch(monkeypatch):
    images = [beside(LETTERS["Lshape"], LETTERS["Tshape"]), np.zeros((4, 4), int), LETTERS["Tshape"], LETTERS["Lshape"]]
    expected = [pixel_sets(each) for each in zeroc.detect_all(images, "Lshape", model="exact", background=0)]
    runs, real = [], descent.langevin
    monkeypatch.setattr(descent, "langevin", lambda *given, **options: runs.append(1) or real(*given, **options))
    with pretend_gpu():
        found = zeroc.detect_all(images, "Lshape", method="langevin", background=0, device="cuda")
        assert [pixel_sets(each) for each in found] == expected
    assert len(runs) == 2  # One for each round.


def test_an_images_chains_end_alike_however_a_gpus_batches_fall(monkeypatch):
    """The second limit parts the objects of one image, which the first runs beside another image's."""
    image, found = beside(LETTERS["Tshape"], LETTERS["Fshape"]), []
    for limit, others in ((10**6, [LETTERS["Eshape"]]), (200, [])):
        monkeypatch.setattr(descent, "MAX_ENTRIES", limit)
        with pretend_gpu():
            *_, last = zeroc.detect_all([*others, image], "Lshape", method="langevin", background=0, device="cuda")
        found.append(last)
    assert found[0].nearest.terms == pytest.approx(found[1].nearest.terms, abs=1e-4)
    assert np.allclose(found[0].trace.energies, found[1].trace.energies, atol=0.02)


THING = {"parts": {"a": "object", "b": "object"}}
FIGURE = {"parts": {"a": "Lshape", "b": ["Line", "not vertical"]}, "relations": [["b", "not above", "a"]]}
CHAINS = {
    "grid": (BOXED_F, FIGURE),
    "contrastive": (BOXED_F, FIGURE),
    "shapes": (BOXED_F, "RectE2a"),
    "sketch": (GOLDEN / "drawing.png", FIGURE),
    "diagram": (GOLDEN / "construction.png", FIGURE),
    "render3d": (GOLDEN / "solid.png", FIGURE),
    "clevr": (GOLDEN / "table.png", THING),
    "reascan": (GOLDEN / "world.png", THING),
    TAUGHT: (ARROWS, HEAD),
}


def chains_of(model, device, images):
    """Return a function that takes some steps in two chains on each of some copies of an image."""
    image, concept = CHAINS[model]
    energies = [zeroc.compose(concept, image, model, device=device) for _ in range(images)]
    plan, networks = energies[0].plan, energies[0].model
    windows = [np.arange(len(energies[0].field.cells))] * plan.size

    def run(steps):
        ensembles = [Ensemble(each.field, torch.Generator().manual_seed(0), windows, 2) for each in energies]
        (batch,) = descend(plan, networks, ensembles, steps)
        return batch[-1]

    return run


@pytest.mark.filterwarnings("ignore:.*format 1 heads")
@pytest.mark.parametrize("model", CHAINS, ids=lambda model: getattr(model, "name", model))
def test_no_step_of_a_models_chains_waits_for_the_host(model):
    """More steps add no transfer and no wait, and an image that shares its batch has the slope that it has alone."""
    alone, waits, transfers = chains_of(model, "cpu", 1)(1), [], []
    with pretend_gpu() as gpu:
        run = chains_of(model, "cuda", 1 if model == TAUGHT else 2)
        run(1)  # What is computed once for an image is not counted.
        for steps in (2, 1):
            before = gpu.transfers
            with HostWaits() as watched:
                shared = run(steps)
            waits.append(Counter(watched.seen))
            transfers.append(gpu.transfers - before)
        assert shared.states.is_cuda and torch.allclose(shared.states.cpu(), alone.states, atol=0.01)
    assert waits[0] == waits[1] and transfers[0] == transfers[1]


def test_more_steps_move_nothing_more_between_the_devices():
    with pretend_gpu() as gpu:
        energy, transfers = zeroc.compose("Fshape", LETTERS["Fshape"], "contrastive", device="cuda"), []
        for steps in (1, 2, 6):
            before = gpu.transfers
            assert energy.sample(chains=2, steps=steps).masks.is_cuda
            transfers.append(gpu.transfers - before)
    assert transfers[1] == transfers[2]


@pytest.mark.parametrize("model", ["grid", "contrastive", "sketch"])
def test_the_objective_runs_on_a_gpu(gpu, model):
    lessons = Lessons(read_recipe(model), 3)

    def terms():
        return {name: term.item() for name, term in lessons.objective(0).terms.items()}

    expected = terms()
    with gpu():
        lessons.networks.to("cuda")
        assert terms() == pytest.approx(expected, abs=0.02)


def test_the_pretend_gpu_fails_where_cuda_would():
    with pretend_gpu():
        there = torch.ones(2, device="cuda")
        for mistake in (
            lambda: there + torch.ones(2),
            lambda: (2 * there).numpy(),
            lambda: torch.ones(3)[there.long()],
        ):
            with pytest.raises(AssertionError):
                mistake()


def test_a_wait_for_the_host_is_seen():
    values = torch.ones(2)
    for mistake in (
        values.sum().item,
        values.nonzero,
        values.diag().inverse,
        lambda: values[values > 0],
        lambda: values.new_tensor([1.0]),
    ):
        with HostWaits() as waits:
            mistake()
        assert waits.seen


def test_sums_are_in_float32():
    assert total(torch.ones(1000, dtype=torch.bfloat16), torch.zeros(1000, dtype=torch.long), 1).item() == 1000


def test_a_device_that_is_not_there_is_named(monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    with pytest.raises(zeroc.ModelError, match="--device mps: torch sees no GPU"):
        zeroc.load_model("grid", "mps")
    with pytest.raises(zeroc.UsageError, match="use auto, cpu, cuda or mps"):
        zeroc.load_model("grid", "tpu")
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert choose_device("mps") == torch.device("mps")
