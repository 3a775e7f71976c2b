"""Files of format 1, which every later release must open. Never regenerate them: add those of a new format beside."""

import json
import shutil

import numpy as np
import pytest
import torch
from drawings import BOXED_F, ROOT
from safetensors.torch import load_file

import zeroc
from zeroc.energy.cells import Sets
from zeroc.energy.framing import frame_grid

STORED = ROOT / "tests/fixtures/format1"


def scores_of(folder):
    cells = frame_grid(BOXED_F).cells
    scorer, sets = zeroc.load_model(folder, "cpu").scorer(cells), Sets.of([np.arange(9), np.arange(30, 34)])
    related = scorer.relations(sets, np.array([[0, 1]]))
    lines = [candidate.logit for candidate in scorer.candidates(sets, np.zeros(2, int))]
    return lines + [float(related[name][0]) for name in ("parallel", "inside", "touches")]


def test_a_concept_file():
    concept = zeroc.load_concept(STORED / "MarkedBox.yaml")
    assert (concept.name, concept.description) == ("MarkedBox", "A letter in a box, with a mark outside.")
    assert [f"{a} {word} {b}" for a, word, b in concept.relations] == ["letter inside box", "mark not inside box"]
    marked = BOXED_F.copy()
    marked[:4, 0] = 3
    assert [zeroc.detect(grid, concept, model="exact").present for grid in (marked, marked.T, BOXED_F)] == [
        True,
        False,
        False,
    ]


def test_a_model_folder():
    assert scores_of(STORED / "model") == pytest.approx(json.loads((STORED / "scores.json").read_text()), abs=1e-3)


def test_a_checkpoint(cli, tmp_path):
    folder = shutil.copytree(STORED / "stopped", tmp_path / "stopped")
    before = torch.load(folder / "checkpoint.ckpt", weights_only=True)
    assert cli("train", folder / "recipe.yaml", "-o", folder, "--resume").code == 0
    assert (before["global_step"], torch.load(folder / "checkpoint.ckpt", weights_only=True)["global_step"]) == (2, 4)
    moved = (
        load_file(folder / "weights.safetensors")["encoder.stem.weight"]
        - before["state_dict"]["networks.encoder.stem.weight"]
    )
    assert 0 < moved.abs().max() < 0.02
