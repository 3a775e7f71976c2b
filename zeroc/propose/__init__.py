"""Where a learned model's candidates come from: chains and guesses, which the energies judge."""
