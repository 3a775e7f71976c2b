"""The card of a trained model: how it was made, and how it did on validation."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from zeroc.energy.networks import Networks
from zeroc.training.quality import Quality
from zeroc.training.recipe import Recipe


def _data(recipe: Recipe) -> str:
    if recipe.data.files:
        return Path(getattr(recipe.data, recipe.data.files[0])).name
    real = recipe.questions and recipe.questions.real
    return f"generated data and the questions of {Path(real.questions).name}" if real else "generated data alone"


def _making(recipe: Recipe, networks: Networks, took: str) -> list[str]:
    """Return the sentences that say how the model was made."""
    answer_steps = recipe.questions.steps if recipe.questions else 0
    answered = [f"Its words were then learned from answers alone, in {answer_steps:,} steps."] if answer_steps else []
    if recipe.base and recipe.questions:
        kept = "object finder" if answer_steps else "object finder and the words"
        return [f"`recipe.yaml` kept the {kept} of {Path(recipe.base).name}.", *answered]
    weights = sum(weight.numel() for weight in networks.parameters())
    steps = f"{recipe.steps:,} steps with seed {recipe.seed}{took}"
    sentences = [f"{weights:,} weights, trained by `recipe.yaml` on {_data(recipe)}: {steps}.", *answered]
    if recipe.base:
        sentences.append(f"It started from the weights of `{Path(recipe.base).name}`.")
    if networks.finder:
        sentences.append(f"Its finder was trained first, in {recipe.finder_steps:,} steps.")
    if recipe.coarse_steps:
        sentences.append(f"Its coarse energies were trained last, in {recipe.coarse_steps:,} steps.")
    if networks.caveat:
        sentences.append(f"It has {networks.caveat}.")
    return sentences


def card_of(
    recipe: Recipe, networks: Networks, errors: Mapping[str, tuple[int, int]], qualities: Sequence[Quality], took: str
) -> str:
    """Write the card. ``errors`` has each word's errors and cases, and ``took`` completes the sentence on its steps."""
    blocks = [f"# {recipe.name}", " ".join(_making(recipe, networks, took))]
    if errors:
        examples = f"{recipe.validation:,} {'held-out' if recipe.data.files else 'generated'} examples"
        rows = [f"| `{name}` | {wrong} | {cases} |" for name, (wrong, cases) in errors.items()]
        blocks += [
            "## Validation",
            f"Errors at a score of 0.5, on the masks and pairs that calibrated it ({examples}, with deliberate near "
            "misses).",
            "\n".join(["| Predicate | Errors | Cases |", "|---|---|---|", *rows]),
        ]
    if qualities:
        listed = "\n".join(f"- {each}" for each in qualities)
        blocks += ["## Quality", f"From the pixels of the same {recipe.validation} held-out pictures.", listed]
    return "\n\n".join(blocks) + "\n"
