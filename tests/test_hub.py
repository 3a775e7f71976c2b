"""Folders of pretrained weights: one that is not whole is refused."""

import json
import shutil
import string

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

import zeroc
from zeroc.domains.photo import detector
from zeroc.energy import hub
from zeroc.energy.manifest import Lexicon

PICTURE = np.random.default_rng(0).integers(256, size=(40, 40, 3), dtype=np.uint8)


@pytest.fixture(scope="module")
def _tiny(tmp_path_factory):
    """An OWL-ViT of one layer, whose tokens are letters."""
    transformers, path = pytest.importorskip("transformers"), tmp_path_factory.mktemp("owl")
    tokens = [letter + end for letter in string.ascii_lowercase for end in ("", "</w>")]
    tokens += ["<|startoftext|>", "<|endoftext|>"]
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.OwlViTConfig(
        text_config=sizes | {"vocab_size": len(tokens)}, vision_config=sizes | {"image_size": 64}, projection_dim=8
    )
    torch.manual_seed(0)
    transformers.OwlViTForObjectDetection(config).bfloat16().float().save_pretrained(path)
    (path / "vocab.json").write_text(json.dumps({token: number for number, token in enumerate(tokens)}))
    (path / "merges.txt").write_text("#version: 0.2\n")
    (path / "tokenizer_config.json").write_text('{"tokenizer_class": "CLIPTokenizer"}')
    return path


@pytest.fixture
def folder(_tiny, tmp_path, monkeypatch):
    monkeypatch.setenv(detector.SOURCE, str(tmp_path / "owl"))
    yield shutil.copytree(_tiny, tmp_path / "owl")
    detector._loaded.cache_clear()


def rewrite(folder, change):
    weights = load_file(folder / "model.safetensors")
    changed = dict(change(name, weight.clone()) for name, weight in weights.items())
    (folder / "model.safetensors").unlink()
    save_file(changed, folder / "model.safetensors", {"format": "pt"})


def logits(folder):
    owl = detector.Detector(str(folder), "cpu")
    return owl.logits(owl.encode(PICTURE), ["cup", "dog"])


def test_weights_in_bfloat16_give_the_scores_of_float32(folder, _tiny):
    rewrite(folder, lambda name, weight: (name, weight.bfloat16()))
    config = folder / "config.json"
    config.write_text(config.read_text().replace("float32", "bfloat16"))
    assert np.array_equal(logits(folder), logits(_tiny))


def without_tokenizer(folder):
    for name in ("vocab.json", "merges.txt", "tokenizer_config.json"):
        (folder / name).unlink()


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (without_tokenizer, "tokenizer"),
        (lambda folder: rewrite(folder, lambda name, weight: (f"module.{name}", weight)), "weights are missing"),
        (lambda folder: rewrite(folder, lambda name, w: (name.replace("box_head", "head"), w)), "box_head"),
        (lambda folder: rewrite(folder, lambda name, w: (name, w[:1] if "box_head" in name else w)), "box_head"),
        (lambda folder: rewrite(folder, lambda name, weight: (name, weight * torch.nan)), "not finite"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"version https://git-lfs"), "cannot load"),
    ],
)
def test_a_folder_that_is_not_whole_is_refused(folder, spoil, said):
    spoil(folder)
    with pytest.raises(zeroc.ModelError, match=said):
        zeroc.ask(PICTURE, "How many cups are there?", model="photo")


def test_the_hub_is_asked_for_one_commit_of_each_shipped_name(monkeypatch):
    asked = []

    def download(source, revision, **_):
        asked.append(revision)
        return "nowhere"

    monkeypatch.setattr(pytest.importorskip("huggingface_hub"), "snapshot_download", download)
    detector.folder_of(detector.USUAL)
    assert asked == [hub.REVISIONS[detector.USUAL]] * 2 and Lexicon().source in hub.REVISIONS
