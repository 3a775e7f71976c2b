"""The paper's formulas, on the code that trains the shipped models."""

import copy

import numpy as np
import pytest
import torch
from objectives import Lessons

import zeroc
from zeroc.core.cells import NO_PAIRS, Sets
from zeroc.training import formulas
from zeroc.training.recipe import Weights, read_recipe
from zeroc.training.sources.chains import PairChains, chain_terms
from zeroc.training.sources.heights import Heights

CHAINS = {"contrast", "kl", "pos_std", "em", "neg", "graded", "margin"}
CHAINS |= {f"relation_{name}" for name in CHAINS - {"margin"}}


def shipped(name, count=8):
    networks = copy.deepcopy(zeroc.load_model(name, "cpu").networks).requires_grad_(True)
    return Lessons(read_recipe({"like": name, "sampled": 1}), count, networks)


@pytest.mark.parametrize(
    ("model", "terms"),
    [
        ("grid", CHAINS | {"seed", "completion"}),
        ("contrastive", CHAINS),
        ("sketch", {"contrast", "graded", "relation_contrast"}),
    ],
)
def test_each_term_has_a_weight_and_reaches_the_networks(model, terms):
    lessons = Lessons(read_recipe({"like": model, "sampled": 1}), 8)
    objective = lessons.objective(2)
    assert set(objective.terms) == terms < set(Weights.model_fields)
    weights = lessons.recipe.weights.model_dump()
    expected = sum(weights[name] * term.item() for name, term in objective.terms.items())
    assert objective.loss().item() == pytest.approx(expected, rel=1e-5)
    for name, term in objective.terms.items():
        gradients = torch.autograd.grad(term, list(lessons.networks.parameters()), retain_graph=True, allow_unused=True)
        assert sum(gradient.abs().sum() for gradient in gradients if gradient is not None) > 0, name


def energy_of(lessons, cells, values, word):
    """Score one mask by the way that inference takes."""
    table, networks = lessons.batch.cells, lessons.networks
    energy = networks.energies(table, networks.encode(table), Sets.of([cells]), np.array([word]), NO_PAIRS)
    return energy(torch.as_tensor(values, dtype=torch.float32)).own.item()


@pytest.mark.parametrize("model", ["contrastive", "grid"])
def test_the_terms_of_a_step_are_the_papers_formulas_of_its_chains(model):
    lessons = Lessons(read_recipe({"like": model, "sampled": 1}), 4) if model == "grid" else shipped(model, 4)
    terms = {name: term.item() for name, term in lessons.objective(5, [chain_terms]).terms.items()}
    again = lessons.objective(5, [])
    generator, chains = again.generator(), PairChains(again)
    sample = chains.run(generator)[0].numpy()

    positives, negatives, contrasts, sampled = [], [], [], []
    for number, cells in enumerate(chains.sets.unpack()):
        own, word = chains.sets.owner == number, chains.word[number]
        lesson = lessons.batch.lessons[lessons.batch.example[cells[0]]]
        is_instance = any(np.array_equal(sample[own] > 0.5, part) for part in lesson.truth[lesson.word == word])
        plus, minus = (energy_of(lessons, cells, mask[own], word) for mask in (chains.true, sample))
        sampled.append(minus)
        if chains.known[number]:
            positives.append(plus)
        if not is_instance:
            negatives.append(minus)
        if chains.known[number] and not is_instance:
            contrasts.append(plus - minus + 0.1 * (plus**2 + minus**2))
    cells = chains.sets.unpack()[1]
    empty = energy_of(lessons, cells, np.zeros(len(cells)), chains.word[1])

    assert 0 < len(contrasts) < len(sampled)
    assert terms["contrast"] == pytest.approx(np.mean(contrasts), abs=1e-3)
    assert terms["pos_std"] == pytest.approx(np.std(positives), abs=1e-3)
    assert terms["kl"] == pytest.approx(np.mean(sampled), abs=1e-3)
    assert terms["em"] == pytest.approx(abs(empty - (np.mean(positives) + np.mean(negatives)) / 2), abs=1e-3)


def test_contrast_is_least_where_its_two_levels_are_apart_by_the_inverse_of_the_penalty():
    level = 1 / (2 * formulas.SQUARES)
    energies = torch.tensor([[-level], [level]], requires_grad=True)
    (slope,) = torch.autograd.grad(formulas.contrast(*energies, torch.ones(1, dtype=torch.bool)), energies)
    assert slope.abs().max() < 1e-6


def test_kl_reaches_the_weights_through_the_last_step_alone():
    # For E = w (m - 1)^2 / 2, the step is m' = m - h w (m - 1), and d E_fixed(m') / dw = -h w (m' - 1) (m - 1).
    weight, start, step = torch.tensor(2.0, requires_grad=True), torch.tensor([0.2]), torch.tensor(0.1)
    stepped = formulas.last_step(lambda masks: weight * (masks - 1) ** 2 / 2, start, step, through=True)
    (slope,) = torch.autograd.grad((weight.detach() * (stepped - 1) ** 2 / 2).sum(), weight)
    assert (stepped.item(), slope.item()) == pytest.approx((0.36, -0.1 * 2 * (0.36 - 1) * (0.2 - 1)))


def test_em_moves_the_empty_mask_alone():
    energies = torch.tensor([3.0, -1.0, 2.0], requires_grad=True)
    value = formulas.em(*energies)
    assert value.item() == 2.5 and torch.autograd.grad(value, energies)[0].tolist() == [1, 0, 0]


def test_cross_entropy_is_the_divergence_from_the_label():
    logits, wanted = torch.tensor([-2.0, 0.5, 3.0, 1.0]), torch.tensor([1.0, 0.5, -4.0, torch.nan])
    label, said = (torch.distributions.Bernoulli(logits=each[:3]) for each in (wanted, logits))
    expected = [*torch.distributions.kl_divergence(label, said).tolist(), 0]
    assert formulas.cross_entropy(logits, wanted).tolist() == pytest.approx(expected, abs=1e-5)


def test_a_mask_should_lie_higher_the_less_of_an_instance_it_has_and_the_shipped_energy_does():
    lessons = shipped("contrastive")
    objective, truth = lessons.objective(0, []), lessons.batch.lessons[0].truth
    line = np.flatnonzero(truth[truth.sum(1).argmax()])
    stubs = [line[:length] for length in (2, (len(line) + 2) // 2, len(line))]
    sets = Sets.of(stubs)
    heights = Heights(objective, sets, torch.ones(len(sets.cell))).of_masks()[:, 0].tolist()
    energies = [energy_of(lessons, cells, np.ones(len(cells)), 0) for cells in stubs]
    assert heights[0] > heights[1] > heights[2] == pytest.approx(0, abs=1e-4)
    assert energies[0] > energies[1] > energies[2] == pytest.approx(formulas.TRUE_LEVEL, abs=0.3)
