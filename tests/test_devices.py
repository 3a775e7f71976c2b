"""Every job on a GPU: a pretend one always, and a real one where there is one."""

from contextlib import nullcontext

import numpy as np
import pytest
import torch
from drawings import BOXED_F, LETTERS, ROOT
from objectives import Lessons
from stand_in import pretend_gpu
from test_golden import assert_same

import zeroc
from zeroc.energy.devices import choose_device
from zeroc.energy.layers import total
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
    "reascan": lambda **on: zeroc.ask(GOLDEN / "world.png", "walk to the small circle", model="reascan", **on),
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
