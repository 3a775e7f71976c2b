"""The masks that the objective is taken on: chains, spoiled parts, pairs, and the guesses of proposers."""
