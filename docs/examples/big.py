"""Train a word from answers alone. No line is labelled: a grid comes only with how many of its lines are big."""

import numpy as np
import torch

import zeroc

threshold, sharpness = (torch.tensor(value, requires_grad=True) for value in (5.0, 0.0))


@zeroc.predicate
def big(line):
    return torch.sigmoid(sharpness.exp() * (len(line.pixels) - threshold))


def example(rng):
    """Return a grid of four lines, and how many of them have seven cells or more."""
    grid, lengths = np.zeros((9, 12), int), rng.integers(3, 11, 4)
    for row, length in zip((1, 3, 5, 7), lengths, strict=True):
        grid[row, 1 : 1 + length] = rng.integers(1, 10)
    return grid, int((lengths >= 7).sum())


rng, model = np.random.default_rng(0), zeroc.load_model("grid").with_predicates(big)
# The networks read each grid once. Only big is scored again at each step.
scenes = [(zeroc.scene(grid, model), answer) for grid, answer in (example(rng) for _ in range(20))]
optimizer = torch.optim.Adam([threshold, sharpness], 0.1)
for _ in range(10):
    for scene, answer in scenes:
        loss = (zeroc.evaluate("count(Object, lambda x: big(x))", scene) - answer) ** 2
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

new = [example(rng) for _ in range(20)]
right = sum(zeroc.ask(grid, "How many big lines are there?", model=model).answer == str(answer) for grid, answer in new)
print(f"A line is big from {threshold.item():.1f} cells; {right} of 20 new answers are right.")
assert right == 20
